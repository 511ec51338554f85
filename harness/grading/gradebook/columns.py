"""The column of a gradebook that is an assignment's, and the points that it is out of."""

import re
from typing import NamedTuple

from harness.diagnostics import Refusal, refuse
from harness.grading import lms
from harness.grading.lms import Lms
from harness.grading.sheets import Sheet, as_key, number_in
from harness.text import listing

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,\s'])\d{3}(?!\1)(?P<decimals>[.,]\d+)?")

_NO_SCORES = frozenset(map(as_key, lms.NO_SCORE_COLUMNS))


class Column(NamedTuple):
    position: int
    title: str
    assignment: str  # its title, less what the system adds; empty if it names none
    system: Lms | None  # the one that gives its columns of scores such titles


def find_column(sheet: Sheet, title: str | None, assignment: str) -> Column:
    """The one called `title`, or named like `assignment`, or the only one, if that names none."""
    columns = [_describe(*each) for each in enumerate(sheet.header) if each[1]]
    if not columns or not sheet.rows:
        message = f"{sheet.name} lists no students"
        raise refuse("bad-file", message, tip="export the gradebook as CSV, with its header")
    columns = [each for each in columns if as_key(each.title) not in _NO_SCORES] or columns
    for_scores = [each for each in columns if each.system]
    named = [each for each in columns if is_same_title(each.assignment, title or assignment)]
    if title:
        found = [each for each in columns if as_key(each.title) == as_key(title)] or named
    elif len(for_scores) == 1 and not for_scores[0].assignment:
        found = named or for_scores
    else:
        found = named
    if len(found) != 1:
        raise doubtful_column(sheet, title or assignment, found or for_scores or columns)
    return found[0]


def doubtful_column(sheet: Sheet, assignment: str, choices: list[Column]) -> Refusal:
    titles = listing([f'"{each.title}"' for each in choices], "or")
    message = f"cannot tell which column of {sheet.name}, if any, is {assignment}'s"
    return refuse("usage", message, tip=f"if one is, pass --column with {titles}")


def has_other_scores(sheet: Sheet, column: Column) -> bool:
    """Whether any other column has a number in its title or its cells, and is no student's key."""
    return any(
        re.search(r"\d", title) or any(number_in(row[position]) is not None for row in sheet.rows)
        for position, title in enumerate(sheet.header)
        if position != column.position and as_key(title) not in _NO_SCORES
    )


def is_same_title(one: str, other: str) -> bool:
    """lab4 is "Lab 04", but lab11 is not "Lab 1.1"."""

    def parts(title: str) -> list[str]:
        return [as_key(each) for each in re.findall(r"\d+|[^\W\d_]", as_key(title))]

    return parts(one) == parts(other) != []


def maximum_of(sheet: Sheet, column: Column, *, is_worksheet: bool) -> float | None:
    """None if the sheet does not say, or says 0, as it does for extra credit."""
    texts = [row[column.position] for row in sheet.rows if lms.name_in(row) == lms.MAXIMUM_ROW]
    if system := column.system:
        match = re.fullmatch(system.score_column, column.title, re.IGNORECASE)
        texts.append(match.groupdict().get("maximum") or "" if match else "")
        if system.maximum_column:
            texts += [row[system.maximum_column] for row in sheet.rows]
    elif is_worksheet:  # in any language, Moodle has the maximum just after the grade
        beside = {row[column.position + 1] for row in sheet.rows}
        texts += [each for each in beside if len(beside) == 1 and number_in(each)]
    maxima = {_points(each, sheet, column) for each in texts if each}
    if len(maxima) > 1:
        message = f'{sheet.name} has more than one maximum for "{column.title}"'
        raise refuse("bad-file", message, tip="export it again, for this assignment alone")
    return next(filter(None, maxima), None)


def _points(text: str, sheet: Sheet, column: Column) -> float:
    """1,000 alone may be a thousand, or one."""
    grouped = _THOUSANDS.fullmatch(text)
    points = number_in(text.replace(grouped[1], "") if grouped else text)
    if points is None or points < 0 or (grouped and not grouped["decimals"] and number_in(text)):
        message = f'cannot tell the maximum of "{column.title}" in {sheet.name}, which is "{text}"'
        raise refuse("bad-file", message, tip="write it there in digits alone, as 10 or 1000")
    return points


def _describe(position: int, title: str) -> Column:
    for system in lms.ALL:
        if match := re.fullmatch(system.score_column, title, re.IGNORECASE):
            return Column(position, title, match.groupdict().get("assignment", ""), system)
    return Column(position, title, title, None)
