"""How each learning management system names its downloads and lays out its gradebook."""

import re
from typing import NamedTuple

from harness.grading.sheets import Row


class Lms(NamedTuple):
    """The patterns' groups are all optional, but for `who` in `path`."""

    title: str
    path: str  # of a file in the download: `who`, `id`, `name`, `late`, `attempt`, `upload`, `file`
    key_column: str  # holds `id`
    score_column: str  # a pattern for its title: `assignment`, `maximum`
    key_prefix: str = ""  # stands before `id` in that column
    maximum_column: str = ""
    late_cell: tuple[str, str] | None = None  # a column, and a pattern for what it then holds
    time_format: str = ""  # of `attempt`, with a space for any punctuation
    marks_repeats: bool = False  # a file name that was used before gains a suffix


CANVAS = Lms(
    "Canvas",
    r"(?:(?P<name>\w+?)_)??(?P<late>LATE_)?(?P<who>anon_[^\W_]+|(?<=_)(?P<id>\d+))_"
    r"(?:(?P<upload>[1-9]\d+)_(?P<file>[^/]+)|(?:text|link)\.html)",
    key_column="ID",
    score_column=r"(?P<assignment>.+) \(\d+\)",
    marks_repeats=True,
)
MOODLE = Lms(
    "Moodle",
    r"(?P<who>(?P<name>[^/]+?)_(?P<id>\d+))_assignsubmission_(?:file(?:_?/|_)(?P<file>.+)|.*)",
    key_column="Identifier",
    key_prefix="Participant ",
    score_column="Grade",
    maximum_column="Maximum grade",
    late_cell=("Status", r"\blate\b"),
)
BLACKBOARD = Lms(
    "Blackboard",
    r"(?P<who>[^/]+_(?P<id>[^_/]+))_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
    key_column="Username",
    score_column=r"(?P<assignment>.+) \[Total Pts: (?:up to )?(?P<maximum>[\d.,]+).*",
    time_format="%Y %m %d %H %M %S",
)
BRIGHTSPACE = Lms(
    "Brightspace",
    r"(?:(?P<id>[^/]*?[^\W\d][^/]*?)[ _-]+)??(?P<who>\d+-\d+) - (?P<name>[^/]+?) - "
    r"(?P<attempt>\w{3} \d\d?, \d{4} \d\d?[:_]?\d\d [AP]M)(?:/| - )(?P<file>.*)",
    key_column="Username",
    score_column=r"(?P<assignment>.+) Points Grade(?: <(?:.*MaxPoints:(?P<maximum>[\d.,]+))?.*)?",
    time_format="%b %d %Y %I %M %p",
)
GRADESCOPE = Lms(
    "Gradescope",
    r"(?P<who>submission_(?P<id>\d+))/(?P<file>.*)",
    key_column="Submission ID",
    score_column="Total Score",
    maximum_column="Max Points",
    late_cell=("Lateness (H:M:S)", "[1-9]"),
)

# Canvas's names are the least distinctive, so it is tried last.
ALL = (MOODLE, BLACKBOARD, BRIGHTSPACE, GRADESCOPE, CANVAS)

# What their gradebooks have in common.
LOGIN_COLUMNS = ("Username", "SIS Login ID", "Email", "Email address")
NUMBER_COLUMNS = ("SIS User ID", "Student ID", "OrgDefinedId", "SID", "ID number")
NAME_COLUMNS = (
    ("Student",),
    ("Full name",),
    ("Name",),
    ("First Name", "Last Name"),
    ("FirstName", "LastName"),
)
GROUP_COLUMN = "Group"
MAXIMUM_ROW = "Points Possible"
OTHER_ROWS = (MAXIMUM_ROW, "Manual Posting", "Muted", "Student, Test", "Test Student")
EXCUSED = "EX"


def name_in(row: Row) -> str:
    names = (" ".join(row[title] for title in titles).strip() for titles in NAME_COLUMNS)
    return next(filter(None, names), "")


def is_late(row: Row) -> bool:
    cells = filter(None, (system.late_cell for system in ALL))
    return any(re.search(pattern, row[column]) for column, pattern in cells)


def unsubmitted_status(row: Row) -> str:
    """Moodle's download has work that was never handed in, and only its worksheet tells."""
    return row["Status"] if re.match("Draft|No submission|Reopened", row["Status"]) else ""
