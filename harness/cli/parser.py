"""From the words after a command's name to its arguments, by argparse."""

import argparse
import os
from typing import Any, NoReturn

from harness.cli.table import BUILD_OPTIONS, Command, Option
from harness.diagnostics import refuse
from harness.text import listing, nearest

HELP_FLAGS = ("--help", "-h")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ").replace(": needs", " needs")
        message = message.replace("the following arguments are required:", "this needs")
        raise refuse("usage", f"{message}; see `{self.prog} --help`")


def parse(launcher: str, command: Command, words: list[str]) -> argparse.Namespace:
    """`launcher` is what the user typed first: asmlab or invoke."""
    own, rest = split_at_dashes(words)
    if not own and command.options:  # `run -- -odd-name.s`
        own, rest = rest[:1], rest[1:]
    flags = [option.name for option in command.options if not option.is_positional]
    parser = _parser(launcher, command)
    arguments, unknown = parser.parse_known_args([_mark_file(word, flags) for word in own])
    for word in unknown:
        if word.startswith("-"):
            close = nearest(word.partition("=")[0], flags)
            advice = f" (did you mean {close}?)" if close else ""
            parser.error(f"there is no option {word}{advice}")
    if unknown or (rest and not command.rest):
        advice = f" ({command.rest} go after --)" if command.rest else ""
        parser.error(f"did not expect {(unknown + rest)[0]}{advice}")
    arguments.rest, arguments.invoked_as = rest, launcher
    return arguments


def split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """The words before the first `--`, and those after it."""
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1 :]


def _mark_file(word: str, flags: list[str]) -> str:
    """Keep a file whose name starts with a dash from being read as an option."""
    is_file = word.startswith("-") and word not in flags and os.path.exists(word)
    return f"./{word}" if is_file else word


def _parser(launcher: str, command: Command) -> _Parser:
    parser = _Parser(
        prog=f"{launcher} {command.name}",
        usage=_usage(command),
        description=command.summary,
        epilog=f"After --: {command.rest}." if command.rest else None,
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.HelpFormatter(prog, max_help_position=30),
    )
    add_options(parser, command)
    return parser


def _usage(command: Command) -> str:
    required = [
        option.name.upper() if option.is_positional else f"{option.name} {option.value}"
        for option in command.options
        if option.is_positional or option.required
    ]
    words = ["%(prog)s", *required]
    if len(required) < len(command.options):
        words.append("[OPTIONS]")
    if command.rest:
        words.append("[-- ARGS]")
    return " ".join(words)


def add_options(parser: argparse.ArgumentParser, command: Command) -> list[argparse.Action]:
    building = parser.add_argument_group("build options, worked out from the source if left out")
    actions = []
    for option in command.options:
        group = building if option in BUILD_OPTIONS else parser
        actions.append(group.add_argument(option.name, **_settings(option)))
    return actions


def _settings(option: Option) -> dict[str, Any]:
    if option.is_positional:
        return {"help": option.help, "metavar": option.name.upper()}
    if option.is_switch:
        return {"help": option.help, "action": "store_true"}

    def choose(text: str) -> str:
        if text.lower() not in option.choices:
            raise argparse.ArgumentTypeError(f"needs {listing(option.choices, 'or')}, not {text!r}")
        return text.lower()

    return {
        "help": option.help + (f": {listing(option.choices, 'or')}" if option.choices else ""),
        "metavar": option.value or "NAME",
        "type": choose if option.choices else option.convert,
        "action": "append" if option.repeats else "store",
        "default": option.default,
        "required": option.required,
    }
