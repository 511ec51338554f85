"""The command `submit`."""

import io
import re
import tempfile
import zipfile
from argparse import Namespace
from pathlib import Path

from harness.assignments.twentyone import handin
from harness.cli.grading import absolute, describe_grade, new_file, sandbox_for_own_code
from harness.diagnostics import refuse, shorten
from harness.files import write_whole
from harness.grading.assignment import find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.intake.unpacking import read_files
from harness.grading.scores import FAILED, REVIEW
from harness.text import encode, one_line
from harness.toolchain.dependencies import Dependencies


def submit(arguments: Namespace) -> int:
    assignment = find_assignment(arguments.assignment)
    user, name = arguments.user, " ".join(arguments.name.split())
    if not re.fullmatch(r"\w[\w.@-]{0,63}", user):
        raise refuse("usage", "--user needs a username of letters and digits, such as abc123")
    if not name or not name.isprintable():
        raise refuse("usage", '--name needs your name in quotes, as in --name "First Last"')
    source = absolute(arguments.source)
    if assignment.is_bundled and assignment.name == "twentyone":
        zip_name = handin.zip_name(user)
        files = {handin.SOURCE: handin.signed(_text_of(source), user, name)}
    else:
        zip_name, files = f"{user}_{assignment.name}.zip", _files_of(source)
    path = new_file(absolute(arguments.output or ".") / zip_name, arguments.force)

    def make_zip(problems: str) -> bytes:
        """A readme of the student's own is kept in place of ours."""
        readme = handin.readme(user, name, problems, arguments.notes or "None.")
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, data in files.items():
                archive.writestr(member, data)
            if handin.README not in map(str.lower, files):
                archive.writestr(handin.README, readme)
        return content.getvalue()

    with tempfile.TemporaryDirectory(prefix="asmlab-") as folder:
        trial = Path(folder, path.name)
        trial.write_bytes(make_zip(""))
        (result,) = Grader(assignment, sandbox_for_own_code()).grade_all([Submission(user, trial)])
    lost = [f"- {each.title}" for each in result.scores if each.state in (FAILED, REVIEW)]
    problems = (
        "\n".join(["asmlab did not pass these items:", *lost]) if lost else "asmlab found nothing."
    )
    write_whole(path, make_zip(problems))
    print(f"{describe_grade(result)}\n\nWrote {one_line(shorten(str(path)))}.")
    return 0


def _text_of(source: Path) -> str:
    if not (text := Dependencies(None).text(str(source))).strip():
        raise refuse("bad-file", f"{shorten(str(source))} is empty; save your program in it first")
    return text


def _files_of(source: Path) -> dict[str, bytes]:
    """Those of a folder, less earlier hand-ins; or one file."""
    if not source.is_dir():
        return {source.name: encode(_text_of(source))}
    files = read_files(source.resolve())
    return {name: content for name, content in files.items() if not name.lower().endswith(".zip")}
