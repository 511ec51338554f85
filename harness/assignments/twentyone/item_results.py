"""The result of each rubric item, from all the games that a submission plays."""

import itertools
from collections.abc import Iterable

from harness.assignments.deck_trace import SEEDS
from harness.assignments.decks import DECK_SIZE, Cards
from harness.assignments.evidence import convention_errors
from harness.assignments.twentyone import blame
from harness.assignments.twentyone.cases import CASES
from harness.assignments.twentyone.game_check import judge
from harness.assignments.twentyone.reading import DEALER, PLAYER, read_screens
from harness.assignments.twentyone.record import Fault, Game, Verdict
from harness.assignments.twentyone.rigging import OWNERS, DealOrder, Rig, opening_orders
from harness.assignments.twentyone.rules import GOAL, HIT, STAND, Item
from harness.assignments.twentyone.runner import GameRunner, stand_at
from harness.assignments.twentyone.shuffle import Complaint, shuffle_fault
from harness.assignments.twentyone.suspects import can_change_a_game
from harness.check.findings import Finding

_STANDING_TOTALS = (17, 21, 0, 19, 13, 21)
_FEW_SEEDS, _SOME_SEEDS, _MANY_SEEDS = 30, 400, 2000
_RARE_CASES_WANTED = 2
_GAMES_FOLLOWED = 6  # for each item, to see if they make a broken call
_DOUBT = "this may be only a result of"


