"""The stack at calls of the C library: its alignment, and the arguments that depend on it.

A function's own pushes do not tell how the stack is aligned, so each call is followed outward
through its callers.
"""

from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.callers import Callers
from harness.analysis.dataflow.arguments import format_of
from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import Clobbered, State, Value
from harness.analysis.program import Analysis
from harness.check.formatter import Formatter
from harness.check.impact import GRAVITY
from harness.diagnostics import BUG, CONVENTION, RISK, Diagnostic
from harness.systems.libc import PassedArgument, call_arguments
from harness.text import count, listing

_MAX_CHAINS = 2000  # steps outward from one call


class _Chain(NamedTuple):
    """A library call as seen from `function`, which leads to it.

    `skew` is the stack's misalignment so far, and `cause` the instruction behind that. `setters`
    have the instruction that set each register, or its own name while it comes from further out.
    """

    function: Function
    skew: int
    cause: int | None
    setters: tuple[tuple[str, int | str | None], ...]


def wrong_stacks(analysis: Analysis, callers: Callers) -> list[Diagnostic]:
    """The gravest for each line."""
    found = sorted(_LibraryCalls(analysis, callers).mistakes(), key=_gravity, reverse=True)
    by_line: dict[object, Diagnostic] = {}
    for each in found:
        by_line.setdefault((each.place, each.code), each)
    return list(by_line.values())


def _gravity(diagnostic: Diagnostic) -> int:
    return GRAVITY.index(diagnostic.impact)


