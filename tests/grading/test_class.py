import csv
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import ASMLAB, EXIT, START

HOSTILE = "=1+1 <img src=x> \x1b[2J"


@pytest.fixture
def classroom(write, work, zipped):
    write("class/first.asm", work())
    write("class/second_proj1.zip", zipped({"lab.asm": work("<script>\x1b[31m")}))
    write(f"class/{HOSTILE}/src/lab.asm", work("hola"))
    write("class/endless.asm", work().replace("main:", "main: j main\n"))
    write("class/.DS_Store", "")
    return "class"


def test_a_class_gives_a_table_a_gradebook_and_pages_in_which_text_stays_text(
    grade, assignment, classroom
):
    done = grade(assignment, classroom, "--output", "out", as_json=False)
    assert "4 submissions, mean 3.5, 1 to review" in done.stdout
    assert "\x1b" not in done.stdout
    with open("out/grades.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["submission", "score", "max_score", "needs_review", "Doubles a number", "Says hello"],
            ["'=1+1 <img src=x> \\x1b[2J", "3", "4.5", "yes", "3", ""],
            ["endless", "3", "4.5", "no", "3", "0"],
            ["first", "4.5", "4.5", "no", "3", "1.5"],
            ["second", "3", "4.5", "no", "3", "0"],
        ]
    pages = [path.read_text() for path in Path("out").rglob("*.html")]
    assert len(pages) == 5
    assert not any(
        tag in page for page in pages for tag in ("<script", "<img", "\x1b", "http:", "https:")
    )
    assert "&lt;script&gt;" in Path("out/students/second.html").read_text()
    assert json.loads(Path("out/students/first.json").read_text())["extra_data"]["format"] == 1


def test_reports_replace_our_own_but_never_an_edited_or_foreign_file(
    grade, assignment, write, work
):
    source = write("lab.asm", work())
    assert [
        grade(assignment, source, "--output", "out", as_json=False).returncode for _ in range(2)
    ] == [0, 0]
    for path in (
        write("out/grades.csv", "edited by hand"),
        write("site/students/lab.html", "mine"),
    ):
        before = path.read_text()
        assert (
            "[would-overwrite]"
            in grade(
                assignment, source, "--output", path.relative_to(Path.cwd()).parts[0], as_json=False
            ).stderr
        )
        assert path.read_text() == before


def test_an_interrupted_run_resumes_and_a_changed_submission_is_graded_again(write, monkeypatch):
    monkeypatch.setenv("ASMLAB_CACHE", os.path.abspath("cache"))
    log, gate = write("log", ""), write("gate", "")
    assignment = write(
        "course/test_log.py",
        f"""
import os, time, pytest
@pytest.mark.points(1)
def test_logs(submission):
    while submission.stem == "z" and os.path.exists({str(gate)!r}):
        time.sleep(0.05)
    with open({str(log)!r}, "a") as log:
        log.write(submission.stem)
""",
    )
    for name in "abz":
        write(f"class/{name}.s", START + EXIT)
    command = [*ASMLAB, "grade", assignment, "class", "--no-sandbox", "--output", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as first:
        while first.poll() is None and len(list(Path("cache/grades").glob("*.json"))) < 2:
            time.sleep(0.05)
        first.send_signal(signal.SIGINT)
        assert (first.stderr.read(), first.wait()) == (b"", 130)
    os.remove(gate)
    write("class/a.s", START + "nop\n" + EXIT)
    subprocess.run(command, check=True)
    assert sorted(log.read_text()) == list("aabz")


def test_a_submission_that_kills_its_grader_stops_nobody_else(grade, write):
    source = (
        "import os, pytest\n@pytest.mark.points(1)\n"
        "def test_x(submission):\n    submission.stem == 'a' and os._exit(1)"
    )
    for name in "ab":
        write(f"class/{name}.s", START + EXIT)
    first, second = grade(write("course/test_x.py", source), "class")
    assert ("its process died" in first["output"], second["score"]) == (True, 1)


def test_a_change_to_data_that_the_assignment_names_starts_afresh(grade, write):
    source = "import pathlib, pytest\n@pytest.mark.points(1)\ndef test_x():\n"
    source += "    assert (pathlib.Path(__file__).parent / 'data' / 'n.json').read_text() == '4'"
    assignment = write("course/test_x.py", source)
    write("class/one/a.s", START + EXIT)
    for content, score in (("4", 1), ("5", 0)):
        write("course/data/n.json", content)
        assert grade(assignment, "class")[0]["score"] == score


def test_reports_do_not_go_among_the_submissions(grade, assignment, classroom):
    done = grade(assignment, classroom, "--output", classroom, as_json=False)
    assert "[would-overwrite]" in done.stderr
