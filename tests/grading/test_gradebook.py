"""From the grades, and a person's decisions, back into a course's gradebook."""

import csv
import io
import random
from pathlib import Path

import pytest

from harness.diagnostics import Refusal
from harness.grading.gradebook.roster import Roster
from harness.grading.intake.submissions import Student, Submission
from harness.grading.scores import FAILED, PASSED, Grade, Score
from harness.grading.sheets import Sheet

# The keys of the download, and a gradebook with {} for the score.
GRADEBOOKS = {
    "canvas": (
        {"ID": "7"},
        "Student,ID,Quiz (4),Lab 4 (5),Final Score\n,,,Manual Posting,\n"
        "  Points Possible,,5,10.00,\n"
        '"Doe, Jo",70,,,\n"Lee, Pat",7,1.00,{},9\n"Student, Test",9,,,\n',
    ),
    "moodle": (
        {"Identifier": "Participant 7"},
        '\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade"\n'
        '"Participant 7","Pat Lee","Submitted - 2 hours late",{},10.00\n'
        '"Participant 17","Jo Doe","No submission",,10.00\n',
    ),
    "blackboard": (
        {"Username": "pl1"},
        '"Last Name"\t"First Name"\t"Username"\t"Lab 4 [Total Pts: 10 Score] |55"\r\n'
        '"Lee"\t"Pat"\t"PL1"\t"{}"\r\n"Doe"\t"Jo"\t"jd2"\t""\r\n',
    ),
    "brightspace": (
        {},
        "OrgDefinedId,Last Name,First Name,Lab 4 Points Grade <Numeric MaxPoints:10>,"
        "End-of-Line Indicator\n#01,Lee,Pat,{},#\n#02,Doe,Jo,,#\n",
    ),
    "gradescope": (
        {"Submission ID": "7", "SID": "01"},
        "Name,SID,Total Score,Max Points,Submission ID,Lateness (H:M:S)\n"
        "Pat Lee,01,{},10.0,7,02:00:00\nJo Doe,02,,10.0\n",
    ),
    "gradescope's download in canvas": (
        {"Submission ID": "7", "SID": "01"},
        "Student,ID,SIS User ID,Lab 4 (5)\nPoints Possible,,,10\nPL,8,1,{}\nJo Doe,7,2,\n",
    ),
}


def handed_in(name, *students):
    return Submission(name, Path(), tuple(Student(*each) for each in students))


def graded(name, points=7.5, state=PASSED):
    return Grade(name, (Score("It works", points, state),))


@pytest.mark.parametrize("system", GRADEBOOKS)
def test_each_gradebook_comes_back_with_one_cell_filled(system, write):
    keys, text = GRADEBOOKS[system]
    encoding = "utf-16" if system == "blackboard" else "utf-8"
    path = write("roster.csv", text.format("").encode(encoding))
    roster = Roster(path, None, "lab4", [handed_in("it", ("Pat Lee", keys))])
    assert roster.fill([Grade("it", (Score("It works", 4, FAILED, partial=3),))]) == 1
    assert roster.content() == text.format("7.5").encode(encoding)
    assert (roster.maximum, roster.unmatched, len(roster.absent)) == (10, [], 1)
    assert roster.standings()["it"].is_late == (system in ("moodle", "gradescope"))


@pytest.mark.parametrize(
    ("text", "work", "unmatched"),
    [
        (  # the number of a Moodle group is no participant's
            "Identifier,Group,Grade\nParticipant 1,Red,{0}\nParticipant 7,Blue,\n"
            "Participant 2,Red,{0}",
            [handed_in("Red", ("Red", {"Identifier": "Participant 7"}))],
            [],
        ),
        (  # each member of a group is looked for
            "Name,Email,Grade\nA,a@x.edu,{0}\nB,b@x.edu,{0}\n",
            [handed_in("it", *((it, {"Email": f"{it}@x.edu"}) for it in "abc"))],
            ["c in it"],
        ),
        ("Student,ID,Grade\nA,7.0,{}\n", [handed_in("it", ("b", {"ID": "7"}))], []),
        ("Name,Email,Grade\nPat Lee,pl1@x.edu,{}\n", [handed_in("pl1")], []),
        ("Name,Grade\nPat Lee,\nPat Lee,\n", [handed_in("Pat Lee")], ["Pat Lee"]),
        (
            "Name,Grade\nPat Lee,\n",
            [handed_in("pat_lee"), handed_in("lee-pat")],
            ["pat_lee", "lee-pat"],
        ),
        ("Name,Grade\nPat Lee,\n", [handed_in("---")], ["---"]),
        ("Name,Grade\nPat Lee,EX\n", [handed_in("Pat Lee")], []),
        ("Nom,Courriel,Grade\nPat Lee,p@x.fr,{}\n", [handed_in("Pat Lee")], []),
    ],
)
def test_only_a_certain_row_is_filled(write, text, work, unmatched):
    roster = Roster(write("roster.csv", text.format("")), None, "lab", work)
    roster.fill(graded(each.name) for each in work)
    assert roster.content().decode() == text.format("7.5")
    assert [each.name for each in roster.unmatched] == unmatched


