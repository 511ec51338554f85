"""The scheduler's figures for a process. They are zero where Linux keeps none."""

import contextlib

from harness.host.portable.clock import ProcessorTime

_NANOSECOND = 1e-9


def processor_time(pid: int | None = None) -> ProcessorTime:
    """By default, of this thread."""
    figures = _read(f"/proc/{pid or 'thread-self'}/schedstat").split()[:2]
    return ProcessorTime(*(int(each) * _NANOSECOND for each in figures))


def is_computing(pid: int) -> bool:
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].startswith(b" R")


def children(pid: int) -> list[int]:
    return list(map(int, _read(f"/proc/{pid}/task/{pid}/children").split()))


def _read(path: str) -> bytes:
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read()
    return b""
