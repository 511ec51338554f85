"""Steps: instructions as the user wrote them. A moment is the time at which one starts."""

import bisect
from collections.abc import Callable, Iterator

from harness.analysis.code import Code
from harness.replay.cpu.halt import Cause
from harness.replay.history.history import SEGMENT, History
from harness.toolchain.dependencies import COMPILED_SUFFIXES


class InterruptedSearchError(Exception):
    """`time` is how far the search had got, so that one which goes on from there misses nothing."""

    def __init__(self, time: int) -> None:
        super().__init__(time)
        self.time = time


def step_spans(code: Code) -> dict[int, int]:
    """The address at which each step starts, and that at which its own instructions end."""
    spans: dict[int, int] = {}
    for start, end, origin in code.image.rows:
        starts = code.within(start, end)
        if code.target.expands_instructions or origin[0].file.endswith((*COMPILED_SUFFIXES, ".h")):
            spans.update(dict.fromkeys(list(starts)[:1], end))
        else:
            spans.update({at: at + each.size for at, each in starts.items()})
    return spans


class Steps:
    """`interrupted` is asked at each segment of a long search."""

    def __init__(self, history: History, code: Code, interrupted: Callable[[], bool]) -> None:
        self._history, self._interrupted = history, interrupted
        self.spans, self.alignment = step_spans(code), code.target.instruction_alignment
        self._known: tuple[object, list[int]] = (None, [])

    def segments(self, time: int, *, backward: bool = False) -> Iterator[int]:
        """From the segment of a time, to the start or the end of the run."""
        first = segment = time // SEGMENT
        while self._history.has(segment):
            if segment != first and self._interrupted():
                covered = self._first_moment(segment + 1, time) if backward else segment * SEGMENT
                raise InterruptedSearchError(covered)
            yield segment
            segment += -1 if backward else 1

    def _first_moment(self, segment: int, time: int) -> int:
        """The earliest from a segment on, looking no further than a time; or else just past it."""
        later = map(self.moments, range(segment, time // SEGMENT + 1))
        return next((moments[0] for moments in later if moments), time + 1)

    def after(self, time: int) -> int | None:
        for segment in self.segments(time + 1):
            moments = self.moments(segment)
            if (index := bisect.bisect(moments, time)) < len(moments):
                return moments[index]
        return None

    def following(self, time: int) -> int | None:
        """The next moment, which may be the end; None if the run waits before it."""
        moment, end = self.after(time), self._history.end
        if moment is None and end and end.halt.cause is not Cause.INPUT and time < end.time:
            return end.time
        return moment

    def containing(self, time: int) -> int | None:
        """The last moment at or before a time. This cannot be interrupted."""
        end = self._history.end
        for segment in range(min(time, end.time - 1 if end else time) // SEGMENT, -1, -1):
            moments = self.moments(segment)
            if index := bisect.bisect(moments, time):
                return moments[index - 1]
        return None

    def between(self, start: int, end: int) -> int:
        """How many steps start at or after one time, and before another."""
        segments = map(self.moments, range(start // SEGMENT, (end - 1) // SEGMENT + 1))
        return sum(bisect.bisect_left(it, end) - bisect.bisect_left(it, start) for it in segments)

    def address(self, time: int) -> int:
        return self._history.scan(time // SEGMENT).addresses[time % SEGMENT]

    def is_skipped(self, time: int) -> bool:
        """Whether the instruction at a time did nothing, since its condition was false."""
        return time % SEGMENT in self._history.scan(time // SEGMENT).skipped

    def own_instructions(self, moment: int) -> list[int]:
        """The addresses that a step runs through before control leaves it, and where it goes."""
        start = self.address(moment)
        span, found = range(start, self.spans[start]), [start]
        for time in range(moment + 1, moment + 2 + len(span) // self.alignment):
            addresses = self._history.scan(time // SEGMENT).addresses
            if time % SEGMENT >= len(addresses):
                break
            found.append(addresses[time % SEGMENT])
            if found[-1] not in span or found[-1] == start:
                break
        return found

    def moments(self, segment: int) -> list[int]:
        scan, spans = self._history.scan(segment), self.spans
        if self._known[0] is not scan:
            self._known = (
                scan,
                [n for n, at in enumerate(scan.addresses, scan.start) if at in spans],
            )
        return self._known[1]
