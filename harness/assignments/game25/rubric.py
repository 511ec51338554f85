"""Card Game 25: a rubric of 100 points. A submission need print only who won."""

import math
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import pytest

from harness.assignments.evidence import convention_complaint
from harness.assignments.game25.table import GAMES_FOR_SHUFFLE, NOBODY, Game, Table
from harness.testing.lab import Lab

GOAL = 25
PLAYERS = (1, 2, 3, 4)
SOMEBODY_WINS = 0.3147  # from 10^8 simulated games; each player takes a quarter, near enough
SIGMAS = 4.0  # a sound program is outside this by chance once in 16,000 submissions

Review = Callable[[str], NoReturn]


@pytest.fixture(scope="module")
def table(asm: Lab, submission: Path) -> Table:
    return Table(asm, submission)


@pytest.fixture
def finished(table: Table, review: Review) -> list[Game]:
    """Enough games that ran to their end and named a result."""
    games = [game for game in table.games if game.winner is not None]
    if len(games) < GAMES_FOR_SHUFFLE / 2 or not (table.varies or table.deck):
        review("too few different games reached a result that could be read; see the other items")
    return games


@pytest.mark.points(20)
def test_exits_cleanly(table: Table) -> None:
    """Builds and exits cleanly"""
    for game in (*table.own_games, *table.games):
        if game.result.status:
            pytest.fail(game.show("it exits with status 0", f"status {game.result.status}"))


@pytest.mark.points(20)
def test_shuffle(table: Table, review: Review) -> None:
    """Deck is shuffled with getrandom"""
    if len(table.own_games) < GAMES_FOR_SHUFFLE and not table.varies:
        review("it crashed or hung before a shuffle could be seen")
    if fault := table.shuffle_fault():
        pytest.fail(fault)


@pytest.mark.points(30)
def test_exactly_25(table: Table, finished: list[Game]) -> None:
    """Ends on exactly 25, by the known odds"""
    wins = [game for game in finished if game.winner != NOBODY]
    for game in finished:
        tallies = [
            int(each)
            for each in re.findall(r"(?i)\b(?:tally|total|sum)\W{0,4}?(-?\d+)", game.result.stdout)
        ]
        if len(tallies) > 1 and (
            GOAL in tallies[:-2] or (tallies[-1] == GOAL) != (game.winner != NOBODY)
        ):
            pytest.fail(
                game.show(
                    "a win just when the tally reaches 25", f"the last tally is {tallies[-1]}"
                )
            )
    share = len(wins) / len(table.games)
    margin = SIGMAS * math.sqrt(SOMEBODY_WINS * (1 - SOMEBODY_WINS) / len(table.games))
    if len(finished) < len(table.games) and len(wins) in (0, len(finished)):
        share = share if wins else 1 - len(finished) / len(table.games)  # one ending is silent
    if abs(share - SOMEBODY_WINS) > margin:
        expected = f"somebody wins {SOMEBODY_WINS:.1%} of games, give or take {margin:.1%}"
        pytest.fail(
            (wins or finished)[0].show(
                expected, f"{share:.1%} of {len(table.games):,}, such as this one"
            )
        )


@pytest.mark.points(15)
def test_names_winners(table: Table, review: Review) -> None:
    """Names each winner"""
    ended = [game for game in table.games if not game.result.stderr]
    if silent := next((game for game in ended if game.winner is None), None):
        text = silent.show("`Player N wins` or `No Winner`", "neither could be made out")
        (review if silent.result.stdout.strip() else pytest.fail)(text)
    winners = Counter(game.winner for game in table.games if game.winner not in (None, NOBODY))
    total = sum(winners.values())
    if total < 40:
        review("too few games were won to see who is named; see the other items")
    for number in sorted({*PLAYERS, *winners}, key=lambda each: each in PLAYERS):
        wanted = total / len(PLAYERS) * (number in PLAYERS)
        if abs(winners[number] - wanted) > (SIGMAS + 1) * math.sqrt(wanted):
            example = next(
                game
                for game in table.games
                if game.winner == (number if winners[number] else winners.most_common(1)[0][0])
            )
            actual = f"player {number} is named in {winners[number]} of {total} wins"
            pytest.fail(
                example.show("players 1 to 4 each take about a quarter of the wins", actual)
            )


@pytest.mark.points(15)
def test_convention(table: Table, submission: Path) -> None:
    """Keeps the calling convention"""
    if complaint := convention_complaint(table.image, submission):
        pytest.fail(complaint)
