"""The arguments that a function reads and the result that it gives, worked out from the code."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.analysis import cfg
from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import Value
from harness.analysis.program import Analysis
from harness.arch.instruction import Access, Flow, Instruction
from harness.arch.kinds import Operand, ValueKind
from harness.present.values import accessed_as
from harness.source_map import Element
from harness.systems import libc
from harness.systems.signatures import Takes

_INT = ValueKind.INT32.size


class Carrier(NamedTuple):
    """The place of an argument or a result: a register, or with `offset` the stack at the call."""

    register: str
    type: Element
    upper: str | None = None  # the second register of a double
    offset: int | None = None
    is_narrow: bool = False  # it may have been written as an int, which clears the bits above
    is_text: bool = False  # the function reads characters at this address
    is_pair: bool = False  # two results, which may be the halves of one

    def type_of(self, bits: int) -> Element:
        is_int = self.is_narrow and not bits >> 8 * _INT
        return self.type._replace(width=_INT) if is_int else self.type


class Interface(NamedTuple):
    """A function as one line calls it.

    `arguments` are None if they are not known. `others` are the registers that it expects to be
    set, although the convention passes nothing in them.
    """

    name: str
    arguments: tuple[Carrier, ...] | None
    others: tuple[Carrier, ...]
    result: Carrier | None


class Interfaces:
    def __init__(self, analysis: Analysis) -> None:
        self._code, self._image = analysis.code, analysis.image
        self._analysis, self._functions = analysis, analysis.functions
        self._convention, self._word = self._image.target.convention, self._image.target.word
        self._passed = (*self._convention.arguments, *self._convention.float_arguments)
        self._results = (self._convention.results[0], self._convention.float_results[0])
        self._known_inputs: dict[int, dict[str, list[Instruction]]] = {}
        self._live = functools.cache(self._live_in)

    def format_register(self, site: int, entry: int) -> str | None:
        """The register that points to a call's format, on which its other arguments depend."""
        name = self._name(site, entry)
        if entry in self._functions or not libc.takes_format(name):
            return None
        return libc.format_register(name, self._image.target)

    def of(self, site: int, entry: int, text: bytes = b"") -> Interface:
        """`text` is the format, for a call that has one."""
        name, function = self._name(site, entry), self._functions.get(entry)
        if function is None:
            return self._of_library(name, site, text)
        read, convention = self._inputs(function), self._convention
        ordinary = (it for it in self._passed if it in read)
        others = (it for it in (*convention.registers, *convention.float_registers) if it in read)
        return Interface(
            name,
            (*(self._argument(site, it, read[it]) for it in ordinary), *self._on_stack(function)),
            tuple(self._argument(site, it, read[it]) for it in others if it not in self._passed),
            self._result(function),
        )

    def _name(self, site: int, entry: int) -> str:
        is_direct = self._code.instructions[site].target == entry
        return (is_direct and self._code.callee_name(site)) or self._image.name(entry)

    def _carrier(self, register: str, views: Iterable[Operand]) -> Carrier:
        """`views` are the ways in which it is written or read, the most telling first."""
        views = list(views)
        if register not in self._convention.float_registers:
            is_narrow = any(each.kind is ValueKind.INT32 for each in views)
            return Carrier(register, accessed_as(self._word, is_float=False), is_narrow=is_narrow)
        if view := next((each for each in views if each.kind.is_float), None):
            return Carrier(register, accessed_as(view.kind.size, is_float=True), view.upper)
        return Carrier(register, accessed_as(self._word, is_float=True))

    # Arguments

    def _inputs(self, function: Function) -> dict[str, list[Instruction]]:
        """The registers whose first values matter, each with the instructions that read it."""
        if function.entry not in self._known_inputs:
            self._known_inputs[function.entry] = {}  # as far as a recursive call is concerned
            self._known_inputs[function.entry] = self._find_inputs(function)
        return self._known_inputs[function.entry]

    def _find_inputs(self, function: Function) -> dict[str, list[Instruction]]:
        summary, convention = function.summary, self._convention
        fixed = {convention.stack_pointer, convention.link, convention.frame_pointer}
        fixed.update(convention.constant, convention.also_given, convention.reserved)
        found: dict[str, list[Instruction]] = {each: [] for each in summary.needs - fixed}
        restored = function.writes_itself - summary.writes
        for address in sorted(function.body):
            instruction = self._code.instructions[address]
            for state in function.states_at(address):
                for register in instruction.reads:
                    base = state.registers[register].base if register in state.registers else None
                    is_kept = base in restored and self._is_spill(instruction, state.registers)
                    if base in found or (base in self._passed and not is_kept):
                        found.setdefault(str(base), []).append(_as_if(instruction, register, base))
        for call in function.calls.values():
            callee = None if call.target is None else self._functions.get(call.target)
            if callee:
                for register, readers in self._inputs(callee).items():
                    if register in self._passed and any(
                        each[register].is_entry_of(register) for each in call.before
                    ):
                        found[register] = list(dict.fromkeys([*found.get(register, ()), *readers]))
        uppers = {it.upper for each in found.values() for one in each for it in one.takes}
        return {register: each for register, each in found.items() if register not in uppers}

    def _is_spill(self, instruction: Instruction, registers: dict[str, Value]) -> bool:
        access = instruction.access
        return bool(
            access and access.is_store and self._frame_offset(access, registers) is not None
        )

    def _frame_offset(self, access: Access, registers: dict[str, Value]) -> int | None:
        """From the stack pointer on entry."""
        base = registers.get(access.base) if isinstance(access.base, str) else None
        is_in_frame = base and base.base == self._convention.stack_pointer and not access.indexed
        return base.offset + access.offset if base and is_in_frame else None

    def _argument(self, site: int, register: str, readers: list[Instruction]) -> Carrier:
        origins = {
            each[register].origin
            for caller in self._analysis.functions_at(site)
            if site in caller.calls
            for each in caller.calls[site].before
        }
        written = list(self._written(origins, register))
        read = [it for each in readers for it in each.takes if it.register == register]
        is_float = register in self._convention.float_registers
        carrier = self._carrier(register, [*read, *written] if is_float else written or read)
        accesses = (each.access for each in readers if each.access)
        is_text = any(it.base == register and it.size == 1 and not it.is_store for it in accesses)
        return carrier._replace(is_text=is_text)

    def _written(self, origins: Iterable[int | None], register: str) -> Iterator[Operand]:
        """A call passes on what its callee wrote."""
        pending, seen = [each for each in origins if each is not None], set[int]()
        while pending:
            if (address := pending.pop()) in seen or address not in self._code.instructions:
                continue
            seen.add(address)
            instruction = self._code.instructions[address]
            target = instruction.target
            yield from (each for each in instruction.gives if each.register == register)
            if isinstance(target, int) and target in self._functions:
                pending += self._functions[target].last_writes(register)
            elif self._code.is_library(target):
                name = self._code.callee_name(address)
                gives = libc.call_kinds(name, b"", self._image.target).gives
                yield from (each for each in gives if each.register == register)

    def _on_stack(self, function: Function) -> Iterator[Carrier]:
        """The caller's slots that it loads before it has stored anything there."""
        first: dict[int, Access] = {}
        for address in sorted(function.body):
            for effect in self._code.instructions[address].effects:
                for state in function.states_at(address) if isinstance(effect, Access) else ():
                    assert isinstance(effect, Access)
                    offset = self._frame_offset(effect, state.registers)
                    if offset is not None and offset >= 0:
                        first.setdefault(offset, effect)
        for offset, access in sorted(first.items()):
            if not access.is_store and function.summary.stack_shift >= 0:
                is_float = access.register in self._convention.float_registers
                element = accessed_as(access.size, is_float=is_float)
                yield Carrier(self._convention.stack_pointer, element, offset=offset)

    # Results

    def _result(self, function: Function) -> Carrier | None:
        """The register that a caller uses, or else one that the function sets for nothing else."""
        written = [each for each in self._results if each in function.summary.writes]
        sites = self._analysis.calls_to.get(function.entry, ())
        used = (it for it in written if any(self._is_read_after(at, it) for at in sites))
        left = (it for it in reversed(written) if self._leaves(function, it, frozenset()))
        if (register := next(used, None) or next(left, None)) is None:
            return None
        carrier = self._carrier(register, self._written(function.last_writes(register), register))
        first, second = self._convention.results
        if register == first and second in function.summary.writes:
            if any(self._is_read_after(at, second) for at in sites):
                both = carrier.type._replace(width=2 * self._word)
                return Carrier(first, both, second, is_pair=True)
        return carrier

    def _leaves(self, function: Function, register: str, outer: frozenset[int]) -> bool:
        for address in function.last_writes(register):
            instruction = self._code.instructions[address]
            target, is_read = instruction.target, self._is_read_after(address, register)
            if isinstance(target, int) and target in self._functions:
                callee, inner = self._functions[target], outer | {function.entry}
                if not is_read and target not in inner and self._leaves(callee, register, inner):
                    return True
            elif instruction.flow is Flow.CALL:
                continue  # a function that ends by printing does not mean to return a count
            elif self._code.is_library(target):
                result = self._of_library(self._code.callee_name(address), address, b"").result
                if result and result.register == register:
                    return True
            elif instruction.flow is Flow.SYSTEM_CALL:
                if not is_read and register not in self._passed:
                    return True
            elif not is_read or (register not in self._passed and register in instruction.reads):
                return (
                    True  # the second is a sum that grows in a register which is only for results
                )
        return False

    def _is_read_after(self, address: int, register: str) -> bool:
        following = cfg.successors(self._code.instructions[address], address)
        return any(
            register in self._live(each).get(at, ())
            for each in self._analysis.functions_at(address)
            for at in following
        )

    def _live_in(self, function: Function) -> dict[int, frozenset[str]]:
        """Unlike the function's own liveness, this takes a return to read nothing."""

        def also_written(address: int, instruction: Instruction) -> Iterable[str]:
            target = instruction.target
            if isinstance(target, int) and target in self._functions:
                return self._functions[target].summary.writes
            return self._results if address in function.calls else ()

        def also_read(address: int, _: Instruction) -> Iterable[str]:
            return function.implicit_reads.get(address, ())

        body, dead_ends = function.body, function.dead_ends
        return cfg.live_registers(self._code, body, also_read, also_written, dead_ends)

    # The C library

    def _of_library(self, name: str, site: int, text: bytes) -> Interface:
        whole, fraction = self._results
        gives = libc.call_kinds(name, text, self._image.target).gives
        gives_float = any(each.register == fraction for each in gives) or (
            name not in libc.LIBC_ARGUMENTS and self._is_read_after(site, fraction)
        )
        result: Carrier | None = self._carrier(whole, [Operand(whole, ValueKind.INT32)])
        if gives_float:
            result = self._carrier(fraction, gives)
        elif name in libc.LIBC_GIVES_NOTHING or not (
            name in libc.LIBC_ARGUMENTS or self._is_read_after(site, whole)
        ):
            result = None
        if name not in libc.LIBC_ARGUMENTS:
            return Interface(name, None, (), result)
        passed = libc.call_arguments(name, text, self._image.target)
        return Interface(name, tuple(map(self._passed_in, passed)), (), result)

    def _passed_in(self, argument: libc.PassedArgument) -> Carrier:
        size = argument.kind.size if argument.kind else argument.size or self._word
        register, *upper = argument.registers or (self._convention.stack_pointer,)
        return Carrier(
            register,
            accessed_as(size, is_float=argument.is_float),
            next(iter(upper), None),
            argument.stack_offset,
            is_narrow=not (argument.kind or argument.size),
            is_text=argument.parameter.takes is Takes.STRING,
        )


def _as_if(instruction: Instruction, copy: str, original: object) -> Instruction:
    """An instruction that reads a copy of an argument, as it would read the argument itself."""
    takes = (it._replace(register=str(original)) for it in instruction.takes if it.register == copy)
    access = instruction.access
    effects = (access._replace(base=str(original)),) if access and access.base == copy else ()
    return instruction._replace(takes=tuple(takes), effects=effects)
