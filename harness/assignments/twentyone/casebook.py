"""All the games that a submission is put through, and which item each fault is charged to."""

from collections.abc import Iterable

from harness.assignments.twentyone.judge import Fault, Game, Verdict, judge
from harness.assignments.twentyone.reading import PLAYER, read_screen
from harness.assignments.twentyone.rules import Item
from harness.assignments.twentyone.shuffle import judge_shuffle
from harness.assignments.twentyone.table import Case, Table, stand_at
from harness.testing.results import excerpt

CASES = (
    # The handout's three games.
    Case((1, 4, 11, 3, 1), (10, 4, 6), "1110"),
    Case((4, 6, 5, 9), (4, 6, 10), "11"),
    Case((3, 5, 2, 8), (1, 4, 2, 10), "110"),
    # Decided before the first question.
    Case((10, 11), (9, 8)),
    Case((11, 10), (10, 11)),
    Case((11, 11), (10, 7)),
    Case((10, 9), (11, 11)),
    Case((11, 11), (11, 11)),
    Case((10, 11), (11, 11)),
    Case((11, 11), (10, 11)),
    # A dealer on 21 plays on.
    Case((10, 9), (11, 10), "0"),
    Case((10, 5, 6), (11, 10), "1"),
    Case((5, 4, 3), (10, 5, 6), "10"),
    Case((10, 8), (10, 6, 5), "00"),
    # Both stand, at each edge.
    Case((10, 10), (10, 9), "0"),
    Case((10, 8), (10, 7), "0"),
    Case((9, 8), (10, 7), "0"),
    Case((10, 10), (11, 9), "0"),
    Case((10, 6), (10, 7), "0"),
    Case((10, 9), (10, 10), "0"),
    Case((1, 3), (9, 9), "0"),
    # Hits, up to each edge.
    Case((10, 7, 4), (10, 8), "1"),
    Case((10, 7, 5), (10, 7), "1"),
    Case((10, 7, 3), (10, 7), "10"),
    Case((10, 6, 9), (10, 6, 10), "1"),
    Case((10, 6, 5), (10, 6, 9), "1"),
    Case((10, 6, 5), (10, 4, 7), "1"),
    Case((4, 5, 6), (10, 6, 6), "1"),
    # The dealer draws one card at a time, and a player who stood may hit.
    Case((10, 9), (10, 6, 1), "00"),
    Case((10, 9), (10, 6, 6), "0"),
    Case((10, 8), (2, 3, 4, 9), "000"),
    Case((10, 2, 7), (2, 3, 5, 8), "010"),
    # The longest hands that the handout promises.
    Case((1, 1, 1, 2, 2, 2, 3, 3, 4), (10, 8), "11111110"),
    Case((10, 9), (1, 1, 1, 2, 2, 2, 3, 3, 3), "00000000"),
)

_STANDING_TOTALS = (17, 21, 0, 19, 13)
_SEEDS_IF_RIGGED, _SEEDS_OTHERWISE, _SEEDS_FOR_EXAMPLES = 30, 1500, 2500
_MAX_HANGS = 6
_MAX_CRASHES = 40  # each costs a new process and an explanation


