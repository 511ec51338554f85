"""The summary of a function for its callers, from the states in which it returns."""

from collections.abc import Container

from harness.analysis.dataflow.events import Observations, Summary
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.solver import Solver
from harness.analysis.dataflow.values import Clobbered, Kind, State, Value


class Summariser:
    def __init__(self, scope: Scope, log: Observations, solved: Solver) -> None:
        self._scope, self._log, self._sp = scope, log, scope.sp
        self._entry, self._returns = solved.entry, solved.returns
        self._loses_track = solved.loses_track

    def summary(self) -> Summary:
        exits = [state for _, state in self._returns]
        first, second = self._scope.convention.results
        # A value may differ from the one on entry only in that a callee might have changed it.
        written = self._log.written | self._log.written_by_callees
        writes = frozenset(
            register
            for state in exits
            for register in written.intersection(self._scope.volatile)
            if not (value := state.registers[register]).is_entry_of(register)
            and (not isinstance(value.base, Clobbered) or value.base.certain)
        )
        changes = frozenset(
            register
            for state in exits
            for register in self._scope.convention.callee_saved
            if self._has_changed(state, register)
        )
        always_writes = frozenset(
            register
            for register in writes | changes
            if not any(
                is_kept(state.registers[register], register, self._log.calls) for state in exits
            )
        )
        exposes = frozenset(
            register
            for register in (self._scope.volatile if self._loses_track else self._log.exposes)
            if self._loses_track or not all(self._is_restored(state, register) for state in exits)
        )
        untouched = {
            register: at
            for at, state in self._returns
            for register in (first, second)
            if register in writes and state.registers[register].is_entry_of(register)
        }
        may_guess = not (self._loses_track or self._scope.code.is_compiled(self._entry))
        scratch = frozenset(
            register
            for register in writes.intersection((first, second))
            if may_guess and all(self._is_spent(state, register) for state in exits)
        )
        return Summary(
            bool(exits) or self._loses_track,
            writes,
            frozenset(self._log.needs),
            frozenset(self._log.touches),
            changes=changes,
            always_writes=always_writes,
            exposes=exposes,
            optional=untouched,
            scratch=scratch,
            bare_return=None if first in self._scope.given else untouched.get(first),
            may_set=frozenset(self._log.may_set),
            is_known=not self._loses_track,
            stack_shift=self._stack_shift(),
            uses_stack=self._log.uses_stack,
            writes_callers_frame=self._log.writes_callers_frame,
            prints=next(filter(None, (state.marks.buffered_output for state in exits)), None),
            flushes=any(state.marks.has_flushed for state in exits),
            raw_exit=self._log.raw_exit,
        )

    def _stack_shift(self) -> int:
        stacks = {state.registers[self._sp].identity for _, state in self._returns}
        base, offset = stacks.pop() if len(stacks) == 1 else (None, 0)
        return offset if base == self._sp else 0

    def _has_changed(self, state: State, register: str) -> bool:
        value = state.registers[register]
        if is_kept(value, register, self._log.calls):
            return False
        is_reloaded = value.kind is Kind.UNTRACKED and value.origin not in self._log.calls
        return register in state.marks.lost or value.is_join or not is_reloaded

    def _is_restored(self, state: State, register: str) -> bool:
        value = state.registers[register]
        return value.is_entry_of(register) and value.origin is not None

    def _is_spent(self, state: State, register: str) -> bool:
        """Whether a register holds a constant or a local's address that was already used."""
        value = state.registers[register]
        if isinstance(value.base, Clobbered):
            return value.base.bare_return is None
        return value.base in (None, self._sp) and (value.origin, register) in self._log.consumed


def is_kept(value: Value, register: str, calls: Container[int | None]) -> bool:
    """Whether a register has its entry value, and not one that a callee has changed."""
    return value.is_entry_of(register) and value.origin not in calls
