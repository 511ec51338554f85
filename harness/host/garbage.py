"""Pauses of the garbage collector, for work that makes many objects and keeps them."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def kept_until_exit() -> Iterator[None]:
    """The collector never visits what exists when the block ends, not even as Python exits.

    Cycles among those objects are never freed, so this is for work that a command does once.
    """
    with collector_paused():
        yield
        gc.freeze()
