"""The inputs of a run: all that may differ from one run of a setup to the next."""

import os
import stat
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from harness.host import terminal
from harness.run.journal.journal import Conditions, Journal, digest_of
from harness.run.setup import Settings, Setup

if TYPE_CHECKING:
    from harness.run.journal.recorded_inputs import RecordedInputs
    from harness.run.script import Script

# From the output so far to the next input, or to None for the end of input.
Responder = Callable[[bytes], bytes | None]


class Stdin(Enum):
    """A standard input whose content is not known at the start."""

    INHERITED = auto()  # our own
    PIPE = auto()  # the caller sends to it when the program waits
    TERMINAL = auto()  # the caller types on it


class Inputs(NamedTuple):
    """Without `keys`, the bytes of standard input reach a keyboard device too.

    With `files`, the program works in a temporary folder that has just those. `earlier` is a run
    to repeat, as far as it goes.
    """

    seed: "int | Script | None" = None
    stdin: bytes | Responder | Stdin = b""
    args: tuple[str, ...] = ()
    files: Mapping[str, bytes] | None = None
    keys: bytes | None = None
    settings: Settings = ()
    sleeps: bool = True
    earlier: "Journal | RecordedInputs | None" = None
    pauses_at_frames: bool = False  # only on the engine

    @classmethod
    def repeating(cls, journal: Journal) -> "Inputs":
        _, args, seed, _, settings = journal.conditions
        return cls(seed, Stdin.PIPE, args, settings=settings, earlier=journal)

    @property
    def numeric_seed(self) -> int | None:
        return self.seed if isinstance(self.seed, int) else None

    @property
    def script(self) -> "Script | None":
        return None if isinstance(self.seed, int) else self.seed

    @property
    def journal(self) -> Journal | None:
        return self.earlier if isinstance(self.earlier, Journal) else None

    @property
    def given(self) -> bytes | None:
        """All of standard input, if it is known at the start."""
        return self.stdin if isinstance(self.stdin, bytes) else None

    @property
    def is_terminal(self) -> bool:
        return (
            terminal.is_terminal(0)
            if self.stdin is Stdin.INHERITED
            else self.stdin is Stdin.TERMINAL
        )

    @property
    def terminals(self) -> list[int]:
        """The standard streams that are one."""
        if self.stdin is Stdin.INHERITED:
            return [number for number in range(3) if terminal.is_terminal(number)]
        return [0, 1, 2] if self.is_terminal else []

    @property
    def is_file(self) -> bool:
        """Whether a process would have an ordinary file as its standard input."""
        if self.stdin is not Stdin.INHERITED:
            return self.given is not None
        try:
            return stat.S_ISREG(os.fstat(0).st_mode)
        except OSError:  # it is closed
            return False

    def conditions(self, setup: Setup) -> Conditions:
        executable = digest_of(setup.executable.path)
        return Conditions(executable, self.args, self.numeric_seed, setup.cpu, self.settings)

    def memory(self, setup: Setup) -> dict[int, bytes]:
        """The settings, by address."""
        if not self.settings:
            return {}
        from harness.toolchain.elf.image import load_image

        image = load_image(setup.executable)
        return {image.writable_address(label, len(it)): it for label, it in self.settings}