class _LibraryCalls(Formatter):
    def __init__(self, analysis: Analysis, callers: Callers) -> None:
        super().__init__(analysis.image)
        self._analysis, self._code, self._callers = analysis, analysis.code, callers
        self._convention = self.target.convention
        self._sp = self._convention.stack_pointer

    def mistakes(self) -> Iterator[Diagnostic]:
        for function in self._analysis.functions.values():
            for call, observed in function.calls.items():
                if self._code.is_library(observed.target) and not self._code.is_compiled(call):
                    for state in function.states_at(call):
                        yield from self._of_call(function, call, state)

    def _of_call(self, function: Function, call: int, state: State) -> Iterator[Diagnostic]:
        name, text = self._code.callee_name(call), format_of(self._code, call, state.registers)
        passed = call_arguments(name, text, self.target)
        if missing := next((it for it in passed if self._is_not_pushed(it, function, state)), None):
            yield self._not_pushed(call, missing)
            return
        if self._convention.faults_on_misaligned_sp:
            return  # the analysis has reported it as a crash
        skewed = call_arguments(name, text, self.target, is_skewed=True)
        moved = next(
            (pair for pair in zip(passed, skewed, strict=True) if pair[0] != pair[1]), None
        )
        watched = sorted({each for it in moved or () for each in it.registers})
        for chain in self._chains(function, state, watched):
            if chain.skew == self.target.word and chain.cause:
                yield self._misaligned(call, chain, moved)
            elif moved and not chain.skew and self._lacks_upper_half(chain, *moved):
                yield self._misplaced(call, moved[0], "only half of it")
            elif moved and not chain.skew and self._is_left_from_main(chain, moved[0]):
                yield self._misplaced(call, moved[0], "none of it")

    # Alignment

    def _chains(self, function: Function, state: State, watched: list[str]) -> Iterator[_Chain]:
        """One for each way in from the entry, or from a caller that keeps the convention."""
        start = _Chain(function, 0, None, tuple((each, each) for each in watched))
        pending, seen = [self._through(start, function, state.registers)], set[_Chain]()
        while pending and len(seen) < _MAX_CHAINS:
            if (chain := pending.pop()) is None or chain in seen:
                continue
            seen.add(chain)
            if chain.function.entry in (self._analysis.entry, *self._callers.unknown):
                yield chain
            for caller, call in self._callers.of(chain.function):
                pending += (self._through(chain, caller, it) for it in caller.calls[call].before)

    def _through(
        self, chain: _Chain, function: Function, registers: dict[str, Value]
    ) -> _Chain | None:
        """Add what a function has done before its call; None if its stack cannot be followed."""
        stack = registers[self._sp]
        if stack.base != self._sp or any(self._shifts_stack(each) for each in function.callees):
            return None
        skew = (chain.skew + stack.offset) % self._convention.stack_alignment
        setters = tuple(
            (name, _setter(registers[setter]) if isinstance(setter, str) else setter)
            for name, setter in chain.setters
        )
        cause = chain.cause or self._misaligning(function, stack)
        return _Chain(function, skew, cause if skew else None, setters)

    def _shifts_stack(self, entry: int) -> bool:
        return bool(self._analysis.functions[entry].summary.stack_shift)

    def _misaligning(self, function: Function, stack: Value) -> int | None:
        """The move of the stack pointer since which it has not been aligned."""
        cause, seen = None, set[int]()
        while stack.offset % self._convention.stack_alignment and stack.origin not in seen:
            if stack.origin is None or not (states := function.states_at(stack.origin)):
                break
            cause, stack = stack.origin, states[0].registers[self._sp]
            seen.add(cause)
        return cause

    def _misaligned(
        self, call: int, chain: _Chain, moved: tuple[PassedArgument, PassedArgument] | None
    ) -> Diagnostic:
        assert chain.cause is not None
        unit, callee = self._convention.stack_alignment, self._callee(call)
        note = f"the calling convention requires that at this call of {callee}"
        tip = f"push an even number of registers, and move {self._sp} by multiples of {unit}"
        impact = CONVENTION
        if moved:
            proper, actual = moved
            value = f"the value for `{proper.parameter.conversion}`"
            if _is_filled(chain, proper) or not _is_set(chain, actual):
                impact, note = BUG, f"so {callee} looks for {value} in the wrong place"
            else:
                impact = CONVENTION if _is_filled(chain, actual) else RISK
                note = f"so {callee} looks for {value} {_where(actual)}, and not {_where(proper)}"
                tip += f"; then pass that value {_where(proper)}"
        message = f"this leaves {self._sp} at an address that is not a multiple of {unit}"
        severity = "error" if impact == BUG else "warning"
        return self.diagnostic(
            "misaligned-stack", message, chain.cause, self.note(call, note), tip, severity
        )._replace(impact=impact, function=self._owner(chain.cause))

    def _lacks_upper_half(
        self, chain: _Chain, proper: PassedArgument, skewed: PassedArgument
    ) -> bool:
        """Whether only the lower register is set for it. The analysis reports that one if unset."""
        if not proper.registers or not isinstance(dict(chain.setters)[proper.registers[0]], int):
            return False
        return not _is_set(chain, proper) or (
            _is_filled(chain, skewed) and not _is_filled(chain, proper)
        )

    def _is_left_from_main(self, chain: _Chain, proper: PassedArgument) -> bool:
        """The analysis takes its register for set, as it is one of the arguments of `main`."""
        is_main = chain.function.entry == self._analysis.entry and chain.function.has_caller
        untouched = [each for each in proper.registers if dict(chain.setters)[each] == each]
        return is_main and len(untouched) > 1

    def _misplaced(self, call: int, wanted: PassedArgument, share: str) -> Diagnostic:
        message = (
            f"{self._callee(call)} takes the value for `{wanted.parameter.conversion}` "
            f"{_where(wanted)}, but gets {share} there"
        )
        tip = "a 64-bit value starts at an even register, even if that leaves one unused"
        if wanted.is_float:
            move = self.phrase("pass_double", ", ".join(wanted.registers))
            tip = f"pass a double, converting a single first, as with {move}"
        return self.diagnostic("wrong-argument", message, call, (), tip)

    # Arguments beyond the registers

    def _is_not_pushed(self, argument: PassedArgument, function: Function, state: State) -> bool:
        """Whether its place holds what was saved with the return address, or is not the entry's."""
        stack = state.registers[self._sp]
        if argument.stack_offset is None or stack.base != self._sp:
            return False
        offset = stack.offset + argument.stack_offset
        if offset >= 0:
            return function.entry == self._analysis.entry
        slot, link = state.slots.get((self._sp, offset)), state.slot_holding(self._convention.link)
        if slot is None or link is None or slot.value.origin != state.slots[link].value.origin:
            return False
        is_entry = function.entry == self._analysis.entry
        return slot is state.slots[link] or (is_entry and slot.value.is_entry_of(slot.register))

    def _not_pushed(self, call: int, missing: PassedArgument) -> Diagnostic:
        assert missing.stack_offset is not None
        above = f"{count(missing.stack_offset, 'byte')} above" if missing.stack_offset else "at"
        message = (
            f"{self._callee(call)} takes the argument for `{missing.parameter.conversion}` from "
            f"the stack, {above} {self._sp}, but none has been put there"
        )
        first, *_, last = self._convention.arguments
        tip = f"what does not fit in {first} to {last} goes on the stack; or make two calls"
        return self.diagnostic("wrong-argument", message, call, (), tip)

    def _callee(self, call: int) -> str:
        name = self._code.callee_name(call)
        return f"`{name}`" if name else "the C library"

    def _owner(self, address: int) -> str:
        return self.function(self._analysis.functions_at(address)[0].entry)


def _setter(value: Value) -> int | str | None:
    if isinstance(value.base, Clobbered):
        return None
    return value.base if value.origin is None and isinstance(value.base, str) else value.origin


def _is_set(chain: _Chain, argument: PassedArgument) -> bool:
    return all(isinstance(dict(chain.setters)[each], int) for each in argument.registers)


def _is_filled(chain: _Chain, argument: PassedArgument) -> bool:
    """Whether one instruction has set both of its registers."""
    setters = {dict(chain.setters)[each] for each in argument.registers}
    return len(argument.registers) > 1 and len(setters) == 1 and _is_set(chain, argument)


def _where(argument: PassedArgument) -> str:
    if not argument.registers:
        return f"at offset {argument.stack_offset} on the stack"
    is_split = len(argument.registers) == 1
    return f"in {listing(argument.registers)}" + (" and on the stack" if is_split else "")
