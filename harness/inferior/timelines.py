"""The timeline of a run, for the tools that go through one."""

from harness.inferior.backends import is_device_fault, with_devices
from harness.inferior.driver import to_repeat
from harness.replay.timeline import Timeline
from harness.run.console import Console
from harness.run.inputs import Inputs
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.setup import Setup
from harness.toolchain.elf.image import load_image

_LOOKAHEAD = 2_000_000  # instructions within which a computed device address is found in advance


def open_timeline(
    setup: Setup, inputs: Inputs, console: Console | None = None, *, has_devices: bool | None = None
) -> Timeline:
    """Input that is not given, and that no console has, is fed by the caller as the run waits.

    An `earlier` that is a RecordedInputs has the input already. `has_devices` is for a caller that
    can try again after `lacks_devices`. For any other, a trial run decides.
    """
    if has_devices is None:
        has_devices = _soon_lacks_devices(setup, inputs)
    given, has_input = inputs.given, isinstance(inputs.earlier, RecordedInputs)
    if given is not None and inputs.journal:
        inputs = inputs._replace(earlier=to_repeat(setup, inputs))
    timeline = Timeline(with_devices(setup) if has_devices else setup, inputs, world=console)
    if given is not None and not (console or has_input):
        if given:
            timeline.console.feed(given)
        timeline.console.feed(b"")
    return timeline


def lacks_devices(timeline: Timeline) -> bool:
    """Whether it has by now crashed on a device that no line of the program names."""
    ending = timeline.ending
    return ending is not None and is_device_fault(timeline.record.setup.executable, ending)


def _soon_lacks_devices(setup: Setup, inputs: Inputs) -> bool:
    """The trial has no effect outside, and stops where it would have to ask for input."""
    executable = setup.executable
    if executable.needs_replay or executable.system.kernel_mode(load_image(executable)) is None:
        return False
    trial = open_timeline(setup, inputs, has_devices=False)
    trial.interrupted = lambda: trial.position.reached > _LOOKAHEAD
    if trial.run_ahead() is not None or not trial.position.is_whole:
        return False
    trial.now = trial.position.reached
    return lacks_devices(trial)
