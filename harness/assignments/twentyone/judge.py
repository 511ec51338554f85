"""Judging one game from the cards that it shows.

Each step is judged from what the program showed before it, and judging stops at the first fault
that could have thrown later steps off. A fault names every item that could be to blame, the
likeliest first; casebook.py settles which is charged.
"""

import re
from collections import Counter
from typing import NamedTuple

from harness.assignments.twentyone import rules
from harness.assignments.twentyone.endings import read_ending
from harness.assignments.twentyone.reading import (
    DEALER,
    PLAYER,
    Hand,
    Screen,
    read_screens,
)
from harness.assignments.twentyone.rules import HIT, Ending, Item
from harness.diagnostics import KILLED_BY_SIGNAL, STOPPED_BY_LIMIT
from harness.testing.results import Result

_LONG_HAND = 5  # cards; a fault that needs this many suggests an array that is too short
_EXIT = 10
_CALL_CODES = re.compile(r"\[(lost-return|unbalanced|unsaved|unrestored|wrong-slot|clobbered)")


class Game(NamedTuple):
    """`screens` are the texts before, between and after the answers.

    `dealt` are the cards that a rigged deck holds for the player and for the dealer.
    """

    screens: list[str]
    answers: list[str]
    result: Result
    command: str
    dealt: dict[str, tuple[int, ...]] | None = None


class Fault(NamedTuple):
    suspects: tuple[Item, ...]
    expected: str
    actual: str
    game: Game
    swap: tuple[Ending, Ending] | None = None  # the right result, and the one announced


class Verdict(NamedTuple):
    faults: list[Fault]
    proven: set[Item]  # those that this game exercised and found sound
    unclear: dict[Item, str]
    announced: Ending | None = None  # if it was right


class _Stop(Exception):  # noqa: N818
    """Nothing later in the game can be judged."""


def judge(game: Game) -> Verdict:
    referee = _Referee(game)
    try:
        referee.follow()
    except _Stop:
        referee.note_crash()
    return Verdict(referee.faults, referee.proven, referee.unclear, referee.announced)


