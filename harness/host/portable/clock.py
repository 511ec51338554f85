"""The scheduler's figures for a process, on a host that shows none. Time goes by the clock."""

from typing import NamedTuple


class ProcessorTime(NamedTuple):
    """Seconds on a processor, and seconds spent waiting for one."""

    running: float = 0.0
    queued: float = 0.0


def processor_time(pid: int | None = None) -> ProcessorTime:
    return ProcessorTime()


def is_computing(pid: int) -> bool:
    return False


def children(pid: int) -> list[int]:
    return []
