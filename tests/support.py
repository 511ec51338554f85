"""Helpers that several test modules share."""

import contextlib
import functools
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

from harness.diagnostics import Refusal
from harness.grading import sandbox
from harness.toolchain import builder
from harness.toolchain.executable import Options

ROOT = Path(__file__).parent.parent
PROGRAMS = Path(__file__).parent / "programs"
ASMLAB = [sys.executable, "-m", "harness"]
INVOKE = [sys.executable, "-m", "invoke", "--search-root", str(ROOT)]
WAIT_LIMIT = 300  # seconds; only a broken test on a slow machine takes this long
EVERYTHING = bool(os.environ.get("ASMLAB_ALL_CASES"))

EXIT = "mov x8, #93\nsvc #0\n"
START = ".global _start\n.text\n_start:\n"


def command(words, stdin="", **options):
    return subprocess.run(
        list(map(str, words)),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=WAIT_LIMIT,
        check=False,
        **options,
    )


def asmlab(*words, **options):
    return command([*ASMLAB, *words], **options)


def invoke(*words, **options):
    return command([*INVOKE, *words], **options)


@contextlib.contextmanager
def on_terminal(*words, launcher=ASMLAB, **environment):
    """One of our commands under pexpect."""
    env = {**os.environ, "TERM": "dumb", **environment}
    child = pexpect.spawn(
        launcher[0],
        [*launcher[1:], *map(str, words)],
        encoding="utf-8",
        timeout=WAIT_LIMIT,
        env=env,
    )
    child.delaybeforesend = None
    try:
        yield child
    finally:
        child.close(force=True)


def status_at_end(child):
    child.expect(pexpect.EOF)
    return child.wait()


def refusal(path, **options):
    """The diagnostics of a program that must not build."""
    with pytest.raises(Refusal) as caught:
        builder.build(Path(path), Options(**options))
    return caught.value.diagnostics


@functools.cache
def sandbox_flags():
    """For `grade`, which then runs in the sandbox wherever one can start."""
    return ("--no-sandbox",) if sandbox.bubblewrap_problem() else ()


def a_share_of(cases, parts):
    """Every few of some slow cases, which keeps `make test` under ten minutes."""
    return cases if EVERYTHING else cases[::parts]


def marked_lines(path):
    """The lines of a sample that end in `<-- here` or `<-- or here`."""
    lines = enumerate(Path(path).read_text().splitlines(), 1)
    return {number for number, line in lines if re.search(r"<-- (or )?here", line)}


def processes_with(text):
    """The command lines that contain some text, once dying processes have had time to go."""
    for _ in range(100):
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                line = path.read_text(errors="replace")
                found += [line] if text in line else []
        if not found:
            break
        time.sleep(0.05)
    return found


def need_bubblewrap():
    """Skip only inside a container that forbids namespaces. A missing tool is a failure."""
    problem = sandbox.bubblewrap_problem()
    if problem and "cannot start" in problem and not os.environ.get("CI"):
        pytest.skip(problem)
    assert not problem
