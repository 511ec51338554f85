"""The grader, which gives each submission a process and a sandbox of its own."""

import contextlib
import importlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from harness.diagnostics import Refusal, refuse
from harness.files import DISK_FULL, disk_full
from harness.grading.assignment import Assignment
from harness.grading.exercises import exercises_of
from harness.grading.intake import submissions, unpacking
from harness.grading.intake.submissions import Submission
from harness.grading.kept import keep_scores, kept_scores
from harness.grading.marking.plugin import MAX_SECONDS, Marking, Screening
from harness.grading.reads import Reads, watching
from harness.grading.sandbox import Unconfined, Unprivileged
from harness.grading.scores import Grade
from harness.host import process
from harness.host.workers import in_parallel
from harness.resources import ASM, PACKAGE
from harness.testing import plugin
from harness.text import one_line
from harness.toolchain import cache
from harness.toolchain.dependencies import digest
from harness.toolchain.executable import Executable

_LAST_RESORT = MAX_SECONDS + 60  # for a worker that does not stop by itself
_MAX_MEMORY = 4 << 30  # for our own work on one submission, and more than QEMU needs
_SHARED_MODULES = ("harness.", "_pytest.", "pyseccomp")  # never an assignment's own


class Graded(NamedTuple):
    grade: Grade
    is_repeatable: bool  # the same submission and reads would give the same grade
    reads: Reads
    inspection: Any = None  # what the grader's `inspect` gave
    passed: frozenset[str] = frozenset()  # the ids of those cases
    modules: tuple[str, ...] = ()  # those that the next worker will need too


