"""The calls that the C library makes to its own allocators, as `strdup` and `getline` do."""

from collections.abc import Sequence

from harness.memory.heap import Request, ShadowHeap
from harness.memory.values import Execution
from harness.replay.timeline import Timeline
from harness.systems.libc import ALLOCATORS, OTHER_ALLOCATORS


class InnerAllocations:
    """Without them, a block that the library has used again would still count as freed."""

    def __init__(self, timeline: Timeline, heap: ShadowHeap) -> None:
        self._timeline, self._heap, self._convention = timeline, heap, timeline.target.convention
        labels, is_library = timeline.image.labels, timeline.code.is_library
        self._entries = {
            labels[name]: name
            for name in (*OTHER_ALLOCATORS, *ALLOCATORS)
            if is_library(labels.get(name))
        }
        self._back: int | None = None  # where the allocator that is running will return
        self._request: Request = (None, None)

    def follow(self, addresses: Sequence[int], start: int, call: Execution) -> None:
        """These instructions of the library have run, from a time, for a call of the user's."""
        if self._back is None and self._entries.keys().isdisjoint(addresses):
            return
        for time, address in enumerate(addresses, start):
            if address == self._back:
                self.finish(time, call)
            elif self._back is None and address in self._entries:
                self._enter(self._entries[address], time)

    def finish(self, time: int, call: Execution) -> None:
        """The allocator that was running, if one was, has returned."""
        if self._back is not None:
            self._back, address = None, 0
            if self._request[0] is not None:
                address = self._timeline.machine_at(time).register(self._convention.results[0])
            self._heap.change(self._request, address, call, clears=True, is_packed=False)

    def _enter(self, name: str, time: int) -> None:
        if name not in ALLOCATORS:
            self._heap.forget_freed()
            return
        register = self._timeline.machine_at(time).register
        self._request = ALLOCATORS[name](*map(register, self._convention.arguments[:2]))
        self._back = self._timeline.target.code_address(register(self._convention.link))
