"""From a command line to a status. The one place that turns expected errors into messages."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from harness import __version__
from harness.cli import output
from harness.cli.commands import BUILD_OPTIONS, COMMANDS, Command, Option
from harness.diagnostics import KILLED_BY_SIGNAL, NEVER_STARTED, Refusal, refuse
from harness.text import listing, nearest


def asmlab() -> NoReturn:
    sys.exit(main("asmlab", COMMANDS, sys.argv[1:]))


def main(name: str, commands: Sequence[Command], words: list[str]) -> int:
    gc.freeze()  # collecting Invoke's modules at exit would take as long as a whole game
    _open_closed_streams()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # unwind, so that no child is left behind
            signal.signal(number, lambda received, _: sys.exit(KILLED_BY_SIGNAL + received))
    try:
        status = _dispatch(name, {command.name: command for command in commands}, words)
        sys.stdout.flush()
        return status
    except Refusal as refusal:
        failure = refusal
    except KeyboardInterrupt:
        return KILLED_BY_SIGNAL + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit complains
        return KILLED_BY_SIGNAL + signal.SIGPIPE
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        failure = refuse("bad-file", f"{where}{error.strerror or error}; mend that and try again")
    except ModuleNotFoundError as error:
        failure = refuse("missing-tool", f"Python lacks {error.name}; run `make setup`")
    output.report(failure.diagnostics)
    return NEVER_STARTED


def _open_closed_streams() -> None:
    """Or a file that we open would become the program's input or output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = (
        each or io.TextIOWrapper(io.BytesIO()) for each in (sys.stdout, sys.stderr)
    )


def _dispatch(name: str, commands: dict[str, Command], words: list[str]) -> int:
    first, *rest = words or ["--help"]
    if first in ("--help", "-h", "help") and rest:
        first, rest = rest[0], ["--help"]
    if first in ("--help", "-h", "help", "--list", "-l"):
        print(_overview(name, commands))
    elif first in ("--version", "-V"):
        print(f"asmlab {__version__}")
    elif first in ("--complete", "--print-completion-script"):
        from harness.cli import completion

        print(completion.answer(first, rest, commands))
    elif first not in commands:
        close = nearest(first, commands)
        advice = f"did you mean {close}?" if close else f"`{name} --list` shows them all"
        raise refuse("usage", f"there is no command {first}; {advice}")
    elif (
        rest and rest[0] in commands and not (commands[first].options or commands[rest[0]].options)
    ):
        # Like Invoke, run several in a row, as in `invoke lint test`.
        return _dispatch(name, commands, [first]) or _dispatch(name, commands, rest)
    else:
        return commands[first].handler(parse(name, commands[first], rest))
    return 0


def _overview(name: str, commands: dict[str, Command]) -> str:
    rows = "\n".join(f"  {each.name:<12}{each.summary}" for each in commands.values())
    return (
        f"usage: {name} COMMAND [OPTIONS]\n\n"
        "A workbench for AArch64 and MIPS assembly.\n\n"
        f"commands:\n{rows}\n\n"
        "options:\n"
        "  --version                        Print the version.\n"
        "  --print-completion-script SHELL  Print tab completion for bash, zsh or fish.\n\n"
        f"`{name} COMMAND --help` says more. To begin, try `{name} run game25`."
    )


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ").replace(": needs", " needs")
        message = message.replace("the following arguments are required:", "this needs")
        raise refuse("usage", f"{message}; see `{self.prog} --help`")


def parse(name: str, command: Command, words: list[str]) -> argparse.Namespace:
    ours, rest = words, []
    if "--" in words:
        ours, rest = words[: words.index("--")], words[words.index("--") + 1 :]
    if not ours and command.options:  # `run -- -odd-name.s`
        ours, rest = rest[:1], rest[1:]
    flags = [option.name for option in command.options if not option.is_positional]
    ours = [
        f"./{word}" if word[:1] == "-" and word not in flags and os.path.exists(word) else word
        for word in ours
    ]
    parser = _parser(name, command)
    arguments, unknown = parser.parse_known_args(ours)
    if command.rest and not command.options:  # it has none of its own to confuse them with
        unknown, rest = [], unknown + rest
    for word in unknown:
        if word.startswith("-"):
            close = nearest(word.partition("=")[0], flags)
            parser.error(f"there is no option {word}" + (f" (did you mean {close}?)" * bool(close)))
    if unknown or (rest and not command.rest):
        advice = f" ({command.rest} go after --)" if command.rest else ""
        parser.error(f"did not expect {(unknown + rest)[0]}{advice}")
    arguments.rest, arguments.invoked_as = rest, name
    return arguments


def _parser(name: str, command: Command) -> _Parser:
    needed = [
        each.name.upper() if each.is_positional else f"{each.name} {each.value}"
        for each in command.options
        if each.is_positional or each.required
    ]
    usage = ["%(prog)s", *needed] + ["[OPTIONS]"] * (len(needed) < len(command.options))
    parser = _Parser(
        prog=f"{name} {command.name}",
        usage=" ".join(usage + ["[-- ARGS]"] * bool(command.rest)),
        description=command.summary,
        epilog=f"After --: {command.rest}." if command.rest else None,
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.HelpFormatter(prog, max_help_position=30),
    )
    worked_out = parser.add_argument_group("build options, worked out from the source if left out")
    for option in command.options:
        group = worked_out if option in BUILD_OPTIONS else parser
        group.add_argument(option.name, **_settings(option))
    return parser


def _settings(option: Option) -> dict[str, Any]:
    if option.is_positional:
        return {"help": option.help, "metavar": option.name.upper()}
    if option.is_switch:
        return {"help": option.help, "action": "store_true"}

    def choose(text: str) -> str:
        if text not in option.choices:
            raise argparse.ArgumentTypeError(f"needs {listing(option.choices, 'or')}, not {text!r}")
        return text

    return {
        "help": option.help + (f": {listing(option.choices, 'or')}" if option.choices else ""),
        "metavar": option.value or "NAME",
        "type": choose if option.choices else option.convert,
        "action": "append" if option.repeats else "store",
        "default": option.default,
        "required": option.required,
    }
