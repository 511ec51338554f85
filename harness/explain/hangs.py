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


def explain_stop(scene: CrashContext, outcome: Outcome) -> Explanation:
    code, template, severity = _STOPS[outcome.reason]
    opening = template.format(outcome.limit)
    if scene.pc is None:
        return _causes(scene, []), scene.diagnostic(code, opening, None, severity=severity)
    if outcome.is_waiting_for_input:
        message = f"{opening}, waiting for input here"
        return [], scene.diagnostic(code, message, scene.pc, severity=severity)
    places = dict.fromkeys(frame.pc for frame in scene.frames[:_FRAMES_SEARCHED])
    loops = [loop for pc in places if (loop := _loop_around(scene, pc))]
    found = _causes(scene, loops)
    if not loops or outcome.reason is Reason.INTERRUPT:
        if any(each.event.kind in _LOSES_RETURN_ADDRESS for each in found):
            doing = "while looping here"
        elif scene.inside:
            doing = (
                "inside this system call"
                if scene.inside == SYSTEM_CALL
                else f"inside {scene.inside}"
            )
        else:
            doing = "while running here"
        return found, scene.diagnostic(code, f"{opening} {doing}", scene.pc, severity=severity)
    # If a caller loops for ever, the program is usually found in a callee's harmless loop.
    loop = next((each for each in loops if _is_stuck(scene, each)), loops[0])
    notes, tip = _describe_loop(scene, loop)
    for outer in loops[loops.index(loop) + 1 :][:1]:
        notes += scene.note(
            max(outer), "it was called from this loop, which may be the endless one"
        )
    return found, scene.diagnostic(code, f"{opening} while looping here", scene.pc, notes, tip)


def _exits(scene: CrashContext, loop: set[int]) -> list[int]:
    """The branches that can leave a loop."""
    return [
        at
        for at, each in scene.instructions_of(loop)
        if each.flow is Flow.BRANCH and not loop.issuperset(cfg.successors(each, at))
    ]


def _updates(scene: CrashContext, loop: set[int]) -> list[int]:
    """The instructions of a loop that can change what its branches depend on."""
    deciding = _deciding_registers(scene, loop)
    is_volatile = not deciding.issubset(scene.convention.callee_saved)
    instructions = scene.instructions_of(loop)
    writes = [at for at, each in instructions if deciding.intersection(each.writes)]
    results = deciding.intersection(scene.convention.results)
    calls = [
        at
        for at, each in instructions
        if (each.flow is Flow.CALL and is_volatile) or (each.flow is Flow.SYSTEM_CALL and results)
    ]
    return writes or calls


def _is_stuck(scene: CrashContext, loop: set[int]) -> bool:
    return bool(_exits(scene, loop)) and not _updates(scene, loop)


def _describe_loop(scene: CrashContext, loop: set[int]) -> tuple[tuple[Note, ...], str]:
    exits, updates = _exits(scene, loop), _updates(scene, loop)
    remarks = [(at, "this test can end the loop") for at in exits[:1]]
    remarks += [(at, "what it tests changes here") for at in updates[:1] if exits]
    remarks.append((max(loop), "the loop goes round again here"))
    by_line = {scene.image.place(at): scene.note(at, text) for at, text in reversed(remarks)}
    lines = dict.fromkeys(scene.image.place(at) for at, _ in remarks)
    notes = tuple(note for line in lines for note in by_line[line])
    if scene.pc in loop and scene.inside in ("", SYSTEM_CALL):
        notes += scene.values(sorted(_deciding_registers(scene, loop)))
    if not exits:
        return notes, "no branch leaves this loop"
    if not updates:
        return notes, "nothing in the loop changes what its test depends on"
    return notes, "if it should have ended, check that each pass brings its test closer to that"


def _loop_around(scene: CrashContext, pc: int) -> set[int]:
    """The instructions that an instruction leads to and that lead back to it."""
    function = scene.function_at(pc)
    if function is None:
        return set()
    leads_to: dict[int, list[int]] = {}
    for at in (
        cfg.reachable(scene.code, [pc], scene.analysis.functions.keys() - {function.entry})
        & function.body
    ):
        for following in cfg.successors(scene.code.instructions[at], at):
            leads_to.setdefault(following, []).append(at)
    loop, pending = set[int](), [pc]
    while pending:
        new = set(leads_to.get(pending.pop(), ())) - loop
        loop |= new
        pending += new
    return loop


def _deciding_registers(scene: CrashContext, loop: set[int]) -> set[str]:
    """The registers that the loop's branches and comparisons read."""
    hidden = {FLAGS, scene.convention.assembler_temporary}
    deciders = (
        instruction
        for instruction in map(scene.code.instructions.__getitem__, loop)
        if instruction.flow is Flow.BRANCH or hidden & {*instruction.writes}
    )
    return {name for each in deciders for name in each.reads} - hidden


def _causes(scene: CrashContext, loops: list[set[int]]) -> list[Finding]:
    running = {
        each.entry for frame in scene.frames for each in scene.analysis.functions_at(frame.pc)
    }
    callers = {
        each.entry
        for each in scene.analysis.functions.values()
        if running & _calls(scene, each.body)
    }
    facts = [
        (loop, scene.analysis.called_from(loop), _deciding_registers(scene, loop)) for loop in loops
    ]
    found = []
    for finding in scene.findings:
        event, entry = finding.event, finding.function.entry
        if event.kind in _LOSES_RETURN_ADDRESS or event.register == scene.convention.link:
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


def _calls(scene: CrashContext, addresses: set[int]) -> set[object]:
    instructions = map(scene.code.instructions.__getitem__, addresses)
    return {each.target for each in instructions if each.flow is Flow.CALL}
