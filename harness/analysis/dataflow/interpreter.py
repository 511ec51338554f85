"""The transfer functions of the abstract interpretation, wired together for one function."""

from harness.analysis.dataflow.arguments import ArgumentTracker
from harness.analysis.dataflow.arithmetic import Arithmetic
from harness.analysis.dataflow.calls import BufferedOutput, CallEffects, SystemCalls
from harness.analysis.dataflow.events import Observations
from harness.analysis.dataflow.memory import AbstractMemory
from harness.analysis.dataflow.registers import AbstractRegisters, fresh
from harness.analysis.dataflow.returns import Returns
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import State
from harness.arch.instruction import Access, Compute, Copy, Instruction


class Interpreter:
    """The parts hold no state: they change the `State` that they are given, and add to the log."""

    def __init__(self, scope: Scope, log: Observations) -> None:
        registers = self.registers = AbstractRegisters(scope, log)
        memory = self._memory = AbstractMemory(scope, log, registers)
        self._arithmetic = Arithmetic(scope, log, registers)
        arguments = ArgumentTracker(scope, log, registers, memory)
        parts = (scope, log, registers, memory, arguments, BufferedOutput(log))
        self.calls, self.system_calls = CallEffects(*parts), SystemCalls(*parts)
        self.returns = Returns(scope, log)

    def execute(self, state: State, instruction: Instruction, address: int) -> None:
        """Apply an instruction to registers and memory. Control flow is left to the caller."""
        for register in instruction.uses:
            self.registers.use(state, register, address)
        for effect in instruction.effects:
            if isinstance(effect, Copy):
                self._arithmetic.copy(state, effect, address)
            elif isinstance(effect, Access):
                self._memory.access(state, effect, address, instruction.alignment)
            elif isinstance(effect, Compute):
                self.registers.write(state, effect.to, fresh(state, address, effect.to), address)
            else:
                value = self._arithmetic.combine(state, effect, address)
                self.registers.write(state, effect.to, value, address)
