"""The standard streams of a process, as pipes or a terminal."""

import contextlib
import fcntl
import os
import select
import subprocess
import termios
from collections.abc import Callable
from typing import Any

from harness.run.streams import Streams

_READ_SIZE = 1 << 16


class ProcessStreams(Streams):
    """`for_child` are options for Popen; `outputs` maps our descriptors to what they have given."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs: dict[int, bytearray] = {}
        self.for_child: dict[str, Any] = {"start_new_session": True}
        self.prepare: tuple[Callable[[], object], ...] = ()
        self._open = contextlib.ExitStack()
        self.close = self._open.close

    def _own(self, *descriptors: int) -> tuple[int, ...]:
        for each in descriptors:
            self._open.callback(os.close, each)
        return descriptors

    def _capture(self, name: str, buffer: bytearray) -> None:
        ours, self.for_child[name] = self._own(*os.pipe())
        os.set_blocking(ours, False)
        self.outputs[ours] = buffer

    def drain(self, limit: int) -> None:
        """Take what has been written so far, or enough to be over the limit."""
        for descriptor, buffer in self.outputs.items():
            with contextlib.suppress(BlockingIOError):
                while len(buffer) <= limit and (chunk := os.read(descriptor, _READ_SIZE)):
                    buffer.extend(chunk)

    def would_wait(self) -> bool:
        """Whether a read from standard input would block until we send something."""
        return False


def input_file() -> tuple[int, int]:
    """A file in memory: our descriptor, and a program's, which like a shell's `<` only reads."""
    ours = os.memfd_create("stdin")
    return ours, os.open(f"/proc/self/fd/{ours}", os.O_RDONLY)


class Pipes(ProcessStreams):
    """Input is a file in memory, which can be given at once without blocking anyone."""

    def __init__(self) -> None:
        super().__init__()
        self._store, self._input = self._own(*input_file())
        self.for_child["stdin"] = self._input
        self._capture("stdout", self.stdout)
        self._capture("stderr", self.stderr)

    def reset(self, stdin: bytes) -> None:
        os.ftruncate(self._store, 0)
        os.lseek(self._input, 0, os.SEEK_SET)
        self.send(stdin)
        self.stdout.clear()
        self.stderr.clear()

    def would_wait(self) -> bool:
        return os.lseek(self._input, 0, os.SEEK_CUR) >= os.fstat(self._input).st_size

    def send(self, content: bytes) -> None:
        if content:
            os.pwrite(self._store, content, os.fstat(self._input).st_size)


class Terminal(ProcessStreams):
    """A real terminal that echoes, and ends lines with a plain newline."""

    def __init__(self) -> None:
        super().__init__()
        self.master, self._slave = self._own(*os.openpty())
        modes = termios.tcgetattr(self._slave)
        modes[1] &= ~termios.ONLCR
        termios.tcsetattr(self._slave, termios.TCSANOW, modes)
        os.set_blocking(self.master, False)
        self.outputs[self.master] = self.stdout
        self.for_child.update(stdin=self._slave, stdout=self._slave, stderr=subprocess.STDOUT)
        self.prepare = (lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),)

    @property
    def echoes(self) -> bool:
        return bool(termios.tcgetattr(self._slave)[3] & termios.ECHO)

    def would_wait(self) -> bool:
        poller = select.poll()
        poller.register(self._slave, select.POLLIN)
        modes = termios.tcgetattr(self._slave)
        blocks = os.get_blocking(self._slave) and (
            modes[3] & termios.ICANON or modes[6][termios.VMIN]
        )
        return bool(blocks) and not poller.poll(0)

    def send(self, content: bytes) -> None:
        """Raises BlockingIOError if the program has left too much unread."""
        while content:
            content = content[os.write(self.master, content) :]
