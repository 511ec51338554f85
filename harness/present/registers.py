"""A program's registers, and the name, width and kind with which each is shown."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from harness.analysis.program import analyse
from harness.arch.instruction import Instruction
from harness.present.names import Names, Written
from harness.present.values import ADDRESS, DOUBLE, FLAGS, accessed_as, signed
from harness.replay.timeline import Timeline
from harness.source_map import Element


class RegisterView(NamedTuple):
    """One way to read a register. Where a double takes two registers, `upper` is the second."""

    register: str
    name: str
    type: Element
    upper: str | None = None

    def bits(self, values: Mapping[str, int]) -> int:
        bits = values[self.register]
        if self.upper:
            bits |= values[self.upper] << 8 * self.type.width // 2
        return bits % (1 << 8 * self.type.width)

    def split(self, bits: int) -> dict[str, int]:
        """The reverse of `bits`."""
        if not self.upper:
            return {self.register: bits}
        high, low = divmod(bits, 1 << 8 * self.type.width // 2)
        return {self.register: low, self.upper: high}

    def with_width(self, width: int) -> "RegisterView":
        return self._replace(type=self.type._replace(width=width))


class _Mention(NamedTuple):
    """An instruction whose line names a register."""

    address: int
    written: Written
    is_write: bool


class RegisterViews:
    """`on_line` gives the view that one line has of a register, and `current` chooses the line."""

    def __init__(self, timeline: Timeline, names: Names) -> None:
        self._timeline, self._image, self._names = timeline, timeline.image, names
        self._target, self._convention = timeline.target, timeline.target.convention
        self._instructions, self._emulation = timeline.code.instructions, self._target.emulation
        self._flag_registers = {register for register, _ in self._emulation.flags.values()}
        self._mentions = functools.cache(self._mentions_of)
        self._view = functools.cache(self._view_of)

    @functools.cached_property
    def listed(self) -> list[str]:
        """Every general register, and those others that the program uses."""
        convention, machine = self._convention, self._emulation.registers
        special = [it for it in self._emulation.analysed_as if self.is_used(it)]
        floats = [it for it in convention.float_registers if self.is_used(it)]
        return [
            *(it for it in convention.registers if it in machine),
            *special,
            *self._timeline.kernel_registers,
            *(it for it in floats if it not in self._doubles.values()),
        ]

    def is_used(self, register: str) -> bool:
        """Whether the program works with it. The assembler's and the kernel's do not count."""
        if register in (*self._convention.reserved, *self._convention.constant):
            return False
        analysed = self._emulation.analysed_as.get(register, register)
        return analysed in self._users or register in self._timeline.kernel_registers

    def current(self, register: str) -> RegisterView:
        """A guess from the code near the pc, since the run is not searched for the last write."""
        upper = self._doubles.get(register)
        return self._view(register, self._likely(register), upper)

    def on_line(self, register: str, address: int, upper: str | None = None) -> RegisterView:
        """As the line of an instruction names it, or else as the dialect does."""
        written = self._names.register(register, self._image.origin(address))
        return self._view(register, written, upper)

    def pairs(self, registers: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Those among some registers that could hold a double, where one takes two."""
        if self._target.word < DOUBLE:
            floats = self._convention.float_registers
            if given := set(registers).intersection(floats):
                yield from filter(given.issuperset, zip(floats[::2], floats[1::2], strict=True))

    def _view_of(self, register: str, written: Written, upper: str | None) -> RegisterView:
        name, size = written
        convention = self._convention
        if register in self._flag_registers:
            return RegisterView(register, "flags", Element(FLAGS, size))
        addresses = (convention.stack_pointer, convention.link, *self._timeline.kernel_registers)
        if register in addresses and size == self._target.word:
            return RegisterView(register, name, Element(ADDRESS, size))
        is_float = register in convention.float_registers
        element = accessed_as(DOUBLE if upper else size, is_float=is_float)
        return RegisterView(register, name, element, upper)

    def _likely(self, register: str) -> Written:
        """The running function's nearest mention, unless that would misread the value."""
        whole, mentions = self._names.register(register), self._mentions(register)
        if not mentions:
            return whole
        pc, bits = self._timeline.pc, self._timeline.register(register)
        functions = analyse(self._image).functions_at(pc)
        body = functions[0].body if functions else ()
        near = sorted(
            (it for it in mentions if it.address in body), key=lambda it: abs(it.address - pc)
        )
        likely = near[0].written if near else whole
        if register in self._convention.float_registers:
            if not near:
                likely = max(mentions, key=lambda it: it.written.size).written
        else:
            narrowest = sorted(mentions, key=lambda it: it.written.size)
            write = next((it.written for it in (*near, *narrowest) if it.is_write), whole)
            if write.size < likely.size and bits >> 8 * write.size == 0 > signed(bits, write.size):
                likely = write  # a negative number, which the whole register shows as a large one
        return whole if bits >> 8 * likely.size else likely

    @functools.cached_property
    def _users(self) -> dict[str, list[int]]:
        """For each register, the addresses of the instructions that read or write it."""
        found: dict[str, list[int]] = {}
        for address, instruction in sorted(self._instructions.items()):
            for register in {*instruction.reads, *instruction.writes}:
                found.setdefault(register, []).append(address)
        return found

    @functools.cached_property
    def _doubles(self) -> dict[str, str]:
        """The lower and upper halves of each pair that the code uses as one double."""
        return dict(pair for item in self._instructions.items() for pair in self._doubles_in(*item))

    def _doubles_in(self, address: int, instruction: Instruction) -> Iterator[tuple[str, str]]:
        """A line that names the upper half, as `add.s $f2, $f0, $f1` does, has two singles."""
        for lower, upper in (*self.pairs(instruction.reads), *self.pairs(instruction.writes)):
            if not self._names.written(upper, self._image.origin(address)):
                yield lower, upper

    def _mentions_of(self, register: str) -> list[_Mention]:
        return [
            _Mention(address, written, register in self._instructions[address].writes)
            for address in self._users.get(register, ())
            if (written := self._names.written(register, self._image.origin(address)))
        ]
