"""Partial credit, hidden tests, starter files, and faults of the machine."""

import os
import subprocess
import sys
import zipfile

import pytest

from harness.diagnostics import Refusal
from harness.grading.marking.lookup import FileLookup
from tests.support import asmlab, sandbox_flags

DOUBLE = "double: add $v0, $a0, $a0\nandi $v0, $v0, 7\njr $ra\nstuck: nop\nj stuck\n"


@pytest.fixture
def grade(grade, write):
    return lambda tests, work: grade(write("asg/test_lab.py", f"import pytest\n{tests}"), work)


def test_cases_share_points_and_a_decided_item_stops(grade, write):
    tests = """
@pytest.mark.points(8, each=True, visibility="hidden")
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_double(asm, submission, n):
    assert asm.load(submission).call("double", n).value == 2 * n
@pytest.mark.points(5)
@pytest.mark.parametrize("n", range(1000))
def test_stuck(asm, submission, n):
    asm.load(submission, timeout=0.2).call("stuck")
"""
    double, stuck = grade(tests, write("lab.asm", DOUBLE))["tests"]
    assert (double["score"], double["visibility"], stuck["score"]) == (6, "hidden", 0)
    assert double["output"].startswith("3 of 4 cases passed; with 4: expected 8, but got 0\n")


def test_starter_files_win_and_programs_are_found_by_name(grade, write, tmp_path):
    write("asg/provided/answer.inc", ".eqv ANSWER 42\n")
    write("work/answer.inc", ".eqv ANSWER 0\n")
    write("work/Part1.asm", '.include "answer.inc"\nmain: li $a0, ANSWER\nli $v0, 17\nsyscall\n')
    write("work/program.toml", "")
    tests = """
@pytest.mark.points(2, each=True)
@pytest.mark.parametrize("name", ["part1.asm", "part2.asm"])
def test_part(asm, handed_in, name):
    assert asm.run(handed_in(name)).status == 42
"""
    (test,) = grade(tests, tmp_path / "work")["tests"]
    assert test["score"] == 1
    assert test["output"].endswith("the submission has no part2.asm")


@pytest.mark.parametrize(
    ("handed", "names", "found"),
    [
        ("sum.s part1.s", ["sort.s"], None),
        ("sum.s macros.s given.s", ["sort.s"], None),
        ("sum.s sorting.s zap.s", ["sort.s"], "may be sorting.s or zap.s"),
        ("sum.s sorting.s", ["sort.s", "Sorting.s"], "sorting.s"),
        ("sum.s sorting.s", ["notes.txt"], None),
    ],
)
def test_a_source_that_no_test_names_may_be_the_missing_one(write, tmp_path, handed, names, found):
    tests = write("asg/test_lab.py", 'A, B = "sum.s", "part2"\n')
    write("asg/provided/given.s", "")
    for name in handed.split():
        write(f"work/{name}", '.include "macros.s"\n')
    lookup = FileLookup(tmp_path / "work", tests)
    if found and found.startswith("may"):
        with pytest.raises(Refusal, match=found):
            lookup.find(names)
    else:
        assert lookup.find(names) == (found and tmp_path / "work" / found)


def test_a_program_that_only_spim_accepts_waits_unless_the_dialect_is_named(grade, write):
    test = """
@pytest.mark.points(1)
def test_{0}(asm, submission):
    assert asm.load(submission, {1}).call("three").value == 3
"""
    dialects = {"open": "", "mars": "dialect='mars'", "spim": "dialect='spim'"}
    tests = "".join(test.format(*each) for each in dialects.items())
    source = "main: jal three\nli $v0, 10\nsyscall\nthree: li $v0, 2\naddi $v0, 1\njr $ra\n"
    found = grade(tests, write("lab.asm", source))["tests"]
    assert [each["score"] for each in found] == [0, 0, 1]
    assert ["review" in each.get("tags", ()) for each in found] == [True, False, False]


def test_an_unknown_keyword_is_refused(write):
    tests = "import pytest\n@pytest.mark.points(1, visibilty='hidden')\ndef test_a(): pass\n"
    done = asmlab("grade", write("test_lab.py", tests), write("lab.asm", DOUBLE), *sandbox_flags())
    assert (done.returncode, "visibilty" in done.stderr) == (125, True)


def test_a_full_disk_is_no_score(grade, write):
    tests = "@pytest.mark.points(1)\ndef test_a():\n    open('/dev/full', 'wb', 0).write(b'x')\n"
    result = grade(tests, write("lab.asm", DOUBLE))
    assert (result["tests"][0]["tags"], "disk-full" in result["output"]) == (["review"], True)


def test_marking_that_breaks_off_is_no_score(grade, write):
    tests = """
class Unprintable:
    def __str__(self): raise RuntimeError("no text")
@pytest.mark.points(1)
def test_a(): pass
@pytest.mark.points(1)
def test_b(): assert Unprintable() == 1
"""
    assert "stopped at an error of its own" in grade(tests, write("lab.asm", DOUBLE))["output"]


def test_the_echo_of_what_was_typed_is_no_match(asm, write):
    game = asm.play(write("mute.asm", "main: li $v0, 5\nsyscall\nli $v0, 10\nsyscall\n"))
    game.send("1")
    with pytest.raises(AssertionError, match="exited"):
        game.expect("1")


def test_waiting_for_a_busy_processor_is_no_hang(asm, write):
    """The program gets about a hundredth of its core, so the clock alone would stop it."""
    source = "spin: li $t0, 10000000\nnext: subi $t0, $t0, 1\nbnez $t0, next\njr $ra\n"
    machine = asm.load(write("p.asm", source), timeout=0.3)
    pid, core = machine._inferior.child.process.pid, {min(os.sched_getaffinity(0))}
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            for each in (pid, rival.pid):
                os.sched_setaffinity(each, core)
            os.setpriority(os.PRIO_PROCESS, pid, 19)
            assert machine.call("spin").output == ""
        finally:
            rival.kill()


def test_a_choice_of_programs_is_left_to_a_person(grade, write, tmp_path):
    tests = """
@pytest.mark.points(1)
def test_run(asm, submission):
    assert asm.run(submission).status == 0
"""
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        for name in ("draft.asm", "final.asm"):
            archive.writestr(name, "main: li $v0, 10\nsyscall\n")
    (test,) = grade(tests, tmp_path / "work.zip")["tests"]
    assert test["tags"] == ["review"]
    assert "holds several programs (draft.asm and final.asm)" in test["output"]
    assert "/" not in test["output"]
