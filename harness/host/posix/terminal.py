"""The standard streams under POSIX: a terminal's modes, and waits."""

import contextlib
import copy
import io
import os
import select
import sys
import termios

_LOCAL_MODES, _CHARACTERS = 3, 6  # places in a terminal's attributes
_CHUNK = 1 << 16


class PosixInput:
    def __init__(self, descriptor: int, *, is_terminal: bool) -> None:
        self._descriptor = descriptor
        self._usual = termios.tcgetattr(descriptor) if is_terminal else []

    def read(self, seconds: float) -> bytes | None:
        """Empty at the end of the input, and None if nothing comes in time."""
        is_ready = select.select([self._descriptor], [], [], seconds)[0]
        return os.read(self._descriptor, _CHUNK) if is_ready else None

    def set_mode(self, *, is_direct: bool) -> bool:
        """Switch a terminal between its usual modes, and keys that come at once, unechoed.

        The result is whether it was done. A job in the background would be stopped, so does not.
        """
        modes = copy.deepcopy(self._usual)
        if is_direct:
            modes[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO)
            modes[_CHARACTERS][termios.VMIN], modes[_CHARACTERS][termios.VTIME] = 1, 0
        with contextlib.suppress(termios.error):
            if not self._is_in_background():
                termios.tcsetattr(self._descriptor, termios.TCSANOW, modes)
                return True
        return False

    def _is_in_background(self) -> bool:
        try:
            return os.tcgetpgrp(self._descriptor) != os.getpgrp()
        except OSError:  # the terminal does not control us
            return False


open_input = PosixInput
is_terminal = os.isatty


def as_typed(content: bytes) -> bytes:
    """A file's content, as a program's input."""
    return content


def write(descriptor: int, content: bytes) -> int:
    """The number of bytes written, which may be fewer."""
    select.select([], [descriptor], [])
    return os.write(descriptor, content)


def is_broken_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError)


def prepare_streams() -> None:
    """What the locale's encoding lacks is spelt out, where Python would raise an error."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")


def has_desktop() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform == "darwin" or any(map(os.environ.get, variables))
