"""The compiler of instructions to closures, which apply their effects to the shadow state.

They run for every instruction of a checked run, so all that can be decided once is decided here.
"""

from collections.abc import Callable, Iterator

from harness.analysis.code import Code
from harness.arch.instruction import (
    FLAGS,
    Access,
    Combine,
    Compute,
    Copy,
    Effect,
    Flow,
    Instruction,
    Term,
    registers,
)
from harness.memory.detector import MemoryAccess, MisuseDetector
from harness.memory.labels import LabelOrigins
from harness.memory.shadow import CELL, Shadow
from harness.memory.values import (
    Allocation,
    Execution,
    FailedCall,
    LabelObject,
    Pointer,
    ShadowFrame,
    Taint,
    Value,
    added,
    subtracted,
)
from harness.replay.timeline import Timeline

Action = Callable[[int], None]  # its argument is the instruction's time

_ARITHMETIC = {"add": added, "index": added, "sub": subtracted}


class Actions:
    """`addresses` must hold the first address that is accessed at each time of this segment."""

    def __init__(
        self, timeline: Timeline, shadow: Shadow, labels: LabelOrigins, detector: MisuseDetector
    ) -> None:
        self._timeline, self._shadow, self._labels, self._detector = (
            timeline,
            shadow,
            labels,
            detector,
        )
        self._code: Code = timeline.code
        self._convention = timeline.target.convention
        self._sp, self._fp = self._convention.stack_pointer, self._convention.frame_pointer
        self.addresses: dict[int, int] = {}

    def of(self, site: int) -> list[Action]:
        return list(self._compile(site, self._code.instructions[site]))

    def _compile(self, site: int, instruction: Instruction) -> Iterator[Action]:
        if condition := instruction.condition:
            yield self._decide(site, registers(condition.left, condition.right))
        for effect in (self._folded(site, each) for each in instruction.effects):
            if isinstance(effect, Access):
                yield self._access(site, instruction, effect)
            elif effect.to != self._sp:
                yield self._result(site, instruction, effect)
            elif isinstance(effect, Copy) and effect.source == self._sp:
                yield self._move_stack(effect.offset)
                continue
            if self._sp in Instruction("", effects=(effect,)).writes:
                yield self._find_stack(instruction.parts)
        if instruction.flow is Flow.CALL:
            yield self._call(site)
        elif instruction.flow in (Flow.RETURN, Flow.JUMP) and isinstance(instruction.target, str):
            yield self._return(site, instruction.target)

    def _folded(self, site: int, effect: Effect) -> Effect:
        """A pseudo-instruction puts its constant in a register of the assembler's."""
        if not (isinstance(effect, Combine) and effect.operation in ("add", "sub")):
            return effect
        start = self._code.before(site)
        if start is None or (before := self._code.instructions[start]).slot_size:
            return effect
        match before.effects:
            case [Copy(to, int(constant), offset)] if (
                to == effect.right == self._convention.assembler_temporary
            ):
                amount = self._code.target.signed(constant + offset)
                if effect.left == self._sp:
                    return Copy(
                        effect.to, self._sp, amount if effect.operation == "add" else -amount
                    )
        return effect

    # Control

    def _decide(self, site: int, names: tuple[str, ...]) -> Action:
        get, detector = self._shadow.registers.get, self._detector

        def decide(time: int) -> None:
            for name in names:
                if (value := get(name)) is not None and isinstance(value, Taint):
                    if isinstance(value, FailedCall):
                        value.is_seen = True
                    detector.use(value, Execution(site, time), "branch depends on")

        return decide

    def _call(self, site: int) -> Action:
        shadow, link = self._shadow, self._convention.link

        def call(_: int) -> None:
            shadow.registers[link] = shadow.call(site)

        return call

    def _return(self, site: int, target: str) -> Action:
        shadow = self._shadow

        def jump(time: int) -> None:
            value = shadow.registers.get(target)
            if isinstance(value, ShadowFrame):
                shadow.return_from(value, Execution(site, time))
            elif isinstance(value, Taint):
                self._detector.use(value, Execution(site, time), "jumps to")

        return jump

    def _move_stack(self, offset: int) -> Action:
        shadow = self._shadow
        return lambda _: shadow.move_stack(shadow.sp + offset)

    def _find_stack(self, length: int) -> Action:
        machine_at = self._timeline.machine_at
        return lambda time: self._shadow.move_stack(machine_at(time + length).register(self._sp))

    # Registers

    def _reader(self, site: int, term: Term, to: str) -> Callable[[int], Value]:
        """Each address that is made from the stack or frame pointer is a pointer of its own."""
        frames, get = self._shadow.frames, self._shadow.registers.get
        if term == self._sp:
            return lambda time: Pointer(frames[-1], to, site, time)

        def from_frame_pointer(time: int) -> Value:
            value = get(term)
            if isinstance(value, Pointer) and isinstance(value.region, ShadowFrame):
                return Pointer(value.region, to, site, time)
            return value

        return from_frame_pointer if term == self._fp != to else lambda _: get(term)

    def _result(
        self, site: int, instruction: Instruction, effect: Copy | Combine | Compute
    ) -> Action:
        held, to = self._shadow.registers, effect.to
        if isinstance(effect, Copy):
            return self._copy(site, effect)
        if isinstance(effect, Combine) and effect.operation == "or" and effect.right == 0:
            return self._copy(site, Copy(to, effect.left))
        if isinstance(effect, Compute) or effect.operation not in _ARITHMETIC:
            # A conditional move may not select its unwritten operand.
            return self._compute(to, (FLAGS,) if FLAGS in instruction.uses else instruction.uses)
        operate, left, right = _ARITHMETIC[effect.operation], effect.left, effect.right
        read_left, read_right = (self._reader(site, each, to) for each in (left, right))

        def combine_with_stack(time: int) -> None:
            held[to] = operate(read_left(time), read_right(time))

        def combine(_: int) -> None:
            first, second = held.get(left), held.get(right)
            held[to] = None if first is None and second is None else operate(first, second)

        return combine_with_stack if {left, right} & {self._sp, self._fp} else combine

    def _copy(self, site: int, effect: Copy) -> Action:
        held, to, source = self._shadow.registers, effect.to, effect.source
        if label := self._labels.taken_by(site, effect):
            return self._take(site, to, label)
        read = self._reader(site, source, to)

        def copy_from_stack(time: int) -> None:
            held[to] = read(time)

        def copy(_: int) -> None:
            held[to] = held.get(source)

        return copy_from_stack if source in (self._sp, self._fp) else copy

    def _take(self, site: int, to: str, label: LabelObject) -> Action:
        held = self._shadow.registers

        def take(time: int) -> None:
            held[to] = Pointer(label, to, site, time)

        return take

    def _compute(self, to: str, sources: tuple[str, ...]) -> Action:
        held = self._shadow.registers

        def compute(_: int) -> None:
            for source in sources:
                if (value := held.get(source)) is not None and isinstance(value, Taint):
                    held[to] = value
                    return
            held[to] = None

        return compute

    # Memory

    def _access(self, site: int, instruction: Instruction, effect: Access) -> Action:
        shadow, held, addresses = self._shadow, self._shadow.registers, self.addresses
        is_store, register, base, offset, size, is_indexed, _ = effect
        if isinstance(base, int) and isinstance(register, str) and not is_store:
            literal = self._code.image.number(base + offset, size)
            if literal and (label := self._labels.at_line(site, literal)):
                return self._take(site, register, label)
        delay = instruction.parts - 1
        shift = offset - min(it.offset for it in instruction.effects if isinstance(it, Access))
        index = next((it for it in instruction.uses[1:] if is_indexed and not delay), None)
        is_exact = not is_indexed or index is not None
        check = self._checker(site, effect if is_exact else effect._replace(size=1), index)
        is_plain_slot = base == self._sp and index is None

        def load(time: int) -> None:
            if (address := addresses.get(time + delay)) is not None:
                address += shift
                block = None if is_plain_slot else check(address, time)
                value = shadow.load(address, size, block, site, time) if is_exact else None
                if isinstance(register, str):
                    held[register] = value
            elif not is_plain_slot:
                check(None, time)

        def store(time: int) -> None:
            if (address := addresses.get(time + delay)) is not None:
                address += shift
                if not is_plain_slot:
                    check(address, time)
                if is_exact:
                    shadow.store(address, size, held.get(register))
                else:
                    shadow.store(address - address % CELL, size + CELL - 1)
            elif not is_plain_slot:
                check(None, time)

        return store if is_store else load

    def _checker(
        self, site: int, effect: Access, index: str | None
    ) -> Callable[[int | None, int], Allocation | None]:
        """It judges an access, which has no address if it crashed, and gives its heap block."""
        get, detector, frames = self._shadow.registers.get, self._detector, self._shadow.frames
        is_store, register, base, _, size, _, _ = effect
        label = self._labels.taken_by(site, effect)
        may_be_argument = base == self._fp and index is None
        # An indexed access from the frame's base counts as a pointer of its own.
        is_from_stack, walker = base in (self._sp, self._fp) and index, None

        def check(address: int | None, time: int) -> Allocation | None:
            nonlocal walker
            value = get(base) if index is None else added(get(base), get(index))
            if value is not None and isinstance(value, Taint):
                detector.use(value, Execution(site, time), "address depends on")
                return None
            if address is None:
                return None
            if label:
                if label.start <= address <= label.end - size:
                    return None
                value = Pointer(label, "", site, time)
            elif is_from_stack and (base == self._sp or _frame_of(value) is frames[-1]):
                if walker is None or walker.region is not frames[-1]:
                    walker = Pointer(frames[-1], "", site, time)
                value = walker
            if not isinstance(value, Pointer):
                return None
            region = value.region
            is_inside = region.start <= address <= region.end - size
            if isinstance(region, LabelObject):
                if is_inside:
                    return None
            elif isinstance(region, Allocation):
                if is_inside and not region.freed:
                    region.is_used = True
                    return region
            elif is_store and isinstance(get(register), ShadowFrame):
                return None  # it saves a return address
            access = MemoryAccess(Execution(site, time), value, address, size, is_store)
            detector.access(access, may_be_argument=may_be_argument)
            return None

        return check


def _frame_of(value: Value) -> ShadowFrame | None:
    return (
        value.region
        if isinstance(value, Pointer) and isinstance(value.region, ShadowFrame)
        else None
    )
