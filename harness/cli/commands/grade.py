"""The command `grade`."""

import contextlib
import io
import json
import os
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli import output
from harness.cli.grading import absolute, describe_grade, say_list
from harness.cli.progress import progress_bar
from harness.diagnostics import refuse, shorten
from harness.grading import sandbox
from harness.grading.assignment import Assignment, find_assignment
from harness.grading.gradebook.decisions import Decisions
from harness.grading.gradebook.owners import read_owners
from harness.grading.gradebook.policy import Policy
from harness.grading.gradebook.roster import Roster, Standing, full_marks
from harness.grading.grader import Grader
from harness.grading.intake.attempts import Arrival
from harness.grading.intake.downloads import read_download
from harness.grading.intake.layout import find_submissions
from harness.grading.intake.submissions import Found, Submission
from harness.grading.scores import Grade, mean, number
from harness.text import count, one_line

if TYPE_CHECKING:
    from harness.grading.gradebook.reports import Reports

_LONGEST_LINE = 4096
_NAME_WIDTH = 40


def grade(arguments: Namespace) -> int:
    """The status is 0 once grading is done, whatever the scores."""
    if arguments.output is None and arguments.roster is not None:
        raise refuse("usage", "--roster needs --output DIR, where gradebook.csv is written")
    if arguments.roster is None and arguments.column is not None:
        raise refuse("usage", "--column names a column of --roster; give that too")
    if arguments.roster is None and arguments.owners is not None:
        raise refuse("usage", "--owners names students of --roster; give that too")
    if arguments.roster is None and Policy().updated(None, None, arguments.missing).missing:
        raise refuse("usage", "--missing fills in rows of --roster; give that too")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    assignment, path = find_assignment(arguments.assignment), absolute(arguments.submission)
    with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
        wanted = f"{assignment.name} {assignment.file.read_text(errors='replace')}"
        found = read_download(path, Path(scratch), wanted) or find_submissions(
            path, assignment.name, wanted
        )
        _grade_all(arguments, assignment, path, found)
    say_list("Not graded, being no source, zip or folder", found.passed_over)
    say_list("Not graded, being named unlike the rest of the download", found.strays)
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

        folder = absolute(arguments.output)
        if path.is_dir() and (folder == path or folder in (each.path for each in work)):
            raise refuse("would-overwrite", "--output holds submissions; give it a new folder")
        hidden_paths.append(folder)
        reports = Reports(folder, assignment.name, has_roster=arguments.roster is not None)
    has_adjust = arguments.adjust is not None
    decisions = reports.decisions(has_adjust=has_adjust) if reports else Decisions()
    decisions.rename({each.repository: each.name for each in work if each.repository})
    decisions.policy = decisions.policy.updated(arguments.due, arguments.late, arguments.missing)
    if arguments.owners is not None:
        decisions.owners = read_owners(absolute(arguments.owners), work)
    if arguments.roster is not None:
        roster = Roster(
            absolute(arguments.roster), arguments.column, assignment.name, work, decisions.owners
        )
        decisions.standings |= roster.standings()
        roster.comments = decisions.comments
    arrivals = _arrivals(work, decisions)
    _read_adjustments(decisions, arguments.adjust, reports, work, roster)
    grader = Grader(assignment, confinement, tuple(hidden_paths), is_class)
    keeps_reasons = not is_class or arguments.format == "json" or roster is not None
    grades, missing, filled = [], [], 0
    with reports.writing() if reports else contextlib.nullcontext():
        for each in _grade_each(grader, work, decisions, arrivals):
            if reports:
                reports.add(each)
            grades.append(each if keeps_reasons else each.without_reasons())
        grades.sort(key=lambda each: (each.name.lower(), each.name))
        if roster and reports:
            missing = _grade_absentees(roster, decisions, full_marks(grades))
            for each in missing:
                reports.add(each)
            filled = roster.fill([*grades, *missing])
            reports.add_gradebook(roster.content())
        if reports:
            reports.finish(grades, decisions, missing)
    if arguments.format == "json":
        listed = [{"name": each.name, **each.to_json()} for each in grades]
        print(json.dumps(listed if is_class else grades[0].to_json(), indent=2), flush=True)
    else:
        print(
            _class_table(grades, arguments.output) if is_class else describe_grade(grades[0]),
            flush=True,
        )
    _describe_decisions(decisions, grades)
    if reports:
        _describe_changes(reports, arguments.output)
    if roster:
        _describe_gradebook(roster, filled, grades, arguments.output)


