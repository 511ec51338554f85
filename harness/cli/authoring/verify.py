"""The command `verify`."""

import itertools
import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from harness.authoring.mutants import Mutant
from harness.authoring.verification import Verification
from harness.cli import output
from harness.cli.grading import describe_grade, sandbox_for_own_code
from harness.cli.progress import progress_bar
from harness.diagnostics import Place, shorten
from harness.grading.assignment import find_assignment
from harness.grading.scores import REVIEW, number
from harness.sources import DISK
from harness.text import count, listing, one_line, printable


def verify(arguments: Namespace) -> int:
    """The status is 1 if the solution loses points, or its two runs disagree."""
    trial = Verification(find_assignment(arguments.assignment), sandbox_for_own_code())
    killed = _try_mutants(trial) if trial.is_sound else {}
    if arguments.format == "json":
        print(json.dumps(_to_json(trial, killed), indent=2), flush=True)
        if not trial.is_sound:
            output.say("\n".join(_faults(trial)))
    elif trial.is_sound:
        print("\n".join([*_scores(trial), "", *_survivors(trial, killed)]))
    else:
        print("\n".join(_faults(trial)))
    return 0 if trial.is_sound else 1


def _try_mutants(trial: Verification) -> dict[Mutant, bool]:
    """Whether each that builds was killed, the likeliest first."""
    results = {}
    with progress_bar("Mutants", len(trial.mutants)) as advance:
        for mutant, is_killed in trial.try_mutants():
            results[mutant] = is_killed
            advance(1)
    return {each: bool(results[each]) for each in trial.mutants if results[each] is not None}


def _to_json(trial: Verification, killed: dict[Mutant, bool]) -> dict[str, Any]:
    return {
        "max_score": trial.solution.possible,
        "solution": trial.solution.earned,
        "starter": trial.starter.earned if trial.starter else None,
        "mutants": [
            {
                "file": shorten(str(trial.folder / each.file)),
                "line": each.line,
                "change": each.change.rstrip(),
                "killed": is_killed,
            }
            for each, is_killed in killed.items()
        ],
    }


def _faults(trial: Verification) -> Iterator[str]:
    yield describe_grade(trial.solution)
    if titles := trial.disagreements:
        yield f"A second run gave {trial.again.total}, and differs on: {_titles(titles)}"
        yield "A test must not depend on chance, the clock or an earlier run."
    else:
        yield "The solution must get full marks; mend it or the test."
    yield "No mutant was tried."


def _scores(trial: Verification) -> Iterator[str]:
    yield f"The solution gets {trial.solution.total}, twice alike."
    if titles := [each.title for each in trial.solution.scores if each.state == REVIEW]:
        yield f"Left to a person: {_titles(titles)}"
    if trial.starter is None:
        yield "There is no starter/ to try."
        return
    free = [each for each in trial.starter.scores if each.earned]
    yield f"The starter gets {trial.starter.total}{', for nothing:' if free else '.'}"
    for each in free:
        yield f"{number(each.earned):>4} / {number(each.points):<3} {one_line(each.title)}"


def _survivors(trial: Verification, killed: dict[Mutant, bool]) -> Iterator[str]:
    unreached, survivors = trial.unreached(killed), [it for it in killed if not killed[it]]
    for each in survivors:
        if (each.file, each.line) not in unreached:
            place = Place(str(trial.folder / each.file), each.line)
            yield one_line(f"{place}: {each.slip.value} loses no points")
            for line, text in each.edits:
                yield printable(f"{line:5} - {DISK.lines(place.file)[line - 1].strip()}")
                if text.strip():
                    yield printable(f"{line:5} + {text.strip()}")
            yield ""
    for file, places in itertools.groupby(sorted(unreached), lambda it: it[0]):
        lines = [str(line) for _, line in places]
        which = f"line{'s' if len(lines) > 1 else ''} {listing(lines)}"
        name = one_line(shorten(str(trial.folder / file)))
        yield f"{name}: no test reaches {which}, or minds a crash there\n"
    yield f"The tests catch {len(killed) - len(survivors)} of {count(len(killed), 'mutant')}."
    if survivors:
        yield "Some that survive may be right programs; for each of the others, add a case."


def _titles(titles: list[str]) -> str:
    return "; ".join(map(one_line, titles))
