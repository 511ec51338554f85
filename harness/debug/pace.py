"""The pace of a game: the speed that it was written for, or as fast as it can go.

A run has a clock of its own: what it has slept, plus its instructions at a fixed rate. It is taken
a frame at a time, and after each the wall clock is left to catch up. A frame ends where the program
waits, if it can, since its picture is whole there.
"""

import time
from collections.abc import Collection

from harness.debug.deadline import within
from harness.replay.timeline import Stop, Timeline, Triggers

RATE = 3_000_000  # instructions a second
FRAME = 1 / 60  # seconds
_SHORTEST_FRAME = 0.75 * FRAME
_LONGEST_FRAME = 0.25  # for a program that is expected to wait soon
_MAX_LAG = 0.1  # seconds that are made up for, after a slow frame
_WAITS = ("sleep", "time")  # the runtime's services


class Pace:
    """`due` is when the next frame may start, by the monotonic clock."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, runtime = timeline, timeline.image.runtime
        self._waits = {runtime[name] for name in _WAITS if name in runtime}
        self._has_waited = False
        self._skimmed: int | None = None
        self.due = 0.0

    @property
    def time(self) -> int:
        """How far the run has got, which after `skim` is past the timeline's moment."""
        return self._skimmed or self._timeline.now

    def skim(self, seconds: float) -> bool:
        """Run at full speed, and spare the search for a step. False at the edge of the run."""
        with within(self._timeline, seconds):
            reached = self._timeline.run_ahead(self.time)
        self._skimmed = reached or self._skimmed
        return reached is not None

    def settle(self) -> None:
        """Bring the timeline to where `skim` has got."""
        if self._skimmed is not None:
            self._timeline.go(max(self._skimmed, self._timeline.now))
            self._skimmed = None

    def play_frame(self, breakpoints: Collection[int]) -> Stop:
        """It gives INTERRUPTED if the run can go on."""
        before = self._clock()
        stop = self._to_end_of_frame(breakpoints, before)
        now = time.monotonic()
        self.due = (self.due if self.due > now - _MAX_LAG else now) + self._clock() - before
        return stop

    def _to_end_of_frame(self, breakpoints: Collection[int], began: float) -> Stop:
        timeline, start = self._timeline, self._timeline.now
        until = start + int(RATE * (_LONGEST_FRAME if self._has_waited else FRAME))
        for moment in timeline.visit(Triggers({*breakpoints, *self._waits}), until=until):
            if timeline.pc in breakpoints and moment != start:
                return Stop.BREAKPOINT
            self._has_waited = True
            if timeline.step() is not Stop.ARRIVED or self._clock() - began >= _SHORTEST_FRAME:
                break
        if timeline.now == until:
            self._has_waited = False
            timeline.go(min(until, timeline.position.reached + 1))
        elif timeline.now < start:
            timeline.now = start
        if timeline.position.has_ended:
            return Stop.END
        return Stop.WAITING if timeline.position.is_waiting else Stop.INTERRUPTED

    def _clock(self) -> float:
        return self._timeline.console.slept + self._timeline.now / RATE
