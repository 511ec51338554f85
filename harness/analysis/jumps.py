"""Explaining how a program came to run something that is not one of its instructions."""

from harness.analysis.events import What
from harness.analysis.faults import Explanation
from harness.analysis.findings import Finding
from harness.analysis.instruction import Flow
from harness.analysis.scene import Scene
from harness.diagnostics import Note

_SPOILS_RETURN = (
    What.UNBALANCED,
    What.GROWING_STACK,
    What.WRONG_SLOT,
    What.UNRESTORED,
    What.LOST_LINK,
)


def explain_running_off(scene: Scene) -> Explanation:
    pc = scene.frame["pc"]
    last = max((at for at in scene.code.instructions if at < pc), default=None)
    endings = [
        each for each in scene.findings if each.event.what in (What.OFF_THE_END, What.INTO_DATA)
    ]
    if nearest := max(
        (each for each in endings if each.event.address < pc),
        key=lambda it: it.event.address,
        default=None,
    ):
        last = nearest.event.address
    function = scene.function_at(last) if last else None
    notes: tuple[Note, ...] = ()
    if last and scene.code.instructions[last].flow is Flow.SYSTEM_CALL:
        register = scene.target.linux.number_register
        exit_number = scene.target.linux.numbers["exit"]
        notes = (
            Note(f"this system call does not exit; for that, {register} must be {exit_number}"),
        )
    ending = "back" if function and function.has_caller else "exit"
    label = scene.image.label_at(pc)
    is_named_data = (
        scene.code.is_data(pc) and label and label.address not in scene.code.instructions
    )
    where = (
        f"into the data at `{label.name}`" if label and is_named_data else "off the end of its code"
    )
    tip = f"end {'the function' if ending == 'back' else 'the program'} with {scene.phrase(ending)}"
    falls_in = [
        f
        for f in scene.findings
        if f.event.what is What.INTO_FUNCTION and function and f.event.other == function.entry
    ]
    return falls_in, scene.diagnostic(
        "falls-through", f"after this line, the program ran {where}", last, notes, tip
    )


def explain_wild_jump(scene: Scene) -> Explanation:
    """The processor has forgotten the jump, so it is inferred from what it left behind."""
    pc, link = scene.frame["pc"], scene.registers[scene.convention.link]
    if misplaced := scene.code_in_data(pc):
        return [], misplaced
    target = (
        f"`{scene.image.name(pc)}`, which is data"
        if scene.image.label_at(pc) and pc % 4 == 0
        else f"address {pc:#x}, where there is no code"
    )
    if pc == link:
        return _bad_return(scene, target)
    jumps = [
        at
        for at, each in scene.code.instructions.items()
        if each.flow is not Flow.CALL
        and isinstance(each.target, str)
        and scene.registers[each.target] == pc
    ]
    call = scene.code.call_before(link)
    if call is not None and scene.registers.get(str(scene.code.instructions[call].target)) == pc:
        jumps = [call]
    first = next(iter(jumps), None)
    notes = scene.values(scene.reads_on_line(first)) if first else ()
    notes += tuple(note for at in jumps[1:4] for note in scene.note(at, "or it was this jump"))
    tip = "a register that is jumped through must hold the address of a code label"
    return [], scene.diagnostic("bad-jump", f"the program jumped to {target}", first, notes, tip)


def _bad_return(scene: Scene, target: str) -> Explanation:
    sp, link = scene.registers[scene.convention.stack_pointer], scene.convention.link
    around = [*scene.unwinder.return_addresses(sp, -128), *scene.unwinder.return_addresses(sp, 256)]
    recently_called = {scene.code.instructions[call].target for _, call in around}

    def likelihood(finding: Finding) -> int:
        what = finding.event.what
        if what in _SPOILS_RETURN and finding.event.register in (
            link,
            scene.convention.stack_pointer,
        ):
            return 3 if finding.function.entry in recently_called else 1
        starts_it = what is What.RETURN_FROM_START or (
            what is What.INTO_FUNCTION and not finding.function.has_caller
        )
        return 2 if starts_it and scene.frame["pc"] == 0 else 0

    message = f"the program returned to {target}"
    if (cause := max(scene.findings, key=likelihood, default=None)) and likelihood(cause):
        function = scene.analysis.functions.get(cause.event.other or 0, cause.function)
        returns = [at for at in function.body if scene.code.instructions[at].flow is Flow.RETURN]
        at = min((at for at in returns if at >= cause.event.address), default=cause.event.address)
        return [cause], scene.diagnostic("bad-return", message, at)

    # No path is at fault, so something wrote over a saved return address. The frames that it
    # called have left their own return addresses behind, just below the stack pointer.
    savers = [
        each
        for each in scene.analysis.functions.values()
        if link in each.summary.touches and each.has_caller
    ]
    stale = (scene.function_at(call) for _, call in scene.unwinder.return_addresses(sp, -2048))
    suspect = next(
        (each for each in stale if each in savers), savers[0] if len(savers) == 1 else None
    )
    returns = (
        sorted(at for at in suspect.body if scene.code.instructions[at].flow is Flow.RETURN)
        if suspect
        else []
    )
    tip = "its saved copy was probably overwritten; look for a local array that overflows"
    return [], scene.diagnostic("bad-return", message, returns[-1] if returns else None, (), tip)
