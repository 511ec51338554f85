"""The compiler of loads and stores to closures, which judge them and move shadow values."""

from collections.abc import Callable, Sequence

from harness.analysis.code import Code
from harness.arch.instruction import Access, Instruction, registers
from harness.memory.compiler.blocks import GuardedAction, are_plain
from harness.memory.compiler.labels import LabelOrigins
from harness.memory.detector import MemoryAccess, MisuseDetector
from harness.memory.exposed import REACH, ExposedLocals
from harness.memory.heap import ShadowHeap
from harness.memory.shadow import CELL, Shadow
from harness.memory.values import (
    Allocation,
    Execution,
    LabelObject,
    Pointer,
    Region,
    ShadowFrame,
    Taint,
    Value,
    added,
)
from harness.replay.history.history import SEGMENT
from harness.replay.history.scanners import ScannedAccess

_OVERHANG = 4  # uncounted instructions after a segment: a delay slot, or a predicated block's rest
_NO_ADDRESSES: list[int | None] = [None] * (SEGMENT + _OVERHANG)

# It judges an access by its address, which is None if it crashed, and gives its heap block.
_Check = Callable[[int | None, int], Allocation | None]


class AccessActions:
    def __init__(
        self,
        code: Code,
        shadow: Shadow,
        labels: LabelOrigins,
        detector: MisuseDetector,
        heap: ShadowHeap,
        exposed: ExposedLocals,
    ) -> None:
        self._shadow, self._labels, self._detector = shadow, labels, detector
        self._heap, self._exposed = heap, exposed
        self._code, self._sp = code, code.target.convention.stack_pointer
        self._addresses = list(_NO_ADDRESSES)  # the first that is accessed at each offset
        self.names = {  # for the expressions of GuardedActions
            "held": shadow.registers.get,
            "cell": shadow.cells.get,
            "shadow": shadow,
            "exposed": exposed.cells,
            "addresses": self._addresses,
            **{each.__name__: each for each in (LabelObject, Pointer, ShadowFrame, Taint)},
        }

    def start_segment(self, accesses: Sequence[ScannedAccess]) -> None:
        addresses = self._addresses
        addresses[:] = _NO_ADDRESSES
        for offset, address, _, _ in reversed(accesses):
            addresses[offset] = address

    def of(self, site: int, instruction: Instruction, effect: Access) -> GuardedAction:
        shadow, addresses = self._shadow, self._addresses
        held, cells, exposed = shadow.registers, shadow.cells, self._exposed.cells
        register, base, size = effect.register, effect.base, effect.size
        delay = instruction.parts - 1
        shift = effect.offset - min(it.offset for it in instruction.accesses)
        indexes = instruction.uses[len(registers(base)) :]
        index = next((it for it in indexes if effect.indexed and not delay), None)
        is_exact = not effect.indexed or index is not None
        is_plain_slot = effect.base == self._sp and index is None
        judged = effect if is_exact else effect._replace(size=1)
        check = None if is_plain_slot else self._checker(site, instruction, judged, index)
        is_loaded, is_one_cell = isinstance(register, str), is_exact and size == CELL

        may_expose = self._sp not in instruction.writes  # a push stores before it moves

        def meets_exposed(address: int) -> bool:
            return address // CELL in exposed or (address + size - 1) // CELL in exposed

        def load(time: int) -> None:
            if (address := addresses[time % SEGMENT + delay]) is None:
                if check:
                    check(None, time)
                return
            address += shift
            block = check(address, time) if check else None
            if exposed and meets_exposed(address) and is_exact:
                self._exposed.load(range(address, address + size), Execution(site, time))
            if not is_loaded:
                return
            if not is_exact or cells.get(address // CELL, 0) is None:
                held[register] = None
            else:
                held[register] = shadow.load(address, size, block, site, time)

        def store(time: int) -> None:
            if (address := addresses[time % SEGMENT + delay]) is None:
                if check:
                    check(None, time)
                return
            address += shift
            if check:
                check(address, time)
            is_below = may_expose and 0 < shadow.sp - address < REACH
            if (is_below or (exposed and meets_exposed(address))) and is_exact:
                frame = shadow.frames[-1] if base == self._sp else _frame_of(held.get(base))
                span, event = range(address, address + size), Execution(site, time)
                self._exposed.store(span, frame, event, is_below=is_below)
            if is_one_cell and not address % CELL:
                cells[address // CELL] = held.get(register)
            elif is_exact:
                shadow.store(address, size, held.get(register))
            else:
                shadow.store(address - address % CELL, size + CELL - 1)

        action = store if effect.is_store else load
        if not is_exact or (index and base in (self._sp, self._code.frame_pointer_at(site))):
            return GuardedAction(action)
        tests = ["not exposed", are_plain(register, index or 0)]
        slot = f" + {delay}" if delay else ""
        tests.append(f"(at := addresses[@time % {SEGMENT}{slot}])")
        tests += [f"(at := at + {shift})"] if shift else []
        tests += self._idle(site, effect, may_expose=may_expose and effect.is_store)
        return GuardedAction(action, " and ".join(filter(None, tests)))

    def _idle(self, site: int, effect: Access, *, may_expose: bool) -> list[str]:
        """Expressions: an access at `at` is inside its object, and meets only plain values."""
        base, size = effect.base, effect.size
        offsets = range(0, size, CELL) if effect.is_store else [0]
        bytes_tested = (f"(at + {it})" if it else "at" for it in offsets)
        is_plain = " and ".join(f"cell({it} // {CELL}, 0) is None" for it in bytes_tested)
        is_absent = f"cell(at // {CELL}) is None"  # a label's memory is written from the start
        if effect.is_store and size > 1:
            is_plain += f" and not at % {min(size, CELL)}"
        if base == self._sp:
            return [is_plain, "shadow.sp <= at" if may_expose else ""]
        if label := self._labels.taken_by(site, effect):
            is_inside = f"{label.start} <= at <= {label.end - size}"
            is_sound = f"not isinstance(held({base!r}), Taint)"
            return [is_inside, is_sound, is_plain if effect.is_store else is_absent]
        if not effect.is_store:
            is_plain = f"({is_plain} or type(region) is LabelObject and {is_absent})"
        return [
            f"type(pointer := held({base!r})) is Pointer and pointer.was_inside",
            f"(region := pointer.region).start <= at <= region.end - {size} and region.is_live",
            is_plain,
            "(type(region) is not ShadowFrame or shadow.sp <= at)" if may_expose else "",
        ]

    def _checker(
        self, site: int, instruction: Instruction, effect: Access, index: str | None
    ) -> _Check:
        """An access that is plainly inside its object is passed here; the detector has the rest."""
        shadow, detector, block_at = self._shadow, self._detector, self._heap.at
        width = sum(it.size for it in instruction.accesses)
        held, frames = shadow.registers, shadow.frames
        is_store, register, base, _, size, *_ = effect
        label = self._labels.taken_by(site, effect)
        frame_pointer = self._code.frame_pointer_at(site)
        may_be_argument = base == frame_pointer and index is None
        # An indexed access from the frame's base counts as a pointer of its own.
        is_from_stack, walker = base in (self._sp, frame_pointer) and index, None
        is_own_pointer = bool(label or is_from_stack)

        def own_pointer(value: Value, time: int) -> Value:
            nonlocal walker
            if label:
                return Pointer(label, "", site, time)
            if base != self._sp and _frame_of(value) is not frames[-1]:
                return value
            if walker is None or walker.region is not frames[-1]:
                walker = Pointer(frames[-1], "", site, time)
            return walker

        def check(address: int | None, time: int) -> Allocation | None:
            value = held.get(base)
            if index is not None and (scaled := held.get(index)) is not None:
                value = added(value, scaled)
            if value is not None and type(value) is not Pointer and isinstance(value, Taint):
                detector.use(value, Execution(site, time), "address depends on")
                return None
            if address is None:
                return None
            if is_own_pointer:
                if label and label.start <= address <= label.end - size:
                    return None
                value = own_pointer(value, time)
            if type(value) is not Pointer:
                if (block := block_at(address)) is None:
                    return None
                value = Pointer(block, "", site, time, is_rounded=True)
            region = value.region
            if type(region) is LabelObject:
                if region.start <= address <= region.end - size:
                    value.was_inside = True
                    return None
            elif type(region) is Allocation:
                if region.start <= address <= region.end - size and not region.freed:
                    region.is_used = value.was_inside = True
                    return region
            elif type(region) is ShadowFrame:
                if is_store and type(held.get(register)) is ShadowFrame:
                    return None  # it saves a return address
                is_inside = address <= region.end - size and not region.returned
                if is_inside and not (is_store and shadow.return_slot(address, size)):
                    value.was_inside = True
                    return None
            if value.is_rounded and not is_store and _is_in_chunk(region, address, width):
                return None
            access = MemoryAccess(Execution(site, time), value, address, size, is_store)
            detector.access(access, may_be_argument=may_be_argument)
            return None

        return check


def _is_in_chunk(region: Region, address: int, width: int) -> bool:
    """A string may be read in aligned chunks, of which the first and last go beyond it."""
    chunk = address - address % width
    return region.is_live and region.start < chunk + width and chunk < region.end


def _frame_of(value: Value) -> ShadowFrame | None:
    if isinstance(value, Pointer) and isinstance(value.region, ShadowFrame):
        return value.region
    return None
