"""What `--again` says as it repeats a run."""

import contextlib
import os

from harness.cli import output
from harness.cli.runs import Request
from harness.diagnostics import Diagnostic, Place
from harness.run.journal.journal import Journal
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.native.repeater import InputRepeater
from harness.systems.calls import BEYOND_REPLAY
from harness.systems.machine import StoppedMachine
from harness.toolchain.elf.image import load_image


def begin(request: Request, earlier: Journal) -> InputRepeater:
    executable = request.setup.executable

    def on_spent(what: str, machine: StoppedMachine) -> None:
        from harness.explain.context import CrashContext  # most repeats never need the disassembler

        image = load_image(executable)
        pc = CrashContext(image, machine).pc
        if os.isatty(1) and os.isatty(2):
            output.say("")  # the program may be in the middle of a line
        note_misfit(what, None if pc is None else image.place(pc))

    numbers = executable.target.linux.numbers
    for name, use in BEYOND_REPLAY.items():
        if earlier.answers and earlier.answers[-1].number == numbers.get(name):
            _note(f"the last run can be repeated only up to where it first used {use}")
    return InputRepeater(
        RecordedInputs.of(earlier), on_spent, _echo, gives_input=request.stdin is None
    )


def finish(again: InputRepeater) -> None:
    if again.unused and not again.has_run_out:
        _note(f"this run ended without using all of the last run's {' and '.join(again.unused)}")


def note_misfit(what: str, place: Place | None) -> None:
    _note(f"the last run stops fitting here: it has no more {what}, so the rest is new", place)


def _note(message: str, place: Place | None = None) -> None:
    output.report([Diagnostic("stopped-fitting", message, place, severity="note")])


def _echo(typed: bytes) -> None:
    """Show a line of input where a terminal would have shown it being typed."""
    if os.isatty(0) and os.isatty(1) and typed.count(b"\n") <= 1:
        with contextlib.suppress(OSError):
            os.write(1, typed)
