"""Every step of a run with its changes, a segment at a time.

The observer stops the machine around each step, which is slow. Most steps are plain: they stay in
their own instructions, so the decoder knows which registers they write. A sweep reads just those
as the CPU runs, and leaves the other steps to the observer. Both give the same changes.
"""

import bisect
import ctypes
import functools
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

from harness.arch.instruction import Flow
from harness.observe.changes import Entry, Observer
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.present.registers import RegisterView
from harness.present.values import ShownValue
from harness.replay.history.changes import StepVerdict, branch_target
from harness.replay.history.history import SEGMENT, Scan
from harness.replay.timeline import Timeline

_VALUES_KEPT = 1 << 14  # for each register's view, and for memory
_BETWEEN_POLLS = 0xFF  # a mask of offsets

# A step's moment, its address, each old and new value, its verdict, and its entry if it is not
# plain. A named tuple would take as long to make as the rest of it.
TracedStep = tuple[
    int, int, Sequence[tuple[ShownValue, ShownValue]], StepVerdict | None, Entry | None
]
_Reader = tuple[Callable[[], None], ctypes.c_uint64]  # the first reads into the second
_Span = tuple[int, int]  # an address and a size
_Shower = Callable[[int, int, int], ShownValue]  # of bits, an upper half and a stack pointer


class _PlainStep(NamedTuple):
    """`shown` has each view's register, its upper half, the mask of its bits and its shower."""

    end: int
    length: int  # the most instructions that it takes
    written: tuple[str, ...]
    readers: tuple[_Reader, ...]
    shown: tuple[tuple[str, str | None, int, _Shower], ...]
    branch_target: int | None


