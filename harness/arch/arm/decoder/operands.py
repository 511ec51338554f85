"""The operands in Capstone's text, as the registers and constants that effects name."""

import re

from harness.arch.instruction import DESTINATION, Term

HERE = "."  # a read of pc, until the instruction's address is known
WORD = 4

_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12", "pc": HERE}
_REGISTER = re.compile(r"\b(?:[rsdq]\d+(?:\[\d+\])?|(?:s[blp]|[fi]p|lr|pc)\b)")
_OPERAND = re.compile(r"\[[^]]*\]!?|\{[^}]*\}(?: ?\^)?|[^, ][^,]*")
_CONSTANT = re.compile(r"#-?(0x[0-9a-f]+|\d+)")
_SINGLES = 32

# The words of the floating-point registers. Those of d16 to d31 have no names of their own.
UPPER_BANK = tuple(f"d{number}[{half}]" for number in range(16, 32) for half in (0, 1))
_FLOAT_WORDS = (*(f"s{number}" for number in range(_SINGLES)), *UPPER_BANK)
_WORDS_IN = {"s": 1, "d": 2, "q": 4}


def split(text: str) -> list[str]:
    return _OPERAND.findall(text)


def signed(number: int) -> int:
    return (number + (1 << 31)) % (1 << 32) - (1 << 31)


def constant(operand: str) -> int | None:
    return signed(int(operand[1:], 0)) if _CONSTANT.fullmatch(operand) else None


def term(operand: str) -> Term:
    """A constant, or a general register as it is read."""
    number = constant(operand)
    return _ALIASES.get(operand, operand) if number is None else number


def written(register: str) -> str:
    return DESTINATION if register == HERE else register


def is_register(operand: str) -> bool:
    return bool(_REGISTER.fullmatch(operand))


def words(text: str, lane_bits: int = 32) -> list[str]:
    """The registers of four bytes that some operands cover, in order: d1 is s2 and s3."""
    found: list[str] = []
    for name in _REGISTER.findall(text):
        if not name[1].isdigit() or name[0] == "r":
            found.append(_ALIASES.get(name, name))
            continue
        number, _, lane = name[1:].rstrip("]").partition("[")
        count = _WORDS_IN[name[0]]
        covered = _FLOAT_WORDS[int(number) * count :][:count]
        found += [covered[int(lane) * lane_bits // 32]] if lane else covered
    return found


def element_bits(mnemonic: str) -> int:
    """The size of the elements that a vector instruction reads, which its last suffix tells."""
    size = re.search(r"\.[a-z]?(\d+)$", mnemonic)
    return int(size[1]) if size else 32
