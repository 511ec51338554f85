"""The facts that stay fixed while one function is followed."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from harness.analysis.code import Code
from harness.analysis.dataflow.events import Summary
from harness.analysis.dataflow.values import (
    Clobbered,
    Identity,
    State,
    Value,
)
from harness.analysis.foreign import writes_behind_pointers
from harness.arch.kinds import ValueKind
from harness.systems.system import Service

_NARROW_BITS = 32


class Context(NamedTuple):
    """What is known of the whole program. `summaries` has an entry for every function."""

    code: Code
    summaries: Mapping[int, Summary]
    services: Mapping[int | None, Service]
    follows_shifts: bool = False  # whether a callee that moves the stack pointer is meant to


class Scope:
    """`given` are the registers that are defined on entry.

    `nonvolatile` are the callee-saved registers and the link register. The function must preserve
    them only if it has a caller. `volatile` are those that a call may clobber.
    """

    def __init__(
        self, context: Context, entry: int, given: frozenset[str], *, has_caller: bool
    ) -> None:
        self.entry = entry
        self.code, self.summaries, self.services, self.follows_shifts = context
        convention = self.convention = self.code.target.convention
        self.sp = convention.stack_pointer
        self.given = given
        nonvolatile = (*convention.callee_saved, convention.link)
        self.nonvolatile = frozenset(nonvolatile)
        self.must_preserve = nonvolatile if has_caller else ()
        kept = {*nonvolatile, self.sp, *convention.constant}
        self.volatile = tuple(name for name in self.code.registers if name not in kept)
        self.results = (*convention.results, *convention.float_results)
        double = ValueKind.DOUBLE.size // self.code.target.word  # registers that it takes
        self.first_results = (convention.results[0], *convention.float_results[:double])
        is_strict = convention.faults_on_misaligned_sp
        self.stack_unit = convention.stack_alignment if is_strict else self.code.target.word

    def initial_state(self) -> State:
        return State({name: Value(name) for name in self.code.registers})

    def written_through_pointers(self) -> frozenset[str]:
        """The registers that a call through a register may set. It is not taken for a recursion."""
        writes = writes_behind_pointers(self.code)
        others = (each for entry, each in writes.items() if entry != self.entry)
        return frozenset[str]().union(*others) - {self.sp, self.convention.link}

    def is_undefined(self, value: Value) -> bool:
        """Whether using the value would be a mistake."""
        if isinstance(value.base, str):
            return value.base not in self.given and not value.reloaded
        return isinstance(value.base, Clobbered)

    def is_on_stack(self, state: State, base: Hashable) -> bool:
        return base in (self.sp, state.registers[self.sp].base)

    def is_below_stack(self, state: State, at: Identity) -> bool:
        stack = state.registers[self.sp]
        return at[0] == stack.base and at[1] < stack.offset

    def wrap(self, number: int, narrow: bool) -> int:
        half = 1 << ((_NARROW_BITS if narrow else 8 * self.code.target.word) - 1)
        return (number + half) % (2 * half) - half
