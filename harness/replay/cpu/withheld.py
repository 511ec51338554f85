"""A guard over the environment values that a stored run had, and that we no longer know."""

import os
from collections.abc import Sequence

from harness.analysis.code import Code
from harness.diagnostics import Diagnostic
from harness.replay.cpu.cpu import Cpu
from harness.replay.cpu.halt import Cause, Halt, HaltError
from harness.run.journal.journal import WithheldValue

_WIDE = 8  # bytes that the C library's string functions load at once


def watch(cpu: Cpu, values: Sequence[WithheldValue], code: Code) -> None:
    """Halt the CPU at a load from one of them.

    A string function of the C library also loads past the end of the string before, and ignores
    what it gets there. Neither of its first two arguments then points into the variable.
    """

    def on_load(_: int, __: int, address: int, size: int) -> None:
        for value in _overlapping(values, address, size):
            variable = range(value.address - len(os.fsencode(value.name)) - 1, value.end)
            strings = map(cpu.register, code.target.convention.arguments[:2])
            may_be_ignored = size >= _WIDE and code.is_library(cpu.register("pc"))
            if not may_be_ignored or any(it in variable for it in strings):
                cpu.stop(_halt(value))

    if values:
        span = range(min(it.address for it in values) - _WIDE, max(it.end for it in values))
        cpu.on_access(on_load, is_write=False, span=span)


def require_known(values: Sequence[WithheldValue], address: int, size: int) -> None:
    """For memory that a system call reads."""
    if touched := _overlapping(values, address, size):
        raise HaltError(_halt(touched[0]))


def _overlapping(values: Sequence[WithheldValue], address: int, size: int) -> list[WithheldValue]:
    return [it for it in values if max(address, it.address) < min(address + size, it.end)]


def _halt(value: WithheldValue) -> Halt:
    message = (
        "the last run cannot be replayed from here, since it reads the environment variable "
        f"{value.name}, which has changed"
    )
    tip = "a journal keeps no such values; set it as it was, or run the program without --again"
    return Halt(Cause.PROBLEM, problem=Diagnostic("cannot-replay", message, tip=tip))
