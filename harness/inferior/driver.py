"""The driver of the engine, which runs a program as a process runs: once, with real effects."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from harness.diagnostics import KILLED_BY_SIGNAL, Refusal
from harness.replay.kernel.state import OUTPUT
from harness.replay.timeline import EmptyRunRefusal, Timeline
from harness.run.inputs import Inputs
from harness.run.journal.journal import Journal, Recording
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Outcome, Reason, seconds
from harness.run.setup import Setup
from harness.systems.machine import StoppedMachine
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable

_GLANCE = 0.02  # seconds between looks for a reason to stop, during a wait


class Driver(ABC):
    """A Console with a time limit. Whoever sets `stop` ends the run with that outcome."""

    def __init__(self, timeout: float | None) -> None:
        self.stop: Outcome | None = None
        self.timeout, self._began = timeout, time.monotonic()

    @abstractmethod
    def keys(self) -> bytearray: ...

    @abstractmethod
    def read(self) -> bytes | None: ...

    @abstractmethod
    def show(self, stream: int, text: bytes) -> None: ...

    def sleep(self, duration: float, /) -> bool:
        end = time.monotonic() + duration
        while not self.is_stopped() and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _GLANCE))
        return self.stop is None

    def elapsed(self) -> float:
        """The seconds that count towards the limit."""
        return time.monotonic() - self._began

    def is_stopped(self) -> bool:
        if not self.stop and self.timeout and self.elapsed() > self.timeout:
            self.stop = Outcome.at_limit(Reason.TIME, seconds(self.timeout), None)
        return self.stop is not None

    def interrupt(self, number: int) -> None:
        self.stop = self.stop or Outcome(Reason.INTERRUPT, KILLED_BY_SIGNAL + number)

    def run(
        self, setup: Setup, inputs: Inputs, keep: Callable[[Journal], None] = lambda _: None
    ) -> Outcome:
        """The outcome has a machine and a recording. `keep` is called even if the engine fails."""
        try:
            timeline = Timeline(setup, inputs, world=self)
        except EmptyRunRefusal as empty:
            recording = Recording(setup, empty.journal)
            keep(empty.journal)
            return empty.outcome._replace(recording=lambda: recording)
        position = timeline.position
        timeline.interrupted = self.is_stopped
        timeline.run_ahead()
        timeline.interrupted = lambda: False
        timeline.go(position.reached if position.is_whole else position.reached - 1)
        timeline.record.commit_files(even_if_repeated=True)
        journal = timeline.record.journal()
        keep(journal)
        if timeline.problem and not self.stop:  # a stop takes effect only at the segment's end
            raise Refusal(timeline.problem._replace(tip=""))
        if (outcome := timeline.ending) is None:
            assert self.stop is not None
            outcome = self.stop._replace(machine=timeline.machine_at(position.reached))
        if outcome.machine and outcome.reason in (Reason.CRASH, Reason.TIME, Reason.INTERRUPT):
            self._flush(setup.executable, outcome.machine)
        return outcome._replace(recording=lambda: Recording(setup, journal))

    def _flush(self, executable: Executable, machine: StoppedMachine) -> None:
        """Show what the runtime still holds, as the probe does when it stops a process."""
        if text := executable.system.unwritten_output(machine, load_image(executable)):
            stop, self.stop = self.stop, None  # a stopped driver shows nothing
            self.show(OUTPUT, text)
            self.stop = stop


def to_repeat(setup: Setup, inputs: Inputs) -> RecordedInputs:
    """If new input is given, only the random numbers and times of the earlier run are repeated."""
    if inputs.journal is None:
        return RecordedInputs()
    recorded = RecordedInputs.of(inputs.journal, inputs.conditions(setup))
    return recorded if inputs.given is None else recorded._replace(input=(), keys=())