class ItemResults:
    """For each item, `charged` has the best example of its fault, `unclear` what a person must
    look at, and `unjudged` what could not be seen.
    """

    def __init__(self, runner: GameRunner) -> None:
        self._runner, self._timeouts = runner, runner.timeouts
        self._verdicts: list[Verdict] = []
        self._seeded = map(self._play_seed, itertools.count(1))
        self.proven = {Item.SHUFFLE}
        self.unclear: dict[Item, str] = {}
        self.charged: dict[Item, str] = {}
        self.unjudged: dict[Item, str] = {}

        runner.detect_prompts()
        self._trace = runner.trace_deal(SEEDS[0], is_tagged=True, is_scripted=True)
        rig = Rig.learn(runner)
        self._play_all(rig)
        verdicts = blame.undo_mix_up(self._verdicts)
        blame.weigh_closing_words(verdicts)
        if complaint := shuffle_fault(runner, self._trace, self._openings()):
            self._note(Item.SHUFFLE, complaint, self._play_seed(1))
        self._grade_keys()
        faults, call_errors = blame.faults_of(verdicts), convention_errors(runner.image)
        already = {*self.charged, *([Item.CONVENTION] if call_errors else [])}
        is_in_bounds = all(bound <= DECK_SIZE for bound, _ in self._trace.draws)
        if rig and is_in_bounds and len({*self._openings()}) > 1:
            already.discard(Item.SHUFFLE)  # it only reorders the cards, so it explains no game
        for item, fault in blame.assign(faults, already).items():
            self.charged[item] = self._easiest_to_replay(fault, faults).show()
        for verdict in verdicts:
            self.proven |= verdict.proven
            for item in verdict.unclear.keys() - self.unclear.keys():
                self.unclear[item] = f"{verdict.unclear[item]}\n{verdict.game.show()}"
        bugs = [each for each in call_errors if can_change_a_game(each)]
        for item in [it for it in self.charged if self._may_follow_from(bugs, it, faults)]:
            self.unclear[item] = f"{_DOUBT} the broken calling convention\n{self.charged.pop(item)}"
        if complaint and complaint.has_gaps:
            for item in self.charged.keys() - {Item.SHUFFLE}:
                self.unclear[item] = f"{_DOUBT} the gaps in its deck\n{self.charged.pop(item)}"
        if Item.DEALING in self.proven - self.charged.keys() - self.unclear.keys():
            self._grade_opening()

    def _note(self, item: Item, complaint: Complaint, game: Game) -> None:
        fault = Fault((item,), complaint.expected, complaint.actual, game)
        (self.charged if complaint.is_certain else self.unclear)[item] = fault.show()

    def _may_follow_from(self, bugs: list[Finding], item: Item, faults: list[Fault]) -> bool:
        """A broken call is not the cause of a fault in a game that never makes it."""
        code = {address for each in bugs for address in each.function.body}
        if item is Item.SHUFFLE or not code:
            return bool(code & self._trace.shuffler)
        games = (each.game for each in faults if each.suspects[0] is item)
        shortest = sorted(games, key=lambda each: len(each.answers))[:_GAMES_FOLLOWED]
        return all(self._runner.reaches(game, code) for game in shortest)

    def _play_all(self, rig: Rig | None) -> None:
        self._timeouts.forget_failures()
        if rig:
            self._play([rig.play_distinct_cards()])
            self._play(map(rig.play, CASES if rig.is_calibrated else ()))
        self._play(itertools.islice(self._seeded, _FEW_SEEDS))
        if (rig and rig.is_calibrated) or len({*self._openings()}) < 2 or self._mostly_misdeals():
            return
        self._play(itertools.islice(self._seeded, _SOME_SEEDS - _FEW_SEEDS))
        while len(self._verdicts) < _MANY_SEEDS and self._needs_rare_cases():
            self._play(itertools.islice(self._seeded, _FEW_SEEDS))

    def _needs_rare_cases(self) -> bool:
        """The rarest case is that both sides have 21."""
        seen = sum(each.totals == (GOAL, GOAL) for each in self._verdicts)
        return seen < _RARE_CASES_WANTED and not self._timeouts.is_exhausted

    def _mostly_misdeals(self) -> bool:
        """A program that deals wrongly in most games never reaches the rare cases."""
        games = self._verdicts
        misdeals = [any(Item.DEALING in it.suspects for it in each.faults) for each in games]
        return sum(misdeals) >= len(games) / 2

    def _play_seed(self, seed: int) -> Game:
        return self._runner.play(seed, stand_at(_STANDING_TOTALS[seed % len(_STANDING_TOTALS)]))

    def _play(self, games: Iterable[Game]) -> None:
        self._verdicts += map(judge, self._timeouts.until_exhausted(games))

    def _openings(self) -> list[Cards]:
        """The deal of each seeded game, as far as it can be read."""
        games = (each.game for each in self._verdicts if not each.game.is_rigged)
        screens = (read_screens(game.screens[:1])[0] for game in games)
        firsts = ((*each.hands[PLAYER][:1], *each.hands[DEALER][:1]) for each in screens)
        return [tuple(card for hand in hands for card in hand.cards) for hands in firsts if hands]

    def _grade_opening(self) -> None:
        """Hands under each other's names would look like a deal that starts with the dealer."""
        orders = [] if Item.SHOW in self.charged | self.unclear else opening_orders(self._runner)
        found = {each.opening for each in orders}
        if not found:
            self.unjudged[Item.DEALING] = "the order of the deal could not be seen"
        elif (stride := min(each.stride for each in orders)) > 1:
            actual = f"it moves on by {stride} cards for each that it deals"
            self._note(Item.DEALING, Complaint("no card is skipped", actual), self._play_seed(1))
        elif (right := DealOrder().opening) not in found:
            expected, actual = (", ".join(OWNERS[who] for who in it) for it in (right, min(found)))
            complaint = Complaint(f"the deal goes {expected}", f"it goes {actual}")
            self._note(Item.DEALING, complaint, self._play_seed(1))

    def _grade_keys(self) -> None:
        """A prompt may offer other keys than the handout's. The games were played with those."""
        keys = self._runner.offered_keys
        game = next((each.game for each in self._verdicts if each.game.answers), None)
        if game and keys and keys != (STAND, HIT):
            offer = "it offers {} for a stand and {} for a hit".format(*keys)
            complaint = Complaint("0 is a stand and 1 a hit", offer, keys == (HIT, STAND))
            self._note(Item.PROMPT, complaint, game)

    def _easiest_to_replay(self, fault: Fault, faults: list[Fault]) -> Fault:
        """A game that needs only a seed is easier to replay than a rigged one."""
        if not fault.game.is_rigged or len({*self._openings()}) < 2:
            return fault
        games = self._timeouts.until_exhausted(map(self._play_seed, range(_FEW_SEEDS, _SOME_SEEDS)))
        for other in itertools.chain(faults, (it for game in games for it in judge(game).faults)):
            if (other.actual, other.swap) == (fault.actual, fault.swap):
                if (other.suspects == fault.suspects or fault.swap) and not other.game.is_rigged:
                    return other
        return fault
