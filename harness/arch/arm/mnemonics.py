"""The parts of an ARM mnemonic: an operation, a condition and a type.

Unified syntax puts the condition last, as in `ldrbeq`. The older, divided syntax, which holds until
`.syntax unified`, puts it before a size, an `s` or a mode, as in `ldreqb`.
"""

import re
from collections.abc import Container
from typing import NamedTuple

CONDITION = "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|mi|pl|cs|cc|vs|vc|al"
LIST_MODES = "ia ib da db fd fa ed ea".split()
# These set the flags if they have an `s` after their name.
FLAG_SETTERS = (
    "add adc sub sbc rsb rsc neg and orr orn eor bic mov mvn lsl lsr asr ror rrx mul mla "
    "umull smull umlal smlal"
).split()
_TAILS = "|".join(["s", "s?[bh]", "d", *LIST_MODES, "(?:ia|db|fd|ea)[sd]"])


class Mnemonic(NamedTuple):
    head: str
    condition: str = ""
    tail: str = ""  # what followed the condition
    types: str = ""  # with their dots, as in `.f32` or `.w`

    @property
    def operation(self) -> str:
        return self.head + self.tail


def parse(word: str, operations: Container[str]) -> Mnemonic | None:
    """A word as one of these operations, with its condition in either place."""
    name, dot, types = word.lower().partition(".")
    if name in operations:
        return Mnemonic(name, types=dot + types)
    for at in reversed(range(1, len(name) - 1)):
        found = re.fullmatch(f"({CONDITION})({_TAILS})?", name[at:])
        if found and name[:at] + (found[2] or "") in operations:
            return Mnemonic(name[:at], found[1], found[2] or "", dot + types)
    return None