class _Referee:
    def __init__(self, game: Game) -> None:
        self.game, self._screens = game, read_screens(game.screens)
        self.faults: list[Fault] = []
        self.proven: set[Item] = set()
        self.unclear: dict[Item, str] = {}
        self.announced: Ending | None = None
        self._hands = {PLAYER: Hand(()), DEALER: Hand(())}
        self._longest = 0
        self._turn = 0

    def follow(self) -> None:
        self._see({PLAYER: 2, DEALER: 2}, "")
        while True:
            player, dealer = self._totals()
            if ending := rules.forced_ending(player, dealer):
                return self._finish(ending, Item.CHECK)
            answer = self._asked()
            self._turn += 1
            if answer != HIT and dealer >= rules.DEALER_STANDS:
                return self._finish(rules.compared_ending(player, dealer), Item.CLOSEST)
            self._see(
                {PLAYER: int(answer == HIT), DEALER: int(dealer < rules.DEALER_STANDS)}, answer
            )

    # What there is to go on

    @property
    def _screen(self) -> Screen:
        return self._screens[self._turn]

    @property
    def _is_over(self) -> bool:
        return self._turn == len(self.game.answers)

    def _totals(self) -> tuple[int, int]:
        """The program's own, so that a wrong total is not charged again for what follows."""
        player, dealer = (
            sum(it.cards) if it.total is None else it.total for it in self._hands.values()
        )
        return player, dealer

    def _state(self) -> str:
        return "with the player on {} and the dealer on {}".format(*self._totals())

    def _fault(
        self,
        suspects: tuple[Item, ...],
        expected: str,
        actual: str,
        swap: tuple[Ending, Ending] | None = None,
    ) -> _Stop:
        if self._longest >= _LONG_HAND:
            suspects = (Item.ARRAYS, *suspects)
        self.faults.append(Fault(suspects, expected, actual, self.game, swap))
        return _Stop()

    def _require_health(self, expected: str) -> None:
        """If the game is over, it must at least have exited."""
        status = self.game.result.status
        if (
            self._is_over
            and (status == STOPPED_BY_LIMIT or status > KILLED_BY_SIGNAL)
            and self.game.result.stderr
        ):
            suspects: tuple[Item, ...] = (
                (Item.LOOP,) if status == STOPPED_BY_LIMIT else (Item.CRASH,)
            )
            if read_ending(self._screen.after, hints=False):
                suspects = (Item.MESSAGE, *suspects)
            if _CALL_CODES.search(self.game.result.stderr):
                suspects = (*suspects, Item.CONVENTION)
            raise self._fault(
                suspects, expected, "it never ends" if status == STOPPED_BY_LIMIT else "it crashes"
            )

    def note_crash(self) -> None:
        if self.game.result.status < STOPPED_BY_LIMIT:
            self.proven.add(Item.CRASH)

    # The steps of a round

    def _see(self, draws: dict[str, int], answer: str) -> None:
        """The hands must be shown again, with `draws` more cards."""
        step = {"": "at the start", HIT: "after a hit"}.get(answer, "after a stand")
        expected = f"{step}, {self._state() + ', ' if answer else ''}" + _describe(draws)
        wanted = {owner: len(hand.cards) + draws[owner] for owner, hand in self._hands.items()}
        self._longest = max(wanted.values())
        if self._longest > rules.PROMISED_HAND:
            raise _Stop
        shown = {owner: hands[-1] for owner, hands in self._screen.hands.items() if hands}
        if len(shown) < len(draws):
            self._require_health(expected)
            shown = self._fill_in(shown, wanted, expected, answer)
        elif all(hand.total is not None for hand in shown.values()):
            self.proven.add(Item.SHOW)
        else:
            self._fault((Item.SHOW,), "each hand with its total", "a total is missing")
        self._check_cards(shown, draws, expected, answer)
        self._hands = {owner: shown[owner] for owner in self._hands}
        for owner, (cards, total) in shown.items():
            if total not in (None, sum(cards)):
                spelled = " ".join(map(str, cards))
                self._fault(
                    (Item.TOTALS,),
                    f"the {owner}'s {spelled} make {sum(cards)}",
                    f"it shows {total}",
                )
            elif total is not None:
                self.proven.add(Item.TOTALS)

    def _fill_in(
        self, shown: dict[str, Hand], wanted: dict[str, int], expected: str, answer: str
    ) -> dict[str, Hand]:
        """A hand is missing. If we rigged the deck, we know it anyway."""
        if not shown and not answer:
            if re.search(r"\d", re.sub(r"\b(?:21|[01])\b", "", self.game.screens[0])):
                self.unclear[Item.SHOW] = "no hand could be made out in what it prints"
                raise _Stop
            raise self._fault((Item.SHOW,), "both hands are shown at the start", "neither is")
        if not shown and self._is_over:
            suspects = (
                (Item.CHECK, Item.PROMPT, Item.LOOP, Item.SHOW) if answer == HIT else (Item.LOOP,)
            )
            raise self._fault(suspects, expected, "the game ends without showing the hands again")
        if sum(len(hand.cards) for hand in shown.values()) == sum(wanted.values()):
            raise self._fault((Item.DEALING,), expected, "one hand has all the cards")
        missing = " and ".join(f"the {owner}'s" for owner in wanted if owner not in shown)
        stop = self._fault((Item.SHOW,), "both hands are shown in every round", f"{missing} is not")
        if self.game.dealt is None:
            raise stop
        return {
            owner: Hand(cards[: wanted[owner]]) for owner, cards in self.game.dealt.items()
        } | shown

    def _check_cards(
        self, shown: dict[str, Hand], draws: dict[str, int], expected: str, answer: str
    ) -> None:
        drawn = {
            owner: len(shown[owner].cards) - len(hand.cards) for owner, hand in self._hands.items()
        }
        if sum(shown[PLAYER].cards) > rules.GOAL and not drawn[DEALER] and answer:
            drawn[DEALER] = draws[DEALER]  # once the player is bust, the dealer's card is moot
        if drawn != draws:
            if not answer or sum(drawn.values()) == sum(draws.values()):
                suspects: tuple[Item, ...] = (Item.DEALING, Item.PROMPT, Item.ARRAYS)
            elif drawn[PLAYER] == draws[PLAYER]:
                suspects = (Item.LOOP, Item.DEALING) if drawn[DEALER] <= 0 else (Item.LOOP,)
            elif drawn[PLAYER] in (0, 1):
                suspects = (Item.PROMPT, Item.DEALING)
            else:
                suspects = (Item.DEALING,)
            raise self._fault(suspects, expected, _describe(drawn))
        for owner, before in self._hands.items():
            if Counter(before.cards) - Counter(shown[owner].cards):
                was, now = (" ".join(map(str, hand.cards)) for hand in (before, shown[owner]))
                raise self._fault(
                    (Item.ARRAYS,), f"the {owner} keeps {was}", f"the hand becomes {now}"
                )
        if extra := Counter(shown[PLAYER].cards + shown[DEALER].cards) - Counter(rules.DECK):
            suspects = (Item.DEALING, Item.SHUFFLE, Item.ARRAYS)
            raise self._fault(
                suspects,
                "each card of the deck is dealt at most once",
                f"there is a {min(extra)} too many",
            )
        if answer:
            self.proven |= {Item.DEALING, Item.ARRAYS, Item.LOOP, *[Item.PROMPT] * (answer == HIT)}

    def _asked(self) -> str:
        expected = f"{self._state()}, the player is asked to hit or stand"
        if self._is_over:
            self._require_health(expected)
            ending = read_ending(self._screen.after)
            stood = self.game.answers[-1:] not in ([], [HIT])
            if ending is None:
                suspects: tuple[Item, ...] = (Item.LOOP, Item.CHECK, Item.PROMPT)
            elif stood:
                suspects = (Item.LOOP, Item.CHECK)
            else:
                suspects = (Item.CHECK,) if not self.game.answers else (Item.CHECK, Item.LOOP)
            raise self._fault(
                suspects,
                expected,
                f"the game ends in {ending.value}" if ending else "the game ends",
            )
        if not re.search("[a-z?]", self._screen.after):
            self._fault((Item.PROMPT,), expected, "it waits for input without asking")
        return self.game.answers[self._turn]

    def _finish(self, ending: Ending, item: Item) -> None:
        standing = ", both standing" if item is Item.CLOSEST else ""
        expected = f"{self._state()}{standing}, the game ends in {ending.value}"
        said = read_ending(self._screen.after, hints=self._is_over)
        if not self._is_over and said is None:
            suspects = (
                (Item.CHECK,) if item is Item.CHECK else (Item.LOOP, Item.PROMPT, Item.CLOSEST)
            )
            raise self._fault(suspects, expected, "play goes on")
        if item is Item.CLOSEST and self._has_drawn():
            self._see({PLAYER: 0, DEALER: 0}, rules.STAND)
        if said is not None and said is not ending:
            raise self._fault((item,), expected, f"it announces {said.value}", (ending, said))
        self.proven |= {item} if said else set()
        self.announced = said
        self._require_health(expected)
        self.proven.add(Item.CRASH)
        words = " ".join(self._screen.after.split())[:80]
        if not self._is_over:
            self._fault(
                (Item.MESSAGE, Item.LOOP),
                "the program exits after its result",
                "it asks for more input",
            )
        elif said is None and re.search("[a-z]", words):
            self.unclear[item] = self.unclear[Item.MESSAGE] = (
                f"{expected}, and it is not clear that {words!r} says so"
            )
        elif said is None:
            self._fault((Item.MESSAGE,), expected, "no result is printed")
        elif self.game.result.service != _EXIT:
            self._fault((Item.MESSAGE,), "it exits by syscall 10", "it ends in another way")
        else:
            self.proven.add(Item.MESSAGE)

    def _has_drawn(self) -> bool:
        return any(
            hands and len(hands[-1].cards) != len(self._hands[owner].cards)
            for owner, hands in self._screen.hands.items()
        )


def _describe(draws: dict[str, int]) -> str:
    words = {0: "no card", 1: "one card"}
    return " and ".join(
        f"the {owner} gets {words.get(n, f'{n} cards')}" for owner, n in draws.items()
    )
