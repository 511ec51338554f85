"""A long run of a 32-bit ARM program, against the same program on bare QEMU."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.peers import plain_command
from bench.timing import PROGRAMS, Ratio, invoke, median_times, run, seconds, time_ratio

_SECONDS = 3  # how long it runs on bare QEMU
_TRIAL_ROUNDS = 1000  # timed first, to find how many fill those seconds


def measure(_: Path) -> Iterator[Ratio]:
    source = PROGRAMS / "primes.s"
    command = plain_command(source)
    rounds = round(_TRIAL_ROUNDS * _SECONDS / seconds(partial(run, command, f"{_TRIAL_ROUNDS}\n")))
    assert invoke("run", source, stdin="3\n") == run(command, "3\n")  # and fills the build cache
    ours, bare = median_times(
        partial(invoke, "run", source, stdin=f"{rounds}\n"),
        partial(run, command, f"{rounds}\n"),
        rounds=3,
    )
    yield time_ratio("a long ARM run / bare QEMU", ours, bare, at_most=1.3)
