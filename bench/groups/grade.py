"""Grading of one submission, and of a class."""

import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.timing import (
    PROGRAMS,
    Ratio,
    empty_task,
    invoke,
    median_times,
    memory_ratio,
    time_and_memory,
    time_ratio,
)
from harness.resources import ASM

_TWENTYONE = ASM / "twentyone" / "twentyone.asm"
_LIBC_GAME25 = ASM.parent / "tests/programs/submissions/game25/e-correct/game25.s"


def measure(scratch: Path) -> Iterator[Ratio]:
    for title, assignment, submission, target in (
        ("grade one", "twentyone", _TWENTYONE, 10),
        ("a game25 with libc", "game25", _LIBC_GAME25, 15),
        ("a twentyone that hangs", "twentyone", PROGRAMS / "hang.asm", 30),
        ("a game25 that hangs", "game25", PROGRAMS / "hang.s", 30),
    ):
        job = partial(invoke, "grade", assignment, submission)
        empty, ours = median_times(empty_task(scratch), job, rounds=5)
        yield time_ratio(f"{title} / empty task", ours, empty, at_most=target)

    def grade_class(size: int) -> tuple[float, float]:
        folder = scratch / f"class{size}"
        folder.mkdir()
        for number in range(size):  # all different, so that no grade comes from the cache
            (folder / f"s{number}.asm").write_text(f"# {size} {number}\n{_TWENTYONE.read_text()}")
        return time_and_memory("grade", "twentyone", folder, "--output", scratch / f"reports{size}")

    small_time, small_memory = grade_class(10)
    large_time, large_memory = grade_class(100)
    yield time_ratio("grade 100 / grade 10", large_time, small_time, at_most=11)
    yield memory_ratio("memory for ten times the class", large_memory, small_memory, at_most=1.1)

    invoke("new", scratch / "lab", "--target", "aarch64")
    tests, solution = scratch / "lab/test_lab.py", scratch / "lab/solution"
    (one,) = median_times(partial(invoke, "grade", tests, solution), rounds=3)
    began = time.perf_counter()
    mutants = json.loads(invoke("verify", tests, "--format", "json"))["mutants"]
    each = (time.perf_counter() - began) / len(mutants)
    yield time_ratio("verify, for each mutant / grade one", each, one, at_most=0.5)
