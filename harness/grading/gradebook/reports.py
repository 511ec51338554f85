"""A class's grades as files: a CSV for the gradebook, and pages that need nothing else."""

import codecs
import contextlib
import csv
import io
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2

from harness.diagnostics import refuse, shorten
from harness.grading.gradebook.adjustments import COLUMNS, Adjustment
from harness.grading.gradebook.alike import FailureGroups
from harness.grading.gradebook.decisions import Decisions
from harness.grading.intake.submissions import REPORT_MARK, is_junk
from harness.grading.kept import seal, unseal
from harness.grading.scores import FAILED, LEFT_OUT, REVIEW, Grade, mean, number
from harness.text import decode, encode, one_line
from harness.toolchain.dependencies import digest

CSV, INDEX, STUDENTS, INSTRUCTOR = "grades.csv", "index.html", "students", "instructor"
GRADEBOOK, STARTER = "gradebook.csv", "adjust.csv"
_RECORD = ".asmlab-decisions"
_REMARK = re.compile(r"(?m)^(?:.+, set to [\d.]+|[-+][\d.]+ points?)(?: \(|: |$)")
_MAX_NAME, _DIGEST_LENGTH = 60, 8  # characters in the name of a student's page


class Reports:
    """Writes into a folder, replacing only what it wrote there itself and nobody has changed.

    New files wait in a hidden folder until all are ready, so a run that fails changes nothing.
    """

    def __init__(self, folder: Path, assignment: str, *, has_roster: bool = False) -> None:
        self._folder, self._assignment, self._has_roster = folder, assignment, has_roster
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(number=number, line=one_line, page=page_name, mean=mean)
        self._mark = folder / REPORT_MARK  # it lists a digest of each file that we wrote
        self._ours = set(self._mark.read_text().split()) if self._mark.exists() else set()
        for path in (folder / CSV, folder / INDEX, *self._pages()):
            self._require_replaceable(path)
        if has_roster:
            self._require_replaceable(folder / GRADEBOOK)
        self._before = _totals_in(_read_if_there(folder / CSV))
        self.is_regrade = bool(self._before)
        self._new: dict[Path, Path] = {}  # where each file waits
        self.changes: list[str] = []  # of scores, since the last run into this folder
        self.has_removed_gradebook = False
        self._groups = FailureGroups()

    @property
    def edited_starter(self) -> Path | None:
        """Once a person has written in it, it is theirs."""
        path = self._folder / STARTER
        return None if self._is_replaceable(path) else path

    def decisions(self, *, has_adjust: bool) -> Decisions:
        """Those that were applied here before."""
        path, name = self._folder / _RECORD, shorten(str(self._folder))
        if record := unseal(path):
            return Decisions.from_json(record, self._folder)
        if path.exists():
            tip = "delete it, and pass --adjust with the decisions that were applied there"
            raise refuse("bad-file", f"{shorten(str(path))} is damaged", tip=tip)
        if not (has_adjust or self.edited_starter) and self._shows_decisions():
            message = f"{name} shows a person's decisions, but has no record of them"
            tip = "pass --adjust with their file once more; a file with only its header drops them"
            raise refuse("would-overwrite", message, tip=tip)
        return Decisions()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """What is added within this replaces all earlier reports, at its end."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._mark.touch()
        with tempfile.TemporaryDirectory(prefix=".asmlab-", dir=self._folder) as waiting:
            self._waiting = Path(waiting)
            yield
            self._replace_all()

    def add(self, grade: Grade) -> None:
        page, shown = self._folder / STUDENTS / page_name(grade.name), grade.for_student()
        self._render("student.html", page, grade=shown)
        self._write(page.with_suffix(".json"), json.dumps(shown.to_json(), indent=2).encode())
        self._groups.add(grade)
        if grade.has_secrets:
            whole = self._folder / INSTRUCTOR / page.name
            self._render("student.html", whole, grade=grade, is_for_instructor=True)

    def finish(
        self, grades: list[Grade], decisions: Decisions, missing: Sequence[Grade] = ()
    ) -> None:
        """`missing` are the scores of those who handed in nothing, which only a roster shows."""
        titles = list(dict.fromkeys(each.title for grade in grades for each in grade.scores))
        lost = Counter(
            each.title for grade in grades for each in grade.scores if each.state == FAILED
        )
        table = _grades_csv([*grades, *missing], titles)
        unseen = () if self._has_roster else decisions.absentees
        before = {name: total for name, total in self._before.items() if name not in unseen}
        self.changes = _changes(before, _totals_in(table)) if self.is_regrade else []
        decisions.absentees = [each.name for each in missing]
        self._write(self._folder / _RECORD, seal(_RECORD, decisions.to_json(self._folder)))
        self._render(
            INDEX,
            self._folder / INDEX,
            grades=grades,
            lost=lost.most_common(),
            groups=self._groups.shared(),
        )
        self._write(self._folder / CSV, table)
        starter = self._folder / STARTER
        made = [each.adjustment for each in decisions.all if each.source == starter.resolve()]
        is_wanted = made or starter.exists() or any(each.needs_review for each in grades)
        if is_wanted and self._is_replaceable(starter):
            self._write(starter, _starter(grades, made))

    def add_gradebook(self, content: bytes) -> None:
        self._write(self._folder / GRADEBOOK, content)

    def _replace_all(self) -> None:
        stale = [each for each in self._pages() if each not in self._new]
        gradebook = self._folder / GRADEBOOK
        if self.changes and not self._has_roster and gradebook.exists():
            stale.append(gradebook)
            self.has_removed_gradebook = True
        for path in (*stale, *self._new):  # a person may have been at work meanwhile
            if path.name != _RECORD:
                self._require_replaceable(path)
        with self._mark.open("a") as mark:
            mark.writelines(f"{digest(each.read_bytes())}\n" for each in self._new.values())
        for path in stale:
            path.unlink()
        for path, waiting in self._new.items():
            path.parent.mkdir(exist_ok=True)
            waiting.replace(path)

    def _pages(self) -> list[Path]:
        paths = (it for name in (STUDENTS, INSTRUCTOR) for it in (self._folder / name).glob("*"))
        return [each for each in paths if not is_junk(each.name)]

    def _shows_decisions(self) -> bool:
        """The first releases left no trace of a decision but its remark in a student's JSON."""
        results = (json.loads(it.read_bytes()) for it in self._pages() if it.suffix == ".json")
        return any(_REMARK.search(each.get("output", "")) for each in results)

    def _is_replaceable(self, path: Path) -> bool:
        return not path.exists() or (path.is_file() and digest(path.read_bytes()) in self._ours)

    def _require_replaceable(self, path: Path) -> None:
        if not self._is_replaceable(path):
            advice = "move it, or choose another --output"
            message = f"{shorten(str(path))} is not ours, or has been edited; {advice}"
            raise refuse("would-overwrite", message)

    def _render(self, template: str, path: Path, **values: object) -> None:
        text = self._templates.get_template(template).render(assignment=self._assignment, **values)
        self._write(path, encode(text))

    def _write(self, path: Path, content: bytes) -> None:
        self._new[path] = self._waiting / f"{len(self._new)}{path.suffix}"
        self._new[path].write_bytes(content)


