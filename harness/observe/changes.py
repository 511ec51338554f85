"""The changes that a step made to the user's registers and memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.analysis.program import analyse
from harness.arch.instruction import Flow, Instruction
from harness.diagnostics import Place
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.present.registers import RegisterView
from harness.present.values import DOUBLE, ShownValue
from harness.replay.history.changes import Step, Write
from harness.replay.kernel.heap import HeapBlock
from harness.replay.timeline import Timeline
from harness.systems import libc

_INT = 4


class Change(NamedTuple):
    """One register or cell, before and after a step."""

    old: ShownValue
    new: ShownValue


class Entry(NamedTuple):
    """A step of a trace. `origin` is the user's line, and then those of any macros."""

    step: Step
    origin: tuple[Place, ...]
    changes: list[Change]


class Observer:
    def __init__(self, timeline: Timeline, presenter: Presenter) -> None:
        self._timeline, self._image = timeline, timeline.image
        self._presenter, self._names = presenter, presenter.names
        self._target, self._convention = timeline.target, timeline.target.convention
        self._heap: Sequence[HeapBlock] = []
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
        own, origin = self._presenter.instructions(step.address), self._image.origin(step.address)
        in_library = self._image.executable.libc and step.calls_out
        in_library = in_library and own[-1].flow is not Flow.SYSTEM_CALL
        if not step.calls_out:
            self._refine(step, own)
        writes = step.writes
        if in_library:  # the rest is the library's own
            has_stack = own[-1].flow is Flow.CALL and not timeline.position.has_ended
            kept = [it for it in self._heap if it in earlier_heap and not it.is_freed]
            users = AddressContext(around.stack_pointer if has_stack else None, kept)
            writes = [each for each in writes if self._is_users(each, users)]
        changes = [
            Change(*(self._presenter.cell(address, each, around) for each in contents))
            for write in writes
            for address, *contents in self.cells(*write, calls_out=step.calls_out)
        ]
        shown = self._results(step, own[-1]) if in_library else list(step.registers)
        changes += self._registers(step, shown, around)
        return Entry(step, origin, changes)

    def _blocks(self) -> Sequence[HeapBlock]:
        return self._presenter.context().heap

    # Memory

    def _refine(self, step: Step, own: list[Instruction]) -> None:
        access = next((it for each in own for it in each.whole_accesses), None)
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

    def cells(
        self, address: int, old: bytes, new: bytes, *, calls_out: bool
    ) -> Iterator[tuple[int, bytes, bytes]]:
        """Those that a write changed. A store is whole, and what a call wrote is cut up."""
        offset, word = 0, self._target.word
        while offset < len(new) and old != new:
            at, size = address + offset, len(new) - offset
            variable = self._names.variables.at(at)
            if variable and (calls_out or variable.length > 1):
                size = min(size, variable.width - (at - variable.address) % variable.width)
            elif calls_out:
                size = min(size, word) if len(new) in (_INT, DOUBLE) else 1
            was, now = old[offset : offset + size], new[offset : offset + size]
            if was != now:
                yield at, was, now
            offset += size

    # Registers

    def _results(self, step: Step, instruction: Instruction) -> list[str]:
        """Of a library call. An unknown one gives a float only if the program goes on to use it."""
        if instruction.flow is Flow.RETURN:
            return []
        convention, code, pc = self._convention, self._timeline.code, self._timeline.pc
        name = code.callee_name(max(code.within(step.address, self._timeline.steps[step.address])))
        found = [*convention.arguments[: libc.LIBC_RESULT_COUNTS.get(name, 0)]] or [
            convention.results[0]
        ]
        if libc.gives_a_float(name):
            found = [*libc.call_kinds(name, b"", self._target).gives[0].registers]
        elif (fraction := convention.float_results[0]) in step.registers:
            functions = analyse(self._image).functions_at(pc)
            found += [fraction] if any(fraction in it.live_at(pc) for it in functions) else []
        return [each for each in found if each in step.registers]

    def views(
        self, address: int, registers: Iterable[str], before: Mapping[str, int]
    ) -> list[RegisterView]:
        """Each as the step's line names it. Two halves of a double are one."""
        views, origin = self._presenter.views, self._image.origin(address)
        return [
            view
            for view in dict.fromkeys(views.written_by(it, address, before) for it in registers)
            if view.register not in self._convention.reserved
            or self._names.written(view.register, origin)
        ]

    def _registers(
        self,
        step: Step,
        registers: list[str],
        around: AddressContext,
    ) -> Iterator[Change]:
        now = self._timeline.registers() if step.calls_out else {}
        before = now | {name: old for name, (old, _) in step.registers.items()}
        after = now | {name: new for name, (_, new) in step.registers.items()}
        for view in self.views(step.address, registers, before):
            register = view.register
            for half in {register, view.upper or register} - after.keys():
                before[half] = after[half] = self._timeline.register(half)
            is_same = view.bits(before) == view.bits(after)  # so only the rest of it changed
            shown = self._presenter.views.plain(register) if is_same else view
            old, new = (self._presenter.register(shown, each, around) for each in (before, after))
            if old.bits != new.bits:  # beside the flags, a register may hold bits that are hidden
                yield Change(old, new)
