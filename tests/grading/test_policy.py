"""A course's rules for late and missing work, and the feedback in Moodle's worksheet."""

import csv
import io
import json

import pytest

from harness.diagnostics import Refusal
from harness.grading import lms
from harness.grading.gradebook.decisions import Decisions
from harness.grading.gradebook.policy import Policy
from harness.grading.gradebook.roster import Roster
from harness.grading.intake.attempts import Arrival
from harness.grading.intake.submissions import Student, Submission
from harness.grading.scores import FAILED, PASSED, Grade, Score
from harness.grading.sheets import Sheet

DUE = "2025-09-05 23:59"
GRADE = Grade("pat", (Score("Runs", 16, PASSED), Score("Style", 4, FAILED, "a <b>", partial=2)))
MARKED_LATE = Arrival(is_late=True)


def outcome(due, late, arrival, adjust=None):
    decisions = Decisions()
    decisions.policy = Policy().updated(due, late, None)
    if adjust:
        decisions.read(adjust, {"pat": ()}, is_named=True)
    grade = decisions.apply(GRADE, decisions.policy.judge({"pat": arrival})["pat"])
    return None if grade.needs_review else grade.earned


@pytest.mark.parametrize(
    ("due", "late", "arrival", "earned"),
    [
        (DUE, "10%/day", Arrival("2025-09-05 23:59:59"), 18),
        (DUE, "10%/day", Arrival("2025-09-06 00:00:00"), 16),
        (DUE, "10%/day", Arrival("2025-09-06 23:59:00"), 16),
        (DUE, "10%/day", Arrival("2025-09-07 00:00:00"), 14),
        (DUE, "10%/day", Arrival("2026-09-07 00:00:00"), 0),
        (DUE, "10%", Arrival("2025-09-09 00:00:00"), 16),
        (DUE, "0,5 / hour", Arrival("2025-09-06 02:30:00"), 16.5),
        (f"{DUE} -04:00", "10%", Arrival("2025-09-06 03:59:11.5 Z"), 18),
        ("2025-09-05T23:59Z", "10%", Arrival("2025-09-05 17:00:00 -0700"), 16),
        (DUE, "10%", Arrival("2025-09-05 10:00:00", True, 60), 18),
        (None, "10%", MARKED_LATE, 16),
        (DUE, "10%/day", MARKED_LATE, None),
        (None, "10%/day", Arrival(seconds_late=0), 18),
    ],
)
def test_lateness_costs_a_share_of_the_maximum(due, late, arrival, earned):
    assert outcome(due, late, arrival) == earned


