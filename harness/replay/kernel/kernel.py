"""The system calls of a replayed program. Each is answered once, and then always alike."""

from collections.abc import Mapping, Sequence

from harness.arch.errors import Errno
from harness.arch.signals import Signal
from harness.replay.cpu.halt import Cause, Halt, HaltError, cannot_replay, departed
from harness.replay.cpu.memory import PAGE, READ, WRITE, Memory, Region, page_up
from harness.replay.cpu.withheld import require_known
from harness.replay.kernel.state import (
    ERRORS,
    INPUT,
    OUTPUT,
    STREAMS,
    Descriptor,
    KernelState,
    Transcript,
)
from harness.replay.kernel.syscalls import PROCESS_ID, SyscallEmulator
from harness.run.journal.journal import Answer, Intervention, WithheldValue
from harness.run.journal.recorded_inputs import CLOCK_CALLS, RANDOM_DEVICES
from harness.run.protocol import ROUTES
from harness.systems.calls import BEYOND_REPLAY, CALLS, CallShape, Extent
from harness.toolchain.elf.image import Image

MAX_ANSWERS = 500_000
_MAX_VECTORS = 1024
_ANY_ACCESS = 7
SLEEPS = ("nanosleep", "clock_nanosleep")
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
        self._names = {number: name for name, number in self._target.linux.numbers.items()}
        self._settings = settings
        self.outside, self.state, self.transcript = outside, state, Transcript()
        self.answers: list[Answer] = []
        self.interventions: Sequence[Intervention] = ()
        self.withheld: Sequence[WithheldValue] = ()
        self.is_closed = self.is_sealed = self.has_devices = False
        self.transfers: list[tuple[int, int, bool]] = []

    def call(self, address: int, number: int, arguments: Sequence[int]) -> int:
        name = self.name_of(number)
        if name in ("exit", "exit_group"):
            raise HaltError(Halt(Cause.EXIT, arguments[0] & 0xFF))
        if name in ("kill", "tgkill"):
            raise self._raise(arguments[1 if name == "kill" else 2])
        if name in ("write", "writev") and arguments[0] in (OUTPUT, ERRORS):
            return self._print(name, arguments)
        if address in self._image.own_calls:
            return self._own_call(name, arguments)
        if name in BEYOND_REPLAY:
            raise cannot_replay(f"it uses {BEYOND_REPLAY[name]}")
        answer = self._recorded(name, number, arguments) or self._new(name, number, arguments)
        self.state.answers += 1
        if answer.result >= 0:
            self._apply(name, arguments, answer)
        return answer.result

    def name_of(self, number: int) -> str:
        return self._names.get(number, "")

    def pause_in(self, name: str, arguments: Sequence[int]) -> int:
        """The nanoseconds for which a call, made now, would sleep."""
        if name in SLEEPS:
            return self._duration(arguments[0 if name == "nanosleep" else 2])
        is_spinning = name in CLOCK_CALLS and self.state.recent_readings >= _READINGS_AWAKE
        return _NAP if is_spinning and self.has_devices else 0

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

    def _raise(self, number: int) -> HaltError:
        if self._target.linux.signals.get(number, number) != Signal.SIGABRT:
            return cannot_replay("it uses signals")
        return HaltError(Halt(Cause.SIGNAL, Signal.SIGABRT))

    def _own_call(self, name: str, arguments: Sequence[int]) -> int:
        """The probe and the MARS runtime setting themselves up."""
        if name == "read":
            self._memory.write(arguments[1], self._settings)
            return len(self._settings)
        if name == "mmap":
            self._map(arguments[0], *arguments[1:3])
            return arguments[0]
        if name == "ioctl":  # as on a terminal, prints must keep their order with a device's
            return 0 if self.has_devices else -Errno.ENOTTY
        return PROCESS_ID if name == "getpid" else 0

    def _written(self, name: str, arguments: Sequence[int]) -> bytes | None:
        """What a write passes; None if not all of it can be read."""
        spans, word, order = [arguments[1:3]], self._target.word, self._target.byte_order
        if name == "writev":
            table = self._memory.read(arguments[1], 2 * word * min(arguments[2], _MAX_VECTORS))
            words = [int.from_bytes(table[n : n + word], order) for n in range(0, len(table), word)]
            spans = list(zip(words[::2], words[1::2], strict=False))
        if any(self._memory.accessible(start, size, READ) < size for start, size in spans):
            return None
        for span in spans:
            require_known(self.withheld, *span)
        self.transfers += [(start, size, False) for start, size in spans]
        return b"".join(self._memory.read(*span) for span in spans)

    def _print(self, name: str, arguments: Sequence[int]) -> int:
        if arguments[0] not in self.state.descriptors:
            return -Errno.EBADF
        if (content := self._written(name, arguments)) is None:
            return -Errno.EFAULT
        self.transcript.add(self.state, arguments[0], content)
        return len(content)

    # Finding an answer

    def _recorded(self, name: str, number: int, arguments: Sequence[int]) -> Answer | None:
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

    def _new(self, name: str, number: int, arguments: Sequence[int]) -> Answer:
        if len(self.answers) == MAX_ANSWERS:
            raise cannot_replay(f"it has made {MAX_ANSWERS:,} system calls other than printing")
        if pause := self.pause_in(name, arguments):
            self.outside.sleep(pause)
        if name in ("write", "writev"):
            content = self._written(name, arguments)
            result = -Errno.EFAULT
            if content is not None:
                result = self.outside.write(self.state, arguments[0], content)
            data = b""
        elif name or 0 <= number - self._target.linux.first_number < ROUTES:
            result, data = self.outside.answer(name or str(number), arguments, self.state)
        else:
            result, data = -self._target.emulation.abi.error(Errno.ENOSYS), b""
        self.answers.append(Answer(number, tuple(arguments[:3]), result, data))
        return self.answers[-1]

    # Applying it

    def _apply(self, name: str, arguments: Sequence[int], answer: Answer) -> None:
        call, state, (_, _, result, data) = CALLS[name], self.state, answer
        if call.buffer is not None and call.size is not Extent.PATH and arguments[call.buffer]:
            address = arguments[call.buffer]
            data = data[: self._memory.accessible(address, len(data), WRITE)]
            self._memory.write(address, data)
            self.transfers.append((address, len(data), True))
        if name in ("open", "openat"):
            flags = arguments[1 if name == "open" else 2]
            opened = Descriptor(self.outside.path(data.partition(b"\0")[0]), flags)
            state.descriptors = {**state.descriptors, result: opened}
        elif name == "close":
            state.descriptors = {n: it for n, it in state.descriptors.items() if n != arguments[0]}
        elif name in ("read", "write", "writev", "lseek") and arguments[0] in state.descriptors:
            self._move_position(name, arguments, answer)
        elif name == "getrandom":
            state.random += result
        elif name in CLOCK_CALLS:
            readings = state.clock_readings
            state.clock_readings = {**readings, name: readings.get(name, 0) + 1}
            state.slept += self.pause_in(name, arguments)
            state.recent_readings += 1
        elif name in SLEEPS:
            state.slept += self.pause_in(name, arguments)
            state.recent_readings = 0
        else:
            self._change_map(name, arguments, result)

    def _move_position(self, name: str, arguments: Sequence[int], answer: Answer) -> None:
        state, number = self.state, arguments[0]
        descriptor = state.descriptors[number]
        if descriptor.path in STREAMS and name == "read":
            self.transcript.add(state, INPUT, answer.data)
            chunk, offset = state.input[0], state.input[1] + answer.result
            if chunk < len(self.outside.chunks) and arguments[2]:
                is_used_up = offset >= len(self.outside.chunks[chunk])
                state.input = (chunk + 1, 0) if is_used_up else (chunk, offset)
        elif descriptor.path in STREAMS and name != "lseek":
            content = (self._written(name, arguments) or b"")[: answer.result]
            self.transcript.add(state, max(STREAMS[descriptor.path], OUTPUT), content)
        elif descriptor.path in RANDOM_DEVICES:
            state.random += len(answer.data)
        else:
            if name in ("write", "writev"):
                self._written(name, arguments)
            position = answer.result if name == "lseek" else descriptor.position + answer.result
            state.descriptors = {
                **state.descriptors,
                number: descriptor._replace(position=position),
            }

    def _duration(self, address: int) -> int:
        word, order = self._target.word, self._target.byte_order
        seconds, rest = (self._memory.read(at, word) for at in (address, address + word))
        return int.from_bytes(seconds, order) * 10**9 + int.from_bytes(rest, order)

    def _change_map(self, name: str, arguments: Sequence[int], result: int) -> None:
        start, end = arguments[0], arguments[0] + page_up(arguments[1])
        if name == "brk":
            old, new = page_up(self.state.program_break), page_up(result)
            if start:  # else it only asks, and a real kernel's break starts at a random place
                self._memory.unmap(new, max(old, new))
                self._map(old, max(new - old, 0), READ | WRITE)
            self.state.program_break = result
        elif name == "mmap":
            if not arguments[3] & self._target.emulation.abi.anonymous:
                raise cannot_replay("it maps a file into memory")
            self._map(result, *arguments[1:3])
        elif name == "mremap":
            content = self._memory.read(start, min(arguments[1:3]))
            self._memory.unmap(start, end)
            self._map(result, arguments[2], READ | WRITE)
            self._memory.write(result, content)
        elif name == "munmap" and not start % PAGE:
            self._memory.unmap(start, end)
        elif name == "mprotect" and not start % PAGE:
            self._memory.protect(start, end, arguments[2] & _ANY_ACCESS)

    def _map(self, address: int, size: int, access: int) -> None:
        self._memory.map(Region(address, address + page_up(size), access & _ANY_ACCESS))
