"""The autograder zip for Gradescope, and what it runs there."""

import importlib.metadata
import io
import json
import os
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from harness import __version__
from harness.diagnostics import Refusal
from harness.grading.assignment import Assignment, find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.packing import PackedAssignment
from harness.grading.sandbox import Unconfined, Unprivileged
from harness.grading.scores import Grade
from harness.host import process
from harness.resources import ASM, DEV_CONTAINER, EXAMPLES, EXTENSION, PACKAGE, PACKAGES_SCRIPT

WHEEL = f"asmlab-{__version__}-py3-none-any.whl"
_EXTENSION_SOURCES = ("README.md", "deno.json", "package.json", "media", "src", "syntaxes")

_SETUP = """\
#!/bin/sh
# Gradescope runs this once, as root, to make the image.
set -eu
cd "$(dirname "$0")"
sh ./packages install grading
python3 -m venv venv
venv/bin/python -m pip install --quiet --disable-pip-version-check {packages}
venv/bin/asmlab doctor  # fails if QEMU would give other answers than the instructor's
"""

_RUN = """\
#!/bin/sh
# Gradescope runs this as root for each submission, from the top of its folder layout.
set -eu
top=$(cd "$(dirname "$0")" && pwd)
[ -d "$top/source" ] || top=$(dirname "$top")
cd "$top/source"
exec venv/bin/python -m harness.grading.gradescope {assignment} "$top"
"""


def bundle(assignment: Assignment, pack: PackedAssignment | None) -> bytes:
    """A bundled assignment is in the wheel, and has no pack."""
    name, files = (f"assignment/{pack.test}", pack.files) if pack else (assignment.name, {})
    packages = shlex.join([f"./{WHEEL}", *(pack.packages if pack else ())])
    return _zip(
        {
            "setup.sh": _SETUP.format(packages=packages).encode(),
            "run_autograder": _RUN.format(assignment=shlex.quote(name)).encode(),
            "packages": PACKAGES_SCRIPT.read_bytes(),
            WHEEL: wheel(),
            **{f"assignment/{key}": content for key, content in files.items()},
        }
    )


def wheel() -> bytes:
    """Repack the asmlab that is running. An installed one has no source tree to build from.

    The examples are left out, since an assignment from `new` may still have their solution.
    """
    files = {"harness/scripts/packages": PACKAGES_SCRIPT.read_bytes()}
    extension = [EXTENSION / name for name in _EXTENSION_SOURCES]
    for top in (PACKAGE, ASM, DEV_CONTAINER, *extension):
        for path in sorted([top, *top.rglob("*")]):
            is_wanted = "__pycache__" not in path.parts and not path.is_relative_to(EXAMPLES)
            if path.is_file() and is_wanted:
                home = PACKAGE if path.is_relative_to(PACKAGE) else PACKAGE.parent
                files[f"harness/{path.relative_to(home).as_posix()}"] = path.read_bytes()
    installed, info = importlib.metadata.distribution("asmlab"), f"asmlab-{__version__}.dist-info"
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: asmlab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
        tree = Path(scratch, "tree")
        for name, content in files.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_bytes(content)
        subprocess.run(
            [sys.executable, "-m", "wheel", "pack", tree],
            cwd=scratch,
            env={**os.environ, "SOURCE_DATE_EPOCH": "0"},  # the same files give the same zip
            capture_output=True,
            check=True,
        )
        return Path(scratch, WHEEL).read_bytes()


def _zip(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def autograde(assignment: str, top: Path) -> None:
    """Grade top/submission into top/results/results.json."""
    results = top / "results"
    results.mkdir(exist_ok=True)
    is_root = process.user() == 0
    if is_root:
        results.chmod(0o700)
        Unprivileged.hide_installation(top / "source", top / "source/assignment")
    try:
        grader = Grader(find_assignment(assignment), Unprivileged if is_root else Unconfined)
        (grade,) = grader.grade_all([Submission("submission", top / "submission")])
    except Refusal as refusal:
        # It may quote a hidden test, and Gradescope shows what we print only to the instructor.
        print(refusal)
        grade = Grade("submission", (), "The autograder is broken; tell your instructor.")
    (results / "results.json").write_text(json.dumps(grade.to_json(), indent=2))


if __name__ == "__main__":
    autograde(sys.argv[1], Path(sys.argv[2]))
