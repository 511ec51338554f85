"""A build in grading, which may join a submission to files of the assignment."""

import os
import shutil
import tempfile
from pathlib import Path

from harness.diagnostics import Refusal
from harness.host.process import Confinement
from harness.testing.blame import Course
from harness.toolchain import builder
from harness.toolchain.executable import Executable, Grading, Options, is_compiled


def build_for_grading(
    path: Path, options: Options, needs_entry: bool, confinement: Confinement, course: Course | None
) -> Executable:
    """A build that has any file of a submission is confined; a model answer's is not."""
    root, parts = confinement.root, [path, *map(Path, options.link)]
    submitted = [each for each in parts if each.is_relative_to(root)]
    try:
        if not submitted:
            return builder.build(path, options, needs_entry=needs_entry)
        chosen = [each for each in submitted if is_compiled(str(each))]
        supplied = tuple(map(str, (*chosen, *(course.originals(root) if course else ()))))
        return builder.build(
            submitted[0],
            options._replace(
                link=tuple(str(each) for each in parts if each != submitted[0]),
                include=tuple(_handed_out(each, root) for each in options.include),
            ),
            needs_entry=needs_entry,
            confinement=confinement,
            grading=Grading(supplied, course is not None and course.allows_absent),
        )
    except Refusal as refusal:
        if course:
            course.blame(refusal, parts, options, root)
        raise


def _handed_out(folder: str, submission: Path) -> str:
    """The assignment's headers, copied into the submission's private copy for its build to see."""
    if Path(folder).is_relative_to(submission) or not os.path.isdir(folder):
        return folder
    copy = tempfile.mkdtemp(prefix=".include-", dir=submission)
    return shutil.copytree(folder, copy, dirs_exist_ok=True)
