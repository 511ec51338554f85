"""The commands `grade`, `submit` and `gradescope`."""

import contextlib
import io
import json
import os
import re
import sys
import tempfile
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harness.assignments.twentyone import handin
from harness.cli import output
from harness.cli.progress import progress_bar
from harness.diagnostics import refuse, shorten
from harness.files import write_whole
from harness.grading import sandbox
from harness.grading.assignment import Assignment, find_assignment
from harness.grading.gradebook.decisions import Decisions
from harness.grading.gradebook.owners import read_owners
from harness.grading.gradebook.roster import Roster, Standing
from harness.grading.grader import Grader
from harness.grading.intake.downloads import read_download
from harness.grading.intake.layout import find_submissions
from harness.grading.intake.submissions import Found, Submission
from harness.grading.scores import FAILED, LEFT_OUT, PASSED, REVIEW, Grade, mean, number
from harness.text import count, one_line
from harness.toolchain.dependencies import Dependencies

if TYPE_CHECKING:
    from harness.grading.gradebook.reports import Reports

_LONGEST_PATH = 4096
_LONGEST_LIST = 100_000
_NAME_WIDTH = 40


def grade(arguments: Namespace) -> int:
    """The status is 0 once grading is done, whatever the scores."""
    if arguments.output is None and arguments.roster is not None:
        raise refuse("usage", "--roster needs --output DIR, where gradebook.csv is written")
    if arguments.roster is None and arguments.column is not None:
        raise refuse("usage", "--column names a column of --roster; give that too")
    if arguments.roster is None and arguments.owners is not None:
        raise refuse("usage", "--owners names students of --roster; give that too")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    assignment, path = find_assignment(arguments.assignment), _absolute(arguments.submission)
    with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
        wanted = f"{assignment.name} {assignment.file.read_text(errors='replace')}"
        found = read_download(path, Path(scratch), wanted) or find_submissions(
            path, assignment.name, wanted
        )
        _grade_all(arguments, assignment, path, found)
    _list("Not graded, being no source, zip or folder", found.passed_over)
    _list("Not graded, being named unlike the rest of the download", found.strays)
    if found.note:
        output.say(one_line(found.note))
    return 0


def _grade_all(arguments: Namespace, assignment: Assignment, path: Path, found: Found) -> None:
    work, is_class = found.submissions, found.is_class
    confinement = sandbox.Unconfined if arguments.no_sandbox else sandbox.require_bubblewrap()
    roster = reports = None
    hidden_paths = [path]
    if arguments.output is not None:
        from harness.grading.gradebook.reports import Reports

        folder = _absolute(arguments.output)
        if path.is_dir() and (folder == path or folder in (each.path for each in work)):
            raise refuse("would-overwrite", "--output holds submissions; give it a new folder")
        hidden_paths.append(folder)
        reports = Reports(folder, assignment.name, has_roster=arguments.roster is not None)
    has_adjust = arguments.adjust is not None
    decisions = reports.decisions(has_adjust=has_adjust) if reports else Decisions()
    if arguments.owners is not None:
        decisions.owners = read_owners(_absolute(arguments.owners), [it.name for it in work])
    if arguments.roster is not None:
        roster = Roster(
            _absolute(arguments.roster), arguments.column, assignment.name, work, decisions.owners
        )
        decisions.standings |= roster.standings()
    _read_adjustments(decisions, arguments.adjust, reports, work, roster)
    grader = Grader(assignment, confinement, tuple(hidden_paths), is_class)
    keeps_reasons = not is_class or arguments.format == "json"
    grades, filled = [], 0
    with reports.writing() if reports else contextlib.nullcontext():
        for each in map(decisions.apply, _grade_each(grader, work, decisions.standings)):
            if reports:
                reports.add(each)
            grades.append(each if keeps_reasons else each.without_reasons())
        grades.sort(key=lambda each: (each.name.lower(), each.name))
        if reports:
            reports.finish(grades, decisions)
        if roster and reports:
            filled = roster.fill(grades)
            reports.add_gradebook(roster.content())
    if arguments.format == "json":
        listed = [{"name": each.name, **each.to_json()} for each in grades]
        print(json.dumps(listed if is_class else grades[0].to_json(), indent=2), flush=True)
    else:
        print(
            _class_table(grades, arguments.output) if is_class else _one_grade(grades[0]),
            flush=True,
        )
    _describe_decisions(decisions, grades)
    if reports:
        _describe_changes(reports, arguments.output)
    if roster:
        _describe_gradebook(roster, filled, grades, arguments.output)


