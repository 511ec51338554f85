"""The arguments that a call or a system call reads."""

from collections.abc import Mapping

from harness.analysis.code import Code
from harness.analysis.dataflow.events import EventKind, Observations, Summary
from harness.analysis.dataflow.memory import AbstractMemory
from harness.analysis.dataflow.registers import AbstractRegisters
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import State, Value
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
        """Where a pair is depends on the callers' stack, so this has only what is read anyway."""
        code = self._scope.code
        name, text = code.callee_name(address), format_of(code, address, state.registers)
        aligned, skewed = (
            {
                register
                for each in libc.call_arguments(name, text, code.target, is_skewed=is_skewed)
                for register in each.registers
            }
            for is_skewed in (False, True)
        )
        return aligned & skewed


def format_of(code: Code, call: int, registers: Mapping[str, Value]) -> bytes:
    """The format that a call gives to the C library; empty if it is not a constant."""
    name = code.callee_name(call)
    if not libc.takes_format(name):
        return b""
    text = registers[libc.format_register(name, code.target)]
    content = code.image.read(text.offset, _MAX_FORMAT_BYTES) if text.base is None else b""
    return content.partition(b"\0")[0]
