"""A copy of a sample program, and `asmlab view` running on it."""

import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support import ASMLAB, WAIT_LIMIT

PROGRAMS = Path(__file__).with_name("programs")


@dataclass
class Sample:
    path: Path
    sum_register: str

    def line(self, comment):
        """The number of the line that ends in a comment."""
        lines = enumerate(self.path.read_text().splitlines(), 1)
        return next(number for number, line in lines if re.search(rf"(#|//) {comment}$", line))

    def insert_before(self, comment, code):
        lines = self.path.read_text().splitlines(keepends=True)
        lines.insert(self.line(comment) - 1, f"{code}\n")
        self.path.write_text("".join(lines))

    def replace(self, old, new):
        text = self.path.read_text()
        assert old in text
        self.path.write_text(text.replace(old, new))


class Server:
    def __init__(self, *words):
        self.process = subprocess.Popen(
            [*ASMLAB, "view", "--no-browser", *map(str, words)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A job in a shell's background inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate(timeout=WAIT_LIMIT)[1]

    def interrupt(self):
        """Press Ctrl-C, and give what was printed after the address: output, then errors."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.communicate(timeout=WAIT_LIMIT)
        finally:
            self.process.kill()
