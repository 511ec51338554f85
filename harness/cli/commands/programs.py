"""The commands that build and run one program."""

import functools
import os
import shlex
import sys
from argparse import Namespace
from pathlib import Path

from harness import replay
from harness.cli import output
from harness.cli.runs import (
    build_from,
    command_for,
    keep,
    run_from,
)
from harness.diagnostics import NEVER_STARTED, refuse, shorten
from harness.explain import explain
from harness.inferior.backends import require_process, run_in_foreground
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup
from harness.text import one_line
from harness.toolchain import cache
from harness.toolchain.executable import Executable

_ELF_TYPE = slice(16, 18)  # where the header keeps e_type
# ET_EXEC in either byte order, and ET_DYN, which a position-independent executable has.
_EXECUTABLE_TYPES = (b"\x02\x00", b"\x00\x02", b"\x03\x00")
_MIB = 2**20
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


def report_stop(executable: Executable, outcome: Outcome) -> None:
    if sys.stdout.isatty() and sys.stderr.isatty():
        output.say("")  # the program may have stopped in the middle of a line
    explanation = explain(executable, outcome)
    output.report(explanation)
    if outcome.reason is Reason.CRASH:  # the build's warnings may explain the crash
        said = {(each.code, each.place) for each in explanation}
        output.report(it for it in executable.warnings if (it.code, it.place) not in said)


def _view_command(arguments: Namespace, *options: str) -> str:
    return one_line(shlex.join([*command_for("view", arguments), *options]), _LONGEST_COMMAND)


def build(arguments: Namespace) -> int:
    executable = build_from(arguments, probe=False)
    require_process(executable, "it has no executable of its own")
    output.report(executable.warnings)
    path = executable.path
    if arguments.output is not None:
        from harness.files import write_whole

        path = Path(os.path.abspath(arguments.output))
        if path.is_dir() or arguments.output.endswith("/"):
            path /= executable.path.stem
        if os.path.lexists(path) and not _is_replaceable(path):
            message = f"{shorten(str(path))} exists and is not an executable; choose another name"
            raise refuse("would-overwrite", message)
        write_whole(path, executable.path.read_bytes(), 0o777)
    sys.stdout.buffer.write(os.fsencode(path) + b"\n")
    return 0


def _is_replaceable(path: Path) -> bool:
    """An earlier build, or an empty file such as `mktemp` makes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(_ELF_TYPE.stop)
    return not header or (header.startswith(b"\x7fELF") and header[_ELF_TYPE] in _EXECUTABLE_TYPES)


def clean(_: Namespace) -> int:
    output.say(f"Emptied {cache.cache_folder()} ({cache.empty() / _MIB:.1f} MiB).")
    return 0
