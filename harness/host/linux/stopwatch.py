"""The time that a program has had. Waiting for a busy processor is not the program's doing."""

import contextlib
import time
from pathlib import Path
from typing import NamedTuple

_NANOSECOND = 1e-9
_MAX_STRETCH = 50  # times the limit, by the clock


class _Usage(NamedTuple):
    running: float = 0.0
    queued: float = 0.0


class Stopwatch:
    """Where Linux keeps no figures, it goes by the clock."""

    def __init__(self, pid: int) -> None:
        """The program has started. A sandbox may stand between it and the process that we made."""
        self.startup = _usage(pid).running  # the processor time that they have all had
        with contextlib.suppress(OSError):
            while children := Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                pid = int(children[0])
                self.startup += _usage(pid).running
        self.pid = pid
        self.start(time.monotonic())

    def start(self, now: float) -> None:
        self.began, self._theirs, self._ours = now, _usage(self.pid), _usage("thread-self")

    def left(self, limit: float) -> float:
        """One that is computing is charged its processor time, and any other its sleeps too."""
        elapsed, theirs = time.monotonic() - self.began, _usage(self.pid)
        if elapsed > _MAX_STRETCH * limit:
            return 0
        running = theirs.running - self._theirs.running
        if theirs.running and self._is_computing():
            return limit - running
        queued = (
            theirs.queued - self._theirs.queued + _usage("thread-self").queued - self._ours.queued
        )
        return limit - max(running, elapsed - queued)

    def _is_computing(self) -> bool:
        return _read(f"/proc/{self.pid}/stat").rpartition(b")")[2].startswith(b" R")


def _usage(process: int | str) -> _Usage:
    return _Usage(
        *(int(it) * _NANOSECOND for it in _read(f"/proc/{process}/schedstat").split()[:2])
    )


def _read(path: str) -> bytes:
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read()
    return b""
