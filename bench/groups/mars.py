"""MARS programs, against the same work written for GNU as and run on bare QEMU."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.peers import plain_command
from bench.timing import PROGRAMS, Ratio, invoke, median_times, run, seconds, speedup, time_ratio
from harness.toolchain.executable import Options

COMPUTING = {"recursion": 0.41, "array": 0.21}  # with their targets
_GNU = Options(dialect="gnu")
_SECONDS = 1.5  # how long a workload runs on bare QEMU
_TRIAL_REPEATS = 100  # timed first, to find how many repeats fill those seconds


def measure(_: Path) -> Iterator[Ratio]:
    for name in COMPUTING:
        yield from _computing(name)
    yield _printing()


def repeats_to_fill_the_time(name: str) -> int:
    trial = partial(run, plain_command(PROGRAMS / f"{name}.s", _GNU), f"{_TRIAL_REPEATS}\n")
    return round(_TRIAL_REPEATS * _SECONDS / seconds(trial))


def _computing(name: str) -> Iterator[Ratio]:
    source, repeats = PROGRAMS / f"{name}.asm", f"{repeats_to_fill_the_time(name)}\n"
    invoke("run", source, stdin="1\n")  # fills the build cache
    ours, translated, bare = median_times(
        partial(invoke, "run", source, stdin=repeats),
        partial(run, plain_command(source), repeats),
        partial(run, plain_command(source.with_suffix(".s"), _GNU), repeats),
        rounds=3,
    )
    yield _against_qemu(name, ours, bare, at_least=COMPUTING[name])
    yield time_ratio(f"{name}: translated / written for GNU as", translated, bare, at_most=1.2)


def _printing() -> Ratio:
    job = partial(invoke, "run", PROGRAMS / "printing.asm")
    peer = partial(run, plain_command(PROGRAMS / "printing.s", _GNU))
    assert job() == peer()
    ours, bare = median_times(job, peer, rounds=7)
    return _against_qemu("printing", ours, bare, at_least=0.36)


def _against_qemu(name: str, ours: float, bare: float, *, at_least: float) -> Ratio:
    detail = f"{ours:.2f} s, against {bare:.2f} s"
    return speedup(f"{name}: our speed / bare QEMU's", bare / ours, detail, at_least=at_least)
