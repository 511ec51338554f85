"""Rigged decks, ordered so that one seed's shuffle deals a chosen game."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from harness.assignments.decks import DECK_SIZE
from harness.assignments.evidence import has_failed
from harness.assignments.twentyone import rules
from harness.assignments.twentyone.cases import Case
from harness.assignments.twentyone.reading import DEALER, PLAYER, last_hands
from harness.assignments.twentyone.record import Game
from harness.assignments.twentyone.rules import HIT, STAND
from harness.assignments.twentyone.runner import TAGS, GameRunner, scripted

OWNERS = {"P": PLAYER, "D": DEALER}
_SEED, _OPENING_SEEDS = 1, range(1, 5)
_TRIES_IF_FAILING = 4  # crashes and hangs are slow, so such a program gets few tries
_CALIBRATION = Case((1, 2, 5), (3, 4, 6), HIT)


class DealOrder(NamedTuple):
    """How a program deals: from which end, who gets the first four cards, and who draws first."""

    from_top: bool = True
    opening: str = "PDPD"
    turn: str = "PD"
    burnt: int = 0  # cards that it skips first
    stride: int = 1  # slots from one card to the next

    def deal(self, deck: Sequence[int]) -> dict[str, list[int]]:
        """The opening hands, each sorted."""
        cards = (deck if self.from_top else deck[::-1])[self.burnt :: self.stride]
        dealt = list(zip(self.opening, cards, strict=False))
        return {name: sorted(it for to, it in dealt if to == who) for who, name in OWNERS.items()}


_OPENINGS = ("PDPD", "DPDP", "PPDD", "DDPP", "PDDP", "DPPD")
_DEAL_ORDERS = [
    DealOrder(from_top, opening, turn, burnt)
    for burnt, from_top, opening, turn in itertools.product(
        (0, 1), (True, False), _OPENINGS, ("PD", "DP")
    )
]
_SKIPPING_ORDERS = [
    DealOrder(from_top, opening, burnt=burnt, stride=stride)
    for from_top, opening, stride in itertools.product((True, False), _OPENINGS, (2, 4))
    for burnt in range(stride + 1)
]


class Rig:
    """Unless `is_calibrated`, no order was found by which the program deals what we stack."""

    def __init__(self, runner: GameRunner, sources: list[int]) -> None:
        self._runner = runner
        self._sources = sources  # for each slot, the one that the shuffle fills it from
        self._deal_order = DealOrder()
        self.is_calibrated = self._calibrate()

    @classmethod
    def learn(cls, runner: GameRunner) -> "Rig | None":
        """None if no deck is declared, or the shuffle loses cards."""
        traced = runner.trace_deal(_SEED, is_tagged=True).shuffled if runner.deck else {}
        orders = [each for each in traced.values() if tuple(sorted(each)) == TAGS]
        # A program may shuffle a copy, and leave the declared deck as it is.
        order = max(orders, key=lambda each: each != TAGS, default=None)
        return cls(runner, [tag - 1 for tag in order]) if order else None

    def play(self, case: Case) -> Game:
        game = self._play(stack(case, self._deal_order), case.answers)
        return game._replace(dealt={PLAYER: case.player, DEALER: case.dealer})

    def play_distinct_cards(self) -> Game:
        """A game with distinct cards at the top, so that a card dealt twice is seen."""
        distinct = sorted(set(rules.DECK))
        middle = Counter(rules.DECK) - Counter(distinct * 2)
        game = self._play([*distinct, *middle.elements(), *distinct[::-1]], HIT)
        shown = sum(len(hand.cards) for hand in last_hands(game.screens).values())
        return game._replace(supply=Counter(distinct)) if shown < len(distinct) else game

    def _play(self, shuffled: list[int], answers: str) -> Game:
        declared = [0] * DECK_SIZE
        for source, card in zip(self._sources, shuffled, strict=True):
            declared[source] = card
        return self._runner.play(_SEED, scripted(answers), declared)

    def _calibrate(self) -> bool:
        wanted = {PLAYER: _CALIBRATION.player, DEALER: _CALIBRATION.dealer}
        for self._deal_order in _DEAL_ORDERS:
            game = self.play(_CALIBRATION)
            seen = {who: sorted(it.cards) for who, it in last_hands(game.screens[:2]).items()}
            if all(cards in ([*wanted[who]], [*wanted[who][:2]]) for who, cards in seen.items()):
                return True  # if it shows no hand, the handout's order is the best guess
            if has_failed(game.result) and self._deal_order == _DEAL_ORDERS[_TRIES_IF_FAILING - 1]:
                break
        return False


def opening_orders(runner: GameRunner) -> list[DealOrder]:
    """Those that deal, from the shuffled deck, the hands that every one of some games shows."""
    orders = [*_DEAL_ORDERS, *_SKIPPING_ORDERS]
    for seed in _OPENING_SEEDS:
        trace = runner.trace_deal(seed, is_tagged=False)
        shown = {who: sorted(it.cards[:2]) for who, it in last_hands([trace.output]).items()}
        decks = trace.shuffled.values()
        orders = [it for it in orders if any(it.deal(deck) == shown for deck in decks)]
        if not orders:
            break
    return orders


def stack(case: Case, deal_order: DealOrder) -> list[int]:
    """A whole deck from which a correct program deals the case."""
    hands = {"P": list(case.player), "D": list(case.dealer)}
    top = [hands[owner].pop(0) for owner in deal_order.opening]
    for answer in case.answers.ljust(rules.PROMISED_HAND, STAND):
        for owner in deal_order.turn:
            if hands[owner] and (owner == "D" or answer == HIT):
                top.append(hands[owner].pop(0))
    rest = sorted((Counter(rules.DECK) - Counter(top)).elements(), reverse=True)
    rest = rest[1::2] + rest[::2]
    deck = rest[: deal_order.burnt] + top + rest[deal_order.burnt :]
    return deck if deal_order.from_top else deck[::-1]
