"""The page of `view`, in headless Chromium."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import page
from bench.browser import chromium
from bench.steps import LONG_RUN, STEPS, input_for
from bench.timing import (
    PROGRAMS,
    Ratio,
    empty_task,
    medians,
    seconds,
    speedup,
    time_ratio,
)

_JUMPS = 30


def measure(scratch: Path) -> Iterator[Ratio]:
    with chromium() as browser:
        tab = browser.new_page()
        page.time_to_first_line(tab, "twentyone")  # fills the build cache
        empty, ours = medians(
            partial(seconds, empty_task(scratch)),
            partial(page.time_to_first_line, tab, "twentyone"),
            rounds=7,
        )
        yield time_ratio("view's first line / empty task", ours, empty, at_most=8)

        with page.viewing(tab, STEPS, "--stdin", input_for(LONG_RUN, scratch)):
            page.run_to_end(tab)
            chance = random.Random(0)
            jumps, forward, backward = [], [], []
            for _ in range(_JUMPS):
                jumps.append(page.jump(tab, chance.random()))
                forward.append(page.click(tab, "step"))
                backward.append(page.click(tab, "step-back"))
        with page.viewing(tab, PROGRAMS / "animation.asm"):
            rate = page.frames_a_second(tab)
    title = "frames of a 256 by 256 display / 30 a second"
    yield speedup(title, rate / 30, f"{rate:.0f} a second", at_least=1)
    for name, times in (("step", forward + backward), ("jump", jumps)):
        yield time_ratio(f"the slowest {name} drawn / empty task", max(times), empty, at_most=0.5)
