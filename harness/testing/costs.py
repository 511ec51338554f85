"""The costs of a run or a call, which come from a replay when they are asked for."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from harness import replay
from harness.diagnostics import Refusal
from harness.host.workers import ReplayLostError, Worker
from harness.run.journal.journal import Recording
from harness.testing.trial import RunRecord

if TYPE_CHECKING:
    from harness.observe.costs import Stretch

MAX_SECONDS = 120

Figure = TypeVar("Figure")


class MissingFileError(KeyError, AssertionError):
    """A test's failure, and not its mistake."""

    __str__ = AssertionError.__str__


class LeftFiles(dict[str, bytes]):
    def __missing__(self, name: str) -> bytes:
        __tracebackhide__ = True
        raise MissingFileError(f"the program did not write {name}")


class CannotCountError(RuntimeError):
    """Not a test's failure: nothing is known to be wrong with the program."""


class Costs:
    """Of a whole run or, between two counts of interventions, of one call."""

    def __init__(
        self, recording: Callable[[], Recording] | None, since: int = 0, until: int | None = None
    ) -> None:
        self._recording, self._since, self._until = recording, since, until

    @functools.cached_property
    def instructions(self) -> int:
        from harness.observe.costs import steps_in

        return self._measure(steps_in)

    @functools.cached_property
    def calls(self) -> list[str]:
        from harness.observe.costs import calls_in

        return self._measure(calls_in)

    def _measure(self, measure: "Callable[[Stretch], Figure]") -> Figure:
        from harness.observe.costs import Stretch

        if self._recording is None:
            raise CannotCountError("steps cannot be counted after a crash; load the program again")
        stretch = Stretch(self._recording(), self._since, self._until)
        setup, work = stretch.recording.setup, functools.partial(_measured, measure, stretch)
        try:
            with Worker(setup.confine, work, seconds=MAX_SECONDS) as worker:
                figure: Figure = worker.receive()
        except (Refusal, ReplayLostError) as error:
            raise CannotCountError(f"the steps and calls cannot be counted: {error}") from None
        return figure


def _measured(measure: "Callable[[Stretch], Figure]", stretch: "Stretch", _: object) -> Figure:
    return measure(stretch)


class Examinable:
    """What results have in common. These are no fields, so a result stays plain data."""

    _known_costs: Costs | None = None  # None for a run that had to be stopped
    _files: dict[str, bytes] | None = None
    trial: RunRecord | None = None  # only in grading, and not public

    def attach_trial(self, trial: RunRecord | None) -> None:
        object.__setattr__(self, "trial", trial)

    def attach_costs(self, costs: Costs) -> None:
        object.__setattr__(self, "_known_costs", costs)

    def attach_files(self, files: dict[str, bytes] | None) -> None:
        if files is not None:
            object.__setattr__(self, "_files", LeftFiles(files))

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_known_costs": None, "trial": None}

    @property
    def instructions(self) -> int:
        """The steps taken."""
        __tracebackhide__ = True
        return self._costs().instructions

    @property
    def calls(self) -> list[str]:
        """The names of the functions that were called, in order."""
        __tracebackhide__ = True
        return self._costs().calls

    @property
    def files(self) -> dict[str, bytes]:
        """What the working folder holds afterwards."""
        if self._files is None:
            raise ValueError("pass files={} to give the program a folder of its own to write in")
        return self._files

    def _costs(self) -> Costs:
        __tracebackhide__ = True
        if self._known_costs is None:
            raise AssertionError("the program had to be stopped, so its steps have no total")
        replay.require()
        return self._known_costs
