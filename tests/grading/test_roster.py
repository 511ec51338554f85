"""The right score in the right cell: columns, scaling, and classes with awkward names."""

import csv
import io
import itertools
import random
import re
import unicodedata
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest

from harness.diagnostics import Refusal
from harness.grading.gradebook.owners import read_owners
from harness.grading.gradebook.roster import Roster
from harness.grading.intake.downloads import read_download
from harness.grading.intake.submissions import Student, Submission
from harness.grading.scores import FAILED, LEFT_OUT, PASSED, Grade, Score

NAMES = ["Pat", "Lee", "O'Neil", "ONeil", "İpek", "Peña", "Pena", "de_la", "Ann - Marie", "किरण"]
NAMES += ["Late", "李", "Jo_7"]
LOGINS = ["a", "b", "a_b", "b_a", "4_a", "a_b_a", "7", "a.b", "attempt", "é_a"]
GROUPS = ["team", "team_7", "Team_11", "lab_12", "A/B", "AB", "Red", "7", "anon", "Pat Lee"]
FILES = ["lab.s", "2025_lab.s", "11_12_lab.s", "a - b.s", "x_a_attempt_2024-01-01-10-00-00_lab.s"]
DATES = ["%b %-d, %Y %-I%M %p", "%-d %B, %Y %-I_%M %p", "%d-%m-%Y %H%M", "%m-%d-%Y %-I:%M %p"]
DATES += ["%Y-%m-%d %H_%M"]
OLD = "99"  # the content of an earlier attempt


class Person(NamedTuple):
    first: str
    last: str
    login: str
    id: int
    group: str  # empty where the work is not in groups
    work: str  # the content of their file, which is also its score; empty if they handed in none


def a_class(chance, *, in_groups):
    size = 6
    groups = chance.choices(chance.sample(GROUPS, 4), k=size) if in_groups else [""] * size
    work, people = {}, []
    for n, (login, id_, group) in enumerate(
        zip(chance.sample(LOGINS, size), chance.sample(range(7, 15), size), groups, strict=True)
    ):
        content = work.setdefault(group or n, str(n + 1) if n == 0 or chance.random() < 0.8 else "")
        people.append(Person(*chance.choices(NAMES, k=2), login, id_, group, content))
    return people


def senders(people):
    return {each.work: each for each in people if each.work}.values()


def canvas(chance, people):
    files, uploads = {}, itertools.count(chance.choice([10, 500]))
    for each in senders(people):
        name = re.sub(r"_(\d+)_", r"\1", each.group or f"{each.last}, {each.first}").lower()
        name = re.sub(r"[ ,'/-]", "", name) + chance.choice(["", "_LATE"])
        for file in chance.sample(FILES, chance.choice([1, 2])):
            files[f"{name}_{each.id}_{next(uploads)}_{file}"] = each.work
    rows = [[f"{it.last}, {it.first}", it.id, ""] for it in people]
    return files, ["Student", "ID", "Lab 4 (5)"], rows


def moodle(chance, people):
    files, numbers = {}, chance.sample(range(7, 15), 8)
    default = chance.choice([each.group for each in people]) or None
    for each in senders(people):
        name = re.sub("['/]", "", each.group or f"{each.first} {each.last}").replace("_", " ")
        owner = f"{name}_{numbers.pop() if each.group else each.id}"
        owner = "Default group" if each.group == default else owner
        ending = chance.choice(["/", "_/", "_"])
        files[f"{owner}_assignsubmission_file{ending}{chance.choice(FILES)}"] = each.work
    header = ["Identifier", "Full name", "Status", "Group", "Grade"]
    rows = [
        [
            f"Participant {it.id}",
            f"{it.first} {it.last}",
            "Submitted for grading" if it.work else "No submission",
            "Default group" if it.group == default else it.group,
            "",
        ]
        for it in people
    ]
    return files, header, rows


def blackboard(chance, people):
    files, title = {}, chance.choice(["Lab 4", "Lab_4", "Lab_4_a", "An_old_title"])
    for each in senders(people):
        stem = f"{title}_{each.login}_attempt_2025-09-"
        files[f"{stem}01-23-00-00_lab.s"] = OLD
        files[f"{stem}02-09-00-00_{chance.choice(FILES)}"] = each.work
        if chance.random() < 0.3:
            files[f"{stem}02-09-00-00.txt"] = f"Name: {each.first} {each.last} ({each.login})\n"
    column = f"{title.replace('An_old_title', 'Lab 4')} [Total Pts: 100 Score] |5"
    rows = [[it.last, it.first, it.login, ""] for it in people]
    return files, ["Last Name", "First Name", "Username", column], rows


