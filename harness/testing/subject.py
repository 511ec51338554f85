"""A program under test: its inferior and, in grading, the record of what was done to it."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from typing import Any

from harness.arch.signals import Signal
from harness.diagnostics import KILLED_BY_SIGNAL, Diagnostic, Refusal, render
from harness.explain import explain
from harness.host.workers import ReplayLostError
from harness.inferior.backends import is_device_fault
from harness.inferior.protocol import Inferior
from harness.run.inputs import Inputs
from harness.run.journal.journal import Episode
from harness.run.outcome import Outcome, Reason
from harness.run.protocol import ProbeLost
from harness.run.screen import picture_of
from harness.testing.blame import AssignmentError, UndecidedError
from harness.testing.results import Result, as_text, colours_of, result_of
from harness.testing.trial import RunRecord


class NeedsDevicesError(RuntimeError):
    """Not a test's failure: nothing is known to be wrong with the program."""


@dataclasses.dataclass
class ProgramUnderTest:
    """In grading, a submission has a `trial`, and `on_trial` gets each new state of it."""

    inferior: Inferior
    trial: RunRecord | None
    on_trial: Callable[[RunRecord | None], None]
    is_model: bool = False  # in grading, a program of the assignment's own
    on_episode: Callable[[Episode | None], None] | None = None  # None: nobody will watch it
    needs_reasons: bool = True

    def failure(self, message: str) -> Exception:
        if self.is_model:
            name = os.path.basename(self.inferior.image.executable.sources[0])
            return AssignmentError(f"its own program {name} failed: {message}")
        return AssertionError(message)

    def address(self, label: str | int, to_write: int | None = None) -> int:
        __tracebackhide__ = True
        image = self.inferior.image
        try:
            if to_write is None:
                return image.address_of(label)
            return image.writable_address(label, to_write)
        except Refusal as refusal:
            raise self.failure(refusal.diagnostics[0].message) from None

    def read(self, label: str | int, size: int) -> bytes:
        __tracebackhide__ = True
        content = self.inferior.read(self.address(label), size)
        if len(content) < size:
            raise AssertionError(
                f"only {len(content)} of the {size} bytes at {label!r} can be read"
            )
        return content

    def note(self, **facts: Any) -> None:
        if self.trial:
            self.trial = dataclasses.replace(self.trial, **facts)
            self.on_trial(self.trial)

    def keep_episode(self, event: object, call: str = "", since: int = 0) -> None:
        """All that it has done up to an event or, after `since` interventions, its latest call."""
        if self.on_episode is None or self.is_model:
            return
        inferior, ending = self.inferior, event if isinstance(event, Outcome) else None
        record = (ending and ending.recording) or inferior.recording
        has_crashed = ending is not None and ending.reason is Reason.CRASH
        until = inferior.interventions if call else None
        episode = None
        with contextlib.suppress(ReplayLostError, ProbeLost):
            if inferior.is_replayable:
                episode = Episode(record(), has_crashed, call, since, until)
        self.on_episode(episode)
        self.note(episode=episode)

    def screen(self) -> list[list[int]]:
        """The display now, as rows of 0xRRGGBB."""
        __tracebackhide__ = True
        picture = picture_of(self.inferior.image.executable, self.inferior)
        self.note(picture=picture)
        return colours_of(picture)

    def note_inputs(self, inputs: Inputs, timeout: float) -> None:
        self.note(
            args=inputs.args,
            seed=inputs.numeric_seed,
            memory=dict(inputs.settings),
            files=list(inputs.files or ()),
            keys=inputs.keys,
            timeout=timeout,
        )

    def explain(self, outcome: Outcome) -> list[Diagnostic]:
        """For a call or a dialogue, which cannot start again on the engine as a run does."""
        executable = self.inferior.image.executable
        if is_device_fault(executable, outcome):
            raise NeedsDevicesError("it uses a device that no line names, so it needs asm.run")
        self._note_ending(outcome)
        self._require_no_absent_label(outcome)
        diagnostics = explain(executable, outcome) if self.needs_reasons else []
        self.note(causes=diagnostics)
        return diagnostics

    def result(self, outcome: Outcome) -> Result:
        __tracebackhide__ = True
        self.keep_episode(outcome)
        self._require_no_absent_label(outcome)
        image, streams = self.inferior.image, self.inferior.streams
        result = result_of(outcome, image, streams, is_traced=self.needs_reasons)
        self._note_ending(
            outcome,
            diagnostics=result.diagnostics,
            causes=result.diagnostics,
            picture=result.picture,
        )
        if self.is_model and outcome.reason not in (Reason.EXIT, Reason.INTERRUPT):
            raise self.failure(f"it did not exit\n{render(result.diagnostics)}")
        result.attach_trial(self.trial)
        result.attach_files(self.inferior.files())
        return result

    def _require_no_absent_label(self, outcome: Outcome) -> None:
        __tracebackhide__ = True
        executable, machine = self.inferior.image.executable, outcome.machine
        if outcome.reason is not Reason.CRASH or machine is None:
            return
        for address in (machine.register("pc"), machine.fault_address):
            if error := executable.absent_at(address):
                self.on_trial(None)  # the command line would not build it, so cannot repeat it
                message = f"the program reached a label that it lacks\n{render([error])}"
                raise (UndecidedError if error.code == "ambiguous" else AssertionError)(message)

    def _note_ending(self, outcome: Outcome, **facts: Any) -> None:
        if self.trial:
            self.note(
                output=as_text(self.inferior.streams.stdout),
                has_crashed=outcome.reason is Reason.CRASH,
                has_timed_out=outcome.reason is Reason.TIME,
                was_killed=not outcome.machine
                and outcome.status == KILLED_BY_SIGNAL + Signal.SIGKILL,
                **facts,
            )
