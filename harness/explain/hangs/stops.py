"""Explanations of where a program was when a limit or Ctrl-C stopped it."""

from typing import TYPE_CHECKING

from harness.analysis import cfg
from harness.analysis.dataflow.events import EventKind
from harness.arch.instruction import FLAGS, Flow
from harness.check.findings import Finding
from harness.diagnostics import CONVENTION, Diagnostic, Note
from harness.explain.context import SYSTEM_CALL, CrashContext
from harness.explain.faults import Explanation
from harness.explain.loops import leaves_function, static_loop
from harness.run.outcome import Outcome, Reason

if TYPE_CHECKING:
    from harness.explain.hangs.exits import Diagnosis
    from harness.explain.hangs.replayed import Hang

_LOSES_RETURN_ADDRESS = (
    EventKind.LOST_LINK,
    EventKind.UNBALANCED,
    EventKind.RETURN_FROM_START,
    EventKind.INTO_FUNCTION,
)
_CLOBBERS_SAVED_REGISTER = (EventKind.UNSAVED, EventKind.UNRESTORED, EventKind.WRONG_SLOT)
_READS_CLOBBERED = (EventKind.OVERWRITTEN, EventKind.MAYBE_OVERWRITTEN)
_STOPS = {
    Reason.INTERRUPT: ("interrupted", "the program was interrupted", "note"),
    Reason.TIME: ("timeout", "the program was stopped after {}", "error"),
    Reason.OUTPUT: ("too-much-output", "the program was stopped after printing {}", "error"),
}
_FRAMES_SEARCHED = 20


def explain_replayed(
    context: CrashContext, outcome: Outcome, hang: "Hang"
) -> tuple[Diagnostic | None, Diagnostic]:
    """The cause that the replay has shown, if any, and the stop."""
    if outcome.is_waiting_for_input and not hang.is_about_input:
        return None, explain_stop(context, outcome)[1]
    if (cause := hang.cause) is None:
        if outcome.reason is Reason.OUTPUT:  # more time would not help
            hang = hang._replace(tip="check that each pass brings the loop's test closer")
        loops = _loops(context)
        notes, tip = _with_callers(context, loops, hang.notes, hang.tip)
        found = [] if hang.is_progressing else _causes(context, loops)
        errors = (each.diagnostic for each in found if each.diagnostic.severity == "error")
        return next(errors, None), _stop(context, outcome, "while looping here", notes, tip)
    if hang.diagnosis and (finding := _finding_behind(context, hang.diagnosis)):
        cause = cause._replace(
            code=finding.diagnostic.code, tip=finding.diagnostic.tip or cause.tip
        )
    if outcome.reason is Reason.INTERRUPT and hang.diagnosis and not hang.diagnosis.fault:
        cause = cause._replace(severity="error" if hang.is_endless else "note")
    return cause, _stop(context, outcome, "while looping here")


def explain_stop(context: CrashContext, outcome: Outcome) -> Explanation:
    """With no replay of the loop, only what the code itself shows."""
    if context.pc is None:
        return _causes(context, []), _stop(context, outcome, "")
    if outcome.is_waiting_for_input:
        stop = _stop(context, outcome, "")
        return [], stop._replace(message=f"{stop.message}, waiting for input here")
    loops = _loops(context)
    found = _causes(context, loops)
    if loops and outcome.reason is not Reason.INTERRUPT:
        return found, _stop(context, outcome, "while looping here", *_describe(context, loops))
    if any(each.event.kind in _LOSES_RETURN_ADDRESS for each in found):
        doing = "while looping here"
    elif context.inside == SYSTEM_CALL:
        doing = "inside this system call"
    else:
        doing = f"inside {context.inside}" if context.inside else "while running here"
    return found, _stop(context, outcome, doing)


def _stop(
    context: CrashContext, outcome: Outcome, doing: str, notes: tuple[Note, ...] = (), tip: str = ""
) -> Diagnostic:
    code, template, severity = _STOPS[outcome.reason]
    message = f"{template.format(outcome.limit)} {doing}".rstrip()
    return context.diagnostic(code, message, context.pc, notes, tip, severity)


def _finding_behind(context: CrashContext, diagnosis: "Diagnosis") -> Finding | None:
    """The breach of the calling convention by which a counter was overwritten."""
    for finding in context.findings if isinstance(diagnosis.location, str) else ():
        event = finding.event
        is_callee = (
            event.kind in _CLOBBERS_SAVED_REGISTER and diagnosis.site in finding.function.body
        )
        is_call = event.kind in _READS_CLOBBERED and event.other == diagnosis.site
        if event.register == diagnosis.location and (is_callee or is_call):
            return finding
    return None


