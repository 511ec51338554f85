"""`asmlab view`, forked from a process that has imported it, which is most of its start."""

import multiprocessing
import os
import signal
import sys

from harness.cli.main import asmlab
from tests.support import WAIT_LIMIT

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        __name__,
        "harness.arch.aarch64.emulation",
        "harness.arch.mips.emulation",
        "harness.cli.commands.view",
        "harness.explain.crash",
        "harness.view.server",
    ]
)


class ForkedServer:
    def __init__(self, *words):
        reader, writer = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(target=_view, args=(list(map(str, words)), writer))
        with reader, writer:
            self._process.start()
            self._output = open(os.dup(reader.fileno()))  # noqa: SIM115 - `interrupt` closes it
        printed = ""  # a build's errors come first
        while (line := self._output.readline()) and not line.startswith("http"):
            printed += line
        self.address = line.strip()
        assert self.address, printed + self.interrupt()

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def interrupt(self):
        """Press Ctrl-C, and give what was printed after the address."""
        if self._output.closed:
            return ""
        with self._output:
            if self._process.is_alive():
                self.send_signal(signal.SIGINT)
            self._process.join(WAIT_LIMIT)
            self._process.kill()
            return self._output.read()


def _view(words, output):
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output.fileno(), stream.fileno())
    sys.argv = ["asmlab", "view", "--no-browser", *words]
    asmlab()
