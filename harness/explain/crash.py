"""The choice of the explanation that fits how a program stopped."""

import functools
import importlib

from harness import replay
from harness.analysis.program import analyse
from harness.arch.signals import Signal
from harness.diagnostics import KILLED_BY_SIGNAL, Diagnostic, Note
from harness.explain import faults, jumps, traps
from harness.explain.context import CrashContext
from harness.explain.derailments import WRONG_SET, derailment, derailment_at_stop
from harness.explain.hangs import stops
from harness.host.workers import Link, ReplayLostError, Services, Worker
from harness.run.journal.journal import Recording
from harness.run.outcome import Outcome, Reason
from harness.systems.machine import RemoteMachine, StoppedMachine
from harness.toolchain.elf.image import Image, load_image
from harness.toolchain.executable import Executable

_SPOILS_STACK = ("lost-return-address", "overwritten-return-address")
_REPLAY_SECONDS = 10  # a replay stops itself long before


def report(executable: Executable, outcome: Outcome) -> list[Diagnostic]:
    if outcome.machine is None:
        return [_without_a_frame(outcome)]
    image, machine = load_image(executable), outcome.machine
    is_traced = outcome.reason is not Reason.CRASH or not faults.is_overflow(machine)
    if is_traced and outcome.recording and replay.is_available():
        if found := _with_replay(image, machine, outcome, outcome.recording()):
            return found
    context = CrashContext(image, machine)
    if found_now := derailment_at_stop(context):
        return [found_now]
    return _report(context, outcome)


def _with_replay(
    image: Image, machine: StoppedMachine, outcome: Outcome, recording: Recording
) -> list[Diagnostic] | None:
    for module in ("crash_replay", "hangs.replayed"):
        importlib.import_module(f"harness.explain.{module}")  # once, and not in each worker
    analyse(image)  # likewise
    ending = outcome._replace(machine=None, recording=None)
    fault = (machine.signal, machine.fault_address)
    work = functools.partial(_replayed_report, image.executable, recording, ending, fault)
    services: Services = {"register": machine.register, "read": machine.read}
    try:
        with Worker(recording.setup.confine, work, services, _REPLAY_SECONDS) as worker:
            found: list[Diagnostic] | None = worker.receive()
    except (OSError, ReplayLostError):
        return None
    return found


def _replayed_report(
    executable: Executable,
    recording: Recording,
    ending: Outcome,
    fault: tuple[int, int],
    link: Link,
) -> list[Diagnostic] | None:
    """It runs in a worker, and reads the stopped program through `link`."""
    image, remote = load_image(executable), RemoteMachine(link, executable.target, *fault)
    ending = ending._replace(machine=remote)
    if ending.reason is not Reason.CRASH:
        from harness.explain.hangs.replayed import replay_hang

        context = CrashContext(image, remote)
        hang = replay_hang(context, recording)
        return hang and _told(context, *stops.explain_replayed(context, ending, hang))
    from harness.explain.crash_replay import CrashReplay
    from harness.explain.lost_returns import SOON, loss_before_crash

    if (replayed := CrashReplay.of(recording, remote, ending.status)) is None:
        return None
    context = CrashContext(image, remote, replayed)
    end = replayed.timeline.position.reached
    derailed = derailment(context, replayed.timeline, range(max(end - SOON, 0), end))
    if derailed and not (context.ran_off and derailed.code != WRONG_SET):
        return [derailed]  # the lines that seem to have run since did not
    return _report(context, ending, loss_before_crash(context, replayed.timeline))


def _report(
    context: CrashContext, outcome: Outcome, loss: Diagnostic | None = None
) -> list[Diagnostic]:
    """The loss of a return address comes before any other cause."""
    causes, what_happened = _explain(context, outcome)
    found = [each.diagnostic._replace(severity="error") for each in causes]
    if loss:
        return _told(context, loss, what_happened._replace(notes=()))
    return _told(context, next(iter(found), None), what_happened)


def _told(
    context: CrashContext, cause: Diagnostic | None, what_happened: Diagnostic
) -> list[Diagnostic]:
    is_stack_sound = cause is None or cause.code not in _SPOILS_STACK
    what_happened = what_happened._replace(
        notes=what_happened.notes + _handling(context),
        frames=context.call_sites() if is_stack_sound else (),
    )
    return [cause, what_happened.following(cause)] if cause else [what_happened]


def _handling(context: CrashContext) -> tuple[Note, ...]:
    """For a program that stopped in its handler, the line that raised the exception."""
    kernel_mode = context.system.kernel_mode(context.image) if context.code.handler else None
    if kernel_mode is None or (fault := kernel_mode.last_fault(context.machine)) is None:
        return ()
    if not kernel_mode.is_in_handler(context.machine):
        return ()
    return context.note(fault, "it was in its handler, after a fault; `eret` would go back to here")


def _explain(context: CrashContext, outcome: Outcome) -> faults.Explanation:
    is_fault = context.machine.signal in (Signal.SIGSEGV, Signal.SIGBUS)
    if outcome.reason is not Reason.CRASH:
        return stops.explain_stop(context, outcome)
    if context.ran_off:
        return jumps.explain_running_off(context)
    if context.pc is None:
        if (
            context.code.is_library(context.true_pc)
            and context.code.is_aligned(context.true_pc)
            and is_fault
        ):
            return faults.explain_fault_after_main(context)
        section = context.image.section_at(context.true_pc)
        if is_fault and section and section.executable and context.code.is_aligned(context.true_pc):
            return [], _fault_without_a_line(context)
        is_wild = is_fault or context.machine.signal == Signal.SIGILL
        return jumps.explain_wild_jump(context) if is_wild else ([], _without_a_frame(outcome))
    return faults.explain_fault(context) if is_fault else traps.explain_trap(context, outcome.cpu)


def _fault_without_a_line(context: CrashContext) -> Diagnostic:
    where, address = context.function(context.true_pc), context.machine.fault_address
    message = f"the program crashed at {where}, using address {address:#x}"
    return Diagnostic("bad-address", message, tip="to see the line, build from its source file")


def _without_a_frame(outcome: Outcome) -> Diagnostic:
    if outcome.reason is Reason.TIME:
        return Diagnostic("timeout", f"the program was stopped after {outcome.limit}")
    if outcome.reason is Reason.OUTPUT:
        return Diagnostic(
            "too-much-output", f"the program was stopped after printing {outcome.limit}"
        )
    return traps.by_signal(outcome.status - KILLED_BY_SIGNAL)
