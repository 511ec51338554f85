"""Arguments of the wrong kind for a system call or a function of the C library."""

from collections.abc import Iterator

from harness.analysis.program import Analysis
from harness.arch.instruction import Flow
from harness.check.formatter import Formatter
from harness.check.provenance import (
    Address,
    Argument,
    CallResult,
    Constant,
    LabelAddress,
    Number,
    Provenance,
    SmallLoad,
    StackAddress,
    VariableContents,
)
from harness.diagnostics import Diagnostic
from harness.systems import libc
from harness.systems.signatures import Parameter, Signature, Takes

_MAX_FORMAT_BYTES = 4096
_TOLERATE_AN_ADDRESS = (Takes.NUMBER, Takes.SIZE)  # the call works, on a very large number


def wrong_arguments(analysis: Analysis) -> list[Diagnostic]:
    """In the order of their addresses; a macro that makes several calls gets one finding."""
    found = _Calls(analysis).mistakes()
    return list({(each.place, each.message): each for each in found}.values())


class _Calls:
    def __init__(self, analysis: Analysis) -> None:
        self._code, self._image = analysis.code, analysis.image
        self._provenance, self._format = Provenance(analysis), Formatter(analysis.image)
        self._signatures = self._image.executable.system.signatures()

    def mistakes(self) -> Iterator[Diagnostic]:
        for call in self._code.instructions:
            callee = self._signature(call)
            if callee is None or self._code.is_compiled(call) or self._moves_nothing(call, callee):
                continue
            for register, parameter in callee.parameters.items():
                argument = self._provenance.argument(call, register)
                if argument and _is_wrong(argument.what, parameter.takes):
                    yield self._report(call, callee, register, argument)
                    break  # the other arguments are often wrong by the same slip

    def _signature(self, call: int) -> Signature | None:
        instruction, target = self._code.instructions[call], self._image.target
        if instruction.flow is Flow.SYSTEM_CALL:
            number = self._provenance.constant(call, target.linux.number_register)
            return None if number is None else self._signatures.get(number)
        if not self._code.is_library(instruction.target):
            return None
        name, text = self._code.callee_name(call), b""
        if libc.takes_format(name):
            register = libc.format_register(name, target)
            if (start := self._provenance.constant(call, register)) is not None:
                text = self._image.read(start, _MAX_FORMAT_BYTES).partition(b"\0")[0]
        passed = (it for it in libc.call_arguments(name, text, target) if len(it.registers) == 1)
        return Signature(f"`{name}`", {it.registers[0]: it.parameter for it in passed})

    def _moves_nothing(self, call: int, callee: Signature) -> bool:
        """With a size of zero, any buffer will do."""
        return any(
            parameter.takes is Takes.SIZE and self._provenance.constant(call, register) == 0
            for register, parameter in callee.parameters.items()
        )

    def _report(self, call: int, callee: Signature, register: str, given: Argument) -> Diagnostic:
        parameter, name = callee.parameters[register], self._format.register(register)
        needs = f"{parameter.takes.value} in {name}"
        if parameter.conversion:
            needs += f" for `{parameter.conversion}`"
        holds = self._describe(given.what, parameter.takes)
        is_elsewhere = self._image.origin(given.origin) != self._image.origin(call)
        return self._format.diagnostic(
            "wrong-argument",
            f"{callee.name} takes {needs}, but gets {holds}",
            call,
            self._format.note(given.origin, "the value comes from here") if is_elsewhere else (),
            self._tip(given.what, parameter, register),
            "warning" if parameter.takes in _TOLERATE_AN_ADDRESS else "error",
        )

    def _describe(self, what: Number | Address, takes: Takes) -> str:
        match what:
            case Constant(value):
                return f"the number {value}"
            case SmallLoad(size):
                return f"a {'byte' if size == 1 else 'halfword'} that was loaded from memory"
            case VariableContents(label):
                return f"the contents of `{label}`"
            case CallResult(function):
                return f"the number that {f'`{function}`' if function else 'a system call'} gave"
            case LabelAddress(label, _, inner) if inner and takes.is_address:
                return f"that of `{label}`, which only holds the address of `{inner}`"
            case LabelAddress(label) if takes.is_address:
                return f"that of `{label}`, which is read-only"
            case LabelAddress(label):
                return f"the address of `{label}`"
        return "an address on the stack"

    def _tip(self, what: Number | Address, parameter: Parameter, register: str) -> str:
        if isinstance(what, VariableContents):
            load = self._format.phrase("load_address", register, what.label)
            tip = f"for its address, write {load}"
        elif isinstance(what, LabelAddress) and parameter.takes.is_address:
            if what.points_to:
                return f"write {self._format.phrase('load_address', register, what.points_to)}"
            return f"move `{what.label}` to `.data`"
        elif isinstance(what, Address):
            tip = "load the value that is stored at that address, and pass that"
        elif isinstance(what, SmallLoad):
            tip = "pass the address that it was loaded from"
        else:
            load = self._format.phrase("load_address", register, "LABEL")
            tip = f"pass the address of something in memory, as with {load}"
        return f"{tip}; {parameter.advice}" if parameter.advice else tip


def _is_wrong(what: Number | Address, takes: Takes) -> bool:
    if takes is Takes.ANYTHING:
        return False
    if isinstance(what, Number):
        return takes.is_address
    if isinstance(what, StackAddress):  # printing the stack pointer is a common exercise
        return not takes.is_address and takes is not Takes.NUMBER
    if what.points_to and takes is Takes.STRING:
        return True
    return not takes.is_address or (takes is Takes.DESTINATION and not what.is_writable)
