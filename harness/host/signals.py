"""The signals that asmlab itself receives. Those of a program are in `arch/signals.py`."""

import contextlib
import signal
from collections.abc import Callable, Iterable, Iterator

from harness.host.forms import signals

INTERRUPTS = signals.INTERRUPTS
RESUMPTIONS = signals.RESUMPTIONS
TERMINATIONS = signals.TERMINATIONS
alarm = signals.alarm
deferred = signals.deferred
pending = signals.pending
stop_loop_with = signals.stop_loop_with


@contextlib.contextmanager
def handling(handler: Callable[[int], object], numbers: Iterable[int]) -> Iterator[None]:
    """Until the block ends, each of these signals calls `handler` with its number."""
    previous = {it: signal.signal(it, lambda number, _: handler(number)) for it in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
