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


def explain_bad_return(scene: CrashContext, message: str) -> Explanation:
    found = [each for each in scene.findings if _can_corrupt(scene, each)]
    if scene.pc is None:  # with no replay, a finding is the cause only if it is the only one
        found = found if len({each.function.entry for each in found}) == 1 else []
        at = _return_after(scene, found[0]) if found else None
        tip = "" if found else "look for a store over the saved return address, or a missing pop"
        return found[:1], scene.diagnostic("bad-return", message, at, (), tip)
    origin = origins.trace(scene, scene.convention.link)
    found = [each for each in found if scene.pc in each.function.body] or _stack_movers(scene)
    if notes := _overwriter(scene, origin):
        tip = "if it writes to a local array, check the array's size and where the writing stops"
        found = [each for each in found if each.event.address in {at for at, _ in origin.trail}]
        return found[:1], scene.diagnostic("bad-return", message, scene.pc, notes, tip)
    notes = () if found else origin.notes
    return found[:1], scene.diagnostic("bad-return", message, scene.pc, notes)


def _return_after(scene: CrashContext, finding: Finding) -> int | None:
    body = scene.instructions_of(finding.function.body)
    returns = (at for at, each in body if each.flow is Flow.RETURN and at >= finding.event.address)
    return next(returns, None)


def _stack_movers(scene: CrashContext) -> list[Finding]:
    """The findings of an unbalanced stack in what the returning function can have called."""
    bodies = {at for each in scene.analysis.functions_at(scene.at) for at in each.body}
    callees = scene.analysis.called_from(bodies)
    return [
        each
        for each in scene.findings
        if each.event.kind in MOVES_STACK and each.function.entry in callees
    ]


def _can_corrupt(scene: CrashContext, finding: Finding) -> bool:
    event, convention = finding.event, scene.convention
    if event.kind in _CORRUPTS_RETURN:
        return event.register in (convention.link, convention.stack_pointer)
    falls_in = event.kind is EventKind.INTO_FUNCTION and not finding.function.has_caller
    return scene.true_pc == 0 and (falls_in or event.kind is EventKind.RETURN_FROM_START)


def _overwriter(scene: CrashContext, origin: origins.Origin) -> tuple[Note, ...]:
    """Notes on the step that replaced the saved return address, if it was loaded from its slot."""
    if scene.past is None or not origin.loads:
        return ()
    timeline, (moment, slot) = scene.past.timeline, origin.loads[0]
    timeline.go(moment)
    link, writers = scene.convention.link, list[tuple[Note, ...]]()
    while len(writers) < _MAX_OVERWRITES and timeline.to_last_write(slot):
        at = timeline.pc
        if any(link in each.reads for _, each in scene.step_at(at)):
            is_own = scene.function_at(at) is scene.function_at(scene.at)
            if writers and is_own and origins.register_stored(scene, timeline, slot) == link:
                return writers[-1] + origins.note_now(scene, timeline, "it was saved here")
            break
        writers.append(origins.note_now(scene, timeline, "this overwrote the saved return address"))
    return ()
