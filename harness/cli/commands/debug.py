"""`debug`: GDB on a replay or, failing that, on the real process."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from harness import replay
from harness.cli import output
from harness.cli.runs import keep, report_stop, run_from
from harness.diagnostics import Refusal, refuse
from harness.host import forms
from harness.inferior.backends import Backend, choose, require_process
from harness.run.inputs import Inputs
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Reason
from harness.run.setup import Setup
from harness.toolchain import tools

if TYPE_CHECKING:
    from harness.debug.session import DebugSession
    from harness.replay.timeline import Timeline


class _Terminal:
    def write(self, stream: int, text: bytes) -> None:
        file = sys.stderr if stream == sys.stderr.fileno() else sys.stdout
        file.buffer.write(text)
        file.buffer.flush()

    def explain_end(self, timeline: "Timeline") -> None:
        if timeline.problem:
            output.report([timeline.problem])
        elif timeline.ending and timeline.ending.reason is not Reason.EXIT:
            report_stop(timeline.image.executable, timeline.ending)


def debug(arguments: Namespace) -> int:
    tip = f"`{arguments.invoked_as} view` steps forward and backward, and works here"
    if not forms.IS_LINUX:
        raise refuse("missing-tool", forms.needs_linux("debugging with GDB"), tip=tip)
    setup, inputs = run_from(arguments)
    tools.debugger(setup.executable.target).require(tip)
    if arguments.live:
        require_process(setup.executable, "there is no real process")
    elif obstacle := _obstacle(setup, inputs):
        output.say(f"note: {obstacle}; GDB has the real process, and cannot go backward")
    else:
        return _replay(arguments, setup, inputs)
    from harness.debug.gdb.native import debug_live

    if inputs.journal:
        output.say("note: the real process gets the last run's input, but not its random numbers")
        if inputs.given is None and (typed := b"".join(RecordedInputs.of(inputs.journal).input)):
            inputs = inputs._replace(stdin=typed)
    return debug_live(setup, inputs, report_stop)


def _obstacle(setup: Setup, inputs: Inputs) -> str | None:
    """Why the real process would serve better than a replay, if there can be one."""
    if choose(setup.executable) is Backend.EMULATED:
        replay.require()
        return None
    if not replay.is_available():
        return "Unicorn is not installed"
    from harness.debug.replayability import obstacle
    from harness.inferior.timelines import open_timeline

    return obstacle(open_timeline(setup, inputs))


def _replay(arguments: Namespace, setup: Setup, inputs: Inputs) -> int:
    from harness.debug.gdb.replayed import debug_replay
    from harness.debug.rebuild import inputs_to_repeat
    from harness.inferior.timelines import open_timeline

    timeline = open_timeline(setup, inputs)

    def rebuild(session: "DebugSession") -> "Timeline | None":
        nonlocal setup, timeline
        try:
            new = run_from(arguments)[0]
            if new.executable == setup.executable:
                return None
            timeline = open_timeline(new, inputs._replace(earlier=inputs_to_repeat(session)))
        except Refusal as refusal:
            output.report(refusal.diagnostics)
            raise refuse(
                "usage", "The program was not started again. Mend that, and `run`."
            ) from None
        setup = new
        return timeline

    status = debug_replay(setup, timeline, _Terminal(), rebuild, reads_stdin=inputs.given is None)
    timeline.record.commit_files(even_if_repeated=not arguments.again)
    if timeline.position.is_whole:  # a look at the first few lines should not replace the last run
        keep(setup, inputs, timeline.record.journal())
    return status
