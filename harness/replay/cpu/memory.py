"""The emulated program's memory.

Several CPUs share it. The host knows which pages have been touched, which makes a snapshot cheap.
"""

import bisect
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harness.host.memory import guest_memory
from harness.host.process import MIB
from harness.replay.cpu.halt import cannot_replay

PAGE = 4096
READ, WRITE, EXECUTE = 1, 2, 4  # as both Linux and Unicorn have them
MAX_TOUCHED = 64 * MIB
_SPACE = 1 << 48
_ZEROS = bytes(PAGE)


class Region(NamedTuple):
    start: int
    end: int
    access: int
    is_constant: bool = False  # code and the like, which snapshots leave out


class Contents(NamedTuple):
    """`pages` leaves out those that are all zeros. Equal pages are shared between snapshots."""

    regions: tuple[Region, ...]
    pages: Mapping[int, bytes]


def page_down(address: int, page: int = PAGE) -> int:
    return address - address % page


def page_up(address: int, page: int = PAGE) -> int:
    return address + -address % page


class Memory:
    def __init__(self) -> None:
        self._store = guest_memory(_SPACE)
        self.regions: tuple[Region, ...] = ()
        self._last: Mapping[int, bytes] = {}

    def views(self, region: Region) -> list[tuple[int, memoryview]]:
        """The region in this process's own memory: the start of each piece, and its bytes."""
        return list(self._store.views(region.start, region.end))

    # The map

    def map(self, region: Region) -> None:
        """Fresh zeros, in the place of whatever was there."""
        self.unmap(region.start, region.end)
        self._insert(region)

    def unmap(self, start: int, end: int) -> None:
        self._cut(start, end)
        for address in self._touched(start, end):
            self._store.write(address, _ZEROS)

    def protect(self, start: int, end: int, access: int) -> None:
        for part in self._cut(start, end):
            self._insert(
                Region(part.start, part.end, access, part.is_constant and not access & WRITE)
            )

    def free_span(self, size: int, lowest: int) -> int:
        for region in self.regions:
            if region.end > lowest and region.start < lowest + size:
                lowest = region.end
        return lowest

    def _insert(self, region: Region) -> None:
        if region.start < region.end:
            self.regions = tuple(sorted((*self.regions, region)))

    def _cut(self, start: int, end: int) -> list[Region]:
        """Take a span out of the map, and give the parts that were in it."""
        kept, removed = [], []
        for each in self.regions:
            kept += [
                each._replace(end=min(each.end, start)),
                each._replace(start=max(each.start, end)),
            ]
            removed.append(each._replace(start=max(each.start, start), end=min(each.end, end)))
        self.regions = tuple(sorted(each for each in kept if each.start < each.end))
        return [each for each in removed if each.start < each.end]

    # Bytes

    def accessible(self, address: int, size: int, access: int) -> int:
        """How many of the bytes from an address allow an access."""
        index, end = bisect.bisect(self.regions, (address, _SPACE + 1)), address
        for start, stop, allowed, _ in self.regions[index - 1 :] if index else ():
            if not (start <= end < stop and allowed & access):
                break
            if (end := stop) >= address + size:
                return size
        return min(end - address, size)

    def read(self, address: int, size: int) -> bytes:
        size = self.accessible(address, size, READ | WRITE | EXECUTE)
        return self._store.read(address, size) if size else b""

    def write(self, address: int, content: bytes) -> None:
        """The caller must know that the memory is mapped."""
        self._store.write(address, content)

    def string(self, address: int) -> bytes:
        return self.read(address, PAGE).partition(b"\0")[0]

    # Snapshots

    def save(self) -> Contents:
        pages = {}
        for count, address in enumerate(self._changeable()):
            if count * PAGE > MAX_TOUCHED:
                raise cannot_replay(f"it uses more than {MAX_TOUCHED // MIB} MiB of memory")
            page, last = self._store.read(address, PAGE), self._last.get(address)
            if page != _ZEROS:
                pages[address] = last if last is not None and last == page else page
        self._last = pages
        return Contents(self.regions, pages)

    def restore(self, contents: Contents) -> None:
        for address in self._changeable():
            if address not in contents.pages:
                self._store.write(address, _ZEROS)
        for address, page in contents.pages.items():
            self._store.write(address, page)
        self.regions, self._last = contents

    def _changeable(self) -> Iterator[int]:
        for region in self.regions:
            if not region.is_constant:
                yield from self._touched(region.start, region.end)

    def _touched(self, start: int, end: int) -> Iterator[int]:
        for span in self._store.touched(start, end):
            yield from span[::PAGE]
