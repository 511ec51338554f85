"""Tab completion for `asmlab`, by argcomplete."""

import argparse
from typing import Any

import argcomplete
from argcomplete.completers import ChoicesCompleter, FilesCompleter

from harness.cli.parser import add_options
from harness.cli.table import COMMANDS
from harness.diagnostics import refuse
from harness.resources import GAMES
from harness.text import listing

_SHELLS = ("bash", "zsh", "fish")


def script(words: list[str]) -> str:
    if len(words) != 1 or words[0] not in _SHELLS:
        raise refuse("usage", f"--print-completion-script needs {listing(_SHELLS, 'or')}")
    return str(argcomplete.shellcode(["asmlab"], shell=words[0]))


def answer_shell() -> None:
    """Complete the line that the shell's script has put in the environment, and exit."""
    argcomplete.autocomplete(_parser(), always_complete_options=False)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="asmlab")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers()
    for command in COMMANDS:
        subparser = subparsers.add_parser(command.name, help=command.summary)
        actions: list[Any] = add_options(subparser, command)
        for option, action in zip(command.options, actions, strict=True):
            if option.choices:
                action.completer = ChoicesCompleter(option.choices)
            elif option.name in ("program", "assignment"):
                action.completer = _games_and_files
    return parser


def _games_and_files(prefix: str, **context: Any) -> list[str]:
    return [*GAMES, *FilesCompleter()(prefix, **context)]