def _arrivals(work: list[Submission], decisions: Decisions) -> dict[str, Arrival]:
    standings = decisions.standings
    known = {it.name: standings.get(it.name, Standing()).arrival(it.arrival) for it in work}
    has_rule = decisions.policy.due or decisions.policy.late
    is_undated = not any(each.time or each.is_known for each in known.values())
    if has_rule and is_undated and any(each.repository for each in work):
        message = "lateness cannot be judged from clones: a student sets a commit's date"
        tip = "give the assignment a cutoff date in Classroom, and pass --due none --late none"
        raise refuse("usage", message, tip=tip)
    decisions.notices += decisions.policy.caveats(known)
    return decisions.policy.judge(known)


def _grade_absentees(roster: Roster, decisions: Decisions, maximum: float) -> list[Grade]:
    is_certain = bool(maximum) and not roster.may_hide_work
    grades = [
        grade
        for name in roster.absentees
        if (
            grade := decisions.for_absentee(
                name, maximum, is_missing=is_certain and roster.is_missing(name)
            )
        )
    ]
    if grades:
        scores = "; ".join(f"{each.name}, {each.total}" for each in grades)
        decisions.notices.append(f"Scored for missing work: {scores}")
    if decisions.policy.missing and roster.absentees and roster.may_hide_work:
        decisions.notices.append("--missing waits until --owners says whose each submission is")
    return grades


def _grade_each(
    grader: Grader, work: list[Submission], decisions: Decisions, arrivals: dict[str, Arrival]
) -> Iterator[Grade]:
    """With what the download, the roster and a person say of each."""
    by_name = {each.name: each for each in work}
    with progress_bar("Grading", len(work)) as advance:
        for raw in grader.grade_all(work):
            arrival, time = arrivals[raw.name], by_name[raw.name].time
            problem = raw.problem or decisions.standings.get(raw.name, Standing()).reason_to_wait
            dated = raw._replace(is_late=arrival.is_late, time=time, problem=problem)
            yield decisions.apply(dated, arrival)
            advance(1)


def _read_adjustments(
    decisions: Decisions,
    adjust: str | None,
    reports: "Reports | None",
    work: list[Submission],
    roster: Roster | None,
) -> None:
    keys = {it.name: it.keys | (roster.keys_of(it.name) if roster else set()) for it in work}
    if roster:
        keys |= {name: roster.keys_of(name) for name in roster.absentees}
    if reports and (starter := reports.edited_starter):
        decisions.read(starter, keys, is_named=False)
    if adjust is not None:
        decisions.read(absolute(adjust), keys, is_named=True)


def _describe_decisions(decisions: Decisions, grades: list[Grade]) -> None:
    in_force, names = decisions.in_force(), {each.name for each in grades}
    if rules := str(decisions.policy):
        output.say(one_line(rules))
    sources = Counter(shorten(str(each.source)) for each in in_force)
    say_list("Decisions", [f"{times} from {source}" for source, times in sources.items()])
    held = {each.adjustment for each in in_force}
    say_list(
        "Overruled by a later file", [it.place for it in decisions.all if it.adjustment not in held]
    )
    gone = sorted({each.adjustment.name for each in in_force} - names)
    say_list("With a decision, but no submission now", gone)
    if typed := [each for each in decisions.owners if not each.is_exported]:
        output.say("Owners given:")
        for owner in typed:
            output.say(one_line(f"  {owner.submission} is {owner.student}'s", _LONGEST_LINE))
    for each in grades:
        if each.problem and not each.is_decided and len(grades) > 1:
            output.say(one_line(f"{each.name} needs review: {each.problem}", _LONGEST_LINE))
    doubts = (f"{each.name} needs review: {doubt}" for each in grades for doubt in each.doubts)
    for line in (*sorted(decisions.notices), *doubts):
        output.say(one_line(f"{line}.", _LONGEST_LINE))


def _describe_changes(reports: "Reports", folder: str) -> None:
    from harness.grading.gradebook.reports import GRADEBOOK

    if reports.changes:
        output.say("Changed since the last run:")
        for change in reports.changes:
            output.say(f"  {one_line(change, _LONGEST_LINE)}")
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
    say_list("No certain row in the roster", unmatched)
    if unmatched:
        output.say(
            "To say whose they are, pass --owners a CSV with the columns submission,student, "
            "or for clones GitHub Classroom's roster."
        )
    say_list("With a person's feedback, which is kept", roster.kept_comments)
    say_list("No submission", roster.absent)
    if roster.absent and roster.may_have_groups:
        output.say("Some of those may be in a group, of which the download names only one member.")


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
