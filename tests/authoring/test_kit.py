"""The kit: what is in it, what is not, and its way back to the instructor."""

import base64
import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from harness.authoring.kit import make_kit
from harness.authoring.leaks import Secrets
from harness.diagnostics import Refusal
from harness.grading.assignment import find_assignment
from harness.grading.intake.layout import find_submissions
from harness.grading.sandbox import Unconfined
from tests.support import asmlab, command

SOLUTION = '.include "macros.inc"\nf: add x0, x0, x0\nback\n'
TESTS = """\
from pathlib import Path

import pytest

HERE = Path(__file__).parent

@pytest.mark.points(3)
def test_shown(asm, submission):
    assert asm.load(submission).call("f", int((HERE / "shown.txt").read_text())).value == 6

@pytest.mark.points(0, requires="test_shown")
def test_later():
    pass

@pytest.mark.points(2, requires="test_shown", visibility="hidden")
def test_secret(submission):
    assert (HERE / "secret.txt").read_text() == (HERE / "public/unused.txt").read_text()[:4]
"""
NO_RUNS = TESTS.replace('asm.load(submission).call("f", ', "(2 * ").replace(").value", ")")
HELPER = """\
    assert case(True)

def case(is_hard):
    return 4242 if is_hard else 7

def test_easy():
    assert case(False)
"""
FILES = {
    "test_lab.py": TESTS,
    "shown.txt": "3",
    "secret.txt": "4242",
    "roster.txt": "4242",
    "provided/macros.inc": ".macro back\nret\n.endm\n",
    "public/unused.txt": "4242 ",
    "starter/lab.s~": SOLUTION,
    "starter/test_lab.pyc": TESTS,
    "starter/lab.s": '.include "macros.inc"\nf: back\n',
    "solution/lab.s": SOLUTION,
}


def assignment(write, changes=None):
    for name, text in (FILES | (changes or {})).items():
        write(f"lab/{name}", text)
    return "lab/test_lab.py"


def test_a_kit_has_no_secret_and_is_scored_handed_in_and_cloned(write):
    done = asmlab("kit", assignment(write), "--output", "kit")
    assert done.stderr.endswith("the starter gets 0 / 3.\n")
    paths = (it for it in Path("kit").rglob("*") if it.is_file() and it.suffix != ".whl")
    files = {str(it): it.read_text() for it in paths}
    assert {"kit/lab.s", "kit/tests/shown.txt", "kit/tests/provided/macros.inc"} <= files.keys()
    assert not [it for it in files.values() if "4242" in it or "secret" in it or "add x0" in it]
    members = zipfile.ZipFile(next(Path("kit/.devcontainer").glob("*.whl"))).namelist()
    assert {"harness/editors/vscode/package.json", "harness/scripts/packages"} <= {*members}
    assert not [each for each in members if "examples" in each]
    workflow = yaml.safe_load(files["kit/.github/workflows/classroom.yml"])
    reporter = workflow["jobs"]["run-autograding-tests"]["steps"][-1]
    assert reporter["env"] == {"ASMLAB_RESULTS": "${{ steps.asmlab.outputs.result }}"}

    done = command([sys.executable, "-m", "pytest", "--classroom=../outputs"], cwd="kit")
    assert (done.returncode, "expected 6, but got 3" in done.stdout) == (1, True)
    assert " 2 failed in " in done.stdout
    assert done.stdout.endswith("Score for kit: 0 / 3\n")
    result = json.loads(base64.b64decode(Path("outputs").read_text().removeprefix("result=")))
    assert (result["status"], result["max_score"], result["tests"][0]["score"]) == ("fail", 3, 0)

    write("kit/lab.s", SOLUTION)
    done = asmlab("submit", "tests/test_lab.py", ".", "--user", "stu01", "--name", "A", cwd="kit")
    assert "Score for stu01: 3 / 3" in done.stdout
    Path("kit/stu01_lab.zip").rename("stu01_lab.zip")
    assert len(find_submissions(Path("stu01_lab.zip").absolute(), "lab").submissions) == 1
    for user in ("stu01", "stu02"):
        shutil.copytree("kit", f"class/lab-{user}")
    found = find_submissions(Path("class").absolute(), "lab")
    assert [each.name for each in found.submissions] == ["lab-stu01", "lab-stu02"]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"test_lab.py": NO_RUNS + '    (HERE / "shown.txt").read_text()\n'}, "both hidden and"),
        ({"test_lab.py": NO_RUNS + HELPER}, "serves only hidden ones"),
        ({}, "gets full marks"),
    ],
)
def test_a_kit_that_might_leak_is_refused(write, changes, said):
    path = assignment(write, {"test_lab.py": NO_RUNS} | changes)
    with pytest.raises(Refusal, match=said):
        make_kit(find_assignment(path), Unconfined)


SCAFFOLD = "".join(f"label{n}: .word {n}\n" for n in range(40))
GAP = "".join(f"add x{n}, x1, x2\n" for n in range(5))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("lab.s", SCAFFOLD + GAP.replace("add", "// add"), "the solution's lab.s"),
        ("notes.md", GAP.upper(), "the solution's lab.s"),
        ("old.c", "int f(void) {\r\n return 42; }", "the solution's f.c"),
        ("a.out", "\x7fELF", "built or packed"),
        ("tests/public/all.zip", "PK\x03\x04", "built or packed"),
        ("tests/public/old.py", "# def test_secret():", "the hidden test test_secret"),
        ("input.txt", "4242\r\n", "only hidden tests read"),
    ],
)
def test_a_copy_of_a_secret_is_found(name, text, said):
    answer = {"lab.s": (SCAFFOLD + GAP).encode(), "f.c": b"int f(void) { return 42; }"}
    secrets, files = Secrets(answer, {"in": b"4242"}, ["test_secret"]), {"lab.s": SCAFFOLD.encode()}
    secrets.require_absent(files | {"lib.o": b"\x7fELF"}, ["lib.o"], [])
    with pytest.raises(Refusal, match=said):
        secrets.require_absent(files | {name: text.encode()}, [], [])
