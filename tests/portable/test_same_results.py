"""Every test program, with both toolchains and on both backends.

The path has no native tool. `invoke portable` names the one that has in ASMLAB_NATIVE_PATH.
"""

import contextlib
import os
import re
import sys
from pathlib import Path

import pytest

from harness.arch import TARGETS
from harness.diagnostics import Refusal
from harness.inferior.backends import Backend
from harness.inferior.runner import Runner
from harness.run.inputs import Inputs
from harness.run.outcome import Reason
from harness.run.setup import Setup
from harness.toolchain import builder, tools
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES, COMPILED_SUFFIXES
from harness.toolchain.elf.image import Image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the native tools need Linux")

ROOT = Path(__file__).parents[2]
SOURCES = [
    path
    for folder in ("tests/programs", "examples", "asm/game25", "asm/twentyone")
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in ASSEMBLY_SUFFIXES
]
SECONDS = 5
# The engine says that it cannot run this one, which makes a call that it lacks.
REFUSED = ("wrong-exit-number.s",)
VARYING = ("counter.s", "process-number.s")  # no two runs print the same


@contextlib.contextmanager
def native_tools():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.environ["ASMLAB_NATIVE_PATH"])
        patch.setenv("ASMLAB_CACHE", os.environ["ASMLAB_CACHE"] + "-native")
        yield


def built(source):
    try:
        return builder.build(source)
    except Refusal as refusal:
        return refusal


def content(executable):
    """Veneers may change places, as the linker orders them by a hash of the host's width."""
    whole, veneer = executable.path.read_bytes(), executable.target.decoder.veneer
    symbols = Image(executable).symbols
    others = [each for each in symbols if not (veneer and re.fullmatch(veneer, each.name))]
    return whole if others == symbols else (len(whole), others)


def ending(executable, backend):
    """A program that never ends has printed as much as it had time for."""
    inputs = Inputs(seed=1, stdin=b"1\n2\n3\n", files={})
    with contextlib.closing(Runner(Setup(executable), backend)) as runner:
        outcome = runner.run(inputs, SECONDS)
        if outcome.reason in (Reason.TIME, Reason.OUTPUT):
            return "endless"
        return outcome.reason, outcome.status, bytes(runner.inferior.streams.stdout)


def test_each_side_has_its_own_tools():
    for target in TARGETS.values():
        assert tools.binutil(target, "as").is_bundled
        assert not tools.qemu(target).find()
        with native_tools():
            assert not tools.binutil(target, "as").is_bundled


@pytest.mark.parametrize("source", SOURCES, ids=lambda it: it.relative_to(ROOT).as_posix())
def test_the_same_bytes_or_messages_and_the_same_output(source):
    with native_tools():
        theirs = built(source)
    ours = built(source)
    if isinstance(theirs, Refusal):
        assert ours.diagnostics == theirs.diagnostics
        return
    if any(it.endswith(COMPILED_SUFFIXES) for it in theirs.sources):
        assert [it.code for it in ours.diagnostics] == ["missing-tool"]
        return
    assert not isinstance(ours, Refusal), ours
    assert content(ours) == content(theirs)
    assert (ours.sources, ours.warnings) == (theirs.sources, theirs.warnings)
    if source.name in REFUSED:
        with pytest.raises(Refusal, match="cannot-replay"):
            ending(ours, Backend.EMULATED)
    elif not (theirs.needs_replay or source.name in VARYING):
        with native_tools():
            expected = ending(theirs, Backend.NATIVE)
        assert ending(ours, Backend.EMULATED) == expected
