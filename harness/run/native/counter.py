"""The CPU's counter under QEMU. Each reading is a trap that we answer, so a journal can keep it."""

import collections
import time

from harness.arch.signals import Signal
from harness.run.frame import Frame
from harness.run.journal.journal import Answer, Journal
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.native.launch import Child
from harness.run.setup import Breakpoint, Setup
from harness.systems.calls import COUNTER, COUNTER_CALL, COUNTER_PERIOD, COUNTER_RATE


class CounterTraps:
    """A real CPU's counter is left alone, since a trap would spoil what a program times with it."""

    def __init__(self, setup: Setup, earlier: Journal | None) -> None:
        clock = RecordedInputs.of(earlier).clock if earlier else {}
        reads = setup.executable.counter_reads if setup.is_emulated else ()
        self._reads = {each.site: each for each in reads}
        self._known = collections.deque(result for result, _ in clock.get(COUNTER, ()))
        self._offset = 0
        self.setup = setup._replace(breakpoints=tuple(Breakpoint(at, None) for at in self._reads))

    def handle(self, child: Child, frame: Frame) -> bool:
        """Answer and resume a program that has stopped at a reading, or else give False."""
        if frame.signal != Signal.SIGTRAP or not (read := self._reads.get(frame["pc"])):
            return False
        value = COUNTER_RATE if read.is_rate else self._next()
        if child.recorder and not read.is_rate:
            child.recorder.append(Answer(COUNTER_CALL, (0, 0, 0), value))
        if read.register:
            frame[read.register] = value
        frame.skip_trap()
        child.probe.resume(frame)
        return True

    def _next(self) -> int:
        """Once the earlier run's readings are used up, it counts on from the last."""
        now = time.monotonic_ns() // COUNTER_PERIOD
        if self._known:
            self._offset = self._known.popleft() - now
        return now + self._offset
