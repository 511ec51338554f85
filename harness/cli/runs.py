"""The options of the commands that run a program, and the journal of its last run."""

from argparse import Namespace
from collections.abc import Sequence

from harness.cli import output
from harness.diagnostics import Diagnostic, Refusal, refuse
from harness.explain import explain
from harness.host.terminal import as_typed
from harness.inferior.backends import as_recorded
from harness.run.inputs import Inputs, Stdin
from harness.run.journal import store
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup
from harness.sources import MAX_FILE_SIZE
from harness.toolchain import builder
from harness.toolchain.executable import Executable, Options


def build_from(arguments: Namespace, *, probe: bool = True, needs_entry: bool = True) -> Executable:
    link, include = tuple(arguments.link or ()), tuple(arguments.include or ())
    options = Options(arguments.target, arguments.dialect, arguments.start, link, include)
    path = builder.locate(arguments.program)
    return builder.build(path, options, probe=probe, needs_entry=needs_entry)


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


def run_from(arguments: Namespace) -> tuple[Setup, Inputs]:
    executable = build_from(arguments)
    try:
        executable = executable.with_display(getattr(arguments, "display", None))
    except ValueError as error:
        raise refuse("usage", f"--display {error}") from None
    setup, given = Setup(executable, arguments.cpu), read_input(arguments.stdin)
    stdin = Stdin.INHERITED if given is None else given
    args, settings = tuple(arguments.rest), tuple(arguments.set or ())
    if not arguments.again:
        return setup, Inputs(arguments.seed, stdin, args, settings=settings)
    earlier = store.load(executable)
    before = earlier.conditions
    seed = before.seed if arguments.seed is None else arguments.seed
    args, settings = args or before.args, settings or before.settings
    return as_recorded(setup, earlier), Inputs(
        seed, stdin, args, settings=settings, earlier=earlier
    )


def read_input(path: str | None) -> bytes | None:
    """The file that --stdin names."""
    if path is None:
        return None
    with open(path, "rb") as file:
        content = file.read(MAX_FILE_SIZE + 1)
    if len(content) > MAX_FILE_SIZE:
        raise refuse("too-large", f"{path} is over the limit of 16 MiB for --stdin")
    return as_typed(content)


def keep(setup: Setup, inputs: Inputs, journal: Journal) -> None:
    """Store the program's last run. A run is worth more than its journal, so this never fails."""
    earlier = inputs.journal
    is_repeat = inputs.given is None and earlier and earlier.conditions == journal.conditions
    if earlier and is_repeat and _extent(journal) < _extent(earlier):
        return
    try:
        store.save(setup.executable, journal)
    except (OSError, Refusal):
        if not store.forget(setup.executable):
            message = "this run's journal could not be stored, so --again would repeat an older run"
            output.report([Diagnostic("no-journal", message, severity="note")])


def _extent(journal: Journal) -> tuple[int, bool]:
    return len(journal.answers), journal.status is not None


def report_stop(
    executable: Executable, outcome: Outcome, misuses: Sequence[Diagnostic] = ()
) -> None:
    """All that is to be said after a run. `misuses` are from its memory check."""
    found = explain(executable, outcome, misuses)
    if outcome.reason is Reason.CRASH:  # the build's warnings may explain the crash
        said = {(each.code, each.place) for each in found}
        found += [it for it in executable.warnings if (it.code, it.place) not in said]
    if found:
        output.start_line()
        output.report(found)
