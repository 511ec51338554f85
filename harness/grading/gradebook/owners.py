"""The `--owners` file, in which a person says whose submissions are. It overrides their names.

GitHub Classroom's roster or grades serve as one, as they are exported.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import refuse
from harness.grading import lms
from harness.grading.gradebook.adjustments import NameIndex, bad_row, read_sheet, require_columns
from harness.grading.gradebook.directory import Directory
from harness.grading.intake.submissions import Submission
from harness.grading.sheets import Row, Sheet

COLUMNS = ("submission", "student")


class Ownership(NamedTuple):
    submission: str
    student: str  # a key or a name, as it was typed
    place: str
    is_exported: bool = False  # by Classroom, which may know students whom the roster does not


def read_owners(path: Path, work: Sequence[Submission]) -> list[Ownership]:
    sheet = read_sheet(path, (*COLUMNS, lms.GITHUB_COLUMN))
    names = NameIndex(
        (word, each.name) for each in work for word in (each.name, each.repository) if word
    )
    if lms.is_from_classroom(sheet):
        return _from_classroom(sheet, names)
    require_columns(sheet, COLUMNS, COLUMNS)
    owners = []
    for row in sheet.rows:
        place = f"row {row.number} of {sheet.name}"
        name = names.choose(row["submission"], "submission", place)
        owners.append(Ownership(name, row["student"], place))
    return owners


def _from_classroom(sheet: Sheet, names: NameIndex) -> list[Ownership]:
    """A repository's name also fits a group, or a user who has since taken another name."""
    owners = []
    for row in sheet.rows:
        name = names.only(row[lms.REPOSITORY_COLUMN] or row[lms.GITHUB_COLUMN])
        student = next(filter(None, (row[each] for each in lms.IDENTIFIER_COLUMNS)), "")
        if name and student:
            place = f"row {row.number} of {sheet.name}"
            owners.append(Ownership(name, student, place, is_exported=True))
    if not owners:
        tip = "link each account to a student in Classroom, and export this assignment's grades"
        raise refuse("bad-file", f"{sheet.name} gives no submission a student", tip=tip)
    return owners


def owners_rows(owners: Sequence[Ownership], directory: Directory) -> dict[str, list[Row]]:
    """The roster's rows for each submission that has an owner."""
    submissions: dict[Row, str] = {}
    for name, student, place, is_exported in owners:
        rows = directory.called(student, by_any_key=True)
        if len(rows) != 1 and is_exported:
            continue
        if len(rows) != 1:
            problem = f'names "{student}", which fits {len(rows) or "no"} rows of the roster'
            tip = "write a login, a number or an address that only one has, and pass --owners"
            raise bad_row(place, problem, tip)
        if submissions.setdefault(rows[0], name) != name:
            raise bad_row(place, f'gives "{student}" a second submission', "keep one")
    by_submission: dict[str, list[Row]] = {}
    for row, name in submissions.items():
        by_submission.setdefault(name, []).append(row)
    return by_submission