def _read_if_there(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _totals_in(table: bytes) -> dict[str, str]:
    """Each submission's score in grades.csv, in words."""
    rows = list(csv.reader(io.StringIO(decode(table))))[1:]
    return {
        name: f"{score} / {maximum}{' (to review)' if waits == 'yes' else ''}"
        for name, score, maximum, waits, *_ in rows
    }


def _changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{name}: {before.get(name, 'no submission')} -> {after.get(name, 'no submission')}"
        for name in after | before
        if before.get(name) != after.get(name)
    ]


def page_name(name: str) -> str:
    """Safe in a path and a link, and different for different names, whatever their case."""
    plain = re.sub(r"[^a-z0-9_-]", "_", name.lower()).lstrip("-")[:_MAX_NAME]
    return (
        f"{plain}.html"
        if plain == name
        else f"{plain}-{digest(encode(name))[:_DIGEST_LENGTH]}.html"
    )


def _grades_csv(grades: list[Grade], titles: list[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    is_dated = any(grade.is_late or grade.time for grade in grades)
    header = ["submission", "score", "max_score", "needs_review", *map(_as_text, titles)]
    writer.writerow([*header, "late", "handed_in"] if is_dated else header)
    for grade in grades:
        cells = {
            each.title: number(each.earned)
            for each in grade.scores
            if each.state not in (LEFT_OUT, REVIEW)
        }
        totals = [number(grade.earned), number(grade.possible), _yes_or_no(grade.needs_review)]
        row = [_as_text(grade.name), *totals, *(cells.get(title, "") for title in titles)]
        writer.writerow(
            [*row, _yes_or_no(grade.is_late), _as_text(grade.time)] if is_dated else row
        )
    return encode(text.getvalue())


def _starter(grades: list[Grade], made: list[Adjustment]) -> bytes:
    """The decisions that were `made` in this file, and a row for each thing that waits."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for it in made:
        writer.writerow([_as_text(it.name), _as_text(it.item), it.amount, _as_text(it.comment)])
    for grade in filter(lambda it: it.needs_review, grades):
        titles = [each.title for each in grade.scores if each.state == REVIEW]
        titles += grade.open_items
        for title in [*titles, ""] if grade.problem and not grade.is_decided else titles:
            writer.writerow([_as_text(grade.name), _as_text(title), "", ""])
    return codecs.BOM_UTF8 + encode(text.getvalue())  # or Excel would garble the names


def _yes_or_no(answer: bool) -> str:
    return "yes" if answer else "no"


def _as_text(cell: str) -> str:
    """A spreadsheet would take some openings for a formula."""
    cell = one_line(cell).replace("\t", " ")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
