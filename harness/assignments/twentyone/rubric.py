"""Twenty-one: the handout's 13 items and 100 points."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.analysis.program import analyse
from harness.assignments.evidence import (
    Remark,
    Review,
    contrast,
    convention_errors,
    register_habits,
    show_errors,
)
from harness.assignments.twentyone.handin import problems_with
from harness.assignments.twentyone.item_results import ItemResults
from harness.assignments.twentyone.rules import Item
from harness.assignments.twentyone.runner import GameRunner
from harness.testing.lab import Lab

FEWEST_FUNCTIONS = 3  # besides main; the handout names four


@pytest.fixture(scope="module")
def runner(asm: Lab, submission: Path) -> GameRunner:
    return GameRunner(asm, submission)


@pytest.fixture(scope="module")
def results(runner: GameRunner) -> ItemResults:
    return ItemResults(runner)


def _played(item: Item, points: int, title: str) -> Callable[..., None]:
    """The test of an item that the games decide."""

    def test(results: ItemResults, review: Review, remark: Remark) -> None:
        if item in results.charged:
            pytest.fail(results.charged[item])
        if item in results.unclear:
            review(results.unclear[item])
        if item not in results.proven:
            review("no game got far enough to show this, because of what another item reports")
        remark(results.unjudged.get(item, ""))

    test.__doc__ = title
    return pytest.mark.points(points)(test)


@pytest.mark.points(6)
def test_hand_in(handin: Path | None) -> None:
    """Handed in as described"""
    if handin is None:
        pytest.skip("this counts only for a zip")
    if problems := problems_with(handin):
        pytest.fail("\n".join(problems))


@pytest.mark.points(10)
def test_functions(runner: GameRunner, submission: Path) -> None:
    """Split into functions that keep the calling convention"""
    if faults := convention_errors(runner.image) or register_habits(runner.image):
        pytest.fail(show_errors(faults, submission))
    functions = sum(each.has_caller for each in analyse(runner.image).functions.values())
    if functions < FEWEST_FUNCTIONS:
        pytest.fail(contrast(f"at least {FEWEST_FUNCTIONS} functions besides main", str(functions)))


test_no_crash = _played(Item.CRASH, 8, "No crash in normal play")
test_main_loop = _played(Item.LOOP, 8, "Main loop runs and ends at the right moment")
test_final_message = _played(Item.MESSAGE, 8, "Final message, and exit by syscall 10")
test_shuffle = _played(Item.SHUFFLE, 12, "Deck properly shuffled")
test_arrays = _played(Item.ARRAYS, 8, "Hands kept in arrays")
test_dealing = _played(Item.DEALING, 4, "Dealing moves the card to the right hand")
test_totals = _played(Item.TOTALS, 8, "Totals are tracked or computed")
test_checks = _played(Item.CHECK, 8, "Totals are checked correctly after the hands are shown")
test_closest = _played(Item.CLOSEST, 8, "Closest to 21 is decided correctly after both stand")
test_prompt = _played(Item.PROMPT, 4, "Prompts for and accepts hit or stand")
test_shows_hands = _played(Item.SHOW, 8, "Shows both hands and totals")
