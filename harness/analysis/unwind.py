"""The stack unwinder of a stopped program, which uses the analysis of each function's frame."""

import bisect
import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import State
from harness.analysis.program import Analysis
from harness.arch.instruction import Flow
from harness.systems.machine import StoppedMachine, read_word

_MAX_FRAMES = 240  # one at a time; then a regular recursion is jumped over
_MAX_PERIOD = 20
_MAX_RECURSIONS, _MAX_REPEATS = 3, 1 << 22
_FLOOR = "floor"  # stands in for an unknown stack pointer: the frame lies above this
_SCAN = 16384  # bytes of stack searched where the analysis knows no frame


class Activation(NamedTuple):
    """A function at an instruction, with those of its registers that we still know."""

    pc: int
    registers: dict[str, int]
    link_slot: int | None = None  # where the address that returns to it was found


class Unwinder:
    def __init__(self, analysis: Analysis, machine: StoppedMachine) -> None:
        self._analysis, self._code, self._machine = analysis, analysis.code, machine
        self._convention = analysis.image.target.convention
        self._sp = self._convention.stack_pointer
        self._facts = functools.cache(self._facts_at)

    def chain(self, start: Activation) -> tuple[list[Activation], Counter[int]]:
        """The activations from the innermost out, and each call's count on the stack."""
        frames, calls, slots = [start], Counter[int](), set[int]()
        for _ in range(_MAX_RECURSIONS):
            for _ in range(_MAX_FRAMES):
                caller = self._caller(frames[-1])
                if caller is None or caller.link_slot in slots:  # a slot holds only one call
                    return frames, calls
                if caller.link_slot is not None:
                    slots.add(caller.link_slot)
                frames.append(caller)
                calls[caller.pc] += 1
            self._skip_recursion(frames, calls)
        return frames, calls

    def from_library(self, registers: dict[str, int]) -> Activation | None:
        """The user's call into the C library, which keeps a chain of frame pointers."""
        if (call := self._library_call(registers.get(self._convention.link, 0))) is not None:
            return Activation(call, registers)
        frame_pointer, word = self._convention.frame_pointer, self._code.target.word
        record = registers.get(frame_pointer, 0)
        for _ in range(_MAX_FRAMES):
            following, link = (read_word(self._machine, at) for at in (record, record + word))
            if following is None or link is None:
                break
            if (call := self._library_call(link)) is not None:
                return Activation(call, {frame_pointer: following, _FLOOR: record})
            record = following
        for slot, call in self.return_addresses(registers.get(self._sp, 0), _SCAN):
            if self._code.instructions[call].target not in self._analysis.functions:
                return Activation(call, {_FLOOR: slot})
        return None

    def return_addresses(self, start: int, distance: int) -> Iterator[tuple[int, int]]:
        """Slots above or below `start` that seem to hold a return address, with its call."""
        word = self._code.target.word
        for slot in range(start - start % word, start + distance, word if distance > 0 else -word):
            link = read_word(self._machine, slot)
            if link is not None and (call := self._call_before(link)) is not None:
                yield slot, call

    def _call_before(self, link: int) -> int | None:
        """Pointer authentication keeps a signature in the top bits of a return address."""
        return self._code.call_before(self._code.target.untagged(link))

    def _library_call(self, link: int) -> int | None:
        """The call that a return address follows, or the tail call that it led to."""
        if (call := self._call_before(link)) is None:
            return None
        target = self._code.instructions[call].target
        if not isinstance(target, int) or target not in self._analysis.functions:
            return call
        body = ((at, self._code.instructions[at]) for at in self._analysis.functions[target].body)
        jumps = (
            at
            for at, each in body
            if each.flow is not Flow.CALL and self._code.is_library(each.target)
        )
        return min(jumps, default=None)

    def _facts_at(self, pc: int) -> list[tuple[Function, State]]:
        functions = self._analysis.functions_at(pc)
        return [(each, state) for each in functions for state in each.states_at(pc)]

    def _caller(self, frame: Activation) -> Activation | None:
        facts = self._facts(frame.pc)
        for function, state in facts:
            if function.has_caller and (caller := self._by_facts(frame, function, state)):
                return caller
        entries = {function.entry for function, _ in facts if function.has_caller}
        floor = frame.registers.get(self._sp, frame.registers.get(_FLOOR, 0))
        for slot, call in self.return_addresses(floor, _SCAN) if entries else ():
            if self._code.instructions[call].target in entries:
                return Activation(call, {_FLOOR: slot + self._code.target.word})
        return None

    def _by_facts(self, frame: Activation, function: Function, state: State) -> Activation | None:
        known = frame.registers.items()
        held = [(state.registers[name], value) for name, value in known if name != _FLOOR]
        # The stack pointer on entry follows from any register that points into the frame.
        pointers = sorted(held, key=lambda pair: pair[0] is not state.registers[self._sp])
        base = next((value - it.offset for it, value in pointers if it.base == self._sp), None)
        if base is None:
            return None

        def on_entry(register: str) -> tuple[int | None, int | None]:
            slot = state.slot_holding(register)
            if slot and slot[0] in (None, self._sp):  # in a variable, or in the frame
                address = slot[1] if slot[0] is None else base + slot[1]
                return read_word(self._machine, address), address
            return next((value for it, value in held if it.is_entry_of(register)), None), None

        link, link_slot = on_entry(self._convention.link)
        kept = {name: on_entry(name)[0] for name in self._convention.callee_saved}
        registers = {name: value for name, value in kept.items() if value is not None}
        registers[self._sp] = base
        if link is None:
            return None
        link = self._code.target.untagged(link)
        if self._code.is_library(link) and function.entry != self._analysis.entry:  # a callback
            return self.from_library(registers)
        call = self._code.call_before(link)
        return None if call is None else Activation(call, registers, link_slot)

    def _skip_recursion(self, frames: list[Activation], calls: Counter[int]) -> None:
        """If the last frames repeat at a fixed distance, search for where the repeats end."""
        last, tail = frames[-1], [frame.pc for frame in frames[-3 * _MAX_PERIOD :]]
        period = next((n for n in range(1, _MAX_PERIOD) if tail[n:] == tail[:-n]), None)
        earlier = frames[-1 - period].link_slot if period else None
        if period is None or earlier is None or last.link_slot is None or last.link_slot <= earlier:
            return
        slot, stride = last.link_slot, last.link_slot - earlier
        link = read_word(self._machine, slot)
        repeats = bisect.bisect(
            range(1, _MAX_REPEATS),
            False,
            key=lambda n: read_word(self._machine, slot + n * stride) != link,
        )
        calls.update(dict.fromkeys(tail[-period:], repeats))
        moved = {name: value + repeats * stride for name, value in last.registers.items()}
        frames.append(last._replace(registers=moved))
