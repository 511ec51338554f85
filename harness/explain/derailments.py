"""Explanations of a run that went on for a while through bytes that were not its instructions.

Data, and code of another instruction set, may decode well enough for the crash to come elsewhere.
"""

import functools
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.arch.instruction import Flow
from harness.arch.instruction_set import InstructionSet
from harness.diagnostics import Diagnostic
from harness.explain.context import CrashContext
from harness.explain.jumps import running_off
from harness.systems.machine import StoppedMachine

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline

WRONG_SET = "wrong-instruction-set"


def derailment(context: CrashContext, timeline: "Timeline", span: range) -> Diagnostic | None:
    """The first in a span of time."""
    code, image, seen = context.code, context.image, set[tuple[int | None, int]]()
    last: int | None = None  # of the user's instructions
    previous: int | None = None
    for time, at in _executed(timeline, span):
        if (previous, at) not in seen:
            seen.add((previous, at))
            if at not in code.instructions:
                if last is not None and _is_users_data(context, last, at):
                    return running_off(context, last, at)
            elif _may_switch(context, previous, at):
                running = _running_set(timeline.machine_at(time))
                if running and running != image.instruction_set_at(at):
                    site = last if previous in (last, *code.in_passing) else None
                    return _wrong_set(context, site, at, running)
        previous, last = at, at if at in code.instructions else last
    return None


def derailment_at_stop(context: CrashContext) -> Diagnostic | None:
    """With no replay, the processor may still be in the wrong state."""
    pc, image = context.true_pc, context.image
    running, written = _running_set(context.machine), image.instruction_set_at(pc)
    if not (running and written and running != written and image.row_at(pc)):
        return None
    label = image.label_at(pc)
    is_entry = label is not None and image.instruction_set_at(label.address) == written
    return _wrong_set(context, None, label.address if label and is_entry else pc, running)


def _running_set(machine: StoppedMachine) -> InstructionSet | None:
    """The one that the processor's state selects."""
    sets = machine.target.instruction_sets
    if not sets:
        return None
    (name, _), *_ = machine.target.frame.status
    state = machine.register(name) & functools.reduce(operator.or_, (it.state for it in sets))
    return next((each for each in sets if each.state == state), None)


def _executed(timeline: "Timeline", span: range) -> Iterator[tuple[int, int]]:
    from harness.replay.history.history import SEGMENT  # only a replay needs the engine

    for segment in range(span.start // SEGMENT, (span.stop - 1) // SEGMENT + 1):
        scan = timeline.scan(segment, with_accesses=False)
        yield from (each for each in enumerate(scan.addresses, scan.start) if each[0] in span)


def _is_users_data(context: CrashContext, last: int, address: int) -> bool:
    """Whether an instruction runs on into data. A bare word may be an instruction, as a number."""
    instructions, label = context.code.instructions, context.image.label_at(address)
    if context.code.after(last) != address or not context.code.is_data(address):
        return False
    is_literal = any(it.base == address for each in instructions.values() for it in each.accesses)
    return is_literal or (label is not None and label.address == address)


def _may_switch(context: CrashContext, previous: int | None, at: int) -> bool:
    """Whether the processor's state has to be looked at, to know that it suits an instruction."""
    if not context.target.instruction_sets:
        return False
    if previous not in context.code.instructions:
        return True
    set_at = context.image.instruction_set_at
    return set_at(previous) != set_at(at) or not isinstance(
        context.code.instructions[previous].target, (int, type(None))
    )


def _wrong_set(
    context: CrashContext, site: int | None, address: int, running: InstructionSet
) -> Diagnostic:
    """`site` is the user's instruction that led to an address, if one is known to have."""
    written, name = context.image.instruction_set_at(address), context.function(address)
    assert written is not None
    flow = None if site is None else context.code.instructions[site].flow
    clash = f"{name} in {running.name} state, but that is {written.name} code"
    label = context.image.label_at(address)
    if flow is Flow.RETURN:
        message = f"this returns to {clash}"
        tip = f"return with {context.phrase('back')}, to the address that a call has given"
    elif flow is Flow.NEXT:
        message = f"after this line, the program ran on into {clash}"
        tip = "only a call or a jump can change the processor's state"
    else:
        message = f"{'the program came' if site is None else 'this goes'} to {clash}"
        tip = f"a pointer to {written.name} code must be {'odd' if written.tag else 'even'}"
        if label and label.address == address and not label.is_function:
            declaration = context.phrase("declare_function", label=label.name)
            tip = f"put {declaration} before {name}, so that calls to it change the state"
    notes = () if site is None else context.note(address, "this was then run as other instructions")
    return context.diagnostic(WRONG_SET, message, site or address, notes, tip)
