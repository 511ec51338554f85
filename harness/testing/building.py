"""The fixture's builds: from a test's name for a program to the setup that runs it."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TypedDict

from harness.diagnostics import Refusal
from harness.host.process import Confinement
from harness.run.setup import Setup
from harness.testing.blame import (
    AssignmentError,
    Course,
    WrongTypeError,
    WrongValueError,
    require_known_cpu,
)
from harness.testing.trial import RunRecord
from harness.toolchain import builder
from harness.toolchain.dependencies import Dependencies, sources_in
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable, Grading, Options, is_compiled
from harness.toolchain.project import sniff
from harness.toolchain.project.includes import MAX_HEADERS, IncludePath

ProgramName = str | os.PathLike[str]


class BuildOptions(TypedDict, total=False):
    target: str
    dialect: str
    start: str
    link: ProgramName | Sequence[ProgramName]
    include: ProgramName | Sequence[ProgramName]
    cpu: str
    display: str


class ProgramBuilder:
    """A name is that of a bundled program, or a path from `folder`. Grading has a confinement."""

    def __init__(self, confinement: Confinement | None, course: Course | None) -> None:
        self._confinement, self._course = confinement, course
        self._built: dict[object, Executable] = {}  # only in grading, where sources never change

    def setup(
        self, program: ProgramName, folder: Path, options: BuildOptions, *, needs_entry: bool
    ) -> Setup:
        if unknown := options.keys() - BuildOptions.__annotations__.keys():
            raise WrongTypeError(f"there is no option {min(unknown)!r}")
        if self._confinement and (cpu := options.get("cpu")):
            require_known_cpu(cpu)
        executable = self._build(*self._resolve(program, folder, options), needs_entry)
        try:
            executable = executable.with_display(options.get("display"))
        except ValueError as error:
            # A student who hands in a program with no display is not the test's mistake.
            kind = WrongValueError if executable.system.default_display else ValueError
            raise kind(f"display {error}") from None
        setup = Setup(executable, options.get("cpu"), confinement=self._confinement)
        if not (self._course and self._course.counted_limit):
            return setup
        _ = load_image(executable).rows, executable.target.decoder  # once, and not in each worker
        return setup._replace(counted_limit=self._course.counted_limit)

    def authorship(
        self, program: ProgramName, folder: Path, options: BuildOptions, executable: Executable
    ) -> tuple[RunRecord | None, bool]:
        """In grading: a blank record if it is a submission, and whether it is a model answer."""
        if self._confinement is None:
            return None, False
        (path, chosen), root = self._resolve(program, folder, options), self._confinement.root
        parts = [path, *map(Path, chosen.link)]
        if any(each.is_relative_to(root) for each in parts):
            cpu, display = options.get("cpu"), options.get("display")
            return RunRecord(path, chosen, cpu, display, absent=executable.absent), False
        course, files = self._course, (*parts, *map(Path, (*chosen.include, *executable.sources)))
        return None, course is not None and all(course.owns(each, root) for each in files)

    def _resolve(
        self, program: ProgramName, folder: Path, options: BuildOptions
    ) -> tuple[Path, Options]:
        chosen = Options(
            options.get("target"),
            options.get("dialect"),
            options.get("start"),
            _paths(folder, options.get("link", ())),
            _paths(folder, options.get("include", ())),
        )
        for each in (program, *chosen.link, *chosen.include):
            self._require_present(each, folder)
        return builder.locate(program, folder), chosen

    def _require_present(self, name: ProgramName, folder: Path) -> None:
        """In grading, a missing file is the assignment's unless it is sought in the submission."""
        if self._confinement and not Path(folder, name).is_relative_to(self._confinement.root):
            try:
                builder.locate(name, folder)
            except Refusal as refusal:
                raise AssignmentError(refusal.diagnostics[0].message) from None

    def _build(self, path: Path, options: Options, needs_entry: bool) -> Executable:
        if self._confinement is None:
            return builder.build(path, options, needs_entry=needs_entry)
        if (key := (path, options, needs_entry)) not in self._built:
            self._built[key] = _build_for_grading(*key, self._confinement, self._course)
            if self._course:
                self._course.on_build(self._built[key])
        return self._built[key]


def _paths(folder: Path, names: ProgramName | Sequence[ProgramName]) -> tuple[str, ...]:
    listed = [names] if isinstance(names, str | os.PathLike) else names
    return tuple(str(Path(folder, each)) for each in listed)


def _build_for_grading(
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
