"""32-bit ARM with hardware floats, as on a Raspberry Pi."""

from harness.arch.arm.detours import CALL_FORMS
from harness.arch.arm.numbers import NUMBERS
from harness.arch.instruction_set import InstructionSet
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
    numbered,
)
from harness.host.process import MIB

_REGISTERS = (*numbered("r", range(13)), "sp", "lr")
_SINGLES = numbered("s", range(32))
_OTHER_NAMES = {
    **{f"a{n + 1}": f"r{n}" for n in range(4)},
    **{f"v{n + 1}": f"r{n + 4}" for n in range(8)},
    "sb": "r9",
    "sl": "r10",
    "fp": "r11",
    "ip": "r12",
    "r13": "sp",
    "r14": "lr",
}
# A Raspberry Pi 2's instructions. A source's own `.cpu`, `.arch` or `.fpu` overrules it.
_MACHINE = ("-march=armv7ve", "-mfpu=neon-vfpv4")

A32 = InstructionSet("ARM", "$a", alignment=4)
THUMB = InstructionSet(
    "Thumb",
    "$t",
    alignment=2,
    tag=1,
    state=0x20,
    trap=bytes.fromhex("01de"),
    system_call=bytes.fromhex("00df"),
)

CONDITION = r"(?:eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|al)?"  # a pattern for the suffix
_NUMBERED = r"(?:r(?:1[0-5]|\d)|a[1-4]|v[1-8])"
_DETECTION = Detection(
    lines=statement(
        # Some MIPS simulators have r1 too, but none has these mnemonics or `#` before a number.
        rf"(?:mov[wt]?|mvn|ldr|str|adr|cm[pn]|tst|teq|orr|eor|bic|rsb|ml[as]|ls[lr]|asr|cbn?z"
        rf"|[su]div|[su]mull)[bhds]{{0,2}}{CONDITION}[bhds]{{0,2}}(?:\.w)?"
        rf"[ \t]+(?:{_NUMBERED}|pc|ip)"
        rf"|[a-z]+[ \t]+{_NUMBERED}(?=[ \t]*,(?:.*,)?[ \t]*(?:\#|ls[lr]\b))"
        rf"|(?:add|sub|mul|and)s?{CONDITION}s?(?=[ \t]+(?:a[1-4]|v[1-8])[ \t]*,)"
        rf"|v?(?:push|pop){CONDITION}(?=[ \t]*\{{(?![ \t]*[xw]\d))"
        rf"|(?:bl?x|swi|v?(?:ldm|stm)(?:[id][ab]|[fe][ad])?){CONDITION}(?=[ \t]+[\w#$]|[ \t]*$)"
        r"|v[a-z]+\d?(?:\.[fisu]?\d+)+|v(?:ldr|str|mov|mrs)|f(?:ld|st|add|sub|mul|div)[sd]"
        r"|\.(?:syntax|arm|thumb|thumb_func|fpu|eabi_attribute|code[ \t]+\d+)"
        r"|area(?=[ \t]+\S+[ \t]*,[ \t]*(?:code|data))"
    )
    + r"|^[^\n#]*(?:\.req[ \t]+|define\([^,\n]*,[ \t]*)r\d",
    traces=r"(?im)^[^\n#/]*(?<!\S)@(?!function|object|\w*bits)",
    denial=rf"\b{_NUMBERED}[ \t]+\.req[ \t]+[xw]\d"
    rf"|(?:define|\.eqv)[ \t(`]+{_NUMBERED}[ \t,`']+(?:[xw]\d|\$)",
)

