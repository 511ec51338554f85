"""`check`, and the growth of its analysis."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.timing import (
    PROGRAMS,
    Ratio,
    empty_task,
    invoke,
    median_times,
    medians,
    run,
    time_ratio,
)
from harness.toolchain import builder

# The first program pays for the imports. The result is the processor time for the second.
_TIME_SECOND_CHECK = """
import sys, time
from harness.cli.parser import parse
from harness.cli.table import COMMANDS
(check,) = (each for each in COMMANDS if each.name == "check")
for program in sys.argv[1:]:
    began = time.process_time()
    check.perform(parse("asmlab", check, [program]))
print(time.process_time() - began)
"""


def measure(scratch: Path) -> Iterator[Ratio]:
    job = partial(invoke, "check", "twentyone")
    job()  # fills the build cache
    empty, ours = median_times(empty_task(scratch), job, rounds=11)
    yield time_ratio("check twentyone / empty task", ours, empty, at_most=3)

    first, *chains = (_chain(functions, scratch) for functions in (1, 100, 1000))

    def check_seconds(source: Path) -> float:
        return float(run([sys.executable, "-c", _TIME_SECOND_CHECK, first, source]).split()[-1])

    small, large = medians(*(partial(check_seconds, each) for each in chains), rounds=3)
    yield time_ratio("analysis of ten times the code", large, small, at_most=12)


def _chain(functions: int, scratch: Path) -> Path:
    """A source in which each function calls the next. Its build is in the cache."""
    template = (PROGRAMS / "function.s").read_text()
    parts = (
        template.replace("THIS", f"f{n}").replace("NEXT", f"f{n + 1}") for n in range(functions)
    )
    path = scratch / f"chain{functions}" / "chain.s"
    path.parent.mkdir()
    path.write_text(f"{''.join(parts)}f{functions}: ret\n")
    builder.build(path, needs_entry=False)
    return path
