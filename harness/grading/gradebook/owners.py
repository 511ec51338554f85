"""A person's word on whose submissions are, from a CSV file. It overrides the files' names."""

from collections.abc import Sequence
from pathlib import Path

from harness.diagnostics import Refusal, refuse, shorten
from harness.grading.gradebook.directory import Directory
from harness.grading.intake.submissions import Submission
from harness.grading.sheets import Row, Sheet, as_key
from harness.text import listing, nearest

COLUMNS = ("submission", "student")


def read_owners(
    path: Path, work: Sequence[Submission], directory: Directory
) -> dict[str, list[Row]]:
    """The roster's rows for each submission that the file names."""
    with path.open("rb") as file:
        sheet = Sheet(shorten(str(path)), file, COLUMNS)
    if missing := [each for each in COLUMNS if not sheet.has(each)]:
        tip = f"its first row names {listing(COLUMNS)}"
        raise refuse("bad-file", f"{sheet.name} has no column {missing[0]}", tip=tip)
    names: dict[str, list[str]] = {}
    for each in work:
        names.setdefault(as_key(each.name), []).append(each.name)

    def refusal(row: Row, problem: str, tip: str) -> Refusal:
        return refuse("bad-file", f"row {row.number} of {sheet.name} {problem}", tip=tip)

    submissions: dict[Row, str] = {}
    for row in sheet.rows:
        name, student = (row[each] for each in COLUMNS)
        similar = names.get(as_key(name), [])
        if name not in similar and len(similar) != 1:
            close = nearest(name, [each.name for each in work])
            tip = f'did you mean "{close}"?' if close else "write it as grades.csv has it"
            raise refusal(row, f'names "{name}", which is no submission', tip)
        name = name if name in similar else similar[0]
        rows = directory.called(student, by_any_key=True)
        if len(rows) != 1:
            problem = f'names "{student}", which fits {len(rows) or "no"} rows of the roster'
            raise refusal(row, problem, "write a login, a number or an address that only one has")
        if submissions.setdefault(rows[0], name) != name:
            raise refusal(row, f'gives "{student}" a second submission', "keep one")
    owners: dict[str, list[Row]] = {}
    for owner, name in submissions.items():
        owners.setdefault(name, []).append(owner)
    return owners
