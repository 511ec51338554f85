"""The effect of a system call, from the system's table of services."""

from harness.analysis.dataflow.arguments import ArgumentTracker
from harness.analysis.dataflow.memory import AbstractMemory
from harness.analysis.dataflow.observations import Observations
from harness.analysis.dataflow.output import BufferedOutput
from harness.analysis.dataflow.registers import AbstractRegisters, fresh
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Kind, State


class SystemCalls:
    def __init__(
        self,
        scope: Scope,
        log: Observations,
        registers: AbstractRegisters,
        memory: AbstractMemory,
        arguments: ArgumentTracker,
        output: BufferedOutput,
    ) -> None:
        self._scope = scope
        self._log = log
        self._registers = registers
        self._memory = memory
        self._arguments = arguments
        self._output = output

    def call(self, state: State, address: int) -> bool | None:
        """Tell whether the call comes back; None if we do not know which one it is."""
        register = self._scope.code.target.linux.number_register
        self._log.implicit_reads.setdefault(address, set()).add(register)
        self._registers.use(state, register, address)
        self._registers.use_as_handle(state, register, address)
        number = state.registers[register]
        services = self._scope.services
        service = services.get(number.offset if number.base is None else None, services[None])
        if number.base is None:
            self._log.consumed.add((number.origin, register))
        for each in service.reads:
            self._arguments.pass_argument(state, each, address, uses_stack=False)
        for each in service.handles:
            self._registers.use_as_handle(state, each, address)
        if service.exits:
            self._output.exit_raw(state, address)
            return False
        if not service.reads:
            self._memory.assume_initialised(state, address)
        for each in service.writes:
            is_count = service.gives_count and each == service.writes[0]
            value = fresh(state, address, each, Kind.COUNT if is_count else Kind.PLAIN)
            self._registers.write(state, each, value, address)
        return True if number.base is None else None
