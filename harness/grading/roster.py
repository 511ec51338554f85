"""The course's own gradebook, given back with one column filled."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import refuse, shorten
from harness.grading import lms
from harness.grading.scores import Grade, number
from harness.grading.sheets import Row, Sheet, as_key, number_in
from harness.grading.submissions import Student, Submission
from harness.text import listing

_PERSONAL_COLUMNS = (*lms.LOGIN_COLUMNS, *lms.NUMBER_COLUMNS)
_KEY_COLUMNS = tuple(dict.fromkeys(each.key_column for each in lms.ALL))
_KNOWN_COLUMNS = (*_KEY_COLUMNS, *_PERSONAL_COLUMNS, *(first for first, *_ in lms.NAME_COLUMNS))

_Index = dict[str, list[Row]]


class Column(NamedTuple):
    position: int
    title: str
    assignment: str  # its title, less what the system adds
    maximum: float | None
    is_for_scores: bool


class Roster:
    """`unmatched` have no row, or no certain one. `absent` have a row, but no submission."""

    def __init__(
        self, path: Path, title: str | None, assignment: str, work: Sequence[Submission]
    ) -> None:
        with path.open("rb") as file:
            self._sheet = Sheet(shorten(str(path)), file, _KNOWN_COLUMNS)
        self.column = self._find_column(title, assignment)
        rows = [row for row in self._sheet.rows if self._name(row) not in ("", *lms.OTHER_ROWS)]
        directory = _Directory(rows, list(filter(self._sheet.has, _KEY_COLUMNS)))
        claims = [
            (submission.name, student.name, directory.rows_of(student))
            for submission in work
            for student in submission.students or [Student(submission.name, {})]
        ]
        claimed = Counter(row for *_, theirs in claims for row in theirs)
        self._rows: _Index = {submission.name: [] for submission in work}
        self.unmatched: list[str] = []
        for submission, student, theirs in claims:
            if theirs and all(claimed[row] == 1 for row in theirs):
                self._rows[submission] += theirs
            else:
                self.unmatched.append(student)
        self.absent = [self._name(row) for row in rows if row not in claimed]

    def is_late(self, submission: str) -> bool:
        return any(map(lms.is_late, self._rows[submission]))

    def keys_of(self, submission: str) -> set[str]:
        """The logins, numbers and addresses in its rows."""
        rows = self._rows[submission]
        return {row[it] for row in rows for it in (*_KEY_COLUMNS, *_PERSONAL_COLUMNS)} - {""}

    def reason_to_wait(self, submission: str) -> str:
        """Why a person must decide whether it counts, if there is a reason."""
        status = next(filter(None, map(lms.unsubmitted_status, self._rows[submission])), "")
        return status and f'the roster does not show it as handed in, but as "{status}"'

    def fill(self, grades: Iterable[Grade]) -> int:
        """Gives the number of cells filled. An undecided grade changes nothing."""
        scores = {
            row: number(grade.earned)
            for grade in grades
            for row in self._rows[grade.name]
            if not grade.needs_review and row[self.column.position].upper() != lms.EXCUSED
        }
        for row, score in scores.items():
            self._sheet.set_number(row, self.column.position, score)
        return len(scores)

    def content(self) -> bytes:
        return self._sheet.content()

    def _find_column(self, title: str | None, assignment: str) -> Column:
        columns = [self._describe(*each) for each in enumerate(self._sheet.header) if each[1]]
        if not columns or not self._sheet.rows:
            message = f"{self._sheet.name} lists no students"
            raise refuse("bad-file", message, tip="export the gradebook as CSV, with its header")
        for_scores = [each for each in columns if each.is_for_scores]
        wanted = _letters(title or assignment)
        found = (
            [each for each in columns if each.title == title]
            or [each for each in columns if _letters(each.assignment) == wanted]
            or ([] if title else for_scores)
        )
        if len(found) == 1:
            return found[0]
        titles = listing([f'"{each.title}"' for each in found or for_scores or columns], "or")
        message = f"cannot tell which column of {self._sheet.name} is {title or assignment}'s"
        raise refuse("usage", message, tip=f"pass --column with {titles}")

    def _describe(self, position: int, title: str) -> Column:
        for system in lms.ALL:
            if match := re.fullmatch(system.score_column, title, re.IGNORECASE):
                parts = match.groupdict()
                maxima = [parts.get("maximum") or ""]
                for row in self._sheet.rows:
                    if lms.name_in(row) == lms.MAXIMUM_ROW:
                        maxima.append(row[position])
                    elif system.maximum_column:
                        maxima.append(row[system.maximum_column])
                maximum = next(filter(None, map(number_in, maxima)), None)
                return Column(position, title, parts.get("assignment", title), maximum, True)
        return Column(position, title, title, None, False)

    def _name(self, row: Row) -> str:
        others = (each.text for each in row.cells[: self.column.position])
        return lms.name_in(row) or next(filter(None, others), "")


class _Directory:
    """Finds a student's row by the system's own key, or else by a unique login or name."""

    def __init__(self, rows: list[Row], key_columns: list[str]) -> None:
        def index(handles: Callable[[Row], Iterable[str]]) -> _Index:
            found: _Index = {}
            for row in rows:
                for handle in set(handles(row)) - {""}:
                    found.setdefault(handle, []).append(row)
            return found

        def by_key(column: str) -> _Index:
            return index(lambda row: [as_key(row[column])])

        self._by_key = {column: by_key(column) for column in key_columns}
        self._by_group = index(lambda row: [_words(row[lms.GROUP_COLUMN])])
        self._by_login = index(_logins)
        self._by_name = index(_names)

    def rows_of(self, student: Student) -> list[Row]:
        name = _words(student.name)
        if name in self._by_group:  # Moodle's number for a group is no participant's
            return self._by_group[name]
        logins = [it for column, it in student.keys.items() if column in _PERSONAL_COLUMNS]
        for column, key in student.keys.items():
            if column in self._by_key:
                rows = self._by_key[column].get(as_key(key), [])
                if len(rows) <= 1 or not logins:  # a group's members share a submission's key
                    return rows
        candidates = [self._by_login.get(as_key(each)) for each in (*logins, student.name)]
        rows = next(filter(None, (*candidates, self._by_name.get(name))), [])
        return rows if len(rows) == 1 else []


def _logins(row: Row) -> list[str]:
    keys = [as_key(row[column]) for column in _PERSONAL_COLUMNS]
    return [*keys, *(each.partition("@")[0] for each in keys)]


def _names(row: Row) -> list[str]:
    """Under titles in another language, any cell may be the name."""
    name = lms.name_in(row)
    return [_words(name)] if name else [_words(each.text) for each in row.cells]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _words(name: str) -> str:
    return " ".join(sorted(re.findall(r"[^\W_]+", as_key(name))))
