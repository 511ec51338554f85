"""The blocks of the heap, live and freed, found by address."""

import bisect

from harness.memory.detector import DOUBLE_FREE, INVALID_FREE
from harness.memory.shadow import Shadow
from harness.memory.values import Allocation, Execution, Pointer, Region, Taint, Value

# The C library gives a block of this size back to the system, which may put anything there.
_MAPPED_APART = 128 * 1024
_SMALLEST_CHUNK, _ALIGNMENT = 4, 2  # words

Request = tuple[int | None, int | None]  # a size to allocate, and a block to free


class ShadowHeap:
    """`live` has the blocks by their start. A freed one is known until its memory is used again."""

    def __init__(self, shadow: Shadow, word: int) -> None:
        self._shadow, self._word = shadow, word
        self.live: dict[int, Allocation] = {}
        self._chunks: list[Allocation] = []  # the C library's, in order
        self._starts: list[int] = []

    def at(self, address: int) -> Allocation | None:
        """The C library's block that an address is in or, if the block is live, just beside."""
        index = bisect.bisect(self._starts, address)
        if index and address < self._limit(block := self._chunks[index - 1]):
            return block
        if index < len(self._starts) and address >= self._starts[index] - self._word:
            return self._chunks[index] if self._chunks[index].is_live else None
        return None

    def with_origin(self, value: Value, address: int, event: Execution) -> Value:
        """A value that has no origin gets that of the block which it points to."""
        block = None if isinstance(value, (Pointer, Taint)) else self.at(address)
        return Pointer(block, "", *event) if block else value

    def fault_in_freeing(self, origin: Region, address: int) -> str | None:
        if isinstance(origin, Allocation) and origin.freed and address == origin.start:
            return DOUBLE_FREE
        is_certain = isinstance(origin, Allocation) or origin.start <= address < origin.end
        return INVALID_FREE if is_certain and address not in self.live else None

    def change(
        self, request: Request, address: int, event: Execution, *, clears: bool, is_packed: bool
    ) -> Allocation | None:
        """An allocator has answered with an address, or 0. This gives the block that is there."""
        (size, given_up), shadow = request, self._shadow
        old = self.live.pop(given_up, None) if given_up and (address or not size) else None
        if old and old.start != address:
            old.freed, old.is_live = event, False
            if old.end - old.start >= _MAPPED_APART:
                self._replace(old.start, old.end, [])
        if not address or size is None or (is_packed and not size):
            return None
        if given_up:  # we cannot tell the cleared part of a block from its new part
            clears = old is None or old.is_cleared
        block = Allocation(address, address + size, event, clears, is_packed)
        kept = min(old.end - old.start, size) if old else 0
        if old and old.is_live:
            block, old.end, old.made = old, block.end, block.made
            shadow.forget(address + kept, block.end)
        else:
            shadow.forget(address, block.end)
            if old:
                shadow.move(old.start, address, kept)
        self.live[address] = block
        if not is_packed:
            self._replace(address, self._limit(block), [block])
        return block

    def forget_freed(self) -> None:
        """An allocator that we do not follow may have used any of them again."""
        self._chunks = [each for each in self._chunks if each.is_live]
        self._starts = [each.start for each in self._chunks]

    def _limit(self, block: Allocation) -> int:
        """After a live block come its padding and the next one's header, which are nobody's."""
        if not block.is_live:
            return max(block.end, block.start + 1)
        size = max(block.end - block.start + self._word, _SMALLEST_CHUNK * self._word)
        return block.start + size + -size % (_ALIGNMENT * self._word)

    def _replace(self, start: int, end: int, blocks: list[Allocation]) -> None:
        first, last = (bisect.bisect_left(self._starts, it) for it in (start, end))
        if first and self._chunks[first - 1].end > start:
            first -= 1
        self._chunks[first:last] = blocks
        self._starts[first:last] = [each.start for each in blocks]
