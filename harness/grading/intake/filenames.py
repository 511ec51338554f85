"""The names of the files in a download: which system wrote them, and whose they may be."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from harness.grading import lms
from harness.grading.lms import Lms

YAML_METADATA, CSV_METADATA = "submission_metadata.yml", "submission_metadata.csv"
_GENERATED = ("index.html", YAML_METADATA, CSV_METADATA)

Fields = dict[str, str]  # the groups of a system's patterns that matched
_Files = dict[str, Fields]  # by path
_Owner = tuple[str, str]  # a head and a `who`
_Readings = dict[_Owner, Fields]  # of one path


class Sender(NamedTuple):
    """One student's or group's files, under each reading that fits them all.

    The reading with the shortest label is first. It serves for all but choosing a roster's row.
    """

    choices: list[_Files]
    rivals: list[Fields]  # readings that fit only some of the files

    @property
    def files(self) -> _Files:
        return self.choices[0]

    @property
    def readings(self) -> list[Fields]:
        return [*map(_any_of, self.choices), *self.rivals]

    @property
    def fields(self) -> Fields:
        return self.readings[0]

    @property
    def attempts(self) -> set[str]:
        return {each["attempt"] for each in self.files.values() if "attempt" in each}


def system_of(paths: Collection[str]) -> Lms | None:
    """The system whose patterns fit the most top-level names, if that is over half."""
    best, most = None, len(tops(paths)) // 2
    for system in lms.ALL:
        found = senders(system, paths)
        fitting = len(tops(path for each in found for path in each.files))
        if fitting > most and _is_plausible(found):
            best, most = system, fitting
    return best


def senders(system: Lms, paths: Iterable[str]) -> list[Sender]:
    grouped: dict[_Owner, dict[str, _Readings]] = {}
    for path in sorted(paths):
        if readings := _readings(system, path):
            grouped.setdefault(next(iter(readings)), {})[path] = readings
    return _of_one_assignment(list(map(_sender, grouped.values())))


def _sender(readings: dict[str, _Readings]) -> Sender:
    owners: dict[_Owner, _Files] = {}
    for path, theirs in readings.items():
        for owner, fields in theirs.items():
            owners.setdefault(owner, {})[path] = fields
    whole = [files for files in owners.values() if len(files) == len(readings)]
    rivals = [_any_of(files) for files in owners.values() if len(files) < len(readings)]
    return Sender([each for each in whole if _is_consistent([each])] or whole, rivals)


def label(fields: Fields) -> str:
    return fields.get("name") or fields["who"]


def tops(paths: Iterable[str]) -> list[str]:
    return sorted({each.partition("/")[0] for each in paths}.difference(_GENERATED))


def _readings(system: Lms, path: str) -> _Readings:
    head, rest = re.compile(system.head), re.compile(system.path)
    cuts = [0, *(each.end() for each in re.finditer("_", path))] if system.head else [0]
    found = {}
    for cut in cuts:
        if (after := rest.fullmatch(path, cut)) and (before := head.fullmatch(path, 0, cut)):
            groups = before.groupdict() | after.groupdict()
            found[before[0], after["who"]] = {key: text for key, text in groups.items() if text}
    return dict(sorted(found.items(), key=lambda it: len(label(it[1]))))


def _of_one_assignment(found: list[Sender]) -> list[Sender]:
    """Where names open with the assignment's title, all open with the same."""
    titles = [{each.get("assignment") for each in sender.readings} for sender in found]
    shared = set.intersection(*titles) if titles else set()
    if not shared:
        return found
    return [
        each._replace(
            choices=[it for it in each.choices if _any_of(it).get("assignment") in shared]
        )
        for each in found
    ]


def _any_of(files: _Files) -> Fields:
    return next(iter(files.values()))


def _is_plausible(found: list[Sender]) -> bool:
    """Names with dates or other numbers in them can look like Canvas's."""
    if certain := [each.files for each in found if len(each.choices) == 1]:
        return _is_consistent(certain)
    return any(_is_consistent([each.choices[end] for each in found]) for end in (0, -1))


def _is_consistent(choices: list[_Files]) -> bool:
    """Whether an upload's number stands for one file, and a student's for one name."""
    uploads = [each for files in choices for each in files.values() if "upload" in each]
    for number, meaning in (("upload", "file"), ("who", "name")):
        pairs = {(each[number], each.get(meaning)) for each in uploads}
        if len(dict(pairs)) < len(pairs):
            return False
    return True
