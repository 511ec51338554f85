import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from harness.assignments.twentyone import handin
from harness.resources import ASM
from tests.support import asmlab, command

SOURCE = ASM / "twentyone" / "twentyone.asm"
GOOD = {"twentyone.asm": "# Student B, stu02\n", "readme.txt": "Student B"}


def test_submit_writes_the_handouts_zip_and_overwrites_nothing_unasked(write, grade):
    words = ("submit", "twentyone", SOURCE, "--user", "stu02", "--name", "Student B")
    assert "Score for stu02: 100 / 100" in asmlab(*words).stdout
    with zipfile.ZipFile("stu02_proj1.zip") as archive:
        assert archive.namelist() == ["twentyone.asm", "readme.txt"]
        assert (
            archive.read("twentyone.asm")
            == b"# Name: Student B\n# Username: stu02\n" + SOURCE.read_bytes()
        )
        assert b"Student B\nUsername: stu02" in archive.read("readme.txt")
    assert grade("twentyone", "stu02_proj1.zip")["score"] == 100
    write("stu02_proj1.zip", "precious")
    assert "--force" in asmlab(*words).stderr
    assert Path("stu02_proj1.zip").read_text() == "precious"
    assert (
        "--user needs"
        in asmlab("submit", "twentyone", SOURCE, "--user", "../x", "--name", "B").stderr
    )


@pytest.mark.parametrize(
    ("name", "files", "said"),
    [
        ("project.zip", GOOD, "it is called project.zip"),
        ("u_proj1.zip", {f"u/{name}": text for name, text in GOOD.items()}, "with no folder"),
        ("u_proj1.zip", {**GOOD, "twentyone.asm": "main:"}, "no comment at the top"),
        ("u_proj1.zip", {**GOOD, "readme.txt": r"{\rtf1}"}, "not plain text"),
    ],
)
def test_what_is_wrong_with_a_zip(write, zipped, name, files, said):
    assert handin.problems_with(write("u_proj1.zip", zipped(GOOD))) == []
    (problem,) = handin.problems_with(write(name, zipped(files)))
    assert said in problem


def test_a_careless_zip_loses_only_the_hand_in_points(grade, write, zipped):
    files = {
        "proj/TwentyOne.asm": SOURCE.read_text(),
        "proj/old.asm": "junk",
        "__MACOSX/._x": b"\0",
    }
    assert grade("twentyone", write("u_proj1.zip", zipped(files)))["score"] == 94


def test_the_gradescope_bundle_grades_in_gradescopes_layout(assignment, work):
    """setup.sh needs the network, so the bundled wheel is unpacked here in its place."""
    assert asmlab("gradescope", assignment).stdout.strip().endswith("lab-autograder.zip")
    with tempfile.TemporaryDirectory() as folder:
        top, source = Path(folder), Path(folder, "source")
        top.chmod(0o755)
        zipfile.ZipFile("lab-autograder.zip").extractall(source)
        assert command(["sh", "-n", source / "setup.sh"]).returncode == 0
        zipfile.ZipFile(next(source.glob("asmlab-*.whl"))).extractall(source / "site")
        (source / "venv/bin").mkdir(parents=True)
        path = os.pathsep.join([str(source / "site"), os.environ.get("PYTHONPATH", "")])
        (source / "venv/bin/python").write_text(
            f'#!/bin/sh\nPYTHONPATH={path} exec {sys.executable} "$@"\n'
        )
        (source / "venv/bin/python").chmod(0o755)
        (top / "run_autograder").write_bytes((source / "run_autograder").read_bytes())
        (top / "submission").mkdir()
        peek = (
            f'.data\nname: .asciiz "{source}/assignment/test_lab.py"\n'
            ".text\nla $a0, name\nli $a1, 0\nli $v0, 13\nsyscall\n"
        )
        (top / "submission/lab.asm").write_text(
            f"{peek}move $a0, $v0\nli $v0, 1\nsyscall\n{work()}"
        )
        assert command(["sh", top / "run_autograder"]).stderr == ""
        results = json.loads((top / "results/results.json").read_text())
    assert results["score"] == 3
    assert results["tests"][1]["output"].startswith("-1hello" if os.geteuid() == 0 else "3hello")
