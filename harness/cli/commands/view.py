"""`view`: the running program in a browser."""

import asyncio
import gc
import threading
import webbrowser
from argparse import Namespace
from typing import TYPE_CHECKING

from harness import replay
from harness.cli import output
from harness.cli.runs import keep, run_from
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.host.terminal import has_desktop
from harness.run.inputs import Inputs, Stdin
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.setup import Setup
from harness.toolchain import builder

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline
    from harness.view.loop import DeviceOptions


class _Runs:
    """Each build of the program gets a run of its own. `latest` is what the last was given."""

    def __init__(self, arguments: Namespace) -> None:
        self._arguments, self._display = arguments, arguments.display
        self.latest: tuple[Setup, Inputs] | None = None

    def start(self, recorded: RecordedInputs | None, options: "DeviceOptions") -> "Timeline":
        from harness.inferior.timelines import open_timeline

        self._arguments.display = options.display or self._display
        setup, inputs = run_from(self._arguments)
        stdin = Stdin.TERMINAL if inputs.given is None else inputs.given
        on_page = inputs._replace(stdin=stdin, earlier=recorded or inputs.earlier)
        timeline = open_timeline(setup, on_page, has_devices=options.has_devices)
        self.latest = setup, inputs
        return timeline


def view(arguments: Namespace) -> int:
    replay.require()
    gc.disable()  # modules are no garbage, and each look through them would hold the page up
    from harness.debug.goal import Move
    from harness.view.loop import CommandLoop
    from harness.view.server import LOOPBACK, Server, listen

    gc.freeze()
    gc.enable()
    host, runs = arguments.host or LOOPBACK, _Runs(arguments)
    with listen(host, arguments.port) as listener:
        engine = CommandLoop(builder.locate(arguments.program), runs.start)
        output.report(engine.errors)
        earlier = runs.latest and runs.latest[1].journal
        if engine.session and earlier and (earlier.status or 0) > KILLED_BY_SIGNAL:
            engine.session.begin(Move.CONTINUE)  # to the crash that the user has come to see
        server = Server(engine, listener, host)
        received = asyncio.run(server.serve(lambda: _announce(server.address, arguments)))
    if engine.session and runs.latest and engine.session.timeline.position.has_ended:
        keep(*runs.latest, engine.session.timeline.record.journal())
    return KILLED_BY_SIGNAL + received


def _announce(address: str, arguments: Namespace) -> None:
    print(address, flush=True)
    if has_desktop() and not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        output.say("The page follows your saves. Ctrl-C stops it.")
    else:
        output.say("Open that address in a browser. The page follows your saves. Ctrl-C stops it.")
