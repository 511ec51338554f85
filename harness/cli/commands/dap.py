"""`dap`: the debug adapter, for an editor."""

import os
from argparse import Namespace
from typing import TYPE_CHECKING

from harness import replay
from harness.cli.parser import parse
from harness.cli.runs import keep, run_from
from harness.cli.table import BUILD_OPTIONS, PROGRAM, RUN_OPTIONS, Command
from harness.debug.dap.wire import EditorLink, field
from harness.host.streams import Json, take_standard_streams
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline

_LAUNCH = Command("debug", "", (PROGRAM, *RUN_OPTIONS, *BUILD_OPTIONS), rest="arguments")


def dap(_: Namespace) -> int:
    replay.require()
    from harness.debug.dap.adapter import DebugAdapter
    from harness.inferior.timelines import open_timeline

    runs: list[tuple[Setup, Inputs, Timeline]] = []

    def launch(arguments: Json) -> "Timeline":
        os.chdir(field(arguments, "cwd", str, os.curdir))
        setup, inputs = run_from(parse("asmlab", _LAUNCH, _words(arguments)))
        stdin = Stdin.TERMINAL if inputs.given is None else inputs.given
        timeline = open_timeline(setup, inputs._replace(stdin=stdin))
        runs.append((setup, inputs, timeline))
        return timeline

    DebugAdapter(EditorLink(*take_standard_streams()), launch).serve()
    for setup, inputs, timeline in runs:
        if timeline.position.is_whole and timeline.edits.first is None:
            keep(setup, inputs, timeline.record.journal())
    return 0


def _words(arguments: Json) -> list[str]:
    """The command line that means the same as the arguments of a `launch` request."""
    words = [field(arguments, "program", str)]
    for option in (*RUN_OPTIONS, *BUILD_OPTIONS):
        given = arguments.get(option.keyword)
        if option.is_switch:
            words += [option.name] if field(arguments, option.keyword, bool, False) else []
        elif given is not None:
            words += [f"{option.name}={it}" for it in (given if type(given) is list else [given])]
    return [*words, "--", *map(str, field(arguments, "args", list, []))]
