"""The effect of loads and stores: stack slots, constants and jump tables."""

from harness.analysis.dataflow import conditions
from harness.analysis.dataflow.events import EventKind, Observations
from harness.analysis.dataflow.registers import AbstractRegisters, fresh
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Clobbered, Identity, Kind, Opaque, Slot, State, Value
from harness.analysis.switches import SwitchTable
from harness.arch.instruction import Access

_LOWEST_ADDRESS = 0x10000  # a smaller constant is an offset


class AbstractMemory:
    def __init__(self, scope: Scope, log: Observations, registers: AbstractRegisters) -> None:
        self._scope = scope
        self._log = log
        self._registers = registers

    def access(self, state: State, access: Access, address: int, alignment: int | None) -> None:
        base = self._registers.read(state, access.base)
        at = (base.base, base.offset + access.offset)
        self._log.uses_stack |= self._scope.is_on_stack(state, base.base)
        if isinstance(access.base, str):
            self._registers.use_as_handle(state, access.base, address)
        if access.base == self._scope.sp and state.marks.misalignment is not None:
            is_checked = alignment or not self._scope.convention.allows_misaligned_data
            if self._scope.convention.faults_on_misaligned_sp or (
                is_checked and at[1] % access.size
            ):
                self._log.report(
                    state, EventKind.MISALIGNED, state.marks.misalignment, self._scope.sp, address
                )
        if access.is_store:
            self._store(state, access, at, address)
        elif isinstance(access.register, str):
            self._registers.write(
                state, access.register, self._load(state, access, at, address), address
            )

    def assume_initialised(self, state: State, address: int) -> None:
        """A store that we cannot follow may have initialised any slot."""
        for at, slot in state.slots.items():
            if self._is_uninitialised(slot.value):
                state.slots[at] = slot._replace(value=_stored_at(address))

    def _is_uninitialised(self, value: Value) -> bool:
        return self._scope.is_undefined(value) and value.base not in self._scope.nonvolatile

    def _store(self, state: State, access: Access, at: Identity, address: int) -> None:
        value = self._registers.read(state, access.register)
        on_stack, below = (
            self._scope.is_on_stack(state, at[0]),
            self._scope.is_below_stack(state, at),
        )
        is_save = value.base in self._scope.nonvolatile and bool(self._scope.must_preserve)
        if isinstance(access.register, str) and not (on_stack or is_save):
            self._registers.use(state, access.register, address)
        if access.indexed or not (on_stack or at[0] is None):
            self.assume_initialised(state, address)
        if access.indexed and not is_save:
            return
        self._log.writes_callers_frame |= at[0] == self._scope.sp and at[1] >= 0
        self._overwrite(state, at, access.size, address)
        # A callee may change any slot through a pointer, so ordinary values are not worth keeping.
        if isinstance(value.base, str | Clobbered) and (on_stack or is_save):
            state.slots[at] = Slot(
                value._replace(origin=address), access.size, below, register=str(access.register)
            )
        elif below or at in state.slots:
            state.slots[at] = Slot(_stored_at(address), access.size, below)

    def _overwrite(self, state: State, at: Identity, size: int, address: int) -> None:
        for start, slot in state.slots.items():
            if start[0] == at[0] and -slot.size < start[1] - at[1] < size:
                if (
                    isinstance(slot.value.base, str)
                    and slot.value.base in self._scope.must_preserve
                ):
                    saves = state.marks.overwritten_saves | {slot.value.base}
                    state.marks = state.marks._replace(overwritten_saves=saves)
                state.slots[start] = Slot(_stored_at(address), slot.size)

    def _load(self, state: State, access: Access, at: Identity, address: int) -> Value:
        register = str(access.register)
        slot = None if access.indexed else state.slots.get(at)
        store = slot.value.origin if slot else None
        if slot and slot.below and store:
            self._log.report(state, EventKind.BELOW_STACK, store, "", address, slot.call)
        if (
            slot
            and store
            and self._is_uninitialised(slot.value)
            and register not in self._scope.must_preserve
        ):
            self._log.spills[address, register] = (
                store,
                slot.value.base if isinstance(slot.value.base, str) else slot.register,
            )
            return slot.value
        if slot and isinstance(slot.value.base, str):
            if min(slot.size, access.size) < self._scope.code.target.word:
                return fresh(state, address, register, Kind.HALF)
            return slot.value._replace(reloaded=True)
        if at[0] == self._scope.sp and not access.indexed:
            return fresh(state, address, register, Kind.LOCAL, store)
        return self._load_data(state, access, at, address)

    def _load_data(self, state: State, access: Access, at: Identity, address: int) -> Value:
        register, image = str(access.register), self._scope.code.image
        section = image.section_at(at[1]) if at[1] >= _LOWEST_ADDRESS else None
        is_exact = at[0] is None and not access.indexed
        if section and is_exact and not section.writable:
            number = image.number(at[1], access.size)
            return Value(None, 0 if number is None else self._scope.wrap(number, narrow=False))
        if section is None or (register in self._scope.must_preserve and not is_exact):
            return fresh(state, address, register, Kind.UNTRACKED)
        if is_exact and (register in self._scope.must_preserve or access.size != image.target.word):
            return fresh(state, address, register)
        index = (
            state.registers[self._scope.code.instructions[address].uses[-1]]
            if access.indexed
            else None
        )
        length = conditions.bound(index, state.facts) if index else None
        return self._registers.from_table(
            state, address, register, SwitchTable(at[1], access.size, length, access.signed)
        )


def _stored_at(address: int) -> Value:
    return Value(Opaque(address, "slot"), 0, address)
