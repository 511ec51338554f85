"""The `--adjust` file: a person's decisions as rows of CSV."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import Refusal, refuse, shorten
from harness.grading.scores import number
from harness.grading.sheets import Row, Sheet, as_key, number_in
from harness.text import listing, nearest

COLUMNS = ("submission", "item", "points", "comment")


class Adjustment(NamedTuple):
    """With no item, the points are added to the total. With no points, it is only a comment."""

    name: str
    item: str
    points: float | None
    is_percent: bool
    comment: str

    @property
    def amount(self) -> str:
        if self.points is None:
            return ""
        return f"{number(self.points)}%" if self.is_percent else number(self.points)

    def points_out_of(self, maximum: float) -> float:
        assert self.points is not None
        return round(self.points * maximum / 100, 6) if self.is_percent else self.points


class AdjustRow(NamedTuple):
    number: int
    word: str  # for the submission, as it was typed
    adjustment: Adjustment


def read_adjustments(
    path: Path, keys: Mapping[str, Iterable[str]], known: Mapping[str, str]
) -> list[AdjustRow]:
    """`keys` has each submission's name, with the logins and numbers that also stand for it.

    `known` has the name that a word stood for before, whose student or roster may now be gone.
    """
    sheet = read_sheet(path, COLUMNS)
    require_columns(sheet, COLUMNS, COLUMNS[:3])
    names = NameIndex((name, name) for name in keys)
    by_key = NameIndex((key, name) for name, theirs in keys.items() for key in theirs)
    rows = []
    for row in sheet.rows:
        if row["points"] or row["comment"]:
            word, place = _text(row["submission"]), f"row {row.number} of {sheet.name}"
            index = by_key if word in by_key and word not in names else names
            is_gone = word not in index and word in known
            name = known[word] if is_gone else index.choose(word, "submission", place)
            if any(each.text for each in row.cells[len(sheet.header) :]):
                tip = "put a comment that has a comma in double quotes"
                raise bad_row(place, "has more cells than the first row", tip)
            rows.append(AdjustRow(row.number, word, _read(row, name, place)))
    return rows


def read_sheet(path: Path, columns: Iterable[str]) -> Sheet:
    with path.open("rb") as file:
        return Sheet(shorten(str(path)), file, columns)


def require_columns(sheet: Sheet, columns: tuple[str, ...], required: Iterable[str]) -> None:
    if missing := [each for each in required if not sheet.has(each)]:
        tip = f"its first row names {listing(columns)}"
        raise refuse("bad-file", f"{sheet.name} has no column {missing[0]}", tip=tip)


def _read(row: Row, name: str, place: str) -> Adjustment:
    text, comment = _text(row["points"]), _text(row["comment"])
    if text and comment.removesuffix("%").strip().isdigit():
        raise bad_row(place, f"may mean {text},{comment} points", f"write {text}.{comment}")
    points = number_in(text.removesuffix("%").strip())
    if text and points is None:
        raise bad_row(place, f'has "{text}" for points', "write a number, such as 4.5, -2 or -10%")
    return Adjustment(name, _text(row["item"]), points, text.endswith("%"), comment)


class NameIndex:
    """Names, each under a word that may be typed in any letter case."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._by_word: dict[str, set[str]] = {}
        for word, name in pairs:
            self._by_word.setdefault(as_key(word), set()).add(name)
        self.names = sorted(name for names in self._by_word.values() for name in names)

    def __contains__(self, word: str) -> bool:
        return as_key(word) in self._by_word

    def only(self, word: str) -> str | None:
        names = self._by_word.get(as_key(word), set())
        if word in names:
            return word
        return min(names) if len(names) == 1 else None

    def choose(self, word: str, what: str, place: str) -> str:
        if name := self.only(word):
            return name
        if word in self:
            fits = listing([f'"{each}"' for each in sorted(self._by_word[as_key(word)])])
            raise bad_row(place, f'names "{word}", which fits {fits}', "write one of those")
        close = nearest(word, self.names)
        tip = f'did you mean "{close}"?' if close else "write it as grades.csv has it"
        problem = f'names "{word}", which is no {what}' if word else f"names no {what}"
        raise bad_row(place, problem, tip)


def bad_row(place: str, problem: str, tip: str) -> Refusal:
    return refuse("bad-file", f"{place} {problem}", tip=tip)


def _text(cell: str) -> str:
    """Less the mark that keeps a spreadsheet from seeing a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell
