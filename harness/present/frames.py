"""The stack as frames: where each lies, what it has saved, its locals, and any damage to it."""

import bisect
import functools
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.dataflow.function import Function
from harness.analysis.program import analyse
from harness.arch.instruction import Access
from harness.diagnostics import Place
from harness.present.layouts import Member, MemberLayout
from harness.present.pointers import PointsTo
from harness.present.values import ADDRESS, accessed_as
from harness.replay.timeline import THOROUGH, Call, Timeline
from harness.source_map import INTEGER, Element

MAX_FRAMES = 200


class StackFrame(NamedTuple):
    """`pc` is the next instruction or, in a caller, the call. Offsets count from `top`.

    `saves` are the members that hold what a register held on entry, by register.
    """

    function: str
    entry: int
    pc: int
    place: Place | None
    extent: range
    top: int
    return_address: int | None
    entered: int | None  # the moment of the call, if it is known
    saves: dict[str, Member]


class Damage(NamedTuple):
    """A saved register that something has written over. `writer` is None if it was the user."""

    register: str
    moment: int
    writer: int | None


class _Locals(NamedTuple):
    layout: MemberLayout
    fixed_depth: int | None  # below it lies an array whose length the run decides
    first_saves: dict[str, Member]  # where it first stores each register that it restores


