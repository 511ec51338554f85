"""The provenance of an argument, which tells whether it is a number or an address."""

import functools
import string
from dataclasses import dataclass
from typing import NamedTuple

from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import Value
from harness.analysis.program import Analysis
from harness.arch.instruction import Access, Copy, Flow, Term
from harness.systems import libc

_LOWEST_ADDRESS = 0x10000  # nothing is mapped below it
_WIDEST_SMALL_LOAD = 2  # bytes; so narrow a value cannot be an address
_MAX_COPIES = 16
_TEXT = frozenset(string.printable.encode() + b"\0")


@dataclass
class Constant:
    """A number too small to be an address."""

    value: int


@dataclass
class SmallLoad:
    size: int


@dataclass
class VariableContents:
    """What a variable holds, when that is never an address."""

    label: str


@dataclass
class CallResult:
    """A number that the call at `Argument.origin` gave."""

    function: str  # empty for a system call


@dataclass
class LabelAddress:
    label: str
    is_writable: bool
    points_to: str = ""  # the label whose address is all that a constant holds


@dataclass
class StackAddress:
    pass


Number = Constant | SmallLoad | VariableContents | CallResult
Address = LabelAddress | StackAddress


class Argument(NamedTuple):
    """`origin` is the instruction that made the value, which others may have copied since."""

    what: Number | Address
    origin: int


class Provenance:
    """Every answer holds on all the paths to an instruction, or else it is None."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._code, self._image = analysis, analysis.code, analysis.image
        self._convention = self._image.target.convention
        self._owners: dict[int, list[Function]] = {}
        for function in analysis.functions.values():
            for address in function.body:
                self._owners.setdefault(address, []).append(function)
        self._states_at = functools.cache(Function.states_at)
        self._written_by_callees = functools.cache(self._callees_write)
        self._may_get_an_address = functools.cache(self._may_be_given_an_address)

    def constant(self, address: int, term: Term) -> int | None:
        value = self._value(address, term)
        return value.offset if value and value.base is None else None

    def argument(self, address: int, register: str) -> Argument | None:
        value = self._value(address, register)
        source = self._source(address, register)
        if value is None or source is None:
            return None
        what = self._loaded(*source) or self._result(*source) or self._known(value)
        if isinstance(what, CallResult) and source[1] == register and not what.function:
            return None  # the analysis reports a result that is left in place as clobbering
        return None if what is None else Argument(what, source[0])

    def _value(self, address: int, term: Term) -> Value | None:
        if isinstance(term, int):
            return Value(None, term)
        functions = self._owners.get(address, [])
        if any(term in self._written_by_callees(each) for each in functions):
            return None
        values = [
            state.registers[term] for each in functions for state in self._states_at(each, address)
        ]
        is_agreed = len({each.identity for each in values}) == 1
        return values[0] if is_agreed and not values[0].is_join else None

    def _callees_write(self, function: Function) -> set[str]:
        """The saved registers that a callee might fail to keep."""
        callees = self._analysis.called_from(function.body) - {function.entry}
        bodies = (at for each in callees for at in self._analysis.functions[each].body)
        written = {each for at in bodies for each in self._code.instructions[at].writes}
        return written.intersection(self._convention.callee_saved)

    def _source(self, address: int, register: str) -> tuple[int, str] | None:
        """The instruction at the start of a chain of copies, and the register that it wrote."""
        for _ in range(_MAX_COPIES):
            value = self._value(address, register)
            if value is None or value.origin not in self._code.instructions:
                return None
            address, instruction = value.origin, self._code.instructions[value.origin]
            copies = (it for it in instruction.effects if isinstance(it, Copy))
            copied = next((it.source for it in copies if it.to == register), None)
            if isinstance(copied, str) and copied != self._convention.stack_pointer:
                register = copied
            elif value.base is None and not all(self._value(address, r) for r in instruction.reads):
                return None
            else:
                return address, register
        return None

    def _known(self, value: Value) -> Number | Address | None:
        if value.base == self._convention.stack_pointer:
            return StackAddress()
        if value.base is not None:
            return None
        if _is_small(value.offset):
            return Constant(value.offset)
        label, section = self._variable_at(value.offset), self._image.section_at(value.offset)
        if not (label and section):
            return None
        declared = self._image.source_map.labels.get(label, ())
        held = self._image.number(value.offset, self._image.target.word)
        named = (it for each in declared for it in each.mentions if not section.writable)
        points_to = next((it for it in named if self._image.labels.get(it) == held), "")
        return LabelAddress(label, section.writable, points_to)

    def _result(self, address: int, register: str) -> CallResult | None:
        instruction, target = self._code.instructions[address], self._image.target
        if instruction.flow is Flow.SYSTEM_CALL and register == target.linux.result:
            number = self.constant(address, target.linux.number_register)
            service = self._image.executable.system.services().get(number)
            return CallResult("") if service and service.gives_count else None
        if self._code.is_library(instruction.target) and register == self._convention.results[0]:
            name = self._code.callee_name(address)
            return CallResult(name) if name in libc.LIBC_GIVES_A_NUMBER else None
        return None

    # Variables

    def _loaded(self, address: int, register: str) -> SmallLoad | VariableContents | None:
        instruction = self._code.instructions[address]
        accesses = (it for it in instruction.effects if isinstance(it, Access))
        load = next((it for it in accesses if it.register == register and not it.is_store), None)
        if load is None or (load.indexed and len(instruction.uses) == 1):
            return None  # without an index register, it fills only a part of its register
        if load.size <= _WIDEST_SMALL_LOAD:
            return SmallLoad(load.size)
        at = self._accessed(address, load)
        label = None if at is None else self._variable_at(at)
        if at is None or label is None or not self._never_holds_an_address(at, load.size):
            return None
        return VariableContents(label)

    def _accessed(self, address: int, access: Access) -> int | None:
        base = None if access.indexed else self.constant(address, access.base)
        return None if base is None else base + access.offset

    def _variable_at(self, address: int) -> str | None:
        """The user's label for data that starts exactly there."""
        label, section = self._image.label_at(address), self._image.section_at(address)
        if label is None or label.address != address or section is None:
            return None
        is_data = not section.executable or self._code.is_data(address)
        return label.name if is_data and self._image.definition(label.name) else None

    def _never_holds_an_address(self, variable: int, size: int) -> bool:
        content = self._image.read(variable, size)
        initial = int.from_bytes(content, self._image.target.byte_order)
        if self._image.section_at(initial):
            return False
        if not _is_small(initial) and content[0] and _TEXT.issuperset(content):
            return True
        return _is_small(initial) and not self._may_get_an_address(variable)

    def _may_be_given_an_address(self, variable: int) -> bool:
        for address in self._owners:
            instruction = self._code.instructions[address]
            if instruction.flow is Flow.CALL and instruction.target not in self._code.instructions:
                if libc.may_store_an_address(self._code.callee_name(address)):
                    return True
            stores = (it for it in instruction.effects if isinstance(it, Access) and it.is_store)
            if any(self._may_store_an_address(address, each, variable) for each in stores):
                return True
        return False

    def _may_store_an_address(self, address: int, store: Access, variable: int) -> bool:
        stack = self._convention.stack_pointer
        if store.size <= _WIDEST_SMALL_LOAD or store.base == stack:
            return False
        base, stored = self._value(address, store.base), self._value(address, store.register)
        if base and base.base == stack:
            return False
        if stored and stored.base is None and _is_small(stored.offset):
            return False
        at = self._accessed(address, store)
        return at is None or at <= variable < at + store.size


def _is_small(number: int) -> bool:
    return abs(number) < _LOWEST_ADDRESS
