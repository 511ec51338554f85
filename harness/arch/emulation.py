"""The data that the replay needs in order to run an architecture on Unicorn."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from harness.arch.errors import Errno
from harness.arch.instruction_set import InstructionSet

READ_ONLY, WRITE_ONLY, READ_WRITE, ACCESS_MODE = range(4)  # open's flags that all machines share


class Addressing(NamedTuple):
    """A load or a store of `size` bytes at a register plus an offset."""

    base: str
    offset: int
    size: int
    is_write: bool


class AlignedAccess(NamedTuple):
    """An access at base + offset + scale * index_register, which must be a multiple of `size`."""

    base: str
    offset: int
    size: int
    holds: Callable[[int], bool] | None = None  # its condition, as in a Guard
    index_register: str | None = None
    scale: int = 0
    is_fixed_up: bool = False  # Linux carries it out after the CPU has refused; QEMU does not


class Guard(NamedTuple):
    """The condition of the instruction `offset` bytes after the one that was asked about.

    `holds` takes the status register. Without it, the instruction has no effect of its own.
    """

    offset: int
    size: int
    holds: Callable[[int], bool] | None
    is_enforced: bool = True  # by Unicorn; if not, the engine must jump over it
    keeps_flags: bool = False  # although the same bits would set them without the condition


class StatusRegister(NamedTuple):
    """The register that has the flags, and also says how the CPU reads instructions."""

    name: str
    settable: int  # the bits that a program can change
    stale: int  # those that a memory hook may leave set, and which must then be cleared
    instruction_set: Callable[[int], InstructionSet]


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
    has_usual_stat: bool = True  # whether `struct stat` is as kernel/status.py lays it out
    aligns_pairs: bool = False  # a 64-bit argument in two registers starts at an even one

    def error(self, usual: Errno) -> int:
        return self.errors.get(usual, usual)


class Emulation(NamedTuple):
    """`architecture`, `modes`, `cpus` and the values of `registers` are Unicorn's constants."""

    architecture: int
    modes: Mapping[str, int]  # by byte order
    cpus: Mapping[str | None, int]  # by --cpu, where Unicorn's usual one will not do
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
    # The undefined instructions that Linux takes for breakpoints.
    traps: Mapping[InstructionSet, tuple[int, ...]] = MappingProxyType({})
    thread_register: int | None = None  # if only the kernel can set it
    status: StatusRegister | None = None
    # From the bytes at an instruction: the conditions that it sets, and the alignment that Unicorn
    # does not demand of it.
    guards: Callable[[bytes, InstructionSet], Iterable[Guard]] | None = None
    aligned_access: Callable[[bytes, InstructionSet], AlignedAccess | None] | None = None
