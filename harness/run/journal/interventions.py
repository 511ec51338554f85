"""The record of what a test has done to a program, so that a replay can do the same."""

from harness.host.process import MIB
from harness.run.frame import Frame
from harness.run.journal.journal import Intervention

MAX_SIZE = 32 * MIB


class Interventions:
    """Once `is_broken`, the program has been through something that a replay cannot repeat."""

    def __init__(self) -> None:
        self.is_broken = False
        self._resumed: list[tuple[Frame, list[tuple[int, bytes]]]] = []
        self._converted: list[Intervention] = []
        self._writes: list[tuple[int, bytes]] = []
        self._size = 0

    def note_write(self, address: int, content: bytes | bytearray) -> None:
        if self._has_room(len(content)):
            self._writes.append((address, bytes(content)))

    def note_resume(self, frame: Frame) -> None:
        """From a trap of the probe's. The frame must not be changed afterwards."""
        if self._has_room(len(frame.content)):
            self._resumed.append((frame, self._writes))
            self._writes = []

    @property
    def count(self) -> int:
        return len(self._resumed)

    def so_far(self) -> tuple[Intervention, ...]:
        for frame, writes in self._resumed[len(self._converted) :]:
            self._converted.append(Intervention(frame.registers(), writes))
        return tuple(self._converted)

    def _has_room(self, size: int) -> bool:
        self._size += size
        self.is_broken |= self._size > MAX_SIZE
        return not self.is_broken
