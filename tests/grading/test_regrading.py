"""A regrade gives what a first grade would."""

import os
import py_compile
from pathlib import Path

import pytest

from harness.grading.assignment import find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.sandbox import Unconfined
from harness.toolchain import cache

TEST = """import importlib.machinery, os, pathlib, subprocess, sys, pytest
HERE = pathlib.Path(__file__).parent
sys.path.append(str(HERE.parent / "shared"))
@pytest.mark.points(1)
def test_it(asm, submission, tmp_path):
    with open(HERE.parent / "log", "a") as log:
        log.write("x")
    (tmp_path / "own").write_text("")
    assert {}
"""
LOAD = "importlib.machinery.SourceFileLoader('it', str(HERE / '../far/answers.py'))"
TWICE = ".global twice\ntwice: add w0, w0, w0\nret\n"
DRIVER = '#include "n.h"\nint twice(int);\nint main(void) { return twice(N); }\n'


@pytest.fixture
def regrade(write, monkeypatch, tmp_path):
    """The score, and how many times the test has run."""
    monkeypatch.setattr(cache, "grades_folder", lambda: tmp_path / "cache/grades")
    work = [Submission("ann", write("class/lab.s", TWICE))]

    def regrade():
        grader = Grader(find_assignment("course/test_lab.py"), Unconfined, caches_grades=True)
        (grade,) = grader.grade_all(work)
        return grade.earned, len(Path("log").read_text())

    return regrade


@pytest.mark.parametrize(
    ("condition", "before", "after"),
    [
        ("(HERE / f'case{1}.json').read_text() == '42'", "course/case1.json", None),
        ("open(HERE.parent / 'far' / 'n').read() == '42'", "far/n", None),
        ("__import__('answers').N == 42", "shared/answers.py", None),
        (f"{LOAD}.load_module().N == 42", "far/answers.py", None),
        ("len(os.listdir(HERE / 'cases')) == 2", "course/cases/a", "course/cases/b"),
        ("(HERE / 'lenient').exists()", "course/other", "course/lenient"),
        ("asm.run(submission, link='../shared/driver.c').status == 84", "shared/n.h", None),
        ("(submission.parent / 'm.inc').exists()", "course/other", "course/provided/m.inc"),
    ],
)
def test_a_grade_is_kept_until_something_that_its_tests_looked_at_changes(
    regrade, write, condition, before, after
):
    form = {".py": "N = {}\n", ".h": "#define N {}\n"}.get(Path(before).suffix, "{}")
    write("course/test_lab.py", TEST.format(condition))
    write("shared/driver.c", DRIVER)
    path = write(before, form.format(41))
    if path.suffix == ".py":
        os.utime(path, (1, 1))
        py_compile.compile(str(path))
    assert regrade() == (0, 1)
    write("course/notes.txt", "no test reads this")
    assert regrade() == (0, 1)
    write(after or before, form.format(42))
    assert regrade() == (1, 2)


def test_a_variable_that_a_test_reads_counts(regrade, write, monkeypatch):
    write("course/test_lab.py", TEST.format("os.getenv('LENIENT')"))
    assert regrade() == (0, 1)
    monkeypatch.setenv("LENIENT", "1")
    assert [regrade(), regrade()] == [(1, 2), (1, 2)]


def test_a_test_that_starts_its_own_program_is_always_run(regrade, write):
    write("course/test_lab.py", TEST.format("subprocess.call(['true']) == 0"))
    assert [regrade(), regrade()] == [(1, 1), (1, 2)]


@pytest.mark.parametrize(
    "damage", [lambda it: it.replace(b"failed", b"passed"), lambda it: it[:-9], lambda _: b"[]"]
)
def test_a_damaged_grade_is_not_believed(regrade, write, damage):
    write("course/test_lab.py", TEST.format("False"))
    regrade()
    (record,) = cache.grades_folder().iterdir()
    record.write_bytes(damage(record.read_bytes()))
    assert regrade() == (0, 2)


@pytest.mark.parametrize(
    "condition",
    [
        "asm.run(submission, timeout=0.1).status == 0",
        "asm.load(submission, timeout=0.1).call('main')",
        "[asm.run(submission, timeout=0.1).status, asm.load(submission).call('twice', 1)][0] == 0",
    ],
)
def test_a_loss_to_a_time_limit_is_not_kept(regrade, write, condition):
    write("class/lab.s", TWICE + ".global main\nmain: b main\n")
    write("course/test_lab.py", TEST.format(condition))
    assert (regrade(), regrade()) == ((0, 1), (0, 2))
