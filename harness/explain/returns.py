"""Explanations of a return to somewhere that is not code: what corrupted its address."""

from harness.analysis.dataflow.events import EventKind
from harness.arch.instruction import Flow
from harness.check.findings import Finding
from harness.diagnostics import Note
from harness.explain import origins
from harness.explain.context import CrashContext
from harness.explain.faults import MOVES_STACK, Explanation

_CORRUPTS_RETURN = (*MOVES_STACK, EventKind.WRONG_SLOT, EventKind.UNRESTORED, EventKind.LOST_LINK)
_MAX_OVERWRITES = 32


def explain_bad_return(context: CrashContext, message: str) -> Explanation:
    found = [each for each in context.findings if _can_corrupt(context, each)]
    if context.pc is None:  # with no replay, a finding is the cause only if it is the only one
        found = found if len({each.function.entry for each in found}) == 1 else []
        at = _return_after(context, found[0]) if found else None
        tip = "" if found else "look for a store over the saved return address, or a missing pop"
        return found[:1], context.diagnostic("bad-return", message, at, (), tip)
    origin = origins.trace_destination(context)
    found = [each for each in found if context.pc in each.function.body] or _stack_movers(context)
    if notes := _overwriter(context, origin):
        tip = "if it writes to a local array, check the array's size and where the writing stops"
        found = [each for each in found if each.event.address in {at for at, _ in origin.trail}]
        return found[:1], context.diagnostic("bad-return", message, context.pc, notes, tip)
    notes = () if found else origin.notes
    return found[:1], context.diagnostic("bad-return", message, context.pc, notes)


def _return_after(context: CrashContext, finding: Finding) -> int | None:
    body = context.instructions_of(finding.function.body)
    returns = (at for at, each in body if each.flow is Flow.RETURN and at >= finding.event.address)
    return next(returns, None)


def _stack_movers(context: CrashContext) -> list[Finding]:
    """The findings of an unbalanced stack in what the returning function can have called."""
    bodies = {at for each in context.analysis.functions_at(context.at) for at in each.body}
    callees = context.analysis.called_from(bodies)
    return [
        each
        for each in context.findings
        if each.event.kind in MOVES_STACK and each.function.entry in callees
    ]


def _can_corrupt(context: CrashContext, finding: Finding) -> bool:
    event, convention = finding.event, context.convention
    if event.kind in _CORRUPTS_RETURN:
        return event.register in (convention.link, convention.stack_pointer)
    falls_in = event.kind is EventKind.INTO_FUNCTION and not finding.function.has_caller
    return context.true_pc == 0 and (falls_in or event.kind is EventKind.RETURN_FROM_START)


def _overwriter(context: CrashContext, origin: origins.Origin) -> tuple[Note, ...]:
    """Notes on the step that replaced the saved return address, if it was loaded from its slot."""
    if context.replayed is None or not origin.loads:
        return ()
    timeline, (moment, slot) = context.replayed.timeline, origin.loads[0]
    timeline.go(moment)
    link, writers = context.convention.link, list[tuple[Note, ...]]()
    while len(writers) < _MAX_OVERWRITES and timeline.to_last_write(slot):
        at = timeline.pc
        if any(link in each.reads for _, each in context.step_at(at)):
            is_own = context.function_at(at) is context.function_at(context.at)
            if writers and is_own and origins.register_stored(context, timeline, slot) == link:
                return writers[-1] + origins.note_now(context, timeline, "it was saved here")
            break
        writers.append(
            origins.note_now(context, timeline, "this overwrote the saved return address")
        )
    return ()
