"""`debug`: GDB on a replay or, failing that, on the real process."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from harness import replay
from harness.cli import output
from harness.cli.commands.programs import report_stop
from harness.cli.runs import Request, keep, refuse_without_replay, request_from
from harness.debug.gdb.native import debug_live
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Reason
from harness.toolchain import tools

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline


class _Terminal:
    def write(self, stream: int, text: bytes) -> None:
        file = sys.stderr if stream == sys.stderr.fileno() else sys.stdout
        file.buffer.write(text)
        file.buffer.flush()

    def explain_end(self, timeline: "Timeline") -> None:
        if timeline.problem:
            output.report([timeline.problem])
        elif timeline.ending and timeline.ending.reason is not Reason.EXIT:
            report_stop(timeline.image.executable, timeline.ending)


def debug(arguments: Namespace) -> int:
    request = request_from(arguments)
    tools.debugger(request.setup.executable.target).require()
    if request.setup.executable.needs_replay:
        if arguments.live:
            raise refuse_without_replay(request.setup.executable, "there is no real process")
        replay.require()
        return _replay(request)
    if not arguments.live:
        if not (obstacle := _obstacle(request)):
            return _replay(request)
        output.say(f"note: {obstacle}; GDB has the real process, and cannot go backward")
    stdin = request.stdin
    if request.earlier:
        output.say("note: the real process gets the last run's input, but not its random numbers")
        if stdin is None:
            stdin = b"".join(RecordedInputs.of(request.earlier).input) or None
    return debug_live(request.setup, stdin, report_stop)


def _obstacle(request: Request) -> str | None:
    if not replay.is_available():
        return "Unicorn is not installed"
    from harness.debug.replayability import obstacle

    return obstacle(_timeline(request))


def _timeline(request: Request) -> "Timeline":
    from harness.replay.timeline import Timeline

    is_terminal = request.stdin is None and sys.stdin.isatty()
    timeline = Timeline(request.setup, request.earlier, is_terminal=is_terminal)
    if request.stdin:
        timeline.console.feed(request.stdin)
    return timeline


def _replay(request: Request) -> int:
    from harness.debug.gdb.replayed import debug_replay

    timeline = _timeline(request)
    status = debug_replay(request.setup, timeline, _Terminal(), reads_stdin=request.stdin is None)
    timeline.record.commit_files()
    if timeline.position.is_whole:  # a look at the first few lines should not replace the last run
        keep(request, timeline.record.journal())
    return status
