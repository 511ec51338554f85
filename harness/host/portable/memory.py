"""Guest memory without sparse files: blocks of anonymous memory, each made when first needed."""

import collections
import mmap
from collections.abc import Iterator

_BLOCK = 1 << 24
_GRAIN = 1 << 16
_ZEROS = bytes(_GRAIN)


class Blocks:
    """The host cannot say which pages have been touched, so they are searched for."""

    def __init__(self) -> None:
        self._blocks = collections.defaultdict[int, memoryview](_new_block)

    def read(self, address: int, size: int) -> bytes:
        return b"".join(part for _, part in self.views(address, address + size))

    def write(self, address: int, content: bytes) -> None:
        for start, part in self.views(address, address + len(content)):
            part[:] = content[start - address : start - address + len(part)]

    def views(self, start: int, end: int) -> Iterator[tuple[int, memoryview]]:
        while start < end:
            number, offset = divmod(start, _BLOCK)
            part = self._blocks[number][offset : offset + end - start]
            yield start, part
            start += len(part)

    def touched(self, start: int, end: int) -> Iterator[range]:
        for number in sorted(self._blocks):
            within = max(start, number * _BLOCK), min(end, (number + 1) * _BLOCK)
            for address, part in self.views(*within):
                for offset in range(0, len(part), _GRAIN):
                    grain = part[offset : offset + _GRAIN]
                    if not _ZEROS.startswith(grain):  # unlike ==, this is one memcmp
                        yield range(address + offset, address + offset + len(grain))


def _new_block() -> memoryview:
    return memoryview(mmap.mmap(-1, _BLOCK, access=mmap.ACCESS_WRITE))


def address_space(size: int) -> Blocks:
    return Blocks()
