"""A kit: the folder that students get, with nothing of the solution or of the hidden tests."""

import json
import os
import re
import tempfile
from collections.abc import Collection
from pathlib import Path, PurePath
from typing import NamedTuple

import jinja2

from harness.authoring.evaluation import Evaluated, take_record
from harness.authoring.leaks import Secrets, is_backup
from harness.authoring.shaking import PartedTests, part_tests
from harness.authoring.verification import solution_of
from harness.diagnostics import Refusal, refuse, shorten
from harness.files import write_folder
from harness.grading.assignment import PROVIDED, STARTER, Assignment
from harness.grading.exercises import PACKED, exercises_of
from harness.grading.grader import Graded, Grader
from harness.grading.gradescope import WHEEL, wheel
from harness.grading.intake.submissions import KIT_TESTS, Submission, is_assembly
from harness.grading.intake.unpacking import read_files
from harness.grading.packing import PackedAssignment, pack
from harness.grading.reads import FILE
from harness.grading.sandbox import Unconfined
from harness.grading.scores import PASSED, VISIBILITIES, Grade, number
from harness.resources import DEV_CONTAINER
from harness.text import decode
from harness.toolchain.project.program import SETTINGS_FILE

PUBLIC = "public"
_TEMPLATES = {
    "README.md": "README.md",
    "pytest.ini": "pytest.ini",
    ".gitignore": "gitignore",
    ".github/workflows/classroom.yml": "classroom.yml",
    SETTINGS_FILE: SETTINGS_FILE,
}

Files = dict[str, bytes]


class Kit(NamedTuple):
    files: Files
    hidden: list[str]  # the titles of the tests that it lacks
    starter: Grade  # by its own tests


def make_kit(assignment: Assignment, sandbox: type[Unconfined]) -> Kit:
    """Raises Refusal unless the solution, laid in the kit, gets what it got from the same tests."""
    starter = assignment.file.with_name(STARTER)
    if assignment.is_bundled or not starter.is_dir() or not (work := _files_in(starter)):
        message = f"{assignment.name} has no {STARTER}/ to hand out"
        raise refuse("bad-assignment", message, tip="`asmlab new` writes an assignment with one")
    solution = solution_of(assignment)
    answer, packed = read_files(solution), pack(assignment, sandbox)
    hidden = [it.title for it in packed.grade.scores if it.visibility != VISIBILITIES[0]]
    if len(hidden) == len(packed.grade.scores):
        raise refuse("bad-assignment", "every test is hidden, so a kit would have none")
    parted = part_tests(assignment.file, hidden)
    bench = _Bench(assignment, sandbox, packed)
    shown, read, secret = bench.files_of(parted, solution)
    tests = {f"{KIT_TESTS}/{name}": content for name, content in shown.items()}
    test = f"{KIT_TESTS}/{PurePath(packed.test).as_posix()}"
    provided = assignment.file.with_name(PROVIDED)
    given = _files_in(provided) if provided.is_dir() else {}
    home = min((PurePath(it).parent for it in work if is_assembly(PurePath(it))), default=".")
    given = {str(PurePath(home, name)): content for name, content in given.items()}
    ours = _from_templates(assignment, test, parted.handout, sorted(work), len(hidden), packed)
    if clash := sorted(work.keys() & {*tests, "pytest.ini"}):
        raise refuse("bad-assignment", f"{STARTER}/{clash[0]} has the name of a file of the kit")
    files = ours | work | given | tests
    Secrets(answer, secret, parted.hidden_names).require_absent(
        files,
        {PurePath(name).name for name in given},
        {test, *(f"{KIT_TESTS}/{it}" for it in read)},
    )
    if _results(bench.grade(packed.files, packed.test, starter)[0].grade) == _results(packed.grade):
        if all(each.state == PASSED for each in packed.grade.counted):
            message = f"{STARTER}/ gets full marks, so it is an answer"
            raise refuse("bad-assignment", message, tip="take out what students are to write")
    files[str(PurePath(test).with_name(PACKED))] = _exercises(assignment, files)
    solved = bench.grade(files | answer | given, test)[0].grade
    if solved.problem or _results(solved) != _results(packed.grade, less=hidden):
        message = "without the hidden tests and their files, the solution gets another result"
        raise refuse("bad-assignment", message, tip="no visible test may rely on a hidden one")
    container = {f".devcontainer/{it.name}": it.read_bytes() for it in DEV_CONTAINER.iterdir()}
    container = {name: it for name, it in container.items() if not name.endswith(".whl")}
    container[f".devcontainer/{WHEEL}"] = wheel()
    return Kit(files | container, hidden, bench.grade(files, test)[0].grade)


