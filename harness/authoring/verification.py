"""The test of an assignment's tests: on its solution, on its starter, and on mutants."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness import replay
from harness.authoring.mutants import Mutant, find_mutants
from harness.diagnostics import refuse
from harness.files import write_folder
from harness.grading.assignment import PROVIDED, SOLUTION, STARTER, Assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.intake.unpacking import read_files
from harness.grading.marking.plugin import Screening
from harness.grading.sandbox import Unconfined
from harness.grading.scores import FAILED, REVIEW, Grade, Score
from harness.resources import ASM
from harness.text import decode, encode

MAX_MUTANTS = 5000
_COUNTED_LIMITS = (0.01, 0.1, 1.0)  # in seconds; the engine counts 50 million steps to one
_MARGIN = 10  # a mutant may take this many times the least limit that the solution keeps to
_BATCH = 64  # the copies of the solution that are on the disk at once


def solution_of(assignment: Assignment) -> Path:
    solution = ASM / assignment.name if assignment.is_bundled else assignment.model()
    if solution is None:
        message = f"there is no model answer beside {assignment.file.name}"
        raise refuse("bad-assignment", message, tip=f"put one in {SOLUTION}/")
    return solution


class Verification:
    """Making one grades the solution twice, and the starter if there is one."""

    def __init__(self, assignment: Assignment, sandbox: type[Unconfined]) -> None:
        self._grader, self._path = Grader(assignment, sandbox), solution_of(assignment)
        self._files = read_files(self._path)
        self.folder = self._path if self._path.is_dir() else self._path.parent
        (first,) = self._grader._replace(inspect=find_mutants).examine_all(
            [Submission(SOLUTION, self._path)]
        )
        self.solution, self._is_repeatable = first.grade, first.is_repeatable
        starter = assignment.file.with_name(STARTER)
        work = [Submission(SOLUTION, self._path)]
        work += [Submission(STARTER, starter)] if starter.is_dir() else []
        grades = {each.name: each for each in self._grader.grade_all(work)}
        self.again, self.starter = grades[SOLUTION], grades.get(STARTER)
        provided = {each.name for each in assignment.file.with_name(PROVIDED).rglob("*")}
        self.mutants: list[Mutant] = [
            each
            for each in first.inspection or ()
            if each.file in self._files and Path(each.file).name not in provided
        ]
        if len(self.mutants) > MAX_MUTANTS:
            raise refuse("too-large", f"the solution has over {MAX_MUTANTS:,} mutants")

    @property
    def losses(self) -> list[Score]:
        """The solution's. An item that asks for a review is none, but an exception is."""
        faulty = (FAILED,) if self._is_repeatable else (FAILED, REVIEW)
        return [each for each in self.solution.scores if each.state in faulty]

    @property
    def disagreements(self) -> list[str]:
        """The titles of the items on which the two runs differ."""
        first, second = (
            {(each.title, each.state, each.earned) for each in grade.scores}
            for grade in (self.solution, self.again)
        )
        return sorted({title for title, *_ in first ^ second})

    @property
    def is_sound(self) -> bool:
        return not (self.solution.problem or self.losses or self.disagreements)

    def try_mutants(self, mutants: Sequence[Mutant]) -> Iterator[tuple[Mutant, bool | None]]:
        """Each with whether it was killed, or None if it does not build, as they finish."""
        decisive = frozenset(each.title for each in self.solution.scores if each.earned)
        self._grader = self._grader._replace(screening=Screening(decisive))
        self._grader = self._grader._replace(screening=Screening(decisive, self._counted_limit()))
        edits = [(each.file, dict(each.edits)) for each in mutants]
        for index, is_killed in self._screen(edits):
            yield mutants[index], is_killed

    def unreached(self, killed: Mapping[Mutant, bool]) -> set[tuple[str, int]]:
        """The lines on which even a crash loses nothing. One with a killed mutant is reached."""
        reached = {(each.file, each.line) for each, is_killed in killed.items() if is_killed}
        crashes = {(each.file, each.line): each.crash for each in killed}
        tried = [(at, crash) for at, crash in crashes.items() if crash and at not in reached]
        results = self._screen([(file, {line: crash}) for (file, line), crash in tried])
        return {tried[index][0] for index, is_killed in results if is_killed is False}

    def _counted_limit(self) -> float | None:
        """None leaves hangs to the tests: a bundled rubric's, or those the engine cannot pass."""
        if self._grader.assignment.is_bundled or not replay.is_available():
            return None
        for limit in _COUNTED_LIMITS:
            screening = self._grader.screening._replace(counted_limit=limit)
            grader = self._grader._replace(screening=screening)
            (grade,) = grader.grade_all([Submission(SOLUTION, self._path)])
            if grade.earned == self.solution.earned:
                return limit * _MARGIN
        return None

    def _screen(self, edits: list[tuple[str, dict[int, str]]]) -> Iterator[tuple[int, bool | None]]:
        for start in range(0, len(edits), _BATCH):
            with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
                work = []
                for index, (file, lines) in enumerate(edits[start : start + _BATCH], start):
                    work.append(Submission(str(index), Path(scratch, str(index))))
                    changed = _edited(self._files[file], lines)
                    write_folder(work[-1].path, self._files | {file: changed})
                for grade in self._grader.grade_all(work):
                    yield int(grade.name), self._is_killed(grade)

    def _is_killed(self, grade: Grade) -> bool | None:
        if grade.problem:
            raise refuse("bad-assignment", f"a mutant could not be graded: {grade.problem}")
        if any(each.is_unbuilt for each in grade.scores):
            return None
        return grade.earned < self.solution.earned


def _edited(content: bytes, edits: dict[int, str]) -> bytes:
    lines = enumerate(decode(content).split("\n"), 1)
    return encode("\n".join(edits.get(number, line) for number, line in lines))
