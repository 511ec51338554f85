"""The items that could be to blame for a step that went wrong, the likeliest first."""

from harness.assignments.twentyone import rules
from harness.assignments.twentyone.reading import DEALER, PLAYER
from harness.assignments.twentyone.rules import GOAL, HIT, STAND, Ending, Item
from harness.check.findings import Finding
from harness.diagnostics import BUG

LONG_HAND = 5  # cards; a fault that needs this many suggests an array that is too short

# The codes of the broken calls that change how a game goes, and of all broken calls.
_GAME_CHANGING_CODES = {
    "lost-return-address",
    "unbalanced-stack",
    "wrong-slot",
    "clobbered-register",
}
CONVENTION_CODES = {
    *_GAME_CHANGING_CODES,
    "unsaved-register",
    "unrestored-register",
    "overwritten-return-address",
}

Suspects = tuple[Item, ...]
Counts = dict[str, int]  # of cards, by owner


def can_change_a_game(error: Finding) -> bool:
    return error.diagnostic.code in _GAME_CHANGING_CODES and error.diagnostic.impact == BUG


def for_wrong_draws(draws: Counts, drawn: Counts, answer: str) -> Suspects:
    if not answer:
        return (Item.DEALING, Item.ARRAYS)
    if drawn[PLAYER] == draws[PLAYER]:
        return (Item.LOOP, Item.DEALING)
    if drawn[PLAYER] not in (0, 1) or (answer == HIT and drawn[DEALER] > draws[DEALER]):
        return (Item.DEALING,)
    if sum(drawn.values()) == sum(draws.values()):
        return (Item.DEALING, Item.PROMPT)
    return (Item.PROMPT, Item.DEALING)


def for_extra_cards(player: tuple[int, ...], dealer: tuple[int, ...]) -> Suspects:
    shorter, longer = sorted((player, dealer), key=len)
    if len(set(shorter)) > 1 and longer[: len(shorter)] == shorter:
        return (Item.ARRAYS, Item.SHUFFLE)  # both hands are in one array
    if len(longer) >= LONG_HAND:
        return (Item.ARRAYS, Item.DEALING, Item.SHUFFLE)
    return (Item.DEALING, Item.SHUFFLE, Item.ARRAYS)


def for_an_unseen_end(totals: tuple[int, int], answer: str, said: Ending | None) -> Suspects:
    """The game ended where hands were due. If those decide it, it checks before it shows."""
    if not answer:
        return (Item.CHECK, Item.SHOW)
    if answer == STAND and said and max(totals) < GOAL:
        return (Item.LOOP,)  # there was nothing for a check to find, right or wrong
    if said and said is rules.forced_ending(*totals):
        return (Item.CHECK, Item.SHOW, Item.LOOP, Item.PROMPT)
    if answer == HIT and said:
        return (Item.PROMPT, Item.LOOP, Item.CHECK, Item.SHOW)
    return (Item.LOOP, Item.CHECK, Item.SHOW, Item.PROMPT)


def for_an_early_end(totals: tuple[int, int], answers: list[str], said: Ending | None) -> Suspects:
    if said is None:
        return (Item.LOOP, Item.CHECK, Item.PROMPT)
    if not answers:
        return (Item.CHECK, Item.PROMPT)
    if answers[-1] == HIT:
        return (Item.CHECK, Item.LOOP)
    return (Item.LOOP,) if max(totals) < GOAL else (Item.LOOP, Item.CHECK)
