"""The memory check of `check=True`, under which a memory error fails the test."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NoReturn

from harness import replay
from harness.diagnostics import Diagnostic, Refusal, render
from harness.host.workers import Link, ReplayLostError, Worker
from harness.run.journal.journal import Recording
from harness.testing.convention import GUARD, Buffer
from harness.toolchain.elf.image import load_image

if TYPE_CHECKING:
    from harness.memory.buffers import GuardedBuffer
    from harness.memory.recorded import RecordedCheck


class CannotCheckError(RuntimeError):
    """Not a test's failure: nothing is known to be wrong with the program."""


class Checker:
    """For one program, from its start. The replay goes on in a process of its own until `close`."""

    def __init__(self, *, honour_waivers: bool) -> None:
        if not replay.is_available():
            raise CannotCheckError("memory cannot be checked, as Unicorn is not installed")
        self._honours_waivers = honour_waivers
        self._worker: Worker | None = None
        self._failure = ""  # once some of the run is unchecked, no later call can pass
        self._answers = self._interventions = 0  # how many of each the replay has

    def problem(
        self, recording: Callable[[], Recording] | None, buffers: Sequence[Buffer] = ()
    ) -> str:
        """What has gone wrong since the last look, worded to follow the name of the culprit."""
        __tracebackhide__ = True
        if recording is None:
            raise CannotCheckError("memory cannot be checked after a crash; load it again")
        if self._failure:
            raise CannotCheckError(self._failure)
        try:
            errors = self._verdict(recording(), buffers)
        except (Refusal, ReplayLostError) as error:
            self._failure = f"memory cannot be checked\n{error}"
            raise CannotCheckError(self._failure) from None
        return f"misused memory\n{render(errors)}" if errors else ""

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _verdict(self, recording: Recording, buffers: Sequence[Buffer]) -> list[Diagnostic]:
        from harness.analysis.program import analyse
        from harness.memory.buffers import GuardedBuffer
        from harness.memory.recorded import RecordedCheck

        setup, journal = recording
        guarded = [GuardedBuffer(it.name, it.address, it.end, len(GUARD)) for it in buffers]
        if self._worker is None:
            analyse(load_image(setup.executable))  # once, for all the runs of a program
            check = RecordedCheck(honour_waivers=self._honours_waivers)
            self._worker = Worker(
                setup.confine, functools.partial(_follow, check, recording, guarded)
            )
        else:
            answers = journal.answers[self._answers :]
            interventions = journal.interventions[self._interventions :]
            more = journal._replace(answers=answers, interventions=interventions)
            self._worker.send((more, guarded))
        self._answers, self._interventions = len(journal.answers), len(journal.interventions)
        verdict: list[Diagnostic] = self._worker.receive()
        return verdict


def _follow(
    check: "RecordedCheck", recording: Recording, buffers: Sequence["GuardedBuffer"], link: Link
) -> NoReturn:
    """Send a verdict, and another whenever there is more of the journal."""
    setup, journal = recording
    while True:
        link.send(check.verdict(Recording(setup, journal), buffers))
        more, buffers = link.receive()
        journal = more._replace(
            answers=(*journal.answers, *more.answers),
            interventions=(*journal.interventions, *more.interventions),
        )
