"""Card Game 25: a rubric of 100 points. A submission need print only who won."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.assignments.evidence import Remark, Review, convention_errors, show_errors
from harness.assignments.game25.outcomes import Outcomes
from harness.assignments.game25.runner import FIRST_GAMES, Series, SeriesRunner, UnclearError
from harness.assignments.game25.shuffle import shuffle_fault
from harness.testing.checking import CannotCheckError
from harness.testing.lab import Lab

Score = Callable[[Callable[[], str | None]], None]


@pytest.fixture(scope="module")
def runner(asm: Lab, submission: Path) -> SeriesRunner:
    return SeriesRunner(asm, submission)


@pytest.fixture(scope="module")
def shuffle(runner: SeriesRunner) -> str | UnclearError | None:
    try:
        return shuffle_fault(runner)
    except UnclearError as doubt:
        return doubt


@pytest.fixture(scope="module")
def series(runner: SeriesRunner, shuffle: object) -> Series:
    """If the program does not shuffle well, its deck is shuffled for it to judge the rest."""
    return runner.preshuffled if runner.deck and isinstance(shuffle, str) else runner.own


@pytest.fixture(scope="module")
def outcomes(series: Series, shuffle: object) -> Outcomes:
    return Outcomes(series, is_fair=shuffle is None)


@pytest.fixture
def score(outcomes: Outcomes, review: Review, remark: Remark) -> Score:
    def score(find_fault: Callable[[], str | None]) -> None:
        try:
            if fault := find_fault():
                pytest.fail(fault)
        except UnclearError as doubt:
            review(str(doubt))
        if not outcomes.fits:
            remark("judged by the odds alone: no usual order of dealing gives its results")

    return score


@pytest.mark.points(20)
def test_exits_cleanly(runner: SeriesRunner, series: Series, review: Review) -> None:
    """Builds and exits cleanly"""
    for game in (*runner.own.first(FIRST_GAMES), *series.first(FIRST_GAMES)):
        if game.result.status:
            pytest.fail(game.show("it exits with status 0", f"status {game.result.status}"))
    try:
        if fault := runner.memory_fault():
            pytest.fail(fault)
    except CannotCheckError as error:
        review(f"its use of memory could not be checked: {error}")


@pytest.mark.points(20)
def test_shuffle(shuffle: object, review: Review) -> None:
    """Deck is shuffled with getrandom"""
    if shuffle:
        (pytest.fail if isinstance(shuffle, str) else review)(str(shuffle))


@pytest.mark.points(30)
def test_exactly_25(outcomes: Outcomes, score: Score) -> None:
    """Ends on exactly 25, by the known odds"""
    score(outcomes.goal_fault)


@pytest.mark.points(15)
def test_names_winners(outcomes: Outcomes, score: Score) -> None:
    """Names each winner"""
    score(outcomes.naming_fault)


@pytest.mark.points(15)
def test_convention(runner: SeriesRunner, submission: Path) -> None:
    """Keeps the calling convention"""
    if errors := convention_errors(runner.image):
        pytest.fail(show_errors(errors, submission))
