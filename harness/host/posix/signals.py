"""The signals that Linux and macOS send to asmlab itself."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

INTERRUPTS = (signal.SIGINT, signal.SIGQUIT)  # from the keyboard
TERMINATIONS = (signal.SIGTERM, signal.SIGHUP)
RESUMPTIONS = (signal.SIGCONT,)  # after Ctrl-Z
_RAISING = {signal.SIGINT, *TERMINATIONS}  # those whose handlers raise an exception


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Hold back, until the block ends, the signals that would raise an exception in it."""
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, _RAISING)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def stop_deferring() -> None:
    """For a child that was started within `deferred`, and so has inherited it."""
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _RAISING)


@contextlib.contextmanager
def shielding_children() -> Iterator[None]:
    """A Python that is spawned in the block is deaf to Ctrl-C, and ours waits for the end."""
    from multiprocessing import resource_tracker

    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        resource_tracker.ensure_running()  # the first spawn would, and that clears the mask
        signal.pthread_sigmask(signal.SIG_SETMASK, {*blocked, signal.SIGINT})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def pending() -> int | None:
    """A signal that `deferred` is holding back."""
    return min(signal.sigpending() & _RAISING, default=None)


@contextlib.contextmanager
def alarm(seconds: int, handler: Callable[[], object]) -> Iterator[None]:
    """Interrupt the block after so long. In a nested one, the alarm stays set for the outer."""
    signal.signal(signal.SIGALRM, lambda *_: handler())
    outer = signal.alarm(seconds)
    try:
        yield
    finally:
        if not outer:
            signal.alarm(0)


def stop_loop_with(loop: "AbstractEventLoop", handler: Callable[[int], object]) -> None:
    """Have an event loop call `handler` at Ctrl-C or a termination."""
    for number in _RAISING:
        loop.add_signal_handler(number, handler, number)
