"""GDB on a replay, on the user's own terminal."""

import contextlib
import os
import socket
import subprocess

from harness.debug.gdb.launch import gdb_command, on_interrupt, scratch_folder
from harness.debug.gdb.protocol import Connection
from harness.debug.gdb.requests import Rebuild
from harness.debug.gdb.stub import Stub
from harness.debug.gdb.terminal import GdbTerminal
from harness.host import process
from harness.host.linux.workers import end_with_parent
from harness.host.process import Launch
from harness.replay.timeline import Timeline
from harness.run.setup import Setup

_TICK = 0.1


def debug_replay(
    setup: Setup, timeline: Timeline, terminal: GdbTerminal, rebuild: Rebuild, *, reads_stdin: bool
) -> int:
    """Give GDB's status. Without `reads_stdin`, input ends after what has been fed."""
    with contextlib.ExitStack() as cleanup:
        scratch = cleanup.enter_context(scratch_folder())
        address = os.fspath(scratch / "socket")
        listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(address)
        listener.listen()
        command = gdb_command(
            setup, timeline.record.conditions.args, "replay", {"socket": address}, scratch
        )
        cleanup.enter_context(on_interrupt(lambda: None))  # GDB passes it on
        debugger = process.start(Launch(command, {}, prepare=(end_with_parent,)))
        cleanup.callback(process.end, debugger)
        with contextlib.suppress(ConnectionError):
            script = cleanup.enter_context(_accept(listener, debugger))
            gdb = Connection(cleanup.enter_context(_accept(listener, debugger)))
            served: Timeline | None = timeline
            while served:
                stub = Stub(served, gdb, terminal, rebuild, scratch, reads_stdin=reads_stdin)
                served = stub.serve(script)
        return debugger.wait()


def _accept(listener: socket.socket, debugger: "subprocess.Popen[bytes]") -> socket.socket:
    listener.settimeout(_TICK)
    while debugger.poll() is None:
        with contextlib.suppress(TimeoutError):
            return listener.accept()[0]
    raise ConnectionError("GDB has ended")
