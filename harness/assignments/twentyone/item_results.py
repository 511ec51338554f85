"""All the games that a submission is put through, and what they show about each item."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from harness.assignments.evidence import contrast
from harness.assignments.twentyone import blame, rules
from harness.assignments.twentyone.cases import CASES
from harness.assignments.twentyone.game_check import judge
from harness.assignments.twentyone.reading import DEALER, PLAYER, read_screens
from harness.assignments.twentyone.record import Fault, Game, Verdict
from harness.assignments.twentyone.rigging import OWNERS, DealOrder, Rig, opening_orders
from harness.assignments.twentyone.rules import GOAL, HIT, STAND, Item
from harness.assignments.twentyone.shuffle import Complaint, Shuffle
from harness.assignments.twentyone.suspects import can_change_a_game
from harness.assignments.twentyone.table import Table, stand_at
from harness.check.findings import Finding

_STANDING_TOTALS = (17, 21, 0, 19, 13, 21)
_FEW_SEEDS, _SOME_SEEDS, _MANY_SEEDS = 30, 400, 2000
_RARE_CASES_WANTED = 2
_ENOUGH_TO_VARY = 6  # games; if so many open alike, the deal is fixed


class Casebook:
    """For each item, `charged` has the best example of its fault, `unclear` what a person must
    look at, and `unjudged` what could not be seen.
    """

    def __init__(self, table: Table, call_errors: Sequence[Finding]) -> None:
        self._table = table
        self._verdicts: list[Verdict] = []
        self._seeds = itertools.count(1)
        self.proven = {Item.SHUFFLE}
        self.unclear: dict[Item, str] = {}
        self.charged: dict[Item, str] = {}
        self.unjudged: dict[Item, str] = {}

        table.detect_prompts()
        shuffle = Shuffle(table)
        self._play_all()
        verdicts = blame.undo_mix_up(self._verdicts)
        blame.weigh_closing_words(verdicts)
        self._grade_shuffle(shuffle)
        self._grade_keys()
        already = {*self.charged, *([Item.CONVENTION] if call_errors else [])}
        for item, fault in blame.assign(blame.faults_of(verdicts), already).items():
            self.charged[item] = self._easiest_to_replay(fault, verdicts).show()
        for verdict in verdicts:
            self.proven |= verdict.proven
            for item in verdict.unclear.keys() - self.unclear.keys():
                self.unclear[item] = f"{verdict.unclear[item]}\n{verdict.game.show()}"
        bugs = [each for each in call_errors if can_change_a_game(each.diagnostic)]
        is_in_shuffle = any(each.function.body & shuffle.code for each in bugs)
        doubt = "this may be only a result of the broken calling convention"
        for item in [
            it for it in self.charged if bugs and (it is not Item.SHUFFLE or is_in_shuffle)
        ]:
            self.unclear[item] = f"{doubt}\n{self.charged.pop(item)}"
        if Item.DEALING in self.proven - self.charged.keys() - self.unclear.keys():
            self._grade_opening()

    def _play_all(self) -> None:
        rig = Rig.learn(self._table)
        self._table.timeouts.forget_failures()
        if rig:
            self._play([rig.play_distinct_cards()])
            self._play(map(rig.play, CASES if rig.is_calibrated else ()))
        self._play_seeds(_FEW_SEEDS)
        if (rig and rig.is_calibrated) or len(self._openings()) < 2 or not self._is_mostly_sound:
            return
        self._play_seeds(_SOME_SEEDS - _FEW_SEEDS)
        while len(self._verdicts) < _MANY_SEEDS and self._needs_rare_cases():
            self._play_seeds(_FEW_SEEDS)

    def _needs_rare_cases(self) -> bool:
        """The rarest case is that both sides have 21."""
        totals = Counter(each.totals for each in self._verdicts)
        return totals[GOAL, GOAL] < _RARE_CASES_WANTED and not self._is_exhausted

    @property
    def _is_mostly_sound(self) -> bool:
        """A program that deals wrongly in most games never reaches the rare cases."""
        misdeals = (
            any(Item.DEALING in fault.suspects for fault in each.faults) for each in self._verdicts
        )
        return sum(misdeals) < len(self._verdicts) / 2

    def _play_seeds(self, count: int) -> None:
        self._play(map(self._seeded, itertools.islice(self._seeds, count)))

    def _seeded(self, seed: int) -> Game:
        return self._table.play(seed, stand_at(_STANDING_TOTALS[seed % len(_STANDING_TOTALS)]))

    def _play(self, games: Iterable[Game]) -> None:
        for game in () if self._is_exhausted else games:
            self._verdicts.append(judge(game))
            if self._is_exhausted:
                return

    @property
    def _is_exhausted(self) -> bool:
        return self._table.timeouts.is_exhausted

    def _seeded_games(self) -> list[Game]:
        return [each.game for each in self._verdicts if not each.game.is_rigged][:_FEW_SEEDS]

    def _openings(self) -> set[tuple[int, ...]]:
        """The different deals that seeds have given, as far as they can be read."""
        screens = (read_screens(game.screens[:1])[0] for game in self._seeded_games())
        firsts = ((*each.hands[PLAYER][:1], *each.hands[DEALER][:1]) for each in screens)
        return {tuple(card for hand in hands for card in hand.cards) for hands in firsts if hands}

    def _grade_shuffle(self, shuffle: Shuffle) -> None:
        complaint, games, openings = shuffle.complaint, self._seeded_games(), self._openings()
        if not shuffle.is_seen:
            self.unjudged[Item.SHUFFLE] = "no deck was found, so only its bounds were judged"
        is_fixed = (
            len(games) >= _ENOUGH_TO_VARY
            and len(openings) == 1
            and {*min(openings)} <= {*rules.DECK}
        )
        if is_fixed and not (complaint and complaint.is_certain):
            actual = "every game opens with the same, as from a fixed seed or a late shuffle"
            complaint = Complaint("new cards in every game", actual)
        elif complaint and complaint.doubt_if_deals_vary and len(openings) > 1:
            complaint = Complaint(
                complaint.expected, complaint.doubt_if_deals_vary, is_certain=False
            )
        if complaint:
            game = games[0] if games else self._seeded(1)
            text = f"{contrast(complaint.expected, complaint.actual)}\n{game.show()}"
            (self.charged if complaint.is_certain else self.unclear)[Item.SHUFFLE] = text

    def _grade_opening(self) -> None:
        """Hands under each other's names would look like a deal that starts with the dealer."""
        found = set() if Item.SHOW in self.charged | self.unclear else opening_orders(self._table)
        if not found:
            self.unjudged[Item.DEALING] = "the order of the deal could not be seen"
        elif (right := DealOrder().opening) not in found:
            expected, actual = (", ".join(OWNERS[who] for who in it) for it in (right, min(found)))
            fault = Fault(
                (Item.DEALING,), f"the deal goes {expected}", f"it goes {actual}", self._seeded(1)
            )
            self.charged[Item.DEALING] = fault.show()

    def _grade_keys(self) -> None:
        """A prompt may offer other keys than the handout's. The games were played with those."""
        keys = self._table.offered_keys
        game = next((each.game for each in self._verdicts if each.game.answers), None)
        if game and keys and keys != (STAND, HIT):
            offer = "it offers {} for a stand and {} for a hit".format(*keys)
            text = f"{contrast('0 is a stand and 1 a hit', offer)}\n{game.show()}"
            (self.charged if keys == (HIT, STAND) else self.unclear)[Item.PROMPT] = text

    def _easiest_to_replay(self, fault: Fault, verdicts: Iterable[Verdict]) -> Fault:
        """A game that needs only a seed is easier to replay than a rigged one."""
        if not fault.game.is_rigged or len(self._openings()) < 2:
            return fault
        seeds = itertools.takewhile(
            lambda _: not self._is_exhausted, range(_FEW_SEEDS, _SOME_SEEDS)
        )
        more = (judge(self._seeded(seed)) for seed in seeds)
        for verdict in itertools.chain(verdicts, more):
            for other in () if verdict.game.is_rigged else verdict.faults:
                if (other.actual, other.swap) == (fault.actual, fault.swap):
                    if other.suspects == fault.suspects or fault.swap:
                        return other
        return fault