class _Bench(NamedTuple):
    """Trials of some of an assignment's files, each in a folder of its own."""

    assignment: Assignment
    sandbox: type[Unconfined]
    packed: PackedAssignment

    def grade(self, files: Files, test: str, answer: Path | None = None) -> tuple[Graded, set[str]]:
        """With no `answer`, the files are the submission too. Also gives those that were read."""
        with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
            top = Path(scratch).resolve()
            write_folder(top, files)
            grader = Grader(
                self.assignment._replace(file=top / test), self.sandbox, inspect=take_record
            )
            (graded,) = grader.examine_all([Submission(STARTER, answer or top)])
        read = (each.partition(":") for each in graded.reads.states)
        paths = {os.path.normpath(name) for kind, _, name in read if kind == FILE}
        return graded, {name for name in files if str(top / name) in paths}

    def files_of(self, parted: PartedTests, solution: Path) -> tuple[Files, set[str], Files]:
        """The visible tests' files, those of them that they open, and the hidden ones' own."""
        files, test = self.packed.files, self.packed.test
        home = PurePath(test).parent
        provided = {it for it in files if _is_in(it, home / PROVIDED)}
        public = {it for it in files if _is_in(it, home / PUBLIC)}
        visible, hidden = parted.recordings()
        shown, evaluated = self._used_by(visible, solution)
        secret = set[str]()
        if parted.secret:
            secret, theirs = self._used_by(hidden, solution)
            parted.require_no_hidden_path(evaluated, theirs)
        shown, secret = shown - provided, secret - provided - (public & shown)
        for name in sorted(shown):
            if _is_in(name, home / solution.name):
                message = f"a visible test reads the model answer, {shorten(str(solution))}"
                raise refuse("bad-assignment", message, tip="write out what it expects, or hide it")
            if name in secret and files[name].strip():
                message = f"both hidden and visible tests read {name}, so it may hold a secret"
                tip = f"split it; or, if students may have all of it, move it into {PUBLIC}/"
                if PurePath(name).name == "conftest.py":
                    tip = f"move its fixtures into {PurePath(test).name}, where they are told apart"
                raise refuse("bad-assignment", message, tip=tip)
        free = {it for it in (provided | public) - secret if not is_backup(it)}
        kept = {name: files[name] for name in shown | free} | {test: parted.visible.encode()}
        return kept, shown, {name: files[name] for name in secret - shown}

    def _used_by(self, text: str, solution: Path) -> tuple[set[str], Evaluated]:
        """The files that some of the tests open, and the parts of their own that they evaluate."""
        test = self.packed.test
        try:
            graded, opened = self.grade(self.packed.files | {test: text.encode()}, test, solution)
        except Refusal as refusal:
            message = f"the hidden and visible tests cannot be run apart: {refusal}"
            raise refuse("bad-assignment", message) from None
        if not graded.reads.is_whole:
            message = "a test starts a program of its own, so the files that it needs are unknown"
            raise refuse("bad-assignment", message, tip="do that program's work in Python")
        if unlike := set(_results(graded.grade)) - set(_results(self.packed.grade)):
            message = f'"{min(unlike)[0]}" has another result without the other kind of test'
            raise refuse("bad-assignment", message, tip="no test may rely on what another has left")
        return opened - {test}, graded.inspection


def _files_in(folder: Path) -> Files:
    return {name: content for name, content in read_files(folder).items() if not is_backup(name)}


def _is_in(name: str, folder: PurePath) -> bool:
    return PurePath(name).is_relative_to(folder)


def _results(grade: Grade, less: Collection[str] = ()) -> list[tuple[str, str, float]]:
    return [(it.title, it.state, it.earned) for it in grade.scores if it.title not in less]


def _from_templates(
    assignment: Assignment,
    test: str,
    handout: str,
    work: list[str],
    hidden: int,
    packed: PackedAssignment,
) -> Files:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), keep_trailing_newline=True, trim_blocks=True
    )
    facts = {"name": assignment.name, "test": test, "handout": handout, "work": work}
    more = {"hidden": hidden, "possible": number(packed.grade.possible), "wheel": WHEEL}
    return {
        name: templates.get_template(source).render(facts | more, packages=packed.packages).encode()
        for name, source in _TEMPLATES.items()
    }


def _exercises(assignment: Assignment, files: Files) -> bytes:
    """The model answer's names are given only where the kit has them anyway."""
    words = set(re.findall(r"\w+", " ".join(map(decode, files.values()))))
    return json.dumps([sorted(words & {*each}) for each in exercises_of(assignment)]).encode()
