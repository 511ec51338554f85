"""The check of the shuffle alone, from the bounds that it asks for and the resulting deck."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from harness.assignments.deck_trace import ANY_WORD, SEEDS, DeckTrace
from harness.assignments.decks import DECK_SIZE, Cards, Deck
from harness.assignments.twentyone.reading import last_hands
from harness.assignments.twentyone.rules import DECK
from harness.assignments.twentyone.runner import GameRunner

_ENOUGH_TO_VARY = 6  # games; if so many open alike, the deal is fixed
_ENOUGH_FOR_EVERY_CARD = 1000  # cards dealt
_LAST = DECK_SIZE - 1
_DOWN = list(range(DECK_SIZE, 1, -1))
_UP = _DOWN[::-1]

_BOUNDS = "51 random numbers, below 52, 51 and so on down to 2 (or from 2 up)"
_CARDS = "52 cards, four times 1 2 3 4 5 6 7 8 9 10 10 10 11"
_SWAPS = "each random number picks the card that is swapped into the next slot"

Draw = tuple[int, int]  # a bound and its answer
SwapRule = Callable[[int, int], tuple[int, int]]  # from a draw to the two slots that it swaps

_FISHER_YATES: tuple[SwapRule, ...] = (
    lambda bound, answer: (bound - 1, answer),
    lambda bound, answer: (bound - 1, bound - 1 - answer),
    lambda bound, answer: (DECK_SIZE - bound, DECK_SIZE - bound + answer),
    lambda bound, answer: (DECK_SIZE - bound, _LAST - answer),
)
_MISTAKES: tuple[tuple[SwapRule, str], ...] = (
    (lambda bound, answer: (DECK_SIZE - bound, answer), "the number is not added to i"),
    (lambda bound, answer: (bound - 2, answer), "the slot that is filled is one too low"),
    (lambda _, answer: (_LAST, answer), "every swap is with the last slot"),
    (lambda _, answer: (0, answer), "every swap is with the first slot"),
)


class Complaint(NamedTuple):
    expected: str
    actual: str
    is_certain: bool = True
    has_gaps: bool = False  # the deck does, so the shuffle may reach the variables after it


def shuffle_fault(runner: GameRunner, first: DeckTrace, openings: list[Cards]) -> Complaint | None:
    """`first` is a scripted trace of a tagged deck. `openings` are those of seeded games."""
    has_failed = first.has_failed and not last_hands([first.output])
    deals_vary = len(set(openings)) > 1
    complaint = (
        _about_bounds([bound for bound, _ in _draws(first)], has_failed, deals_vary)
        or _about_cards(runner, [card for cards in openings for card in cards])
        or _about_order(runner, first, deals_vary)
    )
    is_fixed = len(openings) >= _ENOUGH_TO_VARY and not deals_vary and {*openings[0]} <= {*DECK}
    if is_fixed and not (complaint and complaint.is_certain):
        actual = "every game opens with the same, as from a fixed seed or a late shuffle"
        return Complaint("new cards in every game", actual)
    return complaint


def _about_cards(runner: GameRunner, dealt: list[int]) -> Complaint | None:
    traces = (runner.trace_deal(n, is_tagged=False, is_scripted=True) for n in SEEDS)
    cards = runner.find_wrong_deck(traces)
    # A deck may hold ranks, which get their values as they are dealt.
    if cards and (max(cards) <= max(DECK) or max(cards) in dealt):
        return Complaint(_CARDS, runner.finder.pack.describe(cards), has_gaps=0 in cards)
    if len(dealt) >= _ENOUGH_FOR_EVERY_CARD and (absent := {*DECK} - {*dealt}):
        return Complaint(_CARDS, f"no {min(absent)} is among {len(dealt):,} cards dealt")
    return None


def _about_order(runner: GameRunner, first: DeckTrace, deals_vary: bool) -> Complaint | None:
    trials = [first, *(runner.trace_deal(n, is_tagged=True, is_scripted=True) for n in SEEDS[1:])]
    orders = {at: [it.shuffled.get(at, ()) for it in trials] for at in first.decks}
    moving = [at for at, decks in orders.items() if all(decks) and len(set(decks)) > 1]
    if complaints := [_about_swaps(runner, trials, place) for place in moving]:
        return complaints[0] if all(complaints) else None
    if deals_vary or not runner.deck:
        return Complaint(_SWAPS, "it shuffles somewhere that cannot be seen", is_certain=False)
    actual = "the deck comes out the same whatever the numbers; syscall 42 answers in a0"
    return Complaint(_SWAPS, actual)


def _draws(trace: DeckTrace) -> list[Draw]:
    bounded = [each for each in trace.draws if each[0] != ANY_WORD]
    return [each for each in bounded or trace.draws if each[0] != 1]


def _about_bounds(bounds: list[int], has_failed: bool, deals_vary: bool) -> Complaint | None:
    passes = [bounds[start : start + _LAST] for start in range(0, len(bounds), _LAST)]
    if passes and all(each in (_DOWN, _UP) for each in passes):
        return None
    if set(bounds) == {ANY_WORD}:
        if len(bounds) in (_LAST, DECK_SIZE):
            return None
        return Complaint(_BOUNDS, f"it takes {len(bounds)} from syscall 41", is_certain=False)
    if has_failed and bounds in (_DOWN[: len(bounds)], _UP[: len(bounds)]):
        return Complaint(_BOUNDS, "it crashes or hangs before it has them", is_certain=False)
    if not bounds:
        actual = "but its games differ" if deals_vary else "so the deck is never shuffled"
        return Complaint(_BOUNDS, f"it asks for none, {actual}", is_certain=not deals_vary)
    return Complaint(_BOUNDS, _what_is_wrong(bounds))


def _what_is_wrong(bounds: list[int]) -> str:
    asked = f"it asks for {len(bounds)}, below"
    if len(set(bounds)) == 1:
        return f"{asked} {bounds[0]} every time; a fixed bound makes some orders likelier"
    asked += f" {', '.join(map(str, bounds[:3]))} and so on to {bounds[-1]}"
    if max(bounds) != DECK_SIZE and len(bounds) >= _LAST - 1:
        return f"{asked}; the bound is exclusive, so slot i needs i + 1"
    return f"{asked}; it stops early" if len(bounds) < _LAST else asked


def _about_swaps(runner: GameRunner, trials: list[DeckTrace], place: Deck) -> Complaint | None:
    decks, draws = [each.shuffled[place] for each in trials], [_draws(each) for each in trials]
    scripts = [draws]
    if all(bound == ANY_WORD for bound, _ in draws[0]):  # only a seeded word can be negative
        decks.append(runner.trace_deal(1, is_tagged=True).shuffled.get(place, ()))
        scripts = [[_remainders(it, bounds) for it in draws] for bounds in (_DOWN, _UP, [1, *_UP])]
    if len({tuple(sorted(deck)) for deck in decks}) > 1:
        return Complaint("the same 52 cards in a new order", "some cards are lost, or doubled")

    def follows(form: SwapRule) -> bool:
        """Whether undoing the swaps leads back to one and the same deck from every result."""
        return any(len({*map(partial(_undo, form), script, decks)}) == 1 for script in scripts)

    if any(map(follows, _FISHER_YATES)):
        return None
    if mistake := next((words for form, words in _MISTAKES if follows(form)), None):
        return Complaint(_SWAPS, mistake)
    return Complaint(_SWAPS, "the deck that results is not that of Fisher-Yates", is_certain=False)


def _remainders(draws: list[Draw], bounds: list[int]) -> list[Draw]:
    return [(bound, word % bound) for bound, (_, word) in zip(bounds, draws, strict=False)]


def _undo(form: SwapRule, draws: list[Draw], shuffled: Cards) -> Cards:
    deck = list(shuffled)
    for draw in reversed(draws):
        first, second = form(*draw)
        deck[first], deck[second] = deck[second], deck[first]
    return tuple(deck)
