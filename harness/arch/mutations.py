"""The shape of the table of an architecture's likely mistakes, from which mutants are made."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


def swaps(pairs: str, word: str) -> list[str]:
    """The words that are paired with this one."""
    split = (pair.split("/") for pair in pairs.split())
    return [other for pair in split if word in pair for other in pair if other != word]


class MutationTable(NamedTuple):
    """The first four list pairs such as `lb/lbu`, where either word may be put for the other."""

    boundaries: str  # conditions that differ only where the operands are equal
    signs: str
    opposites: str
    widths: str
    crash: str  # a statement that faults, in every dialect
    variants: Callable[[str, str], Iterable[str]] = swaps  # of a word, given one of those lists
