"""Processes, as far as Python's own library goes."""

import contextlib
import os
import subprocess
import tempfile
from typing import BinaryIO


def cores() -> int:
    return os.cpu_count() or 1


def scratch_file(name: str) -> BinaryIO:
    """A file for a child's output."""
    return tempfile.TemporaryFile(prefix=f"asmlab-{name}-")


def limit_own_heap(size: int) -> None:
    """Only Linux counts mapped memory towards such a limit."""


def wait(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """Whether the process ends in time."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.poll() is not None
