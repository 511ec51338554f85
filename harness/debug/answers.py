"""The user's answers to a program's prompts, with those that a change of the run has set aside."""

import bisect
from typing import NamedTuple

from harness.replay.timeline import Timeline

MAX_SET_ASIDE = 20  # lists of answers; the oldest go first


class SetAside(NamedTuple):
    """Answers that once followed the first `after` of the run."""

    after: int
    answers: tuple[bytes, ...]


class Answers:
    """`set_aside` has the newest first."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._typed = timeline, timeline.typed
        self.set_aside: list[SetAside] = []
        self._seen = len(self._typed.answers)  # those after this many were typed ahead

    @property
    def is_in_past(self) -> bool:
        """Whether the next answer to be read is one that the user has already seen read."""
        self.note_progress()
        return not self._timeline.position.is_waiting and self._typed.answers_read < self._seen

    def note_progress(self) -> None:
        """A step that waits has read every answer, though it has not yet been taken."""
        if self._seen < (given := len(self._typed.answers)):
            is_waiting = self._timeline.position.is_waiting
            self._seen = given if is_waiting else max(self._seen, self._typed.answers_read)

    def keep_dropped(self, before: tuple[bytes, ...]) -> int:
        """Set aside those that the run had before, and has no longer. It gives their number."""
        kept = len(self._typed.answers)
        self._seen = min(self._seen, kept)
        if dropped := before[kept:]:
            newest = SetAside(kept, dropped)
            self.set_aside = [newest, *(it for it in self.set_aside if it != newest)]
            del self.set_aside[MAX_SET_ASIDE:]
        return len(dropped)

    def put_back(self, earlier: SetAside) -> None:
        """They follow the run's last answer."""
        self.set_aside = [it for it in self.set_aside if it != earlier]
        for each in earlier.answers:
            self._timeline.console.feed(each)
        self._seen = len(self._typed.answers)

    def go_to_reader(self, index: int) -> None:
        """To the step that reads an answer, or to the last that is known if none does."""
        timeline = self._timeline

        def read_by(moment: int) -> int:
            timeline.go(moment)
            return self._typed.answers_read

        moments = range(timeline.position.start, timeline.position.last + 1)
        timeline.go(moments[max(bisect.bisect(moments, index, key=read_by) - 1, 0)])
