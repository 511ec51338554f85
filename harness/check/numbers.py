"""System calls that are made by another machine's number."""

from collections.abc import Iterator

from harness.analysis.program import Analysis
from harness.arch.instruction import Flow
from harness.check.formatter import Formatter
from harness.diagnostics import Diagnostic

_AT_FDCWD = -100


def wrong_numbers(analysis: Analysis) -> Iterator[Diagnostic]:
    image, formatter = analysis.image, Formatter(analysis.image)
    system, register = image.executable.system, image.target.linux.number_register
    own = {*system.numbering.values(), *system.services()}
    for call, instruction in analysis.code.instructions.items():
        if instruction.flow is not Flow.SYSTEM_CALL:
            continue
        states = (state for each in analysis.functions_at(call) for state in each.states_at(call))
        values = (state.registers[register] for state in states)
        constants = {each.offset: each.origin for each in values if each.base is None}
        for number in constants.keys() - own:
            meanings = {
                machine: name
                for machine, numbering in system.other_numberings.items()
                for name, theirs in numbering.items()
                if theirs == number
            }
            if meanings:
                elsewhere = " and ".join(f"`{name}` on {on}" for on, name in meanings.items())
                yield formatter.diagnostic(
                    "wrong-syscall-number",
                    f"system call {number} is {elsewhere}, but not on this machine",
                    call,
                    formatter.note(
                        constants[number], f"{formatter.register(register)} is set here"
                    ),
                    "; ".join(_remedy(name, formatter) for name in meanings.values()),
                )


def _remedy(name: str, formatter: Formatter) -> str:
    numbering = formatter.system.numbering
    if name in numbering:
        return f"for `{name}`, use {numbering[name]}"
    first = formatter.register(formatter.target.linux.arguments[0])
    return (
        f"for `{name}`, use `{name}at`, which is {numbering[f'{name}at']}: put {_AT_FDCWD} in "
        f"{first}, and each other argument one register later"
    )
