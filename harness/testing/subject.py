"""A program under test, whether it is a process or is on the replay engine."""

import dataclasses
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Union

from harness.arch.signals import Signal
from harness.diagnostics import KILLED_BY_SIGNAL, Diagnostic, render
from harness.explain import explain
from harness.run.native.inferior import NativeInferior
from harness.run.outcome import Outcome, Reason
from harness.testing.blame import AssignmentError, UndecidedError
from harness.testing.folder import Folder
from harness.testing.results import Result, as_text, result_of
from harness.testing.trial import RunRecord

if TYPE_CHECKING:  # it imports Unicorn, which is slow and may be missing
    from harness.inferior.emulated import EmulatedInferior

AnySession = Union[NativeInferior, "EmulatedInferior"]


class NeedsDevicesError(RuntimeError):
    """Not a test's failure: nothing is known to be wrong with the program."""


@dataclasses.dataclass
class ProgramUnderTest:
    """In grading, a submission has a `trial`, and `on_trial` gets each new state of it."""

    session: AnySession
    folder: Folder | None
    trial: RunRecord | None
    on_trial: Callable[[RunRecord | None], None]
    is_model: bool = False  # in grading, a program of the assignment's own

    def failure(self, message: str) -> Exception:
        if self.is_model:
            name = os.path.basename(self.session.image.executable.sources[0])
            return AssignmentError(f"its own program {name} failed: {message}")
        return AssertionError(message)

    def note(self, **facts: Any) -> None:
        if self.trial:
            self.trial = dataclasses.replace(self.trial, **facts)
            self.on_trial(self.trial)

    def files(self) -> dict[str, bytes] | None:
        __tracebackhide__ = True
        if self.folder is None:
            return None
        return (
            self.folder.read() if isinstance(self.session, NativeInferior) else self.session.files()
        )

    def explain(self, outcome: Outcome) -> list[Diagnostic]:
        """For a call or a dialogue, which cannot start again on the engine as a run does."""
        executable = self.session.image.executable
        if outcome.is_device_fault(executable):
            raise NeedsDevicesError("it uses a device that no line names, so it needs asm.run")
        self._note_ending(outcome)
        self._require_no_absent_label(outcome)
        return explain(executable, outcome)

    def result(self, outcome: Outcome) -> Result:
        __tracebackhide__ = True
        self._require_no_absent_label(outcome)
        result = result_of(outcome, self.session.image, self.session.streams)
        self._note_ending(outcome, diagnostics=result.diagnostics)
        if self.is_model and outcome.reason not in (Reason.EXIT, Reason.INTERRUPT):
            raise self.failure(f"it did not exit\n{render(result.diagnostics)}")
        result.attach_trial(self.trial)
        result.attach_files(self.files())
        return result

    def _require_no_absent_label(self, outcome: Outcome) -> None:
        __tracebackhide__ = True
        executable, machine = self.session.image.executable, outcome.machine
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
                output=as_text(self.session.streams.stdout),
                has_crashed=outcome.reason is Reason.CRASH,
                has_timed_out=outcome.reason is Reason.TIME,
                was_killed=not outcome.machine
                and outcome.status == KILLED_BY_SIGNAL + Signal.SIGKILL,
                **facts,
            )