@pytest.mark.parametrize(
    ("due", "late", "time", "message"),
    [
        (DUE, "10%", "2025-09-06 03:59:11 Z", "names no zone"),
        (f"{DUE}Z", "10%", "2025-09-06 03:59:11", "names a zone"),
        ("2025-09-05", "10%", "", "a date and a time"),
        ("2025-13-05 10:00", "10%", "", "a date and a time"),
        (DUE, "ten", "", "cannot read"),
        (None, "10%", "2025-09-06 03:59:11", "needs --due"),
        (DUE, "10%", "", "nothing tells when"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_refused(due, late, time, message):
    with pytest.raises(Refusal, match=message):
        outcome(due, late, Arrival(time))


@pytest.mark.parametrize(
    ("rows", "earned"),
    [
        ("pat,late,0,", 18),
        ("pat,,0,Was ill", 18),
        ("pat,,-5%,One day late", 17),
        ("pat,,-1,No name", None),
        ("pat,,,Extension", None),
        ("pat,,-1,No name\npat,Late,-10%,", 15),
        ("pat,Style,4,", 16),
        ("pat,,1,Neat", 15),
    ],
)
def test_a_persons_decision_wins(write, rows, earned):
    adjust = write("adjust.csv", f"submission,item,points,comment\n{rows}\n")
    assert outcome(None, "20%", MARKED_LATE, adjust) == earned


@pytest.mark.parametrize(
    ("late", "rows", "remarks"),
    [
        ("5%", "", {"-1 point: late"}),
        ("2", "pat,,1,Neat", {"-2 points: late", "+1 point: Neat"}),
        ("2", "pat,late,-1,Ill", {"-1 point: Ill"}),
    ],
)
def test_one_point_is_singular(write, late, rows, remarks):
    decisions = Decisions()
    decisions.policy = Policy().updated(None, late, None)
    adjust = write("adjust.csv", f"submission,item,points,comment\n{rows}\n")
    decisions.read(adjust, {"pat": ()}, is_named=True)
    assert set(decisions.apply(GRADE, MARKED_LATE).remarks) == remarks


@pytest.mark.parametrize(
    ("status", "seconds"),
    [("Submitted for grading", 0), ("Submitted - 1 day 2 hours late", 93_600.5), ("Remis", None)],
)
def test_moodles_status_gives_the_delay(status, seconds):
    (row,) = Sheet("it", io.BytesIO(f"Status\n{status}".encode()), ["Status"]).rows
    assert lms.seconds_late(row) == seconds


def test_feedback_replaces_only_our_own_and_keeps_hidden_tests_hidden(write):
    comments = set()

    def filled(cells, grade):
        text = f"Identifier,Full name,Grade,Feedback comments\nParticipant 7,pat{cells}\n"
        student = Student("pat", {"Identifier": "Participant 7"})
        roster = Roster(write("it.csv", text), None, "lab", [Submission("pat", None, (student,))])
        roster.comments = comments
        roster.fill([grade])
        return list(csv.reader(io.StringIO(roster.content().decode())))[1][2:]

    ours = "Score: 18 / 20<br><br>Style:<br>a &lt;b&gt;"
    assert filled("", GRADE) == ["18", ours]
    assert filled(f",,{ours} See me", GRADE) == ["18", f"{ours} See me"]
    hidden = Grade("pat", (Score("Runs", 1, FAILED, "secret", visibility="hidden"),))
    score, comment = filled(f",18,<p>{ours}</p>", hidden)
    assert score == "0" and comment.startswith("Score: 0 / 1") and "secret" not in comment


def test_the_rules_reach_the_gradebook_and_stay_with_the_folder(
    write, tmp_path, grade, assignment, work
):
    write("class/Pat Lee_7_assignsubmission_file/lab.asm", work())
    roster = write(
        "roster.csv",
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),"
        "Feedback comments\n"
        'Participant 7,Pat Lee,Submitted for grading,,9,"Sunday, 7 September 2025, 8:03 AM",\n'
        "Participant 8,Jo Doe,No submission,,9,-,\n"
        "Participant 9,Al Roe,No submission - Extension granted until: Monday,,9,-,\n"
        "Participant 10,Bo Poe,No submission,,9,-,\n",
    )
    write("out/adjust.csv", "submission,item,points,comment\nBo Poe,late,0,Extension\n")

    def run(*rules):
        out = tmp_path / "out"
        grade(assignment, tmp_path / "class", "--output", out, "--roster", roster, *rules)
        return list(csv.DictReader(io.StringIO((out / "gradebook.csv").read_text())))

    rows = run("--due", DUE, "--late", "10%/day", "--missing", "0")
    assert [row["Grade"] for row in rows] == ["7.2", "0", "", ""]
    assert "-0.9 points: 2 days late" in rows[0]["Feedback comments"]
    table = list(csv.reader(io.StringIO((tmp_path / "out/grades.csv").read_text())))
    assert table[-1][1:5] == ["0", "4.5", "no", ""]
    (page,) = (tmp_path / "out/students").glob("pat*.json")
    assert f"due {DUE}" in json.loads(page.read_text())["output"]
    assert [row["Grade"] for row in run("--missing", "none")] == ["7.2", "", "", ""]
