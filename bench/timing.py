"""Timing commands against each other."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PROGRAMS = Path(__file__).with_name("programs")
INVOKE = [sys.executable, "-m", "invoke"]

# Linux counts a parent's size towards its child's peak memory, so a small helper is the parent.
_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

Job = Callable[[], object]


class Ratio(NamedTuple):
    title: str
    value: float
    target: float | None
    at_most: bool
    detail: str

    @property
    def holds(self) -> bool:
        if self.target is None:
            return True
        return self.value <= self.target if self.at_most else self.value >= self.target


def run(command: Sequence[str | Path], stdin: str = "", cwd: Path = ROOT) -> bytes:
    """Run a command with its output on a pipe."""
    done = subprocess.run(
        command, input=stdin.encode(), stdout=subprocess.PIPE, cwd=cwd, check=True
    )
    return done.stdout


def invoke(*words: str | Path, stdin: str = "") -> bytes:
    return run([*INVOKE, *words], stdin)


def seconds(job: Job) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def medians(*measurements: Callable[[], float], rounds: int) -> list[float]:
    """The median of each measurement. They take turns, so that noise affects all alike."""
    results = [[measure() for measure in measurements] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def median_times(*jobs: Job, rounds: int) -> list[float]:
    return medians(*(partial(seconds, job) for job in jobs), rounds=rounds)


def empty_task(scratch: Path) -> Job:
    folder = scratch / "empty"
    folder.mkdir(exist_ok=True)
    (folder / "tasks.py").write_text(
        "from invoke import task\n\n\n@task\ndef empty(_):\n    pass\n"
    )
    return lambda: run([*INVOKE, "empty"], cwd=folder)


def time_and_memory(*words: str | Path) -> tuple[float, float]:
    """Seconds, and the peak of the largest process in MiB, of one of our commands."""
    began = time.perf_counter()
    kibibytes = run([sys.executable, "-c", _PEAK_MEMORY, *INVOKE, *words])
    return time.perf_counter() - began, int(kibibytes) / 1024


def time_ratio(title: str, ours: float, base: float, *, at_most: float) -> Ratio:
    detail = f"{milliseconds(ours):,.0f} ms / {milliseconds(base):,.0f} ms"
    return Ratio(title, ours / base, at_most, True, detail)


def memory_ratio(title: str, ours: float, base: float, *, at_most: float) -> Ratio:
    return Ratio(title, ours / base, at_most, True, f"{ours:.0f} MiB / {base:.0f} MiB")


def speedup(title: str, value: float, detail: str, *, at_least: float | None) -> Ratio:
    return Ratio(title, value, at_least, False, detail)


def milliseconds(duration: float) -> float:
    return 1000 * duration
