"""Messages for running past the end of a function, and exiting with output unwritten."""

from harness.analysis.dataflow.events import Event
from harness.analysis.dataflow.function import Function
from harness.check.messages.base import EventFormatter
from harness.diagnostics import Diagnostic


class ControlMessages(EventFormatter):
    def _ending_tip(self, event: Event, function: Function) -> str:
        if function.has_caller:
            sp, name = self._convention.stack_pointer, self.function(function.entry)
            states = function.states_at(event.address)
            is_open = not all(each.registers[sp].is_entry_of(sp) for each in states)
            is_closing = sp in self._code.instructions[event.address].writes
            first = "pop what it has pushed, and " if is_open and not is_closing else ""
            return f"{first}end {name} with {self.phrase('back')}"
        if function.entry == self._code.handler:
            return f"go back with {self.phrase('resume')}, or stop with {self.phrase('exit')}"
        return self._exit_tip()

    def into_function(self, event: Event, function: Function) -> Diagnostic:
        assert event.other is not None
        name, following = self.function(function.entry), self.function(event.other)
        message = f"after this line, {name} runs on into the function {following}"
        notes = self.note(event.other, f"{following} starts here")
        return self.diagnostic(
            "falls-through", message, event.address, notes, self._ending_tip(event, function)
        )

    def into_data(self, event: Event, function: Function) -> Diagnostic:
        assert event.other is not None
        data = self.function(event.other)
        message = f"after this line, the program runs on into the data at {data}"
        return self.diagnostic(
            "falls-through", message, event.address, (), self._ending_tip(event, function)
        )

    def off_the_end(self, event: Event, function: Function) -> Diagnostic:
        is_exit = self.system.exits_at_end_of_code and not function.has_caller
        message = "after this line, the program runs off the end of its code"
        if event.other and self._is_literal(event.other):
            message += ", into the constants that the assembler keeps there"
        tip = self._ending_tip(event, function)
        return self.diagnostic(
            "falls-through", message, event.address, (), tip, "warning" if is_exit else "error"
        )

    def _is_literal(self, address: int) -> bool:
        loads = (each.access for each in self._code.instructions.values() if each.access)
        return any(each.base == address for each in loads)

    def unflushed(self, event: Event, _: Function) -> Diagnostic:
        message = (
            "this exits without the C library's knowledge, so output that it still holds is lost"
        )
        notes = self.note(event.other, f"{self._callee(event.other)} keeps its text in a buffer")
        return self.diagnostic(
            "unflushed-output",
            message,
            event.address,
            notes,
            self._exit_tip(),
        )