class Grader(NamedTuple):
    """With `caches_grades`, finished grades are kept, so that an interrupted run resumes.

    `inspect` gets what the tests built and the root of the private copy, before those are removed.
    """

    assignment: Assignment
    sandbox: type[Unconfined]
    secrets: tuple[Path, ...] = ()
    caches_grades: bool = False
    screening: Screening = Screening()
    inspect: Callable[[list[Executable], Path], object] | None = None

    def grade_all(self, work: list[Submission]) -> Iterator[Grade]:
        """In the order in which they finish."""
        return (each.grade for each in self.examine_all(work))

    def examine_all(self, work: list[Submission]) -> Iterator[Graded]:
        if len(work) > 1:
            self._warm_up()
        with contextlib.closing(in_parallel(self._grade, work, _LAST_RESORT)) as results:
            for submission, result in results:
                if isinstance(result, Refusal):
                    raise result
                if isinstance(result, OSError) and result.errno in DISK_FULL:
                    raise disk_full(result.filename)
                if isinstance(result, Exception):
                    problem = one_line(f"grading failed: {result!r}")
                    yield Graded(Grade(submission.name, (), problem), False, Reads())
                else:
                    for name in result.modules:
                        importlib.import_module(name)
                    yield result

    def _warm_up(self) -> None:
        """Import once what each worker would import for itself."""
        import harness.explain.crash

        if self.screening.counted_limit:
            import harness.inferior.worker
            import harness.memory.recorded
            import harness.observe.costs  # noqa: F401

    def _grade(self, submission: Submission) -> Graded:
        process.limit_own_heap(_MAX_MEMORY)
        submission = submissions.only_zip_in(submission)
        try:
            if submission.problem:
                raise refuse("bad-file", submission.problem)
            files: dict[str, bytes] | Refusal = unpacking.read_files(submission.path)
        except Refusal as refusal:
            files = refusal
        if isinstance(files, Refusal) or not self.caches_grades:
            return self._run_tests(submission, files)
        key = self._key(submission, files)
        if scores := kept_scores(key):
            return Graded(Grade(submission.name, scores, work=_digest_of(files)), True, Reads())
        graded = self._run_tests(submission, files)
        if graded.is_repeatable and graded.reads.is_whole and not graded.grade.problem:
            keep_scores(key, graded.grade.scores, graded.reads)
        return graded._replace(reads=Reads())

    def _key(self, submission: Submission, files: dict[str, bytes]) -> str:
        ours = [cache.code_fingerprint(PACKAGE, ASM), sys.version, self.sandbox.__name__]
        theirs = [_digest_of(files)]
        if submissions.is_zip(submission.path):
            theirs += [submission.path.name, digest(submission.path.read_bytes())]
        course = [str(self.assignment.file), exercises_of(self.assignment)]
        return digest(json.dumps([ours, course, theirs]).encode())

    @contextlib.contextmanager
    def staged(
        self, submission: Submission, files: dict[str, bytes] | Refusal
    ) -> Iterator[tuple[Marking, Path]]:
        """Work in a private copy of the files. Gives the plugin that marks it, and its program."""
        with tempfile.TemporaryDirectory(prefix="asmlab-") as folder, contextlib.ExitStack() as end:
            root, builds = Path(folder).resolve() / "submission", Path(folder).resolve() / "cache"
            if self.sandbox is Unprivileged:
                os.umask(0o022)
                os.chmod(folder, 0o711)
            root.mkdir()
            builds.mkdir()
            try:
                program = (
                    files
                    if isinstance(files, Refusal)
                    else unpacking.unpack(files, root, self.assignment.name)
                )
            except Refusal as refusal:
                program = refusal
            secrets = (*self.secrets, PACKAGE, self.assignment.file.parent)
            handin = submission.path if submissions.is_zip(submission.path) else None
            marking = Marking(
                program,
                handin,
                self.sandbox(root, builds, secrets),
                exercises=exercises_of(self.assignment),
                screening=self.screening,
                gives_own_evidence=self.assignment.is_bundled,
            )
            os.chdir(root)  # so that messages name files as the student does
            end.callback(os.chdir, root.anchor)  # Windows cannot remove a folder that we are in
            yield marking, program if isinstance(program, Path) else root

    def _run_tests(self, submission: Submission, files: dict[str, bytes] | Refusal) -> Graded:
        with self.staged(submission, files) as (marking, program):
            root = Path.cwd()
            ignored = [root.parent, cache.cache_folder(), cache.journals_folder()]
            ignored += [submission.path] if submissions.is_zip(submission.path) else []
            with watching(root, ignored) as reads:
                self.assignment.provide(program)
                self._run_pytest(marking, root.with_name("tests"))
            inspection = self.inspect(marking.executables, root) if self.inspect else None
        if marking.problems:
            raise refuse(
                "bad-assignment",
                f"{self.assignment.file.name} cannot be used: {marking.problems[0]}",
            )
        work = "" if isinstance(files, Refusal) else _digest_of(files)
        grade = Grade(submission.name, tuple(marking.scores.values()), marking.problem, work=work)
        modules = tuple(name for name in sys.modules if name.startswith(_SHARED_MODULES))
        passed = frozenset(marking.passed)
        return Graded(grade, marking.is_repeatable, reads, inspection, passed, modules)

    def _run_pytest(self, marking: Marking, scratch: Path) -> None:
        """Nothing of the grader's own set-up may sway a grade, and nothing is left behind."""
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            os.environ.pop(name, None)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        folder = self.assignment.file.parent
        arguments = [
            str(self.assignment.file),
            "-c",
            os.devnull,
            f"--rootdir={folder}",
            f"--confcutdir={folder}",
            f"--basetemp={scratch}",
        ]
        arguments += [
            "--asm-seed=1",
            "-p",
            "no:cacheprovider",
            "-p",
            "no:faulthandler",
            "--tb=short",
        ]
        if self.assignment.is_bundled or not self.screening.needs_reasons:
            arguments.append("--assert=plain")
        if self.assignment.is_bundled:
            arguments.append("--import-mode=importlib")
        else:
            sys.dont_write_bytecode = True
        with (
            open(os.devnull, "w") as nowhere,
            contextlib.redirect_stdout(nowhere),
            contextlib.redirect_stderr(nowhere),
        ):
            status = pytest.main(arguments, plugins=[plugin, marking])
        if status == pytest.ExitCode.INTERRUPTED and not marking.problems:
            raise KeyboardInterrupt
        if not marking.scores and not marking.problems:
            marking.problems.append("pytest could not run it; look for a broken conftest.py")


def _digest_of(files: dict[str, bytes]) -> str:
    return digest(json.dumps(sorted((name, digest(it)) for name, it in files.items())).encode())
