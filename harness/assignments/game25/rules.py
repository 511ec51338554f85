"""The rules of Card Game 25, and finding the reading of them that a program follows.

The assignment leaves open which bits mean what and how the deck is dealt, so each is tried.
"""

import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from harness.assignments.decks import DECK_SIZE, CardSet
from harness.assignments.game25.reading import NOBODY

GOAL = 25
PLAYERS = (1, 2, 3, 4)
_HAND = DECK_SIZE // len(PLAYERS)
SUITS = 4
_FACE = 0xF
_CARDS = bytes(card for card in range(256) if 1 <= card & _FACE <= _HAND)
# Each goal that a program may play to, and whether passing it wins. The right one is first.
GOALS = sorted(itertools.product(range(15, 36), (False, True)), key=lambda it: abs(it[0] - GOAL))

_ONE_BY_ONE = tuple(range(DECK_SIZE))
_IN_PILES = tuple(pile * _HAND + card for card in range(_HAND) for pile in range(len(PLAYERS)))
_FROM_PILE_ENDS = tuple(slot + _HAND - 1 - 2 * (slot % _HAND) for slot in _IN_PILES)
_ROUNDS_BACKWARDS = tuple(
    card * len(PLAYERS) + seat for card in reversed(range(_HAND)) for seat in range(len(PLAYERS))
)
_FORWARDS = (_ONE_BY_ONE, _IN_PILES, _FROM_PILE_ENDS, _ROUNDS_BACKWARDS)
_ORDERS = (*_FORWARDS, *(order[::-1] for order in _FORWARDS))


class Model(NamedTuple):
    """A way to play a deck. `order` has the slot of each turn, and `rising` the suits that add."""

    order: tuple[int, ...]
    rising: tuple[int, ...]
    goal: int = GOAL
    or_more: bool = False

    def winner(self, deck: Sequence[int]) -> int:
        reaches = operator.ge if self.or_more else operator.eq
        tally = 0
        for turn, slot in enumerate(self.order):
            face = deck[slot] & _FACE
            tally += face if deck[slot] - face in self.rising else -face
            if reaches(tally, self.goal):
                return PLAYERS[turn % len(PLAYERS)]
        return NOBODY


def suits_of(cards: Iterable[int]) -> set[int]:
    return {card & ~_FACE for card in cards}


def has_even_suits(cards: Sequence[int]) -> bool:
    """Whether the cards differ, and each suit has the same faces, whichever those are."""
    return len({*cards}) == len(suits_of(cards)) * len({it & _FACE for it in cards}) == DECK_SIZE


def _nearest_deck(cards: Sequence[int]) -> list[int]:
    """Any four patterns of the high bits may be the suits, so these are the four most used."""
    suits = Counter(card & ~_FACE for card in {*cards}.intersection(_CARDS)).most_common(SUITS)
    return [suit + face for suit, _ in suits for face in range(1, _HAND + 1)]


PACK = CardSet(_CARDS, _nearest_deck, "#04x")


def models(suits: set[int], goal: int, or_more: bool) -> Iterator[Model]:
    for order, rising in itertools.product(_ORDERS, itertools.combinations(sorted(suits), 2)):
        yield Model(order, rising, goal, or_more)
