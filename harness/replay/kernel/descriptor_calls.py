"""The system calls that work on an open descriptor."""

import stat
import struct
from collections.abc import Callable, Container

from harness.arch.errors import Errno, SyscallError
from harness.host import process
from harness.host.process import MIB
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel.descriptors import (
    DEVICES,
    INPUT,
    MAX_DESCRIPTORS,
    STREAMS,
    ZERO_DEVICE,
    Descriptor,
    lowest_free,
)
from harness.replay.kernel.files import FileOverlay
from harness.replay.kernel.inodes import Inode
from harness.replay.kernel.request import Handler, Reply, Request, as_int
from harness.replay.kernel.state import KernelState
from harness.run.journal.recorded_inputs import RANDOM_DEVICES
from harness.systems.calls import Control

_MAX_READ = 128 * MIB
_POSITION_SIZE = 8
_FROM_START, _FROM_HERE, _FROM_END, _TO_DATA, _TO_HOLE = range(5)
_LOCKS_AND_OTHERS = (*range(5, 18), *range(33, 39), *range(1024, 1039))  # fcntl's other commands

Source = Callable[[KernelState, int], bytes]  # it gives up to so many bytes


class DescriptorCalls:
    """`is_input_a_file` says that a process could move about in its standard input."""

    def __init__(
        self,
        files: FileOverlay,
        typed: Source,
        random: Source,
        terminals: Container[int],
        *,
        is_input_a_file: bool,
    ) -> None:
        self._files, self._typed, self._random = files, typed, random
        self._terminals, self._is_input_a_file = terminals, is_input_a_file

    def handlers(self) -> dict[str, Handler]:
        return {
            "read": lambda call: self._read(call, call.descriptor().position),
            "pread64": lambda call: self._read(call, _offset(call)),
            **dict.fromkeys(("write", "writev"), self._write_here),
            "pwrite64": lambda call: self._write(call, _offset(call))[0],
            "lseek": self._seek_by_word,
            "_llseek": self._seek_by_pair,
            "ftruncate": lambda call: self._truncate(call, call.target.signed(call.arguments[1])),
            "ftruncate64": lambda call: self._truncate(call, call.wide(1)),
            "fchmod": self._set_mode,
            **dict.fromkeys(("fsync", "fdatasync"), _synchronise),
            "close": _close,
            "dup": _duplicate,
            "dup2": _duplicate_onto,
            "dup3": _duplicate_with_flags,
            **dict.fromkeys(("fcntl", "fcntl64"), _control_file),
            "ioctl": self._control_device,
        }

    def _file(self, descriptor: Descriptor) -> Inode:
        if (inode := self._files.inode_of(descriptor)).is_folder:
            raise SyscallError(Errno.EISDIR)
        return inode

    def _read(self, call: Request, position: int) -> Reply:
        descriptor, size = call.descriptor(), min(call.arguments[2], _MAX_READ)
        if not descriptor.is_readable:
            raise SyscallError(Errno.EBADF)
        call.require_room(1, call.arguments[2])
        if descriptor.path in STREAMS:
            if descriptor.flags & call.abi.open.non_blocking and not self._is_input_a_file:
                raise cannot_replay("it reads its input without waiting (O_NONBLOCK)")
            content = self._typed(call.state, size) if size else b""
        elif descriptor.path in RANDOM_DEVICES:
            content = self._random(call.state, size)
        elif descriptor.path in DEVICES:
            content = bytes(size if descriptor.path == ZERO_DEVICE else 0)
        else:
            content = bytes(self._files.content(self._file(descriptor))[position : position + size])
        return len(content), content

    def _write_here(self, call: Request) -> Reply:
        return self._write(call, call.descriptor().position)

    def _write(self, call: Request, position: int) -> Reply:
        """The data of an append is the position that it leaves."""
        descriptor, size = call.descriptor(), len(call.content)
        if not descriptor.is_writable:
            raise SyscallError(Errno.EBADF)
        if descriptor.path in DEVICES or not size:
            return size, b""
        inode, appends = self._file(descriptor), descriptor.flags & call.abi.open.append
        self._files.write(inode, inode.size if appends else position, call.content)
        return size, call.pack(inode.size) if appends else b""

    def _seek_by_word(self, call: Request) -> int:
        position = self._seek(call, call.target.signed(call.arguments[1]), call.integer(2))
        if call.target.signed(position) != position:
            raise SyscallError(Errno.EINVAL)
        return position

    def _seek_by_pair(self, call: Request) -> Reply:
        position = self._seek(call, call.integer(1) << 32 | call.arguments[2], call.argument(4))
        return call.filling(3, call.pack(position, size=_POSITION_SIZE))

    def _seek(self, call: Request, offset: int, whence: int) -> int:
        descriptor, whence = call.descriptor(), as_int(whence)
        if not _FROM_START <= whence <= _TO_HOLE:
            raise SyscallError(Errno.EINVAL)
        if descriptor.path in STREAMS:
            # The C library gives back what it has read ahead, and does as well if it cannot.
            gives_back = whence == _FROM_HERE and offset < 0
            if STREAMS[descriptor.path] == INPUT and self._is_input_a_file and not gives_back:
                raise cannot_replay("it uses lseek on its standard input")
            raise SyscallError(Errno.ESPIPE)
        if descriptor.path in DEVICES:
            return 0
        inode = self._files.inode_of(descriptor)
        if whence > _FROM_END or (inode.is_folder and whence == _FROM_END):
            raise cannot_replay("it uses lseek in a way that depends on the disk")
        position = (0, descriptor.position, inode.size)[whence] + offset
        if not 0 <= position < 2**63:
            raise SyscallError(Errno.EINVAL)
        return position

    def _truncate(self, call: Request, size: int) -> int:
        if size < 0:
            raise SyscallError(Errno.EINVAL)
        descriptor = call.descriptor()
        if descriptor.path in DEVICES or not descriptor.is_writable:
            raise SyscallError(Errno.EINVAL)
        self._files.resize(self._file(descriptor), size)
        return 0

    def _set_mode(self, call: Request) -> int:
        if (descriptor := call.descriptor()).path in DEVICES:
            raise cannot_replay(f"it uses fchmod on {descriptor.path}")
        inode = self._files.inode_of(descriptor)
        if inode.origin and inode.status and inode.status.st_uid != process.user() != 0:
            raise cannot_replay(f"it uses fchmod on {inode.path}, which is another user's")
        self._files.set_mode(inode, stat.S_IMODE(call.integer(1) & 0xFFFF))
        return 0

    def _control_device(self, call: Request) -> Reply:
        descriptor, request, terminal = call.descriptor(), call.integer(1), call.abi.terminal
        is_terminal = descriptor.path in STREAMS and STREAMS[descriptor.path] in self._terminals
        if is_terminal and request == terminal.get_modes:
            order = "<" if call.target.byte_order == "little" else ">"
            modes = struct.pack(f"{order}4Ix19s", *terminal.modes, terminal.characters)
            return call.filling(2, modes)
        if request != terminal.get_modes and request not in terminal.other_requests:
            raise cannot_replay(f"it uses ioctl {request % 2**32:#x}")
        if is_terminal:
            raise cannot_replay("it controls the terminal")
        raise SyscallError(Errno.EINVAL if descriptor.path in RANDOM_DEVICES else Errno.ENOTTY)


