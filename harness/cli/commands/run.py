"""The command `run`."""

import functools
import shlex
import sys
from argparse import Namespace

from harness import replay
from harness.cli import output
from harness.cli.runs import command_for, keep, report_stop, run_from
from harness.diagnostics import NEVER_STARTED
from harness.inferior.backends import run_in_foreground
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup
from harness.text import one_line

_LONGEST_COMMAND = 2000


def run(arguments: Namespace) -> int:
    setup, inputs = run_from(arguments)
    if arguments.screenshot is not None:
        from harness.cli import screenshot

        executable = screenshot.prepare(setup.executable, arguments.screenshot)
        setup = setup._replace(executable=executable)
    elif setup.executable.display and sys.stderr.isatty():
        output.say(f"This program draws. To see its display: {_view_command(arguments)}")
    if arguments.check:
        replay.require()
    notes = None
    if inputs.journal:
        from harness.cli.repeat import RepeatNotes

        notes = RepeatNotes(setup.executable, inputs.journal)
    store = functools.partial(keep, setup, inputs)
    with run_in_foreground(setup, inputs, arguments.timeout, store, notes) as outcome:
        assert outcome.recording is not None
        setup, journal = outcome.recording()
        if arguments.screenshot is not None:
            screenshot.save(setup.executable, outcome, arguments.screenshot)
        if outcome.reason is not Reason.EXIT:
            report_stop(setup.executable, outcome)
    verdict = _check_memory(setup, journal, outcome) if arguments.check else 0
    if outcome.reason is Reason.CRASH and replay.is_available():
        output.say(f"to see the crash, and go back from it: {_view_command(arguments, '--again')}")
    return outcome.status or verdict


def _check_memory(setup: Setup, journal: Journal, outcome: Outcome) -> int:
    """The status is 0 only if the whole run has been checked, and has no error."""
    from harness.cli.memory import check_run
    from harness.memory.recorded import INCOMPLETE

    found = check_run(setup, journal, outcome)
    if found and sys.stdout.isatty() and sys.stderr.isatty():
        output.say("")  # the program may have ended in the middle of a line
    output.report(found)
    if any(each.severity == "error" for each in found):
        return 1
    return NEVER_STARTED if any(each.code == INCOMPLETE for each in found) else 0


def _view_command(arguments: Namespace, *options: str) -> str:
    return one_line(shlex.join([*command_for("view", arguments), *options]), _LONGEST_COMMAND)
