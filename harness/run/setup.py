"""The setup of a run: the executable, and the conditions under which it starts."""

from pathlib import Path
from typing import NamedTuple

from harness.host.process import MIB, Confinement
from harness.toolchain.executable import Executable

STACK_SIZE = 8 * MIB

# Bytes to put at labels or addresses before the first instruction.
Settings = tuple[tuple[str | int, bytes], ...]


class Breakpoint(NamedTuple):
    """A call of `callee`, or else a return. A trap takes its place, and we carry it out."""

    site: int
    callee: int | None


class Setup(NamedTuple):
    """All that stays the same from one run to the next; inputs.py has the rest."""

    executable: Executable
    cpu: str | None = None
    cwd: Path | None = None
    confinement: Confinement | None = None
    breakpoints: tuple[Breakpoint, ...] = ()  # only an Inferior can go on from one
    counted_limit: float | None = None  # caps each time limit; only the engine counts time

    @property
    def is_emulated(self) -> bool:
        target = self.executable.target
        if self.cpu is not None or target.runs_natively:
            return self.cpu is not None
        if self.confinement or not target.may_run_natively:
            return True  # a sandbox lets through only the system calls of the host's own kind
        from harness.toolchain.trial import runs_directly

        return not runs_directly(target)

    @property
    def path(self) -> Path:
        """The file to run. On the usual CPU, what the real one lacks must not work."""
        lacking = self.executable.lacking if self.is_emulated and self.cpu is None else ()
        if not (lacking or self.breakpoints):
            return self.executable.path
        from harness.toolchain.elf.copies import patched_copy

        traps = [each.site for each in self.breakpoints]
        return patched_copy(self.executable, traps, lacking, self.confinement)

    def confine(self) -> None:
        """Confine this process for good, if the run is confined. It is about to replay the run."""
        if self.confinement:
            self.confinement.replay([self.path, *self.executable.sources])
