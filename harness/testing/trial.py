"""The record of a test's run, from which a student is told how to see it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.diagnostics import Diagnostic
from harness.run.journal.journal import Episode
from harness.systems.display import Picture
from harness.toolchain.executable import Options


@dataclass(frozen=True)
class RunRecord:
    """A whole run, or with `call` one call. `seed` is None if its random numbers were scripted."""

    program: Path
    options: Options
    cpu: str | None = None
    display: str | None = None
    args: Sequence[str] = ()
    seed: int | None = None
    memory: Mapping[str | int, bytes] = field(default_factory=dict)
    files: Sequence[str] = ()
    stdin: bytes = b""
    keys: bytes | None = None
    timeout: float = 0
    call: str = ""
    absent: Sequence[Diagnostic] = ()  # the labels that it was built without
    # What became of it
    output: str = ""
    violations: Sequence[str] = ()
    diagnostics: Sequence[Diagnostic] = ()
    causes: Sequence[Diagnostic] = ()  # of a crash, a hang or a broken convention, in a call too
    picture: Picture | None = None
    episode: Episode | None = None  # only for --asm-view
    unset: Mapping[int, str] = field(default_factory=dict)  # a result register, by its junk
    has_crashed: bool = False
    has_timed_out: bool = False
    was_killed: bool = False  # by SIGKILL, as when the machine runs out of memory
