"""A time limit for a timeline's long moves."""

import contextlib
import time
from collections.abc import Callable, Iterator

from harness.replay.timeline import Timeline


@contextlib.contextmanager
def within(timeline: Timeline, seconds: float) -> Iterator[Callable[[], bool]]:
    """Add a deadline to what interrupts the timeline. It gives whether a move was cut short."""
    deadline, outer, was_cut = time.monotonic() + seconds, timeline.interrupted, False

    def is_interrupted() -> bool:
        nonlocal was_cut
        was_cut = time.monotonic() > deadline or outer()
        return was_cut

    timeline.interrupted = is_interrupted
    try:
        yield lambda: was_cut
    finally:
        timeline.interrupted = outer
