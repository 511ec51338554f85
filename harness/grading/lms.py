"""The file names and gradebook columns of each learning management system."""

import itertools
import re
from typing import NamedTuple

from harness.grading.sheets import Row, Sheet


class Lms(NamedTuple):
    """A file's name is a `head` and then a `path`. Their groups are all optional, but for `who`.

    A head ends at an underscore and may hold others, so a name can have several readings.
    """

    title: str
    path: str  # `who`, `id`, `name`, `late`, `attempt`, `upload`, `file`
    key_column: str  # holds `id`
    score_column: str  # a pattern for its title: `assignment`, `maximum`
    head: str = ""  # `name`, `assignment`
    key_prefix: str = ""  # stands before `id` in that column
    maximum_column: str = ""
    late_cell: tuple[str, str] | None = None  # a column, and a pattern for what it then holds
    marks_late: bool = False  # in the names of its files
    marks_repeats: bool = False  # a file name that was used before gains a suffix


_BEFORE_ATTEMPT = r"(?:(?!_attempt_\d{4}-)[^/])+"  # the student's own file name may hold another
_UNDASHED = r"(?:(?! - )[^/])"

CANVAS = Lms(
    "Canvas",
    r"(?P<late>LATE_)?(?P<who>(?:^|(?<=^LATE_))anon_[^\W_]+|(?<=_)(?P<id>\d+))_"
    r"(?:(?P<upload>[1-9]\d+)_(?P<file>[^/]+)|(?:text|link)\.html)",
    head=r"(?:(?P<name>(?:(?!LATE)[\w\x80-\U0010ffff])*)_)?",  # `\w` lacks the combining marks
    key_column="ID",
    score_column=r"(?P<assignment>.+) \(\d+\)",
    marks_late=True,
    marks_repeats=True,
)
MOODLE = Lms(
    "Moodle",
    r"(?P<who>(?P<name>[^/]+?)(?:_(?P<id>\d+))?)"  # the default group has no number
    r"_assignsubmission_(?:file(?:_?/|_)(?P<file>.+)|.*)",
    key_column="Identifier",
    key_prefix="Participant ",
    score_column="Grade",
    maximum_column="Maximum grade",
    late_cell=("Status", r"\blate\b"),
)
BLACKBOARD = Lms(
    "Blackboard",
    rf"(?P<who>(?P<id>{_BEFORE_ATTEMPT}))_attempt_(?P<attempt>\d{{4}}(?:-\d\d){{5}})"
    r"(?:_(?P<file>.+)|\.txt)",
    head=rf"(?P<assignment>{_BEFORE_ATTEMPT})_",
    key_column="Username",
    score_column=r"(?P<assignment>.+) \[Total Pts: (?:up to )?(?P<maximum>[\d.,]+).*",
)
BRIGHTSPACE = Lms(
    "Brightspace",
    r"(?:(?P<id>(?!\d+-\d+ - )[^/]*?[^\W\d][^/]*?)[ _-]+)??(?P<who>\d+-\d+) - (?P<name>[^/]+?) - "
    rf"(?P<attempt>(?={_UNDASHED}*20\d\d){_UNDASHED}{{8,30}}? \d\d?[:_.h]?\d\d{_UNDASHED}{{0,6}})"
    r"(?:/| - )(?P<file>.*)",
    key_column="Username",
    score_column=r"(?P<assignment>.+) Points Grade(?: <(?:.*Max ?Points:(?P<maximum>[\d.,]+))?.*)?",
)
GRADESCOPE = Lms(
    "Gradescope",
    r"(?P<who>submission_(?P<id>\d+))/(?P<file>.*)",
    key_column="Submission ID",
    score_column="Total Score",
    maximum_column="Max Points",
    late_cell=("Lateness (H:M:S)", "[1-9]"),
)

# Canvas's names are the least distinctive, so it loses a tie.
ALL = (MOODLE, BLACKBOARD, BRIGHTSPACE, GRADESCOPE, CANVAS)

# GitHub Classroom's exports: the roster has `identifier`, and the grades have the other titles.
GITHUB_COLUMN, REPOSITORY_COLUMN = "github_username", "student_repository_name"
IDENTIFIER_COLUMNS = ("roster_identifier", "identifier")

# What their gradebooks have in common.
LOGIN_COLUMNS = ("Username", "SIS Login ID", "Email", "Email address")
NUMBER_COLUMNS = ("SIS User ID", "Student ID", "OrgDefinedId", "SID", "ID number")
PERSONAL_COLUMNS = (*LOGIN_COLUMNS, *NUMBER_COLUMNS)
KEY_COLUMNS = (*dict.fromkeys(each.key_column for each in ALL), GITHUB_COLUMN)
NAME_COLUMNS = (
    ("Student",),
    ("Full name",),
    ("Name",),
    ("First Name", "Last Name"),
    ("FirstName", "LastName"),
)
GROUP_COLUMN = "Group"
STUDENT_COLUMNS = (*KEY_COLUMNS, *PERSONAL_COLUMNS, *itertools.chain(*NAME_COLUMNS))
NO_SCORE_COLUMNS = (*STUDENT_COLUMNS, GROUP_COLUMN, "Section", "Sections", "Status")
MAXIMUM_ROW = "Points Possible"
OTHER_ROWS = (MAXIMUM_ROW, "Manual Posting", "Muted", "Student, Test", "Test Student")
EXCUSED = "EX"
FEEDBACK_COLUMN, MODIFIED_COLUMN = "Feedback comments", "Last modified (submission)"  # Moodle's
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}

# Moodle's statuses, which end at " - ". Its worksheet is in the teacher's language.
_UNSUBMITTED = re.compile(
    r"(?:No submission|Reopened|(?:Draft|Borrador|Brouillon|Entwurf|Kladwerk|下書き|草稿|مسودة)"
    r" ?[(\uff08].*)(?: - .*)?"
)


def is_from_classroom(sheet: Sheet) -> bool:
    return sheet.has(GITHUB_COLUMN) and any(map(sheet.has, IDENTIFIER_COLUMNS))


def name_in(row: Row) -> str:
    names = (" ".join(row[title] for title in titles).strip() for titles in NAME_COLUMNS)
    return next(filter(None, names), "")


def is_late(row: Row) -> bool:
    cells = filter(None, (system.late_cell for system in ALL))
    return any(re.search(pattern, row[column]) for column, pattern in cells)


def seconds_late(row: Row) -> float | None:
    """By the system's own deadline. None if the row does not tell."""
    if clock := re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d)", row["Lateness (H:M:S)"]):
        return 3_600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])
    if not is_late(row):
        return 0 if is_submitted(row) else None
    spans = re.findall(rf"(\d{{1,9}}) ({'|'.join(_SECONDS)})", row["Status"].partition(" late")[0])
    # Moodle drops the smaller units, so "1 day" is somewhat more than a day.
    return sum(int(n) * _SECONDS[unit] for n, unit in spans) + 0.5 if spans else None


def is_submitted(row: Row) -> bool:
    return row["Status"].startswith("Submitted")


def has_extension(row: Row) -> bool:
    return "Extension granted" in row["Status"]


def unsubmitted_status(row: Row) -> str:
    """Moodle's download has work that was never handed in, and only its worksheet tells."""
    cells = [row["Status"]] if row["Status"] else [each.text for each in row.cells]
    return next(filter(_UNSUBMITTED.fullmatch, cells), "")
