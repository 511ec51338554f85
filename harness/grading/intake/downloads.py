"""A learning system's download, laid out as one submission for each student or group."""

import contextlib
import re
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml

from harness.diagnostics import refuse
from harness.files import DISK_FULL
from harness.grading import lms
from harness.grading.intake import archives, filenames
from harness.grading.intake.archives import Opener
from harness.grading.intake.attempts import Arrival, Calendar
from harness.grading.intake.filenames import CSV_METADATA, YAML_METADATA, Fields, Sender
from harness.grading.intake.submissions import Found, KeyReading, Student, Submission, is_source
from harness.grading.intake.unpacking import MAX_SIZE
from harness.grading.lms import Lms
from harness.grading.sheets import Sheet, letters
from harness.text import decode, encode, legible

_REPEAT_SUFFIX = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.|$)")


class _Upload(NamedTuple):
    path: str
    fields: Fields
    open: Opener


class _Receipt(NamedTuple):
    """What a system has written down about a submission, besides the names of its files."""

    students: tuple[Student, ...] = ()
    time: str = ""
    seconds_late: float | None = None
    original_names: tuple[tuple[str, str], ...] = ()  # as uploaded, and as stored


class _Download(NamedTuple):
    system: Lms
    members: dict[str, Opener]
    receipts: dict[str, _Receipt]  # by `who`
    calendar: Calendar
    wanted: str

    def lay_out(self, sender: Sender, folder: Path) -> Submission:
        uploads = self._last_attempt(sender)
        fields, problem = uploads[0].fields, ""
        receipt = self.receipts.get(fields["who"])
        folder.mkdir()
        try:
            receipt = receipt or _blackboard_receipt(uploads, sender)
            files = _original_files(uploads, receipt)
            if self.system.marks_repeats:
                files = _less_suffixes(files, self.wanted)
            for name, content in files.items():
                _write(folder, name, content)
        except (OSError, *archives.ZIP_ERRORS) as error:
            if isinstance(error, OSError) and error.errno in DISK_FULL:
                raise
            receipt, cause = receipt or _Receipt(), getattr(error, "strerror", error)
            problem = f"its files in the download cannot be read: {cause}"
        name, keys = filenames.label(fields), self._keys(fields)
        students = [Student(it.name or name, keys | it.keys) for it in receipt.students]
        students = students or [Student(name, keys)]
        readings = tuple(
            KeyReading(self._keys(each), each.get("name", ""), each.get("assignment", ""))
            for each in sender.readings
        )
        is_late = bool(receipt.seconds_late) or any("late" in each.fields for each in uploads)
        seconds_late = 0 if self.system.marks_late and not is_late else receipt.seconds_late
        time = receipt.time or self.calendar.time(fields.get("attempt", ""))
        return Submission(
            " and ".join(each.name for each in students),
            folder,
            tuple(students),
            Arrival(time, is_late, seconds_late),
            problem=problem,
            readings=readings if len(readings) > 1 and not receipt.students else (),
        )

    def _last_attempt(self, sender: Sender) -> list[_Upload]:
        last = self.calendar.last(sender.attempts, filenames.label(sender.fields))
        return [
            _Upload(path, fields, self.members[path])
            for path, fields in sender.files.items()
            if fields.get("attempt") == last
        ]

    def _keys(self, fields: Fields) -> dict[str, str]:
        column, prefix = self.system.key_column, self.system.key_prefix
        return {column: prefix + fields["id"]} if "id" in fields else {}


def read_download(path: Path, scratch: Path, wanted: str) -> Found | None:
    """Lay each student's last attempt out under `scratch`; None if this is no system's download.

    A name that the text `wanted` mentions is never taken to have gained a suffix.
    """
    with archives.members(path) as wrapped:
        members, system = _unwrapped(wrapped)
        if system is None:
            return None
        receipts = _gradescope_receipts(members)
        senders = filenames.senders(system, members)
        calendar = Calendar(stamp for each in senders for stamp in each.attempts)
        download = _Download(system, members, receipts, calendar, wanted)
        found = [download.lay_out(each, scratch / str(n)) for n, each in enumerate(senders)]
    uses = Counter(each.name.lower() for each in found)
    named = [
        each._replace(name=f"{each.name} ({sender.fields.get('id', sender.fields['who'])})")
        if uses[each.name.lower()] > 1
        else each
        for each, sender in zip(found, senders, strict=True)
    ]
    strays = filenames.tops(set(members).difference(*(each.files for each in senders)))
    note = f"Read as a download from {system.title}, with each student's last attempt."
    return Found(named, is_class=True, note=note, strays=tuple(strays))


