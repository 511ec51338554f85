"""The data that the replay needs in order to run an architecture on Unicorn."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from harness.arch.errors import Errno

ACCESS_MODE, READ_ONLY, WRITE_ONLY = 3, 0, 1  # open's flags that all architectures share


class Addressing(NamedTuple):
    """A load or a store of `size` bytes at a register plus an offset."""

    base: str
    offset: int
    size: int
    is_write: bool


class Abi(NamedTuple):
    """Linux's constants that differ between architectures."""

    create: int
    exclusive: int
    truncate: int
    append: int
    anonymous: int
    get_terminal: int  # TCGETS
    errors: Mapping[Errno, int]  # those that do not have their usual numbers

    def error(self, usual: Errno) -> int:
        return self.errors.get(usual, usual)


class Emulation(NamedTuple):
    """`architecture`, `modes`, `cpus` and the values of `registers` are Unicorn's constants."""

    architecture: int
    modes: Mapping[str, int]  # by byte order
    cpus: Mapping[str, int]  # for a --cpu other than the usual one
    registers: Mapping[str, int]  # pc, and all others of up to 64 bits
    vector_registers: Mapping[str, int]
    flags: Mapping[str, tuple[str, int]]  # each one's register and bit
    analysed_as: Mapping[str, str]  # the decoder's names for registers, where they differ
    system_call: int  # the number of its interrupt
    signals: Mapping[int, int]  # for other interrupts
    prepare: Callable[[Any], None]  # it gets a new CPU
    abi: Abi
    stack_top: int  # as under QEMU
    capabilities: int  # the bits of AT_HWCAP that Unicorn can honour
    # Masks and bits of the instructions that Linux allows and a replay does not.
    refused: tuple[tuple[int, int], ...] = ()
    # From an instruction's word to its access, where Unicorn's memory hooks cannot be used.
    addressing: Callable[[int], Addressing | None] | None = None
