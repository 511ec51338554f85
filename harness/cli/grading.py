"""The parts that `grade`, `submit` and `gradescope` share."""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path

from harness.cli import output
from harness.diagnostics import refuse, shorten
from harness.grading import sandbox
from harness.grading.scores import FAILED, LEFT_OUT, PASSED, REVIEW, Grade, number
from harness.text import count, one_line

_LONGEST_LIST = 100_000


def absolute(path: str) -> Path:
    return Path(os.path.abspath(path))


def new_file(path: Path, force: bool) -> Path:
    if os.path.lexists(path) and not force:
        raise refuse("would-overwrite", f"{shorten(str(path))} exists; pass --force to replace it")
    return path


def sandbox_for_own_code() -> type[sandbox.Unconfined]:
    return sandbox.Unconfined if sandbox.bubblewrap_problem() else sandbox.Bubblewrap


def say_list(title: str, names: Sequence[str]) -> None:
    if names:
        output.say(one_line(f"{title}: {'; '.join(names)}", _LONGEST_LIST))


def describe_grade(grade: Grade) -> str:
    lines = []
    for each in grade.scores:
        earned = {REVIEW: "?", LEFT_OUT: "-"}.get(each.state, number(each.earned))
        remark = f" (left out: {one_line(each.reason)})" if each.state == LEFT_OUT else ""
        remark += f" ({one_line(each.reason)})" if each.state == PASSED and each.reason else ""
        state = {FAILED: "LOST", REVIEW: "REVIEW"}.get(each.state, "")
        lines.append(
            f"{earned:>4} / {number(each.points):<3} {state:<7}{one_line(each.title)}{remark}"
        )
    for reason, titles in (grade.reasons or {grade.problem: ["Not graded"]}).items():
        if not reason:
            continue
        heading = one_line(titles[0])
        if len(titles) > 1:
            heading += f", and {count(len(titles) - 1, 'more item')}"
        lines += ["", f"{heading}:", textwrap.indent(reason, "  | ", lambda _: True)]
        if advice := grade.evidence_of(titles[0]).advice:
            lines.append(f"  | {one_line(advice)}")
    lines += ["", *map(one_line, grade.remarks)] if grade.remarks else []
    lines += ["", one_line(grade.rules)] if grade.rules else []
    caveat = " so far; a person must review this" if grade.needs_review else ""
    lines += ["", f"Score for {one_line(grade.name)}: {grade.total}{caveat}"]
    return "\n".join(lines)
