"""Explanations of a deliberate stop: by a trap, the runtime or the C library."""

from harness.arch.instruction import PRODUCT
from harness.arch.signals import Signal
from harness.diagnostics import Diagnostic
from harness.explain import origins
from harness.explain.context import SYSTEM_CALL, CrashContext
from harness.explain.faults import Explanation, causes
from harness.systems.system import ServiceFailure

_SIGNAL_TIPS = {
    "SIGABRT": "the C library gives up like this when its memory is damaged, as by a bad `free`",
    "SIGKILL": "something outside stopped it, perhaps for using too much memory",
    "SIGXFSZ": "it wrote a file beyond the limit of size",
}


def explain_trap(scene: CrashContext, cpu: str | None) -> Explanation:
    if scene.inside == SYSTEM_CALL:
        if failure := scene.system.failure(scene.machine, scene.image, scene.registers):
            return _failed_service(scene, failure)
    number, mnemonic = scene.machine.signal, scene.instruction.mnemonic
    if scene.inside or number not in (Signal.SIGFPE, Signal.SIGTRAP, Signal.SIGILL):
        return [], by_signal(number, scene)
    decoder = scene.target.decoder
    values = scene.values(scene.reads_on_line(scene.at))
    if mnemonic in decoder.traps and (divisor := _divisor(scene)):
        origin = origins.trace(scene, divisor)
        notes = origin.notes + values
        message, tip = "the program divided by zero", "test the divisor first"
        return causes(scene, origin), scene.diagnostic(
            "divide-by-zero", message, scene.pc, notes, tip
        )
    trap = scene.image.number(scene.at, scene.target.trap_size)
    is_arithmetic = trap in scene.target.linux.arithmetic_traps
    if number == Signal.SIGFPE or is_arithmetic:
        message = "the result does not fit in 32 bits with a sign"
        tip = "if wrapping around is intended, use a form that does not trap, such as addu or mul"
        return [], scene.diagnostic("overflow", message, scene.pc, values, tip)
    if number == Signal.SIGTRAP or mnemonic in decoder.traps:
        message = f"the program stopped itself with `{mnemonic}`"
        return [], scene.diagnostic("trap", message, scene.pc, values)
    message, tip = "the processor does not have this instruction", ""
    if mnemonic in decoder.privileged:
        message = "the processor does not let an ordinary program use this instruction"
    elif cpu == "max":
        tip = "this QEMU lacks it on every CPU; use other instructions, or a later QEMU"
    elif scene.target.cpu:
        tip = f"{cpu or scene.target.cpu_title} lacks it; to run it anyway, pass --cpu max"
    return [], scene.diagnostic("illegal-instruction", message, scene.pc, (), tip)


def _divisor(scene: CrashContext) -> str | None:
    """A division is guarded by a branch over a `break`, just before or after it."""
    pc = scene.at
    rest_of_step = [at for at, _ in scene.step_at(pc) if at > pc]
    following = pc + scene.code.decode_one(pc).own_size
    for at in filter(None, (following, *rest_of_step, scene.code.before(pc))):
        nearby = scene.code.instructions.get(at)
        if nearby and PRODUCT in nearby.writes and scene.image.place(at) == scene.image.place(pc):
            return nearby.uses[-1] if nearby.uses else None
    return None


def by_signal(number: int, scene: CrashContext | None = None) -> Diagnostic:
    name = Signal(number).name if number in set(Signal) else f"signal {number}"
    tip = _SIGNAL_TIPS.get(name, "")
    message = f"the program was ended by {name}"
    if scene is None:
        return Diagnostic("signal", message, tip=tip)
    notes = origins.stray_write(scene) if scene.inside else ()
    where = f" inside {scene.inside}" if scene.inside else ""
    return scene.diagnostic("signal", message + where, scene.pc, notes, tip)


def _failed_service(scene: CrashContext, failure: ServiceFailure) -> Explanation:
    if failure.register is None:
        return [], scene.placed(failure.diagnostic, scene.at)
    origin = origins.trace(scene, failure.register)
    return causes(scene, origin), scene.placed(failure.diagnostic, scene.at, origin.notes)
