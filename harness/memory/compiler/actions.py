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
    Condition,
    Copy,
    Effect,
    Flow,
    Instruction,
    Term,
    registers,
)
from harness.memory.compiler.accesses import AccessActions
from harness.memory.compiler.blocks import ALWAYS, GuardedAction, are_plain
from harness.memory.compiler.derived import Derivation
from harness.memory.compiler.labels import LabelOrigins
from harness.memory.detector import MisuseDetector
from harness.memory.shadow import Action, Shadow
from harness.memory.values import (
    Execution,
    Failure,
    LabelObject,
    Pointer,
    ShadowFrame,
    Taint,
    Value,
    added,
    subtracted,
)
from harness.replay.history.history import Scan
from harness.replay.timeline import Timeline

_ARITHMETIC = {"add": added, "index": added, "sub": subtracted}


class Actions:
    def __init__(
        self,
        timeline: Timeline,
        shadow: Shadow,
        labels: LabelOrigins,
        detector: MisuseDetector,
        accesses: AccessActions,
    ) -> None:
        self._timeline, self._shadow, self._labels = timeline, shadow, labels
        self._detector, self._accesses = detector, accesses
        self._code: Code = timeline.code
        self._convention = timeline.target.convention
        self._sp, self._fp_at = self._convention.stack_pointer, self._code.frame_pointer_at
        self._skipped: set[int] = set()  # the times in this segment at which a predicate failed
        self.names = {**accesses.names, "skipped": self._skipped}

    def of(self, site: int) -> list[GuardedAction]:
        """A delay slot has none, since its effects are its branch's."""
        if (instruction := self._code.instructions.get(site)) is None:
            return []
        actions = self._compile(site, instruction)
        if instruction.predicate:
            tests = self._tests(site, instruction.predicate, "instruction's condition depends on")
            return [*tests, *map(self._predicated, actions)]
        return [*self._tests(site, instruction.condition, "branch depends on"), *actions]

    def start_segment(self, scan: Scan) -> None:
        self._accesses.start_segment(scan.accesses or ())
        self._skipped.clear()
        self._skipped.update(scan.start + offset for offset in scan.skipped)

    def _compile(self, site: int, instruction: Instruction) -> Iterator[GuardedAction]:
        for effect in (self._folded(site, each) for each in instruction.effects):
            if isinstance(effect, Access):
                yield self._access(site, instruction, effect)
            elif effect.to != self._sp:
                yield self._result(site, instruction, effect)
            elif isinstance(effect, Copy) and effect.source == self._sp:
                yield GuardedAction(self._move_stack(effect.offset))
                continue
            if self._sp in Instruction("", effects=(effect,)).writes:
                yield GuardedAction(self._find_stack(instruction.parts))
        if instruction.flow is Flow.CALL:
            yield GuardedAction(self._call(site))
        elif instruction.flow in (Flow.RETURN, Flow.JUMP) and isinstance(instruction.target, str):
            yield GuardedAction(self._return(site, instruction.target))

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

    def _access(self, site: int, instruction: Instruction, effect: Access) -> GuardedAction:
        is_store, register, base, offset, size, *_ = effect
        if isinstance(base, int) and isinstance(register, str) and not is_store:
            if label := self._labels.in_literal(site, base + offset, size):
                return self._take(site, register, label)
        return self._accesses.of(site, instruction, effect)

    # Control

    def _predicated(self, guarded: GuardedAction) -> GuardedAction:
        (action, is_idle), skipped = guarded, self._skipped

        def unless_skipped(time: int) -> None:
            if time not in skipped:
                action(time)

        if is_idle == ALWAYS:
            return guarded
        return GuardedAction(unless_skipped, f"@time in skipped or ({is_idle})")

    def _tests(self, site: int, test: Condition | None, purpose: str) -> list[GuardedAction]:
        names = registers(test.left, test.right) if test else ()
        return [GuardedAction(self._decide(site, it, purpose), are_plain(it)) for it in names]

    def _decide(self, site: int, name: str, purpose: str) -> Action:
        held, detector = self._shadow.registers, self._detector

        def decide(time: int) -> None:
            if (value := held.get(name)) is not None and isinstance(value, Taint):
                if isinstance(value, Failure):
                    value.is_seen = True
                detector.use(value, Execution(site, time), purpose)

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

        return from_frame_pointer if term == self._fp_at(site) != to else lambda _: get(term)

    def _result(
        self, site: int, instruction: Instruction, effect: Copy | Combine | Compute
    ) -> GuardedAction:
        held, to = self._shadow.registers, effect.to
        if isinstance(effect, Copy):
            return self._copy(site, effect)
        if isinstance(effect, Combine) and effect.operation == "or" and effect.right == 0:
            return self._copy(site, Copy(to, effect.left))
        if isinstance(effect, Compute) or effect.operation not in _ARITHMETIC:
            return self._compute(instruction, effect)
        operate, left, right = _ARITHMETIC[effect.operation], effect.left, effect.right
        read_left, read_right = (self._reader(site, each, to) for each in (left, right))

        def combine_with_stack(time: int) -> None:
            held[to] = operate(read_left(time), read_right(time))

        def combine(_: int) -> None:
            first, second = held.get(left), held.get(right)
            held[to] = None if first is None and second is None else operate(first, second)

        if {left, right} & {self._sp, self._fp_at(site)}:
            return GuardedAction(combine_with_stack)
        return GuardedAction(combine, are_plain(to, left, right))

    def _copy(self, site: int, effect: Copy) -> GuardedAction:
        held, to, source = self._shadow.registers, effect.to, effect.source
        if label := self._labels.taken_by(site, effect):
            return self._take(site, to, label)
        read = self._reader(site, source, to)

        def copy_from_stack(time: int) -> None:
            held[to] = read(time)

        def copy(_: int) -> None:
            held[to] = held.get(source)

        if source in (self._sp, self._fp_at(site)):
            return GuardedAction(copy_from_stack)
        return GuardedAction(copy, ALWAYS if to == source else f"held({to!r}) is held({source!r})")

    def _take(self, site: int, to: str, label: LabelObject) -> GuardedAction:
        held = self._shadow.registers

        def take(time: int) -> None:
            held[to] = Pointer(label, to, site, time)

        return GuardedAction(take)

    def _compute(self, instruction: Instruction, effect: Combine | Compute) -> GuardedAction:
        held, to, sources = self._shadow.registers, effect.to, instruction.uses
        # A conditional move may not select its unwritten operand.
        tainting = (FLAGS,) if FLAGS in sources else sources
        may_select = isinstance(effect, Compute) or effect.operation == "or"
        may_be_pointer = may_select and to in self._convention.registers
        derivation = Derivation(self._timeline, self._shadow, instruction, to)

        def compute(time: int) -> None:
            for source in tainting:
                if (value := held.get(source)) is not None and isinstance(value, Taint):
                    held[to] = value
                    return
            held[to] = derivation.result(time) if may_be_pointer else None

        return GuardedAction(compute, are_plain(to, *sources))
