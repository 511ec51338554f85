"""Explanations of why a loop's exit is not taken, from the values that its test depended on."""

import itertools
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from harness.arch.instruction import FLAGS, Combine, Flow, Term
from harness.diagnostics import Note
from harness.explain.context import CrashContext
from harness.explain.excerpt import Def, Excerpt, Location
from harness.explain.hangs.flags import blame_flags
from harness.explain.loops import Loop
from harness.explain.origins import variable_at
from harness.replay.timeline import Timeline
from harness.text import listing

_PASSES_SHOWN, _PASSES_SAMPLED = 3, 8
_MAX_SUSPECTS, _MAX_REWRITES = 16, 3
_UNSIGNED = ("lo", "ls", "hi", "hs", "cc", "cs")


class Fault(IntEnum):
    """Why an exit is not taken. Of several, the first is told."""

    RESET = auto()
    UNSTORED = auto()
    DIVERGES = auto()
    UNCHANGED = auto()
    SAME = auto()


class Diagnosis(NamedTuple):
    """With no `fault`, what the exit tests is changing, or may yet change."""

    fault: Fault | None
    site: int
    message: str
    notes: tuple[Note, ...]
    tip: str = ""
    location: Location | None = None


class LoopExit:
    """One exit, in the last passes of an excerpt. `slice` is all that its last test depended on."""

    def __init__(
        self, context: CrashContext, timeline: Timeline, loop: Loop, excerpt: Excerpt, site: int
    ) -> None:
        self._context, self._timeline, self._loop = context, timeline, loop
        self._excerpt, self.site = excerpt, site
        instruction = context.code.instructions[site]
        self._condition = instruction.condition or instruction.predicate
        self._times = [time for time in loop.times[site] if time in excerpt.reads]
        self._tests = [self._test(time) for time in self._times[-_PASSES_SAMPLED:]]
        self._operands = list(self._tests[-1][2].values())
        self.slice = list(_dependencies(self._operands))
        self._values = {
            name: [self._value(time, site, name) for time, site, _ in self._tests]
            for name in self._tests[-1][2]
            if name in timeline.target.emulation.registers
            and name not in context.convention.float_registers
        }

    def diagnose(self) -> Diagnosis:
        found = self._by_values()
        flags = self._excerpt.reads[self._times[-1]].get(FLAGS)
        if flags is None or self._context.code.handler:
            return found
        since = self._times[-2]
        blame = blame_flags(self._context, self._loop, self._excerpt, self.site, flags, since)
        if blame is None or (blame.is_in_callee and not found.fault):
            return found
        fault = Fault.UNCHANGED if blame.site == self.site else Fault.RESET
        return Diagnosis(fault, blame.site, blame.message, blame.notes, blame.tip, FLAGS)

    def _by_values(self) -> Diagnosis:
        is_changing = any(len(set(each)) > 1 for each in self._values.values())
        if self._is_settled():
            if found := self._reset():
                return found
            if not is_changing and not self._is_carried():
                return self._unchanged()
            if found := self._diverges():
                return found
        return Diagnosis(None, self.site, "", self.notes())

    def is_counting(self) -> bool:
        """Whether the test is coming nearer to its bound."""
        gaps = self._gaps()
        return len(gaps) > 1 and all(abs(b) < abs(a) for a, b in itertools.pairwise(gaps))

    def notes(self) -> tuple[Note, ...]:
        """The test, and the values that it saw."""
        parts = []
        for name, values in self._values.items():
            shown = [_in_words(each) for each in values[-_PASSES_SHOWN:]]
            seen = f"{shown[0]} each time" if len(set(values)) == 1 else ", then ".join(shown)
            parts.append(f"{self._name(name)} was {seen}")
        seen = f"; in {len(self._tests)} passes replayed, {listing(parts)}" if parts else ""
        return self._context.note(self.site, f"this test can end the loop{seen}")

    def _test(self, time: int) -> tuple[int, int, dict[str, Def]]:
        """The time and the site of the comparison that a branch acts on, and its operands."""
        hidden = (FLAGS, self._context.convention.assembler_temporary)
        site, operands = self.site, self._excerpt.reads[time]
        if len(operands) == 1:
            ((name, result),) = operands.items()
            result = result.original if name == FLAGS else result
            if name in hidden and result.site is not None and result.inputs:
                time, site = result.time, result.site
                operands = {str(each.location): each for each in result.inputs}
        return time, site, {name: it for name, it in operands.items() if name not in hidden}

    def _comparison(self, site: int) -> Combine | None:
        effects = self._context.code.instructions[site].effects
        return next((each for each in effects if isinstance(each, Combine)), None)

    def _value(self, time: int, site: int, name: str) -> int:
        """An operand, as wide as the comparison takes it."""
        value, comparison = self._timeline.machine_at(time).register(name), self._comparison(site)
        if comparison and comparison.narrow:
            return (value + 2**31) % 2**32 - 2**31
        return self._timeline.target.signed(value)

    def _is_settled(self) -> bool:
        """Whether nothing that the replay has yet to show could change what is tested."""
        context, locations = self._context, {each.location for each in self.slice}
        cells = [each for each in locations if isinstance(each, int)]
        if context.code.handler or any(map(context.system.is_device, cells)):
            return False
        if any(map(self._is_answer, self.slice)):
            return False
        if len(self._tests) < _PASSES_SHOWN or not self._operands:
            return False
        # A register that each pass sets afresh, just before its use, is safe from other lines.
        lasting = {
            each.location
            for each in self.slice
            if each.time <= self._times[-2] or each.site not in self._loop.times or not each.inputs
            if each.base is None or each.time <= self._times[-2]
        } - {context.convention.assembler_temporary, context.convention.stack_pointer}
        for at in self._loop.idle:
            instruction = context.code.instructions[at]
            is_store = instruction.access is not None and instruction.access.is_store
            if lasting.intersection(instruction.writes) or (cells and is_store):
                return False
        return True

    def _is_answer(self, found: Def) -> bool:
        """Whether it is a result from outside, and not just what a library function left behind."""
        if not found.is_outside or found.site is None:
            return False
        convention = self._context.convention
        is_service = self._context.code.instructions[found.site].flow is Flow.SYSTEM_CALL
        is_result = found.location in (convention.results[0], convention.float_results[0])
        return is_service or is_result or isinstance(found.location, int)

    def _is_carried(self) -> bool:
        """Whether the test depends on something that one pass computes from the one before."""
        sites = {each.site for each in self.slice if each.time > self._times[-2]}
        return any(
            each.site in sites and each.time <= self._times[-3] and each.original is each
            for each in self.slice
        )

    def _reset(self) -> Diagnosis | None:
        """A counter that each pass steps, only for a write to throw the step away."""
        if self._is_carried():
            return None
        recent = [each for each in self._excerpt.defs if each.time > self._times[-3]]
        writes = {
            (each.site, each.location, each.replaced.site): each for each in recent if each.replaced
        }
        originals = [each for each in self.slice if not each.is_step]
        suspects = list(dict.fromkeys((each.site, each.location) for each in originals))
        found = None
        for suspect in suspects[:_MAX_SUSPECTS]:
            for write in (it for key, it in writes.items() if key[:2] == suspect):
                if (step := self._step_lost_by(write)) and (
                    found is None or any(it.site == write.site for it in found[0].lineage())
                ):
                    found = write, step
        return found and self._lost_step(*found)

    def _step_lost_by(self, write: Def) -> Def | None:
        """The step, made once a pass on what this write gave before, that it now replaces."""
        lost = write.replaced
        for _ in range(_MAX_REWRITES):  # another write may have got there first
            if lost and lost.site != write.site and not lost.original.is_step:
                lost = lost.replaced
        steps, kept = list[Def](), set(write.lineage())
        for each in lost.lineage() if lost else ():
            if each.site == write.site and each.location == write.location:
                sites = Counter(step.site for step in steps)
                return next((it for it in steps if sites[it.site] == 1 and it not in kept), None)
            if each.is_step and each.site in self._loop.times and self._is_count(each):
                steps.append(each)
        return None

    def _is_count(self, step: Def) -> bool:
        """Adding an index to an array's address, only to load from there, is not counting."""
        tested = {each.site for operand in self._operands for each in operand.lineage()}
        places = {each.location for each in self._operands}
        is_pointer = any(
            each.site == step.site for it in self.slice if it.base for each in it.inputs
        )
        return not step.inputs or (
            not is_pointer and (step.site in tested or step.location in places)
        )

    def _lost_step(self, write: Def, step: Def) -> Diagnosis:
        assert write.site is not None
        assert step.site is not None
        context, source = self._context, write.original
        name = self._name(write.location, write.site)
        if source.site is None and write.base is source and isinstance(source.location, int):
            cell = self._name(source.location)
            counter = self._name(step.location, step.site)
            message = f"the new value of {counter} is never stored back in {cell}"
            notes = context.note(write.site, "so each pass loads the old value again here")
            tip = f"after this line, store it in {cell}"
            return Diagnosis(Fault.UNSTORED, step.site, message, notes + self.notes(), tip)
        if write.is_outside:
            message = f"this call overwrites {name}, which the loop counts in"
            tip = "count in a register that calls preserve, or save this one around the call"
        elif write.site in self._loop.times:
            message = f"this line resets {name} on every pass, and the loop counts in it"
            tip = "set it once, before the loop; an inner loop needs a counter of its own"
        else:
            message = f"this line overwrites {name}, which its caller's loop counts in"
            tip = f"save and restore {name}, or keep this value somewhere else"
        notes = self.notes() + context.note(step.site, "so what this line adds is lost")
        return Diagnosis(Fault.RESET, write.site, message, notes, tip, write.location)

    def _unchanged(self) -> Diagnosis:
        context, notes = self._context, self.notes()
        fixed = [each for each in self.slice if each.site is None and not self._is_plumbing(each)]
        for step in reversed(self._excerpt.defs):
            source = step.base.original if step.is_step and step.base else None
            if source in fixed and isinstance(source.location, int) and step not in self.slice:
                if step.site in self._loop.times and not step.inputs and step.base:
                    return self._lost_step(step.base, step) if step.base.site else self._same()
        if not fixed:
            return self._same()
        registers = [each for each in fixed if isinstance(each.location, str)]
        named = [each for each in fixed if each in registers or self._variable(each.location)]
        names = listing(dict.fromkeys(self._name(each.location) for each in named or fixed[:1]))
        message = f"this test depends on {names}, which nothing in the loop changes"
        if loads := [it for it in self.slice if it.base in fixed and it.base not in registers]:
            notes += context.note(loads[0].site, "this loads from the same address on every pass")
        tip = "each pass must change what the test depends on: step it, or load it again"
        return Diagnosis(Fault.UNCHANGED, self.site, message, notes, tip)

    def _same(self) -> Diagnosis:
        source = next((it.original for it in self._operands if it.original.site), self._operands[0])
        name = self._name(source.location, source.site)
        message = (
            f"this gives {name} the same value on every pass, and the loop's test needs another"
        )
        return Diagnosis(Fault.SAME, source.site or self.site, message, self.notes())

    def _diverges(self) -> Diagnosis | None:
        """A counter with a fixed step that leads away from its bound, or over it."""
        condition, gaps = self._condition, self._gaps()
        strides = {later - earlier for earlier, later in itertools.pairwise(gaps)}
        moving = [name for name, values in self._values.items() if len(set(values)) > 1]
        if condition is None or len(strides) != 1 or 0 in strides or len(moving) != 1:
            return None
        (stride,), gap, counter = strides, gaps[-1], self._tests[-1][2][moving[0]]
        steps = [it for it in counter.lineage() if it.is_step and it.time > self._times[-2]]
        if not steps or any(each.inputs for each in steps) or steps[0].site is None:
            return None
        name, values = self._name(moving[0], steps[0].site), self._values[moving[0]]
        change = f"{name} goes {'up' if values[1] > values[0] else 'down'} by {abs(stride)} a pass"
        if gap * stride > 0:
            message = f"{change}, away from the value that would end the loop"
            tip = "check the step's sign and size, where it starts, and which way the test goes"
        elif self._needs_equality(condition.test) and gap % stride:
            message = f"{change}, and steps over the one value that would end the loop"
            tip = "test for having reached or passed the end, and not for being equal to it"
        else:
            return None
        return Diagnosis(Fault.DIVERGES, steps[0].site, message, self.notes(), tip)

    def _needs_equality(self, test: str) -> bool:
        comparison = self._comparison(self._tests[-1][1])
        return test in ("eq", "ne") and (comparison is None or comparison.operation == "compare")

    def _gaps(self) -> list[int]:
        """The difference between the two sides of the test, in each pass."""
        site, condition = self._tests[-1][1], self._condition
        sides = condition if site == self.site else self._comparison(site)
        if sides is None or condition is None or condition.test.startswith("tb"):
            return []
        left, right = (self._side(each) for each in (sides.left, sides.right))
        is_unsigned = condition.test in _UNSIGNED or getattr(sides, "operation", "") == "lo"
        if not (left and right) or (is_unsigned and min(*left, *right) < 0):
            return []
        return [one - other for one, other in zip(left, right, strict=True)]

    def _side(self, term: Term) -> list[int]:
        if isinstance(term, int):
            return [term] * len(self._tests)
        if term in self._values or term == FLAGS:
            return self._values.get(term, [])
        return [self._value(time, site, term) for time, site, _ in self._tests]

    def _is_plumbing(self, found: Def) -> bool:
        """Whether it is a frame's address or a literal, which no loop is expected to change."""
        convention, location = self._context.convention, found.location
        if isinstance(location, str):
            return location in (convention.stack_pointer, convention.frame_pointer)
        section = self._context.image.section_at(location)
        return section is not None and section.executable

    def _variable(self, location: Location) -> str:
        return variable_at(self._context, location) if isinstance(location, int) else ""

    def _name(self, location: Location, site: int | None = None) -> str:
        """A register is named as a line has it, or else as the test or the loop does."""
        if isinstance(location, str):
            sites = site, self._tests[-1][1], *sorted(self._loop.times)
            return self._context.written(location, *sites, whole=False)
        name = self._variable(location)
        return f"`{name}`" if name else f"the variable at {location:#x}"


def _dependencies(values: list[Def]) -> Iterator[Def]:
    """The backward slice, the nearest first."""
    queue, seen = list(values), set(values)
    for each in queue:
        yield each
        for source in (each.base, *each.inputs):
            if source and source not in seen:
                seen.add(source)
                queue.append(source)


def _in_words(value: int) -> str:
    return hex(value) if value >= 1 << 22 else str(value)
