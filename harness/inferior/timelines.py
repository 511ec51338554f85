"""The timeline of a run, for the tools that go through one."""

from harness.inferior.backends import is_device_fault, with_devices
from harness.inferior.driver import to_repeat
from harness.replay.timeline import Timeline
from harness.run.console import Console
from harness.run.inputs import Inputs
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.setup import Setup


def open_timeline(
    setup: Setup, inputs: Inputs, console: Console | None = None, *, has_devices: bool = False
) -> Timeline:
    """Input that is not given, and that no console has, is fed by the caller as the run waits.

    An `earlier` that is a RecordedInputs has the input already. `has_devices` is for a second
    try, after `lacks_devices`.
    """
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
