"""The emulator of the system calls that no journal has an answer for.

Each is answered as Linux would, or refused by name. Nothing here changes the program: an answer is
data, which the kernel keeps and then applies.
"""

import os
import struct
from collections.abc import Callable
from pathlib import Path

from harness.arch.errors import Errno, SyscallError
from harness.host import process
from harness.replay.cpu.halt import Cause, Halt, HaltError, cannot_replay
from harness.replay.kernel.clocks import BILLION, SLEEPS, Clocks, require_plain_sleep, sleep_time
from harness.replay.kernel.descriptor_calls import DescriptorCalls
from harness.replay.kernel.files import FileOverlay
from harness.replay.kernel.memory_calls import MAX_MAPPING, memory_handlers
from harness.replay.kernel.path_calls import PathCalls
from harness.replay.kernel.request import Handler, Reply, Request
from harness.replay.kernel.state import KernelState
from harness.run.console import Console
from harness.run.inputs import Inputs
from harness.run.journal.recorded_inputs import RecordedInputs, reading_of
from harness.run.script import has_invalid_flags
from harness.run.setup import STACK_SIZE, Setup

_MAX_RANDOM = 2**25 - 1  # bytes that one `getrandom` gives
_STACK_LIMIT = 3  # RLIMIT_STACK
_FUTEX_WAKES = (1, 129)
_BLOCK_SIGNALS, _UNBLOCK_SIGNALS, _SET_SIGNALS, _SIGNAL_SET_SIZE = 0, 1, 2, 8


class SyscallEmulator:
    """`chunks` of input are read one at a time, as a terminal's lines are. An empty one ends it."""

    def __init__(
        self,
        setup: Setup,
        inputs: Inputs,
        supply: RecordedInputs,
        *,
        stack_top: int,
        world: Console | None,
    ) -> None:
        self.supply, self.chunks, self.world = supply, list(supply.input), world
        self.files = FileOverlay(setup.cwd or Path.cwd(), is_confined=bool(setup.confinement))
        self.clocks, self.is_terminal = Clocks(), inputs.is_terminal
        self.process_id = supply.process_id or os.getpid()
        # It may answer `getrandom` for a size, with bytes or with a negative error number.
        self.script: Callable[[int], bytes | int | None] = lambda _: None
        terminals = inputs.terminals
        descriptors = DescriptorCalls(
            self.files,
            self._input,
            self._random,
            terminals,
            is_input_a_file=inputs.is_file,
        )
        self._handlers: dict[str, Handler] = {
            **descriptors.handlers(),
            **PathCalls(self.files, setup.executable.path, terminals).handlers(),
            **self.clocks.handlers(),
            **memory_handlers(stack_top),
            "getrandom": self._get_random,
            "sysinfo": lambda it: it.filling(0, it.pack(0, 0, 0, 0, MAX_MAPPING, *[0] * 8, 1)),
            "prlimit64": _limit,
            "ugetrlimit": _limit_in_words,
            **dict.fromkeys(("futex", "futex_time64"), _futex),
            "rt_sigprocmask": _mask_signals,
            **dict.fromkeys(("sched_yield", "cacheflush"), lambda _: 0),
            **dict.fromkeys(("set_tls", "get_tls"), lambda _: 0),  # the rest is the CPU's
            "getppid": lambda _: 1,
            **dict.fromkeys(("getpid", "gettid", "set_tid_address"), lambda _: self.process_id),
            **dict.fromkeys(_with_32("getuid", "geteuid"), lambda _: process.user()),
            **dict.fromkeys(_with_32("getgid", "getegid"), lambda _: process.group()),
            **dict.fromkeys(("set_robust_list", "rseq"), _absent),  # as under QEMU
        }

    def answer(self, name: str, call: Request) -> Reply:
        """Raises SyscallError for a failure."""
        if name in SLEEPS:
            require_plain_sleep(name, call)
            self.sleep(sleep_time(name, call))
            return 0, b""
        if name not in self._handlers:
            raise cannot_replay(f"it makes the system call {name}")
        self.files.call, self.files.now = call.state.calls, self.clocks.date(call.state.slept)
        reply = self._handlers[name](call)
        if reading := reading_of(name, call.arguments):
            known, count = (
                self.supply.clock.get(reading, []),
                call.state.clock_readings.get(reading, 0),
            )
            if count < len(known):
                return known[count]
        return (reply, b"") if isinstance(reply, int) else reply

    def sleep(self, nanoseconds: int) -> None:
        if nanoseconds and self.world and not self.world.sleep(nanoseconds / BILLION):
            raise HaltError(Halt(Cause.INPUT))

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

    def _get_random(self, call: Request) -> Reply:
        if has_invalid_flags(call.arguments[2]):
            raise SyscallError(Errno.EINVAL)
        call.require_room(0, call.arguments[1])
        size = min(call.arguments[1], _MAX_RANDOM)
        if (answer := self.script(size)) is None:
            return size, self._random(call.state, size)
        return (answer, b"") if isinstance(answer, int) else (len(answer), answer)

    def _random(self, state: KernelState, size: int) -> bytes:
        known = self.supply.random[state.random : state.random + size]
        return known + os.urandom(size - len(known))


def _with_32(*names: str) -> list[str]:
    """A machine whose ids once had 16 bits has each of their calls twice."""
    return [*names, *(f"{name}32" for name in names)]


def _absent(_: Request) -> int:
    raise SyscallError(Errno.ENOSYS)


def _limit(call: Request) -> Reply:
    """The C library asks for the size of the stack."""
    if (call.integer(0), call.integer(1), call.arguments[2]) != (0, _STACK_LIMIT, 0):
        raise cannot_replay("it uses prlimit64, other than to ask for the size of its stack")
    return call.filling(3, struct.pack("<2Q", STACK_SIZE, STACK_SIZE) if call.arguments[3] else b"")


def _limit_in_words(call: Request) -> Reply:
    if call.integer(0) != _STACK_LIMIT:
        raise cannot_replay("it uses getrlimit, other than to ask for the size of its stack")
    return call.filling(1, call.pack(STACK_SIZE, STACK_SIZE))


def _futex(call: Request) -> int:
    """There is no other thread to wake."""
    if call.integer(1) not in _FUTEX_WAKES:
        raise cannot_replay("it waits on a futex")
    return 0


def _mask_signals(call: Request) -> Reply:
    """No signal is ever blocked."""
    how, new, old = call.integer(0), *call.arguments[1:3]
    is_known = not new or how in (_BLOCK_SIGNALS, _UNBLOCK_SIGNALS, _SET_SIGNALS)
    if call.arguments[3] != _SIGNAL_SET_SIZE or not is_known:
        raise SyscallError(Errno.EINVAL)
    if new and any(call.words(1, 1)) and how != _UNBLOCK_SIGNALS:
        raise cannot_replay("it uses signals")
    return call.filling(2, bytes(_SIGNAL_SET_SIZE if old else 0))
