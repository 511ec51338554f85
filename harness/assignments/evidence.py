"""Helpers of both rubrics: time limits, and games and findings shown as evidence."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar

from harness.analysis.dataflow.events import EventKind
from harness.analysis.program import analyse
from harness.check.findings import Finding, findings
from harness.diagnostics import render
from harness.files import relative
from harness.host.process import command_line
from harness.run.outcome import Outcome, Reason
from harness.testing.results import Result, excerpt
from harness.text import one_line
from harness.toolchain.elf.image import Image

_LIMIT, _SHORTEST_LIMIT = 1.5, 0.1  # seconds for a game
_MAX_HANGS, _MAX_HANGS_UNTIL_ONE_ENDS = 20, 5
_MAX_FAILURES, _MAX_FAILURES_IN_A_ROW = 40, 12
_MARGIN = 3  # times the slowest game that has ended
_STDERR_SHOWN = 2000  # characters
_ERRORS_SHOWN = 5
# These say how a program ends, which each rubric scores by running it.
_ABOUT_ENDING = (
    EventKind.RETURN_FROM_START,
    EventKind.UNFLUSHED,
    EventKind.OFF_THE_END,
    EventKind.INTO_DATA,
)

Played = TypeVar("Played")
Ended = TypeVar("Ended", Result, Outcome)
Remark = Callable[[str], None]  # these two are fixtures
Review = Callable[[str], NoReturn]


class TimeoutPolicy:
    """Time limits under which a slow game is not taken for a hang, and hangs cost little."""

    def __init__(self) -> None:
        self._slowest, self._has_hung = 0.0, False
        self.forget_failures()

    def forget_failures(self) -> None:
        """Reset the counts, after the games that only detected the prompts."""
        self._hangs = self._failures = self._failures_in_a_row = 0

    @property
    def is_exhausted(self) -> bool:
        """Whether too many games have crashed or hung, both of which are slow."""
        return (
            self._hangs >= (_MAX_HANGS if self._slowest else _MAX_HANGS_UNTIL_ONE_ENDS)
            or self._failures >= _MAX_FAILURES
            or self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW
        )

    def until_exhausted(self, games: Iterable[Played]) -> Iterator[Played]:
        """Yield from `games`, which is lazy, until too many have failed."""
        for game in () if self.is_exhausted else games:
            yield game
            if self.is_exhausted:
                return

    def run(self, play: Callable[[float], Ended]) -> Ended:
        """After a hang the limit is tightened, but only as far as the program's own pace allows."""
        limit = min(max(_MARGIN * self._slowest, _SHORTEST_LIMIT), _LIMIT)
        began = time.monotonic()
        result = play(limit if self._has_hung else _LIMIT)
        self._has_hung |= has_hung(result)
        self._hangs += has_hung(result)
        self._failures += has_failed(result)
        self._failures_in_a_row = self._failures_in_a_row + 1 if has_failed(result) else 0
        if not has_failed(result):
            self._slowest = max(self._slowest, time.monotonic() - began)
        return result


def has_hung(result: Result | Outcome) -> bool:
    return result.reason in (Reason.TIME, Reason.OUTPUT)


def has_failed(result: Result | Outcome) -> bool:
    """Whether it crashed or hung. An exit is neither, whatever its status."""
    return result.reason is Reason.CRASH or has_hung(result)


def contrast(expected: str, actual: str) -> str:
    return f"expected: {expected}\nactual:   {actual}"


def show_game(transcript: str, result: Result, command: str) -> str:
    """A game, what stopped it, and how to see it again."""
    stderr = result.stderr[-_STDERR_SHOWN:].rstrip()
    parts = (excerpt("the game", transcript), stderr, f"replay it: {command}")
    return "\n".join(filter(None, parts))


def as_typed(program: Path) -> str:
    """A submission's path, for a command that is typed in the submission's folder."""
    path = relative(program)
    return one_line(f"./{path}" if path.startswith("-") else path)


def replay_command(
    program: Path,
    seed: int,
    result: Result,
    memory: Mapping[str | int, bytes],
    answers: Sequence[str] = (),
    options: Sequence[str] = (),
) -> str:
    words = ["--seed", str(seed), *options, *(["--timeout=5"] if has_hung(result) else [])]
    for label, content in memory.items():
        words += ["--set", f"{label}={','.join(map(str, content))}"]
    return command_line(["asmlab", "run", as_typed(program), *words], answers)


def convention_errors(image: Image) -> list[Finding]:
    """The errors of `check` that are about calls. No comment waives one here."""
    return [
        each
        for each in findings(analyse(image))
        if each.diagnostic.severity == "error"
        and each.event.kind not in _ABOUT_ENDING
        and (each.function.has_caller or each.event.kind is not EventKind.INTO_FUNCTION)
    ]


def register_habits(image: Image) -> list[Finding]:
    """Relying on a temporary across a call, or on a register that is no argument."""
    kinds = (EventKind.UNSET, EventKind.OVERWRITTEN, EventKind.MAYBE_OVERWRITTEN)
    return [each for each in findings(analyse(image)) if each.event.kind in kinds]


def show_errors(errors: Sequence[Finding], program: Path) -> str:
    shown = render(each.diagnostic for each in errors[:_ERRORS_SHOWN])
    return f"{shown}\nsee it: {command_line(['asmlab', 'check', as_typed(program)])}"
