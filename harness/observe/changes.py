"""What a step changed, in the user's terms."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.code import INSTRUCTION_SIZE
from harness.analysis.program import analyse
from harness.arch.instruction import Flow, Instruction
from harness.diagnostics import Place
from harness.present.declarations import FLOAT
from harness.present.names import AddressContext, Names, floating, signed
from harness.replay.history.changes import Step, Write
from harness.replay.timeline import Timeline

_INT, _DOUBLE = 4, 8


class Value(NamedTuple):
    plain: int | float | str  # a number, but for the flags
    shown: str


class Change(NamedTuple):
    """`where` is the register's own name, or the bytes of memory."""

    what: str
    where: str | range
    old: Value
    new: Value


class Entry(NamedTuple):
    """A step of a trace. `origin` is the user's line, and then those of any macros."""

    step: Step
    origin: tuple[Place, ...]
    changes: list[Change]


class Observer:
    def __init__(self, timeline: Timeline, names: Names) -> None:
        self._timeline, self._names, self._image = timeline, names, timeline.image
        self._target, self._convention = timeline.target, timeline.target.convention
        self._flags = self._target.emulation.flags
        self._flag_registers = {register for register, _ in self._flags.values()}
        self._heap: list[range] = []
        self._arrived: int | None = None  # the moment that `_heap` is from

    def take_step(self) -> Entry | None:
        """Move past the current step, unless it cannot be taken."""
        timeline = self._timeline
        earlier_heap = self._heap if timeline.now == self._arrived else self._blocks()
        if (step := timeline.describe()) is None:
            return None
        timeline.step()
        self._heap, self._arrived = self._blocks() if step.calls_out else earlier_heap, timeline.now
        around = AddressContext(timeline.register(self._convention.stack_pointer), self._heap)
        own, origin = self.instructions(step.address), self._image.origin(step.address)
        in_library = self._image.executable.libc and step.calls_out
        in_library = in_library and own[-1].flow is not Flow.SYSTEM_CALL
        if not step.calls_out:
            self._refine(step, own)
        writes = step.writes
        if in_library:  # the rest is the library's own
            has_stack = own[-1].flow is Flow.CALL and not timeline.position.has_ended
            kept = [block for block in self._heap if block in earlier_heap]
            users = AddressContext(around.stack_pointer if has_stack else None, kept)
            writes = [each for each in writes if self._is_users(each, users)]
        changes = [change for each in writes for change in self._cells(each, step, around)]
        shown = self._results(step, own[-1]) if in_library else list(step.registers)
        changes += self._registers(step, shown, own, around, is_result=in_library)
        return Entry(step, origin, changes)

    def instructions(self, address: int) -> list[Instruction]:
        """Those of the step at an address."""
        span = range(address, self._timeline.steps[address], INSTRUCTION_SIZE)
        return list(filter(None, map(self._timeline.code.instructions.get, span)))

    def _blocks(self) -> list[range]:
        return [range(each.address, each.address + each.size) for each in self._timeline.heap()]

    # Memory

    def _refine(self, step: Step, own: list[Instruction]) -> None:
        access = next((each.access for each in own if each.access), None)
        starts = [*(each.address for each in step.writes), *(each.start for each in step.reads)]
        if access and starts:
            is_float = access.register in self._convention.float_registers
            self._names.variables.refine(starts[0], access.size, is_float=is_float)

    def _is_users(self, write: Write, around: AddressContext) -> bool:
        ends = (write.address, write.address + len(write.new) - 1)
        return any(
            self._names.variables.at(at)
            or (not self._image.section_at(at) and self._names.pointer(at, around))
            for at in ends
        )

    def _cells(self, write: Write, step: Step, around: AddressContext) -> Iterator[Change]:
        """A store is shown as it was made, and what a call wrote is cut into elements."""
        offset, word = 0, self._target.word
        while offset < len(write.new) and write.old != write.new:
            address, size = write.address + offset, len(write.new) - offset
            variable = self._names.variables.at(address)
            if variable and (step.calls_out or variable.length > 1):
                size = min(size, variable.width - (address - variable.address) % variable.width)
            elif step.calls_out:
                size = min(size, word) if len(write.new) in (_INT, _DOUBLE) else 1
            old, new = write.old[offset : offset + size], write.new[offset : offset + size]
            if old != new:
                is_float = bool(variable and variable.kind == FLOAT and size == variable.width)
                values = [
                    Value(
                        (floating if is_float else signed)(self._bits(data), size),
                        self._names.content(address, data, around),
                    )
                    for data in (old, new)
                ]
                cell = self._names.cell(address, size, around)
                yield Change(cell, range(address, address + size), *values)
            offset += size

    def _bits(self, data: bytes) -> int:
        return int.from_bytes(data, self._target.byte_order)

    # Registers

    def _results(self, step: Step, instruction: Instruction) -> list[str]:
        """Of a library call. A float is its result only if the program goes on to use it."""
        if instruction.flow is Flow.RETURN:
            return []
        whole, fraction = self._convention.results[0], self._convention.float_results[0]
        found, pc = [whole], self._timeline.pc
        if fraction in step.registers:
            functions = analyse(self._image).functions_at(pc)
            found += [fraction] if any(fraction in it.live_at(pc) for it in functions) else []
        return [each for each in found if each in step.registers]

    def _registers(
        self,
        step: Step,
        registers: list[str],
        own: list[Instruction],
        around: AddressContext,
        *,
        is_result: bool,
    ) -> Iterator[Change]:
        origin, floats = self._image.origin(step.address), self._convention.float_registers
        pairs = self._pairs(step, own) if any(each in floats for each in registers) else {}
        for register in dict.fromkeys(pairs.get(each, (each,))[0] for each in registers):
            name, size = self._names.register(register, origin)
            if register in self._flag_registers:
                old, new = (self._set_flags(bits) for bits in step.registers[register])
                if old != new:
                    yield Change("flags", register, Value(old, old), Value(new, new))
                continue
            if register in self._convention.reserved and not self._names.written(register, origin):
                continue
            if register in pairs:
                low, high = (self._both(step, each) for each in pairs[register])
                both, size = [low[n] | high[n] << 8 * _INT for n in (0, 1)], _DOUBLE
            else:
                both = list(step.registers[register])
            if is_result and register not in floats and both[1] >> 8 * _INT - 1 == 1:
                size = _INT  # a negative int
            if signed(both[0], size) == signed(both[1], size):  # only the rest of it changed
                size = self._target.word
            values = [
                Value(
                    (floating if register in floats else signed)(bits, size),
                    self._names.register_value(register, bits, size, around),
                )
                for bits in both
            ]
            yield Change(name, register, *values)

    def _pairs(self, step: Step, own: list[Instruction]) -> dict[str, tuple[str, str]]:
        """Where a double takes two registers: the pairs that a step wrote, by either half."""
        if self._target.word >= _DOUBLE:
            return {}
        floats = self._convention.float_registers
        written = {*step.registers, *(name for each in own for name in each.writes)}
        pairs = zip(floats[::2], floats[1::2], strict=True)
        return {half: pair for pair in pairs if written.issuperset(pair) for half in pair}

    def _both(self, step: Step, register: str) -> tuple[int, int]:
        now = self._timeline.register(register)
        return step.registers.get(register, (now, now))

    def _set_flags(self, bits: int) -> str:
        return "".join(name for name, (_, bit) in self._flags.items() if bits >> bit & 1) or "none"
