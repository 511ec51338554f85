"""The start of `run`, from the cache and after an edit."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.timing import (
    Ratio,
    empty_task,
    invoke,
    median_times,
    time_ratio,
)
from harness.resources import ASM


def measure(scratch: Path) -> Iterator[Ratio]:
    copy = Path(shutil.copytree(ASM / "game25", scratch / "edited"))

    def edit_and_run() -> None:
        with (copy / "game25.s").open("a") as source:
            source.write("// edited\n")
        invoke("run", copy)

    cached = partial(invoke, "run", "game25")
    median_times(cached, edit_and_run, rounds=1)  # fills the build cache
    empty, warm, edited = median_times(empty_task(scratch), cached, edit_and_run, rounds=21)
    yield time_ratio("cached run / empty task", warm, empty, at_most=1.35)
    yield time_ratio("run after an edit / empty task", edited, empty, at_most=2)
