"""The log of what following one function has observed, on all of its paths."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.analysis.dataflow.events import Event, EventKind
from harness.analysis.dataflow.values import State, Value
from harness.analysis.switches import SwitchTable

Write = tuple[int | None, str]  # an instruction's address, and the register that it wrote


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
