"""The reports folder from one run to the next, and what a student may see of it."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from harness.toolchain.dependencies import digest

TESTS = """import pytest
@pytest.mark.points(10)
def test_it(submission):
    "Is right"
    assert "right" in submission.read_text()
"""
HEADER = "submission,item,points,comment\n"


@pytest.fixture
def regrade(grade, write):
    write("course/test_lab.py", TESTS)
    write("class/ann.s", "main: nop // right")
    write("class/bob.s", "main: nop")
    write("roster.csv", "Student,SIS Login ID,Lab (5)\nPoints Possible,,10\nAnn,a1,\nBob,b2,\n")
    return lambda *words: grade(
        "course/test_lab.py", "class", "--output=out", *words, as_json=False
    )


def scores():
    with open("out/grades.csv", newline="") as file:
        return {row["submission"]: float(row["score"]) for row in csv.DictReader(file)}


def files():
    return {str(it): it.read_bytes() for it in Path("out").rglob("*") if it.is_file()}


def test_no_file_is_left_to_disagree_and_each_change_is_told(regrade, write):
    regrade("--roster=roster.csv")
    assert "No score has changed" in regrade().stderr
    assert "out/gradebook.csv" in files()
    write("class/cy.s", "main: nop")
    write("class/bob.s", "main: nop // right")
    Path("class/ann.s").unlink()
    said = regrade().stderr
    assert "bob: 0 / 10 -> 10 / 10" in said and "ann: 10 / 10 -> no submission" in said
    assert "gradebook.csv was removed" in said
    assert not [name for name in files() if "ann" in name or "gradebook" in name]


def test_a_run_that_is_refused_changes_nothing(regrade, write):
    regrade("--roster=roster.csv")
    write("class/bob.s", "main: nop // right")
    write("out/gradebook.csv", "edited")
    before = files()
    assert "did you mean" in regrade("--adjust", write("a.csv", f"{HEADER}bob,Is rite,1,")).stderr
    assert "gradebook.csv is not ours" in regrade().stderr
    assert files() == before


def test_decisions_stay_with_the_folder(regrade, write):
    regrade("--roster=roster.csv", "--adjust", write("late.csv", f"{HEADER}a1,,-10%,late"))
    Path("late.csv").unlink()
    write("out/adjust.csv", f"{HEADER}bob,Is right,6,")
    assert "1 from late.csv" in regrade().stderr
    assert scores() == {"ann": 9, "bob": 6}
    Path("out/adjust.csv").unlink()
    write("class/bob.s", "main: nop // right")
    assert "was decided before the submission changed" in regrade().stderr
    assert "bob,Is right,6," in Path("out/adjust.csv").read_text()
    record = Path("out/.asmlab-decisions")
    record.write_bytes(record.read_bytes().replace(b"-10", b"-90"))
    assert "is damaged" in regrade().stderr


@pytest.mark.parametrize("place", ["out/adjust.csv", "mine.csv"])
def test_a_folder_that_a_release_adjusted_loses_no_decision(regrade, write, place):
    """The release wrote such files, and no record of the decisions."""
    written = {
        "out/grades.csv": "submission,score,max_score,needs_review,Is right\r\n"
        "ann,8,10,no,10\r\nbob,6,10,no,6\r\n",
        "out/students/ann.json": json.dumps({"score": 8, "output": "-2 points: Late"}),
    }
    for name, text in written.items():
        write(name, text.encode())
    write("out/.asmlab-reports", "\n".join(digest(it.encode()) for it in written.values()))
    write(place, f"{HEADER}ann,,-2,Late\nbob,Is right,6,\n")
    done = regrade()
    if place == "mine.csv":
        assert "pass --adjust" in done.stderr and done.returncode == 125
        done = regrade("--adjust", place)
    assert "No score has changed" in done.stderr
    assert scores() == {"ann": 8, "bob": 6}


HIDDEN = """import pytest
def run(asm, submission, n):
    assert asm.run(submission, stdin=f"{n}\\n").stdout == str(2 * n)

@pytest.mark.points(1, each=True, visibility="hidden")
@pytest.mark.parametrize("n", [71001, pytest.param(71002, id="is71002")])
def test_cases(asm, submission, n):
    run(asm, submission, n)

@pytest.mark.points(1, requires="test_cases")
def test_needs():
    pass

@pytest.mark.points(1, visibility="after_due_date")
def test_later(asm, submission):
    run(asm, submission, 71003)

@pytest.mark.points(1, visibility="after_published")
def test_review(review):
    review("try 71004")

@pytest.mark.points(1, visibility="hidden")
def test_raises():
    {}[71005]

@pytest.mark.points(1, visibility="hidden")
def test_skips():
    pytest.skip("71006")

@pytest.mark.points(1)
def test_shown(asm, submission):
    run(asm, submission, 555)
"""
ECHO = "main: li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\nli $v0, 10\nsyscall\n"


def test_only_the_instructor_sees_into_a_hidden_test(grade, write):
    adjust = write("a.csv", f"{HEADER}lab,test_later,0.5,")
    words = [write("course/test_lab.py", HIDDEN), write("lab.asm", ECHO), "--adjust", adjust]
    result = grade(*words, "--output=out")
    whole = Path("out/instructor/lab.html").read_text()
    for secret in ("71001", "142002", "71003", "71004", "71005"):
        assert secret in whole and secret in json.dumps(result)
    sent = shutil.copytree("out/students", "sent")
    for text in (each.read_text() for each in Path(sent).iterdir()):
        assert "7100" not in text and "14200" not in text
        assert "1110" in text
    assert json.loads(Path("sent/lab.json").read_text())["score"] == result["score"] == 0.5
    assert 'href="instructor/lab.html"' in Path("out/index.html").read_text()
