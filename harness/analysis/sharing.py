"""The heuristic that tells a clobbered register from a result passed back in it.

Much coursework returns results, or keeps variables, in registers that the convention does not
mean for it. The machine code of that and of a clobbered register differs only in which of the two
values, the caller's or the callee's, would otherwise go to waste.
"""

import functools
from enum import IntEnum, auto
from typing import NamedTuple

from harness.analysis import cfg
from harness.analysis.callers import Callers, spread
from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import Clobbered, Value
from harness.analysis.program import Analysis
from harness.arch.instruction import Copy, Flow, Instruction

_LOOK_BACK = 40  # instructions between a write and the call that it is meant to outlive
_MAX_CALLS_TRACED = 32  # that one value is followed back through


class Consequence(IntEnum):
    """What a callee's change to a register means to a caller, from harmless to harmful."""

    UNUSED = auto()
    PASSED = auto()  # it is a result, or a variable that the two share
    REPLACED = auto()  # the caller had a value there, but the callee's seems meant to follow it
    EXPOSED = auto()  # it reaches a caller that we cannot see
    DESTROYED = auto()


class Reliance(NamedTuple):
    consequence: Consequence
    call: int | None = None
    caller: Function | None = None  # if the call is of the function itself


class Sharing:
    def __init__(self, analysis: Analysis, callers: Callers) -> None:
        self._analysis, self._callers = analysis, callers
        self._functions, self._code = analysis.functions, analysis.code
        self._convention = analysis.image.target.convention
        self._live = functools.cache(self._liveness)
        self._reliances = functools.cache(self._trace_reliances)
        self._outputs: dict[tuple[int, str], bool] = {}

    def reliance(self, function: Function, register: str) -> Reliance:
        """The worst consequence of a function's change to a saved register, and its call."""
        return self._reliances(register).get(function.entry, Reliance(Consequence.UNUSED))

    def consequence(self, caller: Function, call: int, register: str) -> Consequence:
        """What it means that a caller reads a register which a call has changed."""
        callee = self._callee(caller, call)
        if callee is None or register in (*callee.mishandled, *self._convention.results):
            return Consequence.DESTROYED
        is_input = register in callee.summary.needs
        arguments = (*self._convention.arguments, *self._convention.float_arguments)
        held = self._held(caller, call, register)
        if not held or (is_input and register not in arguments):
            return Consequence.PASSED
        if is_input and (self._steps_both_ways(callee, register) or self._only_updates(callee)):
            return Consequence.REPLACED
        if not self._is_output(callee, register):
            return Consequence.DESTROYED
        is_default = register not in callee.summary.always_writes
        is_default |= callee.may_skip_writing(register)
        is_waiting = any(self._is_waiting(caller, each, register, call) for each in held)
        if is_input or is_default or not (is_waiting or self._is_counter(caller, held, register)):
            return Consequence.REPLACED
        return Consequence.DESTROYED

    def is_plain_result(self, caller: Function, call: int, register: str) -> bool:
        """Whether a callee always makes a value for its caller, which had none there to lose."""
        callee = self._callee(caller, call)
        return (
            callee is not None
            and register in callee.summary.always_writes - callee.summary.needs
            and self._is_output(callee, register)
            and not self._held(caller, call, register)
        )

    def is_leftover(self, caller: Function, call: int, register: str) -> bool:
        """Whether a callee leaves in a register only what it has itself been working with."""
        callee = self._callee(caller, call)
        return callee is None or not self._is_output(callee, register)

    def is_read_after(self, function: Function, address: int, register: str) -> bool:
        following = cfg.successors(self._code.instructions[address], address)
        return any(register in self._live(function).get(each, ()) for each in following)

    def _callee(self, caller: Function, address: int | None) -> Function | None:
        call = None if address is None else caller.calls.get(address)
        return None if call is None or call.target is None else self._functions.get(call.target)

    def _trace_reliances(self, register: str) -> dict[int, Reliance]:
        found: dict[int, Reliance] = {}
        through: dict[int, list[int]] = {}  # callees whose change is not undone
        calls: dict[tuple[int, int], int] = {}
        for entry, function in self._functions.items():
            fates = [
                Reliance(
                    Consequence.EXPOSED if entry in self._callers.unknown else Consequence.UNUSED
                )
            ]
            if register in function.summary.changes:
                for caller, call in self._callers.of(function):
                    if self.is_read_after(caller, call, register):
                        consequence = self.consequence(caller, call, register)
                        fates.append(Reliance(consequence, call, caller))
                    if register in caller.summary.changes and (
                        register not in caller.writes_itself
                        or any(r[register].is_entry_of(register) for r in caller.calls[call].before)
                    ):
                        through.setdefault(caller.entry, []).append(entry)
                        calls[caller.entry, entry] = call
            found[entry] = max(fates, key=lambda each: each.consequence)
        for consequence in sorted(Consequence, reverse=True):
            reached = spread(
                (at for at, each in found.items() if each.consequence is consequence), through
            )
            for (outer, inner), call in calls.items():
                if outer in reached and found[inner].consequence < consequence:
                    found[inner] = Reliance(consequence, call)
        return found

    def _held(self, caller: Function, call: int, register: str) -> list[Value]:
        """The values that a caller may be keeping; none if some path brings it no value at all."""
        held, calls = [], [call]
        for at in calls:
            for registers in caller.calls[at].before:
                value = registers[register]
                earlier = self._callee(caller, value.origin)
                is_debris = value.origin in caller.calls and (
                    (isinstance(value.base, Clobbered) and not value.base.certain)
                    or (
                        earlier is not None
                        and register not in self._convention.results
                        and not self._is_output(earlier, register)
                    )
                )
                if is_debris and value.origin is not None:
                    if value.origin not in calls and len(calls) < _MAX_CALLS_TRACED:
                        calls.append(value.origin)
                elif self._is_nothing(caller, value, register):
                    return []
                else:
                    held.append(value)
        return held

    def _is_nothing(self, caller: Function, value: Value, register: str) -> bool:
        if value.origin is not None or not value.is_entry_of(register):
            return False
        if caller.is_inherited(value, register):
            is_saved = register in self._convention.callee_saved
            is_input = is_saved or register in caller.summary.needs
            return not is_input or self._callers.may_leave_unset(caller, register)
        return not caller.has_caller

    def _is_output(self, function: Function, register: str) -> bool:
        """Whether a function leaves a value that it has no use for itself."""
        key = (function.entry, register)
        if key not in self._outputs:
            self._outputs[key] = False  # for a recursion
            self._outputs[key] = any(
                at in function.body
                and (at not in function.calls or self._delivers(function, at, register))
                and register not in function.implicit_reads.get(at, ())
                and not self._is_read_locally(function, at, register)
                for at in function.last_writes(register)
            )
        return self._outputs[key]

    def _delivers(self, function: Function, call: int, register: str) -> bool:
        """Whether the callee's last write is the last of all; one level is enough to tell."""
        callee = self._callee(function, call)
        return callee is not None and any(
            at in callee.body
            and at not in callee.calls
            and not self._is_read_locally(callee, at, register)
            for at in callee.last_writes(register)
        )

    def _is_read_locally(self, function: Function, address: int, register: str) -> bool:
        following = cfg.successors(self._code.instructions[address], address)
        return any(register in function.live_at(each) for each in following)

    def _is_waiting(self, caller: Function, value: Value, register: str, call: int) -> bool:
        """Whether the lines before a call set a register, and have made no use of it yet."""
        start = value.origin
        if start is None or start in caller.calls or value.identity == (None, 0):
            return False  # many programs clear every register at the start
        is_near = 0 < call - start <= _LOOK_BACK * self._code.target.longest_instruction
        return is_near and not any(
            register in (*instruction.reads, *caller.implicit_reads.get(at, ()))
            for at, instruction in self._code.within(start, call).items()
            if at != start
        )

    def _steps_both_ways(self, function: Function, register: str) -> bool:
        """Whether it only adds constants to a register, and may so undo its own change."""
        steps = []
        for each in map(self._code.instructions.__getitem__, function.body):
            match each.effects:
                case [Copy(to, source, offset)] if to == source == register:
                    steps.append(offset)
                case _ if register in each.writes:
                    return False
        return any(-step in steps for step in steps)

    def _only_updates(self, function: Function) -> bool:
        """Whether it has no effect but on its arguments, which must then be its purpose."""
        convention = self._convention
        results = (convention.results[0], convention.float_results[0])
        body = [self._code.instructions[at] for at in function.body]
        stores = (it for each in body for it in each.accesses if it.is_store)
        return (
            function.summary.writes.isdisjoint(results)
            and not function.calls
            and all(each.flow is not Flow.SYSTEM_CALL for each in body)
            and all(each.base == convention.stack_pointer for each in stores)
        )

    def _is_counter(self, caller: Function, held: list[Value], register: str) -> bool:
        setters = (self._code.instructions[each.origin] for each in held if each.origin)
        is_stepped = any(register in each.reads for each in setters)
        return register in caller.updates and (is_stepped or any(each.is_join for each in held))

    def _liveness(self, function: Function) -> dict[int, frozenset[str]]:
        """Exact at calls and system calls. A return reads nothing: that is up to the callers."""

        def delivered(address: int, instruction: Instruction) -> list[str]:
            callee = self._callee(function, address) if instruction.flow is Flow.CALL else None
            if callee is None:
                return []
            changed = callee.summary.always_writes & callee.summary.changes
            return [each for each in changed if self._is_output(callee, each)]

        return cfg.live_registers(
            self._code,
            function.body,
            lambda address, _: function.implicit_reads.get(address, ()),
            delivered,
            function.dead_ends,
        )
