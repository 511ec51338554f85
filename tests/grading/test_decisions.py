"""The adjust file, and how its decisions last from one run to the next."""

import json
from pathlib import Path

import pytest

from harness.diagnostics import Refusal
from harness.grading.gradebook.decisions import Decisions
from harness.grading.scores import FAILED, PASSED, REVIEW, Grade, Score

KEYS = {"Pat Lee": {"pl1", "team"}, "007": {"team"}}


def graded(runs=PASSED, style=REVIEW, work="first", **fields):
    scores = (Score("Runs", 6, runs), Score("Style", 4, style))
    return Grade("Pat Lee", scores, work=work, **fields)


@pytest.fixture
def run(write):
    """One run into a folder, whose record goes through JSON."""
    record = {"decisions": [], "results": {}}

    def run(rows=None, grade=None, file="adjust.csv", keys=KEYS, is_named=True):
        decisions = Decisions.from_json(record, Path("out"))
        if rows is not None:
            path = write(file, f"submission,item,points,comment\n{rows}\n")
            decisions.read(path, keys, is_named=is_named)
        result = decisions.apply(grade or graded())
        record.update(json.loads(json.dumps(decisions.to_json(Path("out")))))
        return result

    return run


def outcome(grade):
    return grade.earned, grade.needs_review


@pytest.mark.parametrize(
    ("rows", "earned", "needs_review"),
    [
        ("Pat Lee,Style,3,", 9, False),
        ('PL1, style , "2,5"', 8.5, False),
        ("pat lee,,\u2013 2,late\n7,,1,", 4, True),
        ("Pat Lee,,-20,", 0, True),
        ("Pat Lee,Style,,only a comment", 6, True),
        ("pl1,,-10%,\npl1,Style,50 %,", 7, False),
        ('pl1,,"-12,5\u202f%",', 4.75, True),
        ("pl1,Style,4,\npl1,,1,", 11, True),
        ("pl1,Style,4,\npl1,Extra credit,10%,", 11, False),
        ("pl1,Style,3,\npl1,,1,", 10, False),
    ],
)
def test_a_decision_changes_the_grade(run, rows, earned, needs_review):
    assert outcome(run(rows)) == (earned, needs_review)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("pl1,,-1,late", (0, True)),
        ("pl1,,0,", (0, False)),
        ("pl1,Runs,3,", (3, True)),
        ("pl1,Runs,3,\npl1,Style,2,", (5, False)),
    ],
)
def test_what_could_not_be_graded_waits_until_all_of_it_is_marked(run, rows, expected):
    assert outcome(run(rows, graded(FAILED, FAILED, problem="it holds no source"))) == expected


def test_a_share_of_an_unknown_maximum_decides_nothing(run):
    assert run("pl1,,50%,", Grade("Pat Lee", (), "grading failed")).needs_review


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("Pat Lea,Style,1,", 'row 2 of adjust.csv names "Pat Lea".*did you mean "Pat Lee"'),
        ("\npl1,Stile,1,", 'row 3 .*did you mean "Style"'),
        (",Style,1,", "names no submission"),
        ("team,Style,1,", 'fits "007" and "Pat Lee"'),
        ("pl1,Style,5,", "give 0 to 4"),
        ("pl1,Style,101%,", "gives 101% .*give 0 to 4"),
        ("pl1,Style,1,\npl1,style,2,", "row 3 .* again"),
        ("pl1,Style,nan,", "write a number"),
        ("pl1,Style,%,", "write a number"),
        ("pl1,Style,2,5", "write 2.5"),
        ("pl1,,-2,5%", "write -2.5%"),
        ("pl1,Style,2,good, but terse", "in double quotes"),
    ],
)
def test_a_doubtful_decision_is_refused_with_its_row(run, rows, words):
    with pytest.raises(Refusal, match=f"(?s){words}"):
        run(rows)


