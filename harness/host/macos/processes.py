"""Processes on macOS."""

import os
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from harness.host.portable.processes import cores, limit_own_heap, scratch_file, wait
from harness.host.posix import processes as posix
from harness.host.posix.processes import (
    command_line,
    group,
    has_no_room,
    machine,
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
    return os.path.expanduser("~/Library/Caches")


def popen_options(
    limits: Mapping[str, int], descriptors: Iterable[int], prepare: Sequence[Callable[[], object]]
) -> dict[str, Any]:
    """macOS refuses a limit on memory below the many gigabytes that each process has mapped."""
    kept = {name: limit for name, limit in limits.items() if name != "memory"}
    return posix.popen_options(kept, descriptors, prepare)


def end(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process and, if it leads one, its group."""
    posix.kill(process, ())
