"""The QEMU to use: one that gives the same answers as every other host."""

import functools
import subprocess
from pathlib import Path

from harness.arch import TARGETS
from harness.arch.target import Target, Trial
from harness.diagnostics import refuse
from harness.host import process
from harness.host.process import Launch
from harness.text import listing, nearest
from harness.toolchain import tools
from harness.toolchain.cache import Result, cached
from harness.toolchain.dependencies import Dependencies


def command(target: Target, cpu: str | None) -> list[str]:
    """The start of a command line; or raise Refusal."""
    path = tools.qemu(target).require()
    if problem := fault(target):
        raise refuse("missing-tool", problem, tip=tools.NEWER_QEMU)
    cpu = _known_cpu(target, cpu) if cpu else target.cpu
    return [path, "-cpu", cpu] if cpu else [path]


def fault(target: Target) -> str | None:
    """Why the installed QEMU cannot be trusted, if it cannot. Versions are not believed."""
    path = tools.qemu(target).require()
    missed = _missed_mistakes(target.name, path) if target.trials else []
    if not missed:
        return None
    return f"{path} does not report {listing(missed, 'or')}, so programs would act differently"


@functools.cache
def _missed_mistakes(name: str, qemu: str) -> list[str]:
    target = TARGETS[name]

    def make(inputs: Dependencies, scratch: Path) -> Result:
        inputs.depend_on(f"tool:{target.qemu}")
        missed = [it.mistake for it in target.trials if not _traps(it, target, inputs, scratch)]
        return {"path": "trial", "missed": missed}

    missed: list[str] = cached(["trials", name, qemu], Dependencies(None), make)[1]["missed"]
    return missed


def _traps(trial: Trial, target: Target, inputs: Dependencies, scratch: Path) -> bool:
    from harness.toolchain.trial import TRIAL_SECONDS, build_trial

    program = build_trial(target, inputs, scratch, **{trial.switch: True})
    launch = Launch([tools.qemu(target).require(), program.name], {}, scratch)
    with process.start(launch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        process.wait(child, TRIAL_SECONDS)
        process.end(child)
        if not (child.stdout and child.stdout.read()):  # there is no verdict to keep
            message = f"{target.qemu} cannot run a program here; it may have too little memory"
            raise refuse("cannot-start", message)
    return child.returncode == -trial.signal


def _known_cpu(target: Target, cpu: str) -> str:
    listed = subprocess.run(
        [tools.qemu(target).require(), "-cpu", "help"], capture_output=True, text=True, check=False
    )
    names = [line.split()[-1].strip("'") for line in listed.stdout.splitlines() if line.strip()]
    if cpu not in names:
        close = nearest(cpu, names)
        advice = f"did you mean {close}?" if close else f"`{target.qemu} -cpu help` lists them"
        raise refuse("usage", f"QEMU has no CPU called {cpu}; {advice}")
    return cpu
