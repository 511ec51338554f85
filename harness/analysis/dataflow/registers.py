"""The transfer functions of register reads and writes, with the mistakes that they report."""

from harness.analysis.dataflow import conditions
from harness.analysis.dataflow.events import EventKind, Observations
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Clobbered, Kind, Opaque, State, Value
from harness.analysis.switches import SwitchTable
from harness.arch.instruction import Term


class AbstractRegisters:
    def __init__(self, scope: Scope, log: Observations) -> None:
        self._scope = scope
        self._log = log

    def read(self, state: State, term: Term) -> Value:
        if isinstance(term, int):
            return Value(None, term)
        value = state.registers[term]
        if isinstance(value.base, str):
            self._log.touches.add(value.base)
        return value

    def use(self, state: State, register: str, address: int) -> None:
        value = self.read(state, register)
        if isinstance(value.base, str) and not value.reloaded:
            self._log.needs.add(value.base)
        if register == self._scope.convention.results[1]:
            self._log.consumed.add((value.origin, register))
        if not self._scope.is_undefined(value):
            return
        # What came through the stack from another register is blamed where it was stored.
        store, stored = self._log.spills.get((value.origin, register), (address, register))
        blamed = address if stored == register else store
        if isinstance(value.base, Clobbered):
            certain, call, bare_return, _ = value.base
            kind = EventKind.OVERWRITTEN if certain else EventKind.MAYBE_OVERWRITTEN
            kind = EventKind.NO_RESULT if bare_return else kind
            self._log.report(state, kind, blamed, stored, call, bare_return)
            lost = Opaque(address, register, Kind.UNTRACKED)
            self._log.blamed[lost] = value.base.rank
            state.registers[register] = Value(lost, 0, value.origin)
        else:
            self._log.report(state, EventKind.UNSET, blamed, str(value.base))
            state.registers[register] = value._replace(reloaded=True)  # one finding is enough

    def use_as_handle(self, state: State, register: str, address: int) -> None:
        """Use an address, a descriptor or a service's number, none of which a count can be."""
        value = state.registers[register]
        if isinstance(value.base, Opaque) and value.kind is Kind.COUNT and not value.offset:
            if value.base.register == register and not conditions.is_pinned(value, state.facts):
                self._log.report(
                    state, EventKind.STALE_RESULT, address, register, value.base.address
                )

    def write(self, state: State, register: str, value: Value, address: int) -> None:
        old = state.registers[register]
        state.registers[register] = Value(value.base, value.offset, address, value.reloaded)
        self._log.written.add(register)
        if value.base is None and register != self._scope.convention.assembler_temporary:
            if (
                entry := self._scope.code.target.code_address(value.offset)
            ) in self._scope.summaries:
                self._log.pointers.add(entry)
        if register == self._scope.sp:
            self._move_stack(state, old, value, address)
        elif register in self._scope.must_preserve and (
            (old.is_entry_of(register) and not self._is_kept(state, register))
            or state.marks.lost.get(register) == address  # on the first pass of this loop
        ):
            state.marks = state.marks._replace(lost={**state.marks.lost, register: address})
            if register != self._scope.convention.link:
                self._log.report(state, EventKind.UNSAVED, address, register)

    def from_table(self, state: State, address: int, register: str, table: SwitchTable) -> Value:
        value = fresh(state, address, register, Kind.TABLE, table.start)
        self._log.tables[value.base] = table
        return value

    def _is_kept(self, state: State, register: str) -> bool:
        in_register = any(value.is_entry_of(register) for value in state.registers.values())
        # If its save was overwritten, the finding belongs at the restore.
        was_saved = register in state.marks.overwritten_saves
        return in_register or was_saved or state.slot_holding(register) is not None

    def _move_stack(self, state: State, old: Value, new: Value, address: int) -> None:
        if new.base == old.base and new.offset < old.offset:
            state.marks = state.marks._replace(last_allocation=address)
        if new.base != self._scope.sp or new.offset % self._scope.stack_unit == 0:
            if state.marks.misalignment is not None:
                state.marks = state.marks._replace(misalignment=None)
        elif state.marks.misalignment is None:
            state.marks = state.marks._replace(misalignment=address)
        for at, slot in state.slots.items():
            if slot.below and slot.call is None and at[0] == new.base and at[1] >= new.offset:
                state.slots[at] = slot._replace(below=False)  # stored first and allocated after


def fresh(
    state: State, address: int, register: str, kind: Kind = Kind.PLAIN, source: int | None = None
) -> Value:
    """A new unknown value. Facts about the one from an earlier pass of a loop are dropped."""
    base = Opaque(address, register, kind, source)
    if state.facts:
        conditions.forget(base, state.facts)
    return Value(base)
