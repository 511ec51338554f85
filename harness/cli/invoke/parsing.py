"""Mends the step in which Invoke reads each task's arguments.

Invoke takes `run --help` for a program's name, loses the quoting after `--`, answers a bad number
with a traceback, and has no way to say `test -k NAME`. So the words that follow one of our tasks
are set aside, and handed to that task as they were typed. Invoke parses all the others, and it
orders and runs the tasks. It has no hook for this step, so `Program.parse_tasks` is wrapped.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from invoke import Collection, Exit, ParseError, ParserContext, Program, Task
from invoke.util import helpline

from harness.cli.invoke.tasks import CommandTask, OwnTask, PassThroughTask, exit_on_failure
from harness.cli.main import no_such_command, overview
from harness.cli.parser import HELP_FLAGS, parse, split_at_dashes
from harness.diagnostics import refuse

_invoke_parse_tasks = Program.parse_tasks

# Invoke's own switches, which it also accepts after the name of a task.
_CORE_SWITCHES = ("--dry", "-R", "--echo", "-e", "--no-dedupe")


class _Step(NamedTuple):
    """One task on the command line, with the words that belong to it."""

    name: str
    task: Task[Any]
    words: list[str]


def mend_parsing(module_globals: Mapping[str, object]) -> None:
    def parse_tasks(self: Program) -> None:
        exit_on_failure(lambda: _parse_tasks(self, _all_tasks(self.collection, module_globals)))

    Program.parse_tasks = parse_tasks  # type: ignore[method-assign]


def _all_tasks(
    collection: Collection, module_globals: Mapping[str, object]
) -> dict[str, Task[Any]]:
    """By name and alias. Once a module has a `namespace`, Invoke overlooks any `@task` that was
    not added to it, so those are added here.
    """
    tasks = {}
    for name, aliases in collection.task_names.items():
        tasks.update(dict.fromkeys((name, *aliases), collection[name]))
    known = list(tasks.values())
    loose = [it for it in module_globals.values() if isinstance(it, Task) and it not in known]
    for each in loose:
        collection.add_task(each)
    return _all_tasks(collection, {}) if loose else tasks


def _parse_tasks(program: Program, tasks: dict[str, Task[Any]]) -> int:
    steps = _split(_words_to_parse(program, tasks), tasks)
    if "--" in program.argv and steps:
        receiver = next((step for step in reversed(steps) if _takes_rest(step.task)), steps[-1])
        if _is_ours(receiver.task):
            receiver.words.extend(program.argv[program.argv.index("--") :])

    program.core.unparsed = []
    keywords = []
    for step in steps:
        program.core.unparsed.append(step.name)
        if _is_ours(step.task):
            words = _leave_core_flags(program, step)
            keywords.append({"words": words} if words else {})
            if isinstance(step.task, CommandTask) and len(steps) > 1:
                parse("invoke", step.task.command, words)  # refuse before any task has run
        else:
            program.core.unparsed += step.words
    our_names = [step.name for step in steps if _is_ours(step.task)]
    if our_names and program.core.unparsed == our_names:
        # Nothing is left to parse, and making Invoke's parser would take as long as a game.
        program.tasks = [ParserContext(name) for name in our_names]  # type: ignore[assignment]
    else:
        try:
            _invoke_parse_tasks(program)
        except (ParseError, ValueError) as error:
            raise refuse("usage", f"{error} (see `invoke --help TASK`)") from None
    for index, context in enumerate(program.tasks):
        if _is_ours(tasks[str(context.name)]):  # Invoke's executor also takes such pairs
            program.tasks[index] = (context.name, keywords.pop(0))  # type: ignore[call-overload]
    return 0


def _words_to_parse(program: Program, tasks: dict[str, Task[Any]]) -> list[str]:
    """The words after Invoke's own flags, with each way to ask for help made `TASK --help`."""
    words, topic = program.core.unparsed, program.args.help.value
    if len(program.argv) == 1 and not program.collection.default:
        words = ["help"]
    if words[:1] == ["help"] and "help" not in tasks:
        if len(words) == 1:
            summaries = {name: helpline(task) or "" for name, task in tasks.items()}
            print(overview("invoke", summaries), flush=True)
            raise Exit
        topic = words[1]
    if not isinstance(topic, str):
        return words
    if topic not in tasks:
        raise no_such_command("invoke", topic, tasks)
    if isinstance(tasks[topic], CommandTask):
        program.args.help.set_value(False, cast=False)
        return [topic, "--help"]
    program.args.help.value = topic
    return []


def _split(words: list[str], tasks: dict[str, Task[Any]]) -> list[_Step]:
    steps = []
    while words:
        name, *following = words
        if name not in tasks:
            raise no_such_command("invoke", name, tasks)
        length = _count_own_words(tasks[name], following, tasks)
        steps.append(_Step(name, tasks[name], following[:length]))
        words = following[length:]
    return steps


def _count_own_words(task: Task[Any], words: list[str], tasks: dict[str, Task[Any]]) -> int:
    """A task's words end at the first name of a task that is not the value of an argument."""
    if isinstance(task, PassThroughTask):
        following = tasks.get(words[0]) if words else None
        if following is None or (task.takes_command_names and _count_positionals(following)):
            return len(words)
        return 0
    if isinstance(task, CommandTask):
        context = ParserContext(args=task.flags())
    else:
        context = ParserContext(args=task.get_arguments(ignore_unknown_help=True))
    positionals_left = _count_positionals(task)
    remaining = enumerate(words)
    for index, word in remaining:
        flag, has_value, _ = word.partition("=")
        if flag in context.flags:
            argument = context.flags[flag]
            if argument.positional:
                positionals_left -= 1
            if argument.takes_value and not (has_value or argument.optional):
                next(remaining, None)
        elif _is_core_switch(word) or word in context.inverse_flags:
            continue
        elif positionals_left > 0:
            positionals_left -= 1
        elif word in tasks:
            return index
    return len(words)


def _leave_core_flags(program: Program, step: _Step) -> list[str]:
    """Give Invoke the flags that are meant for it, and return the task's own words."""
    words, rest = split_at_dashes(step.words)
    if isinstance(step.task, CommandTask):
        program.core.unparsed += [word for word in words if _is_core_switch(word)]
        own = [word for word in words if not _is_core_switch(word)]
        return [*own, "--", *rest] if rest else own
    if any(word in HELP_FLAGS for word in words):
        program.core.unparsed.append("--help")
    if words[:1] == ["--dry"]:  # any later flag may be meant for the program that the task starts
        program.core.unparsed.append(words.pop(0))
    return words + rest


def _is_core_switch(word: str) -> bool:
    return word in _CORE_SWITCHES and not os.path.exists(word)


def _count_positionals(task: Task[Any]) -> int:
    if isinstance(task, CommandTask):
        return sum(option.is_positional for option in task.command.options)
    return len(list(task.positional))


def _is_ours(task: Task[Any]) -> bool:
    return isinstance(task, OwnTask)


def _takes_rest(task: Task[Any]) -> bool:
    if isinstance(task, CommandTask):
        return bool(task.command.rest)
    return isinstance(task, PassThroughTask)