def brightspace(chance, people):
    files, form, has_logins = {}, chance.choice(DATES), chance.random() < 0.5
    for each in senders(people):
        first = datetime(2025, 9, 28) + timedelta(minutes=chance.randrange(2000))
        for time, work in (
            (first, OLD),
            (first + timedelta(hours=chance.randint(1, 99)), each.work),
        ):
            login = f"u{each.login} - " if has_logins else ""
            stem = f"{login}{each.id}-904 - {each.first} {each.last} - {time.strftime(form)}"
            files[stem + chance.choice(["/", " - "]) + chance.choice(FILES)] = work
    column = "Lab 4 Points Grade <Numeric MaxPoints:100>"
    rows = [[f"#u{it.login}", it.last, it.first, ""] for it in people]
    return files, ["Username", "Last Name", "First Name", column], rows


def gradescope(chance, people):
    """Its download, with Canvas's roster."""
    files = {f"submission_{it.work}/{chance.choice(FILES)}": it.work for it in senders(people)}
    metadata = [[it.first, it.last, it.id, it.work] for it in people if it.work]
    header = ["First Name", "Last Name", "SID", "Submission ID"]
    files["submission_metadata.csv"] = as_csv([header, *metadata])
    rows = [[f"{it.last}, {it.first}", 21 - it.id, it.id, it.login, ""] for it in people]
    return files, ["Student", "ID", "SIS User ID", "SIS Login ID", "Lab 4 (5)"], rows


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def marked(submission):
    """Out of 100, by the number that its files hold."""
    (points,) = {each.read_text() for each in submission.path.iterdir()}
    return Grade(submission.name, (Score("It works", 100, FAILED, partial=int(points)),))


@pytest.mark.parametrize("system", [canvas, moodle, blackboard, brightspace, gradescope])
def test_every_score_reaches_its_owner_or_nobody(system, write, zipped, tmp_path_factory):
    reached = due = 0
    for seed in range(120):
        chance = random.Random(seed)
        in_groups = system in (canvas, moodle, gradescope) and seed % 2
        people = a_class(chance, in_groups=in_groups)
        files, header, rows = system(chance, people)
        form = chance.choice(["NFC", "NFD"])
        path = write(
            "all.zip", zipped({unicodedata.normalize(form, it): files[it] for it in files})
        )
        work = read_download(path, tmp_path_factory.mktemp("work"), "lab").submissions
        assert len(work) == len(senders(people)), seed

        # Someone has left the course. Nothing tells them from a namesake who handed in nothing.
        gone = chance.randrange(len(people))
        if sum(it[:2] == people[gone][:2] for it in people) == 1:
            del people[gone], rows[gone]
        roster = Roster(write("roster.csv", as_csv([header, *rows])), header[-1], "lab4", work)
        roster.fill(map(marked, work))
        cells = [row[-1] for row in csv.reader(io.StringIO(roster.content().decode()))][1:]
        for person, cell in zip(people, cells, strict=True):
            assert cell in ("", person.work), (seed, person, sorted(files))
        missed = {each.work for each in people} - {"", *cells}
        assert len(missed) <= len(roster.unmatched) or (system is canvas and in_groups), seed
        due += len({each.work for each in people} - {""})
        reached += len(set(cells) - {""})
    assert reached > 0.75 * due


@pytest.fixture
def joined(write, zipped, tmp_path_factory):
    """The roster and its last column, where each file holds its own score."""

    def joined(files, text, owners=None, title=None):
        work = read_download(write("all.zip", zipped(files)), tmp_path_factory.mktemp("work"), "")
        owners = owners and write("owners.csv", f"submission,student\n{owners}\n")
        owners = read_owners(owners, work.submissions) if owners else ()
        roster = Roster(write("roster.csv", text), title, "lab4", work.submissions, owners)
        roster.fill(map(marked, work.submissions))
        return roster, [it.split(",")[-1] for it in roster.content().decode().splitlines()[1:]]

    return joined


CANVAS = 'Student,ID,SIS Login ID,Lab 4 (5)\n"Lee, Pat",1001,pl,\n"Doe, Jo",7,jd,\nB,501,b,\n'
TEAM = {"team_7_1001_501_lab.s": "8"}


def test_a_name_with_two_readings_waits_for_a_person(joined):
    roster, cells = joined(TEAM, CANVAS)
    assert (cells, roster.absent) == (["", "", ""], ["B"])
    assert [(it.name, it.doubt) for it in roster.unmatched] == [("team", "may be ID 7 or ID 1001")]
    roster, cells = joined(TEAM, CANVAS, "team,1001\nTeam,B")
    assert (cells, roster.unmatched) == (["8", "", "8"], [])
    assert roster.keys_of("team") == {"1001", "pl", "501", "b"}


def test_files_that_may_be_two_groups_are_given_to_neither(joined):
    assert joined(TEAM | {"team_7_502_lab.s": "8"}, CANVAS)[1] == ["", "", ""]