def _grade_each(
    grader: Grader, work: list[Submission], standings: dict[str, Standing]
) -> Iterator[Grade]:
    """With what the download and the roster say of each."""
    by_name = {each.name: each for each in work}
    with progress_bar("Grading", len(work)) as advance:
        for raw in grader.grade_all(work):
            submission, standing = by_name[raw.name], standings.get(raw.name, Standing())
            is_late = submission.is_late or standing.is_late
            problem = raw.problem or standing.reason_to_wait
            yield raw._replace(is_late=is_late, time=submission.time, problem=problem)
            advance(1)


def _read_adjustments(
    decisions: Decisions,
    adjust: str | None,
    reports: "Reports | None",
    work: list[Submission],
    roster: Roster | None,
) -> None:
    keys = {it.name: it.keys | (roster.keys_of(it.name) if roster else set()) for it in work}
    if reports and (starter := reports.edited_starter):
        decisions.read(starter, keys, is_named=False)
    if adjust is not None:
        decisions.read(_absolute(adjust), keys, is_named=True)


def _describe_decisions(decisions: Decisions, grades: list[Grade]) -> None:
    in_force, names = decisions.in_force(), {each.name for each in grades}
    sources = Counter(shorten(str(each.source)) for each in in_force)
    _list("Decisions", [f"{times} from {source}" for source, times in sources.items()])
    held = {each.adjustment for each in in_force}
    _list(
        "Overruled by a later file", [it.place for it in decisions.all if it.adjustment not in held]
    )
    gone = sorted({each.adjustment.name for each in in_force} - names)
    _list("With a decision, but no submission now", gone)
    _list("Owners given", [f"{it.submission} is {it.student}'s" for it in decisions.owners])
    for each in grades:
        if each.problem and not each.is_decided and len(grades) > 1:
            output.say(one_line(f"{each.name} needs review: {each.problem}", _LONGEST_PATH))
    doubts = (f"{each.name} needs review: {doubt}" for each in grades for doubt in each.doubts)
    for line in (*sorted(decisions.notices), *doubts):
        output.say(one_line(f"{line}.", _LONGEST_PATH))


def _describe_changes(reports: "Reports", folder: str) -> None:
    from harness.grading.gradebook.reports import GRADEBOOK

    if reports.changes:
        output.say("Changed since the last run:")
        for change in reports.changes:
            output.say(f"  {one_line(change, _LONGEST_PATH)}")
    elif reports.is_regrade:
        output.say("No score has changed since the last run.")
    if reports.has_removed_gradebook:
        path = os.path.join(folder, GRADEBOOK)
        output.say(one_line(f"{path} was removed, being out of date; --roster writes a new one."))


def _describe_gradebook(roster: Roster, filled: int, grades: list[Grade], folder: str) -> None:
    from harness.grading.gradebook.reports import GRADEBOOK

    column, path = roster.column, os.path.join(folder, GRADEBOOK)
    output.say(one_line(f'{path} has {count(filled, "score")} under "{column.title}".'))
    out_of = roster.out_of(grades)
    if not roster.maximum:
        output.say(f"They are out of {number(out_of)}, as the roster gives no maximum.")
    elif filled and any(each.possible not in (0, out_of) for each in grades):
        output.say(f"They are scaled to that column's maximum, {number(out_of)}.")
    unmatched = [f"{it.name} ({it.doubt})" if it.doubt else it.name for it in roster.unmatched]
    _list("No certain row in the roster", unmatched)
    if unmatched:
        output.say(
            "To say whose they are, pass --owners a CSV with the columns submission,student."
        )
    _list("No submission", roster.absent)
    if roster.absent and roster.may_have_groups:
        output.say("Some of those may be in a group, of which the download names only one member.")


def _list(title: str, names: Sequence[str]) -> None:
    if names:
        output.say(one_line(f"{title}: {'; '.join(names)}", _LONGEST_LIST))


