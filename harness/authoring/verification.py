"""The test of an assignment's tests: on its solution, on its starter, and on mutants."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import replay
from harness.authoring.mutants import Mutant, find_mutants
from harness.diagnostics import refuse
from harness.files import write_folder
from harness.grading.assignment import PROVIDED, SOLUTION, STARTER, Assignment
from harness.grading.grader import Graded, Grader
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
_WORTH_SELECTING = 8  # mutants of one part; finding its cases takes two runs of the tests

_Edit = tuple[str, dict[int, str]]  # a file, and lines of it as they become


class _Part(NamedTuple):
    """A function's lines, or those that the same functions share, as they do a macro's."""

    file: str
    functions: frozenset[int]


class _Selection(NamedTuple):
    left_out: frozenset[str]  # the ids of cases
    earned: float  # by the solution, from the others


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
        decisive = frozenset(each.title for each in self.solution.scores if each.earned)
        self._screening, self._cases = Screening(decisive), first.passed
        self._selections: dict[_Part, _Selection] = {}
        self._unreached: set[_Part] = set()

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

    def try_mutants(self) -> Iterator[tuple[Mutant, bool | None]]:
        """Each with whether it was killed, or None if it does not build, as they finish.

        The cases that reach a mutant's function come first. It must then survive all the cases,
        since one may read the source, or see what an earlier one left.
        """
        self._screening = self._quickest_screening()
        self._choose_cases()
        undecided: list[Mutant] = []
        for part, mutants in _by_part(self.mutants).items():
            if part in self._unreached:
                yield from ((each, False) for each in mutants)
            elif selection := self._selections.get(part):
                for index, is_killed in self._screen(_edits(mutants), selection):
                    if is_killed is False:
                        undecided.append(mutants[index])
                    else:
                        yield mutants[index], is_killed
            else:
                undecided += mutants
        for index, is_killed in self._screen(_edits(undecided), self._all_cases):
            yield undecided[index], is_killed

    def unreached(self, killed: Mapping[Mutant, bool]) -> set[tuple[str, int]]:
        """The lines on which even a crash loses nothing. One with a killed mutant is reached."""
        reached = {(each.file, each.line) for each, is_killed in killed.items() if is_killed}
        doubtful = [it for it in killed if it.crash and (it.file, it.line) not in reached]
        found: set[tuple[str, int]] = set()
        for part, mutants in _by_part(doubtful).items():
            crashes = _crashes(mutants)
            lines = list(crashes)
            if part not in self._unreached:
                edits = [(part.file, {line: crashes[line]}) for line in lines]
                results = self._screen(edits, self._selections.get(part, self._all_cases))
                lines = [lines[index] for index, is_killed in results if is_killed is False]
            found |= {(part.file, line) for line in lines}
        return found

    @property
    def _all_cases(self) -> _Selection:
        return _Selection(frozenset(), self.solution.earned)

    def _quickest_screening(self) -> Screening:
        """The first that the solution passes, as a test may need a process, or read a reason."""
        is_counted = replay.is_available() and not self._grader.assignment.is_bundled
        for limit in (*(_COUNTED_LIMITS if is_counted else ()), None):
            quick = self._screening._replace(counted_limit=limit, needs_reasons=False)
            if self._grade_solution(quick).earned == self.solution.earned:
                return quick._replace(counted_limit=limit and limit * _MARGIN)
        return self._screening

    def _choose_cases(self) -> None:
        """A case reaches a part unless it passes with a crash on each line of it."""
        if self._grader.assignment.is_bundled:  # each of its cases plays whole games
            return
        groups = _by_part([each for each in self.mutants if each.functions])
        parts = [part for part, mutants in groups.items() if len(mutants) >= _WORTH_SELECTING]
        edits = [(part.file, _crashes(groups[part])) for part in parts]
        points = {each.title: each.earned for each in self.solution.scores}
        to_the_end = self._screening._replace(decisive=frozenset())
        for index, graded in list(self._grade_edited(edits, to_the_end)):
            if graded.passed >= self._cases:
                self._unreached.add(parts[index])
            elif 2 * len(graded.passed) >= len(self._cases):
                alone = self._grade_solution(self._screening._replace(left_out=graded.passed))
                if all(each.earned == points[each.title] for each in alone.scores):
                    self._selections[parts[index]] = _Selection(graded.passed, alone.earned)

    def _grade_solution(self, screening: Screening) -> Grade:
        grader = self._grader._replace(screening=screening)
        (grade,) = grader.grade_all([Submission(SOLUTION, self._path)])
        return grade

    def _screen(
        self, edits: Sequence[_Edit], selection: _Selection
    ) -> Iterator[tuple[int, bool | None]]:
        screening = self._screening._replace(left_out=selection.left_out)
        for index, graded in self._grade_edited(edits, screening):
            if any(each.is_unbuilt for each in graded.grade.scores):
                yield index, None
            else:
                yield index, graded.grade.earned < selection.earned

    def _grade_edited(
        self, edits: Sequence[_Edit], screening: Screening
    ) -> Iterator[tuple[int, Graded]]:
        grader = self._grader._replace(screening=screening)
        for start in range(0, len(edits), _BATCH):
            with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
                work = []
                for index, (file, lines) in enumerate(edits[start : start + _BATCH], start):
                    work.append(Submission(str(index), Path(scratch, str(index))))
                    changed = _edited(self._files[file], lines)
                    write_folder(work[-1].path, self._files | {file: changed})
                for graded in grader.examine_all(work):
                    if problem := graded.grade.problem:
                        raise refuse("bad-assignment", f"a mutant could not be graded: {problem}")
                    yield int(graded.grade.name), graded


def _by_part(mutants: Sequence[Mutant]) -> dict[_Part, list[Mutant]]:
    groups: dict[_Part, list[Mutant]] = defaultdict(list)
    for each in mutants:
        groups[_Part(each.file, each.functions)].append(each)
    return groups


def _edits(mutants: Sequence[Mutant]) -> list[_Edit]:
    return [(each.file, dict(each.edits)) for each in mutants]


def _crashes(mutants: Sequence[Mutant]) -> dict[int, str]:
    return {each.line: each.crash for each in mutants if each.crash}


def _edited(content: bytes, edits: dict[int, str]) -> bytes:
    lines = enumerate(decode(content).split("\n"), 1)
    return encode("\n".join(edits.get(number, line) for number, line in lines))
