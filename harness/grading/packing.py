"""The files that an assignment needs elsewhere, found by running its tests on the model answer."""

import ast
import glob
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import Refusal, refuse, shorten
from harness.grading.assignment import PROVIDED, Assignment
from harness.grading.exercises import PACKED, exercises_of, python_nodes
from harness.grading.grader import Graded, Grader
from harness.grading.intake.submissions import Submission, is_ignored, is_source
from harness.grading.reads import FILE, NAMES, Reads, is_installed
from harness.grading.sandbox import Unconfined
from harness.grading.scores import FAILED, REVIEW, Grade
from harness.host.process import MIB
from harness.text import listing
from harness.toolchain.dependencies import SOURCE_SUFFIXES

if sys.version_info >= (3, 11):
    from importlib import metadata
else:
    import importlib_metadata as metadata

MAX_SIZE = 256 * MIB
_COMPANIONS = (".py", ".inc", ".h", ".txt", ".in", ".out", ".toml", *SOURCE_SUFFIXES)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]")
_LONGEST_NAME = 200


class PackedAssignment(NamedTuple):
    """`files` and `test` are named from the folder that holds them all."""

    files: dict[str, bytes]
    test: str
    packages: list[str]  # that the tests import, as requirements for pip
    model: Path | None
    grade: Grade  # the model answer's, from these files alone

    @property
    def companions(self) -> list[str]:
        """The assignment's own files, other than the tests."""
        return [it for it in self.files if it != self.test and os.path.basename(it) != PACKED]


def pack(assignment: Assignment, sandbox: type[Unconfined]) -> PackedAssignment:
    """Raises Refusal unless a copy of the files gives the model answer what the originals do."""
    model = assignment.model()
    with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
        answer = model or Path(scratch, f"{assignment.name}.s")
        if not model:
            answer.write_text("nop\n")  # enough for the tests to begin
        here = _try(assignment, sandbox, answer)
        if model:
            _require_sound(model, here)
        paths = _needed(assignment, here.reads, model)
        top = Path(os.path.commonpath([each.parent for each in paths]))
        files = {str(each.relative_to(top)): each.read_bytes() for each in sorted(paths)}
        test = assignment.file.relative_to(top)
        files[str(test.with_name(PACKED))] = json.dumps(exercises_of(assignment)).encode()
        copy = Path(scratch, "assignment")
        for name, content in files.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(content)
            (copy / name).chmod(0o755 if content.startswith(b"#!") else 0o644)
        there = _try(assignment._replace(file=copy / test), sandbox, answer)
    if fixed := sorted(paths & set(_files_in(there.reads))):
        message = f"the tests reach {shorten(str(fixed[0]))} by a path that only this machine has"
        raise refuse("bad-assignment", message, tip="name it from Path(__file__).parent")
    for ours, theirs in zip(here.grade.scores, there.grade.scores, strict=False):
        if (ours.state, ours.earned) != (theirs.state, theirs.earned):
            raise _differs(f'"{ours.title}" has another result: {theirs.reason or theirs.state}')
    if len(here.grade.scores) != len(there.grade.scores):
        raise _differs(there.grade.problem or "it has other tests")
    return PackedAssignment(files, str(test), _packages(here.reads), model, there.grade)


def _try(assignment: Assignment, sandbox: type[Unconfined], answer: Path) -> Graded:
    (graded,) = Grader(assignment, sandbox).examine_all([Submission("model", answer)])
    return graded


def _differs(how: str) -> Refusal:
    tip = "keep the files that it needs beside the assignment, and name each in a string"
    return refuse("bad-assignment", f"with only the files in the zip, {how}", tip=tip)


