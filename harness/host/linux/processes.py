"""Processes on Linux: their descendants, quick waits, and the computer that they have."""

import contextlib
import os
import resource
import select
import subprocess
from collections.abc import Iterator
from typing import BinaryIO

from harness.host.linux.clock import children
from harness.host.posix.processes import (
    command_line,
    group,
    has_no_room,
    kill,
    machine,
    popen_options,
    user,
    wrote_too_much,
)

__all__ = [
    "command_line",
    "cores",
    "end",
    "group",
    "has_no_room",
    "limit_own_heap",
    "machine",
    "popen_options",
    "scratch_file",
    "user",
    "user_cache",
    "wait",
    "wrote_too_much",
]


def user_cache() -> str:
    """The folder in which programs keep their caches."""
    return os.path.expanduser("~/.cache")


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def scratch_file(name: str) -> BinaryIO:
    """A file for a child's output, which can be written even when the disk is full."""
    return open(os.memfd_create(name), "rb")


def limit_own_heap(size: int) -> None:
    with contextlib.suppress(ValueError):  # the limit is lower already
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def end(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process, its descendants and, if it leads one, its group."""
    kill(process, _descendants(process.pid))


def _descendants(pid: int) -> Iterator[int]:
    for child in children(pid):
        yield child
        yield from _descendants(child)


def wait(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """Whether the process ends in time. `Popen.wait` would poll, and add up to half again."""
    if process.returncode is None:
        try:
            descriptor = os.pidfd_open(process.pid)
        except (OSError, AttributeError):  # an old kernel, or a strict container
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
        else:
            try:
                poller = select.poll()
                poller.register(descriptor)
                poller.poll(seconds * 1000)
            finally:
                os.close(descriptor)
    return process.poll() is not None
