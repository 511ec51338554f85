"""A terminal's modes on Linux, and waits on the standard streams."""

import contextlib
import copy
import os
import select
import termios

_LOCAL_MODES, _CHARACTERS = 3, 6  # places in a terminal's attributes


class TerminalModes:
    """A switch between the modes that a terminal has now, and keys that come at once, unechoed."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._usual = descriptor, termios.tcgetattr(descriptor)

    def set(self, *, is_direct: bool) -> bool:
        """Whether it was done. A job in the background would be stopped for it, so does not."""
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


def is_readable(descriptor: int, seconds: float) -> bool:
    """Whether input, or its end, comes in time."""
    return bool(select.select([descriptor], [], [], seconds)[0])


def wait_writable(descriptor: int) -> None:
    select.select([], [descriptor], [])
