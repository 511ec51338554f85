"""Explaining a program that was stopped on purpose: by a trap, the runtime or the C library."""

import signal

from harness.analysis import origins
from harness.analysis.faults import Explanation, causes
from harness.analysis.instruction import PRODUCT
from harness.analysis.scene import SYSTEM_CALL, Scene
from harness.analysis.services import MARS_WINDOWS
from harness.diagnostics import Diagnostic, Note

_WANTED = {5: "an integer", 6: "a float", 7: "a double", 12: "a character"}
_PRIVILEGED = ("mrs", "msr", "hvc", "smc", "hlt", "eret", "mfc0", "mtc0")
_SIGNAL_TIPS = {
    "SIGABRT": "the C library gives up like this when its memory is damaged, as by a bad `free`",
    "SIGKILL": "something outside stopped it, perhaps for using too much memory",
    "SIGXFSZ": "it wrote a file beyond the limit of size",
}


def explain_trap(scene: Scene) -> Explanation:
    if scene.inside == SYSTEM_CALL and scene.image.executable.is_mars:
        return _service_error(scene)
    number, mnemonic = scene.frame.signal, scene.instruction.mnemonic
    if scene.inside or number not in (signal.SIGFPE, signal.SIGTRAP, signal.SIGILL):
        return [], by_signal(number, scene)
    values = scene.values(scene.reads_on_line(scene.pc or 0))
    if mnemonic == "break" and (divisor := _divisor(scene)):
        origin = origins.trace(scene, divisor)
        notes = origins.describe(scene, origin)[0] + values
        message, tip = "the program divided by zero", "test the divisor first"
        return causes(scene, origin), scene.diagnostic(
            "divide-by-zero", message, scene.pc, notes, tip
        )
    is_arithmetic = scene.image.number(scene.pc or 0, 4) in scene.target.linux.arithmetic_traps
    if number == signal.SIGFPE or is_arithmetic:
        message = "the result does not fit in 32 bits with a sign"
        tip = "if wrapping around is intended, use a form that does not trap, such as addu or mul"
        return [], scene.diagnostic("overflow", message, scene.pc, values, tip)
    if number == signal.SIGTRAP or mnemonic == "udf":
        message = f"the program stopped itself with `{mnemonic}`"
        return [], scene.diagnostic("trap", message, scene.pc, values)
    message, tip = "the processor does not have this instruction", ""
    if mnemonic in _PRIVILEGED:
        message = "the processor does not let an ordinary program use this instruction"
    elif scene.target.cpu:
        tip = "a Raspberry Pi 4 lacks it; to run it anyway, pass --cpu max"
    return [], scene.diagnostic("illegal-instruction", message, scene.pc, (), tip)


def _divisor(scene: Scene) -> str | None:
    """A division is guarded by a branch over a `break`, just before or after it."""
    pc = scene.pc or 0
    for at in (pc + 4, scene.code.before(pc)):
        nearby = scene.code.instructions.get(at or 0)
        if (
            nearby
            and PRODUCT in nearby.writes
            and scene.image.place(at or 0) == scene.image.place(pc)
        ):
            return nearby.uses[-1] if nearby.uses else None
    return None


def by_signal(number: int, scene: Scene | None = None) -> Diagnostic:
    name = signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"
    tip = _SIGNAL_TIPS.get(name, "")
    message = f"the program was ended by {name}"
    if scene is None:
        return Diagnostic("signal", message, tip=tip)
    where = f" inside {scene.inside}" if scene.inside else ""
    return scene.diagnostic("signal", message + where, scene.pc, (), tip)


def _service_error(scene: Scene) -> Explanation:
    runtime, service = scene.image.runtime, scene.registers["$v0"]
    text = scene.memory.read(scene.memory.word(runtime["complaint"]) or 0, 40)
    complaint = text.partition(b":")[0]
    if complaint == b"end-of-input":
        message = (
            f"the program tried to read {_WANTED.get(service, 'input')}, but the input has ended"
        )
        return [], scene.diagnostic(
            "end-of-input", message, scene.pc, (), "give it one line for each read"
        )
    if complaint == b"bad-input":
        line = scene.memory.read(runtime["line"], 60).partition(b"\0")[0].decode("latin-1")
        message = (
            f"the program tried to read {_WANTED.get(service, 'input')}, but the line was {line!r}"
        )
        return [], scene.diagnostic(
            "bad-input", message, scene.pc, (), "each read takes a whole line, with one value on it"
        )
    if complaint == b"heap-exhausted":
        register, code, tip = "$a0", "heap-exhausted", "MARS's heap holds 3.75 MiB in all"
        message = f"the heap cannot give {scene.signed(scene.registers[register]):,} more bytes"
    elif complaint == b"bad-bound":
        register, code, tip = "$a1", "bad-bound", "the bound is exclusive, so it must be at least 1"
        message = (
            f"the program asked for a random number below {scene.number(scene.registers[register])}"
        )
    elif service in MARS_WINDOWS:
        message = f"syscall {service} needs {MARS_WINDOWS[service]}, which is not supported"
        return [], scene.diagnostic(
            "unsupported",
            message,
            scene.pc,
            (),
            "use the console's syscalls, or run it in MARS itself",
        )
    else:
        register, code = "$v0", "unknown-syscall"
        message = f"there is no syscall {scene.number(service)}"
        tip = f"put the service's number in {scene.register(register)} just before each syscall"
    origin = origins.trace(scene, register)
    notes: tuple[Note, ...] = origins.describe(scene, origin)[0]
    return causes(scene, origin), scene.diagnostic(code, message, scene.pc, notes, tip)
