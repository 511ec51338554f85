"""Many seeded games on all cores, grouped by their last lines."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.diagnostics import NEVER_STARTED, Diagnostic, Refusal
from harness.host.process import cores
from harness.host.workers import in_parallel
from harness.inferior.runner import Runner
from harness.run.inputs import Inputs, Responder
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable

CRASHED, HUNG, SILENT, OTHER = "(crashed)", "(did not end)", "(no output)", "(other)"
MISUSED = 1  # the status of a game with a memory error
MAX_HANGS = 5  # each costs a whole time limit
_MAX_LINES = 5000  # kinds of last line that are counted apart
_MAX_LINE = 200
_BATCHES_A_CORE, _MIN_BATCH, _MAX_BATCH = 4, 50, 5000


class Plan(NamedTuple):
    """`stdin` is every game's input, or makes a player for each.

    `check` gives the memory errors of a game that has ended well, or raises Refusal.
    """

    setup: Setup
    args: tuple[str, ...]
    games: int
    stdin: bytes | Callable[[], Responder]
    timeout: float
    explain: Callable[[Executable, Outcome], list[Diagnostic]]
    check: Callable[[Outcome], list[Diagnostic]] | None = None


class FailedGame(NamedTuple):
    seed: int
    status: int
    answers: list[bytes]
    diagnostics: list[Diagnostic]


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    first_failure: FailedGame | None = None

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
    size = min(max(plan.games // (_BATCHES_A_CORE * cores()), _MIN_BATCH), _MAX_BATCH)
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


class _Exchange:
    """What a player answered. `cut` is where the output stood at the last answer."""

    def __init__(self) -> None:
        self.answers: list[bytes] = []
        self.cut = 0

    def noting(self, player: Responder) -> Responder:
        def reply(output: bytes) -> bytes | None:
            if answer := player(output):
                self.answers.append(answer)
                self.cut = len(output)
            return answer

        return reply


def _play(plan: Plan, seeds: range) -> Tally:
    tally = Tally()
    with contextlib.closing(Runner(plan.setup)) as runner:
        for seed in seeds:
            exchange = _Exchange()
            stdin = exchange.noting(plan.stdin()) if callable(plan.stdin) else plan.stdin
            outcome = runner.run(Inputs(seed, stdin, plan.args, sleeps=False), plan.timeout)
            if outcome.reason is Reason.EXIT:
                tally.count(_last_line(runner.inferior.streams.stdout, exchange.cut))
                if tally.first_failure is None:
                    tally.first_failure = _checked(plan, outcome, seed, exchange.answers)
                continue
            tally.count(CRASHED if outcome.reason is Reason.CRASH else HUNG)
            if tally.first_failure is None:
                diagnostics = plan.explain(runner.inferior.image.executable, outcome)
                tally.first_failure = FailedGame(
                    seed, outcome.status, exchange.answers, diagnostics
                )
            if tally.outcomes[HUNG] == MAX_HANGS:
                break
    return tally


def _checked(plan: Plan, outcome: Outcome, seed: int, answers: list[bytes]) -> FailedGame | None:
    try:
        errors = plan.check(outcome) if plan.check else []
    except Refusal as refusal:
        return FailedGame(seed, NEVER_STARTED, answers, list(refusal.diagnostics))
    return FailedGame(seed, MISUSED, answers, errors) if errors else None


def _last_line(output: bytearray, cut: int) -> str:
    """A typed answer would have ended the prompt's line, so the last line starts after it."""
    line = (output[cut:].strip() or output.strip()).rpartition(b"\n")[2].strip()
    return line[:_MAX_LINE].decode(errors="replace") or SILENT