def test_a_decision_stays_until_its_row_is_deleted(run):
    assert run("pl1,Style,3,\npl1,,-1,").earned == run().earned == 8
    assert run("pl1,Style,3,").earned == run().earned == 9
    assert outcome(run("")) == (6, True)


def test_another_file_adds_to_the_decisions_and_doubles_none(run):
    run("pl1,,-2,late", file="late.csv")
    assert run("pl1,Style,3,", file="marks.csv").earned == 7
    assert run("pl1,,-2,late\npl1,Style,1,", file="copy.csv").earned == 5
    assert run("pl1,Style,3,", file="marks.csv", is_named=False).earned == 5
    assert run("pl1,Style,3,", file="marks.csv").earned == 7


def test_a_login_still_counts_without_the_roster(run):
    run("pl1,Style,3,")
    assert run("pl1,Style,3,", keys={"Pat Lee": set()}).earned == 9


@pytest.mark.parametrize(
    ("row", "later", "raised", "confirmed"),
    [
        ("pl1,Runs,4,", graded(PASSED, PASSED), 10, 8),
        ("pl1,Style,3,", graded(FAILED, PASSED, work="second"), 4, 3),
        ("pl1,,2,", graded(PASSED, FAILED), 6, 8),
        ("pl1,,-1,", graded(FAILED, PASSED, work="second"), 4, 3),
    ],
)
def test_a_decision_about_another_result_waits_until_it_is_confirmed(
    run, row, later, raised, confirmed
):
    assert not run(row, graded(FAILED, PASSED)).needs_review
    for grade in (run(row, later), run(None, later)):
        assert outcome(grade) == (raised, True)
        assert grade.doubts[0].startswith("row 2 of adjust.csv was decided")
    assert outcome(run(f"{row}still so", later)) == (confirmed, False)


def test_a_new_decision_is_about_the_result_that_the_person_saw(run):
    run(None, graded(FAILED, PASSED))
    assert outcome(run("pl1,Runs,4,", graded(PASSED, PASSED))) == (10, True)


@pytest.mark.parametrize(("row", "earned"), [("pl1,,-1,late", 9), ("pl1,Runs,6,", 10)])
def test_a_corrected_test_raises_no_penalty_and_no_decision_that_it_bears_out(run, row, earned):
    run(row, graded(FAILED, PASSED))
    assert outcome(run(None, graded(PASSED, PASSED))) == (earned, False)


def test_a_decision_about_an_item_that_is_gone_is_raised(run):
    run("pl1,Style,3,")
    assert run(None, Grade("Pat Lee", (Score("Runs", 6, PASSED),), work="first")).needs_review


def test_owners_and_drafts_stay_with_the_folder(grade, write, zipped, work):
    tests = write("test_lab.py", "import pytest\n@pytest.mark.points(2)\ndef test_it(): pass\n")
    folders = ("Al_1_assignsubmission_file", "Red_9_assignsubmission_file")
    write("all.zip", zipped({f"{each}/lab.asm": work() for each in folders}))
    rows = "Participant 1,Al,Draft (not submitted),\nParticipant 2,Bea,Submitted for grading,\n"
    write("roster.csv", "Identifier,Full name,Status,Grade\n" + rows)
    write("owners.csv", "submission,student\nRed,Bea\n")

    def run(*words):
        return grade(tests, "all.zip", "--output=out", *words, as_json=False).stderr

    def cells():
        return [it.split(",")[-1] for it in Path("out/gradebook.csv").read_text().splitlines()[1:]]

    assert "Al needs review: the roster" in run("--roster=roster.csv", "--owners=owners.csv")
    assert "No score has changed" in run()
    run("--roster=roster.csv")
    assert cells() == ["", "2"]
    write(
        "roster.csv", Path("roster.csv").read_text().replace("Draft (not submitted)", "Submitted")
    )
    run("--roster=roster.csv", f"--owners={write('owners.csv', 'submission,student')}")
    assert cells() == ["2", ""]
