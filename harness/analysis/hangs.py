"""Explaining where a program was when a limit or Ctrl-C stopped it."""

from harness.analysis import body
from harness.analysis.events import What
from harness.analysis.faults import Explanation
from harness.analysis.findings import Finding
from harness.analysis.instruction import FLAGS, Flow
from harness.analysis.scene import Scene
from harness.run.launch import Outcome, Reason

_LOSES_THE_WAY = (What.LOST_LINK, What.UNBALANCED, What.RETURN_FROM_START, What.INTO_FUNCTION)
_SPOILS_A_REGISTER = (What.UNSAVED, What.UNRESTORED, What.WRONG_SLOT)
_READS_NOTHING = (What.OVERWRITTEN, What.MAYBE_OVERWRITTEN, What.UNSET)


def explain_stop(scene: Scene, outcome: Outcome) -> Explanation:
    opening = {
        Reason.INTERRUPT: "the program was interrupted",
        Reason.TIME: f"the program was stopped after {outcome.limit}",
        Reason.OUTPUT: f"the program was stopped after printing {outcome.limit}",
    }[outcome.reason]
    code = {
        Reason.INTERRUPT: "interrupted",
        Reason.TIME: "timeout",
        Reason.OUTPUT: "too-much-output",
    }[outcome.reason]
    severity = "note" if outcome.reason is Reason.INTERRUPT else "error"
    if is_waiting_for_input(scene):
        return [], scene.diagnostic(
            code, f"{opening}, waiting for input here", scene.pc, severity=severity
        )
    loops = [(frame.pc, _loop_around(scene, frame.pc)) for frame in scene.frames[:20]]
    loop = next((each for _, each in loops if each), set())
    found = _causes(scene, [each for _, each in loops])
    if not loop or outcome.reason is Reason.INTERRUPT:
        where = f" inside {scene.inside}" * bool(scene.inside)
        state = "looping" if any(each.event.what in _LOSES_THE_WAY for each in found) else "running"
        return found, scene.diagnostic(
            code, f"{opening} while {state} here{where}", scene.pc, severity=severity
        )
    last = max(loop)
    notes = scene.note(last, "the loop goes round again here") if last != scene.pc else ()
    if scene.pc in loop and not scene.inside.startswith("`"):
        notes += scene.values(sorted(_deciding_registers(scene, loop)))
    has_exit = any(scene.code.instructions[at].flow is Flow.BRANCH for at in loop)
    tip = (
        "if it should have ended, check that each pass brings the loop's test closer to that"
        if has_exit
        else "nothing leaves this loop"
    )
    return found, scene.diagnostic(code, f"{opening} while looping here", scene.pc, notes, tip)


def is_waiting_for_input(scene: Scene) -> bool:
    """The kernel restarts an interrupted read, so the frame shows it about to be made."""
    frame, linux = scene.frame, scene.target.linux
    word = scene.memory.word(frame["pc"], 4)
    words = (word, scene.memory.word(frame["pc"] + 4, 4))  # the probe stops just before it
    is_call = int.from_bytes(linux.instruction, "little") in words
    number = frame[linux.number_register] & 0x3FFF
    return is_call and number == linux.numbers["read"] and frame[linux.arguments[0]] == 0


def _loop_around(scene: Scene, pc: int) -> set[int]:
    """The instructions that an instruction leads to and that lead back to it."""
    function = scene.function_at(pc)
    if function is None:
        return set()
    leads_to: dict[int, list[int]] = {}
    for at in (
        body.reachable(scene.code, [pc], scene.analysis.functions.keys() - {function.entry})
        & function.body
    ):
        for following in body.successors(scene.code.instructions[at], at):
            leads_to.setdefault(following, []).append(at)
    loop, pending = set[int](), [pc]
    while pending:
        new = set(leads_to.get(pending.pop(), ())) - loop
        loop |= new
        pending += new
    return loop


def _deciding_registers(scene: Scene, loop: set[int]) -> set[str]:
    """Those that the loop's branches and comparisons read."""
    deciders = (
        instruction
        for instruction in map(scene.code.instructions.__getitem__, loop)
        if instruction.flow is Flow.BRANCH or {FLAGS, "$at"} & {*instruction.writes}
    )
    return {name for each in deciders for name in each.reads} - {"$at"}


def _causes(scene: Scene, loops: list[set[int]]) -> list[Finding]:
    running = {
        each.entry for frame in scene.frames for each in scene.analysis.functions_at(frame.pc)
    }
    callers = {
        each.entry
        for each in scene.analysis.functions.values()
        if running & _calls(scene, each.body)
    }
    found = []
    for finding in scene.findings:
        event, entry = finding.event, finding.function.entry
        if event.what in _LOSES_THE_WAY or event.register == scene.convention.link:
            # Without a loop on the stack, only a lost way back can keep a program going.
            is_near = entry in running or (entry in callers and event.what is What.LOST_LINK)
            if is_near and (event.what is What.LOST_LINK or not any(loops)):
                found.append(finding)
        for loop in loops:
            spoiled = event.what in _SPOILS_A_REGISTER and entry in _calls(scene, loop)
            if spoiled or (event.what in _READS_NOTHING and event.address in loop):
                if event.register in _deciding_registers(scene, loop):
                    found.append(finding)
    return found


def _calls(scene: Scene, addresses: set[int]) -> set[object]:
    instructions = map(scene.code.instructions.__getitem__, addresses)
    return {each.target for each in instructions if each.flow is Flow.CALL}
