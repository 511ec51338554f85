"""The misuses of kinds on a program's paths, found by following its calls into their callees."""

import functools
import heapq
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis import cfg
from harness.analysis.kinds.declared import DeclaredKinds
from harness.analysis.kinds.library import library_kinds, may_store, service_may_store
from harness.analysis.kinds.memory import Location
from harness.analysis.kinds.pointers import Known, Pointers
from harness.analysis.kinds.rule import CELL, Held, Mismatch
from harness.analysis.kinds.state import KindState
from harness.analysis.program import Analysis
from harness.arch.instruction import Flow, Instruction
from harness.arch.kinds import ValueKind
from harness.systems import libc

_MAX_STEPS = 100_000  # beyond these, the program is left to the memory check
_MAX_DEPTH = 4  # of the calls that are followed
_STACK_TOP = 1 << 60  # no section is there


class _Point(NamedTuple):
    """An instruction, reached by some calls. The first time through a loop is kept apart."""

    trail: tuple[int, ...]  # the calls, and last the instruction
    has_looped: bool = False


class _Facts(NamedTuple):
    kinds: KindState
    pointers: Pointers

    def copy(self) -> "_Facts":
        return _Facts(self.kinds.copy(), self.pointers.copy())

    def forget(self, registers: frozenset[str] | tuple[str, ...]) -> None:
        self.kinds.forget(registers)
        for each in registers:
            self.pointers.values.pop(each, None)


def mismatches(analysis: Analysis) -> list[Mismatch] | None:
    """None if the program has too many paths to follow."""
    declared = DeclaredKinds(analysis.code)
    return _PathWalker(analysis, declared).mismatches() if declared.telling else []


