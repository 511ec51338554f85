"""The memory check."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.steps import STEPS, against_unicorn, input_for
from bench.timing import (
    Ratio,
    empty_task,
    invoke,
    median_times,
    memory_ratio,
    time_and_memory,
    time_ratio,
)

_CHECKED_RUN = 5_000_000
_TWENTYONE_MOVES = "1\n0\n" * 20


def measure(scratch: Path) -> Iterator[Ratio]:
    game = partial(invoke, "run", "twentyone", "--check", "--seed", "1", stdin=_TWENTYONE_MOVES)
    game()  # fills the build cache
    empty, ours = median_times(empty_task(scratch), game, rounds=7)
    yield time_ratio("a checked game of Twenty-one / empty task", ours, empty, at_most=5)

    invoke("run", STEPS, stdin="1\n")
    words = ("run", STEPS, "--check", "--stdin")
    _, short_memory = time_and_memory(*words, input_for(_CHECKED_RUN // 10, scratch))
    took, long_memory = time_and_memory(*words, input_for(_CHECKED_RUN, scratch))
    yield against_unicorn("run --check", _CHECKED_RUN / took, hooked=True, at_least=1)
    yield memory_ratio("memory for ten times the steps", long_memory, short_memory, at_most=1.1)
