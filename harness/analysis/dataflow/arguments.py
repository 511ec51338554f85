"""The arguments that a call or a system call reads."""

from harness.analysis.dataflow.events import EventKind, Observations, Summary
from harness.analysis.dataflow.memory import AbstractMemory
from harness.analysis.dataflow.registers import AbstractRegisters
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import State
from harness.systems import libc

_MAX_FORMAT_BYTES = 4096


class ArgumentTracker:
    def __init__(
        self, scope: Scope, log: Observations, registers: AbstractRegisters, memory: AbstractMemory
    ) -> None:
        self._scope = scope
        self._log = log
        self._registers = registers
        self._memory = memory

    def pass_all(self, state: State, address: int, target: int | None, summary: Summary) -> None:
        convention = self._scope.convention
        needs = set(summary.needs)
        if target not in self._scope.summaries and needs:
            needs |= self._format_arguments(state, address)
        in_reach = (
            self._scope.is_on_stack(state, state.registers[each].base)
            for each in self._scope.volatile
        )
        if state.slots and (summary.writes_callers_frame or any(in_reach)):
            self._memory.assume_initialised(state, address)
        for register in summary.touches:
            self._registers.read(state, register)
        for register in sorted(needs):
            if register in convention.arguments or register in convention.float_arguments:
                self.pass_argument(state, register, address, uses_stack=summary.uses_stack)
            elif register != self._scope.sp:
                self._log.implicit_reads.setdefault(address, set()).add(register)
                value = state.registers[register]
                if value.is_entry_of(register) and not value.reloaded:
                    self._log.needs.add(register)

    def pass_argument(self, state: State, register: str, call: int, *, uses_stack: bool) -> None:
        """Use an argument, which may be the address of a local."""
        self._log.implicit_reads.setdefault(call, set()).add(register)
        self._registers.use(state, register, call)
        value = state.registers[register]
        if self._scope.is_on_stack(state, value.base):
            self._memory.assume_initialised(state, call)
            if value.origin and self._scope.is_below_stack(state, value.identity):
                self._log.report(
                    state,
                    EventKind.BELOW_STACK,
                    value.origin,
                    "",
                    None,
                    call if uses_stack else None,
                )

    def _format_arguments(self, state: State, address: int) -> set[str]:
        name, convention = self._scope.code.callee_name(address), self._scope.convention
        if not libc.takes_format(name):
            return set()
        fixed = libc.LIBC_ARGUMENTS[name][0]
        text = state.registers[convention.arguments[fixed - 1]]
        content = (
            self._scope.code.image.read(text.offset, _MAX_FORMAT_BYTES)
            if text.base is None
            else b""
        )
        integers, floats = libc.format_arguments(name, content.partition(b"\0")[0])
        return {*convention.arguments[: fixed + integers], *convention.float_arguments[:floats]}
