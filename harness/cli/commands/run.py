"""The command `run`."""

import functools
import sys
from argparse import Namespace

from harness import replay
from harness.cli import output
from harness.cli.runs import command_for, keep, report_stop, run_from
from harness.diagnostics import NEVER_STARTED, Diagnostic
from harness.host.process import command_line
from harness.inferior.backends import for_picture, run_in_foreground
from harness.run.journal.store import forget
from harness.run.outcome import Reason
from harness.text import one_line

_LONGEST_COMMAND = 2000


def run(arguments: Namespace) -> int:
    setup, inputs = run_from(arguments)
    if arguments.screenshot is not None:
        from harness.cli import screenshot

        executable = screenshot.prepare(setup.executable, arguments.screenshot)
        setup = for_picture(setup._replace(executable=executable))
    elif setup.executable.display and sys.stderr.isatty():
        output.say(f"This program draws. To see its display: {_view_command(arguments)}")
    if arguments.check:
        replay.require()
    notes = None
    if inputs.journal:
        from harness.cli.repeat import RepeatNotes

        notes = RepeatNotes(setup.executable, inputs.journal)
    else:  # a run that is killed stores nothing, and must not be taken for the one before
        forget(setup.executable)
    store = functools.partial(keep, setup, inputs)
    with run_in_foreground(setup, inputs, arguments.timeout, store, notes) as outcome:
        assert outcome.recording is not None
        setup, journal = outcome.recording()
        if arguments.screenshot is not None:
            screenshot.save(setup.executable, outcome, arguments.screenshot)
        misuses = []
        if arguments.check:
            from harness.cli.memory import check_run

            misuses = check_run(setup, journal, outcome)
        report_stop(setup.executable, outcome, misuses)
    if outcome.reason is Reason.CRASH and replay.is_available():
        output.say(f"to see the crash, and go back from it: {_view_command(arguments, '--again')}")
    return outcome.status or (_verdict(misuses) if misuses else 0)


def _verdict(misuses: list[Diagnostic]) -> int:
    """The status is 0 only if the whole run has been checked, and has no error."""
    from harness.memory.recorded import INCOMPLETE

    if any(each.severity == "error" for each in misuses):
        return 1
    return NEVER_STARTED if any(each.code == INCOMPLETE for each in misuses) else 0


def _view_command(arguments: Namespace, *options: str) -> str:
    return one_line(command_line([*command_for("view", arguments), *options]), _LONGEST_COMMAND)
