"""Explanations of how a program came to run something that is not one of its instructions."""

from harness.analysis.dataflow.events import EventKind
from harness.analysis.unwind import Activation
from harness.arch.instruction import DESTINATION, Flow, Term
from harness.diagnostics import Diagnostic, Note
from harness.explain import origins, returns
from harness.explain.context import CrashContext
from harness.explain.faults import Explanation, causes
from harness.systems.machine import read_word


def explain_running_off(context: CrashContext) -> Explanation:
    last = _last_run(context)
    function = context.function_at(last) if last else None
    falls_in = [
        each
        for each in context.findings
        if each.event.kind is EventKind.INTO_FUNCTION
        and function
        and each.event.other == function.entry
    ]
    return falls_in, running_off(context, last, context.true_pc)


def running_off(context: CrashContext, last: int | None, pc: int) -> Diagnostic:
    """The report of a program that came to `pc` by running on from its instruction `last`."""
    function = context.function_at(last) if last else None
    notes: tuple[Note, ...] = ()
    if function and function.has_caller:
        tip = f"end the function with {context.phrase('back')}"
    else:
        tip = f"end the program with {context.phrase('exit')}"
        if last and context.code.instructions[last].flow is Flow.SYSTEM_CALL:
            linux = context.target.linux
            needed = f"{linux.number_register} must be {linux.numbers['exit']}"
            notes = (Note(f"this system call does not exit; for that, {needed}"),)
    label, where = context.image.label_at(pc), "off the end of its code"
    if label and context.code.is_data(pc) and label.address not in context.code.instructions:
        where = f"into the data at `{label.name}`"
    elif context.code.is_data(pc) and max(context.code.instructions, default=0) > pc:
        where = "into a literal pool"
    message = f"after this line, the program ran {where}"
    report = context.diagnostic("falls-through", message, last, notes, tip)
    place = report.place or context.image.definition(context.image.executable.entry)
    return report._replace(place=place)


def _last_run(context: CrashContext) -> int | None:
    """With no replay, the nearest instruction before the crash that a path runs on from."""
    if context.replayed:
        return context.step_at(context.replayed.at_crash().pc)[-1][0]
    pc, endings = context.true_pc, (EventKind.OFF_THE_END, EventKind.INTO_DATA)
    known = [each.event.address for each in context.findings if each.event.kind in endings]
    candidates = [at for at in known if at < pc] or [
        at for at in context.code.instructions if at < pc
    ]
    return max(candidates, default=None)


def explain_wild_jump(context: CrashContext) -> Explanation:
    """The processor does not record where a jump came from. The replay does."""
    pc = context.true_pc
    if misplaced := context.code_in_data(pc):
        return [], misplaced
    target = f"address {pc:#x}, where there is no code"
    if (section := context.image.section_at(pc)) and not context.code.is_aligned(pc):
        target = (
            f"address {pc:#x}, which is not a multiple of {context.target.instruction_alignment}"
        )
    elif section and not section.executable and context.image.label_at(pc):
        target = f"`{context.image.name(pc)}`, which is data"
    message = f"the program jumped to {target}"
    tip = "a register that is jumped through must hold the address of a code label"
    if (jump := context.last_jump if context.replayed else _only_jump_there(context)) is not None:
        context.stand_at(Activation(jump, context.registers))
        through = context.instruction.target
        if through != DESTINATION and not _leads_there(context, through):
            message = f"after this line, the program came to {target}"
            return [], context.diagnostic("bad-jump", message, jump, origins.stray_write(context))
    if context.instruction.flow is Flow.RETURN if jump else _may_have_returned(context):
        return returns.explain_bad_return(context, f"the program returned to {target}")
    if jump is None:
        found = [each for each in context.findings if each.event.kind is EventKind.INTO_DATA]
        return found, context.diagnostic("bad-jump", message, None, (), "" if found else tip)
    if not isinstance(register := context.instruction.target, str):
        return [], context.diagnostic(
            "bad-jump", message, context.pc, (), "jump to a label of code"
        )
    origin = origins.trace_destination(context)
    notes, advice = origin.notes + context.values([register]), origin.tip
    if context.instruction.flow is Flow.CALL and pc == 0:
        advice = "set the function pointer before it is called"
    return causes(context, origin), context.diagnostic(
        "bad-jump", message, context.pc, notes, advice or tip
    )


def _leads_there(context: CrashContext, target: Term | None) -> bool:
    value = context.registers.get(target) if isinstance(target, str) else target
    if value is None:
        return False
    untagged, code_address = context.target.untagged, context.target.code_address
    return code_address(untagged(value)) == code_address(untagged(context.true_pc))


def _may_have_returned(context: CrashContext) -> bool:
    """With no replay: the link register leads there, or the word that was last popped does."""
    instructions = context.code.instructions.values()
    slot = context.registers[context.convention.stack_pointer] - context.target.word
    pops = any(each.flow is Flow.RETURN and each.target == DESTINATION for each in instructions)
    return _leads_there(context, context.convention.link) or (
        pops and _leads_there(context, read_word(context.machine, slot))
    )


def _only_jump_there(context: CrashContext) -> int | None:
    """The last call if it fits, or else the one jump that does."""
    call = context.code.call_before(context.registers[context.convention.link])
    if call is not None and _leads_there(context, context.code.instructions[call].target):
        return call
    jumps = [
        at
        for at, each in context.code.instructions.items()
        if each.flow in (Flow.JUMP, Flow.BRANCH) and _leads_there(context, each.target)
    ]
    return jumps[0] if len(jumps) == 1 and not _may_have_returned(context) else None
