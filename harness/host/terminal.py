"""Our standard streams, and the keys and lines that a program on the engine gets from them."""

import contextlib
from collections.abc import Callable, Iterator

from harness.host.forms import terminal
from harness.host.signals import RESUMPTIONS, handling

as_typed = terminal.as_typed
has_desktop = terminal.has_desktop
is_broken_pipe = terminal.is_broken_pipe
is_terminal = terminal.is_terminal
prepare_streams = terminal.prepare_streams
write = terminal.write

_INPUT = 0
_GLANCE = 0.02  # seconds between looks for a reason to stop waiting


def take_line(typed: bytearray) -> bytes:
    """No more than a line, since what follows may be meant as keys."""
    line = bytes(typed[: typed.find(b"\n") + 1 or len(typed)])
    del typed[: len(line)]
    return line


class Keyboard:
    """`given` takes the place of standard input."""

    def __init__(self, given: bytes | None) -> None:
        self._typed, self._has_ended = bytearray(given or b""), given is not None
        self._is_terminal = given is None and is_terminal(_INPUT)
        self._input = terminal.open_input(_INPUT, is_terminal=self._is_terminal)
        self._is_direct = self._was_set = False

    @contextlib.contextmanager
    def attached(self) -> Iterator[None]:
        """After Ctrl-Z the shell sets the terminal its own way, so we must set it again."""
        try:
            with handling(lambda _: setattr(self, "_is_direct", False), RESUMPTIONS):
                yield
        finally:
            if self._was_set:
                self._set_mode(is_direct=False)

    def keys(self) -> bytearray:
        if not self._is_direct:
            self._set_mode(is_direct=True)
        if not self._typed and self._is_direct == self._is_terminal:
            self._receive(0)
        return self._typed

    def line(self, is_stopped: Callable[[], bool]) -> bytes | None:
        """Empty at the end of the input, and None if the wait is stopped."""
        if self._is_direct:
            while self._receive(0):
                pass
            del self._typed[self._typed.rfind(b"\n") + 1 :]  # keys that the program passed over
            self._set_mode(is_direct=False)
        while not (self._typed or self._has_ended):
            if is_stopped():
                return None
            self._receive(_GLANCE)
        if self._is_terminal:  # Ctrl-D ends only one read
            self._has_ended = False
        return take_line(self._typed)

    def rest(self) -> bytes:
        """All that has come and not been taken."""
        rest, self._typed[:] = bytes(self._typed), b""
        return rest

    def _receive(self, patience: float) -> bool:
        try:
            if self._has_ended or (content := self._input.read(patience)) is None:
                return False
        except OSError:  # it is closed, or the terminal has gone
            content = b""
        self._typed += content
        self._has_ended = not content
        return bool(content)

    def _set_mode(self, *, is_direct: bool) -> None:
        if self._is_terminal and self._input.set_mode(is_direct=is_direct):
            self._is_direct, self._was_set = is_direct, True
