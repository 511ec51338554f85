"""The rule for when a value of one kind is misused as another."""

from enum import Enum, auto
from typing import NamedTuple

from harness.arch.kinds import Operand, ValueKind

CELL = 4  # bytes that have one kind
INTEGERS = frozenset((ValueKind.INTEGER, ValueKind.INT32, ValueKind.INT64))
_SMALLEST_NORMAL = 1 << 23  # the bits of a single


class Held(NamedTuple):
    """A cell of a number, which the instruction at `site` made, or loaded from `label`.

    Bits that were shifted, masked or written in hexadecimal are no number, and have no kind.
    """

    kind: ValueKind
    site: int
    label: str = ""
    is_input: bool = False  # as it was typed, so it may be a bit pattern to try
    is_split: bool = False  # half of a double, moved by itself
    is_short: bool = False  # a scanned integer, which the next cell does not extend


class Filler(Enum):
    ZERO = auto()  # the same in every kind
    BLANK = auto()  # nothing has been put there


Cell = Held | Filler | None  # None may be anything, and is never blamed
Cells = tuple[Cell, Cell]  # the low half and the high half
UNKNOWN_CELLS: Cells = (None, None)


class Confusion(Enum):
    UNCONVERTED = auto()
    HALF_A_DOUBLE = auto()
    WIDENED = auto()  # a 32-bit integer, loaded together with whatever lies after it


class Mismatch(NamedTuple):
    """The instruction at `site` takes `wanted`, and gets `held`. It may be a call of `callee`."""

    site: int
    wanted: Operand
    held: Held
    confusion: Confusion
    callee: str = ""


def misuse(
    wanted: ValueKind, cells: Cells, *, in_float_register: bool
) -> tuple[Held, Confusion] | None:
    """Integer instructions may do as they like with a float's bits in a general register."""
    low, high = cells
    if wanted is ValueKind.INT64 and isinstance(high, Held) and high.is_short:
        return high, Confusion.WIDENED
    if not isinstance(low, Held) or not in_float_register:
        return None
    if not low.kind.is_float:
        is_low_fraction = wanted is ValueKind.DOUBLE and (high is None or _is_float(high))
        return (low, Confusion.UNCONVERTED) if wanted.is_float and not is_low_fraction else None
    if low.kind is not wanted:
        return low, Confusion.HALF_A_DOUBLE if low.is_split else Confusion.UNCONVERTED
    if wanted is ValueKind.DOUBLE:
        if isinstance(high, Held) and high.kind is ValueKind.SINGLE:
            return high, Confusion.HALF_A_DOUBLE
        if high is Filler.BLANK:
            return low, Confusion.HALF_A_DOUBLE
    return None


def is_plain_integer(number: int) -> bool:
    """Whether, as a float, it would be a denormal or a NaN. Other bits may be a float's."""
    return abs(number) < _SMALLEST_NORMAL


def either(one: Cell, other: Cell) -> Cell:
    """What is true of a cell that may be either."""
    if one == other:
        return one
    if one is None or other is None:
        return None
    if isinstance(other, Filler):
        return other if one is Filler.BLANK else one
    if isinstance(one, Filler):
        return other
    if one.kind is not other.kind and not {one.kind, other.kind} <= INTEGERS:
        return None
    return one._replace(
        is_input=one.is_input or other.is_input, is_short=one.is_short and other.is_short
    )


def _is_float(cell: Cell) -> bool:
    return isinstance(cell, Held) and cell.kind.is_float
