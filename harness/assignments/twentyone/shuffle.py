"""Grading the shuffle alone, from the bounds that it asks for and the deck that results."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.assignments.evidence import DECK_SIZE
from harness.assignments.twentyone.table import TAGS, Table

_TRIALS = 3
_MAX_REQUESTS = 2000
_ANY_WORD = 2**32  # syscall 41, after which the program takes a remainder itself
_LAST = DECK_SIZE - 1
_DOWN = list(range(DECK_SIZE, 1, -1))

# Fisher-Yates in each of its forms: the two slots that a bound and an answer swap.
_FORMS: tuple[Callable[[int, int], tuple[int, int]], ...] = (
    lambda bound, answer: (bound - 1, answer),
    lambda bound, answer: (bound - 1, bound - 1 - answer),
    lambda bound, answer: (DECK_SIZE - bound, DECK_SIZE - bound + answer),
    lambda bound, answer: (DECK_SIZE - bound, _LAST - answer),
)


class Complaint(NamedTuple):
    expected: str
    actual: str
    is_certain: bool = True


class _Trial(NamedTuple):
    draws: list[tuple[int, int]]  # bound and answer
    deck: list[int] | None


def judge_shuffle(table: Table) -> Complaint | None:
    trials = [_try(table, number) for number in range(_TRIALS)]
    bounds = [bound for bound, _ in trials[0].draws]
    expected = "51 random numbers, below 52, 51 and so on down to 2 (or from 2 up)"
    if not bounds:
        return Complaint(expected, "it asks for none, so the deck is never shuffled")
    if not _passes(bounds):
        if set(bounds) == {_ANY_WORD}:
            return Complaint(expected, f"it makes {len(bounds)} from syscall 41", is_certain=False)
        return Complaint(expected, _what_is_wrong(bounds))
    decks = [trial.deck for trial in trials if trial.deck is not None]
    if not decks or all(_matches(trial) for trial in trials):
        return None
    expected = "each random number picks the card that is swapped into the next slot"
    if all(deck == decks[0] for deck in decks) and decks[0] != list(TAGS):
        return Complaint(
            expected, "the deck comes out the same whatever the numbers; syscall 42 answers in a0"
        )
    if any(len({*deck} & {*TAGS}) < DECK_SIZE - _dealt(deck) for deck in decks):
        return Complaint("the same 52 cards in a new order", "some cards are lost, or doubled")
    return Complaint(
        expected, "the deck that results is not that of Fisher-Yates", is_certain=False
    )


def _try(table: Table, number: int) -> _Trial:
    chance, draws = random.Random(number), list[tuple[int, int]]()

    def draw(bound: int) -> int:
        assert len(draws) < _MAX_REQUESTS
        draws.append((bound, chance.randrange(min(int(bound), 2**31))))
        return draws[-1][1]

    deck = table.shuffled(random=draw)
    bounded = [each for each in draws if each[0] != _ANY_WORD]
    return _Trial([each for each in bounded or draws if each[0] != 1], deck)


def _passes(bounds: list[int]) -> list[Sequence[int]]:
    """The bounds of each whole pass over the deck; none if they are not whole passes."""
    passes = [bounds[start : start + _LAST] for start in range(0, len(bounds), _LAST)]
    if set(bounds) == {_ANY_WORD} and len(bounds) in (_LAST, DECK_SIZE):
        return [_DOWN]
    return list(passes) if all(each in (_DOWN, _DOWN[::-1]) for each in passes) else []


def _what_is_wrong(bounds: list[int]) -> str:
    asked = f"it asks for {len(bounds)}, below " + (
        f"{bounds[0]} every time"
        if len(set(bounds)) == 1
        else f"{', '.join(map(str, bounds[:3]))} and so on to {bounds[-1]}"
    )
    if len(set(bounds)) == 1:
        return f"{asked}; a fixed bound makes some orders likelier than others"
    if max(bounds) != DECK_SIZE and len(bounds) >= _LAST - 1:
        return f"{asked}; the bound is exclusive, so slot i needs i + 1"
    return f"{asked}; it stops early" if len(bounds) < _LAST else asked


def _dealt(deck: list[int]) -> int:
    """Some programs blank a card as they deal it."""
    blanks = sum(card not in TAGS for card in deck)
    return blanks if blanks == 4 else 0


def _matches(trial: _Trial) -> bool:
    assert trial.deck is not None
    readings = [trial.draws]
    if trial.draws[0][0] == _ANY_WORD:
        answers = [answer for _, answer in trial.draws]
        orders = (_DOWN, _DOWN[::-1], [1, *_DOWN[::-1]])
        readings = [[(b, a % b) for b, a in zip(order, answers, strict=False)] for order in orders]
    for draws in readings:
        for form in _FORMS:
            deck = list(TAGS)
            for bound, answer in draws:
                first, second = form(bound, answer)
                deck[first], deck[second] = deck[second], deck[first]
            if sum(ours != theirs for ours, theirs in zip(deck, trial.deck, strict=True)) <= _dealt(
                trial.deck
            ):
                return True
    return False