ARM = Target(
    name="arm",
    title="32-bit ARM",
    family="arm",
    word=4,
    address_bits=32,
    byte_order="little",
    triplet="arm-linux-gnueabihf",
    elf_machine="ARM",
    assembler_flags=_MACHINE,
    # Debian's gcc would emit Thumb, which cannot call a function that has no `.type`.
    compiler_flags=(*_MACHINE, "-marm"),
    # The other choices of a processor only take instructions away.
    makefile_options=r"-mthumb|-mimplicit-it=(?:always|thumb)|-mfpu=(?:(?:crypto-)?neon-)?fp-armv8"
    r"|-march=armv8(?:\.\d)?-a(?:\+\w+)*|-mcpu=cortex-a(?:53|72|76)(?:\+\w+)*",
    instruction_sets=(A32, THUMB),
    linker_flags=("-z", "noexecstack", "-z", "max-page-size=65536"),
    entry_labels=("_start", "main"),
    comment="@",
    macros=(),
    libc_package="libc6-dev-armhf-cross",
    hosts=Hosts(native=("armv7l", "armv8l"), older=("armv6l",), wider=("aarch64",)),
    is_essential=False,
    cpu="max",
    cpu_title="a Raspberry Pi",
    gdb_names={},
    spellings={
        **{name: Spelling(register, 4) for name, register in _OTHER_NAMES.items()},
        **{f"d{n}": Spelling(_SINGLES[2 * n], 8) for n in range(16)},
        **{f"q{n}": Spelling(_SINGLES[4 * n], 16) for n in range(8)},
    },
    gdb_layout=(
        *((name, 4) for name in (*_REGISTERS, "pc", "cpsr")),
        *((name, 8) for name in numbered("d", range(32))),
        ("fpscr", 4),
    ),
    gdb_features=(("arm.core", "r0"), ("arm.vfp", "d0"), ("arm.neon", "")),
    qemu_address_space=4352 * MIB,
    expands_instructions=False,
    call_size=4,
    instruction_alignment=2,
    longest_instruction=4,
    trap_size=4,
    convention=Convention(
        registers=_REGISTERS,
        float_registers=_SINGLES,
        stack_pointer="sp",
        frame_pointer="r11",
        link="lr",
        arguments=numbered("r", range(4)),
        float_arguments=_SINGLES[:16],
        results=("r0", "r1"),
        float_results=_SINGLES[:8],
        callee_saved=(*numbered("r", range(4, 12)), *_SINGLES[16:]),
        also_given=(),
        constant=(),
        reserved=(),
        assembler_temporary=None,
        stack_alignment=8,
        faults_on_misaligned_sp=False,
        home_space=0,
        allows_misaligned_data=True,
        variadic_floats_as_integers=True,
    ),
    linux=Linux(
        instruction=bytes.fromhex("000000ef"),
        number_register="r7",
        arguments=numbered("r", range(6)),
        result="r0",
        failure_register=None,
        hook_return="r12",
        first_number=0,
        numbers=NUMBERS,
        fixed_anonymous_mapping=0x32,
        growing_down=0x100,
        signals={},
        arithmetic_traps=(),
        call_forms=CALL_FORMS,
    ),
    frame=FrameLayout(
        size=632,
        fault_address=12,
        pc=220,
        registers=160,
        float_registers=368,
        float_stride=4,
        register_size=4,
        status=(("cpsr", 224), ("fpscr", 624)),
        state_bits=0x0600_FC20,  # Thumb's, and the eight of an IT block
    ),
    phrases=Phrases(
        load_address="ldr {register}, ={label}",
        exit="mov r0, #0; mov r7, #1; svc #0",
        # Two registers at a time keep sp a multiple of 8.
        save="push {{{register}, lr}}",
        restore="pop {{{register}, lr}}",
        save_link="push {{ip, lr}}",
        restore_link="pop {{ip, lr}}",
        count_down="subs",
        copy_float_flags="vmrs APSR_nzcv, fpscr",
        pass_double="vmov {register}, dN",
        save_float="vpush {{{register}}}",
        restore_float="vpop {{{register}}}",
        back="bx lr",
        load_byte="ldrb",
        store_byte="strb",
        exit_through_libc="mov r0, #0; bl exit",
    ),
    reports_spellings=True,
    example="simplify",
    detection=_DETECTION,
)

TARGETS = (ARM,)
