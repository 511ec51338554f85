"""The time that a program has had. Waiting for a busy processor is not the program's doing."""

import time

from harness.host.forms import clock

_MAX_STRETCH = 50  # times the limit, by the clock


class Stopwatch:
    """Where the host keeps no figures, it goes by the clock."""

    def __init__(self, pid: int) -> None:
        """The program has started. A sandbox may stand between it and the process that we made."""
        self.startup = clock.processor_time(
            pid
        ).running  # the processor time that they have all had
        while below := clock.children(pid):
            pid = below[0]
            self.startup += clock.processor_time(pid).running
        self.pid = pid
        self.start(time.monotonic())

    def start(self, now: float) -> None:
        self.began, self._theirs, self._ours = (
            now,
            clock.processor_time(self.pid),
            clock.processor_time(),
        )

    def left(self, limit: float) -> float:
        """One that is computing is charged its processor time, and any other its sleeps too."""
        elapsed, theirs = time.monotonic() - self.began, clock.processor_time(self.pid)
        if elapsed > _MAX_STRETCH * limit:
            return 0
        running = theirs.running - self._theirs.running
        if theirs.running and clock.is_computing(self.pid):
            return limit - running
        ours = clock.processor_time()
        queued = theirs.queued - self._theirs.queued + ours.queued - self._ours.queued
        return limit - max(running, elapsed - queued)
