"""The runtime's trial.s: a small program that shows what a host or its QEMU can do."""

import functools
import mmap
import platform
import subprocess
from pathlib import Path

from harness.arch import TARGETS
from harness.arch.target import Target
from harness.diagnostics import refuse
from harness.host import process
from harness.host.process import Launch
from harness.toolchain import tools
from harness.toolchain.cache import Result, cached
from harness.toolchain.dependencies import Dependencies

TRIAL_SECONDS = 60


def build_trial(target: Target, inputs: Dependencies, scratch: Path, **switches: bool) -> Path:
    from harness.toolchain.assemble.objects import runtime_object

    code = runtime_object("trial.s", target, inputs, **switches)
    arguments: list[str | Path] = [*target.linker_flags, "-o", "trial", code]
    done = tools.run(tools.binutil(target, "ld"), arguments, inputs, scratch)
    if not done.ok:
        raise refuse("cannot-start", f"the trial program did not link: {done.errors.strip()}")
    return scratch / "trial"


def runs_directly(target: Target) -> bool:
    """Whether this host's processor runs a target's programs. Where that varies, one is tried."""
    if target.runs_natively or not target.may_run_natively:
        return target.runs_natively
    can_be_tried = all(tools.binutil(target, name).find() for name in ("as", "ld"))
    return can_be_tried and _passes(target.name, platform.release(), mmap.PAGESIZE)


@functools.cache
def _passes(name: str, *kernel: object) -> bool:
    def make(inputs: Dependencies, scratch: Path) -> Result:
        program = build_trial(TARGETS[name], inputs, scratch)
        return {"path": program.name, "passes": _succeeds(program)}

    return bool(cached(["host", name, kernel], Dependencies(None), make)[1]["passes"])


def _succeeds(program: Path) -> bool:
    try:
        child = process.start(Launch([str(program)], {}, program.parent), stderr=subprocess.DEVNULL)
    except OSError:  # the kernel knows no such executable
        return False
    process.wait(child, TRIAL_SECONDS)
    process.end(child)
    return child.returncode == 0
