"""The values that copies, arithmetic and comparisons give."""

from harness.analysis.dataflow import conditions
from harness.analysis.dataflow.events import Observations
from harness.analysis.dataflow.registers import AbstractRegisters, fresh
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Identity, Kind, Opaque, Relation, State, Value
from harness.arch.instruction import Combine, Copy


class Arithmetic:
    def __init__(self, scope: Scope, log: Observations, registers: AbstractRegisters) -> None:
        self._scope = scope
        self._log = log
        self._registers = registers

    def copy(self, state: State, copy: Copy, address: int) -> None:
        value = self._registers.read(state, copy.source)
        if isinstance(copy.source, str) and self._scope.is_undefined(value):
            if (
                value.base not in self._scope.nonvolatile or not self._scope.must_preserve
            ):  # else it is being saved
                self._registers.use(state, copy.source, address)
                value = state.registers[copy.source]
        if copy.offset:
            value = value._replace(offset=value.offset + copy.offset)
        if value.base is None:
            value = Value(None, self._scope.wrap(value.offset, copy.narrow))
        elif copy.narrow and value.base in self._scope.nonvolatile:
            value = fresh(state, address, copy.to, Kind.HALF)
        elif isinstance(value.base, Opaque) and value.kind is Kind.COUNT:
            value = fresh(state, address, copy.to)  # a copied result is not stale
        self._registers.write(state, copy.to, value, address)

    def combine(self, state: State, combine: Combine, address: int) -> Value:
        left, right = (
            self._registers.read(state, combine.left),
            self._registers.read(state, combine.right),
        )
        operation = combine.operation
        if operation in ("compare", "lt", "lo"):
            if operation == "compare" and right.base is None:
                right = Value(None, self._scope.wrap(right.offset, combine.narrow))
            relation = Relation(operation, _shallow(left), _shallow(right))
            known = None if operation == "compare" else conditions.answer(relation, state.facts)
            return Value(relation) if known is None else Value(None, int(known))
        if operation == "add" and left.base is None:
            left, right = right, left
        if right.base is None and operation in ("add", "sub"):
            offset = left.offset + (right.offset if operation == "add" else -right.offset)
            offset = self._scope.wrap(offset, combine.narrow) if left.base is None else offset
            return left._replace(offset=offset)
        if operation == "or" and right.base is None and (left.base is None or not right.offset):
            return left._replace(offset=left.offset | right.offset)
        if operation != "index" or left.base is not None:
            return fresh(state, address, combine.to)
        if table := self._log.tables.get(right.base):  # a table's entry, added to its base address
            scaled = table._replace(shift=combine.shift, signed=table.signed or combine.signed)
            return self._registers.from_table(state, address, combine.to, scaled)._replace(
                offset=left.offset
            )
        return fresh(state, address, combine.to)._replace(offset=left.offset)


def _shallow(value: Value) -> Identity:
    """A value's identity, without letting relations nest in a loop."""
    return (value.origin, value.offset) if isinstance(value.base, Relation) else value.identity
