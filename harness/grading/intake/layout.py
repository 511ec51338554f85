"""The layout of what is graded: one submission, or a class and the submissions in it."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path, PurePosixPath

from harness.diagnostics import Refusal, refuse, shorten
from harness.grading.intake.clones import as_clone
from harness.grading.intake.sketch import Sketch
from harness.grading.intake.submissions import (
    Found,
    Submission,
    is_ignored,
    is_source,
    is_zip,
    may_be_work,
)
from harness.grading.intake.unpacking import read_files
from harness.text import decode, listing
from harness.toolchain.dependencies import missing_file
from harness.toolchain.project import sniff
from harness.toolchain.project.program import SETTINGS_FILE

Texts = Mapping[PurePosixPath, str]

# The words from which the parts and versions of one project are named, and no student is.
_PART_WORDS = frozenset(
    "asm assembly attempt backup bak bin build code common copy demo doc draft driver ex example "
    "exercise final function helper inc include lib library macro main new obj object old orig "
    "original p part prob problem program provided q question sample skeleton source src starter "
    "task template test util utility utilities v version".split()
)
_NAMES_SHOWN = 3


class _Reading(Enum):
    ONE = auto()
    CLASS = auto()
    EITHER = auto()


def find_submissions(path: Path, assignment: str, wanted: str = "") -> Found:
    """`wanted` is the assignment's text, which may name the files of a hand-in."""
    if not path.exists():
        raise missing_file(str(path))
    names = _Names(assignment, wanted)
    if not path.is_dir():
        one = Submission(_name(path), path.resolve() if path.is_symlink() else path)
        _require_no_class_inside(one.path, names)
        return Found([one])
    visible = [each for each in sorted(path.iterdir()) if not is_ignored(each)]
    entries = [each for each in visible if may_be_work(each)]
    if not entries:
        raise refuse("missing-file", f"{shorten(str(path))} holds no source, zip or folder")
    if (path / SETTINGS_FILE).exists():
        return Found([Submission(path.name, path)])
    clones = [as_clone(each, assignment) for each in entries]
    if not all(clones) and not _is_class(path, entries, names):
        return Found([Submission(path.name, path)])
    work = [clone or Submission(_name(it), it) for clone, it in zip(clones, entries, strict=True)]
    uses = Counter(each.name.lower() for each in work)
    work = [it if uses[it.name.lower()] == 1 else it._replace(name=it.path.name) for it in work]
    others = tuple(each.name for each in visible if not may_be_work(each))
    return Found(work, is_class=True, passed_over=others)


def _is_class(path: Path, entries: list[Path], names: "_Names") -> bool:
    texts = {
        PurePosixPath(entry.name, name if entry.is_dir() else ""): text
        for entry in entries
        for name, text in ({PurePosixPath(): ""} if is_zip(entry) else _texts(entry)).items()
    }
    reading = _read(texts, names)
    if reading is _Reading.EITHER:
        raise _undecided(path, texts)
    if len(holders := _by_entry(texts)) == 1:
        _require_no_class_inside(path / next(iter(holders)), names)
    return reading is _Reading.CLASS


def _name(path: Path) -> str:
    stem = Path(path.name.removesuffix(".txt")).stem
    return path.name if path.is_dir() else stem.removesuffix("_proj1") or path.name


class _Names:
    """The names that one student might give to the parts of their work."""

    def __init__(self, assignment: str, wanted: str) -> None:
        self._assignment, self._wanted = assignment, wanted.lower()

    def is_part(self, name: str) -> bool:
        name = name.lower()
        if "handed_in" in self._wanted and re.search(f"[\"']{re.escape(name)}[\"']", self._wanted):
            return True
        stem = name.partition(".")[0] if is_source(PurePosixPath(name)) else name
        rest = stem.removesuffix(".zip").replace(self._assignment, " ")
        words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=\d)[a-f]\b|^ [a-f]$", "", rest))
        if not words:  # a bare number may be a student's id
            return self._assignment in stem and not re.search(r"\d{2}", rest)
        is_usual = all({it, it.removesuffix("s")} & _PART_WORDS for it in words)
        return is_usual and not re.search(r"\d{3}", rest)


