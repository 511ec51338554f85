"""A submission, and the kinds of file that one is made of."""

import os
from pathlib import Path, PurePath
from typing import NamedTuple

from harness.grading import lms
from harness.grading.intake.attempts import Arrival
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES, SOURCE_SUFFIXES

REPORT_MARK = ".asmlab-reports"
KIT_TESTS = "tests"  # the folder in which a kit has its copy of the assignment
_MINUTES = len("2025-09-05 20:03")
_SUFFIXES = tuple(each.lower() for each in SOURCE_SUFFIXES)


class Student(NamedTuple):
    name: str
    keys: dict[str, str]  # what the columns of a gradebook hold for them


class KeyReading(NamedTuple):
    """One way to part a file's name into a key and what precedes it: a name, or an assignment."""

    keys: dict[str, str]
    name: str = ""
    assignment: str = ""


class Submission(NamedTuple):
    """All but the name and the path come from a learning system's download."""

    name: str
    path: Path
    students: tuple[Student, ...] = ()
    arrival: Arrival = Arrival()
    problem: str = ""  # why its files could not be taken out
    readings: tuple[KeyReading, ...] = ()  # of its files' names, where they have several

    @property
    def is_late(self) -> bool:
        return self.arrival.is_late

    @property
    def time(self) -> str:
        return self.arrival.time[:_MINUTES]

    @property
    def repository(self) -> str:
        """The name of a clone's folder; empty for other work."""
        return next((each.keys.get(lms.REPOSITORY_COLUMN, "") for each in self.students), "")

    @property
    def keys(self) -> set[str]:
        return {key for student in self.students for key in student.keys.values()}


class Found(NamedTuple):
    submissions: list[Submission]
    is_class: bool = False
    passed_over: tuple[str, ...] = ()  # in a class's folder, and no kind of submission
    note: str = ""  # how the layout was read, where that is not plain
    strays: tuple[str, ...] = ()  # in a download, and not named as it names files


def only_zip_in(submission: Submission) -> Submission:
    """A learning system often puts each student's zip in a folder of its own."""
    if submission.path.is_dir() and os.access(submission.path, os.R_OK | os.X_OK):
        work = [each for each in submission.path.iterdir() if may_be_work(each)]
        if len(work) == 1 and is_zip(work[0]):
            return submission._replace(path=work[0])
    return submission


def is_junk(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def is_source(path: PurePath) -> bool:
    return path.name.lower().removesuffix(".txt").endswith(_SUFFIXES)


def is_assembly(path: PurePath) -> bool:
    return path.name.lower().removesuffix(".txt").endswith(ASSEMBLY_SUFFIXES)


def is_ignored(path: Path) -> bool:
    return is_junk(path.name) or os.path.exists(path / REPORT_MARK)


def may_be_work(path: Path) -> bool:
    return not is_ignored(path) and (path.is_dir() or is_zip(path) or is_source(path))
