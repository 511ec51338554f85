"""The calling convention's checks at a function's return."""

from harness.analysis.dataflow.events import EventKind, Observations
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Kind, Opaque, State, Value


class Returns:
    def __init__(self, scope: Scope, log: Observations) -> None:
        self._scope = scope
        self._log = log

    def check(self, state: State, address: int, via: str, *, only_growth: bool) -> None:
        """Check sp and the callee-saved registers. Of several symptoms, report the cause."""
        link, stack = self._scope.convention.link, state.registers[self._scope.sp]
        if not self._scope.must_preserve:
            self._log.report(state, EventKind.RETURN_FROM_START, address)
        elif stack.base == self._scope.sp and stack.offset:
            self._report_unbalanced(state, address, via)
        elif stack.kind is Kind.DRIFT and only_growth:
            assert isinstance(stack.base, Opaque)
            if stack.base.source is not None:
                self._log.report(
                    state, EventKind.GROWING_STACK, stack.base.source, self._scope.sp, address
                )
        else:
            for register in reversed(self._scope.must_preserve):
                value = state.registers[via if register == link else register]
                if not value.is_entry_of(register) and value.kind is not Kind.UNTRACKED:
                    if self._report_unrestored(state, address, register, value):
                        break

    def _report_unbalanced(self, state: State, address: int, via: str) -> None:
        stack, back = state.registers[self._scope.sp], state.registers[via]
        link = self._scope.convention.link
        is_misread = not back.is_entry_of(link) and self._is_load(back.origin)
        blamed = back.origin if is_misread and back.origin else address
        blamed = state.marks.jump_with_frame or blamed
        other = (state.marks.last_allocation or stack.origin) if stack.offset < 0 else stack.origin
        self._log.report(state, EventKind.UNBALANCED, blamed, self._scope.sp, other, -stack.offset)

    def _report_unrestored(self, state: State, address: int, register: str, value: Value) -> bool:
        """Tell whether this was reported here, and so explains the other registers too."""
        if register in state.marks.lost:
            if register == self._scope.convention.link:
                self._log.report(
                    state, EventKind.LOST_LINK, state.marks.lost[register], register, address
                )
            return False
        origin = value.origin or address
        if value.kind is Kind.HALF:
            self._log.report(state, EventKind.HALF_SAVED, origin, register)
        elif self._is_load(origin) and (value.reloaded or value.kind is Kind.LOCAL):
            filled_by = value.base.source if isinstance(value.base, Opaque) else None
            saved = state.slot_holding(str(value.base))
            filled_by = state.slots[saved].value.origin if saved else filled_by
            self._log.report(state, EventKind.WRONG_SLOT, origin, register, filled_by)
        else:
            self._log.report(state, EventKind.UNRESTORED, address, register, value.origin)
        return True

    def _is_load(self, address: int | None) -> bool:
        instruction = None if address is None else self._scope.code.instructions.get(address)
        return bool(instruction and instruction.access and not instruction.access.is_store)
