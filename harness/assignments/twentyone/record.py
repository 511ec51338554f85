"""A game that was played, and what judging it yields."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.assignments.evidence import contrast, show_game
from harness.assignments.twentyone.rules import DECK, Ending, Item
from harness.run.inputs import Inputs
from harness.testing.results import Result

_SHOWN_ANSWERS = 12


class Game(NamedTuple):
    """`screens` are the texts before, between and after the answers, which are HIT or STAND.

    `typed` are the program's own keys for those. `dealt` are the cards that a rigged deck holds
    for the player and for the dealer, and `supply` all the cards that could be dealt.
    """

    screens: list[str]
    answers: list[str]
    result: Result
    command: str = ""
    typed: list[str] | None = None
    dealt: dict[str, tuple[int, ...]] | None = None
    supply: Counter[int] = Counter(DECK)  # noqa: RUF012
    inputs: Inputs = Inputs()  # they play it again; the settings are any deck that we rigged

    @property
    def is_rigged(self) -> bool:
        return bool(self.inputs.settings)

    def show(self) -> str:
        typed = (self.typed or self.answers)[:_SHOWN_ANSWERS]
        rounds = (f"{screen}{key}\n" for screen, key in zip(self.screens, typed, strict=False))
        return show_game("".join(rounds) + self.screens[len(typed)], self.result, self.command)


class Fault(NamedTuple):
    """`suspects` are the items that could be to blame, the likeliest first."""

    suspects: tuple[Item, ...]
    expected: str
    actual: str
    game: Game
    swap: tuple[Ending, Ending] | None = None  # the right result, and the one announced
    is_in_long_hand: bool = False

    def show(self) -> str:
        return f"{contrast(self.expected, self.actual)}\n{self.game.show()}"


class Closing(NamedTuple):
    """The words with which a game ended, when it should have ended."""

    ending: Ending
    decider: Item
    lines: frozenset[str]
    is_understood: bool
    expected: str


@dataclass
class Verdict:
    game: Game
    faults: list[Fault] = field(default_factory=list)
    proven: set[Item] = field(default_factory=set)  # exercised by this game
    unclear: dict[Item, str] = field(default_factory=dict)
    closing: Closing | None = None
    totals: tuple[int, int] | None = None  # the player's and the dealer's, when last shown
