"""Twenty-one: the handout's 13 items and 100 points."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.analysis.program import analyse
from harness.assignments.evidence import (
    Remark,
    Review,
    convention_errors,
    register_habits,
    show_errors,
)
from harness.assignments.twentyone.handin import problems_with
from harness.assignments.twentyone.item_results import Casebook
from harness.assignments.twentyone.rules import Item
from harness.assignments.twentyone.table import Table
from harness.check.findings import Finding
from harness.testing.lab import Lab

FEWEST_FUNCTIONS = 3  # besides main; the handout names four

Score = Callable[[Item], None]


@pytest.fixture(scope="module")
def table(asm: Lab, submission: Path) -> Table:
    return Table(asm, submission)


@pytest.fixture(scope="module")
def call_errors(table: Table) -> list[Finding]:
    return convention_errors(table.image)


@pytest.fixture(scope="module")
def casebook(table: Table, call_errors: list[Finding]) -> Casebook:
    return Casebook(table, call_errors)


@pytest.fixture
def score(casebook: Casebook, review: Review, remark: Remark) -> Score:
    def score(item: Item) -> None:
        if item in casebook.charged:
            pytest.fail(casebook.charged[item])
        if item in casebook.unclear:
            review(casebook.unclear[item])
        if item not in casebook.proven:
            review("no game got far enough to show this, because of what another item reports")
        remark(casebook.unjudged.get(item, ""))

    return score


@pytest.mark.points(6)
def test_hand_in(handin: Path | None) -> None:
    """Handed in as described"""
    if handin is None:
        pytest.skip("this counts only for a zip")
    if problems := problems_with(handin):
        pytest.fail("\n".join(problems))


@pytest.mark.points(10)
def test_functions(table: Table, submission: Path, call_errors: list[Finding]) -> None:
    """Split into functions that keep the calling convention"""
    if faults := call_errors or register_habits(table.image):
        pytest.fail(show_errors(faults, submission))
    functions = sum(each.has_caller for each in analyse(table.image).functions.values())
    if functions < FEWEST_FUNCTIONS:
        pytest.fail(
            f"expected: at least {FEWEST_FUNCTIONS} functions besides main\nactual:   {functions}"
        )


@pytest.mark.points(8)
def test_no_crash(score: Score) -> None:
    """No crash in normal play"""
    score(Item.CRASH)


@pytest.mark.points(8)
def test_main_loop(score: Score) -> None:
    """Main loop runs and ends at the right moment"""
    score(Item.LOOP)


@pytest.mark.points(8)
def test_final_message(score: Score) -> None:
    """Final message, and exit by syscall 10"""
    score(Item.MESSAGE)


@pytest.mark.points(12)
def test_shuffle(score: Score) -> None:
    """Deck properly shuffled"""
    score(Item.SHUFFLE)


@pytest.mark.points(8)
def test_arrays(score: Score) -> None:
    """Hands kept in arrays"""
    score(Item.ARRAYS)


@pytest.mark.points(4)
def test_dealing(score: Score) -> None:
    """Dealing moves the card to the right hand"""
    score(Item.DEALING)


@pytest.mark.points(8)
def test_totals(score: Score) -> None:
    """Totals are tracked or computed"""
    score(Item.TOTALS)


@pytest.mark.points(8)
def test_checks(score: Score) -> None:
    """Totals are checked correctly after the hands are shown"""
    score(Item.CHECK)


@pytest.mark.points(8)
def test_closest(score: Score) -> None:
    """Closest to 21 is decided correctly after both stand"""
    score(Item.CLOSEST)


@pytest.mark.points(4)
def test_prompt(score: Score) -> None:
    """Prompts for and accepts hit or stand"""
    score(Item.PROMPT)


@pytest.mark.points(8)
def test_shows_hands(score: Score) -> None:
    """Shows both hands and totals"""
    score(Item.SHOW)
