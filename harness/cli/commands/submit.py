"""The command `submit`."""

import os
import re
import tempfile
from argparse import Namespace
from pathlib import Path

from harness.assignments.twentyone import handin
from harness.cli.grading import absolute, describe_grade, new_file, sandbox_for_own_code
from harness.diagnostics import refuse, shorten
from harness.files import write_whole
from harness.grading.assignment import find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.scores import FAILED, REVIEW
from harness.text import one_line
from harness.toolchain.dependencies import Dependencies


def submit(arguments: Namespace) -> int:
    assignment = find_assignment(arguments.assignment)
    if not (assignment.is_bundled and assignment.name == "twentyone"):
        raise refuse("usage", f"{assignment.name} has no hand-in zip; hand in the source itself")
    user, name = arguments.user, " ".join(arguments.name.split())
    if not re.fullmatch(r"\w[\w.@-]{0,63}", user):
        raise refuse("usage", "--user needs a username of letters and digits, such as abc123")
    if not name or not name.isprintable():
        raise refuse("usage", '--name needs your name in quotes, as in --name "First Last"')
    source = Dependencies(None).text(os.path.abspath(arguments.source))
    if not source.strip():
        raise refuse("bad-file", f"{arguments.source} is empty; save your program in it first")
    path = new_file(absolute(arguments.output or ".") / handin.zip_name(user), arguments.force)
    notes = arguments.notes or "None."

    with tempfile.TemporaryDirectory(prefix="asmlab-") as folder:
        trial = Path(folder, path.name)
        trial.write_bytes(handin.make_zip(source, user, name, "", notes))
        (result,) = Grader(assignment, sandbox_for_own_code()).grade_all([Submission(user, trial)])
    lost = [f"- {each.title}" for each in result.scores if each.state in (FAILED, REVIEW)]
    problems = (
        "\n".join(["asmlab did not pass these items:", *lost]) if lost else "asmlab found nothing."
    )
    write_whole(path, handin.make_zip(source, user, name, problems, notes))
    print(f"{describe_grade(result)}\n\nWrote {one_line(shorten(str(path)))}.")
    return 0
