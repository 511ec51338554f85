"""The rules of Twenty-one, and the items of its rubric that a game can show a fault in."""

from enum import Enum, auto

DECK = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 11) * 4
GOAL, DEALER_STANDS = 21, 17
PROMISED_HAND = 9  # the handout says that no hand is longer, so a longer one proves nothing
STAND, HIT = "0", "1"


class Ending(Enum):
    WON = "a win"
    TIED = "a tie"
    LOST = "a loss"


class Item(Enum):
    CONVENTION = auto()
    CRASH = auto()
    LOOP = auto()
    MESSAGE = auto()
    SHUFFLE = auto()
    ARRAYS = auto()
    DEALING = auto()
    TOTALS = auto()
    CHECK = auto()
    CLOSEST = auto()
    PROMPT = auto()
    SHOW = auto()


def forced_ending(player: int, dealer: int) -> Ending | None:
    """What the totals decide as soon as they are shown. A dealer on 21 decides nothing."""
    if player == GOAL:
        return Ending.TIED if dealer == GOAL else Ending.WON
    if player > GOAL:
        return Ending.LOST
    return Ending.WON if dealer > GOAL else None


def compared_ending(player: int, dealer: int) -> Ending:
    """The result when both stand."""
    if player == dealer:
        return Ending.TIED
    return Ending.WON if player > dealer else Ending.LOST
