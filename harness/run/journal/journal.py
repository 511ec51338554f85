"""The journal: all that came into a run from outside, which determines the run."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.arch.target import Target
from harness.run.setup import Settings, Setup
from harness.toolchain.dependencies import digest


class Answer(NamedTuple):
    """One system call of the program or its C library. systems/calls.py says what `data` is.

    A journal leaves out exits, a seeded `getrandom`, writes to descriptors 1 and 2, and the calls
    that the runtime makes for itself.
    """

    number: int
    arguments: tuple[int, ...]  # the first three
    result: int  # a failure is a negative error number, on every architecture
    data: bytes = b""


class WithheldValue(NamedTuple):
    """The value of an environment variable, in whose place a stack has filler."""

    name: str
    address: int
    size: int
    checksum: int

    @property
    def end(self) -> int:
        return self.address + self.size


class InitialStack(NamedTuple):
    """The top of the stack as the kernel left it: arguments, environment and auxiliary vector."""

    pointer: int
    content: bytes
    withheld: tuple[WithheldValue, ...] = ()


class Intervention(NamedTuple):
    """What a test did at a trap of the probe's, before it let the program go on."""

    registers: Mapping[str, int]
    memory: Sequence[tuple[int, bytes]]


class Key(NamedTuple):
    """A key that came to a device at a tick, or at a `time` of its own."""

    tick: int
    code: bytes
    stroke: int  # a Stroke
    time: int | None = None


class Conditions(NamedTuple):
    """What a run was started with. `executable` is a digest."""

    executable: str
    args: tuple[str, ...]
    seed: int | None
    cpu: str | None
    settings: Settings


class Journal(NamedTuple):
    """`status` is how the run ended; None if the journal or the run was cut short from outside."""

    conditions: Conditions
    target: str
    answers: Sequence[Answer]
    status: int | None = None
    stack: InitialStack | None = None
    keys: Sequence[Key] | None = None  # None if the run had no devices
    is_truncated: bool = False  # the run went on after its recording had stopped; never stored
    # Only a test's run has these, and its journal is never stored.
    flags: int = 0  # the probe's, which say where it traps
    interventions: Sequence[Intervention] = ()


class Recording(NamedTuple):
    setup: Setup
    journal: Journal


class Episode(NamedTuple):
    """A run to replay or, between two counts of interventions, one `call` in it."""

    recording: Recording
    has_crashed: bool
    call: str = ""
    since: int = 0
    until: int | None = None


def heap_of(answers: Sequence[Answer], target: Target) -> range:
    """The memory that `brk` has given."""
    breaks = [it.result for it in answers if it.number == target.linux.numbers["brk"]]
    return range(breaks[0], breaks[-1]) if breaks else range(0)


@functools.lru_cache(maxsize=8)
def digest_of(executable: Path) -> str:
    """A cache entry never changes."""
    return digest(executable.read_bytes())
