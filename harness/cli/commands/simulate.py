"""The `simulate` command."""

import functools
import importlib
import json
import math
import sys
from argparse import Namespace
from collections.abc import Callable

from harness import replay
from harness.assignments.twentyone.player import Player
from harness.assignments.twentyone.rules import DEALER_STANDS
from harness.cli import output
from harness.cli.progress import progress_bar
from harness.cli.runs import build_from, command_for, read_input
from harness.diagnostics import NEVER_STARTED, STOPPED_BY_LIMIT, Diagnostic, refuse
from harness.explain import explain
from harness.host.process import command_line
from harness.inferior import simulate as simulation
from harness.inferior.simulate import CRASHED, HUNG, OTHER, FailedGame, Plan, Tally
from harness.run.outcome import Outcome
from harness.run.setup import Setup
from harness.text import count, one_line

_LINES_SHOWN = 20
_BAR_WIDTH = 24
_LINE_WIDTH = 36
_LONGEST_REPLAY = 2000
_Z_95 = 1.96  # standard deviations that hold 95% of a normal distribution


def simulate(arguments: Namespace) -> int:
    """The status is that of the first game that went wrong, or 0."""
    if arguments.stdin is not None and arguments.stand_at is not None:
        raise refuse("usage", "--stdin and --stand-at both give the input; leave one out")
    stdin = read_input(arguments.stdin)
    setup = Setup(build_from(arguments), arguments.cpu)
    stand_at = DEALER_STANDS if arguments.stand_at is None else arguments.stand_at
    with progress_bar("Playing", arguments.games) as advance:
        tally = simulation.simulate(
            Plan(
                setup,
                tuple(arguments.rest),
                arguments.games,
                functools.partial(Player, stand_at) if stdin is None else stdin,
                arguments.timeout,
                explain,
                _memory_check() if arguments.check else None,
            ),
            advance,
        )

    outcomes, failure = _commonest(tally), tally.first_failure
    if arguments.format == "json":
        first = None
        if failure:
            command = _replay(failure, arguments)
            first = {"seed": failure.seed, "status": failure.status, "replay": command}
        report = {"games": tally.games, "outcomes": outcomes, "first_failure": first}
        print(json.dumps(report, indent=2))
    else:
        print(_table(outcomes, tally.games))
    if failure:
        sys.stdout.flush()
        if tally.games < arguments.games:
            output.say(f"\nStopped after {count(tally.games, 'game')}, as several did not end.")
        what = "that could not be checked" if failure.status == NEVER_STARTED else "to go wrong"
        output.say(f"\nThe first game {what} has seed {failure.seed}:")
        output.report(failure.diagnostics)
        output.say(f"replay it: {one_line(_replay(failure, arguments), _LONGEST_REPLAY)}")
    return failure.status if failure else 0


def _memory_check() -> Callable[[Outcome], list[Diagnostic]]:
    replay.require()
    importlib.import_module("harness.memory.recorded")  # once, and not in each worker
    return _memory_errors


def _memory_errors(outcome: Outcome) -> list[Diagnostic]:
    from harness.memory.recorded import RecordedCheck

    assert outcome.recording is not None
    return RecordedCheck().verdict(outcome.recording())


def _commonest(tally: Tally) -> dict[str, int]:
    ranked = sorted(tally.outcomes.items(), key=lambda item: (-item[1], item[0]))
    lines = [line for line, _ in ranked if line != OTHER][:_LINES_SHOWN]
    shown = {line: times for line, times in ranked if line in (*lines, CRASHED, HUNG)}
    remainder = tally.games - sum(shown.values())
    return {**shown, OTHER: remainder} if remainder else shown


def _table(outcomes: dict[str, int], games: int) -> str:
    names = {line: one_line(line, _LINE_WIDTH).replace("\t", " ") for line in outcomes}
    width = max(map(len, [*names.values(), "Last line"]))
    block = "█" if sys.stdout.encoding.lower() == "utf-8" else "#"
    rows = [f"{'Last line':<{width}}  {'Games':>9}  {'Share':>7}  95% interval"]
    for line, times in outcomes.items():
        interval = "{:.2%} - {:.2%}".format(*wilson_interval(times, games))
        figures = f"{times:>9,}  {times / games:>7.2%}  {interval:<17}"
        bar = block * round(_BAR_WIDTH * times / games)
        rows.append(f"{names[line]:<{width}}  {figures} {bar}".rstrip())
    return "\n".join([*rows, f"{'All':<{width}}  {games:>9,}"])


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's score interval, which is accurate even for rare outcomes."""
    centre = hits + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4)
    return max((centre - spread) / (trials + _Z_95**2), 0), (centre + spread) / (trials + _Z_95**2)


def _replay(failure: FailedGame, arguments: Namespace) -> str:
    words = [*command_for("run", arguments), "--seed", str(failure.seed)]
    if arguments.check:
        words.append("--check")
    if failure.status == STOPPED_BY_LIMIT:
        words += ["--timeout", f"{arguments.timeout:g}"]
    if arguments.cpu:
        words += ["--cpu", arguments.cpu]
    if arguments.stdin is not None:
        words += ["--stdin", arguments.stdin]
    if arguments.rest:
        words += ["--", *arguments.rest]
    return command_line(words, b"".join(failure.answers).decode().splitlines())
