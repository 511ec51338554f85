"""The calling convention in a test: the arguments that go in, and what the callee must keep."""

import struct
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from harness.arch.target import Convention, Spelling, Target
from harness.host.process import MIB
from harness.inferior.protocol import Inferior
from harness.run.frame import Frame
from harness.testing.blame import WrongTypeError, WrongValueError
from harness.text import count

Data = str | bytes | bytearray | list[int]
Argument = int | float | Data

_BUFFER_SPACE = 4 * MIB  # as in protocol.inc
GUARD = bytes(0xA1 + index % 61 for index in range(256))  # no zero, digit or letter
_ALIGNMENT = 16  # of the stack and of each buffer
_ABOVE_ARGUMENTS = 256  # bytes of stack left alone, where a caller's frame would be
_ELEMENT = 4  # bytes, in a list
_SINGLE_SIZE, _DOUBLE_SIZE = 4, 8
Mode = Literal["raise", "report", "strict"]

# Each register gets a value of its own, which is unlike any that a program computes.
_CANARY, _JUNK, _STEP = 0x5AFE_C0DE_5AFE_0000, 0x0BAD_F00D_0BAD_0000, 0x101


class SingleFloat(float):
    """A float that is passed in single precision."""


def spelling_of(target: Target, name: str) -> Spelling:
    convention = target.convention
    if name in (*convention.registers, *convention.float_registers):
        return Spelling(name, target.word)
    if name not in target.spellings:
        example = convention.arguments[0]
        raise WrongValueError(f"{target.title} has no register {name!r}; name one like {example!r}")
    return target.spellings[name]


def precision_of(target: Target, name: str) -> str | None:
    """Of a float register, unless a double has no name but that of its low half."""
    if not target.names_doubles:
        return None
    return "single" if spelling_of(target, name).size == _SINGLE_SIZE else "double"


class ResultRegisters(NamedTuple):
    """The registers as a call left them."""

    frame: Frame

    def read(self, name: str, kind: str | None) -> int | float:
        frame, target = self.frame, self.frame.target
        register, size = spelling_of(target, name)
        is_float = register in target.convention.float_registers
        if is_float and not (kind := kind or precision_of(target, name)):
            raise WrongTypeError(f'say whether {name} holds a "single" or a "double"')
        if kind not in (("single", "double") if is_float else (None, "unsigned")):
            raise WrongValueError(f"{name} cannot be read as {kind!r}")
        if is_float:
            return frame.single(register) if kind == "single" else frame.double(register)
        content = frame[register].to_bytes(target.word, "little")[:size]
        return int.from_bytes(content, "little", signed=kind is None)


class Buffer(NamedTuple):
    """A copy of some data in the program's memory, between two guards."""

    name: str
    data: Data
    address: int
    content: bytes

    @classmethod
    def place(
        cls, inferior: Inferior, name: str, data: Data, after: Sequence["Buffer"]
    ) -> "Buffer":
        space = inferior.image.runtime["buffers"]
        free = after[-1].end + len(GUARD) if after else space
        buffer = cls(
            name, data, free + -free % _ALIGNMENT + len(GUARD), _content(inferior, name, data)
        )
        if buffer.end + len(GUARD) > space + _BUFFER_SPACE:
            raise ValueError(f"the buffers of one call may take {_BUFFER_SPACE // MIB} MiB in all")
        inferior.write(buffer.address - len(GUARD), GUARD + buffer.content + GUARD)
        return buffer

    @property
    def end(self) -> int:
        return self.address + len(self.content)

    def overrun(self, inferior: Inferior) -> str:
        """What is wrong if a guard was touched. The guard is then mended, for the next call."""
        for start in (self.end, self.address - len(GUARD)):
            guard = inferior.read(start, len(GUARD))
            hit = [start + n - self.address for n, byte in enumerate(guard) if byte != GUARD[n]]
            if hit:
                inferior.write(start, GUARD)
                size = len(self.content)
                side = (
                    f"{count(hit[-1] + 1 - size, 'byte')} past the end"
                    if start == self.end
                    else f"{count(-hit[0], 'byte')} before the start"
                )
                which = f"{self.name}, which has {count(size, 'byte')}"
                return f"overran a buffer: it wrote {side} of {which}"
        return ""


def _content(inferior: Inferior, name: str, data: Data) -> bytes:
    if isinstance(data, str):
        return inferior.image.executable.system.encode(data) + b"\0"
    if isinstance(data, bytes | bytearray):
        return bytes(data)
    if not isinstance(data, list) or not all(isinstance(each, int) for each in data):
        raise TypeError(f"{name} must be an int, float, str, bytes, bytearray or list of ints")
    words = (_bits(each, _ELEMENT, f"an element of {name}") for each in data)
    return b"".join(each.to_bytes(_ELEMENT, inferior.target.byte_order) for each in words)


def _bits(number: int, size: int, name: str) -> int:
    bits = 8 * size
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise ValueError(f"{name}, {number}, does not fit in {bits} bits")
    return number % (1 << bits)


def _take_float(target: Target, free: list[str], number: float) -> str | None:
    """A double needs an aligned pair, and a later single fills a gap, until one does not fit."""
    order = target.convention.float_registers
    span = 1 if isinstance(number, SingleFloat) else _DOUBLE_SIZE // target.word
    for register in free:
        if (first := order.index(register)) % span == 0:
            free[:] = [each for each in free if each not in order[first : first + span]]
            return register
    free.clear()
    return None


def _set_float(frame: Frame, register: str, number: float) -> None:
    (frame.set_single if isinstance(number, SingleFloat) else frame.set_double)(register, number)