def _loops(context: CrashContext) -> list[set[int]]:
    """Those around the calls in progress, the innermost first."""
    places = dict.fromkeys(frame.pc for frame in context.frames[:_FRAMES_SEARCHED])
    return [loop for pc in places if (loop := static_loop(context.analysis, pc))]


def _first_exit(context: CrashContext, loop: set[int]) -> int | None:
    exits = (
        at
        for at, each in context.instructions_of(loop)
        if (each.flow is Flow.BRANCH and not loop.issuperset(cfg.successors(each, at)))
        or leaves_function(context.analysis, at)
    )
    return next(exits, None)


def _describe(context: CrashContext, loops: list[set[int]]) -> tuple[tuple[Note, ...], str]:
    notes = context.note(_first_exit(context, loops[0]), "this test can end the loop")
    tip = "it may only be slow; if not, check that each pass brings the test closer"
    return _with_callers(context, loops, notes, tip if notes else "no branch leaves this loop")


def _with_callers(
    context: CrashContext, loops: list[set[int]], notes: tuple[Note, ...], tip: str
) -> tuple[tuple[Note, ...], str]:
    """If a caller's passes are too long to replay, the program is found in a harmless loop."""
    for loop in loops:
        if _is_fixed(context, loop):
            test = context.note(_first_exit(context, loop), "this test can end the loop")
            return test, "nothing in the loop changes what its test depends on"
    for outer in loops[1:2]:
        exit_ = _first_exit(context, outer) or max(outer)
        if all(each.place != context.image.place(exit_) for each in notes):
            notes += context.note(exit_, "it was called from this loop, which may be endless")
    return notes, tip


def _is_fixed(context: CrashContext, loop: set[int]) -> bool:
    """Whether a loop tests only saved registers, which neither it nor a callee writes."""
    analysis, deciding = context.analysis, _deciding_registers(context, loop)
    calls = [at for at, each in context.instructions_of(loop) if each.flow is Flow.CALL]
    code = loop.union(*(analysis.functions[each].body for each in analysis.called_from(calls)))
    return (
        _first_exit(context, loop) is not None
        and bool(deciding)
        and deciding.issubset(context.convention.callee_saved)
        and not any(
            deciding.intersection(each.writes)
            or (each.flow is not Flow.RETURN and isinstance(each.target, str))
            for _, each in context.instructions_of(code)
        )
    )


def _deciding_registers(context: CrashContext, loop: set[int]) -> set[str]:
    """The registers that the loop's branches and comparisons read."""
    hidden = {FLAGS, context.convention.assembler_temporary}
    deciders = (
        instruction
        for instruction in map(context.code.instructions.__getitem__, loop)
        if instruction.flow is Flow.BRANCH or hidden & {*instruction.writes}
    )
    return {name for each in deciders for name in each.reads} - hidden


def _causes(context: CrashContext, loops: list[set[int]]) -> list[Finding]:
    running = {
        each.entry for frame in context.frames for each in context.analysis.functions_at(frame.pc)
    }
    callers = {
        each.entry
        for each in context.analysis.functions.values()
        if running & _calls(context, each.body)
    }
    facts = [
        (loop, context.analysis.called_from(loop), _deciding_registers(context, loop))
        for loop in loops
    ]
    found = []
    for finding in context.findings:
        event, entry = finding.event, finding.function.entry
        if event.kind in _LOSES_RETURN_ADDRESS or event.register == context.convention.link:
            # Without a loop on the stack, only a lost return address can keep a program going.
            is_caller = entry in callers and event.kind is EventKind.LOST_LINK
            is_near = entry in running or is_caller or context.pc is None
            if is_near and (event.kind is EventKind.LOST_LINK or not loops):
                found.append(finding)
        for loop, callees, deciding in facts:
            is_clobbered = event.kind in _CLOBBERS_SAVED_REGISTER and entry in callees
            if is_clobbered or (event.kind in _READS_CLOBBERED and event.address in loop):
                if event.register in deciding and finding.diagnostic.impact != CONVENTION:
                    found.append(finding)
    return found


def _calls(context: CrashContext, addresses: set[int]) -> set[object]:
    instructions = map(context.code.instructions.__getitem__, addresses)
    return {each.target for each in instructions if each.flow is Flow.CALL}
