"""Explanations of where a program was when a limit or Ctrl-C stopped it."""

from harness.analysis import cfg
from harness.analysis.dataflow.events import EventKind
from harness.arch.instruction import FLAGS, Flow
from harness.check.findings import Finding
from harness.diagnostics import Note
from harness.explain.context import SYSTEM_CALL, CrashContext
from harness.explain.faults import Explanation
from harness.run.outcome import Outcome, Reason

_LOSES_RETURN_ADDRESS = (
    EventKind.LOST_LINK,
    EventKind.UNBALANCED,
    EventKind.RETURN_FROM_START,
    EventKind.INTO_FUNCTION,
)
_CLOBBERS_SAVED_REGISTER = (EventKind.UNSAVED, EventKind.UNRESTORED, EventKind.WRONG_SLOT)
_READS_UNDEFINED = (EventKind.OVERWRITTEN, EventKind.MAYBE_OVERWRITTEN, EventKind.UNSET)
_STOPS = {
    Reason.INTERRUPT: ("interrupted", "the program was interrupted", "note"),
    Reason.TIME: ("timeout", "the program was stopped after {}", "error"),
    Reason.OUTPUT: ("too-much-output", "the program was stopped after printing {}", "error"),
}
_FRAMES_SEARCHED = 20


def explain_stop(context: CrashContext, outcome: Outcome) -> Explanation:
    code, template, severity = _STOPS[outcome.reason]
    opening = template.format(outcome.limit)
    if context.pc is None:
        return _causes(context, []), context.diagnostic(code, opening, None, severity=severity)
    if outcome.is_waiting_for_input:
        message = f"{opening}, waiting for input here"
        return [], context.diagnostic(code, message, context.pc, severity=severity)
    places = dict.fromkeys(frame.pc for frame in context.frames[:_FRAMES_SEARCHED])
    loops = [loop for pc in places if (loop := _loop_around(context, pc))]
    found = _causes(context, loops)
    if not loops or outcome.reason is Reason.INTERRUPT:
        if any(each.event.kind in _LOSES_RETURN_ADDRESS for each in found):
            doing = "while looping here"
        elif context.inside:
            doing = (
                "inside this system call"
                if context.inside == SYSTEM_CALL
                else f"inside {context.inside}"
            )
        else:
            doing = "while running here"
        return found, context.diagnostic(code, f"{opening} {doing}", context.pc, severity=severity)
    # If a caller loops for ever, the program is usually found in a callee's harmless loop.
    loop = next((each for each in loops if _is_stuck(context, each)), loops[0])
    notes, tip = _describe_loop(context, loop)
    for outer in loops[loops.index(loop) + 1 :][:1]:
        notes += context.note(
            max(outer), "it was called from this loop, which may be the endless one"
        )
    return found, context.diagnostic(code, f"{opening} while looping here", context.pc, notes, tip)


def _exits(context: CrashContext, loop: set[int]) -> list[int]:
    """The branches that can leave a loop."""
    return [
        at
        for at, each in context.instructions_of(loop)
        if each.flow is Flow.BRANCH and not loop.issuperset(cfg.successors(each, at))
    ]


def _updates(context: CrashContext, loop: set[int]) -> list[int]:
    """The instructions of a loop that can change what its branches depend on."""
    deciding = _deciding_registers(context, loop)
    is_volatile = not deciding.issubset(context.convention.callee_saved)
    instructions = context.instructions_of(loop)
    writes = [at for at, each in instructions if deciding.intersection(each.writes)]
    results = deciding.intersection(context.convention.results)
    calls = [
        at
        for at, each in instructions
        if (each.flow is Flow.CALL and is_volatile) or (each.flow is Flow.SYSTEM_CALL and results)
    ]
    return writes or calls


def _is_stuck(context: CrashContext, loop: set[int]) -> bool:
    return bool(_exits(context, loop)) and not _updates(context, loop)


def _describe_loop(context: CrashContext, loop: set[int]) -> tuple[tuple[Note, ...], str]:
    exits, updates = _exits(context, loop), _updates(context, loop)
    remarks = [(at, "this test can end the loop") for at in exits[:1]]
    remarks += [(at, "what it tests changes here") for at in updates[:1] if exits]
    remarks.append((max(loop), "the loop goes round again here"))
    by_line = {context.image.place(at): context.note(at, text) for at, text in reversed(remarks)}
    lines = dict.fromkeys(context.image.place(at) for at, _ in remarks)
    notes = tuple(note for line in lines for note in by_line[line])
    if context.pc in loop and context.inside in ("", SYSTEM_CALL):
        notes += context.values(sorted(_deciding_registers(context, loop)))
    if not exits:
        return notes, "no branch leaves this loop"
    if not updates:
        return notes, "nothing in the loop changes what its test depends on"
    return notes, "if it should have ended, check that each pass brings its test closer to that"


def _loop_around(context: CrashContext, pc: int) -> set[int]:
    """The instructions that an instruction leads to and that lead back to it."""
    function = context.function_at(pc)
    if function is None:
        return set()
    leads_to: dict[int, list[int]] = {}
    for at in (
        cfg.reachable(context.code, [pc], context.analysis.functions.keys() - {function.entry})
        & function.body
    ):
        for following in cfg.successors(context.code.instructions[at], at):
            leads_to.setdefault(following, []).append(at)
    loop, pending = set[int](), [pc]
    while pending:
        new = set(leads_to.get(pending.pop(), ())) - loop
        loop |= new
        pending += new
    return loop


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
            is_near = entry in running or is_caller or not running
            if is_near and (event.kind is EventKind.LOST_LINK or not loops):
                found.append(finding)
        for loop, callees, deciding in facts:
            is_clobbered = event.kind in _CLOBBERS_SAVED_REGISTER and entry in callees
            if is_clobbered or (event.kind in _READS_UNDEFINED and event.address in loop):
                if event.register in deciding:
                    found.append(finding)
    return found


def _calls(context: CrashContext, addresses: set[int]) -> set[object]:
    instructions = map(context.code.instructions.__getitem__, addresses)
    return {each.target for each in instructions if each.flow is Flow.CALL}
