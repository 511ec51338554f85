"""The emulated program's memory.

It is one sparse file in memory, in which an offset is an address. So several CPUs can share it,
and the kernel tells us which pages have been touched, which makes a snapshot cheap.
"""

import bisect
import ctypes
import mmap
import os
import weakref
from collections.abc import Iterator, Mapping
from typing import NamedTuple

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
        self._file = os.memfd_create("replay")
        weakref.finalize(self, os.close, self._file)
        os.ftruncate(self._file, _SPACE)
        self.regions: tuple[Region, ...] = ()
        self._last: Mapping[int, bytes] = {}

    def view(self, region: Region) -> tuple[mmap.mmap, int]:
        """A mapping in this process, and the region's address in it while the mapping lives."""
        start = page_down(region.start, mmap.ALLOCATIONGRANULARITY)
        mapping = mmap.mmap(self._file, region.end - start, offset=start)
        return mapping, ctypes.addressof(ctypes.c_char.from_buffer(mapping)) + region.start - start

    # The map

    def map(self, region: Region) -> None:
        """Fresh zeros, in the place of whatever was there."""
        self.unmap(region.start, region.end)
        self._insert(region)

    def unmap(self, start: int, end: int) -> None:
        self._cut(start, end)
        for address in self._touched(start, end):
            os.pwrite(self._file, _ZEROS, address)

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
        index, end = max(bisect.bisect(self.regions, (address, _SPACE + 1)) - 1, 0), address
        for region in self.regions[index:]:
            if end >= address + size or not region.start <= end < region.end:
                break
            if not region.access & access:
                break
            end = region.end
        return min(end - address, size)

    def read(self, address: int, size: int) -> bytes:
        size = self.accessible(address, size, READ | WRITE | EXECUTE)
        return os.pread(self._file, size, address) if size else b""

    def write(self, address: int, content: bytes) -> None:
        """The caller must know that the memory is mapped."""
        os.pwrite(self._file, content, address)

    def string(self, address: int) -> bytes:
        return self.read(address, PAGE).partition(b"\0")[0]

    # Snapshots

    def save(self) -> Contents:
        pages = {}
        for count, address in enumerate(self._changeable()):
            if count * PAGE > MAX_TOUCHED:
                raise cannot_replay(f"it uses more than {MAX_TOUCHED // MIB} MiB of memory")
            page, last = os.pread(self._file, PAGE, address), self._last.get(address)
            if page != _ZEROS:
                pages[address] = last if last is not None and last == page else page
        self._last = pages
        return Contents(self.regions, pages)

    def restore(self, contents: Contents) -> None:
        for address in self._changeable():
            if address not in contents.pages:
                os.pwrite(self._file, _ZEROS, address)
        for address, page in contents.pages.items():
            os.pwrite(self._file, page, address)
        self.regions, self._last = contents

    def _changeable(self) -> Iterator[int]:
        for region in self.regions:
            if not region.is_constant:
                yield from self._touched(region.start, region.end)

    def _touched(self, start: int, end: int) -> Iterator[int]:
        while start < end:
            try:
                start = os.lseek(self._file, start, os.SEEK_DATA)
            except OSError:  # there is no more
                return
            hole = os.lseek(self._file, start, os.SEEK_HOLE)
            yield from range(start, min(hole, end), PAGE)
            start = hole
