"""The results of analysing a function: its events, its summary, and the log behind both."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from harness.analysis.dataflow.values import State, Value
from harness.analysis.switches import SwitchTable

Write = tuple[int | None, str]  # an instruction's address, and the register that it wrote


class EventKind(Enum):
    """The comment says what `other` is, where there is one."""

    UNSET = auto()
    OVERWRITTEN = auto()  # the call
    MAYBE_OVERWRITTEN = auto()  # the call
    NO_RESULT = auto()  # the call; `detail` is the return that gives none
    STALE_RESULT = auto()  # the system call
    UNSAVED = auto()
    UNRESTORED = auto()  # the write
    WRONG_SLOT = auto()  # the store that filled the slot
    HALF_SAVED = auto()
    LOST_LINK = auto()  # the return
    UNBALANCED = auto()  # the last move of sp; `detail` is the bytes left over
    GROWING_STACK = auto()  # the return
    BELOW_STACK = auto()  # the load, if any; `detail` is a call made meanwhile
    MISALIGNED = auto()  # the use
    INTO_FUNCTION = auto()  # the function
    INTO_DATA = auto()
    OFF_THE_END = auto()
    RETURN_FROM_START = auto()
    UNFLUSHED = auto()  # the call that printed


class Event(NamedTuple):
    kind: EventKind
    address: int
    register: str = ""
    other: int | None = None
    detail: int | None = None
    branch: int | None = None  # the last one on the path


class Summary(NamedTuple):
    """`needs` and `touches` are the registers that it uses, and that it reads at all, on entry."""

    returns: bool = False
    writes: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()
    touches: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # saved registers that it does not preserve
    always_writes: frozenset[str] = frozenset()  # of `writes` and `changes`, those of every path
    exposes: frozenset[str] = frozenset()  # registers that unanalysed callees may clobber
    optional: Mapping[str, int] = {}  # results that some return leaves unwritten, and its address
    scratch: frozenset[str] = frozenset()  # result registers that it seems to use for other things
    bare_return: int | None = None  # a return with no result, where others have one
    gives: frozenset[str] = frozenset()  # of `writes`, the documented results of a library function
    may_set: frozenset[str] = frozenset()  # what a callee behind a pointer may give a value to
    is_known: bool = True  # if not, it may write any result
    stack_shift: int = 0  # how far every return leaves the stack pointer from where it was
    uses_stack: bool = False
    writes_callers_frame: bool = False
    prints: int | None = None  # a call whose output is still buffered at the return
    flushes: bool = False
    raw_exit: int | None = None  # a system call that it exits by


UNKNOWN = Summary(returns=True, is_known=False, uses_stack=True)


class ObservedCall(NamedTuple):
    """A call or a tail call. `before` has the registers on each kind of path that makes it."""

    target: int | None
    exposes: frozenset[str]  # as in `Summary`
    before: list[dict[str, Value]]


@dataclass
class Observations:
    """The fields that `Summary` also has mean the same here."""

    events: list[Event] = field(default_factory=list)
    needs: set[str] = field(default_factory=set)
    touches: set[str] = field(default_factory=set)
    uses_stack: bool = False
    writes_callers_frame: bool = False
    raw_exit: int | None = None
    callees: set[int] = field(default_factory=set)
    calls: dict[int, ObservedCall] = field(default_factory=dict)
    exposes: set[str] = field(default_factory=set)
    may_set: set[str] = field(default_factory=set)
    # The registers that its own instructions write, and those that its callees do.
    written: set[str] = field(default_factory=set)
    written_by_callees: set[str] = field(default_factory=set)
    # What each call and system call reads.
    implicit_reads: dict[int, set[str]] = field(default_factory=dict)
    # The functions whose addresses it takes.
    pointers: set[int] = field(default_factory=set)
    # Clobbered values that have been reported, and the gravity of each report.
    blamed: dict[Hashable, tuple[bool, bool]] = field(default_factory=dict)
    # The table that each value of the kind TABLE was loaded from.
    tables: dict[Hashable, SwitchTable] = field(default_factory=dict)
    # Writes that were used: of the second result register, or of a service's number.
    consumed: set[Write] = field(default_factory=set)
    # For a load of an undefined value, the store that spilled it and the register stored.
    spills: dict[Write, tuple[int, str]] = field(default_factory=dict)

    def report(
        self,
        state: State,
        kind: EventKind,
        address: int,
        register: str = "",
        other: int | None = None,
        detail: int | None = None,
    ) -> None:
        self.events.append(Event(kind, address, register, other, detail, state.marks.last_branch))
