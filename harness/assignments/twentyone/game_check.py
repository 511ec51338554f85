"""The check of one game, from the cards that it shows.

Each step is judged from what the program showed before it, so one fault does not make the later
steps wrong. A fault names every item that could be to blame; blame.py settles which is charged.
"""

import contextlib
import re
from collections import Counter

from harness.assignments.evidence import has_failed, has_hung
from harness.assignments.twentyone import rules
from harness.assignments.twentyone.endings import read_ending, stated_endings
from harness.assignments.twentyone.reading import (
    DEALER,
    MAX_TEXT,
    PLAYER,
    Hand,
    Screen,
    plain,
    read_screens,
)
from harness.assignments.twentyone.record import Closing, Fault, Game, Verdict
from harness.assignments.twentyone.rules import HIT, STAND, Ending, Item
from harness.assignments.twentyone.suspects import (
    CONVENTION_CODES,
    LONG_HAND,
    Counts,
    Suspects,
    for_an_early_end,
    for_an_unseen_end,
    for_extra_cards,
    for_wrong_draws,
)

_EXIT_SERVICE = 10
_OFTEN_QUOTED = (0, 1, 16, 17, 21, 52)  # in banners and prompts
_CARD_AS_TEXT = re.compile(r"[\x01-\x06]")
_DECISIONS = {Item.LOOP, Item.CHECK, Item.CLOSEST}


class _Stop(Exception):  # noqa: N818
    """Nothing later in the game can be judged."""


def judge(game: Game, screens: list[Screen] | None = None) -> Verdict:
    referee = _GameChecker(game, screens or read_screens(game.screens))
    with contextlib.suppress(_Stop):
        referee.follow()
    if game.answers or not has_failed(game.result):
        referee.verdict.proven.add(Item.CRASH)
    return referee.verdict


