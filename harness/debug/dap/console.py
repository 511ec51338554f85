"""The program's console in the editor."""

import codecs

from harness.debug.dap.wire import EditorLink
from harness.debug.session import DebugSession
from harness.replay.kernel.state import ERRORS, INPUT, OUTPUT
from harness.text import KEEP_BYTES, legible

MAX_SHOWN = 256 * 1024  # bytes at a time, from the end
_CATEGORIES = {OUTPUT: "stdout", ERRORS: "stderr"}


class EditorConsole:
    """Output as events, in which each byte appears once, when it is first printed.

    A client that `has_terminal` gets `asmlab/console` events in their place. Those have the input
    too, and start afresh after a move back, so that the terminal is as it was at that moment.
    """

    def __init__(self, session: DebugSession, link: EditorLink, *, has_terminal: bool) -> None:
        self._session, self._link, self._has_terminal = session, link, has_terminal
        self._console = session.timeline.console
        self._decoder = codecs.getincrementaldecoder("utf-8")(KEEP_BYTES)
        self._shown = self._moment = 0
        self._early = b""  # what was shown while the C library still had it buffered

    def show(self) -> None:
        console, now = self._console, self._session.timeline.now
        if self._has_terminal and now < self._moment:
            if (console.size, console.buffered) != (self._shown, self._early):
                self._shown, self._early = 0, b""
                self._link.event("asmlab/console", text="", clear=True)
        self._moment = now
        if (hidden := console.size - MAX_SHOWN - self._shown) > 0:
            self._shown, self._early = self._shown + hidden, b""
            self._write(ERRORS, f"\n[{hidden:,} bytes of output are left out]\n".encode())
        for stream, offset, text in console.pieces(self._shown):
            self._shown = offset + len(text)
            repeated = min(len(self._early), len(text)) if stream == OUTPUT else 0
            self._early = self._early[repeated:]
            self._write(stream, text[repeated:])
        if console.size == self._shown and (buffered := console.buffered).startswith(self._early):
            self._write(OUTPUT, buffered.removeprefix(self._early))
            self._early = buffered

    def start_here(self) -> None:
        """The run has a new future, so what it prints from here is new."""
        self.show()
        self._shown, self._early = self._console.size, self._console.buffered

    def say(self, text: str, category: str = "console") -> None:
        """Words of our own."""
        self._link.event("output", category=category, output=f"{text}\n")

    def _write(self, stream: int, content: bytes) -> None:
        if not (text := legible(self._decoder.decode(content))):
            return
        if self._has_terminal:
            self._link.event("asmlab/console", text=text, clear=False)
        elif stream != INPUT:
            self._link.event("output", category=_CATEGORIES[stream], output=text)