class Sweep:
    def __init__(self, timeline: Timeline, presenter: Presenter, observer: Observer) -> None:
        self._timeline, self._presenter, self._observer = timeline, presenter, observer
        self._tap = timeline.tap()
        self._stack_pointer = timeline.target.convention.stack_pointer
        self._around = presenter.context()
        self._plain = functools.cache(self._plain_step)
        self._showers: dict[RegisterView, functools._lru_cache_wrapper[ShownValue]] = {}
        self._cell = functools.lru_cache(_VALUES_KEPT)(self._show_cell)

    def steps(self, end: int | None) -> Iterator[TracedStep]:
        """From now on, up to a moment, or until the run ends, waits or is interrupted."""
        timeline = self._timeline
        while timeline.now != end and not timeline.position.has_ended:
            if not (yield from self._rest_of_segment(end)):
                return

    def _rest_of_segment(self, end: int | None) -> Generator[TracedStep, None, bool]:
        """Tell whether the run may go on."""
        timeline, plain = self._timeline, self._plain
        scan = timeline.scan(timeline.now // SEGMENT)
        start, addresses, spans = scan.start, scan.addresses, timeline.steps
        offsets = [offset for offset, address in enumerate(addresses) if address in spans]
        stores, untyped = self._accesses(scan, offsets)
        registers, contents = self._sample(scan, stores)
        first = bisect.bisect_left(offsets, timeline.now - start)
        last = len(offsets) if end is None else bisect.bisect_left(offsets, end - start)
        values, old_values = self._synchronise(), dict[str, int]()
        stack_pointer, skipped = self._stack_pointer, scan.skipped
        for index in range(first, last):
            offset = offsets[index]
            address, moment = addresses[offset], start + offset
            step, is_plain = plain(address), False
            if not index & _BETWEEN_POLLS and timeline.interrupted():
                timeline.now = moment
                return False
            if step and index + 1 < len(offsets):
                following = offsets[index + 1]
                is_plain = address <= addresses[following - 1] < step.end
                is_plain = is_plain and following - offset <= step.length
                if offset in untyped and not self._is_typed(untyped[offset]):
                    is_plain = False  # the observer learns the variable's type from it
            if step is None or not is_plain:
                timeline.now = moment
                if timeline.interrupted() or (entry := self._observer.take_step()) is None:
                    timeline.now = moment
                    return False
                values = self._synchronise()
                yield moment, address, entry.changes, entry.step.verdict, entry
                continue
            _, _, written, _, shown, target = step
            changes = []
            for register, bits in zip(written, registers[index + 1]):  # noqa: B905
                old_values[register], values[register] = values[register], bits
            stack = values[stack_pointer]
            if offset in stores:
                changes = self._stored(stores[offset], contents[offset], stack)
            for register, upper, mask, show in shown:
                old, new = old_values[register], values[register]
                if upper:
                    halves = (old, old_values[upper]), (new, values[upper])
                    if halves[0] != halves[1]:
                        changes.append((show(*halves[0], stack), show(*halves[1], stack)))
                elif old != new:
                    show_it = show if (old ^ new) & mask else self._whole(register)
                    was, now = show_it(old, 0, stack), show_it(new, 0, stack)
                    if was.bits != now.bits:
                        changes.append((was, now))
            verdict = StepVerdict.SKIPPED if offset in skipped else None
            if target is not None:
                verdict = (
                    StepVerdict.TAKEN if addresses[following] == target else StepVerdict.NOT_TAKEN
                )
            yield moment, address, changes, verdict, None
        if end is not None and last < len(offsets):
            timeline.now = end
        return True

    def _synchronise(self) -> dict[str, int]:
        """Give the registers now, and forget the names of addresses if the heap has changed."""
        around = self._presenter.context()._replace(stack_pointer=self._around.stack_pointer)
        if around != self._around:
            self._around = around
            for cache in (self._cell, *self._showers.values()):
                cache.cache_clear()
        return self._timeline.registers()

    # Reading the machine

    def _accesses(
        self, scan: Scan, offsets: list[int]
    ) -> tuple[dict[int, list[_Span]], dict[int, int]]:
        """By each step's offset: its stores, and an address in a variable that has no type yet."""
        stores, untyped = dict[int, list[_Span]](), dict[int, int]()
        is_typed = functools.cache(self._is_typed)
        are_typed = all(each.is_typed for each in self._presenter.names.variables)
        for at, address, size, is_write in scan.accesses or ():
            needs_type = not (are_typed or is_typed(address))
            if (is_write or needs_type) and (index := bisect.bisect(offsets, at)):
                offset = offsets[index - 1]
                if is_write and self._plain(scan.addresses[offset]):
                    stores.setdefault(offset, []).append((address, size))
                if needs_type:
                    untyped[offset] = address
        return stores, untyped

    def _is_typed(self, address: int) -> bool:
        variable = self._presenter.names.variables.at(address)
        return variable is None or variable.is_typed

    def _sample(
        self, scan: Scan, stores: dict[int, list[_Span]]
    ) -> tuple[list[list[int]], dict[int, list[bytes]]]:
        """At the start of each step, the registers that the one before has written.

        And for each step that stores, the old contents of its spans and then the new.
        """
        tap, read_memory = self._tap, self._tap.machine.memory.read
        registers, contents = list[list[int]](), dict[int, list[bytes]]()
        steps = {at: self._plain(at) for at in self._timeline.steps.keys() & scan.addresses}
        readers_at = {at: step.readers if step else () for at, step in steps.items()}
        trace, offset = tap.addresses, -1
        readers: Sequence[_Reader] = ()

        def at_step(address: int) -> None:
            nonlocal readers, offset
            found = []
            for read, register in readers:
                read()
                found.append(register.value)
            registers.append(found)
            if offset in stores:
                contents[offset] += [read_memory(*each) for each in stores[offset]]
            readers, offset = readers_at[address], len(trace)
            if offset in stores:
                contents[offset] = [read_memory(*each) for each in stores[offset]]

        tap.actions.clear()
        tap.actions.update(dict.fromkeys(steps, at_step))
        tap.play(scan.start // SEGMENT)
        return registers, contents

    def _reader(self, register: str) -> _Reader:
        into = ctypes.c_uint64()
        return self._tap.cpu.reader(register, into), into

    def _plain_step(self, address: int) -> _PlainStep | None:
        """None for a step that may change more than the decoder says."""
        timeline, own = self._timeline, self._presenter.instructions(address)
        target, end = timeline.target, timeline.steps[address]
        if timeline.kernel_registers or any(
            each.flow in (Flow.SYSTEM_CALL, Flow.STOP)
            or timeline.code.is_library(each.target)
            or (
                each.flow is Flow.NEXT
                and not (each.effects or each.governs or each.mnemonic == "nop")
            )
            for each in own
        ):
            return None
        names = {name for each in own for name in each.writes}
        if any(each.flow is Flow.CALL for each in own):
            names.add(target.convention.link)
        known_as = target.emulation.analysed_as
        written = tuple(it for it in target.emulation.registers if known_as.get(it, it) in names)
        views = self._observer.views(address, written, {})
        if any(each.upper and not {each.register, each.upper} <= {*written} for each in views):
            return None
        return _PlainStep(
            end,
            (end - address) // target.instruction_alignment,
            written,
            tuple(map(self._reader, written)),
            tuple(
                (it.register, it.upper, 256**it.type.width - 1, self._shower(it)) for it in views
            ),
            branch_target(timeline.code, address, end),
        )

    # Showing values. The presenter is asked once for each, given the stack pointer.

    def _shower(self, view: RegisterView) -> _Shower:
        def show(bits: int, upper: int, stack_pointer: int) -> ShownValue:
            values = {view.upper or "": upper, view.register: bits}
            return self._presenter.register(view, values, self._context(stack_pointer))

        if view not in self._showers:
            self._showers[view] = functools.lru_cache(_VALUES_KEPT)(show)
        return self._showers[view]

    def _whole(self, register: str) -> _Shower:
        return self._shower(self._presenter.views.plain(register))

    def _context(self, stack_pointer: int) -> AddressContext:
        if self._around.stack_pointer != stack_pointer:
            self._around = self._around._replace(stack_pointer=stack_pointer)
        return self._around

    def _show_cell(self, address: int, content: bytes, stack_pointer: int) -> ShownValue:
        return self._presenter.cell(address, content, self._context(stack_pointer))

    def _stored(
        self, spans: list[_Span], contents: list[bytes], stack: int
    ) -> list[tuple[ShownValue, ShownValue]]:
        return [
            (self._cell(at, old, stack), self._cell(at, new, stack))
            for (address, _), was, now in zip(spans, contents, contents[len(spans) :], strict=False)
            for at, old, new in self._observer.cells(address, was, now, calls_out=False)
        ]