class _PathWalker:
    """No branch is decided, so a value counts as misused only where all paths and callers agree."""

    def __init__(self, analysis: Analysis, declared: DeclaredKinds) -> None:
        self._analysis, self._declared, self._code = analysis, declared, analysis.code
        self._convention = self._code.target.convention
        self._system = analysis.image.executable.system
        self._services = self._system.services()
        kept = (*self._convention.callee_saved, self._convention.stack_pointer)
        self._volatile = frozenset(self._code.registers).difference(kept)
        self._leaders = cfg.leaders(self._code, self._code.instructions) | {
            at + each.size for at, each in self._code.instructions.items() if each.predicate
        }
        self._loops = [
            range(each.target, at + 1)
            for at, each in self._code.instructions.items()
            if each.flow is not Flow.CALL and isinstance(each.target, int) and each.target <= at
        ]
        self._verdicts: dict[int, dict[_Point, Mismatch | None]] = {}
        self._steps = 0
        self._reach = functools.cache(self._instructions_reached)

    def mismatches(self) -> list[Mismatch] | None:
        analysis = self._analysis
        for entry in analysis.functions:
            if entry == analysis.entry or entry not in analysis.calls_to:
                self._walk(entry)
        if self._steps > _MAX_STEPS:
            return None
        return list(filter(None, (_agreed(each) for _, each in sorted(self._verdicts.items()))))

    def _walk(self, entry: int) -> None:
        kinds = KindState.at_start(self._declared)
        if entry != self._analysis.entry or self._analysis.is_library:
            kinds.registers.clear()
            kinds.memory.store(None, None)
        stack = Pointers(self._declared, {self._convention.stack_pointer: Known(_STACK_TOP)})
        start = _Point((entry,))
        states, pending = {start: _Facts(kinds, stack)}, [start]
        while pending and self._steps <= _MAX_STEPS:
            point = heapq.heappop(pending)
            for onward, facts in self._run_block(point, states[point].copy()):
                if known := states.get(onward):
                    has_changed = known.kinds.join(facts.kinds, onward.trail[-1])
                    has_changed |= known.pointers.join(facts.pointers)
                else:
                    states[onward], has_changed = facts.copy(), True
                if has_changed and onward not in pending:
                    heapq.heappush(pending, onward)

    def _run_block(self, point: _Point, facts: _Facts) -> Iterator[tuple[_Point, _Facts]]:
        (*calls, site), has_looped = point
        while instruction := self._code.instructions.get(site):
            self._steps += 1
            here = _Point((*calls, site), has_looped)
            if instruction.predicate:
                yield self._branch(here, site + instruction.size), facts.copy()
                instruction = instruction._replace(predicate=None)
            mismatch = facts.kinds.execute(site, instruction, facts.pointers.accessed)
            facts.pointers.execute(instruction)
            flow, target, goes_on = instruction.flow, instruction.target, True
            is_entered = flow is Flow.CALL and self._is_followed(target, calls)
            if flow is Flow.SYSTEM_CALL:
                mismatch, goes_on = self._system_call(site, facts)
            elif flow is Flow.CALL and not is_entered:
                found, goes_on = self._skip_call(site, instruction, facts)
                mismatch = mismatch or found
            self._verdicts.setdefault(site, {})[here] = mismatch
            onward = cfg.successors(instruction, site) if goes_on else []
            if is_entered:
                assert isinstance(target, int)
                yield _Point((*here.trail, target), has_looped), facts
            elif calls and (flow is Flow.RETURN or target == self._convention.link):
                back = calls[-1] + self._code.instructions[calls[-1]].size
                yield _Point((*calls[:-1], back), has_looped), facts
            elif onward == [site + instruction.size] and onward[0] not in self._leaders:
                site = onward[0]
                continue
            else:
                yield from ((self._branch(here, each), facts) for each in onward)
            return

    def _branch(self, point: _Point, target: int) -> _Point:
        """The paths that leave a loop meet again, however often they went round."""
        *calls, site = point.trail
        leaves = any(site in loop and target not in loop for loop in self._loops)
        return _Point((*calls, target), target <= site or (point.has_looped and not leaves))

    # Calls

    def _is_followed(self, target: object, calls: list[int]) -> bool:
        if not isinstance(target, int) or target not in self._analysis.functions:
            return False
        is_recursive = any(self._code.instructions[each].target == target for each in calls)
        if is_recursive or len(calls) == _MAX_DEPTH or self._analysis.functions[target].loses_track:
            return False
        return not self._declared.telling.isdisjoint(self._reach(target))

    def _instructions_reached(self, entry: int) -> set[int]:
        functions = self._analysis.functions
        callees = self._analysis.called_from(functions[entry].body)
        return {at for each in (entry, *callees) for at in functions[each].body}

    def _skip_call(
        self, site: int, call: Instruction, facts: _Facts
    ) -> tuple[Mismatch | None, bool]:
        """Tell what is wrong with its arguments, and whether it comes back."""
        if self._code.is_library(call.target):
            name = self._code.callee_name(site)
            return self._library_call(site, name, facts), not libc.LIBC_NEVER_RETURNS.fullmatch(
                name
            )
        callee = self._analysis.functions.get(call.target) if isinstance(call.target, int) else None
        facts.forget(self._volatile | (callee.summary.changes if callee else frozenset()))
        if callee and callee.summary.stack_shift:
            facts.forget((self._convention.stack_pointer,))
        facts.kinds.memory.store(None, None)
        return None, callee is None or callee.summary.returns

    def _library_call(self, site: int, name: str, facts: _Facts) -> Mismatch | None:
        kinds, pointers = facts
        call = library_kinds(name, self._code.target, pointers.read)
        mismatch = kinds.judge(site, call.takes, f"`{name}`")
        if not call.stores and may_store(name):
            kinds.memory.store(None, None)
        for register, kind, _ in call.stores:
            where = pointers.locate(register, 0, kind.size)
            is_short = kind is ValueKind.INT32 and self._is_spoilt(where, kinds, site)
            kinds.scan(site, kind, where, is_short=is_short)
        facts.forget(self._volatile)
        kinds.receive(site, () if mismatch else call.gives)
        return mismatch

    def _is_spoilt(self, where: Location, kinds: KindState, site: int) -> bool:
        """Whether the next cell spoils any integer. Zero spoils only a negative one."""
        if not isinstance(where, int):
            return False
        address = where + CELL
        if not self._code.image.section_at(address):  # the stack holds whatever was there before
            return kinds.memory.is_exact and address not in kinds.memory.cells
        data = self._declared.data_at(address)
        is_another = data is not None and data.extent.start == address
        return is_another and isinstance(kinds.memory.load(address, site), Held)

    def _system_call(self, site: int, facts: _Facts) -> tuple[Mismatch | None, bool]:
        number = facts.pointers.exact(self._code.target.linux.number_register)
        service = self._services.get(number, self._services[None])
        mismatch = facts.kinds.judge(site, service.takes, f"syscall {number}")
        if service_may_store(self._system, number):
            facts.kinds.memory.store(None, None)
        facts.forget(service.writes)
        facts.kinds.receive(site, service.gives)
        return mismatch, not service.exits


def _agreed(verdicts: dict[_Point, Mismatch | None]) -> Mismatch | None:
    """A loop's first round is enough for an integer, which the loop then turns into nonsense."""
    first = [each for point, each in verdicts.items() if not point.has_looped]
    found = next(iter(first or verdicts.values()))
    if found is None:
        return None
    if not found.held.kind.is_float and found.wanted.kind.is_float:
        if found.held.is_input and found.callee:
            return None  # showing the float that has some typed bits is a common exercise
        return found if all(first or verdicts.values()) else None
    return found if all(verdicts.values()) else None
