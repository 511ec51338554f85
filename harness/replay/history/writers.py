"""The step that gave a register its value, found in a time that hardly grows with the run.

The current segment is scanned for a write. Before it, the register's values at the starts of
segments are bisected for the one in which it came to hold its value, and only that is scanned.
So an earlier write of the same value may be found in place of the last, and after a long
series of calls into a library, so may one that only saved and restored the register.
"""

import bisect
import functools
import itertools
from collections.abc import Iterable

from harness.analysis.code import Code
from harness.arch.instruction import Flow
from harness.replay.history.edited import EditLog
from harness.replay.history.history import SEGMENT, History
from harness.replay.history.steps import Steps

_KEPT = 1024  # answers, and samples of the registers
_PARTS_KEPT = 8
_MAX_PASSED = 4  # calls that only borrowed a register


class RegisterWriters:
    def __init__(self, history: History, steps: Steps, code: Code, edits: EditLog) -> None:
        self._history, self._steps, self._code, self._edits = history, steps, code, edits
        self._sites = functools.cache(self._sites_of)
        self._sample = functools.lru_cache(_KEPT)(self._sample_at)
        self._before = functools.lru_cache(_KEPT)(self._before_segment)
        self._last_times = functools.lru_cache(_PARTS_KEPT)(self._last_times_in)
        history.on_forget.append(self._forget)

    def last(self, register: str, now: int) -> int | None:
        """A moment before another. What the user has set is passed over."""
        bits, edit = self._sample(now)[register], self._edits.latest(register, now)
        while True:
            found = self._giver(register, bits, now)
            if edit is None or (found is not None and found >= edit):
                return found
            now, bits = edit, self._edits.replaced(edit)[register]
            edit = self._edits.latest(register, now - 1)

    def _giver(self, register: str, bits: int, now: int) -> int | None:
        """A segment may start inside a call that has borrowed the register, and gives it back."""
        for _ in range(_MAX_PASSED):
            found = self._within(register, bits, now - now % SEGMENT, now)
            if found is None:
                found = self._before(register, now // SEGMENT)
            if found is None or self._steps.address(found) not in self._calls:
                return found
            if self._sample(found)[register] != bits:
                return found
            now = found
        return now

    def _within(self, register: str, bits: int, start: int, end: int) -> int | None:
        """In the first part of a segment, at the end of which the register holds `bits`."""
        written = self._last_run(self._sites(register), start, end)
        moment = None if written is None else self._steps.containing(written)
        if written is not None and (self._last_run(self._calls, start, end) or 0) <= written:
            return moment
        # Of a call into the kernel or a library, we can see only what it changed.
        moments = self._steps.moments(start // SEGMENT)
        first = bisect.bisect(moments, start if written is None else written)
        times = [start] * (written is None) + moments[first : bisect.bisect_left(moments, end)]
        if not times or self._sample(times[0])[register] == bits:
            return moment
        index = bisect.bisect_left(times, True, key=lambda it: self._sample(it)[register] == bits)
        return self._steps.containing(times[index - 1])

    def _before_segment(self, register: str, segment: int) -> int | None:
        """The strides double, and are aligned so as to meet checkpoints and earlier samples."""
        bits = self._sample(segment * SEGMENT)[register]

        def holds(segment: int) -> bool:
            return self._sample(segment * SEGMENT)[register] == bits

        high = segment
        for shift in range(segment.bit_length()):
            low = (segment >> shift) - 1 << shift
            if not holds(low):
                high = bisect.bisect_left(range(high), True, low + 1, key=holds)
                return self._within(register, bits, (high - 1) * SEGMENT, high * SEGMENT)
            high = low
        return None

    def _last_run(self, addresses: Iterable[int], start: int, end: int) -> int | None:
        times = self._last_times(start, end)
        return max((times[each] for each in addresses if each in times), default=None)

    def _last_times_in(self, start: int, end: int) -> dict[int, int]:
        scan = self._history.scan(start // SEGMENT)
        run = zip(scan.addresses[: end - start], itertools.count(start))
        return dict(
            (it for it in run if it[1] - start not in scan.skipped) if scan.skipped else run
        )

    def _sample_at(self, time: int) -> dict[str, int]:
        self._history.seek(time)
        return self._history.machine.registers()

    def _sites_of(self, register: str) -> list[int]:
        return [at for at, each in self._code.instructions.items() if register in each.writes]

    @functools.cached_property
    def _calls(self) -> set[int]:
        """The instructions that may lead out of the user's code."""
        return {
            at
            for at, each in self._code.instructions.items()
            if each.flow is Flow.SYSTEM_CALL
            or self._code.is_library(each.target)
            or (each.flow is Flow.CALL and isinstance(each.target, str))
        }

    def _forget(self, _: int) -> None:
        for cache in (self._sample, self._before, self._last_times):
            cache.cache_clear()
