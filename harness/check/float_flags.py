"""Comparisons of floats whose flags are never copied to those that conditions read."""

from collections.abc import Iterator

from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.arch.instruction import FLAGS, FLOAT_FLAGS, Flow
from harness.check.formatter import Formatter
from harness.diagnostics import Diagnostic


def uncopied_flags(analysis: Analysis) -> Iterator[Diagnostic]:
    formatter, code = Formatter(analysis.image), analysis.code
    for address, instruction in code.instructions.items():
        if FLOAT_FLAGS in instruction.writes and instruction.takes:
            for function in analysis.functions_at(address)[:1]:
                if test := _test_after(analysis, function, address):
                    message = (
                        "this reads the condition flags, which a comparison of floats does not set"
                    )
                    notes = formatter.note(address, "this sets only the floating-point flags")
                    tip = f"after it, copy those with {formatter.phrase('copy_float_flags')}"
                    yield formatter.diagnostic("unset-register", message, test, notes, tip)


def _test_after(analysis: Analysis, function: Function, comparison: int) -> int | None:
    """The next reader of the flags in a straight line, if nothing uses the comparison."""
    address = analysis.code.after(comparison)
    if FLOAT_FLAGS in function.live_at(address):
        return None
    while instruction := analysis.code.instructions.get(address):
        if FLAGS in instruction.reads:
            return address
        if FLAGS in instruction.writes or instruction.flow is not Flow.NEXT:
            break
        address += instruction.size
    return None