def _require_sound(model: Path, graded: Graded) -> None:
    """An item that asks for a review is no fault, but one that raised an exception is."""
    name, faulty = shorten(str(model)), (FAILED,) if graded.is_repeatable else (FAILED, REVIEW)
    lost = [each for each in graded.grade.scores if each.state in faulty]
    if graded.grade.problem or lost:
        why = graded.grade.problem or f'it does not pass "{lost[0].title}": {lost[0].reason}'
        tip = "mend the test or the answer; if that is not the model answer, put one in solution/"
        raise refuse("bad-assignment", f"the tests were tried on {name}, and {why}", tip=tip)
    if shown := [it for it in map(Path, graded.reads.copied) if it.is_relative_to(model)]:
        message = f"{shorten(str(shown[0]))} is the model answer, and is copied to each submission"
        raise refuse("bad-assignment", message, tip="give include= a folder of its own")


def _needed(assignment: Assignment, reads: Reads, model: Path | None) -> set[Path]:
    """What was read, and what may be read for another submission than this one."""
    folder, read = assignment.file.parent, set(_files_in(reads))
    places = {folder, *(each.parent for each in read if is_source(each))}
    likely = {it for place in places for it in place.iterdir() if it.name.endswith(_COMPANIONS)}
    if model:
        likely = {it for it in likely if it.parent == folder and not it.is_relative_to(model)}
    else:  # a test stops at its first failure, so its other cases have read nothing
        likely.update(
            it for each in read for it in each.parent.iterdir() if it.suffix == each.suffix
        )
    named = {folder / PROVIDED}
    named.update(it for script in read for it in _named_in(script))
    for each in named:
        if each.is_dir() and not folder.is_relative_to(each):
            likely.update(_beneath(each))
    paths = {assignment.file, *read, *(it for it in likely | named if not is_ignored(it))}
    paths = set(filter(os.path.isfile, paths))
    if sum(each.stat().st_size for each in paths) > MAX_SIZE:
        largest = sorted(paths, key=lambda it: -it.stat().st_size)[:3]
        names = listing([shorten(str(each)) for each in largest])
        raise refuse("too-large", f"the assignment's files are over 256 MiB; the largest: {names}")
    return paths


def _files_in(reads: Reads) -> Iterator[Path]:
    """Those that were opened, and those that the tests' own code listed or looked for."""
    for dependency in reads.states:
        kind, _, name = dependency.partition(":")
        path = Path(os.path.normpath(name))
        if not path.is_absolute() or is_installed(name):
            continue
        if kind == NAMES and dependency in reads.asked and path.is_dir():
            if not any(path.glob("*.py")):  # beside the tests may lie a roster, or the model
                yield from (each for each in path.iterdir() if each.is_file())
        elif (kind == FILE or dependency in reads.asked) and path.is_file():
            yield path


def _packages(reads: Reads) -> list[str]:
    scripts, modules = list(_files_in(reads)), set[str]()
    for node in (it for script in scripts for it in python_nodes(script)):
        if isinstance(node, ast.Import):
            modules.update(each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module.partition(".")[0])
    modules -= {"harness", "pytest", *(each.stem for each in scripts if each.suffix == ".py")}
    installed = metadata.packages_distributions()
    names = {name for module in modules for name in installed.get(module, ())}
    return [f"{name}=={metadata.version(name)}" for name in sorted(names)]


def _named_in(script: Path) -> Iterator[Path]:
    """The paths that fit its strings, where a format's fields stand for anything."""
    for node in python_nodes(script):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        texts = [it.value if isinstance(it, ast.Constant) else "*" for it in parts]
        text = _PLACEHOLDER.sub("*", "".join(it for it in texts if isinstance(it, str)))
        pattern = f"*{text}" if re.fullmatch(r"\.\w+", text) else text
        is_name = re.search(r"\w", pattern) and pattern.isprintable() and pattern[0] != "/"
        if is_name and len(pattern) < _LONGEST_NAME and ("." in pattern or "*" not in pattern):
            for name in glob.glob(pattern, root_dir=script.parent):
                yield Path(os.path.normpath(script.parent / name))


def _beneath(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not is_ignored(Path(folder, name))]
        yield from (Path(folder, name) for name in names)