class Casebook:
    """`charged` has the best example of each item's fault; `unclear` what a person must look at."""

    def __init__(self, table: Table, convention_is_broken: bool) -> None:
        self._table = table
        self._faults: list[Fault] = []
        self._verdicts: list[Verdict] = []
        self._openings: set[tuple[int, ...]] = set()
        self._crashes = 0
        self.proven: set[Item] = set()
        self.unclear: dict[Item, str] = {}
        self.charged: dict[Item, str] = {}

        is_rigged = table.learn_to_rig()
        self._play(table.play_case(case) for case in CASES if is_rigged)
        seeds = _SEEDS_IF_RIGGED if is_rigged else _SEEDS_OTHERWISE
        self._play(map(self._seeded, range(1, seeds + 1)))
        self._grade_shuffle()
        already = {*self.charged, *[Item.CONVENTION] * convention_is_broken}
        blame = self._assign(already)
        self._find_plain_examples(blame, range(seeds + 1, _SEEDS_FOR_EXAMPLES))
        self.charged |= {item: _report(fault) for item, fault in blame.items()}

    def _seeded(self, seed: int) -> Game:
        game = self._table.play(seed, stand_at(_STANDING_TOTALS[seed % len(_STANDING_TOTALS)]))
        self._openings.update(hand.cards for hand in read_screen(game.screens[0]).hands[PLAYER][:1])
        return game

    def _play(self, games: Iterable[Game]) -> None:
        for game in games:
            verdict = judge(game)
            self._verdicts.append(verdict)
            self._faults += verdict.faults
            self.proven |= verdict.proven
            for item, why in verdict.unclear.items():
                self.unclear.setdefault(item, f"{why}\n{_evidence(game)}")
            if self._is_exhausted(game):
                return

    def _is_exhausted(self, game: Game) -> bool:
        self._crashes += bool(game.result.stderr)
        return self._table.hangs >= _MAX_HANGS or self._crashes >= _MAX_CRASHES

    def _grade_shuffle(self) -> None:
        complaint = judge_shuffle(self._table)
        first, second = (self._table.play(seed, stand_at(0)) for seed in (1, 2))
        if complaint:
            text = (
                f"expected: {complaint.expected}\nactual:   {complaint.actual}\n{_evidence(first)}"
            )
            (self.charged if complaint.is_certain else self.unclear)[Item.SHUFFLE] = text
        if (
            Item.SHUFFLE not in self.charged
            and len(self._openings) == 1
            and first.screens == second.screens
        ):
            text = "expected: new cards in every game\nactual:   the same, as from a fixed seed"
            self.charged[Item.SHUFFLE] = f"{text}\n{_evidence(first)}"
        self.proven.add(Item.SHUFFLE)

    def _assign(self, already: set[Item]) -> dict[Item, Fault]:
        """Charge the unambiguous faults first. One that a charged item explains costs no more."""
        blame: dict[Item, Fault] = {}
        for fault in sorted(map(self._sharpen, self._faults), key=lambda each: len(each.suspects)):
            if already.isdisjoint(fault.suspects) and blame.keys().isdisjoint(fault.suspects):
                blame[fault.suspects[0]] = fault
        return blame

    def _sharpen(self, fault: Fault) -> Fault:
        """A result that is never named rightly, however it comes about, is a wrong message."""
        if fault.swap is None or any(each.announced is fault.swap[0] for each in self._verdicts):
            return fault
        deciders = {each.suspects[-1] for each in self._faults if each.swap == fault.swap}
        return fault._replace(suspects=(Item.MESSAGE,)) if len(deciders) > 1 else fault

    def _find_plain_examples(self, blame: dict[Item, Fault], seeds: range) -> None:
        """A game that needs only a seed is easier to replay than a rigged one."""

        def consider(faults: Iterable[Fault]) -> None:
            for fault in map(self._sharpen, faults):
                for item, old in blame.items():
                    if old.game.dealt and not fault.game.dealt and fault.suspects == old.suspects:
                        blame[item] = fault

        consider(self._faults)
        for seed in seeds if len(self._openings) > 1 else ():
            if not any(each.game.dealt for each in blame.values()):
                return
            game = self._seeded(seed)
            consider(judge(game).faults)
            if self._is_exhausted(game):
                return


def _report(fault: Fault) -> str:
    return f"expected: {fault.expected}\nactual:   {fault.actual}\n{_evidence(fault.game)}"


def _evidence(game: Game) -> str:
    typed = zip(game.screens, [*game.answers[:12]], strict=False)
    rest = game.screens[-1] if len(game.answers) <= 12 else ""
    transcript = "".join(f"{screen}{answer}\n" for screen, answer in typed) + rest
    parts = (
        excerpt("the game", transcript),
        game.result.stderr[-2000:].rstrip(),
        f"replay it: {game.command}",
    )
    return "\n".join(filter(None, parts))
