"""Processes on Linux: their limits, their descendants, and the user and computer that they have."""

import contextlib
import os
import resource
import select
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

_RESOURCES = {
    "core": resource.RLIMIT_CORE,
    "cpu": resource.RLIMIT_CPU,
    "file_size": resource.RLIMIT_FSIZE,
    "memory": resource.RLIMIT_AS,
    "open_files": resource.RLIMIT_NOFILE,
    "processes": resource.RLIMIT_NPROC,
    "stack": resource.RLIMIT_STACK,
}


def machine() -> str:
    """The kernel's architecture, as Linux names it."""
    return os.uname().machine


def user() -> int:
    """It is 0 for an administrator."""
    return os.geteuid()


def group() -> int:
    return os.getegid()


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def scratch_file(name: str) -> BinaryIO:
    """A file for a child's output, which can be written even when the disk is full."""
    return open(os.memfd_create(name), "rb")


def has_no_room(folder: Path, size: int, files: int) -> bool:
    """Whether a child could not make so many bytes or files there. Not every disk counts both."""
    disk = os.statvfs(folder)
    lacks_files = disk.f_files > 0 and disk.f_favail < files
    return lacks_files or (disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < size)


def limit_own_heap(size: int) -> None:
    with contextlib.suppress(ValueError):  # the limit is lower already
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def popen_options(
    limits: Mapping[str, int], descriptors: Iterable[int], prepare: Sequence[Callable[[], object]]
) -> dict[str, Any]:
    """With nothing to do in the child, Python starts it by `vfork`, which is much the quicker."""
    limits = {"core": 0, **limits}

    def in_child() -> None:  # it makes system calls only, and takes no lock
        for name, wanted in limits.items():
            ceiling = resource.getrlimit(_RESOURCES[name])[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(_RESOURCES[name], (limit, limit))
        for step in prepare:
            step()

    is_ready = not prepare and all(_is_inherited(*each) for each in limits.items())
    return {"pass_fds": descriptors, "preexec_fn": None if is_ready else in_child}


def _is_inherited(name: str, limit: int) -> bool:
    """Only a limit that confines nothing may be left as a soft one, which a child could raise."""
    return name in ("core", "stack") and resource.getrlimit(_RESOURCES[name])[0] == limit


def wrote_too_much(process: "subprocess.Popen[bytes]") -> bool:
    """Whether its `file_size` limit ended it, or the program that it wraps."""
    return process.returncode in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ)


def end(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process, its descendants and, if it leads one, its group."""
    family = [process.pid, *_descendants(process.pid)] if process.returncode is None else []
    for pid in (*family, -process.pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def children(pid: int) -> list[int]:
    with contextlib.suppress(OSError):
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return []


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