class Arguments:
    """Puts arguments in a frame and in the program's memory, after the buffers that are `kept`."""

    def __init__(
        self,
        inferior: Inferior,
        frame: Frame,
        arguments: Sequence[Argument],
        named: Mapping[str, Argument],
        kept: Sequence[Buffer],
    ) -> None:
        self._inferior, self._target, self._kept = inferior, inferior.target, kept
        self._buffers: list[Buffer] = []
        convention = self._target.convention
        integers, floats = list(convention.arguments), list(convention.float_arguments)
        stack = bytearray()
        for position, argument in enumerate(arguments, 1):
            name = f"argument {position}"
            if isinstance(argument, float) and (
                register := _take_float(frame.target, floats, argument)
            ):
                _set_float(frame, register, argument)
            elif integers and not isinstance(argument, float):
                self._set(frame, integers.pop(0), name, argument)
            else:
                slot = self._in_memory(name, argument).ljust(self._target.word, b"\0")
                stack += bytes(-len(stack) % len(slot)) + slot
        for register, argument in named.items():
            self._set(frame, register, f"the argument in {register}", argument)
        if stack:
            # The convention may reserve a home space below the stack arguments. Many courses
            # leave it out, so it holds a copy of the first arguments and both styles work.
            stack[:0] = stack[: convention.home_space].ljust(convention.home_space, b"\0")
        sp = frame[convention.stack_pointer] - _ABOVE_ARGUMENTS - len(stack)
        sp -= sp % _ALIGNMENT
        frame[convention.stack_pointer] = sp
        inferior.write(sp, stack)

    def _set(self, frame: Frame, spelling: str, name: str, argument: Argument) -> None:
        convention = self._target.convention
        register, size = spelling_of(self._target, spelling)
        if register in (convention.stack_pointer, convention.link, *convention.reserved):
            raise WrongValueError(f"{spelling} cannot take an argument")
        if isinstance(argument, float) != (register in convention.float_registers):
            raise WrongTypeError(
                f"{spelling} cannot take a value of type {type(argument).__name__}"
            )
        if not isinstance(argument, float):
            frame[register] = self._word(name, argument, size)
        else:
            is_single = precision_of(self._target, spelling) == "single"
            _set_float(frame, register, SingleFloat(argument) if is_single else argument)

    def _in_memory(self, name: str, argument: Argument) -> bytes:
        word, order = self._target.word, self._target.byte_order
        if not isinstance(argument, float):
            return self._word(name, argument, word).to_bytes(word, order)
        form = "f" if isinstance(argument, SingleFloat) else "d"
        return struct.pack(f"{'<' if order == 'little' else '>'}{form}", argument)

    def _word(self, name: str, argument: int | Data, size: int) -> int:
        if isinstance(argument, int):
            return _bits(argument, size, name)
        for buffer in self._buffers:
            if buffer.data is argument and isinstance(argument, bytearray | list):
                return buffer.address  # passed twice, to be changed in place
        self._buffers.append(
            Buffer.place(self._inferior, name, argument, self._buffers or self._kept)
        )
        return self._buffers[-1].address

    @property
    def buffers(self) -> list[Buffer]:
        return [*self._buffers, *self._kept]

    def collect(self) -> str:
        """Copy each bytearray and list back, and say what is wrong if a guard was touched."""
        for _, data, address, content in self._buffers:
            if isinstance(data, bytearray):
                data[:] = self._inferior.read(address, len(content))
            elif isinstance(data, list):
                now = self._inferior.read(address, len(content))
                for index, at in enumerate(range(0, len(now), _ELEMENT)):
                    if (word := now[at : at + _ELEMENT]) != content[at : at + _ELEMENT]:
                        data[index] = int.from_bytes(word, self._target.byte_order, signed=True)
        overruns = [each.overrun(self._inferior) for each in self.buffers]
        return next(filter(None, overruns), "")

    def changed_constants(self) -> list[str]:
        """The names of the `str` and `bytes` arguments that the function wrote to."""
        return [
            name
            for name, data, address, content in self._buffers
            if isinstance(data, str | bytes)
            and self._inferior.read(address, len(content)) != content
        ]


class Breach(NamedTuple):
    changed: list[str]  # registers
    stack_shift: int


class Contract:
    def __init__(self, convention: Convention, mode: Mode) -> None:
        if mode not in get_args(Mode):
            raise WrongValueError(f'convention is "report" or "strict", not {mode!r}')
        self._convention = convention
        self.is_strict, self.is_enforced = mode == "strict", mode != "report"
        self._kept = [*convention.callee_saved, *(convention.constant if self.is_strict else ())]

    def prepare(self, frame: Frame) -> None:
        convention = self._convention
        for index, register in enumerate(convention.callee_saved):
            frame[register] = _CANARY + _STEP * index
        if convention.results[0] not in convention.arguments:
            frame[convention.results[0]] = _JUNK  # a result that is never set must not pass for 0
        if self.is_strict:
            meaningful = (
                *self._kept,
                *convention.reserved,
                convention.stack_pointer,
                convention.link,
            )
            for index, register in enumerate((*convention.registers, *convention.float_registers)):
                if register not in meaningful:
                    frame[register] = _JUNK + _STEP * index

    def unset_result(self, after: Frame) -> dict[int, str]:
        """The result register, by its value, if that is still the junk that it was given."""
        register = self._convention.results[0]
        is_junk = after[register] == _JUNK % 256**after.target.word
        return {after.signed(register): register} if is_junk else {}

    def breach(self, before: Frame, after: Frame, results: Collection[str]) -> Breach:
        sp = self._convention.stack_pointer
        changed = [it for it in self._kept if after[it] != before[it] and it not in results]
        return Breach(changed, after[sp] - before[sp])
