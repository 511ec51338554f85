"""The impact of an event: a bug in this program, or only a breach of the convention."""

import functools
from enum import Enum, auto

from harness.analysis.callers import Callers
from harness.analysis.dataflow.events import Event, EventKind
from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.analysis.sharing import Consequence, Reliance, Sharing
from harness.arch.instruction import FLAGS, Combine, Flow
from harness.diagnostics import Place

_BADLY_RESTORED = (EventKind.UNRESTORED, EventKind.WRONG_SLOT, EventKind.HALF_SAVED)


class Source(Enum):
    """Where the value comes from when a function reads a register that it has not set."""

    CALLERS = auto()
    SOME_CALLERS = auto()
    NO_CALLER = auto()  # nothing in this program calls the function
    START = auto()  # the code counts on the zero that the system puts there
    NOWHERE = auto()


class Impacts:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._code = analysis, analysis.code
        self._convention = analysis.image.target.convention
        self._system = analysis.image.executable.system
        self.callers = Callers(analysis)
        self._sharing = Sharing(analysis, self.callers)

    def is_bug(self, event: Event, function: Function) -> bool:
        if function.entry not in self.callers.reachable:
            return False
        match event.kind:
            case EventKind.UNSET:
                is_unset = self.source(event, function) in (Source.SOME_CALLERS, Source.NOWHERE)
                return is_unset and not self._is_discarded(event, function)
            case EventKind.OVERWRITTEN:
                return self.consequence(event, function) is Consequence.DESTROYED
            case EventKind.MAYBE_OVERWRITTEN:
                return self.is_exposed(event, function)
            case EventKind.UNSAVED:
                return self.reliance(event, function).consequence >= Consequence.EXPOSED
            case kind if kind in _BADLY_RESTORED:
                # One such event stands for all the registers that its return leaves wrong.
                return event.register == self._convention.link or any(
                    self._sharing.reliance(function, each).consequence >= Consequence.EXPOSED
                    for each in function.summary.changes
                )
            case EventKind.UNBALANCED:
                return not self._is_harmless_leak(event, function)
            case EventKind.BELOW_STACK:
                return event.detail is not None
            case EventKind.OFF_THE_END:
                return function.has_caller or not self._system.exits_at_end_of_code
        return True

    def source(self, event: Event, function: Function) -> Source:
        register = event.register
        if function.entry not in self.callers.reachable:
            return Source.NO_CALLER
        if self.callers.may_set(function, register):
            is_partial = self.callers.may_leave_unset(function, register)
            return Source.SOME_CALLERS if is_partial else Source.CALLERS
        if self._analysis.is_library or function.entry in self.callers.unknown:
            # A result register is the usual place for a fifth argument.
            return Source.NO_CALLER if register in self._convention.results else Source.NOWHERE
        # The C library's start-up code leaves other values than the system's zeros.
        if not self._analysis.image.executable.libc and self._counts_on_zero(event, function):
            return Source.START
        return Source.NOWHERE

    def consequence(self, event: Event, function: Function) -> Consequence:
        """The consequence of reading a register after a call has written it."""
        assert event.other is not None
        call, register = event.other, event.register
        is_argument = register in function.implicit_reads.get(event.address, ())
        if is_argument and self._sharing.is_leftover(function, call, register):
            return Consequence.DESTROYED
        consequence = self._sharing.consequence(function, call, register)
        if consequence is Consequence.DESTROYED and self._only_receives(function, call, register):
            return Consequence.REPLACED
        return consequence

    def reliance(self, event: Event, function: Function) -> Reliance:
        return self._sharing.reliance(function, event.register)

    def is_exposed(self, event: Event, function: Function) -> bool:
        """Whether a call leads to code that we cannot see, which is free to change the register."""
        assert event.other is not None
        return event.register in function.calls[event.other].exposes

    def never_runs(self, place: Place | None) -> bool:
        """Whether all of a line's code is in functions that nothing leads to."""
        return place in self._unreachable_places

    @functools.cached_property
    def _unreachable_places(self) -> set[Place | None]:
        reached, unreached = set[Place | None]([None]), set[Place | None]()
        for entry, function in self._analysis.functions.items():
            places = reached if entry in self.callers.reachable else unreached
            places.update(map(self._analysis.image.place, function.body))
        return unreached - reached

    def _counts_on_zero(self, event: Event, function: Function) -> bool:
        """Whether an unset register is read in one of the ways in which 0 is the value meant."""
        register, reader = event.register, self._code.instructions[event.address]
        if reader.access is not None and reader.access.base == register:
            return False
        is_sum = any(
            isinstance(each, Combine) and each.operation == "add" for each in reader.effects
        )
        is_index = is_sum and reader.writes == [self._convention.assembler_temporary]
        is_flag = register in function.constants and self._is_test(event.address)
        # Floating point has no zero register, so adding a spare one is a common way to copy.
        is_float_copy = (
            register in self._convention.float_registers
            and reader.mnemonic.startswith("add.")
            and register not in self._ever_written
            and not self._ever_written.isdisjoint(reader.uses)
        )
        return register in function.updates or is_index or is_flag or is_float_copy

    def _only_receives(self, function: Function, call: int, register: str) -> bool:
        """Whether the entry has only cleared a register, in which a callee builds up a value."""
        target = function.calls[call].target
        callee = None if target is None else self._analysis.functions.get(target)
        return (
            callee is not None
            and register in callee.updates
            and register not in (*self._convention.arguments, *self._convention.results)
            and not function.has_caller
            and function.constants.get(register) == {0}
        )

    def _is_test(self, address: int) -> bool:
        instruction = self._code.instructions[address]
        return instruction.flow is Flow.BRANCH or instruction.writes == [FLAGS]

    @functools.cached_property
    def _ever_written(self) -> set[str]:
        return set[str]().union(*(each.writes_itself for each in self._analysis.functions.values()))

    def _is_discarded(self, event: Event, function: Function) -> bool:
        """Whether the entry computes something from a register, and never reads either again."""
        reader = self._code.instructions[event.address]
        if function.has_caller or function.loses_track or reader.access or not reader.writes:
            return False
        following = event.address + reader.size
        return reader.flow is Flow.NEXT and not any(
            each in function.live_at(following)
            or self._sharing.is_read_after(function, event.address, each)
            for each in (event.register, *reader.writes)
        )

    def _is_harmless_leak(self, event: Event, function: Function) -> bool:
        """Whether it returns to the right place, and to code that allows for it or has no frame."""
        if self._code.instructions[event.address].flow is not Flow.RETURN:
            return False
        if function.entry in self.callers.unknown or function.entry == self._analysis.entry:
            return False
        link = self._convention.link
        return all(
            state.registers[link].is_entry_of(link) for state in function.states_at(event.address)
        ) and not any(
            not caller.follows_shifts
            and (caller.has_caller or self._sharing.is_read_after(caller, call, event.register))
            for caller, call in self.callers.of(function)
        )
