"""Many seeded games on all cores, grouped by their last lines."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.assignments.twentyone.reading import player_hand
from harness.assignments.twentyone.rules import HIT, STAND
from harness.build.image import load_image
from harness.diagnostics import Diagnostic
from harness.parallel import cores, in_parallel
from harness.run.launch import Outcome, Reason, Setup
from harness.run.replay import Replayer, Round

CRASHED, HUNG, SILENT, OTHER = "(crashed)", "(did not end)", "(no output)", "(other)"
MAX_HANGS = 5  # each costs a whole time limit
_MAX_LINES = 5000  # kinds of last line that are counted apart
_MAX_LINE = 200
_MAX_BATCH = 5000
_MAX_QUESTIONS = 100


class Plan(NamedTuple):
    """Without `stdin`, whatever asks about a hand of cards is played as Twenty-one."""

    setup: Setup
    games: int
    stdin: bytes | None
    stand_at: int
    timeout: float


class Failure(NamedTuple):
    seed: int
    status: int
    answers: list[str]
    diagnostics: list[Diagnostic]


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    first_failure: Failure | None = None

    @property
    def games(self) -> int:
        return self.outcomes.total()

    def count(self, line: str, times: int = 1) -> None:
        """A line that first appears so late is too rare to be among the commonest."""
        has_room = (
            line in self.outcomes or len(self.outcomes) < _MAX_LINES or line in (CRASHED, HUNG)
        )
        self.outcomes[line if has_room else OTHER] += times


def simulate(plan: Plan, progress: Callable[[int], object]) -> Tally:
    """Seeds 1 to `games`, or up to the batch in which too many have hung."""
    load_image(plan.setup.executable)  # once, before the workers are forked
    size = min(max(plan.games // (4 * cores()), 50), _MAX_BATCH)
    batches = (
        range(start, min(start + size, plan.games + 1)) for start in range(1, plan.games + 1, size)
    )
    total, finished = Tally(), dict[int, Tally]()
    with contextlib.closing(in_parallel(functools.partial(_play, plan), batches)) as results:
        for seeds, tally in results:
            if isinstance(tally, Exception):
                raise tally
            progress(tally.games)
            finished[seeds.start] = tally
            while following := finished.pop(total.games + 1, None):  # in order, so that it repeats
                for line, times in following.outcomes.items():
                    total.count(line, times)
                total.first_failure = total.first_failure or following.first_failure
                if total.outcomes[HUNG] >= MAX_HANGS:
                    return total
    return total


class _Player:
    """Hits below a total. `cut` is where the output stood at the last question."""

    def __init__(self, stand_at: int) -> None:
        self._stand_at = stand_at
        self.cut = 0
        self.answers: list[str] = []

    def __call__(self, output: bytes) -> bytes | None:
        hand = player_hand(output[self.cut :].decode(errors="replace"))
        if (hand is None and not self.answers) or len(self.answers) == _MAX_QUESTIONS:
            return None
        self.cut = len(output)
        self.answers.append(HIT if hand and sum(hand.cards) < self._stand_at else STAND)
        return f"{self.answers[-1]}\n".encode()


def _play(plan: Plan, seeds: range) -> Tally:
    tally = Tally()
    with contextlib.closing(Replayer(plan.setup)) as replayer:
        for seed in seeds:
            player = _Player(plan.stand_at)
            stdin = player if plan.stdin is None else plan.stdin
            outcome = replayer.run(Round(seed, stdin=stdin, sleeps=False), plan.timeout)
            if outcome.reason is Reason.EXIT:
                tally.count(_last_line(replayer.session.streams.stdout, player.cut))
                continue
            tally.count(CRASHED if outcome.reason is Reason.CRASH else HUNG)
            tally.first_failure = tally.first_failure or _failure(seed, outcome, player, replayer)
            if tally.outcomes[HUNG] == MAX_HANGS:
                break
    return tally


def _last_line(output: bytearray, cut: int) -> str:
    """A typed answer would have ended the prompt's line, so the last line starts after it."""
    line = (output[cut:].strip() or output.strip()).rpartition(b"\n")[2].strip()
    return line[:_MAX_LINE].decode(errors="replace") or SILENT


def _failure(seed: int, outcome: Outcome, player: _Player, replayer: Replayer) -> Failure:
    from harness.analysis.crash import explain

    return Failure(seed, outcome.status, player.answers, explain(outcome, replayer.session.child))
