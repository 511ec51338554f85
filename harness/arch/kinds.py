"""The kinds of value that instructions, services and library functions take and give."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple


class ValueKind(Enum):
    """Each value is the kind's name in a message."""

    INTEGER = "an integer"  # of any width, as for a sum, whose low bits ignore the high ones
    INT32 = "a 32-bit integer"
    INT64 = "a 64-bit integer"
    SINGLE = "a single"
    DOUBLE = "a double"
    ADDRESS = "an address"

    @property
    def is_float(self) -> bool:
        return self in (ValueKind.SINGLE, ValueKind.DOUBLE)

    @property
    def size(self) -> int:
        """In bytes."""
        return 8 if self in (ValueKind.INT64, ValueKind.DOUBLE) else 4


class Operand(NamedTuple):
    """A register as some kind. `upper` holds the high half of a kind that needs two registers."""

    register: str
    kind: ValueKind
    upper: str | None = None

    @property
    def registers(self) -> tuple[str, ...]:
        return (self.register, self.upper) if self.upper else (self.register,)


class KindSyntax(NamedTuple):
    """An architecture's words for kinds, for messages and tips."""

    name: Callable[[Operand], str]
    conversion: Callable[[Operand, Operand], str]  # the instruction from the first to the second
    whole_moves: str  # how a double is loaded and moved
    extending_load: str  # of a signed 32-bit integer
