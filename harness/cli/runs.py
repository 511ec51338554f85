"""What the commands that run a program share: its options, and the journal of its last run."""

import contextlib
from argparse import Namespace
from typing import NamedTuple

from harness.diagnostics import Diagnostic, Refusal, refuse
from harness.run.journal import store
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome
from harness.run.setup import Setup
from harness.toolchain import builder
from harness.toolchain.dependencies import MAX_FILE_SIZE
from harness.toolchain.executable import Executable, Options


class Request(NamedTuple):
    """`earlier` is the run to repeat, and `stdin` takes the place of standard input."""

    setup: Setup
    earlier: Journal | None
    stdin: bytes | None


class Finished(NamedTuple):
    setup: Setup
    outcome: Outcome
    journal: Journal


def build_from(arguments: Namespace, *, probe: bool = True, needs_entry: bool = True) -> Executable:
    link, include = tuple(arguments.link or ()), tuple(arguments.include or ())
    options = Options(arguments.target, arguments.dialect, arguments.start, link, include)
    path = builder.locate(arguments.program)
    return builder.build(path, options, probe=probe, needs_entry=needs_entry)


def refuse_without_replay(executable: Executable, consequence: str) -> Refusal:
    message = f"Linux cannot give this program MARS's kernel mode or devices, so {consequence}"
    tip = "`run`, `view`, `trace` and `debug` run it on an emulated machine that has them"
    return Refusal(Diagnostic("needs-replay", message, executable.replay_cause, tip=tip))


def command_for(name: str, arguments: Namespace) -> list[str]:
    """The words of another command on the same program, built in the same way."""
    words = [arguments.invoked_as, name, arguments.program]
    for option in ("target", "dialect", "start", "display"):
        if value := getattr(arguments, option, None):
            words += [f"--{option}", value]
    for option in ("link", "include"):
        for path in getattr(arguments, option) or ():
            words += [f"--{option}", path]
    return words


def request_from(arguments: Namespace) -> Request:
    executable, settings = build_from(arguments), tuple(arguments.set or ())
    try:
        executable = executable.with_display(getattr(arguments, "display", None))
    except ValueError as error:
        raise refuse("usage", f"--display {error}") from None
    setup = Setup(executable, arguments.rest, arguments.seed, arguments.cpu, settings=settings)
    earlier = store.load(executable) if arguments.again else None
    if earlier:
        before = earlier.conditions
        setup = setup._replace(
            executable=executable if earlier.keys is None else executable.with_devices(),
            args=setup.args or before.args,
            seed=before.seed if setup.seed is None else setup.seed,
            cpu=setup.cpu or before.cpu,
            settings=setup.settings or before.settings,
        )
    return Request(setup, earlier, read_input(arguments.stdin))


def read_input(path: str | None) -> bytes | None:
    """The file that --stdin names."""
    if path is None:
        return None
    with open(path, "rb") as file:
        content = file.read(MAX_FILE_SIZE + 1)
    if len(content) > MAX_FILE_SIZE:
        raise refuse("too-large", f"{path} is over the limit of 16 MiB for --stdin")
    return content


def keep(request: Request, journal: Journal) -> None:
    """Store the program's last run. A run is worth more than its journal, so this never fails."""
    earlier = request.earlier
    is_repeat = request.stdin is None and earlier and earlier.conditions == journal.conditions
    if earlier and is_repeat and _extent(journal) < _extent(earlier):
        return
    with contextlib.suppress(OSError, Refusal):
        store.save(request.setup.executable, journal)


def _extent(journal: Journal) -> tuple[int, bool]:
    return len(journal.answers), journal.status is not None
