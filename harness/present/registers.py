"""A program's registers, and the name, width and kind with which each is shown."""

import functools
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from harness.arch.instruction import Copy, Flow, Instruction
from harness.arch.kinds import Operand
from harness.arch.target import Spelling
from harness.diagnostics import Place
from harness.present.names import Names
from harness.present.restores import Restores
from harness.present.values import ADDRESS, DOUBLE, FLAGS, SINGLE, accessed_as, floating
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT, INTEGER, Element
from harness.systems import libc

_INT = 4
_SMALLEST_NORMAL = {SINGLE: 2.0**-126, DOUBLE: sys.float_info.min}


class RegisterView(NamedTuple):
    """One way to read a register. Where a double takes two registers, `upper` is the second.

    `is_number` says that it is no address. `is_raw` is for bits that came from a general register
    to a float register, and may be either an integer or a float. `int_name` is for the result of
    a C function, and names the part that holds an `int`.
    """

    register: str
    name: str
    type: Element
    upper: str | None = None
    is_number: bool = False
    is_raw: bool = False
    int_name: str | None = None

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

    def fitted_to(self, values: Mapping[str, int]) -> "RegisterView":
        """A negative `int` is not a large number, and raw bits are no outlandish float."""
        bits = self.bits(values)
        if self.int_name and bits >> 8 * _INT - 1 == 1:
            return self._replace(name=self.int_name).with_width(_INT)
        if self.is_raw and bits:
            number = floating(bits, self.type.width)
            if math.isnan(number) or abs(number) < _SMALLEST_NORMAL[self.type.width]:
                return self._replace(type=self.type._replace(kind=INTEGER))
        return self

    def with_width(self, width: int) -> "RegisterView":
        return self._replace(type=self.type._replace(width=width))


