"""The current moment of a run, and the run's extent as far as it is known.

A moment is a whole number that grows with the run. At one, a step is about to be taken; the last
is the end, where none is. Moments are not step numbers, since steps are counted only on request.
"""

from harness.replay.cpu.halt import Cause
from harness.replay.history.emulator import Emulator
from harness.replay.history.history import History
from harness.replay.history.steps import Steps


class Position:
    """`start` is the moment of the first step, which the timeline finds."""

    def __init__(self, history: History, steps: Steps) -> None:
        self._history, self._steps = history, steps
        self.start = self.now = 0

    @property
    def reached(self) -> int:
        """The run is known to last this long. Once `is_whole`, this is its last moment."""
        return self._history.reached

    @property
    def last(self) -> int:
        """The latest moment that is known: the end, the step that waits, or about `reached`."""
        waiting = self._waiting_step()
        return max(self.reached if waiting is None else waiting, self.now)

    @property
    def current_step(self) -> int:
        """The moment `now` or, at the end, that of the last step."""
        moment = self._steps.containing(self.now) if self.has_ended else self.now
        assert moment is not None
        return moment

    @property
    def is_whole(self) -> bool:
        """Whether the run is known up to its end."""
        end = self._history.end
        return end is not None and end.halt.cause is not Cause.INPUT

    @property
    def has_ended(self) -> bool:
        return self.is_whole and self.now == self.reached

    @property
    def is_waiting(self) -> bool:
        """Whether the current step cannot be taken until input is fed."""
        return self._waiting_step() == self.now

    def is_last_segment(self, segment: int) -> bool:
        """Of one that has been scanned: whether the run ends or waits in it, or before it."""
        return not self._history.has(segment + 1)

    def machine(self) -> Emulator:
        """The emulator, put in its state at `now`. It is good until the history is next used."""
        self._history.seek(self.now)
        return self._history.machine

    def _waiting_step(self) -> int | None:
        end = self._history.end
        return self._steps.containing(end.time) if end and not self.is_whole else None
