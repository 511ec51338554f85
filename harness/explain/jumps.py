"""Explanations of how a program came to run something that is not one of its instructions."""

from harness.analysis.dataflow.events import EventKind
from harness.analysis.unwind import Activation
from harness.arch.instruction import Flow, Term
from harness.diagnostics import Note
from harness.explain import origins, returns
from harness.explain.context import CrashContext
from harness.explain.faults import Explanation, causes


def explain_running_off(scene: CrashContext) -> Explanation:
    pc, last = scene.true_pc, _last_run(scene)
    function = scene.function_at(last) if last else None
    notes: tuple[Note, ...] = ()
    if function and function.has_caller:
        tip = f"end the function with {scene.phrase('back')}"
    else:
        tip = f"end the program with {scene.phrase('exit')}"
        if last and scene.code.instructions[last].flow is Flow.SYSTEM_CALL:
            linux = scene.target.linux
            needed = f"{linux.number_register} must be {linux.numbers['exit']}"
            notes = (Note(f"this system call does not exit; for that, {needed}"),)
    label, where = scene.image.label_at(pc), "off the end of its code"
    if label and scene.code.is_data(pc) and label.address not in scene.code.instructions:
        where = f"into the data at `{label.name}`"
    falls_in = [
        each
        for each in scene.findings
        if each.event.kind is EventKind.INTO_FUNCTION
        and function
        and each.event.other == function.entry
    ]
    message = f"after this line, the program ran {where}"
    report = scene.diagnostic("falls-through", message, last, notes, tip)
    place = report.place or scene.image.definition(scene.image.executable.entry)
    return falls_in, report._replace(place=place)


def _last_run(scene: CrashContext) -> int | None:
    """With no replay, the nearest instruction before the crash that a path runs on from."""
    if scene.past:
        return scene.step_at(scene.past.at_crash().pc)[-1][0]
    pc, endings = scene.true_pc, (EventKind.OFF_THE_END, EventKind.INTO_DATA)
    known = [each.event.address for each in scene.findings if each.event.kind in endings]
    candidates = [at for at in known if at < pc] or [
        at for at in scene.code.instructions if at < pc
    ]
    return max(candidates, default=None)


def explain_wild_jump(scene: CrashContext) -> Explanation:
    """The processor does not record where a jump came from. The replay does."""
    pc = scene.true_pc
    if misplaced := scene.code_in_data(pc):
        return [], misplaced
    target = f"address {pc:#x}, where there is no code"
    if (section := scene.image.section_at(pc)) and not scene.code.is_aligned(pc):
        target = f"address {pc:#x}, which is not a multiple of {scene.target.instruction_alignment}"
    elif section and not section.executable and scene.image.label_at(pc):
        target = f"`{scene.image.name(pc)}`, which is data"
    message = f"the program jumped to {target}"
    tip = "a register that is jumped through must hold the address of a code label"
    if (jump := scene.last_jump if scene.past else _only_jump_there(scene)) is not None:
        scene.stand_at(Activation(jump, scene.registers))
        if not _leads_there(scene, scene.instruction.target):
            message = f"after this line, the program came to {target}"
            return [], scene.diagnostic("bad-jump", message, jump, origins.stray_write(scene))
    if (
        scene.instruction.flow is Flow.RETURN
        if jump
        else _leads_there(scene, scene.convention.link)
    ):
        return returns.explain_bad_return(scene, f"the program returned to {target}")
    if jump is None:
        found = [each for each in scene.findings if each.event.kind is EventKind.INTO_DATA]
        return found, scene.diagnostic("bad-jump", message, None, (), "" if found else tip)
    if not isinstance(register := scene.instruction.target, str):
        return [], scene.diagnostic("bad-jump", message, scene.pc, (), "jump to a label of code")
    origin = origins.trace(scene, register)
    notes, advice = origin.notes + scene.values([register]), origin.tip
    if scene.instruction.flow is Flow.CALL and pc == 0:
        advice = "set the function pointer before it is called"
    return causes(scene, origin), scene.diagnostic(
        "bad-jump", message, scene.pc, notes, advice or tip
    )


def _leads_there(scene: CrashContext, target: Term | None) -> bool:
    value = scene.registers.get(target) if isinstance(target, str) else target
    return value is not None and scene.target.untagged(value) == scene.target.untagged(
        scene.true_pc
    )


def _only_jump_there(scene: CrashContext) -> int | None:
    """The last call if it fits, or else the one jump that does."""
    call = scene.code.call_before(scene.registers[scene.convention.link])
    if call is not None and _leads_there(scene, scene.code.instructions[call].target):
        return call
    jumps = [
        at
        for at, each in scene.code.instructions.items()
        if each.flow in (Flow.JUMP, Flow.BRANCH) and _leads_there(scene, each.target)
    ]
    is_return = _leads_there(scene, scene.convention.link)
    return jumps[0] if len(jumps) == 1 and not is_return else None
