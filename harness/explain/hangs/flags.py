"""Explanations of a loop's test that reads condition flags which the loop did not set for it."""

from typing import NamedTuple

from harness.arch.instruction import FLAGS, FLOAT_FLAGS, Flow
from harness.diagnostics import Note
from harness.explain.context import CrashContext
from harness.explain.excerpt import Def, Excerpt
from harness.explain.loops import Loop


class FlagsBlame(NamedTuple):
    """With `is_in_callee`, the flags may be meant as a function's result."""

    site: int
    message: str
    notes: tuple[Note, ...]
    tip: str
    is_in_callee: bool = False


def blame_flags(
    context: CrashContext, loop: Loop, excerpt: Excerpt, test: int, flags: Def, since: int
) -> FlagsBlame | None:
    """`flags` are those that a test read in the last pass, which began at the time `since`."""
    if flags.site is None:
        return _never_set(context, loop, excerpt, test)
    if flags.site in loop.times and not flags.is_outside:
        return None
    lost = flags.replaced
    while lost and lost.time > since and (lost.is_outside or lost.site not in loop.times):
        lost = lost.replaced
    own = lost.site if lost and lost.time > since else None
    if not (own or flags.is_outside):
        return None
    culprit = "call" if flags.is_outside else "line"
    message = f"this {culprit} overwrites {context.register(FLAGS)}, which the loop's test reads"
    notes = (
        *context.note(own, "the loop sets them here"),
        *context.note(test, "this test can end the loop"),
    )
    tip = "compare after the call, just before the test"
    return FlagsBlame(flags.site, message, notes, tip, is_in_callee=not flags.is_outside)


def _never_set(context: CrashContext, loop: Loop, excerpt: Excerpt, test: int) -> FlagsBlame | None:
    idle = (each for _, each in context.instructions_of(loop.idle))
    if any(FLAGS in each.writes or each.flow is Flow.CALL for each in idle):
        return None
    message = f"this test reads {context.register(FLAGS)}, which nothing in the loop sets"
    tip, notes = "compare just before the test", tuple[Note, ...]()
    compared = excerpt.latest.get(FLOAT_FLAGS)
    steps = [it.site for it in excerpt.defs if it.is_step and it.site == context.code.before(test)]
    if compared and compared.site:
        notes = context.note(compared.site, "this sets only the floating-point flags")
        tip = f"after comparing floats, copy their flags with {context.phrase('copy_float_flags')}"
    elif steps and context.system.phrases.count_down:
        notes = context.note(steps[0], "this leaves the flags as they were")
        tip += f", or use a form that sets the flags, such as {context.phrase('count_down')}"
    return FlagsBlame(test, message, notes, tip)
