"""One analysed function: its events, its summary, and queries about its states."""

import functools

from harness.analysis import cfg
from harness.analysis.dataflow.events import EventKind, Observations
from harness.analysis.dataflow.scope import Context, Scope
from harness.analysis.dataflow.solver import Solver
from harness.analysis.dataflow.summary import Summariser, is_kept
from harness.analysis.dataflow.values import State, Value
from harness.arch.instruction import Copy

_BAD_RESTORES = (EventKind.UNRESTORED, EventKind.WRONG_SLOT, EventKind.HALF_SAVED)


class Function:
    def __init__(
        self, context: Context, entry: int, given: frozenset[str], *, has_caller: bool
    ) -> None:
        self.entry, self.has_caller = entry, has_caller
        self.follows_shifts, self._code = context.follows_shifts, context.code
        scope, log = Scope(context, entry, given, has_caller=has_caller), Observations()
        solver = Solver(scope, log, entry, has_caller=has_caller)
        self._scope, self._solver, self._sp = scope, solver, scope.sp
        self.events = solver.solve()
        self.summary = Summariser(scope, log, solver).summary()
        self.calls, log.calls = log.calls, {}  # `states_at` runs the calls again
        self.dead_ends, self.loses_track = solver.dead_ends, solver.loses_track
        self.is_seen_to_return = bool(solver.returns)
        self.callees, self.pointers = log.callees, log.pointers
        self.implicit_reads, self.writes_itself = log.implicit_reads, log.written
        self.body = cfg.reachable(self._code, solver.starts, context.summaries, self.dead_ends)

    def states_at(self, address: int) -> list[State]:
        return self._solver.states_at(address)

    @property
    def is_balanced(self) -> bool:
        """Whether it keeps its return address or, with no caller, ends with an empty stack."""
        if self.has_caller:
            link = self._scope.convention.link
            return all(state.registers[link].is_entry_of(link) for _, state in self._solver.returns)
        ends = (state for at in self.dead_ends for state in self.states_at(at))
        return all(state.registers[self._sp].is_entry_of(self._sp) for state in ends)

    @property
    def never_comes_back(self) -> bool:
        """Whether each of its returns goes elsewhere, since the return address has been lost."""
        link = self._scope.convention.link
        return not self.loses_track and all(
            link in state.marks.lost and not state.registers[link].is_entry_of(link)
            for _, state in self._solver.returns
        )

    def goes_back_from(self, address: int) -> bool:
        """Whether a return goes to the caller, on every path."""
        link = self._scope.convention.link
        states = (state for at, state in self._solver.returns if at == address)
        return all(state.registers[link].is_entry_of(link) for state in states)

    def may_skip_writing(self, register: str) -> bool:
        """Whether a path leads to a return past no write of a register, and no call."""
        writers = {at for at in self.body if register in self._code.instructions[at].writes}
        writers -= {at for at in writers if self._code.instructions[at].predicate}
        stops = {*writers, *self.calls, *self.dead_ends}
        passed = cfg.reachable(self._code, [self.entry], (), stops) - stops
        return any(at in passed for at, _ in self._solver.returns)

    def live_at(self, address: int) -> frozenset[str]:
        return self._solver.live.get(address, frozenset())

    def is_inherited(self, value: Value, register: str) -> bool:
        """Whether a register, which is no argument, still holds what it did on entry."""
        is_from_callee = value.origin in self.calls
        return value.is_entry_of(register) and not (register in self._scope.given or is_from_callee)

    def last_writes(self, register: str) -> set[int]:
        """The instructions whose values it may return with."""
        values = (state.registers[register] for _, state in self._solver.returns)
        return {
            each.origin
            for each in values
            if each.origin and not is_kept(each, register, self.calls)
        }

    @functools.cached_property
    def updates(self) -> set[str]:
        """The registers that it steps or adds to, as it would a counter or a sum."""
        instructions = (self._code.instructions[at] for at in self.body)
        return {
            register
            for each in instructions
            for register in each.writes
            if register in each.reads and not each.access
        }

    @functools.cached_property
    def constants(self) -> dict[str, set[int]]:
        """The registers that its own instructions only ever set to numbers, and those numbers."""
        numbers, computed = dict[str, set[int]](), set[str]()
        for address in self.body:
            instruction = self._code.instructions[address]
            match instruction.effects:
                case [Copy(register, int(source), offset)]:
                    numbers.setdefault(register, set()).add(source + offset)
                case _:
                    computed.update(instruction.writes)
        return {register: each for register, each in numbers.items() if register not in computed}

    @functools.cached_property
    def mishandled(self) -> set[str]:
        """The saved registers that it changes although it has saved them."""
        unsaved = {each.register for each in self.events if each.kind is EventKind.UNSAVED}
        if not any(each.kind in _BAD_RESTORES for each in self.events):
            return set()
        return set(self.summary.changes & self.writes_itself) - unsaved
