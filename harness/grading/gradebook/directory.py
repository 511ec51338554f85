"""A roster's rows, found by an exact key. Whatever could be two people's is nobody's."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from harness.grading import lms
from harness.grading.gradebook.columns import is_same_title
from harness.grading.intake.submissions import KeyReading, Student, Submission
from harness.grading.sheets import Row, Sheet, as_key, letters
from harness.text import listing

_Index = dict[str, list[Row]]


class Claim(NamedTuple):
    """The rows of one student or group. With a `doubt`, they are only candidates."""

    name: str
    rows: list[Row]
    doubt: str = ""
    may_lead_group: bool = False  # Canvas gives a group's name, and the key of just one member


class Directory:
    def __init__(
        self, sheet: Sheet, rows: list[Row], assignment: str, work: Sequence[Submission]
    ) -> None:
        def index(handles: Callable[[Row], Iterable[str]]) -> _Index:
            found: _Index = {}
            for row in rows:
                for handle in set(handles(row)) - {""}:
                    found.setdefault(handle, []).append(row)
            return found

        def by_cells(*columns: str) -> _Index:
            return index(lambda row: (as_key(row[each]) for each in columns))

        self._assignment = assignment
        self._by_key = {each: by_cells(each) for each in lms.KEY_COLUMNS if sheet.has(each)}
        self._by_number = by_cells(*lms.NUMBER_COLUMNS)
        self._by_login = index(_logins)
        self._by_address = {key: it for key, it in self._by_login.items() if "@" in key}
        self._by_group = index(lambda row: [_as_folder(row[lms.GROUP_COLUMN])])
        self._by_name = index(lambda row: (_in_any_order(each) for each in _names(row)))
        names = [student.name for each in work for student in each.students]
        orders = [_is_in_order(name, row) for name in names for row in self._named(name)]
        self._keeps_order = 2 * sum(orders) >= len(orders)  # a site may put the last name first

    def claims(self, submission: Submission) -> list[Claim]:
        if submission.readings:
            return [self._settle(submission.name, submission.readings)]
        if not submission.students:
            return [_one(submission.name, self.called(submission.name))]
        return [self._claim(each) for each in submission.students]

    def called(self, word: str, *, by_any_key: bool = False) -> list[Row]:
        """Everyone whose login, number, address or full name this is.

        `by_any_key` adds the system's own numbers, which a file's name could match by chance.
        """
        indexes = [self._by_login, self._by_number, *(self._by_key.values() if by_any_key else ())]
        keyed = (each.get(as_key(word), []) for each in indexes)
        return _distinct(*keyed, self._named(word))

    def _settle(self, name: str, readings: Sequence[KeyReading]) -> Claim:
        """The roster must bear out a whole reading: the key, and what stands before it."""
        pairs = [(it, row) for it in readings for row in self._claim(Student("", it.keys)).rows]
        fitting = [
            row
            for reading, row in pairs
            if is_same_title(reading.assignment, self._assignment) or _sorts_as(reading.name, row)
        ]
        if len(fitting) == 1:
            return Claim(name, fitting)
        keys = [f"{column} {key}" for each in readings for column, key in each.keys.items()]
        return Claim(name, [row for _, row in pairs], f"may be {listing(keys, 'or')}")

    def _claim(self, student: Student) -> Claim:
        name, keys = student
        if lms.MOODLE.key_column in self._by_key:
            key = keys.get(lms.MOODLE.key_column, "")
            if key or (not keys and _as_folder(name) in self._by_group):
                return self._in_worksheet(name, key)
        for column, key in keys.items():
            if column in self._by_key:
                rows = self._by_key[column].get(as_key(key), [])
                if column == lms.GRADESCOPE.key_column:  # the members of a group share it
                    return Claim(name, rows)
                is_own = column != lms.CANVAS.key_column or all(_sorts_as(name, it) for it in rows)
                return _one(name, rows)._replace(may_lead_group=not is_own)
        if lms.GITHUB_COLUMN in keys:  # anyone may take a classmate's login or name there
            return Claim(name, [])
        searches = [
            index.get(as_key(key), [])
            for column, key in keys.items()
            if (index := self._index_for(column, key))
        ]
        if searches:  # a namesake has other keys, so the name is no help
            return _one(name, _distinct(*searches))
        rows = self._named(name)
        if len(rows) == 1 and self._keeps_order and not _is_in_order(name, rows[0]):
            return Claim(name, rows, "the roster has that name only in another order")
        return _one(name, rows)

    def _in_worksheet(self, name: str, key: str) -> Claim:
        """Moodle numbers groups and participants apart, yet names their folders alike."""
        words = set(_words(_as_folder(name)))
        is_anonymous = as_key(name) == as_key(lms.MOODLE.key_prefix)
        numbered = self._by_key[lms.MOODLE.key_column].get(as_key(key), [])
        alone = [
            row
            for row in numbered
            if is_anonymous or set() < set(_words(_as_folder(lms.name_in(row)))) <= words
        ]
        group = self._by_group.get(_as_folder(name), [])
        if numbered and not alone and not group:
            return Claim(name, [], f"the roster does not give {key} that name")
        if not group:
            return _one(name, alone)
        if alone and alone != group:
            return Claim(name, alone + group, "both a student and a group have that name")
        kinds = {(row[lms.GROUP_COLUMN], bool(lms.unsubmitted_status(row))) for row in group}
        return Claim(name, group, "two groups have that name" if len(kinds) > 1 else "")

    def _index_for(self, column: str, key: str) -> _Index:
        """The roster's keys of the same kind."""
        if column in lms.NUMBER_COLUMNS:
            return self._by_number
        if column in lms.LOGIN_COLUMNS:
            return self._by_address if "@" in key else self._by_login
        return {}

    def _named(self, name: str) -> list[Row]:
        return self._by_name.get(_in_any_order(name), [])


def _one(name: str, rows: list[Row]) -> Claim:
    return Claim(name, rows, f"fits {len(rows)} rows" if len(rows) > 1 else "")


def _distinct(*found: list[Row]) -> list[Row]:
    return list(dict.fromkeys(row for rows in found for row in rows))


def _logins(row: Row) -> list[str]:
    keys = [as_key(row[column]) for column in lms.LOGIN_COLUMNS]
    return [*keys, *(each.partition("@")[0] for each in keys)]


def _names(row: Row) -> list[str]:
    """Under titles in another language, any cell may be the name."""
    name = lms.name_in(row)
    return [name] if name else [each.text for each in row.cells]


def _sorts_as(name: str, row: Row) -> bool:
    """Whether this is the row's name as Canvas writes it: "leepat" for "Lee, Pat"."""
    names = ("".join(row[title] for title in reversed(titles)) for titles in lms.NAME_COLUMNS)
    return letters(name) in filter(None, map(letters, names))


def _words(name: str) -> list[str]:
    """As the name is spoken: "Lee, Pat" gives pat and lee."""
    last, _, first = name.partition(",")
    return "".join(letters(each) or " " for each in as_key(f"{first} {last}")).split()


def _in_any_order(name: str) -> str:
    return " ".join(sorted(_words(name)))


def _is_in_order(name: str, row: Row) -> bool:
    return _words(name) in map(_words, _names(row))


def _as_folder(name: str) -> str:
    """The name without the characters that Moodle drops when it names a folder."""
    return as_key(re.sub(r"""&?amp;|[&<>"`|':\\/]""", "", name).replace("_", " "))
