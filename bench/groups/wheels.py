"""`run` with the second wheel and no native tool. It is measured once `invoke package` has run."""

import os
import shutil
import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.groups.mars import COMPUTING, repeats_to_fill_the_time
from bench.timing import (
    INVOKE,
    PROGRAMS,
    ROOT,
    Ratio,
    empty_task,
    invoke,
    median_times,
    run,
    speedup,
    time_ratio,
)
from harness.resources import ASM
from harness.toolchain.bundle import WHEEL_NAME

_WHEEL = ROOT / "dist" / WHEEL_NAME


def measure(scratch: Path) -> Iterator[Ratio]:
    if not _WHEEL.exists():
        print("wheels: not measured; `invoke package` builds the wheel", file=sys.stderr)
        return
    with zipfile.ZipFile(_WHEEL) as wheel:
        wheel.extractall(scratch / "wheel")
    cache = f"ASMLAB_CACHE={os.environ['ASMLAB_CACHE']}-portable"
    without_tools = ["env", f"PATH={scratch / 'empty'}", f"PYTHONPATH={scratch / 'wheel'}", cache]
    copy = Path(shutil.copytree(ASM / "game25", scratch / "edited-portably"))

    def portable(program: str | Path, stdin: str = "") -> None:
        run([*without_tools, *INVOKE, "run", program], stdin)

    def edit_and_run() -> None:
        with (copy / "game25.s").open("a") as source:
            source.write("// edited\n")
        portable(copy)

    cached = partial(portable, "game25")
    median_times(cached, edit_and_run, rounds=1)  # compiles the tools, and fills the build cache
    empty, warm, edited = median_times(empty_task(scratch), cached, edit_and_run, rounds=11)
    yield time_ratio("wheels: cached run / empty task", warm, empty, at_most=3)
    yield time_ratio("wheels: run after an edit / empty task", edited, empty, at_most=5)

    for name in COMPUTING:
        source, repeats = PROGRAMS / f"{name}.asm", f"{repeats_to_fill_the_time(name)}\n"
        portable(source, "1\n")
        invoke("run", source, stdin="1\n")
        ours, qemu = median_times(
            partial(portable, source, repeats),
            partial(invoke, "run", source, stdin=repeats),
            rounds=3,
        )
        title, detail = f"wheels: {name}: speed / under QEMU", f"{ours:.2f} s, against {qemu:.2f} s"
        yield speedup(title, qemu / ours, detail, at_least=0.33)
