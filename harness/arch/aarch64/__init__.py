"""AArch64, as on a Raspberry Pi."""

from harness.arch.aarch64.numbers import NUMBERS
from harness.arch.syntax import statement
from harness.arch.target import (
    CallForm,
    Convention,
    CounterForm,
    Detection,
    Detour,
    Extension,
    FrameLayout,
    Hosts,
    Linux,
    Phrases,
    Spelling,
    Target,
    numbered,
)
from harness.host.process import MIB


def _branch(distance: int) -> bytes:
    return (0x1400_0000 | distance >> 2 & 0x3FF_FFFF).to_bytes(4, "little")


def _divert(detour: Detour) -> dict[int, bytes]:
    start, back = detour.start, detour.back
    return {start: _branch(detour.stub - start), back: _branch(detour.end - back)}


AARCH64 = Target(
    name="aarch64",
    title="AArch64",
    family="aarch64",
    word=8,
    address_bits=48,
    byte_order="little",
    triplet="aarch64-linux-gnu",
    elf_machine="AArch64",
    assembler_flags=("-march=all",),  # the CPU decides what runs, with a clearer message
    linker_flags=("-z", "max-page-size=65536"),  # fits every page size of an arm64 kernel
    entry_labels=("_start", "main"),
    comment="//",
    macros=(),
    libc_package="libc6-dev-arm64-cross",
    hosts=Hosts(native=("aarch64",)),
    cpu="cortex-a72",
    cpu_title="a Raspberry Pi 4",
    gdb_names={},
    spellings={
        **{f"w{n}": Spelling(f"x{n}", 4) for n in range(31)},
        **{f"s{n}": Spelling(f"d{n}", 4) for n in range(32)},
        **{f"{prefix}{n}": Spelling(f"d{n}", 8) for prefix in "qv" for n in range(32)},
        "fp": Spelling("x29", 8),
        "lr": Spelling("x30", 8),
    },
    gdb_layout=(
        *((name, 8) for name in (*numbered("x", range(31)), "sp", "pc")),
        ("nzcv", 4),
        *((name, 16) for name in numbered("q", range(32))),
        *(("", 4), ("", 4)),  # fpsr and fpcr
    ),
    qemu_address_space=256 * MIB,
    expands_instructions=False,
    call_size=4,
    instruction_alignment=4,
    longest_instruction=4,
    trap_size=4,
    convention=Convention(
        registers=(*numbered("x", range(31)), "sp"),
        float_registers=numbered("d", range(32)),
        stack_pointer="sp",
        frame_pointer="x29",
        link="x30",
        arguments=numbered("x", range(8)),
        float_arguments=numbered("d", range(8)),
        results=("x0", "x1"),
        float_results=numbered("d", range(4)),
        callee_saved=(*numbered("x", range(19, 30)), *numbered("d", range(8, 16))),
        also_given=("x8", "x18"),  # where a large result goes; a nested function's frame
        constant=(),
        reserved=(),
        assembler_temporary=None,
        stack_alignment=16,
        faults_on_misaligned_sp=True,
        home_space=0,
    ),
    linux=Linux(
        instruction=bytes.fromhex("010000d4"),
        number_register="x8",
        arguments=numbered("x", range(6)),
        result="x0",
        failure_register=None,
        hook_return="x8",
        first_number=0,
        numbers=NUMBERS,
        fixed_anonymous_mapping=0x32,
        growing_down=0x100,
        signals={},
        arithmetic_traps=(),
        call_forms=(CallForm(rb"(\x01\x00\x00\xd4)", _divert),),
    ),
    frame=FrameLayout(
        size=1120,
        fault_address=16,
        pc=568,
        registers=312,
        float_registers=608,
        float_stride=16,
        terminator=bytes(8),  # SVE's record would overrule the vector registers in this one
    ),
    phrases=Phrases(
        load_address="ldr {register}, ={label}",
        exit="mov x0, #0; mov x8, #93; svc #0",
        save="str {register}, [sp, #-16]!",
        restore="ldr {register}, [sp], #16",
        save_float="str {register}, [sp, #-16]!",
        restore_float="ldr {register}, [sp], #16",
        back="ret",
        load_byte="ldrb",
        store_byte="strb",
        exit_through_libc="mov x0, #0; bl exit",
    ),
    example="largest",
    detection=Detection(
        lines=statement(r"[a-z][\w.]*[ \t]+[xw]\d\d?|stp|ldp|adrp|cbn?z|b\.\w\w")
        + r"|^[^\n#]*(?:\.req[ \t]+[xw]\d|define\([^,\n]*,[ \t]*[xw]\d)",
        traces=r"//|\bdefine\(|\b(?:svc|ret|bl)\b",
    ),
    lacking=Extension(
        "the cryptographic extension",
        mnemonics=r"\b(?:aes(?:[de]|i?mc)|sha1\w+|sha256\w+|pmull2?)\b",
        encodings=(
            (0xFFFF_CC00, 0x4E28_4800),  # AES
            (0xFFE0_8C00, 0x5E00_0000),  # SHA, on three registers
            (0xFFFF_CC00, 0x5E28_0800),  # and on two
            (0xBFE0_FC00, 0x0EE0_E000),  # pmull of 64-bit lanes
        ),
        undefined=bytes(4),
    ),
    counter=CounterForm(
        mnemonics=r"\bcnt(?:vct|frq)_el0\b", mask=0xFFFF_FFE0, value=0xD53B_E040, rate=0xD53B_E000
    ),
)

TARGETS = (AARCH64,)
