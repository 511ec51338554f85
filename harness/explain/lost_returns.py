"""Explanations of a return that went astray: the step at which its address was lost."""

from harness.arch.instruction import DESTINATION, Flow
from harness.diagnostics import Diagnostic
from harness.explain.context import CrashContext
from harness.explain.excerpt import Def, Excerpt
from harness.explain.loops import CallTrace, Invocation
from harness.explain.origins import note_now, variable_at
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline

_SEGMENTS_TRACED = 8  # before a crash, in search of a return that went astray
SOON = 2_000  # instructions from a wrong turn, within which a crash is put down to it


def loss_before_crash(context: CrashContext, timeline: Timeline) -> Diagnostic | None:
    """The loss of a return address, if the crash came at that return or soon after."""
    end = timeline.position.reached
    last = (end - 1) // SEGMENT
    segments = range(max(last + 1 - _SEGMENTS_TRACED, 0), last + 1)
    trace = CallTrace(timeline, context.analysis, segments)
    if recent := [each for each in trace.strays if end - each.time < SOON]:
        first = next(each for each in trace.strays if each.call is recent[0].call)
        return explain_loss(context, timeline, first.call, first.site, first.time)
    if trace.last_return:
        return explain_loss(context, timeline, trace.stack[-1], *trace.last_return)
    return None


def explain_loss(
    context: CrashContext, timeline: Timeline, call: Invocation, site: int, time: int
) -> Diagnostic | None:
    """For the return at `site` and `time`, which did not go back to `call`.

    None if the address is still where it was saved, so that the load is at fault.
    """
    link = context.convention.link
    if call.entry is None or call.time > time:
        return None
    excerpt = Excerpt(timeline, call.time, time + 1)
    used = excerpt.destinations.get(time)
    if used is None or used.location not in (link, DESTINATION):
        return None
    right, name = excerpt.link, context.function(call.entry)
    timeline.go(time)
    returns = note_now(context, timeline, f"so this does not return to the caller of {name}")
    cells = [each for each in used.lineage() if isinstance(each.location, int)]
    for cell in cells:
        if (store := _replacement(cell, right)) and store.replaced:
            timeline.go(store.replaced.time)
            saved = note_now(context, timeline, "it was saved here")
            message = f"this overwrote the saved return address of {name}"
            tip = _store_tip(context, store)
            code = "overwritten-return-address"
            return context.diagnostic(code, message, store.site, saved + returns, tip)
    lost = None if cells else _replacement(used, right)
    if lost is None or lost.site is None:
        return None
    is_call = context.code.instructions[lost.site].flow is Flow.CALL
    message = (
        f"this {'call' if is_call else 'line'} overwrites {context.register(link)}, "
        f"the return address of {name}"
    )
    restore = f"restore it before returning, with {context.phrase('restore', link)}"
    is_saved = any(isinstance(it.location, int) and it.original is right for it in excerpt.defs)
    tip = restore if is_saved else f"save it with {context.phrase('save', link)}, and {restore}"
    return context.diagnostic("lost-return-address", message, lost.site, returns, tip)


def _replacement(latest: Def, right: Def) -> Def | None:
    """The write that took the right value out of a location, for the last time."""
    found = latest
    while found.replaced and found.original is not right:
        if found.replaced.original is right:
            return found
        found = found.replaced
    return None


def _store_tip(context: CrashContext, store: Def) -> str:
    if name := variable_at(context, int(store.location)):
        save = context.phrase("save", context.convention.link)
        return f"`{name}` can hold only one return address; save each on the stack, with {save}"
    return "check that it stays inside its own array or frame, and that the frame is large enough"
