"""Patterns for the parts of a 32-bit ARM statement."""

import re

from harness.arch._arm_common.hints import SHARED_PARTS
from harness.arch.arm.mnemonics import CONDITION

INTEGER_REGISTER = r"r(?:1[0-5]|\d)|sp|lr|pc|fp|ip|sl|sb|a[1-4]|v[1-8]"
_TO_31 = r"(?:3[01]|[12]?\d)"
ANY_REGISTER = rf"{INTEGER_REGISTER}|[sd]{_TO_31}|q(?:1[0-5]|\d)"
IF = f"(?:{CONDITION})?"
SUFFIXES = f"s?{IF}s?"  # in either order
PARTS = {
    **SHARED_PARTS,
    **dict.fromkeys(("r", "x", "base"), INTEGER_REGISTER),
    "s": f"s{_TO_31}",
    "d": f"d{_TO_31}",
    "f": f"[sd]{_TO_31}",
    "any": ANY_REGISTER,
    "if": IF,
    "suffixes": SUFFIXES,
    "access": rf"(?:ldr|str){IF}(?:s?[bh])?{IF}|v(?:ldr|str){IF}(?:\.\w+)?",
    "many": rf"(?:ldm|stm){IF}(?:[id][ab]|[fe][ad])?{IF}",
}


def is_register(word: str) -> bool:
    """The assembler knows a register only if its letters are all of one case."""
    return bool(re.fullmatch(ANY_REGISTER, word.lower())) and word in (word.lower(), word.upper())
