"""Snapshots of a run, within a budget of memory."""

import bisect
from collections import OrderedDict

from harness.host.process import MIB
from harness.replay.cpu.memory import PAGE
from harness.replay.history.emulator import Snapshot

_KEPT_BYTES, _RECENT_BYTES = 96 * MIB, 64 * MIB
_MAX_KEPT, _MAX_RECENT = 2048, 128
_PAGE_ENTRY = 100  # bytes that a snapshot spends on a page that it shares


class Checkpoints:
    """One is kept every `interval`, which doubles when they grow too large; others for a while."""

    def __init__(self, first: Snapshot, interval: int) -> None:
        self.interval = interval
        self._kept = {0: first}
        self._recent: OrderedDict[int, Snapshot] = OrderedDict()
        self._times = [0]
        self._size, self._last = 0, first

    def is_due(self, time: int) -> bool:
        return time % self.interval == 0 and time not in self._kept

    def __contains__(self, time: int) -> bool:
        return time in self._kept or time in self._recent

    def before(self, time: int) -> tuple[int, Snapshot]:
        """The latest at or before a time."""
        found = self._times[bisect.bisect(self._times, time) - 1]
        if found in self._recent:
            self._recent.move_to_end(found)
            return found, self._recent[found]
        return found, self._kept[found]

    def add(self, time: int, snapshot: Snapshot) -> None:
        if time not in self:
            bisect.insort(self._times, time)
        if self.is_due(time):
            self._kept[time] = snapshot
            self._size += _added_size(snapshot, self._last)
            self._last = snapshot
            while (self._size > _KEPT_BYTES or len(self._kept) > _MAX_KEPT) and len(self._kept) > 1:
                self._thin_out()
        else:
            self._recent[time] = snapshot
            room = _RECENT_BYTES // (PAGE * (len(snapshot.contents.pages) + 1))
            while len(self._recent) > max(min(room, _MAX_RECENT), 1):
                self._times.remove(self._recent.popitem(last=False)[0])

    def forget_after(self, time: int) -> None:
        self._kept = {at: it for at, it in self._kept.items() if at <= time}
        self._recent = OrderedDict((at, it) for at, it in self._recent.items() if at <= time)
        self._recount()

    def _thin_out(self) -> None:
        self.interval *= 2
        self._kept = {at: it for at, it in self._kept.items() if at % self.interval == 0}
        self._recount()

    def _recount(self) -> None:
        self._times = sorted({*self._kept, *self._recent})
        self._size, self._last = 0, self._kept[0]
        for _, snapshot in sorted(self._kept.items()):
            self._size += _added_size(snapshot, self._last)
            self._last = snapshot


def _added_size(snapshot: Snapshot, earlier: Snapshot) -> int:
    pages, shared = snapshot.contents.pages, earlier.contents.pages
    changed = sum(page is not shared.get(address) for address, page in pages.items())
    return PAGE * changed + _PAGE_ENTRY * len(pages)
