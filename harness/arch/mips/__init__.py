"""32-bit MIPS, in both byte orders."""

from harness.arch.mips.numbers import NUMBERS
from harness.arch.signals import Signal
from harness.arch.syntax import statement
from harness.arch.target import (
    Convention,
    Detection,
    FrameLayout,
    Hosts,
    Linux,
    Phrases,
    Spelling,
    Target,
    Trial,
    numbered,
)
from harness.host.process import MIB

MIPS_REGISTERS = (
    *("$zero", "$at", "$v0", "$v1"),
    *numbered("$a", range(4)),
    *numbered("$t", range(8)),
    *numbered("$s", range(8)),
    *("$t8", "$t9", "$k0", "$k1", "$gp", "$sp", "$fp", "$ra"),
)

_MIPS_FLAGS = ("-mips32r2", "-mfp32", "-G0", "--no-pad-sections")
_MACROS = ("__mips__", "__mips=32", "__linux__", "__unix__", "__ELF__")

MIPSEL = Target(
    name="mipsel",
    title="MIPS",
    family="mips",
    word=4,
    address_bits=32,
    byte_order="little",
    triplet="mips-linux-gnu",
    elf_machine="MIPS",
    assembler_flags=("-EL", *_MIPS_FLAGS),
    linker_flags=("-EL", "-m", "elf32ltsmip"),
    entry_labels=("__start", "_start", "main"),
    comment="#",
    macros=(*_MACROS, "__MIPSEL__"),
    libc_package=None,
    hosts=Hosts(),
    cpu=None,
    cpu_title="",
    gdb_names={"$fp": "s8"},
    spellings={
        **{f"${number}": Spelling(name, 4) for number, name in enumerate(MIPS_REGISTERS)},
        "$s8": Spelling("$fp", 4),
    },
    gdb_layout=tuple(
        (name, 4)
        for name in (
            *MIPS_REGISTERS,
            "",
            "lo",
            "hi",
            "",
            "",
            "pc",
            *numbered("$f", range(32)),
            "fcsr",
            "",
        )
    ),
    qemu_address_space=2304 * MIB,
    expands_instructions=True,
    call_size=8,
    instruction_alignment=4,
    longest_instruction=4,
    trap_size=4,
    convention=Convention(
        registers=MIPS_REGISTERS,
        float_registers=numbered("$f", range(32)),
        stack_pointer="$sp",
        frame_pointer="$fp",
        link="$ra",
        arguments=numbered("$a", range(4)),
        float_arguments=("$f12", "$f14"),
        results=("$v0", "$v1"),
        float_results=numbered("$f", range(4)),
        callee_saved=(*numbered("$s", range(8)), "$fp", *numbered("$f", range(20, 32))),
        also_given=("$gp", "$f13", "$f15"),
        constant=("$zero", "$gp"),
        reserved=("$zero", "$at", "$k0", "$k1"),
        assembler_temporary="$at",
        stack_alignment=8,
        faults_on_misaligned_sp=False,
        home_space=16,
    ),
    linux=Linux(
        instruction=bytes.fromhex("0c000000"),
        number_register="$v0",
        arguments=numbered("$a", range(4)),
        result="$v0",
        failure_register="$a3",
        hook_return="$k1",
        first_number=4000,
        numbers=NUMBERS,
        fixed_anonymous_mapping=0x812,
        growing_down=0,  # it never runs natively
        signals={10: Signal.SIGBUS, 12: Signal.SIGSYS, 30: Signal.SIGXCPU, 31: Signal.SIGXFSZ},
        arithmetic_traps=(0x0006000D, 0x0007000D),  # break 6 and break 7
    ),
    frame=FrameLayout(
        size=720, fault_address=12, pc=160, registers=168, float_registers=424, float_stride=8
    ),
    phrases=Phrases(
        load_address="la {register}, {label}",
        exit="li $v0, 4001; syscall",
        save="addi $sp, $sp, -4; sw {register}, 0($sp)",
        restore="lw {register}, 0($sp); addi $sp, $sp, 4",
        save_float="addi $sp, $sp, -4; swc1 {register}, 0($sp)",
        restore_float="lwc1 {register}, 0($sp); addi $sp, $sp, 4",
        back="jr $ra",
        load_byte="lb",
        store_byte="sb",
    ),
    example="shout",
    detection=Detection(
        lines=statement(
            r"[a-z][\w.]*[ \t,]+\$[a-z0-9]{1,4}|[a-z][\w.]*[ \t,]+[vat]\d(?=[ \t]*,)"
            r"|syscall|jal|jr|\.asciiz|\.eqv|\.end_macro"
        ),
        suffixes=(".asm", ".mips", ".spim"),
    ),
    trials=(
        Trial("UNALIGNED", Signal.SIGBUS, "an unaligned access"),
        Trial("OVERFLOW", Signal.SIGFPE, "an overflow"),
    ),
)

MIPS = MIPSEL._replace(
    name="mips",
    byte_order="big",
    assembler_flags=("-EB", *_MIPS_FLAGS),
    linker_flags=("-EB",),
    macros=(*_MACROS, "__MIPSEB__"),
)

TARGETS = (MIPSEL, MIPS)
