"""The kinds of Invoke task that tasks.py is made of."""

import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from invoke import Argument, Context, Exit, Task

from harness.cli.main import guarded
from harness.cli.parser import parse
from harness.cli.table import Command
from harness.text import printable


class OwnTask(Task[Any]):
    """A task that gets its words as they were typed (see parsing.py)."""

    def __deepcopy__(self, memo: object) -> "OwnTask":
        """Invoke copies every task as it starts, which a cached run has no time for."""
        return self


class CommandTask(OwnTask):
    """A command of `asmlab`.

    From Python it takes its options by name: `run(c, "game25", seed=7, rest=["an argument"])`.
    From a command line it takes the `words` that followed its name.
    """

    def __init__(self, command: Command) -> None:
        def body(c: Context, *positionals: Any, words: Sequence[str] = (), **options: Any) -> None:
            line = [*map(str, positionals), *words, *_as_words(command, options)]
            exit_on_failure(lambda: _perform(c, command, line))

        body.__doc__ = command.summary
        super().__init__(body, name=command.name, positional=[])
        self.command = command

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        """Invoke needs these only for tab completion, and is slow to copy them."""
        return self.flags() if "--complete" in sys.argv else []

    def flags(self) -> list[Argument]:
        return [
            Argument(option.name.lstrip("-"), kind=bool if option.is_switch else str)
            for option in self.command.options
            if not option.is_positional
        ]


class PassThroughTask(OwnTask):
    """A task whose `words` parameter gets the rest of the command line, as in `test -k NAME`.

    A task's name straight after its own starts that task instead. With `takes_command_names`,
    that holds only for a task without positional arguments, so `bench check` names a group.
    """

    def __init__(self, *args: Any, takes_command_names: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.takes_command_names = takes_command_names

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        return []


def execute(c: Context, words: Sequence[str], folder: Path) -> None:
    """Like `c.run`, but with no shell, and with the terminal itself as the program's streams."""

    def action() -> int:
        if c.config.run.dry or c.config.run.echo:
            print(printable(shlex.join(words)), flush=True)
        if c.config.run.dry:
            return 0
        return subprocess.run(words, cwd=folder, check=False).returncode

    exit_on_failure(action)


def exit_on_failure(action: Callable[[], int]) -> None:
    """A status other than 0 becomes Invoke's, and no later task runs."""
    if status := guarded(action):
        raise Exit(code=status)


def _perform(c: Context, command: Command, words: list[str]) -> int:
    arguments = parse("invoke", command, words)
    if c.config.run.dry:
        line = shlex.join(["asmlab", command.name, *words])
        print(f"Would run `{printable(line)}`: {command.summary}")
        return 0
    return command.perform(arguments)


def _as_words(command: Command, values: dict[str, Any]) -> list[str]:
    """The command line that means the same as these keyword arguments."""
    if unknown := values.keys() - {"rest", *(option.keyword for option in command.options)}:
        raise TypeError(f"{command.name} has no option {min(unknown)}")
    words = []
    for option in command.options:
        given = values.get(option.keyword)
        if given is None or given is False:
            continue
        if option.is_positional:
            words.append(str(given))
        elif option.is_switch:
            words.append(option.name)
        elif isinstance(given, list | tuple):
            words += [f"{option.name}={each}" for each in given]
        else:
            words.append(f"{option.name}={given}")
    if rest := values.get("rest"):
        words += ["--", *map(str, rest)]
    return words
