"""Loads from just outside a buffer that a test has passed. A store there spoils its guard."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.diagnostics import Diagnostic
from harness.memory.detector import OUT_OF_BOUNDS
from harness.replay.timeline import Timeline, Triggers, Watch
from harness.text import count


class GuardedBuffer(NamedTuple):
    name: str
    start: int
    end: int
    margin: int  # the size of the guard on each side


def stray_reads(
    timeline: Timeline, buffers: Sequence[GuardedBuffer], since: int
) -> Iterator[Diagnostic]:
    """Those of the user's own code. One that starts inside may be meant to read in chunks."""
    guards = {
        Watch(start, each.margin, writes=False, reads=True): each
        for each in buffers
        for start in (each.start - each.margin, each.end)
    }
    timeline.go(since)
    for moment in timeline.visit(Triggers(watches=guards)):
        step = timeline.describe() if moment >= since else None
        for read in step.reads if step and not step.calls_out else ():
            for guard, buffer in guards.items():
                if guard.covers(read.start, 1, is_write=False):
                    yield _report(timeline, buffer, read.start - buffer.start)


def _report(timeline: Timeline, buffer: GuardedBuffer, offset: int) -> Diagnostic:
    size = count(buffer.end - buffer.start, "byte")
    message = f"this reads offset {offset} of {buffer.name}, which has {size}"
    tip = "check the index or the loop's bound against its size"
    return Diagnostic(OUT_OF_BOUNDS, message, timeline.image.place(timeline.pc), tip=tip)
