"""The emulator of the system calls that no journal has an answer for.

Nothing here changes the program: an answer is data, which the kernel keeps and then applies.
"""

import os
import stat
import struct
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.arch.emulation import ACCESS_MODE, READ_ONLY, WRITE_ONLY
from harness.arch.errors import Errno
from harness.arch.target import Target
from harness.host import process
from harness.host.process import MIB
from harness.replay.cpu.halt import Cause, Halt, HaltError, cannot_replay
from harness.replay.cpu.memory import WRITE, Memory, page_up
from harness.replay.kernel.files import FileChange, FileOverlay, SyscallError
from harness.replay.kernel.state import INPUT, STREAMS, KernelState
from harness.run.console import Console
from harness.run.journal.recorded_inputs import RANDOM_DEVICES, RecordedInputs

Reply = tuple[int, bytes]  # a result, and data
Arguments = Sequence[int]

PROCESS_ID = 1000
_NULL_DEVICE = "/dev/null"
_WORKING_FOLDER = -100
_FIRST_INVALID_RANDOM_FLAGS = 6
_MAP_FIXED = 0x10
_MAX_MAPPING, _MAX_READ, _MAX_DESCRIPTORS = 1024 * MIB, 16 * MIB, 1024
_GAP_ABOVE_STACK = 8 * MIB
_BILLION = 10**9
_STAT = struct.Struct("<16xI12xQ8xqi68x")  # mode, device, size and block size
_TERMINAL_DEVICE = 136 << 8
_SUCCEED = "close munmap mprotect madvise futex nanosleep clock_nanosleep sched_yield fsync fcntl"
# The C library does without these.
_ABSENT = "rt_sigprocmask set_robust_list rseq prlimit64 readlinkat mremap"


