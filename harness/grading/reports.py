"""A class's grades as files: a CSV for the gradebook, and pages that need nothing else."""

import csv
import io
import json
import re
from collections import Counter
from pathlib import Path

import jinja2

from harness.build.inputs import digest
from harness.diagnostics import refuse, shorten
from harness.files import write_whole
from harness.grading.scores import FAILED, LEFT_OUT, REVIEW, Grade, number
from harness.grading.submissions import REPORT_MARK
from harness.text import encode, one_line

CSV, INDEX, STUDENTS = "grades.csv", "index.html", "students"


class Reports:
    """Writes into a folder, replacing only what it wrote there itself and nobody has changed."""

    def __init__(self, folder: Path, assignment: str) -> None:
        self._folder, self._assignment = folder, assignment
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(number=number, line=one_line, page=page_name)
        mark = folder / REPORT_MARK
        written = mark.read_text().split() if mark.exists() else []
        for name in (CSV, INDEX, STUDENTS):
            path = folder / name
            is_edited = name == CSV and path.exists() and digest(path.read_bytes()) not in written
            if is_edited or (path.exists() and not mark.exists()):
                advice = "move it, or choose another --output"
                message = f"{shorten(str(path))} is not ours, or has been edited; {advice}"
                raise refuse("would-overwrite", message)
        write_whole(mark, "\n".join(written).encode())

    def add(self, grade: Grade) -> None:
        page = self._folder / STUDENTS / page_name(grade.name)
        self._render("student.html", page, grade=grade)
        write_whole(page.with_suffix(".json"), json.dumps(grade.to_json(), indent=2).encode())

    def finish(self, grades: list[Grade]) -> None:
        titles = list(dict.fromkeys(each.title for grade in grades for each in grade.scores))
        lost = Counter(
            each.title for grade in grades for each in grade.scores if each.state == FAILED
        )
        self._render(INDEX, self._folder / INDEX, grades=grades, lost=lost.most_common())
        table = _gradebook(grades, titles)
        mark = self._folder / REPORT_MARK
        write_whole(mark, "\n".join([*mark.read_text().split()[-1:], digest(table)]).encode())
        write_whole(self._folder / CSV, table)

    def _render(self, template: str, path: Path, **values: object) -> None:
        text = self._templates.get_template(template).render(assignment=self._assignment, **values)
        write_whole(path, encode(text))


def page_name(name: str) -> str:
    """Safe in a path and a link, and different for different names, whatever their case."""
    plain = re.sub(r"[^a-z0-9_-]", "_", name.lower()).lstrip("-")[:60]
    return f"{plain}.html" if plain == name else f"{plain}-{digest(encode(name))[:8]}.html"


def _gradebook(grades: list[Grade], titles: list[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["submission", "score", "max_score", "needs_review", *map(_as_text, titles)])
    for grade in grades:
        cells = {
            each.title: number(each.earned)
            for each in grade.scores
            if each.state not in (LEFT_OUT, REVIEW)
        }
        totals = [
            number(grade.earned),
            number(grade.possible),
            "yes" if grade.needs_review else "no",
        ]
        writer.writerow(
            [_as_text(grade.name), *totals, *(cells.get(title, "") for title in titles)]
        )
    return encode(text.getvalue())


def _as_text(cell: str) -> str:
    """A spreadsheet would take some openings for a formula."""
    cell = one_line(cell).replace("\t", " ")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
