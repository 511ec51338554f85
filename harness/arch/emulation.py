"""The data that the replay needs in order to run an architecture on Unicorn."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from harness.arch.errors import Errno

READ_ONLY, WRITE_ONLY, READ_WRITE, ACCESS_MODE = range(4)  # open's flags that all machines share


class Addressing(NamedTuple):
    """A load or a store of `size` bytes at a register plus an offset."""

    base: str
    offset: int
    size: int
    is_write: bool


class OpenFlags(NamedTuple):
    create: int
    exclusive: int
    truncate: int
    append: int
    non_blocking: int
    synchronous: int
    directory: int
    no_follow: int
    implied: int  # O_LARGEFILE, on a machine that always sets it
    unsupported: int  # O_ASYNC, O_DIRECT, O_NOATIME and O_PATH, which the engine refuses
    close_on_exec: int = 0x8_0000
    nameless: int = 0x40_0000  # the bit that O_TMPFILE adds to O_DIRECTORY

    @property
    def remembered(self) -> int:
        """Those that an open file still has."""
        of_path = self.directory | self.no_follow | self.nameless
        return self.append | self.non_blocking | self.synchronous | of_path


class TerminalAbi(NamedTuple):
    """`modes` and `characters` are a `termios` that reads whole lines and echoes them."""

    get_modes: int  # TCGETS
    other_requests: tuple[int, ...]  # the three forms of TCSETS, and TIOCGWINSZ
    modes: tuple[int, int, int, int]
    characters: bytes


def numbered_names(runs: Mapping[int, str]) -> dict[int, str]:
    """From the first number of each run of names."""
    return {n: name for first, run in runs.items() for n, name in enumerate(run.split(), first)}


class Abi(NamedTuple):
    """Linux's constants that differ between architectures."""

    names: Mapping[int, str]  # of all its system calls
    open: OpenFlags
    terminal: TerminalAbi
    anonymous: int
    user_space: int  # the address at which it ends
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
