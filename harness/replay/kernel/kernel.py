"""The system calls of a replayed program. Each is answered once, and then always alike."""

import os
from collections.abc import Mapping, Sequence

from harness.arch.emulation import ACCESS_MODE
from harness.arch.errors import Errno, SyscallError
from harness.arch.signals import Signal
from harness.replay.cpu.halt import Cause, Halt, HaltError, cannot_replay, departed
from harness.replay.cpu.memory import READ, WRITE, Memory
from harness.replay.cpu.withheld import require_known
from harness.replay.kernel.clocks import SLEEPS, TIME_ZONE_SIZE, sleep_time
from harness.replay.kernel.descriptors import (
    DEVICES,
    ERRORS,
    INPUT,
    OUTPUT,
    STREAMS,
    Descriptor,
    with_shared,
)
from harness.replay.kernel.memory_calls import change_map, map_zeros
from harness.replay.kernel.path_calls import OPENINGS, device_named
from harness.replay.kernel.request import Request, as_int, name_as_text
from harness.replay.kernel.state import KernelState, Transcript
from harness.replay.kernel.syscalls import SyscallEmulator
from harness.run.journal.journal import Answer, Intervention, WithheldValue
from harness.run.journal.recorded_inputs import CLOCK_CALLS, RANDOM_DEVICES, reading_of
from harness.systems.calls import (
    BEYOND_REPLAY,
    CALLS,
    COUNTER,
    COUNTER_CALL,
    CallShape,
    Control,
    Extent,
    is_duplication,
)
from harness.toolchain.elf.image import Image

MAX_ANSWERS = 500_000
_MAX_VECTORS = 1024
_WRITES = ("write", "writev", "pwrite64")
# A game that waits by reading the clock over and over would fill the journal, so it gets naps.
_READINGS_AWAKE, _NAP = 8, 4_000_000


