"""From a command line to a status. The one place that turns expected errors into messages."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import NoReturn

from harness import __version__
from harness.arch.signals import Signal
from harness.cli import output
from harness.cli.parser import HELP_FLAGS, parse
from harness.cli.table import COMMANDS
from harness.diagnostics import KILLED_BY_SIGNAL, NEVER_STARTED, Refusal, refuse
from harness.files import DISK_FULL, disk_full
from harness.host import terminal
from harness.host.signals import TERMINATIONS, keep_interrupts
from harness.text import nearest
from harness.toolchain import bundle

_STANDARD_ERROR = 2


def asmlab() -> NoReturn:
    sys.exit(guarded(lambda: _dispatch(sys.argv[1:])))


def guarded(action: Callable[[], int]) -> int:
    """The action's status, or that of the expected error or the signal that ended it."""
    gc.freeze()  # collecting Invoke's modules at exit would take as long as a whole game
    _open_closed_streams()
    bundle.first_use_listeners.add(_announce_first_use)
    terminal.prepare_streams()
    keep_interrupts()
    for number in TERMINATIONS:
        if signal.getsignal(number) == signal.SIG_DFL:  # unwind, so that no child is left behind
            signal.signal(number, lambda received, _: sys.exit(KILLED_BY_SIGNAL + received))
    try:
        sys.stdout.flush()  # what an earlier task printed comes before what a child prints
        status = action()
        sys.stdout.flush()
        return status
    except Refusal as refusal:
        failure = refusal
    except KeyboardInterrupt:
        return KILLED_BY_SIGNAL + Signal.SIGINT
    except OSError as error:
        if terminal.is_broken_pipe(error):
            # Python flushes standard output as it exits, and would report the closed pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return KILLED_BY_SIGNAL + Signal.SIGPIPE
        where = f"{error.filename}: " if error.filename else ""
        failure = refuse("bad-file", f"{where}{error.strerror or error}; mend that and try again")
        if error.errno in DISK_FULL:
            failure = disk_full(error.filename)
    except ModuleNotFoundError as error:
        failure = refuse("missing-tool", f"Python lacks {error.name}; run `make setup`")
    output.report(failure.diagnostics)
    return NEVER_STARTED


def _announce_first_use(tool: str) -> None:
    output.say(f"asmlab: preparing {tool} for this computer, which is done only once")


def _open_closed_streams() -> None:
    """Point closed standard streams at /dev/null, so that no file of ours takes their place."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STANDARD_ERROR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = (
        each or io.TextIOWrapper(io.BytesIO()) for each in (sys.stdout, sys.stderr)
    )


def _dispatch(words: list[str]) -> int:
    commands = {command.name: command for command in COMMANDS}
    if "_ARGCOMPLETE" in os.environ:  # the completion script is asking
        from harness.cli import completion

        completion.answer_shell()
    first, *rest = words or ["--help"]
    if first in (*HELP_FLAGS, "help") and rest:
        first, rest = rest[0], ["--help"]
    if first in (*HELP_FLAGS, "help", "--list", "-l"):
        print(overview("asmlab", {each.name: each.summary for each in COMMANDS}))
    elif first in ("--version", "-V"):
        print(f"asmlab {__version__}")
    elif first == "--print-completion-script":
        from harness.cli import completion

        print(completion.script(rest))
    elif first not in commands:
        raise no_such_command("asmlab", first, commands)
    elif rest and rest[0] in commands and not commands[first].options:
        # A command that takes nothing can be followed by another, as in `asmlab clean doctor`.
        return _dispatch([first]) or _dispatch(rest)
    else:
        return commands[first].perform(parse("asmlab", commands[first], rest))
    return 0


def no_such_command(launcher: str, word: str, names: Iterable[str]) -> Refusal:
    close = nearest(word, names)
    advice = f"did you mean {close}?" if close else f"`{launcher} --list` shows them all"
    return refuse("usage", f"there is no command {word}; {advice}")


def overview(launcher: str, summaries: Mapping[str, str]) -> str:
    rows = "\n".join(f"  {name:<11} {summary}" for name, summary in summaries.items())
    return (
        f"usage: {launcher} COMMAND [OPTIONS]\n\n"
        "A workbench for AArch64, 32-bit ARM and MIPS assembly.\n\n"
        f"commands:\n{rows}\n\n"
        "options:\n"
        "  --version                        Print the version.\n"
        "  --print-completion-script SHELL  Print tab completion for bash, zsh or fish.\n\n"
        f"`{launcher} COMMAND --help` says more. To begin, try `{launcher} run game25`."
    )
