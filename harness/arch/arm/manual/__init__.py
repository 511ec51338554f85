"""The manual of 32-bit ARM."""

import re

from harness.arch._arm_common import sentences
from harness.arch._arm_common.conditions import CONDITIONS
from harness.arch.arm.manual import floats, integers
from harness.arch.arm.manual.operands import read_operands
from harness.arch.arm.manual.registers import REGISTERS
from harness.arch.arm.mnemonics import parse
from harness.arch.directives import DIRECTIVES
from harness.arch.manual import Inflection, Manual, by_name, usages

_INSTRUCTIONS = usages([*integers.rows(), *floats.rows()])
# A conditional branch is listed for its own sentence, but is no operation of its own.
OPERATIONS = {name.partition(".")[0] for name in _INSTRUCTIONS} - {f"b{it}" for it in CONDITIONS}
_WIDTHS = {
    "": "",
    ".w": "In Thumb code, `.w` asks for its 32-bit form.",
    ".n": "In Thumb code, `.n` asks for its 16-bit form.",
}
_DIRECTIVES = {
    ".pool": sentences.DIRECTIVES[".ltorg"],
    ".syntax": "Chooses `unified` syntax, where a condition comes last (`ldrbeq`) and `#` may be "
    "left out, or the older `divided` (`ldreqb`), which holds until this line.",
    ".arm": "Assembles what follows as ARM instructions, of 4 bytes each.",
    ".thumb": "Assembles what follows as Thumb instructions, of 2 or 4 bytes each.",
    ".code": "`.code 32` is `.arm`, and `.code 16` is `.thumb`.",
    ".thumb_func": "Marks the next label as a Thumb function, so that a call switches to Thumb.",
    ".cpu .arch": "Allows from here on only the instructions of that CPU or architecture.",
    ".arch_extension": "Allows the instructions of an extension, such as `idiv`.",
    ".fpu": "Allows from here on only the floating-point and vector instructions of that unit.",
    ".func .endfunc": "Marks a function for an old debugging format. It makes no code.",
    ".eabi_attribute": "Records for the linker something that the code assumes. It makes no code.",
    ".fnstart .fnend": "Bounds a function in the table by which exceptions unwind the stack.",
    ".file .ident": "Records where the code came from. It makes no code.",
    ".inst": "Stores each value as an instruction.",
}


def _inflect(word: str) -> Inflection | None:
    parts = parse(word, OPERATIONS)
    if parts is None:
        return None
    name = parts.operation + parts.types
    if name in _INSTRUCTIONS:
        found: Inflection | None = Inflection(name)
    elif parts.operation in _INSTRUCTIONS and parts.types in _WIDTHS:
        found = Inflection(parts.operation, _WIDTHS[parts.types])
    elif re.fullmatch(r"\.[isuf]?(?:8|16|32|64)", parts.types):
        found = floats.with_other_type(parts.operation, parts.types[1:])
    else:
        return None
    if found and parts.condition in CONDITIONS:
        only = f"It does this only if {CONDITIONS[parts.condition]}."
        return found._replace(note=f"{found.note} {only}".strip())
    return found


MANUAL = Manual(
    instructions=_INSTRUCTIONS,
    registers=REGISTERS,
    directives={
        **{name: sentence for name, sentence in DIRECTIVES.items() if name != ".dword"},
        **sentences.DIRECTIVES,
        **by_name(_DIRECTIVES),
    },
    read_operands=read_operands,
    system_calls=("svc", "swi"),
    number_loads=("mov", "movs", "movw", "ldr"),
    calls=("bl", "blx"),
    inflect=_inflect,
)
