"""The course's own gradebook, given back with one column filled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import refuse, shorten
from harness.grading import lms
from harness.grading.gradebook import columns
from harness.grading.gradebook.directory import Claim, Directory
from harness.grading.gradebook.feedback import feedback_for, fingerprint
from harness.grading.gradebook.owners import Ownership, owners_rows
from harness.grading.intake.attempts import Arrival, Calendar
from harness.grading.intake.submissions import Submission
from harness.grading.scores import Grade, number
from harness.grading.sheets import Row, Sheet, as_key, number_in

_ALL_KEY_COLUMNS = (*lms.KEY_COLUMNS, *lms.PERSONAL_COLUMNS)
_DECIMALS = 2  # of a scaled score


class Standing(NamedTuple):
    """The roster's account of how a submission was handed in."""

    is_late: bool = False
    reason_to_wait: str = ""  # why a person must decide whether it counts
    seconds_late: float | None = None
    time: str = ""
    has_extension: bool = False

    def arrival(self, downloaded: Arrival) -> Arrival:
        """With what the download knows. An extension leaves lateness to the system."""
        time = "" if self.has_extension else downloaded.time or self.time
        is_late = downloaded.is_late or self.is_late
        known = (it for it in (self.seconds_late, downloaded.seconds_late) if it is not None)
        seconds = max(known, default=None)
        return Arrival(time, is_late, (seconds or None) if is_late else seconds)


