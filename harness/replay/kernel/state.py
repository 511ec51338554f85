"""The state of the emulated kernel. The logs only grow, so a state is a place in each."""

import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.host.process import MIB
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel.descriptors import ERRORS as ERRORS
from harness.replay.kernel.descriptors import INPUT as INPUT
from harness.replay.kernel.descriptors import OUTPUT as OUTPUT
from harness.replay.kernel.descriptors import Descriptors

MAX_TRANSCRIPT = 64 * MIB


@dataclass
class KernelState:
    """No field is changed in place, so a shallow copy is a snapshot."""

    first_break: int
    program_break: int
    descriptors: Descriptors
    answers: int = 0
    redirected: int = 0  # writes to descriptors 1 and 2 that went to a file, which no journal has
    process_id: int = 0  # as the program was last told
    interventions: int = 0
    transcript: int = 0
    flushes: int = 0  # of the C library's buffer for standard output
    heap_events: int = 0
    allocating: tuple[int, int | None] | None = None  # a size, and the block that it replaces
    input: tuple[int, int] = (0, 0)  # a chunk, and an offset in it
    random: int = 0
    clock_readings: Mapping[str, int] = field(default_factory=dict)
    slept: int = 0  # nanoseconds
    ticks: int = 0
    keys: int = 0
    recent_readings: int = 0  # of the clock, in this segment and since the last sleep

    @property
    def calls(self) -> int:
        """How many have been made that could change a file."""
        return self.answers + self.redirected


class Piece(NamedTuple):
    """Text on one stream. `offset` is its place in the whole transcript."""

    stream: int
    offset: int
    text: bytes


class Transcript:
    """All that was printed and read, in order."""

    def __init__(self) -> None:
        self.on_print: Callable[[int, bytes], None] | None = None
        self._content = bytearray()
        self._starts: list[int] = []
        self._streams: list[int] = []

    def add(self, state: KernelState, stream: int, text: bytes) -> None:
        if text and state.transcript == len(self._content):  # else it is being replayed
            if len(self._content) + len(text) > MAX_TRANSCRIPT:
                raise cannot_replay(f"it has printed more than {MAX_TRANSCRIPT // MIB} MiB")
            if self._streams[-1:] != [stream]:
                self._starts.append(len(self._content))
                self._streams.append(stream)
            self._content += text
            if self.on_print and stream != INPUT:
                self.on_print(stream, text)
        state.transcript += len(text)

    def pieces(self, start: int, end: int) -> Iterator[Piece]:
        index = bisect.bisect(self._starts, start)
        while start < end:
            stop = min(self._starts[index], end) if index < len(self._starts) else end
            yield Piece(self._streams[index - 1], start, bytes(self._content[start:stop]))
            start, index = stop, index + 1

    def truncate(self, size: int) -> None:
        kept = bisect.bisect_left(self._starts, size)
        del self._content[size:], self._starts[kept:], self._streams[kept:]
