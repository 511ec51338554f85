"""Explanations of a deliberate stop: by a trap, the runtime or the C library."""

from harness.arch.instruction import PRODUCT
from harness.arch.signals import Signal
from harness.diagnostics import Diagnostic, Note
from harness.explain import origins
from harness.explain.context import SYSTEM_CALL, CrashContext
from harness.explain.faults import Explanation, causes
from harness.systems.libc import LIBC_DIVISORS
from harness.systems.system import ServiceFailure

_SIGNAL_TIPS = {
    "SIGABRT": "the C library gives up like this when its memory is damaged, as by a bad `free`",
    "SIGKILL": "something outside stopped it, perhaps for using too much memory",
    "SIGXFSZ": "it wrote a file beyond the limit of size",
}


def explain_trap(context: CrashContext, cpu: str | None) -> Explanation:
    if context.inside == SYSTEM_CALL:
        if failure := context.system.failure(context.machine, context.image, context.registers):
            return _failed_service(context, failure)
    number, mnemonic = context.machine.signal, context.instruction.mnemonic
    if context.inside and number == Signal.SIGFPE:
        if (index := LIBC_DIVISORS.get(context.code.callee_name(context.at))) is not None:
            register = context.convention.arguments[index]
            context.registers[register] = 0  # as at the call; libgcc has used it since
            return _divided_by_zero(context, register, ())
    if context.inside or number not in (Signal.SIGFPE, Signal.SIGTRAP, Signal.SIGILL):
        return [], by_signal(number, context)
    decoder = context.target.decoder
    values = context.values(context.reads_on_line(context.at))
    if mnemonic in decoder.traps and (divisor := _divisor(context)):
        return _divided_by_zero(context, divisor, values)
    trap = context.image.number(context.at, context.target.trap_size)
    is_arithmetic = trap in context.target.linux.arithmetic_traps
    if number == Signal.SIGFPE or is_arithmetic:
        message = "the result does not fit in 32 bits with a sign"
        tip = "if wrapping around is intended, use a form that does not trap, such as addu or mul"
        return [], context.diagnostic("overflow", message, context.pc, values, tip)
    if number == Signal.SIGTRAP or mnemonic in decoder.traps:
        message = f"the program stopped itself with `{mnemonic}`"
        return [], context.diagnostic("trap", message, context.pc, values)
    message, tip = "the processor does not have this instruction", ""
    if mnemonic in decoder.privileged:
        message = "the processor does not let an ordinary program use this instruction"
    elif (cpu or context.target.cpu) == "max":
        tip = "this QEMU lacks it on every CPU; use other instructions, or a later QEMU"
    elif context.target.cpu:
        tip = f"{cpu or context.target.cpu_title} lacks it; to run it anyway, pass --cpu max"
    return [], context.diagnostic("illegal-instruction", message, context.pc, (), tip)


def _divided_by_zero(context: CrashContext, divisor: str, values: tuple[Note, ...]) -> Explanation:
    origin = origins.trace(context, divisor)
    message, tip = "the program divided by zero", "test the divisor first"
    report = context.diagnostic("divide-by-zero", message, context.pc, origin.notes + values, tip)
    return causes(context, origin), report


def _divisor(context: CrashContext) -> str | None:
    """A division is guarded by a branch over a `break`, just before or after it."""
    pc = context.at
    rest_of_step = [at for at, _ in context.step_at(pc) if at > pc]
    following = pc + context.code.decode_one(pc).own_size
    for at in filter(None, (following, *rest_of_step, context.code.before(pc))):
        nearby = context.code.instructions.get(at)
        if (
            nearby
            and PRODUCT in nearby.writes
            and context.image.place(at) == context.image.place(pc)
        ):
            return nearby.uses[-1] if nearby.uses else None
    return None


def by_signal(number: int, context: CrashContext | None = None) -> Diagnostic:
    name = Signal(number).name if number in set(Signal) else f"signal {number}"
    tip = _SIGNAL_TIPS.get(name, "")
    message = f"the program was ended by {name}"
    if context is None:
        return Diagnostic("signal", message, tip=tip)
    notes = origins.stray_write(context) if context.inside else ()
    where = f" inside {context.inside}" if context.inside else ""
    return context.diagnostic("signal", message + where, context.pc, notes, tip)


def _failed_service(context: CrashContext, failure: ServiceFailure) -> Explanation:
    if failure.register is None:
        return [], context.placed(failure.diagnostic, context.at)
    origin = origins.trace(context, failure.register)
    return causes(context, origin), context.placed(failure.diagnostic, context.at, origin.notes)
