"""Shadow values: what is known of a register or a word beyond its bits. Mostly it is None."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness.present.variables import Variable
from harness.systems.signatures import Takes


class Execution(NamedTuple):
    """One execution of an instruction of the user's."""

    site: int
    time: int


@dataclass(eq=False, slots=True)
class LabelObject:
    """A labelled variable. It ends at the next label, so it includes any padding."""

    start: int
    end: int
    variable: Variable
    is_live: bool = True


@dataclass(eq=False, slots=True)
class Allocation:
    """A block of the heap. With `is_packed`, the next one follows it without a gap."""

    start: int
    end: int
    made: Execution
    is_cleared: bool
    is_packed: bool = False
    is_used: bool = False
    freed: Execution | None = None
    is_live: bool = True


@dataclass(eq=False, slots=True)
class ShadowFrame:
    """One call's part of the stack, below `end`. As a shadow value, it is the return address."""

    start: int  # the lowest that the stack pointer has been
    end: int
    call: int  # the instruction that made it; for the outermost, its own first one
    depth: int
    returned: Execution | None = None
    is_live: bool = True


Region = LabelObject | Allocation | ShadowFrame


@dataclass(eq=False, slots=True)
class Pointer:
    """A pointer, which `register` first got at `site`. `was_inside` tells of its accesses."""

    region: Region
    register: str
    site: int
    time: int
    was_inside: bool = False
    is_rounded: bool = False  # it may have been aligned, in order to read in wide chunks


class Distance:
    """The difference of two objects' addresses. Added to a pointer, it may lead to either."""


@dataclass(eq=False, slots=True)
class Taint:
    """A mark that spreads to all values computed from it. It entered a register at `site`."""

    site: int
    time: int


@dataclass(eq=False, slots=True)
class Unwritten(Taint):
    """An uninitialised value, from a stack slot or, if there is one, from `block`."""

    block: Allocation | None


@dataclass(eq=False, slots=True)
class Failure(Taint):
    """The result of a call that failed. It is seen once the program tests or prints it."""

    is_seen: bool = field(default=False, kw_only=True)


@dataclass(eq=False, slots=True)
class FailedOpen(Failure):
    """What stands in place of a descriptor, since a file could not be opened."""

    path: str
    reason: str
    is_missing: bool


@dataclass(eq=False, slots=True)
class FailedCall(Failure):
    """The result of a call that refused an argument, which may be the result of its `cause`."""

    name: str
    register: str
    takes: Takes
    value: int
    cause: FailedOpen | None = None


Value = Pointer | ShadowFrame | Distance | Taint | None
DISTANCE = Distance()


def added(left: Value, right: Value) -> Value:
    if left is None or right is None:
        value = left or right
        return None if isinstance(value, ShadowFrame) else value
    return _taint_of(left, right) or DISTANCE


def subtracted(left: Value, right: Value) -> Value:
    if right is None:
        return added(left, None)
    if isinstance(left, Pointer) and isinstance(right, Pointer) and left.region is right.region:
        return None
    return _taint_of(left, right) or DISTANCE


def _taint_of(left: Value, right: Value) -> Taint | None:
    return left if isinstance(left, Taint) else right if isinstance(right, Taint) else None
