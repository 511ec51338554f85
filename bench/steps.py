"""The workload of the replay: a program that takes as many steps as its input asks for."""

import functools
from pathlib import Path

from bench.peers import unicorn_seconds
from bench.timing import PROGRAMS, Ratio, medians, speedup

STEPS = PROGRAMS / "steps.asm"
STEPS_A_ROUND, LONG_RUN = 1_000, 100_000_000
_FREE_RUN, _HOOKED_RUN = 50_000_000, 500_000  # each takes Unicorn about half a second


def input_for(steps: int, scratch: Path) -> Path:
    path = scratch / f"{steps}.txt"
    path.write_text(f"{steps // STEPS_A_ROUND}\n")
    return path


def against_unicorn(title: str, rate: float, *, hooked: bool, at_least: float) -> Ratio:
    """`rate` is ours, in steps a second."""
    bare = _unicorn_rate(hooked=hooked)
    title += f": our speed / {'hooked' if hooked else 'free'} Unicorn's"
    detail = f"{rate / 1e6:.2f} / {bare / 1e6:.2f} million steps a second"
    return speedup(title, rate / bare, detail, at_least=at_least)


def _unicorn_rate(*, hooked: bool) -> float:
    steps = _HOOKED_RUN if hooked else _FREE_RUN
    rounds = {"$s0": steps // STEPS_A_ROUND}
    job = functools.partial(unicorn_seconds, STEPS, "round", "done", rounds, hooked=hooked)
    (took,) = medians(job, rounds=3)
    return steps / took