class _GameChecker:
    def __init__(self, game: Game, screens: list[Screen]) -> None:
        self.verdict = Verdict(game)
        self._game, self._screens = game, screens
        self._hands = {PLAYER: Hand(()), DEALER: Hand(())}
        self._held = {PLAYER: 0, DEALER: 0}  # more than is shown, if the display drops cards
        self._turn = self._longest = 0
        self._is_guessing = False  # at a hand that is not shown
        self._has_wrong_total = False
        self._earlier_suspects: Suspects = ()  # what may explain any further fault in this round

    def follow(self) -> None:
        self._check_deal({PLAYER: 2, DEALER: 2}, "")
        while True:
            player, dealer = self.verdict.totals = self._totals()
            if ending := rules.forced_ending(player, dealer):
                return self._finish(ending, Item.CHECK)
            answer = self._asked()
            self._turn += 1
            self._earlier_suspects = (Item.SHOW, Item.PROMPT) if self._is_guessing else ()
            dealer_draws = dealer < rules.DEALER_STANDS
            if answer == STAND and not dealer_draws:
                return self._finish(rules.compared_ending(player, dealer), Item.CLOSEST)
            self._check_deal({PLAYER: int(answer == HIT), DEALER: int(dealer_draws)}, answer)

    # The state of the game

    @property
    def _screen(self) -> Screen:
        return self._screens[self._turn]

    @property
    def _is_over(self) -> bool:
        return self._turn == len(self._game.answers)

    def _totals(self) -> tuple[int, int]:
        """The totals as shown, so that a wrong total is not charged again for what follows."""
        player, dealer = (
            sum(hand.cards) if hand.total is None else hand.total for hand in self._hands.values()
        )
        return player, dealer

    def _state(self) -> str:
        return "with the player on {} and the dealer on {}".format(*self._totals())

    def _closing_words(self) -> str:
        """The result follows the hands, unless they are shown again after it."""
        screen = self._screen
        if not read_ending(screen.after):
            earlier = plain(self._game.screens[self._turn]) if self._turn else screen.between
            if read_ending(earlier, hints=False):
                return earlier
        return screen.after

    def _fault(
        self,
        suspects: Suspects,
        expected: str,
        actual: str,
        swap: tuple[Ending, Ending] | None = None,
    ) -> _Stop:
        if self._has_wrong_total and suspects[0] in _DECISIONS:
            suspects = (*suspects, Item.TOTALS)
        if self._is_guessing and suspects[0] in _DECISIONS and Item.SHOW not in suspects:
            self.verdict.unclear[suspects[0]] = (
                f"if the hands that it does not show are dealt as the handout says, then "
                f"{expected}; but {actual}"
            )
            return _Stop()
        if suspects[0] not in (Item.SHOW, Item.TOTALS):
            suspects = (*suspects, *self._earlier_suspects)
        is_long = self._longest >= LONG_HAND
        if is_long and Item.ARRAYS not in suspects:
            suspects = (Item.ARRAYS, *suspects)
        self.verdict.faults.append(Fault(suspects, expected, actual, self._game, swap, is_long))
        return _Stop()

    def _check_exited(self, expected: str) -> None:
        """If the game is over, it must at least have exited."""
        result = self._game.result
        if not self._is_over or not has_failed(result):
            return
        suspects: Suspects = (Item.LOOP,) if has_hung(result) else (Item.CRASH,)
        if not self._held[PLAYER]:
            suspects = (*suspects, Item.SHUFFLE)
        elif stated_endings(self._screen.after):
            suspects = (Item.MESSAGE, *suspects)
        if any(each.code in CONVENTION_CODES for each in result.diagnostics):
            suspects = (*suspects, Item.CONVENTION)
        raise self._fault(suspects, expected, "it never ends" if has_hung(result) else "it crashes")

    # Showing and dealing

    def _check_deal(self, draws: Counts, answer: str) -> None:
        """The hands must be shown again, with `draws` more cards."""
        step = f"after a {'hit' if answer == HIT else 'stand'}, {self._state()}"
        expected = f"{step if answer else 'at the start'}, {_describe(draws)}"
        wanted = {owner: self._held[owner] + draws[owner] for owner in draws}
        self._longest = max(wanted.values())
        if self._longest > rules.PROMISED_HAND:
            raise _Stop
        screen = self._screen
        if _CARD_AS_TEXT.search(self._game.screens[self._turn]) and self._longest >= LONG_HAND:
            if not _CARD_AS_TEXT.search(self._game.screens[0]):
                raise self._fault((Item.ARRAYS, Item.SHOW), expected, "a card overwrites its text")
        shown = screen.partial_hands | {
            owner: each[-1] for owner, each in screen.hands.items() if each
        }
        if answer == STAND and self._is_over and self._hands[DEALER].cards:
            shown = {owner: hand for owner, hand in shown.items() if hand.cards}  # no closing score
        if len(shown) < len(draws):
            self._check_exited(expected)
            shown |= self._fill_in(shown, wanted, expected, answer)
        elif any(hand.total is None for hand in shown.values()):
            self._fault((Item.SHOW,), "each hand is shown with its total", "a total is missing")
        else:
            self.verdict.proven.add(Item.SHOW)
        held = {owner: self._count(owner, hand, wanted[owner]) for owner, hand in shown.items()}
        self._check_kept(shown)
        self._check_draws(shown, held, draws, expected, answer)
        self._check_supply(shown[PLAYER].cards, shown[DEALER].cards)
        self._hands, self._held = {owner: shown[owner] for owner in draws}, held
        self._check_totals()
        self.verdict.proven |= {Item.DEALING, Item.ARRAYS, Item.TOTALS}
        if answer:
            self.verdict.proven.add(Item.LOOP)

    def _fill_in(
        self, shown: dict[str, Hand], wanted: Counts, expected: str, answer: str
    ) -> dict[str, Hand]:
        """A hand is missing. If we rigged the deck, we know it anyway."""
        missing = [owner for owner in wanted if owner not in shown]
        dealt = self._game.dealt or {}
        known = {owner: Hand(cards[: wanted[owner]]) for owner, cards in dealt.items()}
        has_ended = self._is_over and (answer or stated_endings(self._screen.after))
        is_unread = _has_unread_numbers(self._game.screens[self._turn], shown)
        if not shown and has_ended and not (is_unread and (self._is_guessing or not answer)):
            player, dealer = (it.at_most(wanted[who]) for who, it in (self._hands | known).items())
            suspects = for_an_unseen_end((player, dealer), answer, read_ending(self._screen.after))
            stop = self._fault(suspects, expected, "the game ends without showing those hands")
            if suspects[0] is not Item.CHECK:
                raise stop
        elif answer and not shown and _is_a_refusal(self._screen.after):
            raise self._fault((Item.PROMPT,), expected, "it does not accept the answer")
        elif is_unread:
            self.verdict.unclear[Item.SHOW] = "the hands could not be made out in what it prints"
        elif sum(len(hand.cards) for hand in shown.values()) == sum(wanted.values()):
            raise self._fault((Item.DEALING,), expected, "one hand has all the cards")
        else:
            absent = f"the {missing[0]}'s is not" if shown else "neither is"
            suspects = (Item.PROMPT, Item.SHOW) if answer == HIT and not shown else (Item.SHOW,)
            self._fault(suspects, "both hands are shown in every round", absent)
        if not known or any(len(known[owner].cards) < wanted[owner] for owner in missing):
            raise _Stop
        self._is_guessing = True
        return {owner: known[owner] for owner in missing}

    def _count(self, owner: str, hand: Hand, wanted: int) -> int:
        """How many cards a hand holds. Its total reveals any that are not shown."""
        if hand.total is None:
            return len(hand.cards)
        before = self._hands[owner].total
        has_grown = wanted == self._held[owner] or before is None or hand.total > before
        if len(hand.cards) < wanted and has_grown and hand.total > sum(hand.cards):
            expected = f"all {wanted} of the {owner}'s cards are shown"
            self._fault((Item.SHOW,), expected, f"it shows {len(hand.cards)}")
            return wanted
        return len(hand.cards)

    def _check_draws(
        self, shown: dict[str, Hand], held: Counts, draws: Counts, expected: str, answer: str
    ) -> None:
        drawn = {owner: held[owner] - self._held[owner] for owner in draws}
        if answer and sum(shown[PLAYER].cards) > rules.GOAL and not drawn[DEALER]:
            drawn[DEALER] = draws[DEALER]  # once the player is bust, the dealer's card is moot
        if drawn == draws:
            return
        earlier = self._screen.hands[PLAYER][:-1]
        if not answer and any(len(hand.cards) == draws[PLAYER] for hand in earlier):
            expected = "after the opening hands, it waits for a hit or a stand"
            self._fault((Item.PROMPT, Item.LOOP), expected, "it plays on by itself")
        else:
            suspects = for_wrong_draws(draws, drawn, answer)
            self._fault(suspects, expected, _describe(drawn))
            self._earlier_suspects = suspects

    def _check_kept(self, shown: dict[str, Hand]) -> None:
        for owner, before in self._hands.items():
            if Counter(before.cards) - Counter(shown[owner].cards):
                expected = f"the {owner} keeps {before}"
                raise self._fault((Item.ARRAYS,), expected, f"it becomes {shown[owner]}")

    def _check_supply(self, player: tuple[int, ...], dealer: tuple[int, ...]) -> None:
        if extra := Counter(player + dealer) - self._game.supply:
            card = min(extra)
            actual = f"one {card} too many" if card in rules.DECK else f"a {card}, which is no card"
            suspects = for_extra_cards(player, dealer)
            self._fault(suspects, "no card is dealt twice", f"there is {actual}")

    def _check_totals(self) -> None:
        for owner, hand in self._hands.items():
            if len(hand.cards) == self._held[owner] and hand.total not in (None, sum(hand.cards)):
                expected = f"the {owner}'s {hand} make {sum(hand.cards)}"
                self._fault((Item.TOTALS,), expected, f"it shows {hand.total}")
                self._has_wrong_total = True

    # Asking and ending

    def _asked(self) -> str:
        expected = f"{self._state()}, the player is asked to hit or stand"
        if self._is_over:
            self._check_exited(expected)
            ending = read_ending(self._closing_words())
            suspects = for_an_early_end(self._totals(), self._game.answers, ending)
            actual = f"the game ends in {ending.value}" if ending else "the game ends"
            raise self._fault(suspects, expected, actual)
        if not re.search("[a-z?]", self._screen.after):
            self._fault((Item.PROMPT,), expected, "it waits for input without asking")
        self.verdict.proven.add(Item.PROMPT)
        return self._game.answers[self._turn]

    def _finish(self, ending: Ending, decider: Item) -> None:
        standing = ", both standing" if decider is Item.CLOSEST else ""
        expected = f"{self._state()}{standing}, the game ends in {ending.value}"
        if decider is Item.CLOSEST and self._has_drawn():
            self._check_deal({PLAYER: 0, DEALER: 0}, STAND)
            raise _Stop
        words = self._closing_words()
        stated = stated_endings(words)
        said = stated[0] if stated else read_ending(words, hints=self._is_over)
        if said is None and not self._is_over:
            blamed = (Item.CHECK,) if decider is Item.CHECK else (Item.LOOP, Item.PROMPT, decider)
            raise self._fault(blamed, expected, "play goes on")
        if said and said is not ending:
            raise self._fault((decider,), expected, f"it announces {said.value}", (ending, said))
        if said:
            self.verdict.proven |= {decider, Item.LOOP}
        self._check_exited(expected)
        if not self._is_over:
            expected = "the program exits after its result"
            raise self._fault((Item.MESSAGE, Item.LOOP), expected, "it asks for more input")
        if len(stated) > 1:
            self._fault((Item.MESSAGE, decider), expected, f"it also announces {stated[1].value}")
        if self._game.result.service != _EXIT_SERVICE:
            self._fault((Item.MESSAGE,), "it exits by syscall 10", "it ends in another way")
        lines = (" ".join(re.findall(r"[^\W\d_]+", line)) for line in words.splitlines())
        closing = Closing(ending, decider, frozenset(filter(None, lines)), bool(said), expected)
        self.verdict.closing = closing
        self.verdict.proven |= {Item.MESSAGE, Item.LOOP}

    def _has_drawn(self) -> bool:
        return any(
            hands and len(hands[-1].cards) != len(self._hands[owner].cards)
            for owner, hands in self._screen.hands.items()
        )


def _is_a_refusal(text: str) -> bool:
    return not text.strip() or bool(re.search("invalid|not valid|try again|not an option", text))


def _has_unread_numbers(text: str, shown: dict[str, Hand]) -> bool:
    """Whether the missing hand may be there in a form that we cannot read."""
    numbers = Counter(int(each) for each in re.findall(r"\d{1,12}", text[-MAX_TEXT:]))
    for cards, total in shown.values():
        numbers -= Counter(cards if total is None else (*cards, total))
    return sum(times for each, times in numbers.items() if each not in _OFTEN_QUOTED) > 1


def _describe(draws: Counts) -> str:
    words = {0: "no card", 1: "one card"}
    return " and ".join(
        f"the {owner} gets {words.get(n, f'{n} cards')}" for owner, n in draws.items()
    )
