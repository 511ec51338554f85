"""The signals that asmlab itself receives. Those of a program are in `arch/signals.py`."""

import contextlib
import signal
from collections.abc import Callable, Iterable, Iterator

from harness.host.linux.signals import (
    INTERRUPTS,
    RESUMPTIONS,
    TERMINATIONS,
    alarm,
    deferred,
    pending,
    stop_loop_with,
)

__all__ = [
    "INTERRUPTS",
    "RESUMPTIONS",
    "TERMINATIONS",
    "alarm",
    "deferred",
    "handling",
    "pending",
    "stop_loop_with",
]


@contextlib.contextmanager
def handling(handler: Callable[[int], object], numbers: Iterable[int]) -> Iterator[None]:
    """Until the block ends, each of these signals calls `handler` with its number."""
    previous = {it: signal.signal(it, lambda number, _: handler(number)) for it in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
