"""Guest memory on Linux: a sparse file in memory, whose holes are the untouched pages."""

import mmap
import os
import weakref
from collections.abc import Iterator

from harness.host.portable.memory import Blocks


class SparseFile:
    """An offset is an address."""

    def __init__(self, size: int) -> None:
        self._file = os.memfd_create("replay")
        weakref.finalize(self, os.close, self._file)
        os.ftruncate(self._file, size)

    def read(self, address: int, size: int) -> bytes:
        return os.pread(self._file, size, address)

    def write(self, address: int, content: bytes) -> None:
        os.pwrite(self._file, content, address)

    def views(self, start: int, end: int) -> Iterator[tuple[int, memoryview]]:
        margin = start % mmap.ALLOCATIONGRANULARITY
        mapping = mmap.mmap(self._file, end - start + margin, offset=start - margin)
        yield start, memoryview(mapping)[margin:]

    def touched(self, start: int, end: int) -> Iterator[range]:
        while start < end:
            try:
                start = os.lseek(self._file, start, os.SEEK_DATA)
            except OSError:  # there is no more
                return
            hole = os.lseek(self._file, start, os.SEEK_HOLE)
            yield range(start, min(hole, end))
            start = hole


def address_space(size: int) -> SparseFile | Blocks:
    """`ulimit -f` counts a file's holes too."""
    try:
        return SparseFile(size)
    except OSError:  # a confined replay may not ask for the limit, so it is found by trying
        return Blocks()
