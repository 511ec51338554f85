"""The signals that asmlab itself receives. Those of a program are in `arch/signals.py`."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterable, Iterator

from harness.host.forms import signals

INTERRUPTS = signals.INTERRUPTS
RESUMPTIONS = signals.RESUMPTIONS
TERMINATIONS = signals.TERMINATIONS
alarm = signals.alarm
deferred = signals.deferred
pending = signals.pending
stop_loop_with = signals.stop_loop_with


def keep_interrupts() -> None:
    """Python drops an exception in a finalizer or a fork's hook, even one that a signal raised.

    From now on, such a one is raised again at the next call.
    """
    report = sys.unraisablehook

    def on_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        error = dropped.exc_value
        if not isinstance(error, KeyboardInterrupt | SystemExit):
            report(dropped)
            return

        def raise_again(_frame: object, event: str, _argument: object) -> None:
            if event in ("call", "c_call"):
                raise error  # which also removes this function

        sys.setprofile(raise_again)

    sys.unraisablehook = on_dropped


@contextlib.contextmanager
def handling(handler: Callable[[int], object], numbers: Iterable[int]) -> Iterator[None]:
    """Until the block ends, each of these signals calls `handler` with its number."""
    previous = {it: signal.signal(it, lambda number, _: handler(number)) for it in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
