"""The interface of a program under our control, which both backends have."""

from typing import Protocol

from harness.arch.target import Target
from harness.run.frame import Frame
from harness.run.inputs import Inputs
from harness.run.journal.journal import Recording
from harness.run.outcome import Outcome, Pause
from harness.run.streams import Streams
from harness.systems.machine import StoppedMachine
from harness.toolchain.elf.image import Image


class Inferior(Protocol):
    """It starts paused at its first instruction, and runs only within `advance`."""

    image: Image
    target: Target
    start: Frame  # the registers at the first instruction
    frame: Frame | None  # the registers now, if known; set them at the start or after a return
    site: int  # of the last breakpoint
    heap: range  # the C library's, as it is at the start

    @property
    def streams(self) -> Streams: ...

    @property
    def is_alive(self) -> bool:
        """Whether its memory can still be read and written."""

    @property
    def is_replayable(self) -> bool:
        """Whether `recording` has all that has been done to it."""

    @property
    def interventions(self) -> int:
        """How often it has been sent on from a trap of the probe's."""

    def advance(
        self, timeout: float, *, since: float | None = None, until_output: bool = False
    ) -> Outcome | Pause:
        """Run to the next event. Advances with the same monotonic `since` share the time limit."""

    def read(self, address: int, size: int) -> bytes:
        """The result is short if it runs into an address that cannot be read."""

    def write(self, address: int, content: bytes | bytearray) -> None:
        """The memory must be writable."""

    def abandon_call(self) -> None:
        """Make it ready for another call, after one that did not return."""

    def restart(self, inputs: Inputs) -> None:
        """Pause at the first instruction of a new run."""

    def files(self) -> dict[str, bytes] | None:
        """Those now in its working folder, if its inputs gave it one."""

    def recording(self) -> Recording: ...

    def close(self) -> None: ...


class GameInferior(Inferior, Protocol):
    """It pauses after each frame, and what is sent to it are its keys."""

    @property
    def machine(self) -> StoppedMachine: ...
