"""The program's output on GDB's terminal, where each byte appears once, when first printed."""

from harness.debug.gdb.terminal import GdbTerminal
from harness.replay.console import ReplayConsole
from harness.replay.kernel.state import INPUT, OUTPUT


class OutputEcho:
    def __init__(self, console: ReplayConsole, terminal: GdbTerminal) -> None:
        self._console, self._terminal = console, terminal
        self._shown = 0  # how much of the console
        self._early = b""  # what was shown while the C library still had it buffered

    def show(self) -> None:
        for stream, offset, text in self._console.pieces(self._shown):
            self._shown = offset + len(text)
            if stream == OUTPUT and self._early in text:
                self._terminal.write(stream, text.replace(self._early, b"", 1))
                self._early = b""
            elif stream != INPUT:
                self._terminal.write(stream, text)
        buffered = self._console.buffered
        if self._console.size == self._shown and buffered.startswith(self._early):
            self._terminal.write(OUTPUT, buffered.removeprefix(self._early))
            self._early = buffered

    def start_here(self) -> None:
        """The run has a new future, so what it prints from here is new."""
        self._shown, self._early = self._console.size, self._console.buffered