@pytest.mark.parametrize(
    "names", [["leepat_1001_501_2025_lab.s"], ["team_7_1001_501_a.s", "team_7_1001_502_b.s"]]
)
def test_the_roster_or_another_file_can_settle_a_reading(joined, names):
    roster, cells = joined(dict.fromkeys(names, "8"), CANVAS)
    assert (cells, roster.may_have_groups) == (["8", "", ""], len(names) > 1)


@pytest.mark.parametrize(
    ("owners", "words"),
    [
        ("teem,pl", 'row 2 of owners.csv names "teem".*did you mean "team"'),
        ("team,zz", "fits no rows"),
        ("team,", "fits no rows"),
        ("team,pl\nb,1001", "row 3 .* a second submission"),
    ],
)
def test_a_doubtful_owner_is_refused(joined, owners, words):
    with pytest.raises(Refusal, match=f"(?s){words}"):
        joined(TEAM | {"b_501_600_lab.s": "1"}, CANVAS, owners)


def test_a_moodle_groups_number_is_no_participants(joined):
    text = "Identifier,Full name,Grade\nParticipant 7,Pat Lee,\n"
    assert joined({"Red_7_assignsubmission_file/a.s": "8"}, text)[1] == [""]
    assert joined({"Participant_7_assignsubmission_file/a.s": "8"}, text)[1] == ["8"]


@pytest.mark.parametrize(
    ("title", "status", "waits"),
    [
        ("Status", "Draft (not submitted) - 2 hours late", True),
        ("Status", "Reopened", True),
        ("Statut", "Brouillon (non remis)", True),
        ("Status", "Submitted for grading - Graded", False),
    ],
)
def test_a_draft_waits(joined, title, status, waits):
    text = f"Identifier,Full name,{title},Grade\nParticipant 7,A B,{status},\n"
    roster, _ = joined({"A B_7_assignsubmission_file/a.s": "8"}, text)
    assert (status in roster.standings()["A B"].reason_to_wait) == waits


def test_attempts_in_no_certain_order_are_refused(joined):
    files = {f"7-9 - A B - {day}-2025 803 PM/a.s": "8" for day in ("02-10", "10-02")}
    with pytest.raises(Refusal, match="cannot tell which is A B's last attempt"):
        joined(files, "Name,Lab 4\nA B,\n")
    assert joined({"7-9 - A B - 5 déc. 2025 20h03/a.s": "8"}, "Name,Lab 4\nA B,\n")[1] == ["8"]


def one_student(write, text, title=None, keys=None):
    students = (Student("A", keys),) if keys else ()
    return Roster(write("roster.csv", text), title, "lab11", [Submission("A", Path(), students)])


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Student,Lab 3 (5)\nA,\n", None),
        ("Student,Lab 1.1 (5)\nA,\n", None),
        ("Name,Grade\nA,7\n", None),
        ("Name,Quiz,Grade\nA,7,\n", None),
        ("Identifier,Full name,Grade\nParticipant 1,A,\n", None),
        ("Identifier,Full name,Grade\nParticipant 1,A,\n", {"Identifier": "Participant 2"}),
        ("Name,Submission ID,Total Score\nA,1,\n", {"Submission ID": "2"}),
    ],
)
def test_a_column_that_may_be_another_assignments_must_be_asked_for(write, text, keys):
    title = text.splitlines()[0].split(",")[-1]
    with pytest.raises(Refusal, match=re.escape(f'--column with "{title}"')):
        one_student(write, text, keys=keys)
    assert one_student(write, text, title, keys).column.title == title


@pytest.mark.parametrize(
    ("maximum", "scores", "cell"),
    [
        ("10", [(8, PASSED), (2, LEFT_OUT)], "10"),
        ("", [(8, PASSED), (2, LEFT_OUT)], "10"),
        ("100", [(1, PASSED), (2, FAILED)], "33.33"),
        ('"1,000.00"', [(1, PASSED), (1, FAILED)], "500"),
        ("10", [(10, LEFT_OUT)], ""),
    ],
)
def test_a_score_is_scaled_to_the_column(write, maximum, scores, cell):
    roster = one_student(write, f"Student,Lab 11 (5)\nPoints Possible,{maximum}\nA,")
    roster.fill([Grade("A", tuple(Score("An item", *each) for each in scores))])
    assert roster.content().decode().endswith(f"\nA,{cell}")


def test_a_column_about_the_student_is_no_assignments(write):
    path = write("roster.csv", "Student,Section,Lab 3 (5)\nA,1,\n")
    with pytest.raises(Refusal, match="cannot tell which column"):
        Roster(path, None, "section", [])


def test_a_maximum_is_never_guessed(write):
    with pytest.raises(Refusal, match=r'maximum of .* is "1,000"'):
        one_student(write, 'Student,Lab 11 (5)\nPoints Possible,"1,000"\nA,')
    text = 'ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in1,A,,"100,00"\n'
    assert one_student(write, text, "Bewertung", {"Identifier": "Participant 1"}).maximum == 100
