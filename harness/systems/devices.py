"""The replay's interface to a system's memory-mapped devices."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Protocol

from harness.systems.kernel_mode import Processor


class Stroke(IntEnum):
    """A terminal or a pipe only tells that a key was typed; a page tells when it goes up too."""

    TYPED = 0
    DOWN = 1
    UP = 2


class Device(Protocol):
    """Its registers are plain memory, so polling one costs nothing. It is told only of the loads
    and stores that have an effect, just before they happen. A shallow copy is a snapshot.
    """

    @property
    def loads(self) -> range: ...

    @property
    def stores(self) -> range: ...

    @property
    def own_memory(self) -> range:
        """What it needs besides the memory that the program knows of."""

    @property
    def named_keys(self) -> Mapping[str, bytes]:
        """What a terminal sends for the keys that a browser knows by a name."""

    def boot(self, machine: Processor) -> None: ...

    def load(self, machine: Processor) -> None: ...

    def store(self, machine: Processor, value: int) -> bytes | None:
        """What it prints, or None if this shows a frame."""

    def tick(self, machine: Processor) -> None:
        """Some time has passed."""

    def has_key(self, key: bytes) -> bool: ...

    def first_key(self, typed: bytes) -> bytes:
        """The bytes that make up one key."""

    def accepts(self, machine: Processor, stroke: Stroke) -> bool:
        """Whether the program could take a key now. One that was only typed must not be missed."""

    def give(self, machine: Processor, key: bytes, stroke: Stroke) -> None: ...

    def withdraw(self, machine: Processor) -> bytes:
        """Take back a key that the program has not read."""

    def interrupt(self, machine: Processor, *, is_asleep: bool) -> None:
        """Raise one if it is due. The program may be anywhere, unless it has just slept."""
