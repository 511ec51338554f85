"""The replay engine, against bare Unicorn."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.steps import LONG_RUN, STEPS, STEPS_A_ROUND, against_unicorn, input_for
from bench.timing import (
    PROGRAMS,
    Ratio,
    empty_task,
    invoke,
    median_times,
    memory_ratio,
    seconds,
    time_and_memory,
    time_ratio,
)
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder

_STEPS_BACK, _REPLAY_MIB = 30, 400
_TRACED = 1_000_000  # steps
_PAST_THE_BOUNDARY = 10  # instructions


def measure(scratch: Path) -> Iterator[Ratio]:
    given = partial(input_for, scratch=scratch)
    last = ("trace", STEPS, "--last", "10", "--stdin")
    game = ("run", PROGRAMS / "game.asm", "--stdin")
    for title, words, rounds, hooked, target in (
        ("trace --last 10", last, 3, False, 0.76),
        ("drawing and polling", game, 3, False, 0.45),
        ("profile", ("profile", STEPS, "--stdin"), 1, True, 2.5),
    ):
        invoke(*words, given(STEPS_A_ROUND))  # fills the build cache
        (took,) = median_times(partial(invoke, *words, given(LONG_RUN)), rounds=rounds)
        yield against_unicorn(title, LONG_RUN / took, hooked=hooked, at_least=target)

    (took,) = median_times(partial(invoke, "trace", STEPS, "--stdin", given(_TRACED)), rounds=1)
    yield against_unicorn("a full trace", _TRACED / took, hooked=True, at_least=0.09)

    timeline = Timeline(Setup(builder.build(STEPS)), Inputs(stdin=Stdin.PIPE))
    timeline.console.feed(given(LONG_RUN).read_bytes())
    timeline.run()
    slowest = 0.0
    for moment in random.Random(0).sample(range(timeline.position.reached), _STEPS_BACK):
        # The worst step is one into a segment that has not been scanned.
        boundary = moment - moment % SEGMENT
        timeline.go(boundary + _PAST_THE_BOUNDARY)
        while timeline.now >= boundary > 0:
            took = seconds(
                lambda: (timeline.step(backward=True), timeline.registers(), timeline.calls())
            )
            slowest = max(slowest, took)
    (empty,) = median_times(empty_task(scratch), rounds=5)
    yield time_ratio("the slowest step back / empty task", slowest, empty, at_most=0.5)

    _, peak = time_and_memory(*last, given(10 * LONG_RUN))
    yield memory_ratio("memory for a billion steps / 400 MiB", peak, _REPLAY_MIB, at_most=1)
