"""The states at the start of each block, and how paths that meet are merged.

Paths are kept apart if they differ in what a finding could turn on: the stack pointer, or which
of the registers that are live are undefined. That tells "set in a loop that always runs"
from "set in one that may not", at the cost of a few states a block.
"""

from collections.abc import Collection, Hashable

from harness.analysis.dataflow import conditions
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Clobbered, Kind, Opaque, State, Value

_MAX_DEPTHS = 8  # of the stack at one block; more means that a loop moves it
_MAX_VARIANTS = 24
_MAX_MERGES_PER_BLOCK = 100  # beyond that, only the stack keeps paths apart
_MAX_PASSES_RELEASED = 2  # a release of more than this many passes' pushes may undo the loop


class Blocks:
    """With widening, paths join whatever their stack pointers; `drifts` are the differences."""

    def __init__(self, scope: Scope, *, widens: bool) -> None:
        self._scope, self._sp = scope, scope.sp
        self._widens = widens
        self.states: dict[int, dict[Hashable, State]] = {}
        self.drifts: set[int] = set()
        self._merges = 0
        self._depths_before: dict[int | None, int] = {}  # of a loop that moves sp, by its move

    def merge(self, address: int, state: State, live: Collection[str]) -> Hashable | None:
        """Add a state to a block, and give its key if the block's states changed."""
        variants = self.states.setdefault(address, {})
        stack = state.registers[self._sp]
        depth = stack.offset if stack.base == self._sp and not self._widens else None
        undefined = frozenset(r for r in live if self._scope.is_undefined(state.registers[r]))
        counts = frozenset(r for r in live if state.registers[r].kind is Kind.COUNT)
        key = (depth, undefined, counts, state.marks.buffered_output is not None)
        self._merges += 1
        is_over_budget = self._merges > _MAX_MERGES_PER_BLOCK * len(self.states)
        if is_over_budget or (key not in variants and len(variants) >= _MAX_VARIANTS):
            key = (depth, frozenset(), frozenset(), False)
        if key not in variants:
            variants[key] = state
            return key
        if state.facts or variants[key].facts:
            self._keep_nonzero(address, variants[key], state, live)
        changed = variants[key].join(state, address, lambda *pair: self._join(address, *pair))
        return key if changed else None

    def _keep_nonzero(
        self, address: int, ours: State, theirs: State, live: Collection[str]
    ) -> None:
        """Let a join know that a register is not zero, if it is zero on neither path."""
        for register in live:
            pair = ours.registers[register], theirs.registers[register]
            if register == self._sp or pair[0].identity == pair[1].identity:
                continue
            joined = conditions.is_zero(self._join(address, register, *pair))
            answers = [
                conditions.answer(conditions.is_zero(each.registers[register]), each.facts)
                for each in (ours, theirs)
            ]
            if answers == [False, False]:
                ours.facts[joined] = theirs.facts[joined] = False
            else:
                theirs.facts.pop(joined, None)

    def keeps_moving(self, address: int) -> bool:
        depths = {state.registers[self._sp].identity for state in self.states[address].values()}
        return len(depths) > _MAX_DEPTHS and not self._widens

    def only_grows(self, stack: Value) -> bool:
        """Whether loops have pushed, and neither a loop nor one large release has undone that."""
        if not isinstance(stack.base, Opaque) or max(self.drifts, default=1) > 0:
            return False
        released = stack.offset + self._depths_before.get(stack.base.source, 0)
        return released <= _MAX_PASSES_RELEASED * -min(self.drifts)

    def _join(self, address: int, register: str, ours: Value, theirs: Value) -> Value:
        scope = self._scope
        if (
            scope.is_undefined(ours)
            and scope.is_undefined(theirs)
            and register not in scope.must_preserve
        ):
            return max(ours, theirs, key=_rank)
        is_untracked = Kind.UNTRACKED in (ours.kind, theirs.kind)
        if (
            isinstance(ours.base, Opaque)
            and ours.base.is_join
            and ours.base[:2] == (address, register)
        ):
            if register == self._sp and theirs.base == ours.base:
                self.drifts.add(theirs.offset)
            if ours.kind is Kind.UNTRACKED or not is_untracked:
                return ours
        kind = Kind.UNTRACKED if is_untracked else Kind.PLAIN
        source = None
        if register == self._sp:
            kind, source = self._drift(ours, theirs)
        elif Kind.COUNT in (ours.kind, theirs.kind):
            return ours if ours.kind is Kind.COUNT else theirs
        origin = theirs.origin if ours.is_entry_of(register) else ours.origin
        return Value(Opaque(address, register, kind, source, is_join=True), 0, origin)

    def _drift(self, ours: Value, theirs: Value) -> tuple[Kind, int | None]:
        if ours.base == theirs.base and (ours.base == self._sp or ours.kind is Kind.DRIFT):
            self.drifts.add(theirs.offset - ours.offset)
            self._depths_before[theirs.origin] = ours.offset
            return Kind.DRIFT, theirs.origin
        if isinstance(theirs.base, Opaque) and theirs.kind is Kind.DRIFT:
            return Kind.DRIFT, theirs.base.source
        return Kind.UNTRACKED, None


def _rank(value: Value) -> tuple[bool, bool]:
    return value.base.rank if isinstance(value.base, Clobbered) else (False, False)
