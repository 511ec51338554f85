"""The base class of the message formatters."""

from harness.analysis.dataflow.events import Event
from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.check.formatter import Formatter
from harness.check.impact import Impacts
from harness.present.names import Written


class EventFormatter(Formatter):
    def __init__(self, analysis: Analysis, impacts: Impacts) -> None:
        super().__init__(analysis.image)
        self._analysis, self._code = analysis, analysis.code
        self._impacts = impacts
        self._convention = self.target.convention

    def _written(self, event: Event, function: Function) -> Written:
        """The event's register, as its own lines name it, or else its function's."""
        return self.spelling(event.register, (event.address, event.other, *sorted(function.body)))

    def _name(self, event: Event, function: Function) -> str:
        return self._written(event, function).name

    def _callee(self, call: int | None) -> str:
        name = self._code.callee_name(call) if call is not None else ""
        return f"`{name}`" if name else "the function called"

    def _exit_tip(self) -> str:
        """The C library's `exit` writes out what it has buffered, and a system call does not."""
        way = "exit_through_libc" if self.image.executable.libc else "exit"
        return f"end the program with {self.phrase(way)}"

    def _result_tip(self, event: Event, function: Function) -> str:
        convention = self._convention
        is_float = event.register in convention.float_registers
        first = (convention.float_results if is_float else convention.results)[0]
        result = self._as_wide(first, self._written(event, function))
        return (
            f"to follow the convention, return the value in {result} or keep it in memory, "
            "and change the code that reads it to match"
        )

    def _as_wide(self, register: str, like: Written) -> str:
        """A register under the name that is as wide as another's: a double's, for a double."""
        wider = like.size > self.target.word and self.names.part(register, like.size)
        return wider or self.register(register)

    def _start_tip(self, function: Function) -> str:
        """The tip for an entry that lies above the `main` which was meant to be it."""
        is_top = self.image.executable.entry == "top" and function.entry == self._analysis.entry
        if is_top and self.image.labels.get("main", function.entry) != function.entry:
            return "the program starts at the top; add `.globl main` to start at main"
        return ""
