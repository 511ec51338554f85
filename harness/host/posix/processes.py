"""Processes under POSIX: their limits, their ends, and the user and computer that they have."""

import contextlib
import os
import resource
import shlex
import signal
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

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
    """The kernel's architecture, as it names it."""
    return os.uname().machine


def user() -> int:
    """It is 0 for an administrator."""
    return os.geteuid()


def group() -> int:
    return os.getegid()


def has_no_room(folder: Path, size: int, files: int) -> bool:
    """Whether a child could not make so many bytes or files there. Not every disk counts both."""
    disk = os.statvfs(folder)
    lacks_files = disk.f_files > 0 and disk.f_favail < files
    return lacks_files or (disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < size)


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


def kill(process: "subprocess.Popen[bytes]", descendants: Iterable[int]) -> None:
    """End a process, those descendants and, if it leads one, its group."""
    family = [process.pid, *descendants] if process.returncode is None else []
    for pid in (*family, -process.pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def command_line(words: Iterable[str], typed: Sequence[str] = ()) -> str:
    """A command for the host's shell, whose input is the lines `typed`, of letters and digits."""
    lines = "".join(f"{line}\\n" for line in typed)
    return (f"printf '{lines}' | " if typed else "") + shlex.join(words)
