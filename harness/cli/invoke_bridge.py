"""Our commands as Invoke tasks.

Invoke lists and completes them, but its parser cannot give the interface that we promise: it
takes `run --help` for a program's name, loses the quoting after `--`, and answers a bad number
with a traceback. So once Invoke has loaded tasks.py, we parse the rest of the line ourselves.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.parser.argument import Argument
from invoke.parser.parser import Parser
from invoke.program import Program
from invoke.tasks import Task

from harness.cli.commands import Command
from harness.cli.main import main


class _CommandTask(Task[Any]):
    def __init__(self, command: Command) -> None:
        def body(_: Context, **values: str | bool | list[str] | None) -> None:
            if status := main("invoke", [command], [command.name, *self._words(values)]):
                raise Exit(code=status)

        body.__doc__ = command.summary
        super().__init__(body, name=command.name, positional=[])
        self._options = {each.name.lstrip("-").replace("-", "_"): each for each in command.options}

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        return [
            Argument(
                option.name.lstrip("-"),
                attr_name=name if "_" in name else None,
                kind=bool if option.is_switch else list if option.repeats else str,
                positional=option.is_positional,
                help=option.help,
            )
            for name, option in self._options.items()
        ]

    def _words(self, values: dict[str, str | bool | list[str] | None]) -> list[str]:
        """The command line for a task that is called from Python."""
        words = []
        for name, value in values.items():
            option = self._options[name]
            for each in value if isinstance(value, list) else [value]:
                if each is not None and each is not False:
                    words += [] if option.is_positional else [option.name]
                    words += [] if option.is_switch else [str(each)]
        return words


def collection(commands: Sequence[Command]) -> Collection:
    return Collection(*map(_CommandTask, commands))


def take_over(commands: Sequence[Command]) -> None:
    """If `invoke` was asked to run a task or explain one, do that and exit."""
    script = Path(sys.argv[0])
    if "invoke" not in (script.name, script.parent.name) and script.name != "inv":
        return
    words = sys.argv[1:]
    core = Parser(initial=Program().initial_context, ignore_unknown=True).parse_argv(words)
    if core.unparsed:
        end = words.index("--") if "--" in words else len(words)
        sys.exit(main("invoke", commands, core.unparsed + words[end:]))
    if isinstance(task := core[0].args["help"].value, str):
        sys.exit(main("invoke", commands, [task, "--help"]))
    if not words:
        sys.exit(main("invoke", commands, ["--help"]))