def _offset(call: Request) -> int:
    """Of a call that has its own."""
    if (offset := call.wide(3)) < 0:
        raise SyscallError(Errno.EINVAL)
    if (path := call.descriptor().path) in STREAMS:
        if STREAMS[path] == INPUT:
            raise cannot_replay("it uses pread or pwrite on its standard input")
        raise SyscallError(Errno.ESPIPE)
    return offset


def _synchronise(call: Request) -> int:
    if call.descriptor().path in DEVICES:
        raise SyscallError(Errno.EINVAL)
    return 0


def _close(call: Request) -> int:
    call.descriptor()
    return 0


def _duplicate(call: Request, first: int = 0) -> int:
    call.descriptor()
    if (number := lowest_free(call.state.descriptors, first)) >= MAX_DESCRIPTORS:
        raise SyscallError(Errno.EMFILE)
    return number


def _duplicate_onto(call: Request) -> int:
    call.descriptor()
    if not 0 <= call.integer(1) < MAX_DESCRIPTORS:
        raise SyscallError(Errno.EBADF)
    return call.integer(1)


def _duplicate_with_flags(call: Request) -> int:
    if call.integer(2) & ~call.abi.open.close_on_exec or call.integer(0) == call.integer(1):
        raise SyscallError(Errno.EINVAL)
    return _duplicate_onto(call)


def _control_file(call: Request) -> int:
    descriptor, command, value = call.descriptor(), call.integer(1), call.integer(2)
    if command in (Control.DUPLICATE, Control.DUPLICATE_CLOSING):
        if not 0 <= value < MAX_DESCRIPTORS:
            raise SyscallError(Errno.EINVAL)
        return _duplicate(call, value)
    if command == Control.GET_CLOSING:
        return int(descriptor.closes_on_exec)
    if command == Control.GET_FLAGS:
        return descriptor.flags
    if command == Control.SET_CLOSING:
        return 0
    if command == Control.SET_FLAGS and not value & call.abi.open.unsupported:
        return 0
    if command == Control.SET_FLAGS or command in _LOCKS_AND_OTHERS:
        raise cannot_replay(f"it uses fcntl with the command {command}")
    raise SyscallError(Errno.EINVAL)
