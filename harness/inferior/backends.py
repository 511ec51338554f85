"""The choice between a real process and the engine. Each is imported only once it is chosen."""

import contextlib
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from harness import replay
from harness.arch.signals import Signal
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Refusal
from harness.host import forms
from harness.run.inputs import Inputs, Stdin
from harness.run.journal.journal import Journal, Recording
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup
from harness.toolchain import tools
from harness.toolchain.executable import Executable

if TYPE_CHECKING:
    from harness.inferior.protocol import GameInferior, Inferior
    from harness.run.journal.recorded_inputs import RepeatListener


class Backend(Enum):
    NATIVE = auto()  # a process with the probe, on the CPU itself or under QEMU
    EMULATED = auto()  # the replay engine


def usual_backend(target: Target) -> Backend:
    """For a program that needs no devices. With neither QEMU nor our tools, we ask for QEMU."""
    if not forms.IS_LINUX:
        return Backend.EMULATED
    has_process = target.runs_natively or tools.qemu(target).find() or _runs_directly(target)
    return Backend.NATIVE if has_process or not tools.has_bundled_tools() else Backend.EMULATED


def _runs_directly(target: Target) -> bool:
    from harness.toolchain.trial import runs_directly  # a cached run seldom needs it

    return runs_directly(target)


def choose(executable: Executable) -> Backend:
    return Backend.EMULATED if executable.needs_replay else usual_backend(executable.target)


def start(
    setup: Setup, inputs: Inputs, backend: Backend | None = None, *, will_restart: bool = False
) -> "Inferior":
    """`will_restart` makes the start slower and each restart much quicker."""
    if backend is None and (setup.counted_limit or _picture_needs_engine(setup.executable)):
        backend = Backend.EMULATED
    if (backend or choose(setup.executable)) is Backend.NATIVE:
        from harness.run.native.inferior import NativeInferior

        return NativeInferior(setup, inputs, will_restart=will_restart)
    replay.require()
    from harness.inferior.emulated import EmulatedInferior

    return EmulatedInferior(setup, inputs)


def start_game(setup: Setup, inputs: Inputs) -> "GameInferior":
    replay.require()
    from harness.inferior.emulated import EmulatedInferior

    inputs = inputs._replace(stdin=Stdin.PIPE, sleeps=False, pauses_at_frames=True)
    return EmulatedInferior(with_devices(setup), inputs)


@contextlib.contextmanager
def run_in_foreground(
    setup: Setup,
    inputs: Inputs,
    timeout: float | None,
    keep: Callable[[Journal], None],
    listener: "RepeatListener | None" = None,
) -> Iterator[Outcome]:
    """Run to the end on our own streams. Inside the block, the program can be examined.

    The outcome always has a recording. `keep` gets the journal even if the engine gives up.
    """
    if choose(setup.executable) is Backend.EMULATED:
        replay.require()
        from harness.inferior.foreground import run_on_engine

        yield run_on_engine(setup, inputs, timeout, keep)
        return
    from harness.run.native.foreground import run_as_process

    with run_as_process(setup, inputs, timeout, listener) as (outcome, journal):
        keep(journal)
        continued = None
        if is_device_fault(setup.executable, outcome) and replay.is_available():
            from harness.inferior.foreground import take_over

            continued = take_over(
                with_devices(setup), inputs, timeout, keep, Recording(setup, journal)
            )
        yield continued or outcome


def is_device_fault(executable: Executable, outcome: Outcome) -> bool:
    """Whether a program has crashed on the address of a device that it was not given."""
    machine = outcome.machine
    if outcome.reason is not Reason.CRASH or machine is None or executable.needs_replay:
        return False
    is_fault = machine.signal in (Signal.SIGSEGV, Signal.SIGBUS)
    return is_fault and executable.system.is_device_access(machine)


def with_devices(setup: Setup) -> Setup:
    return setup._replace(executable=setup.executable.with_devices())


def for_picture(setup: Setup) -> Setup:
    """For a run in the foreground whose display will be looked at."""
    return with_devices(setup) if _picture_needs_engine(setup.executable) else setup


def _picture_needs_engine(executable: Executable) -> bool:
    from harness.run.screen import covers_data

    return covers_data(executable) and replay.is_available()


def as_recorded(setup: Setup, journal: Journal) -> Setup:
    """With the CPU and the devices of an earlier run, unless it names a CPU itself."""
    setup = setup._replace(cpu=setup.cpu or journal.conditions.cpu)
    return setup if journal.keys is None else with_devices(setup)


def require_process(executable: Executable, consequence: str) -> None:
    """Refuse a program that Linux cannot run."""
    if executable.needs_replay:
        message = f"Linux cannot give this program MARS's kernel mode or devices, so {consequence}"
        tip = "`run`, `view`, `trace` and `debug` run it on an emulated machine that has them"
        raise Refusal(Diagnostic("needs-replay", message, executable.replay_cause, tip=tip))


def require_cpu(target: Target, cpu: str) -> None:
    """Refuse a CPU that QEMU lacks. The engine refuses its own as it starts."""
    if usual_backend(target) is Backend.NATIVE:
        from harness.run.native import qemu

        qemu.command(target, cpu)


def qemu_fault(target: Target) -> str | None:
    """Why the QEMU that would run a target's programs cannot be trusted, if it cannot."""
    if _runs_directly(target) or usual_backend(target) is Backend.EMULATED:
        return None
    from harness.run.native import qemu

    return qemu.fault(target)