class Kernel:
    """With `is_closed`, the answers are those of a whole run, so there can be no more. With
    `is_sealed`, there may be, but they must come from a journal too.

    `transfers` collects the memory that calls read and write: address, size, and whether written.
    """

    def __init__(
        self,
        image: Image,
        memory: Memory,
        outside: SyscallEmulator,
        state: KernelState,
        settings: bytes,
    ) -> None:
        self._image, self._target, self._memory = image, image.target, memory
        self._abi = self._target.emulation.abi
        self._names = {**self._abi.names, **{n: it for it, n in self._target.linux.numbers.items()}}
        self._names[COUNTER_CALL] = COUNTER
        self._settings = settings
        self.outside, self.state, self.transcript = outside, state, Transcript()
        self.answers: list[Answer] = []
        self._redirected: list[Answer] = []
        self.interventions: Sequence[Intervention] = ()
        self.withheld: Sequence[WithheldValue] = ()
        self.is_closed = self.is_sealed = self.has_devices = False
        self.is_watched = False  # on a terminal as it runs, so MARS must not hold its prints back
        self.transfers: list[tuple[int, int, bool]] = []

    def call(self, address: int, number: int, arguments: Sequence[int]) -> int:
        name = self.name_of(number)
        call = Request(self._target, self._memory, self.state, arguments)
        if name in ("exit", "exit_group"):
            raise HaltError(Halt(Cause.EXIT, arguments[0] & 0xFF))
        if name in ("kill", "tgkill"):
            raise self._raise(name, call, is_own=address in self._image.own_calls)
        if name in ("write", "writev") and as_int(arguments[0]) in (OUTPUT, ERRORS):
            return self._print(name, number, call)
        if address in self._image.own_calls:
            return self._own_call(name, arguments)
        if name in BEYOND_REPLAY:
            raise cannot_replay(f"it uses {BEYOND_REPLAY[name]}")
        if (answer := self._recorded(name, number, arguments)) is None:
            self.answers.append(answer := self._new(name, number, call))
        try:
            if answer.result >= 0:
                self._apply(name, call, answer)
        except SyscallError:
            raise departed(f"it gives {name} a bad argument") from None
        self.state.answers += 1
        return answer.result

    def name_of(self, number: int) -> str:
        return self._names.get(number, "")

    def truncate(self) -> None:
        """Forget all that follows the current state."""
        del self.answers[self.state.answers :], self._redirected[self.state.redirected :]
        self.is_closed = False
        self.transcript.truncate(self.state.transcript)
        self.outside.files.rewind(self.state.calls)

    def intervene(self) -> Mapping[str, int] | None:
        """At a trap, do what a test did there, and give the registers that it left."""
        if self.state.interventions == len(self.interventions):
            if self.interventions and not self.is_closed:
                raise HaltError(Halt(Cause.INPUT))
            return None
        registers, memory = self.interventions[self.state.interventions]
        self.state.interventions += 1
        for address, content in memory:
            self._memory.write(address, content)
        return registers

    def _raise(self, name: str, call: Request, *, is_own: bool) -> HaltError:
        number = call.integer(1 if name == "kill" else 2)
        if not is_own and call.integer(0) not in (0, self.state.process_id):
            return cannot_replay("it signals another process")
        raised = self._target.linux.signals.get(number, number)
        if raised not in (Signal.SIGABRT, Signal.SIGFPE):  # by `abort`, and by libgcc's divisions
            return cannot_replay("it uses signals")
        return HaltError(Halt(Cause.SIGNAL, Signal(raised)))

    def _own_call(self, name: str, arguments: Sequence[int]) -> int:
        """The probe and the MARS runtime setting themselves up."""
        if name == "read":
            self._memory.write(arguments[1], self._settings)
            return len(self._settings)
        if name == "mmap":
            map_zeros(self._memory, *arguments[:3])
            return arguments[0]
        if name == "ioctl":  # as on a terminal, prints must keep their order with a device's
            return 0 if self.has_devices or self.is_watched else -Errno.ENOTTY
        return self.outside.process_id if name == "getpid" else 0

    def _written(self, name: str, call: Request) -> bytes:
        """What a write passes. One with several parts stops before the first that is not there."""
        spans = [(call.arguments[1], call.arguments[2])]
        if name == "writev":
            if not 0 <= call.integer(2) <= _MAX_VECTORS:
                raise SyscallError(Errno.EINVAL)
            words = call.words(1, 2 * call.integer(2))
            spans = list(zip(words[::2], words[1::2], strict=True))
        content = b""
        for start, size in spans:
            if self._memory.accessible(start, size, READ) < size:
                if content:
                    break
                raise SyscallError(Errno.EFAULT)
            require_known(self.withheld, start, size)
            self.transfers.append((start, size, False))
            content += self._memory.read(start, size)
        return content

    def _print(self, name: str, number: int, call: Request) -> int:
        """A write to descriptor 1 or 2, which a journal leaves out wherever it goes."""
        state = self.state
        try:
            if not (descriptor := call.descriptor()).is_writable:
                raise SyscallError(Errno.EBADF)
            content = self._written(name, call)
        except SyscallError as error:
            return -error.number
        if descriptor.path in STREAMS:
            self.transcript.add(state, max(STREAMS[descriptor.path], OUTPUT), content)
        if descriptor.path in DEVICES:
            return len(content)
        if state.redirected == len(self._redirected):
            has_happened = state.answers < len(self.answers) or self.is_closed or self.is_sealed
            as_asked = Answer(number, (), len(content))
            self._redirected.append(as_asked if has_happened else self._new(name, number, call))
        if (answer := self._redirected[state.redirected]).result >= 0:
            self._move_position(name, call, answer)
        state.redirected += 1
        return answer.result

    # Finding an answer

    def _recorded(self, name: str, number: int, arguments: Sequence[int]) -> Answer | None:
        if name == COUNTER and self._lacks_counter():
            raise cannot_replay("it reads the CPU's counter, which that run did not record")
        if self.state.answers == len(self.answers):
            if self.is_closed:
                raise departed(f"it calls {name or number}, where that run had ended")
            if self.is_sealed:
                raise HaltError(Halt(Cause.INPUT))
            return None
        answer, compared = self.answers[self.state.answers], CALLS.get(name, CallShape()).compared
        if answer.number != number:
            recorded = self._names.get(answer.number, answer.number)
            raise departed(f"it calls {name or number}, where that run called {recorded}")
        if answer.arguments[:compared] != tuple(arguments[:compared]):
            raise departed(f"it calls {name} with other arguments")
        if name not in CALLS and answer.result >= 0:
            raise cannot_replay(f"it makes the system call {name or number}")
        return answer

    def _lacks_counter(self) -> bool:
        if self.state.answers < len(self.answers):
            return self.answers[self.state.answers].number != COUNTER_CALL
        return self.is_closed or self.is_sealed

    def _new(self, name: str, number: int, call: Request) -> Answer:
        if self.state.calls >= MAX_ANSWERS:
            raise cannot_replay(f"it has made {MAX_ANSWERS:,} system calls other than printing")
        self.outside.sleep(self._nap_in(name))
        try:
            if not name:
                raise SyscallError(Errno.ENOSYS)
            if name in _WRITES:
                transfers = len(self.transfers)
                call = call._replace(content=self._written(name, call))
                del self.transfers[transfers:]  # they are noted when the answer is applied
            result, data = self.outside.answer(name, call)
        except SyscallError as error:
            result, data = -self._abi.error(error.number), b""
        return Answer(number, tuple(call.arguments[:3]), result, data)

    def _nap_in(self, name: str) -> int:
        is_spinning = name in CLOCK_CALLS and self.state.recent_readings >= _READINGS_AWAKE
        return _NAP if is_spinning and self.has_devices else 0

    # Applying it

    def _apply(self, name: str, call: Request, answer: Answer) -> None:
        shape, state, (_, _, result, data) = CALLS[name], self.state, answer
        if shape.buffer is not None and shape.size is not Extent.PATH:
            self._store(call.argument(shape.buffer), data)
        if name in OPENINGS:
            opened = self._opened(OPENINGS[name](call), data)
            state.descriptors = {**state.descriptors, result: opened}
        elif name in _WRITES:
            content, descriptor = self._written(name, call), state.descriptors.get(call.integer(0))
            if descriptor and descriptor.path in STREAMS:
                self.transcript.add(state, max(STREAMS[descriptor.path], OUTPUT), content[:result])
            elif name != "pwrite64":
                self._move_position(name, call, answer)
        elif name in ("read", "lseek", "_llseek"):
            self._move_position(name, call, answer)
        elif name in ("close", "dup", "dup2", "dup3", "fcntl", "fcntl64"):
            self._change_descriptors(name, call, result)
        elif name == "getrandom":
            state.random += result
        elif name == "getpid":
            state.process_id = result
        elif reading := reading_of(name, call.arguments):
            if name == "gettimeofday":
                self._store(call.arguments[1], bytes(TIME_ZONE_SIZE))
            readings = state.clock_readings
            state.clock_readings = {**readings, reading: readings.get(reading, 0) + 1}
            state.slept += self._nap_in(name)
            state.recent_readings += 1
        elif name in SLEEPS:
            state.slept += sleep_time(name, call)
            state.recent_readings = 0
        else:
            change_map(name, call, result)

    def _store(self, address: int, data: bytes) -> None:
        if address:
            data = data[: self._memory.accessible(address, len(data), WRITE)]
            self._memory.write(address, data)
            self.transfers.append((address, len(data), True))

    def _opened(self, call: Request, name: bytes) -> Descriptor:
        path, flags, known = name_as_text(name.partition(b"\0")[0]), call.integer(2), self._abi.open
        if device := device_named(path):
            path = device
        elif folder := self.state.descriptors.get(call.integer(0)):
            path = os.path.join(folder.path, path)
        kept = flags & (ACCESS_MODE | known.remembered) | known.implied
        return Descriptor(self.state.calls, path, kept, 0, bool(flags & known.close_on_exec))

    def _change_descriptors(self, name: str, call: Request, result: int) -> None:
        table, number, known = dict(self.state.descriptors), call.integer(0), self._abi.open
        command, value = call.integer(1), call.integer(2)
        if number not in table:  # a process may have inherited more than three
            return
        if name == "close":
            del table[number]
        elif is_duplication(name, call.arguments):
            is_asked = name.startswith("fcntl") and command == Control.DUPLICATE_CLOSING
            closes = is_asked or (name == "dup3" and bool(value))
            if result != number:
                table[result] = table[number]._replace(closes_on_exec=closes)
        elif command == Control.SET_CLOSING:
            table[number] = table[number]._replace(closes_on_exec=bool(value & 1))
        elif command == Control.SET_FLAGS:
            settable = known.append | known.non_blocking
            flags = table[number].flags & ~settable | value & settable
            table.update(with_shared(table, number, flags=flags))
        elif command not in (Control.GET_CLOSING, Control.GET_FLAGS):
            raise cannot_replay(f"it uses fcntl with the command {command}")
        self.state.descriptors = table

    def _move_position(self, name: str, call: Request, answer: Answer) -> None:
        state, number = self.state, call.integer(0)
        if (descriptor := state.descriptors.get(number)) is None:
            return
        if descriptor.path in STREAMS and name == "read":
            self.transcript.add(state, INPUT, answer.data)
            chunk, offset = state.input[0], state.input[1] + answer.result
            if chunk < len(self.outside.chunks) and call.arguments[2]:
                is_used_up = offset >= len(self.outside.chunks[chunk])
                state.input = (chunk + 1, 0) if is_used_up else (chunk, offset)
        elif descriptor.path in RANDOM_DEVICES:
            state.random += len(answer.data)
        elif descriptor.path not in DEVICES:
            position = answer.result if name == "lseek" else descriptor.position + answer.result
            if name in (*_WRITES, "_llseek") and answer.data:
                position = int.from_bytes(answer.data, self._target.byte_order)
            state.descriptors = with_shared(state.descriptors, number, position=position)
