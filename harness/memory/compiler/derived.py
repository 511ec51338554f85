"""The origin of a pointer that has been through a select or a mask, judged by the real values."""

from harness.arch.instruction import Instruction
from harness.memory.shadow import Shadow
from harness.memory.values import DISTANCE, Pointer, Region, Value
from harness.replay.timeline import Timeline

_ADDRESS_BITS = (1 << 48) - 16  # a tag or an alignment changes only the others
_MAX_MISSES = 16  # in a row, after which an instruction is taken to give no pointers


class Derivation:
    """One instruction whose result we do not follow. To see its values takes two seeks."""

    def __init__(
        self, timeline: Timeline, shadow: Shadow, instruction: Instruction, to: str
    ) -> None:
        self._timeline, self._held, self._to = timeline, shadow.registers, to
        self._length, self._has_one_source = instruction.parts, len(instruction.uses) == 1
        unnamed = timeline.target.decoder.unnamed_registers
        self._sources = [each for each in instruction.uses if each not in unnamed]
        self._misses, self._is_constant_mask = 0, False

    def result(self, time: int) -> Value:
        values = [self._held.get(each) for each in self._sources]
        pointers = [each for each in values if isinstance(each, Pointer)]
        if DISTANCE in values:
            return DISTANCE
        if not pointers:
            return None
        if self._is_constant_mask:
            return _rounded(pointers[0])
        if self._misses < _MAX_MISSES:
            self._misses += 1
            if found := self._look(time):
                self._misses = 0
                return _rounded(found[0]) if len(set(map(_region, found))) == 1 else None
        return DISTANCE if len(pointers) > 1 else None

    def _look(self, time: int) -> list[Value]:
        """The shadow values of the registers that the result may have come from."""
        register, held = self._timeline.machine_at(time).register, self._held
        before = {name: register(name) for name in (*self._sources, self._to)}
        result = self._timeline.machine_at(time + self._length).register(self._to)
        found = [it for it in self._sources if before[it] == result]
        pointers = [it for it in self._sources if isinstance(held.get(it), Pointer)]
        if not found:
            if len(pointers) == 1 and not (before[pointers[0]] ^ result) & _ADDRESS_BITS:
                found = pointers
            region = _region(held.get(self._to))
            if before[self._to] == result and (found or (region and region.is_live)):
                found = [*found, self._to]  # it may be a conditional move that was not made
        self._is_constant_mask = self._has_one_source and found == pointers
        return [held.get(each) for each in found]


def _rounded(value: Value) -> Pointer | None:
    if not isinstance(value, Pointer):
        return None
    return Pointer(value.region, value.register, value.site, value.time, value.was_inside, True)


def _region(value: Value) -> Region | None:
    return value.region if isinstance(value, Pointer) else None
