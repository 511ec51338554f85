"""A kit: the folder that students get, with nothing of the solution or of the hidden tests."""

import json
import os
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

import jinja2

from harness.authoring.shaking import PartedTests, part_tests
from harness.authoring.verification import solution_of
from harness.diagnostics import Refusal, refuse, shorten
from harness.files import write_folder
from harness.grading.assignment import PROVIDED, STARTER, Assignment
from harness.grading.exercises import PACKED, exercises_of
from harness.grading.grader import Graded, Grader
from harness.grading.gradescope import WHEEL, wheel
from harness.grading.intake.submissions import Submission, is_assembly
from harness.grading.intake.unpacking import read_files
from harness.grading.packing import PackedAssignment, pack
from harness.grading.reads import FILE
from harness.grading.sandbox import Unconfined
from harness.grading.scores import VISIBILITIES, Grade, number
from harness.resources import DEV_CONTAINER
from harness.text import decode
from harness.toolchain.project.program import SETTINGS_FILE

PUBLIC, TESTS = "public", "tests"
_TEMPLATES = {
    "README.md": "README.md",
    "pytest.ini": "pytest.ini",
    ".gitignore": "gitignore",
    ".github/workflows/classroom.yml": "classroom.yml",
    SETTINGS_FILE: SETTINGS_FILE,
}
_COMMENT = re.compile(r"^\s*#.*|(#\s|//).*")
_COPIED_SHARE = 0.9  # a file with this much of a solution's lines is a copy of it

Files = dict[str, bytes]


class Kit(NamedTuple):
    files: Files
    hidden: list[str]  # the titles of the tests that it lacks
    starter: Grade  # by its own tests


def make_kit(assignment: Assignment, sandbox: type[Unconfined]) -> Kit:
    """Raises Refusal unless the solution, laid in the kit, gets what it got from the same tests."""
    starter = assignment.file.with_name(STARTER)
    if assignment.is_bundled or not starter.is_dir() or not (work := read_files(starter)):
        message = f"{assignment.name} has no {STARTER}/ to hand out"
        raise refuse("bad-assignment", message, tip="`asmlab new` writes an assignment with one")
    solution = solution_of(assignment)
    answer, packed = read_files(solution), pack(assignment, sandbox)
    hidden = [it.title for it in packed.grade.scores if it.visibility != VISIBILITIES[0]]
    if len(hidden) == len(packed.grade.scores):
        raise refuse("bad-assignment", "every test is hidden, so a kit would have none")
    parted = part_tests(assignment.file, hidden)
    bench = _Bench(assignment, sandbox, packed)
    shown, secret = bench.files_of(parted, solution)
    tests = {f"{TESTS}/{name}": content for name, content in shown.items()}
    test = f"{TESTS}/{PurePath(packed.test).as_posix()}"
    provided = assignment.file.with_name(PROVIDED)
    given = read_files(provided) if provided.is_dir() else {}
    home = min((PurePath(it).parent for it in work if is_assembly(PurePath(it))), default=".")
    given = {str(PurePath(home, name)): content for name, content in given.items()}
    ours = _from_templates(assignment, test, parted.handout, sorted(work), len(hidden), packed)
    if clash := sorted(work.keys() & {*tests, "pytest.ini"}):
        raise refuse("bad-assignment", f"{STARTER}/{clash[0]} has the name of a file of the kit")
    files = ours | work | given | tests
    _require_no_leak(files, answer, {PurePath(name).name for name in given}, secret)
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
            grader = Grader(self.assignment._replace(file=top / test), self.sandbox)
            (graded,) = grader.examine_all([Submission(STARTER, answer or top)])
        read = (each.partition(":") for each in graded.reads.states)
        paths = {os.path.normpath(name) for kind, _, name in read if kind == FILE}
        return graded, {name for name in files if str(top / name) in paths}

    def files_of(self, parted: PartedTests, solution: Path) -> tuple[Files, Files]:
        """Those of the visible tests, and those that only the hidden ones may read."""
        files, test = self.packed.files, self.packed.test
        home = PurePath(test).parent
        free = {it for it in files if _is_in(it, home / PROVIDED) or _is_in(it, home / PUBLIC)}
        shown, secret = (
            self._opened_by(text, solution) - free for text in (parted.visible, parted.hidden)
        )
        for name in sorted(shown):
            if _is_in(name, home / solution.name):
                message = f"a visible test reads the model answer, {shorten(str(solution))}"
                raise refuse("bad-assignment", message, tip="write out what it expects, or hide it")
            if name in secret and files[name].strip():
                message = f"both hidden and visible tests read {name}, so it may hold a secret"
                tip = f"split it; or, if students may have all of it, move it into {PUBLIC}/"
                raise refuse("bad-assignment", message, tip=tip)
        kept = {name: files[name] for name in shown | free} | {test: parted.visible.encode()}
        return kept, {name: files[name] for name in secret - shown}

    def _opened_by(self, text: str, solution: Path) -> set[str]:
        if not text:
            return set()
        test = self.packed.test
        try:
            graded, opened = self.grade(self.packed.files | {test: text.encode()}, test, solution)
        except Refusal as refusal:
            message = f"the hidden and visible tests cannot be run apart: {refusal}"
            raise refuse("bad-assignment", message) from None
        if not graded.reads.is_whole:
            message = "a test starts a program of its own, so the files that it needs are unknown"
            raise refuse("bad-assignment", message, tip="do that program's work in Python")
        return opened - {test}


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


def _require_no_leak(files: Files, answer: Files, provided: set[str], secret: Files) -> None:
    """Catch a copy that was left among the public files, even one that is commented out."""
    tip = f"remove it; a file that is no secret belongs in {PROVIDED}/"
    for name, content in files.items():
        for source in _copied_in(name, content, answer):
            if PurePath(source).name not in provided or PurePath(name).name not in provided:
                message = f"the kit's {name} would hold the solution's {source}"
                raise refuse("bad-assignment", message, tip=tip)
        for source, data in secret.items():
            if data.strip() and data == content and not name.startswith(f"{TESTS}/"):
                message = f"the kit's {name} is a copy of {source}, which only hidden tests read"
                raise refuse("bad-assignment", message, tip="remove the copy")


def _copied_in(name: str, content: bytes, answer: Mapping[str, bytes]) -> Iterator[str]:
    """A starter may have nearly all of its own solution's lines, as in a lab with one gap."""
    text = "".join(decode(content).split())
    for source, original in answer.items():
        code = (_COMMENT.sub("", each) for each in decode(original).splitlines())
        lines = {"".join(each.split()) for each in code} - {""}
        if lines and is_assembly(PurePath(source)):
            share = sum(each in text for each in lines) / len(lines)
            if share >= (1 if name == source else _COPIED_SHARE):
                yield source