def test_a_doubtful_column_is_asked_for(write):
    path = write("roster.csv", "Student,Quiz (4),Lab 4: Loops (5)\nA,,\n")
    with pytest.raises(Refusal, match=r'--column with "Quiz \(4\)" or "Lab 4: Loops \(5\)"'):
        Roster(path, None, "lab4", [])
    assert Roster(path, "lab 4: loops", "lab4", []).column.position == 2


def test_a_sheet_is_read_as_written_and_one_cell_changes():
    chance = random.Random(1)
    for _ in range(200):
        delimiter, encoding = (
            chance.choice(",;\t"),
            chance.choice(["utf-8-sig", "utf-16", "cp1252"]),
        )
        rows = [["a", "b", "c"]]
        rows += [
            [f"x{''.join(chance.choices(',;é ' + chr(34) + chr(10), k=3))}y"] * 3 for _ in "12"
        ]
        style = {"delimiter": delimiter, "lineterminator": chance.choice(["\n", "\r\n"])}

        def saved(rows=rows, style=style, encoding=encoding):
            text = io.StringIO()
            csv.writer(text, quoting=csv.QUOTE_ALL, **style).writerows(rows)
            return text.getvalue().encode(encoding)

        sheet = Sheet("s.csv", io.BytesIO(saved()), ["a"])
        assert [[cell.text for cell in row.cells] for row in sheet.rows] == rows[1:]
        sheet.set_number(sheet.rows[0], 2, "7")
        rows[1][2] = "7"
        assert sheet.content() == saved()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a;b\nx;", "a;b\nx;7,5"),
        ("a;b\nx;\ny;1.00", "a;b\nx;7.5\ny;1.00"),
        ('a,b\nx,\ny,"1,00"', 'a,b\nx,"7,5"\ny,"1,00"'),
        ("sep=;\r\nGrades, autumn\r\n\r\na;b\r\nx", "sep=;\r\nGrades, autumn\r\n\r\na;b\r\nx;7,5"),
    ],
)
def test_a_number_is_written_as_the_sheet_writes_them(before, after):
    sheet = Sheet("s.csv", io.BytesIO(before.encode()), ["a"])
    sheet.set_number(sheet.rows[0], 1, "7.5")
    assert sheet.content().decode() == after


def test_the_round_trip_with_a_persons_decisions(grade, write, tmp_path):
    tests = """import pytest
@pytest.mark.points(6)
def test_status(asm, submission):
    assert asm.run(submission).status == 0
@pytest.mark.points(4)
def test_style(submission, review):
    "Style"
    review("by a person")
"""
    for name in ("a_1_501_lab.asm", "b_LATE_2_502_lab.asm", "stranger_9_503_lab.asm"):
        write(f"class/{name}", "main: li $v0, 10\nsyscall\n")
    roster, out = tmp_path / "roster.csv", tmp_path / "out"
    before = "\ufeffStudent,ID,Quiz (4),Lab (5)\r\n  Points Possible,,5,10\r\n"
    before += '"A, É",1,2,{}\r\nB,2,,{}\r\nC,3,,'
    roster.write_bytes(before.format("", "").encode())
    words = [write("asg/test_lab.py", tests), tmp_path / "class", "--output", out]
    words += ["--roster", roster]
    done = grade(*words, as_json=False)
    assert "roster: stranger" in done.stderr and "No submission: C" in done.stderr
    assert (out / "gradebook.csv").read_bytes() == roster.read_bytes()
    assert (out / "adjust.csv").read_text().splitlines()[1] == "a,Style,,"

    decisions = "submission;item;points;comment\nb;style;2,5;<terse>\nb;;-1;late\n"
    (out / "adjust.csv").write_text(decisions)
    done = grade(*words, "--adjust", out / "adjust.csv", as_json=False)
    assert "mean 7.5, 2 to review" in done.stdout and "Late." in done.stdout
    assert (out / "gradebook.csv").read_bytes() == before.format("", "7.5").encode()
    assert "&lt;terse&gt;" in (out / "students" / "b.html").read_text()
    assert (out / "adjust.csv").read_text() == decisions
    assert 'has 1 score under "Lab (5)"' in done.stderr
    assert (out / "grades.csv").read_text().splitlines()[2] == "b,7.5,10,no,6,2.5,yes,"
