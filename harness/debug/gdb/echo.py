"""The program's output on GDB's terminal, where each byte appears once, when first printed."""

from harness.debug.gdb.terminal import GdbTerminal
from harness.replay.console import ReplayConsole
from harness.replay.kernel.state import INPUT, OUTPUT

_LONGEST_PROMPT = 200  # bytes


class OutputEcho:
    def __init__(self, console: ReplayConsole, terminal: GdbTerminal) -> None:
        self._console, self._terminal = console, terminal
        self._shown = 0  # how much of the console
        self._early = b""  # what was shown while the C library still had it buffered
        self._line, self._is_cut_off = (
            b"",
            False,
        )  # the unfinished line, and whether a stop ended it

    def show(self) -> None:
        for stream, offset, text in self._console.pieces(self._shown):
            self._shown = offset + len(text)
            if stream == OUTPUT and self._early in text:
                self._write(stream, text.replace(self._early, b"", 1))
                self._early = b""
            elif stream == INPUT:
                self._line = b""
            else:
                self._write(stream, text)
        buffered = self._console.buffered
        if self._console.size == self._shown and buffered.startswith(self._early):
            self._write(OUTPUT, buffered.removeprefix(self._early))
            self._early = buffered

    def end_line(self) -> None:
        """Before the screen of a stop."""
        if self._line and not self._is_cut_off:
            self._terminal.write(OUTPUT, b"\n")
            self._is_cut_off = True

    def repeat_prompt(self) -> None:
        """Before the program waits, if the screen of a stop has come after its prompt."""
        if self._is_cut_off:
            self._terminal.write(OUTPUT, self._line)
            self._is_cut_off = False

    def start_here(self) -> None:
        """The run has a new future, so what it prints from here is new."""
        self._shown, self._early = self._console.size, self._console.buffered
        pieces = self._console.with_buffered(max(self._shown - _LONGEST_PROMPT, 0))
        self._line = b"".join(each.text for each in pieces).rpartition(b"\n")[2]
        self._is_cut_off = True

    def _write(self, stream: int, text: bytes) -> None:
        if text:
            self._terminal.write(stream, text)
            self._line = (self._line + text).rpartition(b"\n")[2][-_LONGEST_PROMPT:]
            self._is_cut_off = False
