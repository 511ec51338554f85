"""The store behind an emulated program's memory."""

import mmap
from collections.abc import Iterator
from typing import Protocol

from harness.host.linux.memory import SparseFile


class GuestMemory(Protocol):
    """An address space of zeros that costs only its touched pages. Several CPUs can share it."""

    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, content: bytes) -> None: ...

    def view(self, start: int, end: int) -> tuple[mmap.mmap, int]:
        """A mapping in this process, and the span's address in it while the mapping lives."""

    def touched(self, start: int, end: int) -> Iterator[range]:
        """Spans of whole pages, outside which all is zero."""


def guest_memory(size: int) -> GuestMemory:
    return SparseFile(size)
