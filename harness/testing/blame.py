"""Faults in grading that are the assignment's, and must cost no student anything."""

import contextlib
import functools
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness.arch import TARGETS
from harness.diagnostics import Diagnostic, Refusal
from harness.inferior.backends import require_cpu
from harness.toolchain import builder
from harness.toolchain.executable import Executable, Exercises, Options, is_compiled

MACHINE_FAULTS = ("missing-tool", "cannot-start", "no-cache", "disk-full", "no-sandbox")


class AssignmentError(Exception):
    """A mistake of the test's author, which stops grading."""


class WrongTypeError(AssignmentError, TypeError):
    pass


class WrongValueError(AssignmentError, ValueError):
    pass


class UndecidedError(Exception):
    """A failure that may be the student's or the course's."""


class Course(NamedTuple):
    """The assignment's side of grading."""

    began: float  # the time when the tests were started
    provided: Path  # the files that are laid over each submission
    allows_absent: bool  # see `Grading`
    exercises: Exercises
    on_timeout: Callable[[], None]  # called when a submission reaches a time limit
    on_build: Callable[[Executable], None]
    counted_limit: float | None  # see `Setup`
    needs_reasons: bool  # otherwise only the points are read

    def originals(self, root: Path) -> dict[Path, Path]:
        """The submission's copies of provided files, each with the file that it came from."""
        files = {each.name: each for each in self.provided.rglob("*") if each.is_file()}
        return {
            copy: original
            for copy in (root.rglob("*") if files else ())
            if (original := files.get(copy.name)) and copy.is_file()
            if copy.read_bytes() == original.read_bytes()
        }

    def owns(self, path: Path, root: Path) -> bool:
        """Not so of a file that a test has written, which may be made from the student's."""
        is_written = path.exists() and path.stat().st_ctime >= self.began
        return not path.is_relative_to(root) and not is_written

    def blame(
        self, refusal: Refusal, parts: list[Path], options: Options, root: Path, *, is_joined: bool
    ) -> None:
        """Raise if a build failed on the course's account.

        `parts` are the files asked for. With `is_joined`, they may include the student's.
        """
        if refusal.diagnostics[0].code in MACHINE_FAULTS:
            return
        folders = list(map(Path, options.include))
        outside = [each for each in parts if not each.is_relative_to(root)]
        if refusal.diagnostics[0].code == "usage":
            has_settings = any(root.rglob("program.toml"))  # which may clash with the test's
            raise (UndecidedError if has_settings else AssignmentError)(str(refusal))
        if not all(it.is_dir() for it in folders if not it.is_relative_to(root)):
            raise AssignmentError(str(refusal))
        if outside == parts and not (is_joined and all(self.owns(it, root) for it in parts)):
            is_model = all(self.owns(each, root) for each in (*parts, *folders))
            raise (AssignmentError if is_model else UndecidedError)(str(refusal))
        alone = options._replace(
            link=(), include=tuple(str(it) for it in folders if not it.is_relative_to(root))
        )
        for each in outside:
            if _fails_alike(each, alone, refusal):
                # Assembly may be meant to include a file that the student has misnamed.
                lacks_file = any(it.code == "missing-file" for it in refusal.diagnostics)
                is_certain = self.owns(each, root) and alone.include == options.include
                is_certain &= is_compiled(str(each)) or not lacks_file
                raise (AssignmentError if is_certain else UndecidedError)(str(refusal))
        named = {each.place.file for each in refusal.diagnostics if each.place}
        for copy, original in self.originals(root).items():
            if str(copy) in named and _fails_alike(original, alone, refusal):
                # Provided assembly may be a fragment that relies on the student's constants.
                is_certain = is_compiled(str(copy)) and not _includes_others(original)
                raise (AssignmentError if is_certain else UndecidedError)(str(refusal))


@functools.cache
def require_known_cpu(cpu: str) -> None:
    """One that only another architecture has is the student's mistake, of the wrong language."""
    refusals: list[Diagnostic] = []
    for target in TARGETS.values():
        try:
            require_cpu(target, cpu)
        except Refusal as refusal:
            refusals += refusal.diagnostics
        else:
            return
    if mistakes := [each.message for each in refusals if each.code == "usage"]:
        raise AssignmentError(mistakes[0])


def _includes_others(source: Path) -> bool:
    """Whether it names a header that the course does not give, and so the student must."""
    names = re.findall(r'#[ \t]*include[ \t]*"([^"\n]+)"', source.read_text(errors="replace"))
    return not all((source.parent / name).exists() for name in names)


def _fails_alike(path: Path, options: Options, refusal: Refusal) -> bool:
    """Whether a file of the course gives one of the same errors with no submission at all."""
    try:
        with _in_empty_folder():
            builder.build(path, options, needs_entry=False)
    except Refusal as alone:
        errors = (each for each in alone.diagnostics if each.severity == "error")
        # Alone, a driver lacks the student's labels, so that error proves nothing.
        own = {_essence(each) for each in errors if each.code != "undefined-label"}
        return not own.isdisjoint(map(_essence, refusal.diagnostics))
    return False


@contextlib.contextmanager
def _in_empty_folder() -> Iterator[None]:
    """An unconfined build includes from the working folder, which in grading is the submission."""
    before = os.getcwd()
    with tempfile.TemporaryDirectory(prefix="asmlab-") as empty:
        os.chdir(empty)
        try:
            yield
        finally:
            os.chdir(before)


def _essence(error: Diagnostic) -> tuple[object, ...]:
    place = error.place
    return error.code, error.message, place and (os.path.basename(place.file), place.line)
