"""The replay of a run that crashed, within bounds that keep a report quick."""

import functools
import time

from harness.diagnostics import Refusal
from harness.memory.check import MemoryCheck, Misuse
from harness.replay.history.calls import Call
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline
from harness.run.journal.journal import Recording
from harness.systems.machine import StoppedMachine

_MAX_ANSWERS = 10_000  # system calls
_MAX_SEGMENTS = 2_000  # for the run and every search in it: 33 million instructions
_MAX_SECONDS = 1.5  # of the processor's time; only a search that must scan gets this far
_MAX_CALLS, _CALLS_EFFORT = 1_000, 16 * SEGMENT
_MAX_CHECKED = 24 * SEGMENT


class CrashReplay:
    """A replay with a budget. Once that `is_spent`, a search may miss what is there."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.is_spent = timeline, False
        self._segments, self._deadline = 0, time.process_time() + _MAX_SECONDS
        timeline.interrupted = self._spend

    @classmethod
    def of(cls, recording: Recording, machine: StoppedMachine, status: int) -> "CrashReplay | None":
        """None unless the replay ends as the run did, at the same instruction."""
        if len(recording.journal.answers) > _MAX_ANSWERS:
            return None
        try:
            replayed = cls(Timeline.of(recording))
        except Refusal:
            return None
        replayed.timeline.run()
        ending = replayed.timeline.ending
        if ending is None or ending.machine is None or ending.status != status:
            return None
        ends = {
            replayed.timeline.target.untagged(it.register("pc")) for it in (ending.machine, machine)
        }
        return replayed if len(ends) == 1 else None

    def at_crash(self) -> Timeline:
        """The timeline, just before the step that crashed."""
        self.timeline.go(self.timeline.position.reached - 1)
        return self.timeline

    def calls(self) -> list[Call] | None:
        """The calls in progress at the crash, if they can be followed from the start."""
        if self.timeline.position.reached > _CALLS_EFFORT:
            return None
        calls = self.at_crash().calls(_MAX_CALLS, _CALLS_EFFORT)
        return calls if len(calls) < _MAX_CALLS else None

    @functools.cached_property
    def misuses(self) -> list[Misuse]:
        """The misuses that the memory check finds within its limit."""
        check = MemoryCheck(self.timeline, honour_waivers=False)
        return check.advance(lambda: check.time >= _MAX_CHECKED or self._spend())

    def _spend(self) -> bool:
        self._segments += 1
        self.is_spent = self._segments > _MAX_SEGMENTS or time.process_time() > self._deadline
        return self.is_spent
