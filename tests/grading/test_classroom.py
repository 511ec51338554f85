"""A folder of clones from GitHub Classroom, and its exports."""

import csv
import shutil
from pathlib import Path

import pytest

from harness.diagnostics import Refusal
from harness.grading.gradebook.owners import read_owners
from harness.grading.gradebook.roster import Roster
from harness.grading.intake.layout import find_submissions
from harness.grading.intake.unpacking import unpack
from harness.grading.scores import PASSED, Grade, Score
from tests.support import asmlab

GRADEBOOK = "Student,ID,SIS Login ID,Lab 4 (7)\nAnn Lee,1,alee,\nBo Wu,2,bwu,\nCy Orr,3,demo,\n"
ROSTER = """\
"identifier","github_username","github_id","name"
"alee","Octo-Cat","583231","The Octocat"
"Wu, Bo","demo","9",""
"demo","","",""
"dropped","gone","10",""
"""
GRADES = """\
assignment_name,github_username,roster_identifier,student_repository_name,submission_timestamp
Lab 4,renamed,alee,lab-4-octo-cat,2025-09-05 23:59:59 UTC
Lab 4,demo,bwu,lab-4-demo,
"""


def clones(write, folder, prefix, users=("octo-cat", "demo", "gone")):
    for user in users:
        write(f"{folder}/{prefix}-{user}/.git/HEAD", "")
        write(f"{folder}/{prefix}-{user}/lab4.s", "nop\n")
    return find_submissions(Path(folder).absolute(), "lab4").submissions


@pytest.mark.parametrize(
    ("folder", "prefix"), [("class", "lab4"), ("class", "Lab-4"), ("hw-b-submissions", "hw-b")]
)
def test_a_clone_is_named_by_its_user(write, folder, prefix):
    assert [each.name for each in clones(write, folder, prefix)] == ["demo", "gone", "octo-cat"]


@pytest.mark.parametrize("export", [ROSTER, GRADES, ""])
def test_only_an_export_says_whose_a_github_name_is(write, export):
    work = clones(write, "class", "lab-4")
    owners = read_owners(write("export.csv", export), work) if export else ()
    roster = Roster(write("canvas.csv", GRADEBOOK), None, "lab4", work, owners)
    roster.fill(Grade(it.name, (Score("a", n, PASSED),)) for n, it in enumerate(work, 1))
    scores = [row[-1] for row in csv.reader(roster.content().decode().splitlines()[1:])]
    assert [bool(each) for each in scores] == [bool(export), bool(export), False]
    assert "gone" in [each.name for each in roster.unmatched]
    assert roster.keys_of("demo") == ({"2", "bwu"} if export else set())


def test_an_export_is_no_gradebook(write):
    with pytest.raises(Refusal, match="takes no scores"):
        Roster(write("export.csv", ROSTER), None, "lab4", [])


def test_a_kits_tests_are_not_taken_for_the_work(tmp_path):
    files = dict.fromkeys(["src/work.s", "tests/lab4.s", "tests/test_lab4.py"], b"nop\n")
    assert unpack(files, tmp_path, "lab4") == tmp_path / "src/work.s"
    assert not (tmp_path / "tests").exists()


TEST = """\
import pytest
@pytest.mark.points(2)
def test_provided(submission):
    assert submission.with_name("given.inc").read_text() == "ours"
"""


def test_a_kits_files_do_not_count_and_decisions_follow_a_clone_to_its_new_name(write):
    write("course/provided/given.inc", "ours")
    clones(write, "class", "lab4", ["ann"])
    for name in (
        "conftest.py",
        "tests/conftest.py",
        "tests/test_lab4.py",
        "pytest.ini",
        "given.inc",
    ):
        write(f"class/lab4-ann/{name}", "raise SystemExit")
    words = ["grade", write("course/test_lab4.py", TEST), "class", "--no-sandbox", "--output=out"]
    shutil.move("class/lab4-ann/.git", "git")
    write("class/lab4-bo/lab4.s", "nop\n")
    asmlab(*words, "--adjust", write("adjust.csv", "submission,item,points\nlab4-ann,,-0.5\n"))
    shutil.move("git", "class/lab4-ann/.git")
    asmlab(*words)
    assert "\nann,1.5,2,no" in Path("out/grades.csv").read_text()
    assert "a student sets a commit's date" in asmlab(*words, "--late=1").stderr
