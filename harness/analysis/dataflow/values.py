"""The abstract state at one point of a function: a value for each register and stack slot."""

from collections.abc import Callable, Hashable, Mapping
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    PLAIN = auto()
    LOCAL = auto()  # loaded from the frame
    TABLE = auto()  # loaded from a table, which may hold places to jump to
    COUNT = auto()  # a system call's result that is neither an address nor a descriptor
    HALF = auto()  # the low half of a saved register
    DRIFT = auto()  # a stack pointer that a loop keeps moving
    UNTRACKED = auto()  # it may be anything, the right thing included, so it is never blamed


class Opaque(NamedTuple):
    """An unknown value, identified by the address and the register of its write.

    `source` is the table that it came from, or the instruction that is behind it: the store that
    filled its slot, or the one that keeps moving the stack pointer. `is_join` means that
    paths with different values meet at the address.
    """

    address: int
    register: str
    kind: Kind = Kind.PLAIN
    source: int | None = None
    is_join: bool = False


class Clobbered(NamedTuple):
    """What a call left in a register. `certain` means that the callee does write it.

    If it should be a result, `bare_return` is where the callee can return without setting it.
    """

    certain: bool
    call: int
    bare_return: int | None = None
    exposed: bool = False  # the call leads to code that we cannot see

    @property
    def rank(self) -> tuple[bool, bool]:
        return self.certain, self.exposed


Identity = tuple[Hashable, int]  # of a value: its base and offset


class Relation(NamedTuple):
    """The result of comparing two values; as `compare`, the flags."""

    test: str
    left: Identity
    right: Identity


class Value(NamedTuple):
    """base + offset. The base is None for a constant, and a register's name for its value on entry.

    `origin` is the instruction that last wrote it. A `reloaded` value has been through memory,
    or is otherwise known not to be unset.
    """

    base: str | Opaque | Clobbered | Relation | None
    offset: int = 0
    origin: int | None = None
    reloaded: bool = False

    @property
    def identity(self) -> Identity:
        return self.base, self.offset

    @property
    def kind(self) -> Kind | None:
        return self.base.kind if isinstance(self.base, Opaque) else None

    @property
    def is_join(self) -> bool:
        return isinstance(self.base, Opaque) and self.base.is_join

    def is_entry_of(self, register: str) -> bool:
        return self.base == register and not self.offset


class Slot(NamedTuple):
    """`below` means that it lies under the stack pointer, and `call` has been made meanwhile."""

    value: Value
    size: int
    below: bool = False
    call: int | None = None
    register: str = ""  # that was stored


class Marks(NamedTuple):
    """What has happened on a path that a finding may point at. Each number is an address."""

    last_branch: int | None = None
    last_allocation: int | None = None  # the last lowering of the stack pointer
    misalignment: int | None = None  # where the stack pointer became misaligned
    buffered_output: int | None = None  # the first call whose output is still buffered
    jump_with_frame: int | None = None  # a jump to another function that left a frame behind
    has_flushed: bool = False
    lost: Mapping[str, int] = {}  # where each register's entry value was lost
    overwritten_saves: frozenset[str] = frozenset()  # registers whose saved copy was stored over

    def join(self, other: "Marks") -> "Marks":
        """The marks of both paths. Where both have one, ours is kept."""
        if self == other:
            return self
        return Marks(
            self.last_branch or other.last_branch,
            self.last_allocation or other.last_allocation,
            self.misalignment or other.misalignment,
            self.buffered_output or other.buffered_output,
            self.jump_with_frame or other.jump_with_frame,
            self.has_flushed or other.has_flushed,
            {**other.lost, **self.lost},
            self.overwritten_saves | other.overwritten_saves,
        )


_NO_MARKS = Marks()


class State:
    """The abstract state on one kind of path. `facts` are the outcomes of its branches."""

    __slots__ = ("facts", "marks", "registers", "slots")

    def __init__(self, registers: dict[str, Value]) -> None:
        self.registers = registers
        self.slots: dict[Identity, Slot] = {}
        self.facts: dict[Relation, bool] = {}
        self.marks = _NO_MARKS

    def copy(self) -> "State":
        copy = State(self.registers.copy())
        copy.slots, copy.facts, copy.marks = self.slots.copy(), self.facts.copy(), self.marks
        return copy

    def slot_holding(self, register: str) -> Identity | None:
        """Where a register's entry value is kept in memory."""
        return next(
            (at for at, slot in self.slots.items() if slot.value.is_entry_of(register)), None
        )

    def join(
        self, other: "State", address: int, join_values: Callable[[str, Value, Value], Value]
    ) -> bool:
        """Merge `other` into this state, and tell whether that changed anything."""
        changed = False
        for name, theirs in other.registers.items():
            ours = self.registers[name]
            if ours is not theirs and (ours.base != theirs.base or ours.offset != theirs.offset):
                joined = self.registers[name] = join_values(name, ours, theirs)
                changed |= joined.identity != ours.identity
        for at, slot in list(self.slots.items()):
            other_slot = other.slots.get(at)
            if (
                other_slot
                and other_slot.value.identity != slot.value.identity
                and slot.value.kind is None
            ):
                origin = (other_slot if other_slot.value.kind else slot).value.origin
                self.slots[at] = slot._replace(value=Value(Opaque(address, "slot"), 0, origin))
                changed = True
            elif other_slot is None and slot.value.kind is None:
                del self.slots[at]
                changed = True
        kept = {key: truth for key, truth in self.facts.items() if other.facts.get(key) == truth}
        changed |= len(kept) < len(self.facts)
        marks = self.marks.join(other.marks)
        changed |= marks != self.marks
        self.facts, self.marks = kept, marks
        return changed
