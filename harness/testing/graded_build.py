"""A build in grading, which may join a submission to files of the assignment."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from harness.diagnostics import Refusal
from harness.host.process import Confinement
from harness.testing.blame import Course
from harness.toolchain import builder
from harness.toolchain.dependencies import Dependencies, sources_in
from harness.toolchain.executable import Executable, Grading, Options, is_compiled
from harness.toolchain.project import sniff
from harness.toolchain.project.includes import MAX_HEADERS, IncludePath


def build_for_grading(
    path: Path, options: Options, needs_entry: bool, confinement: Confinement, course: Course | None
) -> Executable:
    """A build that may read any text of a submission is confined; a model answer's is not."""
    root, parts = confinement.root, [path, *map(Path, options.link)]
    submitted = [each for each in parts if each.is_relative_to(root)]
    exposed: list[Path] = []
    try:
        exposed, include = _exposed(parts, options.include, root, course)
        copies = {each: _copied_in(each, options.include, root) for each in exposed}
        if not submitted and not copies:
            return builder.build(path, options, needs_entry=needs_entry)
        main = [*submitted, *copies][0]
        chosen = [each for each in submitted if is_compiled(str(each))]
        supplied = (*chosen, *copies.values(), *(course.originals(root) if course else ()))
        grading = Grading(tuple(map(str, supplied)), allows_absent=False)
        if course:
            grading = Grading(grading.supplied, course.allows_absent, course.exercises)
        return builder.build(
            copies.get(main, main),
            options._replace(
                link=tuple(str(copies.get(each, each)) for each in parts if each != main),
                include=tuple(_handed_out(each, root) for each in include),
            ),
            needs_entry=needs_entry,
            confinement=confinement,
            grading=grading,
        )
    except Refusal as refusal:
        if course:
            course.blame(refusal, parts, options, root, is_joined=bool(exposed))
        raise


def _exposed(
    parts: list[Path], include: tuple[str, ...], root: Path, course: Course | None
) -> tuple[list[Path], tuple[str, ...]]:
    """The parts outside a submission that may take in its text, and the folders to include from."""
    outside = [each for each in parts if not each.is_relative_to(root)]
    if any(Path(each).is_relative_to(root) for each in include):
        return outside, include
    provided = course.originals(root) if course and outside else {}
    read = (it for each in outside for it in _with_includes(each, include, root, provided))
    if any(each.is_relative_to(root) and each not in provided for each in read):
        return outside, (*include, os.getcwd())  # a confined build does not look there by itself
    if course and outside == parts:
        return [each for each in outside if not course.owns(each, root)], include
    return [], include


def _with_includes(
    part: Path, include: tuple[str, ...], root: Path, provided: Collection[Path] = ()
) -> list[Path]:
    """A part of the assignment, and all that it includes. The student's files are not opened."""
    inputs = Dependencies(None)
    paths = [part / name for name in sources_in(part)] if part.is_dir() else [part]
    for parent in itertools.islice(paths, MAX_HEADERS):
        if parent.is_relative_to(root) and parent not in provided:
            continue
        beside = [str(parent.parent), str(paths[0].parent)]
        for name in sniff.included(inputs.text_if_readable(str(parent))):
            found = IncludePath(include).find(name, beside, inputs)
            if found and Path(found) not in paths:
                paths.append(Path(found))
    return paths


def _copied_in(part: Path, include: tuple[str, ...], root: Path) -> Path:
    """A copy of a part of the assignment and of its headers, where a confined build sees it."""
    if part.is_dir():
        return Path(_handed_out(str(part), root))
    paths = [it for it in _with_includes(part, include, root) if not it.is_relative_to(root)]
    top = os.path.commonpath([each.parent for each in paths])
    folder = Path(tempfile.mkdtemp(prefix=".include-", dir=root))
    folder.chmod(0o755)  # on Gradescope, another user builds
    for each in paths:
        copy = folder / each.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(each, copy)
    return folder / part.relative_to(top)


def _handed_out(folder: str, submission: Path) -> str:
    """The assignment's headers, copied into the submission's private copy for its build to see."""
    if Path(folder).is_relative_to(submission) or not os.path.isdir(folder):
        return folder
    copy = tempfile.mkdtemp(prefix=".include-", dir=submission)
    return shutil.copytree(folder, copy, dirs_exist_ok=True)
