"""The store behind an emulated program's memory."""

from collections.abc import Iterator
from typing import Protocol

from harness.host.forms import memory


class GuestMemory(Protocol):
    """An address space of zeros that costs only its touched pages. Several CPUs can share it."""

    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, content: bytes) -> None: ...

    def views(self, start: int, end: int) -> Iterator[tuple[int, memoryview]]:
        """The span in this process's own memory: the start of each piece, and its bytes."""

    def touched(self, start: int, end: int) -> Iterator[range]:
        """Spans of whole pages, outside which all is zero."""


def guest_memory(size: int) -> GuestMemory:
    return memory.address_space(size)
