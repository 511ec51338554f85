"""The formats and statuses of `check`."""

import json

import pytest

from tests.support import asmlab

CORRECT = ".global f\nf: ret\n"
ERROR = ".global _start\n_start: mov x19, #2\nbl g\nmov x0, x19; mov x8, #93\nsvc #0\n"
ERROR += "g: mov x19, #1\nret\n"
WARNING = ".global main\nmain: mov x19, #1\nmov w0, #0\nret\n"
HOSTILE = "a, b: 100%\n::error::\x1b[2J.s"


@pytest.mark.parametrize(("form", "output"), [("text", ""), ("json", "[]\n"), ("github", "")])
def test_a_correct_program_gives_an_empty_report_and_status_0(write, form, output):
    done = asmlab("check", write("f.s", CORRECT), "--format", form)
    assert (done.returncode, done.stdout, done.stderr) == (0, output, "")


def test_an_error_gives_status_1_and_is_shown_with_its_line_note_and_tip(write):
    done = asmlab("check", write("f.s", ERROR))
    head, line, note, _, tip = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert head.startswith("f.s:6: error: `g` changes x19") and head.endswith("[unsaved-register]")
    assert line == "    6 | g: mov x19, #1"
    assert note.startswith("f.s:3: note: ") and tip.startswith("tip: ")


def test_warnings_alone_give_status_0(write):
    done = asmlab("check", write("f.s", WARNING), "--format", "github")
    assert done.returncode == 0
    assert done.stdout.startswith("::warning file=f.s,line=2,title=unsaved-register::")


def test_json_has_every_field_and_the_files_real_name(write):
    [found] = json.loads(asmlab("check", write(HOSTILE, ERROR), "--format", "json").stdout)
    assert found.keys() == {"file", "line", "severity", "impact", "code", "message", "notes", "tip"}
    assert (found["file"], found["line"], found["severity"]) == (HOSTILE, 6, "error")
    assert found["notes"] == [
        {"file": HOSTILE, "line": 3, "message": "this call expects x19 to survive"}
    ]


def test_a_file_name_cannot_forge_a_github_annotation(write):
    [line] = asmlab("check", write(HOSTILE, ERROR), "--format", "github").stdout.splitlines()
    assert line.startswith("::error file=a%2C b%3A 100%25%0A%3A%3Aerror%3A%3A")
    assert ",line=6,title=unsaved-register::`g` changes x19" in line
    assert "%0Atip: " in line and "\x1b" not in line


def test_a_file_name_cannot_forge_a_line_of_text_or_drive_the_terminal(write):
    report = asmlab("check", write(HOSTILE, ERROR)).stdout
    assert len(report.splitlines()) == 5
    assert "\x1b" not in report


def test_a_file_name_that_is_not_utf_8_still_gives_valid_json(write):
    [found] = json.loads(asmlab("check", write("caf\udce9.s", ERROR), "--format", "json").stdout)
    assert found["file"].encode().startswith(b"caf")


def test_a_build_error_gives_status_125_and_reaches_a_machine_too(write):
    path = write("f.s", ".global f\nf: bogus x0\n")
    text, as_json = asmlab("check", path), asmlab("check", path, "--format", "json")
    assert (text.returncode, text.stdout, as_json.returncode) == (125, "", 125)
    assert "f.s:2: error" in text.stderr
    assert [(each["file"], each["line"]) for each in json.loads(as_json.stdout)] == [("f.s", 2)]