def submit(arguments: Namespace) -> int:
    assignment = find_assignment(arguments.assignment)
    if not (assignment.is_bundled and assignment.name == "twentyone"):
        raise refuse("usage", f"{assignment.name} has no hand-in zip; hand in the source itself")
    user, name = arguments.user, " ".join(arguments.name.split())
    if not re.fullmatch(r"\w[\w.@-]{0,63}", user):
        raise refuse("usage", "--user needs a username of letters and digits, such as abc123")
    if not name or not name.isprintable():
        raise refuse("usage", '--name needs your name in quotes, as in --name "First Last"')
    source = Dependencies(None).text(os.path.abspath(arguments.source))
    if not source.strip():
        raise refuse("bad-file", f"{arguments.source} is empty; save your program in it first")
    path = _new_file(_absolute(arguments.output or ".") / handin.zip_name(user), arguments.force)
    notes = arguments.notes or "None."

    with tempfile.TemporaryDirectory(prefix="asmlab-") as folder:
        trial = Path(folder, path.name)
        trial.write_bytes(handin.make_zip(source, user, name, "", notes))
        (result,) = Grader(assignment, _sandbox_for_own_code()).grade_all([Submission(user, trial)])
    lost = [f"- {each.title}" for each in result.scores if each.state in (FAILED, REVIEW)]
    problems = (
        "\n".join(["asmlab did not pass these items:", *lost]) if lost else "asmlab found nothing."
    )
    write_whole(path, handin.make_zip(source, user, name, problems, notes))
    print(f"{_one_grade(result)}\n\nWrote {one_line(shorten(str(path)))}.")
    return 0


def gradescope(arguments: Namespace) -> int:
    from harness.grading.gradescope import bundle
    from harness.grading.packing import pack

    assignment = find_assignment(arguments.assignment)
    name = f"{assignment.name}-autograder.zip"
    path = _absolute(arguments.output or name)
    path = _new_file(path / name if path.is_dir() else path, arguments.force)
    packed = None if assignment.is_bundled else pack(assignment, _sandbox_for_own_code())
    write_whole(path, bundle(assignment, packed))
    print(one_line(str(path), _LONGEST_PATH))
    if packed:
        _list("It also holds", packed.companions)
        _list("Its setup.sh also installs", packed.packages)
        if packed.model:
            model = shorten(str(packed.model))
            rest = ", and the rest is for a person" if packed.grade.needs_review else ""
            output.say(one_line(f"With those files, {model} gets {packed.grade.total}{rest}."))
        else:
            output.say("It was not tried on a model answer; put one in solution/ beside the tests.")
    return 0


def _sandbox_for_own_code() -> type[sandbox.Unconfined]:
    return sandbox.Unconfined if sandbox.bubblewrap_problem() else sandbox.Bubblewrap


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))


def _new_file(path: Path, force: bool) -> Path:
    if os.path.lexists(path) and not force:
        raise refuse("would-overwrite", f"{shorten(str(path))} exists; pass --force to replace it")
    return path


def _one_grade(grade: Grade) -> str:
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
    lines += ["", *map(one_line, grade.remarks)] if grade.remarks else []
    caveat = " so far; a person must review this" if grade.needs_review else ""
    lines += ["", f"Score for {one_line(grade.name)}: {grade.total}{caveat}"]
    return "\n".join(lines)


def _class_table(grades: list[Grade], folder: str | None) -> str:
    names = [one_line(each.name, _NAME_WIDTH).replace("\t", " ") for each in grades]
    width = max(map(len, [*names, "Submission"]))
    rows = [f"{'Submission':<{width}}  {'Score':>9}  Lost"]
    for name, each in zip(names, grades, strict=True):
        flag = "NEEDS REVIEW. " if each.needs_review else ""
        flag += "Late. " if each.is_late else ""
        rows.append(f"{name:<{width}}  {each.total:>9}  {flag}{one_line(each.losses)}".rstrip())
    reviews = sum(each.needs_review for each in grades)
    summary = f"{count(len(grades), 'submission')}, mean {mean(grades)}, {reviews} to review."
    where = "For the reasons, add --output DIR."
    if folder:
        where = f"The reasons are in {one_line(os.path.join(folder, 'index.html'))}."
    return "\n".join([*rows, "", f"{summary} {where}"])
