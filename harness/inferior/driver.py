"""Running a program on the replay engine as a process runs: once, and with real effects."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from harness.diagnostics import Refusal
from harness.replay.timeline import Timeline
from harness.run.journal.journal import Journal, Recording
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Outcome, Reason, seconds
from harness.run.setup import Setup

GLANCE = 0.02  # seconds between looks for a reason to stop, during a wait


class Surroundings(ABC):
    """A World with a time limit. Whoever sets `stop` ends the run with that outcome."""

    def __init__(self, timeout: float | None) -> None:
        self.stop: Outcome | None = None
        self._timeout, self._began = timeout, time.monotonic()

    @abstractmethod
    def keys(self) -> bytearray: ...

    @abstractmethod
    def read(self) -> bytes | None: ...

    @abstractmethod
    def show(self, stream: int, text: bytes) -> None: ...

    def sleep(self, duration: float, /) -> bool:
        end = time.monotonic() + duration
        while not self.is_stopped() and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, GLANCE))
        return self.stop is None

    def is_stopped(self) -> bool:
        if not self.stop and self._timeout and time.monotonic() - self._began > self._timeout:
            self.stop = Outcome.at_limit(Reason.TIME, seconds(self._timeout), None)
        return self.stop is not None


def run_live(
    setup: Setup,
    world: Surroundings,
    earlier: Journal | RecordedInputs | None = None,
    keep: Callable[[Journal], None] = lambda _: None,
) -> tuple[Outcome, Journal]:
    """The outcome always has a machine. `keep` gets the journal even if the engine gives up."""
    timeline = Timeline(setup, earlier, world=world)
    timeline.interrupted = world.is_stopped
    timeline.run_ahead()
    timeline.interrupted = lambda: False
    timeline.go(
        timeline.position.reached if timeline.position.is_whole else timeline.position.reached - 1
    )
    timeline.record.commit_files(even_if_repeated=True)
    journal = timeline.record.journal()
    keep(journal)
    if timeline.problem:
        raise Refusal(timeline.problem._replace(tip=""))
    if outcome := timeline.ending:
        return outcome, journal
    assert world.stop is not None
    machine = timeline.machine_at(timeline.position.reached)
    outcome = world.stop._replace(machine=machine, recording=lambda: Recording(setup, journal))
    return outcome, journal