def _read(texts: Texts, names: _Names) -> _Reading:
    """A class needs evidence: rival work under names that may be students', or only folders."""
    entries = _by_entry(texts)
    sketches = {name: Sketch.of(files) for name, files in entries.items()}
    loose = {name for name in entries if PurePosixPath(name) in texts and not _is_zip(name)}
    work = [name for name in entries if sketches[name].programs or name not in loose]
    if not work:
        return _Reading.ONE if len(loose) == 1 else _Reading.CLASS
    used = {it for it, user in itertools.permutations(work, 2) if sketches[user].uses(sketches[it])}
    parts = [name for name in work if names.is_part(name)]
    owners = [name for name in work if name not in parts]

    def are_rivals(one: str, other: str) -> bool:
        return _is_zip(one) or _is_zip(other) or sketches[one].rivals(sketches[other])

    if rivals := [pair for pair in itertools.combinations(owners, 2) if are_rivals(*pair)]:
        is_plain = not parts or any(map(loose.isdisjoint, rivals))
        return _Reading.CLASS if is_plain and not used & loose else _Reading.EITHER
    if not (parts or used or loose.intersection(work)) or (len(work) == 1 and _is_zip(work[0])):
        return _Reading.CLASS
    tops = [name for name in owners if name not in used]
    doubts = (
        len(tops) > 1,
        any(map(_is_zip, work)),
        any(are_rivals(*pair) for pair in itertools.product(tops, parts)),
        # Only a loose program or a part's name shows that a folder is no student's own.
        any(name not in loose and not (name in used and loose) for name in owners),
        not parts and _has_strangers_c(texts, loose.difference(work), work, names),
    )
    return _Reading.EITHER if any(doubts) else _Reading.ONE


def _has_strangers_c(texts: Texts, sources: set[str], work: list[str], names: _Names) -> bool:
    """Beside ann.s, bob.c may be a second student's. A driver, or ann.c, is not."""
    exports = Sketch.of(texts).exports

    def drives(name: str) -> bool:
        text = texts[PurePosixPath(name)]
        return any(it in text and not sniff.defines(name, text, it) for it in exports)

    return not all(
        it.endswith(".o") or names.is_part(it) or _stem(it) in map(_stem, work) or drives(it)
        for it in sources
    )


def _require_no_class_inside(path: Path, names: _Names) -> None:
    """A zip or a lone folder is one student's, unless it holds rival work under several names."""
    texts = _texts(path) if path.is_dir() or is_zip(path) else {}
    while len(entries := _by_entry(texts)) == 1 and all(len(it.parts) > 1 for it in texts):
        texts = {PurePosixPath(*each.parts[1:]): text for each, text in texts.items()}
    if PurePosixPath(SETTINGS_FILE) in texts:
        return
    sketches = {name: Sketch.of(files) for name, files in entries.items()}
    others = [name for name in entries if not names.is_part(name)]
    for one, other in itertools.product(others, entries):
        is_file = PurePosixPath(one) in texts
        if one != other and (other in others or not is_file):
            if (_is_zip(one) and _is_zip(other)) or sketches[one].rivals(sketches[other]):
                step = "unzip it, and grade" if is_zip(path) else "grade"
                raise refuse(
                    "ambiguous",
                    f"{shorten(str(path))} holds {one} and {other}, perhaps two students' work",
                    tip=f"if it is a class, {step} the folder that holds those; "
                    f"if it is one student's, put an empty {SETTINGS_FILE} beside them",
                )


def _undecided(path: Path, texts: Texts) -> Refusal:
    entries = list(_by_entry(texts))
    more = [f"{len(entries) - _NAMES_SHOWN} more"] if len(entries) > _NAMES_SHOWN else []
    return refuse(
        "ambiguous",
        f"{shorten(str(path))} may be one student's work or a class: "
        f"it holds {listing([*entries[:_NAMES_SHOWN], *more])}",
        tip=f"if it is one student's, put an empty {SETTINGS_FILE} in it; if it is a class, give "
        "each student a folder named after them, and move shared files to `provided/`",
    )


def _texts(path: Path) -> Texts:
    """The sources, zips and settings in a submission. Grading reports one that is unreadable."""
    files: dict[PurePosixPath, bytes] = {}
    with contextlib.suppress(Refusal):
        files = {PurePosixPath(name): content for name, content in read_files(path).items()}
    marks = {it: "" for it in files if _is_zip(it.name) or it.name == SETTINGS_FILE}
    return marks | {each: decode(content) for each, content in files.items() if is_source(each)}


def _by_entry(texts: Texts) -> dict[str, dict[PurePosixPath, str]]:
    entries: dict[str, dict[PurePosixPath, str]] = {}
    for path, text in texts.items():
        entries.setdefault(path.parts[0], {})[path] = text
    return entries


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _stem(name: str) -> str:
    return name.lower().partition(".")[0]
