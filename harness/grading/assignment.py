"""An assignment: a pytest file, and the files beside it that it may use."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import refuse, shorten
from harness.grading.intake.unpacking import is_named
from harness.resources import GAMES, PACKAGE
from harness.toolchain.dependencies import missing_file

PROVIDED, SOLUTION, STARTER = "provided", "solution", "starter"


class Assignment(NamedTuple):
    name: str
    file: Path

    @property
    def is_bundled(self) -> bool:
        return self.file.is_relative_to(PACKAGE)

    def provide(self, program: Path) -> None:
        """Lay the starter files over a copy of a submission, beside its program."""
        provided = self.file.with_name(PROVIDED)
        if provided.is_dir():
            folder = program if program.is_dir() else program.parent
            shutil.copytree(provided, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)

    def model(self) -> Path | None:
        """The model answer: the folder `solution`, or else a source named like the assignment."""
        if self.file.with_name(SOLUTION).is_dir():
            return self.file.with_name(SOLUTION)
        beside = sorted(self.file.parent.iterdir())
        return next((it for it in beside if is_named(it, self.name) and it.is_file()), None)


def find_assignment(name: str) -> Assignment:
    if name in GAMES:
        return Assignment(name, PACKAGE / "assignments" / name / "rubric.py")
    path = Path(os.path.abspath(name))
    if not path.exists():
        raise missing_file(str(path), also=GAMES)
    if path.suffix != ".py" or not path.is_file():
        message = (
            f"{shorten(str(path))} is not a pytest file; the assignment comes before the submission"
        )
        inside = [shorten(str(each)) for each in path.glob("test_*.py")]
        tip = f"if this is the assignment's folder, name {inside[0]}" if len(inside) == 1 else ""
        raise refuse("bad-assignment", message, tip=tip)
    return Assignment(path.stem.removeprefix("test_").lower(), path)
