"""The notes of `--again` on how far the last run fits."""

import contextlib
import os

from harness.cli import output
from harness.diagnostics import Diagnostic, Place
from harness.run.journal.journal import Journal
from harness.systems.calls import BEYOND_REPLAY
from harness.systems.machine import StoppedMachine
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable


class RepeatNotes:
    """The RepeatListener of `run`."""

    def __init__(self, executable: Executable, earlier: Journal) -> None:
        self._executable, self._earlier = executable, earlier

    def on_start(self) -> None:
        answers, numbers = self._earlier.answers, self._executable.target.linux.numbers
        for name, use in BEYOND_REPLAY.items():
            if answers and answers[-1].number == numbers.get(name):
                _note(f"the last run can be repeated only up to where it first used {use}")

    def on_input(self, typed: bytes) -> None:
        """Show a line where a terminal would have shown it being typed."""
        if os.isatty(0) and os.isatty(1) and typed.count(b"\n") <= 1:
            with contextlib.suppress(OSError):
                os.write(1, typed)

    def on_spent(self, what: str, machine: StoppedMachine) -> None:
        from harness.explain.context import CrashContext  # most repeats never need the disassembler

        image = load_image(self._executable)
        pc = CrashContext(image, machine).pc
        if os.isatty(1) and os.isatty(2):
            output.say("")  # the program may be in the middle of a line
        note_misfit(what, None if pc is None else image.place(pc))

    def on_unrepeatable(self, what: str) -> None:
        _note(f"{what} cannot be repeated for this program, so this run may differ from the last")

    def on_unused(self, what: list[str]) -> None:
        _note(f"this run ended without using all of the last run's {' and '.join(what)}")


def note_misfit(what: str, place: Place | None) -> None:
    _note(f"the last run stops fitting here: it has no more {what}, so the rest is new", place)


def _note(message: str, place: Place | None = None) -> None:
    output.report([Diagnostic("stopped-fitting", message, place, severity="note")])
