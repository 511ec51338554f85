"""The stack as frames: where each lies, what it has saved, and its locals."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.dataflow.function import Function
from harness.analysis.program import analyse
from harness.arch.instruction import Access, Copy
from harness.diagnostics import Place
from harness.replay.timeline import Call, Timeline

MAX_FRAMES, MAX_SLOTS = 200, 256  # the innermost frames, and the lowest slots of each


class FrameSlot(NamedTuple):
    """Part of a frame. It is a local unless it has `saved` what a register held on entry."""

    address: int
    content: bytes
    saved: str | None = None
    is_float: bool = False


class StackFrame(NamedTuple):
    """`pc` is the next instruction or, in a caller, the call. Slots rise from `extent.start`."""

    function: str
    entry: int
    pc: int
    place: Place | None
    extent: range
    return_address: int | None
    slots: list[FrameSlot]

    @property
    def saved(self) -> dict[str, FrameSlot]:
        return {slot.saved: slot for slot in self.slots if slot.saved}

    @property
    def locals(self) -> list[FrameSlot]:
        return [slot for slot in self.slots if not slot.saved]


class _Use(NamedTuple):
    """What a function does with some bytes of its frame."""

    size: int
    saved: str | None = None
    is_float: bool = False


class Frames:
    """Make one for a timeline, and ask it at each moment. Offsets count from a frame's top."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._image = timeline, timeline.image
        self._analysis, self._convention = analyse(self._image), timeline.target.convention
        self._sp = self._convention.stack_pointer
        self._locals = functools.cache(self._locals_of)
        self._saves = functools.cache(self._saves_at)
        now, timeline.now = timeline.now, timeline.position.start
        self._top, timeline.now = timeline.register(self._sp), now

    def now(self, limit: int = MAX_FRAMES) -> list[StackFrame]:
        """The innermost first."""
        timeline, found = self._timeline, []
        calls: list[Call | None] = [*timeline.calls(limit), None]
        pc, low = timeline.pc, timeline.register(self._sp)
        for call in calls[:limit]:
            found.append(self._frame(pc, low, call))
            if call:
                pc, low = call.site, call.stack_pointer or found[-1].extent.stop
        return found

    def kept_for_caller(self, level: int) -> dict[str, int]:
        """The callee-saved registers as the caller of a frame will get them back."""
        values = self._timeline.registers()
        for frame in self.now(level + 1):
            for register, slot in frame.saved.items():
                values[register] = int.from_bytes(slot.content, self._image.target.byte_order)
        kept = self._convention.callee_saved
        return {each: values[each] for each in self._convention.registers if each in kept}

    def _frame(self, pc: int, low: int, call: Call | None) -> StackFrame:
        code = self._analysis.code
        called = code.instructions[call.site].target if call else self._analysis.entry
        # After a tail call, the function that is running is not the one that was called.
        running = self._analysis.functions_at(pc)
        function = next((it for it in running if it.entry == called), next(iter(running), None))
        high = call.stack_pointer if call else self._top
        back = call.site + code.target.call_size if call else None
        if high is None or code.is_library(called):  # a library's own frames may lie between
            high, back = low - self._depth(function, pc), back if high is None else None
        uses = self._locals(function) | self._saves(function, pc, low - high) if function else {}
        entry, slots = function.entry if function else pc, list(self._slots(low, high, uses))
        as_called = code.callee_name(call.site) if call and entry == called else ""
        name, place = as_called or self._image.name(entry), self._image.place(pc)
        return StackFrame(name, entry, pc, place, range(low, max(low, high)), back, slots)

    def _depth(self, function: Function | None, pc: int) -> int:
        """The stack pointer's offset, by the analysis alone."""
        values = (it.registers[self._sp] for it in (function.states_at(pc) if function else ()))
        return next((each.offset for each in values if each.base == self._sp), 0)

    def _slots(self, low: int, high: int, uses: dict[int, _Use]) -> Iterator[FrameSlot]:
        """What the code is not seen to use is cut into words."""
        address, word = low, self._image.target.word
        for _ in range(MAX_SLOTS):
            if address >= high:
                return
            use = uses.get(address - high, _Use(word - address % word))
            end = min(address + use.size, high)
            if not use.saved:
                end = next((at for at in range(address + 1, end) if at - high in uses), end)
            content = self._timeline.read(address, end - address)
            if len(content) < end - address:
                return
            yield FrameSlot(address, content, use.saved, use.is_float)
            address = end

    def _saves_at(self, function: Function, pc: int, depth: int) -> dict[int, _Use]:
        """Those that every path agrees on, of the paths that reach this depth of stack."""
        states = function.states_at(pc)
        fitting = [it for it in states if it.registers[self._sp].identity == (self._sp, depth)]
        saves = [
            {
                (offset, _Use(slot.size, name, name in self._convention.float_registers))
                for (base, offset), slot in state.slots.items()
                if base == self._sp
                and isinstance(name := slot.value.base, str)
                and not slot.value.offset
                and name in (*self._convention.callee_saved, self._convention.link)
            }
            for state in fitting or states
        ]
        return dict(set.intersection(*saves)) if saves else {}

    def _locals_of(self, function: Function) -> dict[int, _Use]:
        found: dict[int, _Use] = {}
        for address in sorted(function.body):
            instruction = self._analysis.code.instructions[address]
            for state in function.states_at(address)[:1] if instruction.access else ():
                moved = 0  # by an access that changes its base first
                for effect in instruction.effects:
                    if isinstance(effect, Copy) and effect.to == effect.source:
                        moved += effect.offset
                    elif isinstance(effect, Access) and isinstance(effect.base, str):
                        base = state.registers[effect.base]
                        if base.base == self._sp and not effect.indexed:
                            is_float = effect.register in self._convention.float_registers
                            use = _Use(effect.size, None, is_float)
                            found.setdefault(base.offset + moved + effect.offset, use)
        return found