class Frames:
    """Make one for a timeline, and ask it at each moment."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._image = timeline, timeline.image
        self._analysis, self._convention = analyse(self._image), timeline.target.convention
        self._sp, self._link = self._convention.stack_pointer, self._convention.link
        self._kept = (*self._convention.callee_saved, self._link)
        covered = map(timeline.target.covered_by, timeline.target.spellings.values())
        self._doubles = [each for each in covered if len(each) == 2]  # that have a name
        self._locals = functools.cache(self._locals_of)
        self._saves = functools.cache(self._saves_at)
        self._on_entry = functools.lru_cache(MAX_FRAMES)(self._registers_at)
        self._writes: dict[tuple[int | None, range, bytes], tuple[int, int] | None] = {}
        now, timeline.now = timeline.now, timeline.position.start
        self._top, timeline.now = timeline.register(self._sp), now

    def now(self, limit: int = MAX_FRAMES, skip: int = 0) -> list[StackFrame]:
        """The innermost first, less `skip` of them."""
        timeline, found, inner = self._timeline, [], min(skip, 1)
        calls: list[Call | None] = [*self._calls(limit + inner, skip - inner), None]
        pc, low = timeline.pc, timeline.register(self._sp)
        for call in calls[: limit + inner]:
            found.append(self._frame(pc, low, call))
            if call:
                pc, low = call.site, call.stack_pointer or found[-1].extent.stop
        return found[inner:]

    def names(self) -> list[str]:
        """The function of every frame, the innermost first. No frame is worked out for it."""
        name = functools.cache(self._name_at)
        return [name(each) for each in (self._timeline.pc, *self._timeline.call_sites())]

    def level_of(self, address: int) -> int | None:
        """How many frames lie inside the one that holds an address."""
        if not self._timeline.register(self._sp) <= address < self._top:
            return None
        near = self.now()
        if len(near) < MAX_FRAMES or address < near[-1].top:
            return next((level for level, it in enumerate(near) if address in it.extent), None)
        levels = range(len(self._timeline.call_sites()))
        return bisect.bisect_right(levels, address, key=lambda level: self.now(1, level)[0].top)

    def members(self, frame: StackFrame) -> Iterator[Member]:
        """Its saves and its locals, from the stack pointer up."""
        span = range(frame.extent.start - frame.top, frame.extent.stop - frame.top)
        layout, depth, _ = self._locals(frame.entry)
        fixed = {each.offset: each for each in frame.saves.values()}
        for lower, upper in self._doubles:
            if (low := frame.saves.get(lower)) and upper in frame.saves:
                if frame.saves[upper].offset == low.offset + low.size:
                    del fixed[low.offset + low.size]
                    fixed[low.offset] = self._save(lower, low.offset, 2 * low.size)
        if depth is not None and span.start < depth and min(fixed, default=0) >= depth:
            types = layout.indexed_types(range(span.start, depth + 1))
            element = types.pop() if len(types) == 1 else Element(INTEGER, self._image.target.word)
            if (size := depth - span.start) % element.width == 0:
                fixed[span.start] = Member(span.start, size, element)
        return layout.members(span, fixed)

    def kept_for_caller(self, level: int) -> dict[str, int]:
        """The callee-saved registers as the caller of a frame will get them back."""
        values = self._timeline.registers()
        for frame in self.now(level + 1):
            for register, save in frame.saves.items():
                if frame.top + save.offset in frame.extent:
                    values[register] = self.held(frame, save)
        kept = self._convention.callee_saved
        return {each: values[each] for each in self._convention.registers if each in kept}

    # Damage

    def damage(self, frame: StackFrame) -> list[Damage]:
        """A save that has been popped still counts while its register has the wrong value."""
        timeline, found = self._timeline, []
        for register, save in frame.saves.items():
            held, address = self.held(frame, save), frame.top + save.offset
            if self._expected(frame, register, save.size) in (None, held):
                continue
            is_loaded = frame.pc == timeline.pc and timeline.register(register) == held
            if address in frame.extent or is_loaded:
                found += self._overwrite(frame, register, range(address, address + save.size))
        return found

    def held(self, frame: StackFrame, save: Member) -> int:
        content = self._timeline.read(frame.top + save.offset, save.size)
        return int.from_bytes(content, self._image.target.byte_order)

    def _expected(self, frame: StackFrame, register: str, size: int) -> int | None:
        if register == self._link and frame.return_address is not None:
            is_whole = size == self._image.target.word
            return self._image.code_pointer(frame.return_address) if is_whole else None
        if frame.entered is None:
            return None
        return self._on_entry(frame.entered)[register] % (1 << 8 * size)

    def _registers_at(self, moment: int) -> dict[str, int]:
        machine = self._timeline.machine_at(moment)
        return {each: machine.register(each) for each in self._kept}

    def _overwrite(self, frame: StackFrame, register: str, slot: range) -> list[Damage]:
        """The last write to a slot, unless it is the save itself or came before the call."""
        timeline = self._timeline
        edit, write = timeline.edits.moment_of(slot), self._last_write(frame, slot)
        if edit is not None and (write is None or write[0] < edit):
            return [Damage(register, edit, None)]
        if write is None or (frame.entered is not None and write[0] < frame.entered):
            return []
        moment, writer = write
        step = self._analysis.code.within(writer, timeline.steps[writer])
        is_save = writer in self._analysis.functions[frame.entry].body and any(
            each.access and each.access.is_store and register in set(each.reads) - set(each.uses)
            for each in step.values()
        )
        return [] if is_save else [Damage(register, moment, writer)]

    def _last_write(self, frame: StackFrame, slot: range) -> tuple[int, int] | None:
        """Its moment and address. The search may be long, so it is not made again at each step."""
        timeline, now = self._timeline, self._timeline.now
        key = (frame.entered, slot, timeline.read(slot.start, len(slot)))
        write = self._writes.get(key)
        if write and write[0] < now:
            timeline.go(write[0])  # an edit or another answer may have changed the past
        if write != (timeline.now, timeline.pc) or timeline.now == now:
            timeline.now = now
            write = (timeline.now, timeline.pc) if timeline.to_last_write(slot) else None
        self._writes[key], timeline.now = write, now
        return write

    # Shapes

    def _calls(self, limit: int, skip: int) -> list[Call]:
        """A longer search is worth it for older calls, and where damage has broken their chain."""
        timeline = self._timeline
        if not skip:
            calls = timeline.calls(limit)
            outermost = self._analysis.functions_at(calls[-1].site if calls else timeline.pc)
            if len(calls) == limit or any(it.entry == self._analysis.entry for it in outermost):
                return calls
        return timeline.calls(limit, THOROUGH, skip)

    def _frame(self, pc: int, low: int, call: Call | None) -> StackFrame:
        code = self._analysis.code
        called = code.instructions[call.site].target if call else self._analysis.entry
        # After a tail call, the function that is running is not the one that was called.
        running = self._analysis.functions_at(pc)
        function = next((it for it in running if it.entry == called), next(iter(running), None))
        high = call.stack_pointer if call else self._top
        back = code.after(call.site) if call else None
        entered = call.time if call else self._timeline.position.start
        if high is None or code.is_library(called):  # a library's own frames may lie between
            high, back = low - self._depth(function, pc), back if high is None else None
            entered = None
        saves = {}
        if function and (function.entry == called or self._depth(function, pc) == low - high):
            saves = self._saves(function, pc, low - high)
        if function and function.entry != called and call is None:
            entered = None
        entry, extent = function.entry if function else pc, range(low, max(low, high))
        as_called = code.callee_name(call.site) if call and entry == called else ""
        name, place = as_called or self._image.name(entry), self._image.place(pc)
        return StackFrame(name, entry, pc, place, extent, high, back, entered, saves)

    def _name_at(self, pc: int) -> str:
        return self._image.name(next((it.entry for it in self._analysis.functions_at(pc)), pc))

    def _depth(self, function: Function | None, pc: int) -> int:
        """The stack pointer's offset, by the analysis alone."""
        values = (it.registers[self._sp] for it in (function.states_at(pc) if function else ()))
        return next((each.offset for each in values if each.base == self._sp), 0)

    def _saves_at(self, function: Function, pc: int, depth: int) -> dict[str, Member]:
        """Those that every path agrees on, of the paths that reach this depth of stack.

        One that the function itself stores over counts, if its value is nowhere else.
        """
        states, first = function.states_at(pc), self._locals(function.entry).first_saves
        fitting = [it for it in states if it.registers[self._sp].identity == (self._sp, depth)]
        saves = [
            {
                (name, self._save(name, offset, slot.size))
                for (base, offset), slot in state.slots.items()
                if base == self._sp
                and isinstance(name := slot.value.base, str)
                and not slot.value.offset
                and name in self._kept
            }
            for state in fitting or states
        ]
        lost = {
            name: first[name]
            for state in fitting or states
            for name in state.marks.overwritten_saves & first.keys()
            if not any(value.is_entry_of(name) for value in state.registers.values())
        }
        return lost | dict(sorted(set.intersection(*saves))) if saves else {}

    def _save(self, register: str, offset: int, size: int) -> Member:
        element = accessed_as(size, is_float=register in self._convention.float_registers)
        return Member(offset, size, Element(ADDRESS, size) if register == self._link else element)

    def _locals_of(self, entry: int) -> _Locals:
        function = self._analysis.functions.get(entry)
        found = PointsTo(self._analysis, [entry] if function else [])
        reaches, first = found.of_frame(entry), dict[str, Member]()
        loads = {
            (it.access.register, it.where) for it in reaches if it.access and not it.access.is_store
        }
        for address, where, access, _ in reaches:
            match access:
                case Access(True, str(name)) if function and address in function.body:
                    if name in self._kept and not where.varies and (name, where) in loads:
                        first.setdefault(name, self._save(name, where.offset, access.size))
        return _Locals(MemberLayout(self._analysis.code, reaches), found.fixed_depth(entry), first)
