"""A system call that is to be answered, and the checks that its arguments must pass."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.arch.emulation import Abi
from harness.arch.errors import Errno, SyscallError
from harness.arch.target import Target
from harness.replay.cpu.halt import cannot_replay
from harness.replay.cpu.memory import READ, WRITE, Memory
from harness.replay.kernel.descriptors import Descriptor
from harness.replay.kernel.state import KernelState

WORKING_FOLDER = -100  # AT_FDCWD
_PATH_MAX = 4096
_WIDE = 8

Reply = tuple[int, bytes]  # a result, and data


def as_int(word: int) -> int:
    """Linux reads only the low 32 bits of an argument that is a C `int`."""
    return (word + 2**31) % 2**32 - 2**31


class Request(NamedTuple):
    """Each method takes the index of an argument, and raises SyscallError if that is a bad one."""

    target: Target
    memory: Memory
    state: KernelState
    arguments: Sequence[int]
    content: bytes = b""  # what a write passes

    @property
    def abi(self) -> Abi:
        return self.target.emulation.abi

    def given(self, *arguments: int) -> "Request":
        """As another call would be asked the same."""
        return self._replace(arguments=arguments)

    def integer(self, index: int) -> int:
        return as_int(self.arguments[index])

    def wide(self, index: int) -> int:
        """A signed 64-bit argument, which takes two registers on a 32-bit machine."""
        if self.target.word == _WIDE:
            return self.target.signed(self.arguments[index])
        index += index % 2 if self.abi.aligns_pairs else 0
        content = self.pack(self.argument(index), self.argument(index + 1))
        return int.from_bytes(content, self.target.byte_order, signed=True)

    def argument(self, index: int) -> int:
        """One after the fourth, which not every machine passes in a register."""
        if index >= len(self.arguments):
            raise cannot_replay("it passes a system call some of its arguments on the stack")
        return self.arguments[index]

    def descriptor(self, index: int = 0) -> Descriptor:
        if (found := self.state.descriptors.get(self.integer(index))) is None:
            raise SyscallError(Errno.EBADF)
        return found

    def require_room(self, index: int, size: int) -> None:
        """Like QEMU, this wants all of a buffer to be there."""
        if self.memory.accessible(self.arguments[index], size, WRITE) < size:
            raise SyscallError(Errno.EFAULT)

    def filling(self, index: int, data: bytes, result: int = 0) -> Reply:
        """The reply that stores data where an argument points."""
        self.require_room(index, len(data))
        return result, data

    def path(self, index: int) -> str:
        address = self.arguments[index]
        content = self.memory.read(address, self.memory.accessible(address, _PATH_MAX, READ))
        name, terminator, _ = content.partition(b"\0")
        if not terminator:
            raise SyscallError(Errno.ENAMETOOLONG if len(name) == _PATH_MAX else Errno.EFAULT)
        return name_as_text(name)

    def words(self, index: int, count: int, size: int = 0) -> list[int]:
        """They have the machine's size, unless another is given."""
        address, word, order = (
            self.arguments[index],
            size or self.target.word,
            self.target.byte_order,
        )
        if self.memory.accessible(address, count * word, READ) < count * word:
            raise SyscallError(Errno.EFAULT)
        table = self.memory.read(address, count * word)
        return [int.from_bytes(table[at : at + word], order) for at in range(0, len(table), word)]

    def pack(self, *words: int, size: int = 0) -> bytes:
        size, order = size or self.target.word, self.target.byte_order
        return b"".join((each % 256**size).to_bytes(size, order) for each in words)


def name_as_text(name: bytes) -> str:
    """A name on Windows cannot hold bytes that are not UTF-8, so there they are Latin-1."""
    try:
        return os.fsdecode(name)
    except UnicodeDecodeError:
        return name.decode("latin-1")


Handler = Callable[[Request], int | Reply]
