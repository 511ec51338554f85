"""The `--owners` file, in which a person says whose submissions are. It overrides their names."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import shorten
from harness.grading.gradebook.adjustments import NameIndex, bad_row, read_sheet
from harness.grading.gradebook.directory import Directory
from harness.grading.sheets import Row

COLUMNS = ("submission", "student")


class Ownership(NamedTuple):
    submission: str
    student: str  # a key or a name, as it was typed
    place: str


def read_owners(path: Path, submissions: Sequence[str]) -> list[Ownership]:
    names, owners = NameIndex((name, name) for name in submissions), []
    for row in read_sheet(path, COLUMNS, required=COLUMNS).rows:
        place = f"row {row.number} of {shorten(str(path))}"
        name = names.choose(row["submission"], "submission", place)
        owners.append(Ownership(name, row["student"], place))
    return owners


def owners_rows(owners: Sequence[Ownership], directory: Directory) -> dict[str, list[Row]]:
    """The roster's rows for each submission that has an owner."""
    submissions: dict[Row, str] = {}
    for name, student, place in owners:
        rows = directory.called(student, by_any_key=True)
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