class RegisterViews:
    """`written_by` gives the view that one step has of a register, and `current` finds the step."""

    def __init__(self, timeline: Timeline, names: Names) -> None:
        self._timeline, self._image, self._names = timeline, timeline.image, names
        self._target, self._convention = timeline.target, timeline.target.convention
        self._code, self._emulation = timeline.code, self._target.emulation
        self._instructions, self._restores = self._code.instructions, Restores(self._code)
        self._flag_registers = {register for register, _ in self._emulation.flags.values()}
        self._services = self._image.executable.system.services()
        self._lowest = min(each.start for each in self._image.sections)
        self._pairs = {
            half: pair for pair in self.pairs(self._convention.float_registers) for half in pair
        }
        self._view = functools.cache(self._view_of)
        self._possible = functools.cache(self._possible_views)

    @functools.cached_property
    def listed(self) -> list[str]:
        """Every general register, and those others that the program uses."""
        convention, machine = self._convention, self._emulation.registers
        return [
            *(it for it in convention.registers if it in machine),
            *filter(self.is_used, self._emulation.analysed_as),
            *self._timeline.kernel_registers,
            *filter(self.is_used, convention.float_registers),
        ]

    def shown(self) -> list[RegisterView]:
        """The current views of those, less the upper halves of doubles."""
        return [view for it in self.listed if (view := self.current(it)).register == it]

    def is_used(self, register: str) -> bool:
        """Whether the program works with it. The assembler's and the kernel's do not count."""
        if register in (*self._convention.reserved, *self._convention.constant):
            return False
        analysed = self._emulation.analysed_as.get(register, register)
        return analysed in self._users or register in self._timeline.kernel_registers

    def current(self, register: str) -> RegisterView:
        """As it was last written. For the upper half of a double, that is the lower's view."""
        bits = self._timeline.register(register)
        views = self._possible(register)
        if bits < self._lowest:
            views = {each._replace(is_number=False) for each in views}
        view = next(iter(views)) if len(views) == 1 else self._as_last_written(register)
        if bits >> 8 * view.type.width:  # the user or a library has written more of it
            return self.plain(register)
        return view

    def plain(self, register: str) -> RegisterView:
        """The whole of it, as the dialect names it."""
        return self._view(register, None, ())

    def spelled(self, spelling: Spelling) -> RegisterView:
        """As much as a name stands for, which may be two registers."""
        view = self.plain(spelling.register).with_width(spelling.size)
        _, *upper = self._target.covered_by(spelling)
        return view._replace(
            name=self._names.part(*spelling) or view.name, upper=next(iter(upper), None)
        )

    def written_by(self, register: str, address: int, before: Mapping[str, int]) -> RegisterView:
        """As the step at an address leaves it. A system call's number is looked up in `before`."""
        service = self._services.get(before.get(self._target.linux.number_register))
        is_service = service and self._step(address)[-1].flow is Flow.SYSTEM_CALL
        return self._view(register, address, service.gives if service and is_service else ())

    def pairs(self, registers: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Those among some registers that could hold a double, where one takes two."""
        if self._target.word < DOUBLE:
            floats = self._convention.float_registers
            if given := set(registers).intersection(floats):
                yield from filter(given.issuperset, zip(floats[::2], floats[1::2], strict=True))

    # The last write

    def _as_last_written(self, register: str) -> RegisterView:
        """Two halves are a double if the step that last wrote either of them made it one."""
        halves = self._pairs.get(register, (register,))
        writers = {it: found for it in halves if (found := self._timeline.writer(it))}
        if not writers:
            return self._unwritten(register)
        latest = self._left_by(register, *max(writers.values()))
        if latest.upper or len(halves) == 1:
            return latest
        if register not in writers:
            return self.plain(register)
        own = self._left_by(register, *writers[register])
        return self.plain(register) if own.upper and own.register == register else own

    def _left_by(self, register: str, moment: int, address: int) -> RegisterView:
        step = self._code.within(address, self._timeline.steps[address])
        writes = [at for at, each in step.items() if register in each.writes]
        if writes and not self._restores.is_restore(register, writes[-1]):
            return self.written_by(register, address, {})
        if register in self._convention.callee_saved or self._is_kept_by(register, moment):
            return self._before_it_was_saved(register)
        number = self._target.linux.number_register
        before = {number: self._timeline.machine_at(moment).register(number)}
        return self.written_by(register, address, before)

    def _is_kept_by(self, register: str, moment: int) -> bool:
        """Whether a step, which calls out, found it as it is now."""
        halves = self._pairs.get(register, (register,))
        now = [self._timeline.register(each) for each in halves]
        machine = self._timeline.machine_at(moment)
        return [machine.register(each) for each in halves] == now

    def _before_it_was_saved(self, register: str) -> RegisterView:
        """As the innermost function that has written it did. The narrowest of several wins."""
        timeline = self._timeline
        bits = timeline.register(register)
        for site in dict.fromkeys((timeline.pc, *(each.site for each in timeline.calls()))):
            views = (self._view(register, at, ()) for at in self._restores.reaching(register, site))
            if fitting := [each for each in views if not bits >> 8 * each.type.width]:
                return min(fitting, key=lambda each: each.type.width)
        return self._unwritten(register)

    def _unwritten(self, register: str) -> RegisterView:
        """A pair is a double if the program never names its upper half alone."""
        lower, upper = self._pairs.get(register, (register, ""))
        origins = map(self._image.origin, self._users.get(upper, ()))
        names = filter(None, (self._names.written(upper, each) for each in origins))
        if upper and self.is_used(upper) and all(each.size > SINGLE for each in names):
            return self.spelled(Spelling(lower, DOUBLE))
        return self.plain(register)

    def _possible_views(self, register: str) -> set[RegisterView]:
        """If there is just one, the run need not be searched."""
        convention, plain = self._convention, self.plain(register)
        if not self.is_used(register) or register in self._emulation.analysed_as:
            return {plain}
        if register in self._pairs:
            return set()
        writes = (
            at for at in self._users.get(register, ()) if register in self._instructions[at].writes
        )
        views = {self._view(register, at, ()) for at in writes} or {plain}
        if register in (*convention.results, *convention.float_results):
            views |= {plain, plain.with_width(_INT)}  # as a call may leave it
        return views

    # The view of one step

    def _view_of(
        self, register: str, address: int | None, given: tuple[Operand, ...]
    ) -> RegisterView:
        """`given` are the results of its system call."""
        convention, word = self._convention, self._target.word
        origin = () if address is None else self._image.origin(address)
        step = [] if address is None else self._step(address)
        name, size = self._names.register(register, origin)
        if register in self._flag_registers:
            return RegisterView(register, "flags", Element(FLAGS, size))
        addresses = (convention.stack_pointer, convention.link, *self._timeline.kernel_registers)
        if register in addresses and size == word:
            return RegisterView(register, name, Element(ADDRESS, size))
        if address is not None and step and self._code.is_library(step[-1].target):
            if register == convention.results[0]:
                int_name = self._names.part(register, _INT)
                return RegisterView(register, name, Element(INTEGER, word), int_name=int_name)
            given = libc.call_kinds(self._code.callee_name(address), b"", self._target).gives
        written = {it for each in step for it in each.writes}
        written.update(it for each in given for it in each.registers)
        writer = next((each for each in reversed(step) if register in each.writes), None)
        results = writer.gives if writer else given
        if self._target.names_doubles:  # so two singles that are written together are not one
            written = {it for each in results if each.upper for it in each.registers}
        for lower, upper in self.pairs(written):
            if register in (lower, upper):
                name, size = self._names.register(lower, origin)
                name = name if size == DOUBLE else self._names.part(lower, DOUBLE) or name
                return RegisterView(lower, name, Element(FLOAT, DOUBLE), upper)
        is_float = register in convention.float_registers
        if register in self._pairs and size > word:
            return self._lane(register, name, origin)
        if (kind := next((it.kind for it in results if it.register == register), None)) is None:
            return RegisterView(register, name, accessed_as(size, is_float=is_float))
        is_raw = bool(writer and is_float and self._comes_from_general(writer))
        element = accessed_as(kind.size, is_float=kind.is_float or is_raw)
        if kind.size < size:
            name = self._names.part(register, kind.size) or name
        is_number = bool(writer and writer.gives_number) or is_float
        return RegisterView(register, name, element, is_number=is_number, is_raw=is_raw)

    def _lane(self, register: str, vector: str, origin: tuple[Place, ...]) -> RegisterView:
        """One word of a vector that lies over several registers."""
        spelling = self._names.spelling(vector, origin[0])
        assert spelling
        name = f"{vector}[{self._target.covered_by(spelling).index(register)}]"
        return RegisterView(register, name, Element(FLOAT, SINGLE), is_number=True, is_raw=True)

    def _comes_from_general(self, instruction: Instruction) -> bool:
        copies = (each for each in instruction.effects if isinstance(each, Copy))
        return any(each.source not in self._convention.float_registers for each in copies)

    def _step(self, address: int) -> list[Instruction]:
        """From an instruction to the end of its step, or just itself if it starts none."""
        return list(
            self._code.within(address, self._timeline.steps.get(address, address + 1)).values()
        )

    @functools.cached_property
    def _users(self) -> dict[str, list[int]]:
        """For each register, the addresses of the instructions that read or write it."""
        found: dict[str, list[int]] = {}
        for address, instruction in sorted(self._instructions.items()):
            for register in {*instruction.reads, *instruction.writes}:
                found.setdefault(register, []).append(address)
        return found
