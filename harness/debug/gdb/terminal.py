"""The program's side of the terminal that it shares with GDB."""

import os
import select
import sys
from typing import Protocol

from harness.debug.gdb.protocol import Connection
from harness.replay.timeline import Timeline


class GdbTerminal(Protocol):
    """Where the program's output, and the explanation of its end, are shown."""

    def write(self, stream: int, text: bytes) -> None: ...

    def explain_end(self, timeline: Timeline) -> None: ...


def read_line(gdb: Connection) -> bytes | None:
    """It is read a byte at a time, since GDB's commands may follow. None after a Ctrl-C."""
    line = b""
    while not line.endswith(b"\n"):
        if gdb.is_interrupted():
            return None
        if sys.stdin in select.select([sys.stdin, gdb], [], [])[0]:
            if not (byte := os.read(sys.stdin.fileno(), 1)):
                break
            line += byte
    return line