class SyscallEmulator:
    """`chunks` of input are read one at a time, as a terminal's lines are. An empty one ends it."""

    def __init__(
        self,
        target: Target,
        memory: Memory,
        supply: RecordedInputs,
        *,
        folder: Path,
        stack_top: int,
        is_terminal: bool,
        is_confined: bool,
        world: Console | None,
    ) -> None:
        self._target, self._abi, self._memory = target, target.emulation.abi, memory
        self.supply, self.chunks, self.world = supply, list(supply.input), world
        self.files = FileOverlay(is_confined=is_confined)
        self.is_paced = False  # whoever runs it may spend the time that it sleeps
        self.clock: Callable[[int], int] = self._now  # in nanoseconds, given those slept
        # It may answer `getrandom` for a size, with bytes or with a negative error number.
        self.script: Callable[[int], bytes | int | None] = lambda _: None
        self._last_reading = (time.time_ns(), 0)  # and what had been slept by then
        self._folder, self._stack_top, self.is_terminal = folder, stack_top, is_terminal
        self._handlers: dict[str, Callable[[KernelState, Arguments], Reply]] = {
            "read": self._read,
            "open": lambda state, arguments: self._open(state, (_WORKING_FOLDER, *arguments)),
            "openat": self._open,
            "lseek": self._seek,
            "unlinkat": self._unlink,
            "fstat": self._stat,
            "newfstatat": self._stat_at,
            "ioctl": self._control,
            "getrandom": self._get_random,
            "brk": self._move_break,
            "mmap": self._map,
            "sysinfo": lambda *_: (0, self._words(0, 0, 0, 0, _MAX_MAPPING, *[0] * 8, 1)),
            **dict.fromkeys(("getpid", "gettid", "set_tid_address"), lambda *_: (PROCESS_ID, b"")),
            **dict.fromkeys(("getuid", "geteuid"), lambda *_: (process.user(), b"")),
            **dict.fromkeys(("getgid", "getegid"), lambda *_: (process.group(), b"")),
            **dict.fromkeys(_SUCCEED.split(), lambda *_: (0, b"")),
            **dict.fromkeys(_ABSENT.split(), lambda *_: (-self._abi.error(Errno.ENOSYS), b"")),
        }

    def answer(self, name: str, arguments: Arguments, state: KernelState) -> Reply:
        try:
            if name in ("clock_gettime", "gettimeofday", "time"):
                return self._clock(name, state)
            if name == "close":
                self._descriptor(state, arguments[0])
            if name not in self._handlers:
                raise cannot_replay(f"it makes the system call {name}")
            return self._handlers[name](state, arguments)
        except SyscallError as error:
            return -self._abi.error(error.number), b""

    # Descriptors

    def write(self, state: KernelState, number: int, content: bytes) -> int:
        """To any descriptor but standard output and error."""
        if number not in state.descriptors:
            return -Errno.EBADF
        path, flags, position = state.descriptors[number]
        if path in STREAMS:
            return len(content) if self.is_terminal or STREAMS[path] != INPUT else -Errno.EBADF
        if flags & ACCESS_MODE == READ_ONLY:
            return -Errno.EBADF
        if path not in (_NULL_DEVICE, *RANDOM_DEVICES):
            offset = len(self._content(path)) if flags & self._abi.append else position
            self.files.change(FileChange(state.answers, path, offset, content))
        return len(content)

    def _descriptor(self, state: KernelState, number: int) -> tuple[str, int, int]:
        if number not in state.descriptors:
            raise SyscallError(Errno.EBADF)
        return state.descriptors[number]

    def _content(self, path: str) -> bytes | bytearray:
        is_device = path in (_NULL_DEVICE, *RANDOM_DEVICES, *STREAMS)
        return b"" if is_device else self.files.content(path) or b""

    def _room(self, address: int, size: int) -> int:
        """Like QEMU, this wants all of a buffer to be there."""
        if self._memory.accessible(address, size, WRITE) < size:
            raise SyscallError(Errno.EFAULT)
        return min(size, _MAX_READ)

    def _read(self, state: KernelState, arguments: Arguments) -> Reply:
        path, flags, position = self._descriptor(state, arguments[0])
        size = self._room(*arguments[1:3])
        is_output = STREAMS.get(path, INPUT) != INPUT and not self.is_terminal
        if is_output or flags & ACCESS_MODE == WRITE_ONLY:
            raise SyscallError(Errno.EBADF)
        if path in STREAMS:
            content = self._input(state, size) if size else b""
        elif path in RANDOM_DEVICES:
            content = self._random(state, size)
        else:
            content = bytes(self._content(path)[position : position + size])
        return len(content), content

    def _input(self, state: KernelState, size: int) -> bytes:
        chunk, offset = state.input
        if chunk < len(self.chunks):
            return self.chunks[chunk][offset : offset + size]
        if self.chunks[-1:] == [b""] and not self.is_terminal:  # a pipe's end is final
            return b""
        if self.world and (content := self.world.read()) is not None:
            self.chunks.append(content)
            return content[:size]
        raise HaltError(Halt(Cause.INPUT))

    def path(self, name: bytes) -> str:
        return os.path.normpath(self._folder / os.fsdecode(name))

    def _named(self, folder: int, address: int) -> bytes:
        name = self._memory.string(address)
        if not name:
            raise SyscallError(Errno.ENOENT if self._memory.read(address, 1) else Errno.EFAULT)
        if (folder - _WORKING_FOLDER) % 2**32 and not name.startswith(b"/"):
            raise SyscallError(Errno.ENOTDIR)  # no folder can have been opened
        return name

    def _open(self, state: KernelState, arguments: Arguments) -> Reply:
        name, flags = self._named(*arguments[:2]), arguments[2]
        path = self.path(name)
        number = min(set(range(len(state.descriptors) + 1)) - state.descriptors.keys())
        if number >= _MAX_DESCRIPTORS:
            raise SyscallError(Errno.EMFILE)
        if path in (_NULL_DEVICE, *RANDOM_DEVICES, *STREAMS):
            return number, name
        exists, abi = self.files.content(path) is not None, self._abi
        if not exists and not flags & abi.create:
            raise SyscallError(Errno.ENOENT)
        if exists and flags & abi.create and flags & abi.exclusive:
            raise SyscallError(Errno.EEXIST)
        if not exists or flags & ACCESS_MODE != READ_ONLY:
            self.files.require_writable(path)
            if not exists or flags & abi.truncate:
                mode = stat.S_IMODE(arguments[3] & 0xFFFF)
                self.files.change(FileChange(state.answers, path, None, b"", mode))
        return number, name

    def _seek(self, state: KernelState, arguments: Arguments) -> Reply:
        path, _, position = self._descriptor(state, arguments[0])
        if path in STREAMS:
            raise SyscallError(Errno.ESPIPE)
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: position, os.SEEK_END: len(self._content(path))}
        offset, origin = self._target.signed(arguments[1]), origins.get(arguments[2])
        if origin is None or origin + offset < 0:
            raise SyscallError(Errno.EINVAL)
        return origin + offset, b""

    def _unlink(self, state: KernelState, arguments: Arguments) -> Reply:
        path = self.path(self._named(*arguments[:2]))
        if self.files.content(path) is None:
            raise SyscallError(Errno.ENOENT)
        self.files.require_writable(path)
        self.files.change(FileChange(state.answers, path, None, None))
        return 0, b""

    def _stat(self, state: KernelState, arguments: Arguments) -> Reply:
        return self._status(self._descriptor(state, arguments[0])[0])

    def _stat_at(self, state: KernelState, arguments: Arguments) -> Reply:
        if not self._memory.string(arguments[1]):
            return self._stat(state, arguments)
        path = self.path(self._named(*arguments[:2]))
        if self.files.content(path) is None:
            raise SyscallError(Errno.ENOENT)
        return self._status(path)

    def _status(self, path: str) -> Reply:
        if path in STREAMS and self.is_terminal:
            return 0, _STAT.pack(stat.S_IFCHR | 0o620, _TERMINAL_DEVICE, 0, 1024)
        kind = stat.S_IFIFO if path in STREAMS else stat.S_IFREG
        return 0, _STAT.pack(kind | 0o644, 0, len(self._content(path)), 4096)

    def _control(self, state: KernelState, arguments: Arguments) -> Reply:
        if self._descriptor(state, arguments[0])[0] not in STREAMS or not self.is_terminal:
            raise SyscallError(Errno.ENOTTY)
        if arguments[1] != self._abi.get_terminal:
            raise cannot_replay("it controls the terminal")
        return 0, b""

    # Chance and time

    def _get_random(self, state: KernelState, arguments: Arguments) -> Reply:
        if arguments[2] % 2**32 >= _FIRST_INVALID_RANDOM_FLAGS:
            raise SyscallError(Errno.EINVAL)
        size = self._room(*arguments[:2])
        if (answer := self.script(size)) is None:
            return size, self._random(state, size)
        return (answer, b"") if isinstance(answer, int) else (len(answer), answer)

    def _random(self, state: KernelState, size: int) -> bytes:
        known = self.supply.random[state.random : state.random + size]
        return known + os.urandom(size - len(known))

    def _clock(self, name: str, state: KernelState) -> Reply:
        """A replay does not sleep, so its clock runs ahead by what it should have slept."""
        known, count = self.supply.clock.get(name, []), state.clock_readings.get(name, 0)
        if count < len(known):
            return known[count]
        seconds, nanoseconds = divmod(self.clock(state.slept), _BILLION)
        if name == "time":
            return seconds, self._words(seconds)
        fraction = nanoseconds if name == "clock_gettime" else nanoseconds // 1000
        return 0, self._words(seconds, fraction)

    def _now(self, slept: int) -> int:
        if not self.is_paced:
            return time.time_ns() + slept
        last, slept_then = self._last_reading
        self._last_reading = (max(time.time_ns(), last + slept - slept_then), slept)
        return self._last_reading[0]

    def sleep(self, nanoseconds: int) -> None:
        if self.world and not self.world.sleep(nanoseconds / _BILLION):
            raise HaltError(Halt(Cause.INPUT))

    def _words(self, *words: int) -> bytes:
        return b"".join(each.to_bytes(self._target.word, self._target.byte_order) for each in words)

    # Memory

    def _move_break(self, state: KernelState, arguments: Arguments) -> Reply:
        wanted, end = arguments[0], page_up(state.program_break)
        is_free = self._memory.free_span(wanted - end, end) == end
        is_near = abs(wanted - end) <= _MAX_MAPPING and wanted > self._memory.regions[0].end
        return wanted if is_near and is_free else state.program_break, b""

    def _map(self, _: KernelState, arguments: Arguments) -> Reply:
        address, size, _access, flags = arguments[:4]
        if not flags & self._abi.anonymous:
            raise cannot_replay("it maps a file into memory")
        if not 0 < size <= _MAX_MAPPING:
            raise SyscallError(Errno.ENOMEM if size else Errno.EINVAL)
        if not flags & _MAP_FIXED:
            address = self._memory.free_span(page_up(size), self._stack_top + _GAP_ABOVE_STACK)
        return address, b""
