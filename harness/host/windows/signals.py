"""The signals that Windows sends to asmlab itself. It has no mask and no alarm, so we make them."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

assert sys.platform == "win32"

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

INTERRUPTS = (signal.SIGINT,)
TERMINATIONS = (signal.SIGTERM, signal.SIGBREAK)
RESUMPTIONS = ()
_RAISING = (*INTERRUPTS, *TERMINATIONS)  # those whose handlers raise an exception
_ALARM = signal.SIGABRT  # Windows has few, and nothing else sends this one to a healthy process

_held: list[int] = []


def _hold(number: int, _: object) -> None:
    _held.append(number)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Hold back, until the block ends, the signals that would raise an exception in it."""
    is_main = threading.current_thread() is threading.main_thread()  # handlers run only there
    previous = {it: signal.signal(it, _hold) for it in _RAISING if is_main}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if previous and _held:
            received, _held[:] = dict.fromkeys(_held), []
            for each in received:
                signal.raise_signal(each)


def stop_deferring() -> None:
    """A child does not inherit `deferred` here."""


@contextlib.contextmanager
def shielding_children() -> Iterator[None]:
    """A program that is started in the block ignores Ctrl-C from its first instruction."""
    from harness.host.windows import console

    console.ignore_ctrl_c(True)
    try:
        yield
    finally:
        console.ignore_ctrl_c(False)


def pending() -> int | None:
    """A signal that `deferred` is holding back."""
    return min(_held, default=None)


@contextlib.contextmanager
def alarm(seconds: int, handler: Callable[[], object]) -> Iterator[None]:
    """Interrupt the block after so long."""
    signal.signal(_ALARM, lambda *_: handler())
    timer = threading.Timer(seconds, _thread.interrupt_main, [_ALARM])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def stop_loop_with(loop: "AbstractEventLoop", handler: Callable[[int], object]) -> None:
    """Have an event loop call `handler` at Ctrl-C or a termination."""

    def relay(number: int, _: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(handler, number)

    for each in _RAISING:
        signal.signal(each, relay)