def _unwrapped(members: dict[str, Opener]) -> tuple[dict[str, Opener], Lms | None]:
    """The files without the folders that wrap them all, and the system that named them."""
    while members:
        if system := filenames.system_of(members):
            return members, system
        tops = {name.partition("/")[0] if "/" in name else None for name in members}
        if len(tops) > 1 or None in tops:
            break
        members = {name.partition("/")[2]: opener for name, opener in members.items()}
    return members, None


def _original_files(uploads: list[_Upload], receipt: _Receipt) -> dict[str, bytes]:
    """Reading stops once the files are too large to be graded."""
    originals = {stored: original for original, stored in receipt.original_names}
    files, room = {}, MAX_SIZE + 1
    for upload in uploads:
        with upload.open() as file:
            if room and "file" in upload.fields and not upload.path.endswith("/"):
                name = originals.get(upload.path, upload.fields["file"])
                files[name] = file.read(room)
                room -= len(files[name])
    return files


def _less_suffixes(files: dict[str, bytes], wanted: str) -> dict[str, bytes]:
    """A suffix stays if the name is asked for with it, or if it tells two files apart."""
    plain = {name: _REPEAT_SUFFIX.sub("", name, count=1) for name in files}
    uses = Counter(plain.values())
    sources = [content for name, content in files.items() if is_source(Path(name))]

    def is_meant(name: str) -> bool:
        is_named = name.partition(".")[0] in wanted or any(encode(name) in it for it in sources)
        return is_named or uses[plain[name]] > 1

    return {name if is_meant(name) else plain[name]: content for name, content in files.items()}


def _write(folder: Path, name: str, content: bytes) -> None:
    parts = [each for each in PurePosixPath(name).parts if each.strip("/") not in ("", "..")]
    folder.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
    folder.joinpath(*parts).write_bytes(content)


def _blackboard_receipt(uploads: list[_Upload], sender: Sender) -> _Receipt:
    """Its first line has a name and a login. A group's name may only look like them."""
    logins = {letters(each.get("id", "")) for each in sender.readings}
    for upload in uploads:
        if "assignment" in upload.fields and "file" not in upload.fields:
            with upload.open() as file:
                text = legible(decode(file.read(MAX_SIZE)))
            names = tuple(re.findall(r"Original filename: (.+)\n\s*Filename: (.+)", text))
            person = re.match(r"[^:\n]+: (.+) \((.+)\)", text)
            if person and letters(person[2]) in logins:
                student = Student(person[1], {lms.BLACKBOARD.key_column: person[2]})
                return _Receipt((student,), original_names=names)
            return _Receipt(original_names=names)
    return _Receipt()


def _gradescope_receipts(members: dict[str, Opener]) -> dict[str, _Receipt]:
    for name, read in ((CSV_METADATA, _csv_receipts), (YAML_METADATA, _yaml_receipts)):
        if name in members:
            with contextlib.suppress(
                OSError, yaml.YAMLError, LookupError, TypeError, *archives.ZIP_ERRORS
            ):
                return read(members[name])
            tip = "download the export again, or delete that file to grade by number"
            raise refuse("bad-file", f"{name} is not as Gradescope writes it", tip=tip)
    return {}


def _yaml_receipts(opener: Opener) -> dict[str, _Receipt]:
    """The keys in Gradescope's YAML are Ruby symbols, such as `:name`."""
    with opener() as file:
        entries = dict(yaml.load(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    receipts = {}
    for who, entry in entries.items():
        people = map(dict, entry[":submitters"])
        students = (_submitter(it[":name"], it.get(":sid"), it.get(":email")) for it in people)
        receipts[who] = _Receipt(tuple(students), str(entry.get(":created_at", "")))
    return receipts


def _csv_receipts(opener: Opener) -> dict[str, _Receipt]:
    """The members of a group have a row each."""
    with opener() as file:
        sheet = Sheet(CSV_METADATA, file, [lms.GRADESCOPE.key_column])
    receipts: dict[str, _Receipt] = {}
    for row in sheet.rows:
        who = f"submission_{row[lms.GRADESCOPE.key_column]}"
        student = _submitter(lms.name_in(row), row["SID"], row["Email"])
        students = (*receipts.get(who, _Receipt()).students, student)
        receipts[who] = _Receipt(students, row["Submission Time"], lms.seconds_late(row))
    return receipts


def _submitter(name: object, number: object, email: object) -> Student:
    keys = {"SID": number, "Email": email}
    return Student(str(name), {column: str(value) for column, value in keys.items() if value})
