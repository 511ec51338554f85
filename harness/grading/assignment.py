"""An assignment: a pytest file, and the files beside it that it may use."""

import os
from pathlib import Path
from typing import NamedTuple

from harness.build.inputs import MAX_FILE_SIZE, SOURCE_SUFFIXES, missing_file
from harness.diagnostics import refuse, shorten
from harness.resources import GAMES, PACKAGE

_COMPANIONS = (".py", ".inc", ".h", ".txt", ".in", ".out", ".toml", *SOURCE_SUFFIXES)


class Assignment(NamedTuple):
    name: str
    file: Path

    @property
    def is_bundled(self) -> bool:
        return self.file.is_relative_to(PACKAGE)

    def files(self) -> list[Path]:
        """What a grade depends on, besides asmlab itself."""
        beside = () if self.is_bundled else sorted(self.file.parent.iterdir())
        return [
            each
            for each in beside
            if each.name.endswith(_COMPANIONS)
            and each.is_file()
            and each.stat().st_size <= MAX_FILE_SIZE
        ]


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
        raise refuse("bad-assignment", message)
    return Assignment(path.stem.removeprefix("test_").lower(), path)