class Roster:
    """`unmatched` have no row, or no certain one. `absent` have a row, but no submission."""

    def __init__(
        self,
        path: Path,
        title: str | None,
        assignment: str,
        work: Sequence[Submission],
        owners: Sequence[Ownership] = (),
    ) -> None:
        with path.open("rb") as file:
            self._sheet = sheet = Sheet(shorten(str(path)), file, lms.STUDENT_COLUMNS)
        if lms.is_from_classroom(sheet) and not title:
            message = f"{sheet.name} is from GitHub Classroom, which takes no scores"
            tip = "pass it to --owners, with the gradebook as --roster; or name a --column of yours"
            raise refuse("usage", message, tip=tip)
        self.column = column = columns.find_column(sheet, title, assignment)
        keys = {it for each in work for student in each.students for it in student.keys.items()}
        is_worksheet = lms.MOODLE.key_column in dict(keys)
        self.maximum = columns.maximum_of(sheet, column, is_worksheet=is_worksheet)
        rows = [row for row in sheet.rows if self._name(row) not in ("", *lms.OTHER_ROWS)]
        if not title and not column.assignment and not self._is_for(keys, rows):
            raise columns.doubtful_column(sheet, assignment, [column])

        directory = Directory(sheet, rows, column.assignment, work)
        names = {each.name for each in work}
        given = owners_rows([each for each in owners if each.submission in names], directory)
        claims = {each.name: directory.claims(each) for each in work if each.name not in given}
        self._rows: dict[str, list[Row]] = {name: [] for name in claims} | given
        self.unmatched: list[Claim] = []
        self._join(claims)
        every = [claim for theirs in claims.values() for claim in theirs]
        claimed = set[Row]().union(*given.values(), *(each.rows for each in every))
        absent = [row for row in rows if row not in claimed]
        self.absent = [self._name(row) for row in absent]
        self.may_have_groups = any(each.may_lead_group for each in every)
        uses = Counter([*self.absent, *names])
        self._absentees = {
            name if uses[name] == 1 else f"{name} (row {row.number})": [row]
            for name, row in zip(self.absent, absent, strict=True)
        }
        self.comments = set[str]()  # a fingerprint of each that we have written, in any run
        self.kept_comments: list[str] = []  # the names whose rows have a person's

    @property
    def absentees(self) -> list[str]:
        """A name of its own for each row that has no submission."""
        return list(self._absentees)

    @property
    def may_hide_work(self) -> bool:
        """Whether someone who is absent may yet own one of the submissions."""
        return self.may_have_groups or any(not each.rows for each in self.unmatched)

    def is_missing(self, absentee: str) -> bool:
        """Not if the roster shows a score, an excuse, an extension or a hand-in."""
        (row,) = self._absentees[absentee]
        is_blank = row[self.column.position] in ("", "-")
        return is_blank and not (lms.is_submitted(row) or lms.has_extension(row))

    def keys_of(self, submission: str) -> set[str]:
        """The logins, numbers and addresses in its rows."""
        return {row[it] for row in self._rows_of(submission) for it in _ALL_KEY_COLUMNS} - {""}

    def standings(self) -> dict[str, Standing]:
        """Of each submission that has a row."""
        stamps = {name: it[0][lms.MODIFIED_COLUMN] for name, it in self._rows.items() if it}
        calendar = Calendar(each for each in stamps.values() if each not in ("", "-"))
        return {name: _standing(self._rows[name], calendar.time(it)) for name, it in stamps.items()}

    def out_of(self, grades: Iterable[Grade]) -> float:
        """The column's maximum, or else the assignment's."""
        return self.maximum or full_marks(grades)

    def fill(self, grades: Iterable[Grade]) -> int:
        """Gives the number of cells filled. An undecided grade changes nothing."""
        grades = list(grades)
        all_points, out_of, filled = full_marks(grades), self.out_of(grades), 0
        for grade in grades:
            if grade.needs_review or not (grade.possible or grade.is_decided):
                continue
            score, possible = grade.earned, grade.possible or all_points
            if possible and possible != out_of:
                score = round(score / possible * out_of, _DECIMALS)
            for row in self._rows_of(grade.name):
                if row[self.column.position].upper() != lms.EXCUSED:
                    self._sheet.set_number(row, self.column.position, number(score))
                    self._comment(row, grade)
                    filled += 1
        return filled

    def content(self) -> bytes:
        return self._sheet.content()

    def _rows_of(self, name: str) -> list[Row]:
        return self._rows[name] if name in self._rows else self._absentees[name]

    def _comment(self, row: Row, grade: Grade) -> None:
        """A comment of ours is replaced, and a person's is kept."""
        if not self._sheet.has(lms.FEEDBACK_COLUMN):
            return
        if (old := row[lms.FEEDBACK_COLUMN]) and fingerprint(old) not in self.comments:
            self.kept_comments.append(self._name(row))
            return
        comment = feedback_for(grade)
        self._sheet.set_text(row, lms.FEEDBACK_COLUMN, comment)
        self.comments.add(fingerprint(comment))

    def _is_for(self, keys: set[tuple[str, str]], rows: list[Row]) -> bool:
        """Whether a column that names no assignment, such as "Grade", is this one's.

        Moodle and Gradescope give out new keys for each assignment. A Moodle group has none in the
        worksheet, and a teacher's own list has none at all: there the column must be empty.
        """
        assert self.column.system
        title = self.column.system.key_column
        ours = {as_key(key) for column, key in keys if column == title}
        if self._sheet.has(title) and not (ours and self._sheet.has(lms.GROUP_COLUMN)):
            return any(as_key(row[title]) in ours for row in rows)
        if not self._sheet.has(title) and columns.has_other_scores(self._sheet, self.column):
            return False  # it may be the total of those
        return all(number_in(row[self.column.position]) is None for row in rows)

    def _join(self, claims: dict[str, list[Claim]]) -> None:
        """A row that two submissions claim goes to neither, unless a person gave it to one."""
        uses = Counter(row for theirs in self._rows.values() for row in theirs)
        for theirs in claims.values():
            uses.update({row for claim in theirs if not claim.doubt for row in claim.rows})
        for submission, theirs in claims.items():
            rows = self._rows[submission]
            for claim in theirs:
                is_contested = any(uses[row] > 1 for row in claim.rows)
                if claim.rows and not claim.doubt and not is_contested:
                    rows += [row for row in claim.rows if row not in rows]
                    continue
                name = submission if len(theirs) == 1 else f"{claim.name} in {submission}"
                doubt = claim.doubt or ("another submission has that row" if claim.rows else "")
                self.unmatched.append(Claim(name, claim.rows, doubt))

    def _name(self, row: Row) -> str:
        others = (each.text for each in row.cells[: self.column.position])
        return lms.name_in(row) or next(filter(None, others), "")


def _standing(rows: list[Row], time: str) -> Standing:
    status = next(filter(None, map(lms.unsubmitted_status, rows)), "")
    reason = status and f'the roster does not show it as handed in, but as "{status}"'
    seconds = max((it for it in map(lms.seconds_late, rows) if it is not None), default=None)
    is_late, has_extension = any(map(lms.is_late, rows)), any(map(lms.has_extension, rows))
    return Standing(is_late, reason, seconds, time, has_extension)


def full_marks(grades: Iterable[Grade]) -> float:
    """The assignment's maximum, counting the items that were skipped."""
    return max((sum(each.points for each in grade.scores) for grade in grades), default=0)
