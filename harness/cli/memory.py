"""The memory check of `run --check`, on the replay of a run that has just ended."""

import contextlib
import math
import signal
import sys
import time
from collections.abc import Callable, Iterator

from harness.cli import output
from harness.diagnostics import Diagnostic, Refusal
from harness.memory.check import MemoryCheck, Misuse
from harness.memory.recorded import TRUNCATED, incomplete
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup

_SECONDS_IF_STOPPED = 5  # a program that had to be stopped may never end
_QUIET_SECONDS, _REDRAW_SECONDS = 1, 0.2
_ERASE_LINE = "\r\x1b[K"


def check_run(setup: Setup, journal: Journal, outcome: Outcome) -> list[Diagnostic]:
    """What it finds and, last, why it did not get to the end if it did not."""
    try:
        timeline = Timeline(setup, Inputs.repeating(journal))
    except Refusal as refusal:
        return [_unfinished(each.message, each) for each in refusal.diagnostics]
    check, has_ended = MemoryCheck(timeline), outcome.reason in (Reason.EXIT, Reason.CRASH)
    deadline = math.inf if has_ended else time.monotonic() + _SECONDS_IF_STOPPED
    with _interruptible() as is_interrupted, _progress(check) as show_progress:

        def stop() -> bool:
            show_progress()
            return is_interrupted() or time.monotonic() > deadline

        is_at_end = check.follow(stop)
    misuses = check.misuses()
    found = [
        it.diagnostic for it in misuses if journal.status is not None or _was_run(timeline, it)
    ]
    timeline.go(check.time + 1)
    if timeline.problem:
        found.append(_unfinished(timeline.problem.message, timeline.problem))
    elif journal.is_truncated:
        found.append(_unfinished(TRUNCATED))
    elif not is_at_end or (has_ended and not timeline.position.is_whole):
        found.append(_unfinished(f"it covers the first {check.time:,} instructions of the run"))
    return found


def _was_run(timeline: Timeline, misuse: Misuse) -> bool:
    """Beyond its journal, a replay makes up random numbers that the real run never had."""
    timeline.go(misuse.moment)
    return not timeline.record.is_past_earlier


def _unfinished(why: str, cause: Diagnostic | None = None) -> Diagnostic:
    return incomplete(why, cause.place if cause else None)._replace(severity="note")


@contextlib.contextmanager
def _interruptible() -> Iterator[Callable[[], bool]]:
    received: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield lambda: bool(received)
    finally:
        signal.signal(signal.SIGINT, previous)


@contextlib.contextmanager
def _progress(check: MemoryCheck) -> Iterator[Callable[[], None]]:
    """The length of a run is not known until it has been replayed, so this is a count."""
    due, is_shown = time.monotonic() + _QUIET_SECONDS, False

    def show() -> None:
        nonlocal due, is_shown
        if time.monotonic() > due and sys.stderr.isatty():
            if not is_shown:
                output.say("")  # the program may have ended in the middle of a line
            text = f"Checking memory: {check.time:,} instructions so far. Ctrl-C stops."
            print(_ERASE_LINE + text, end="", file=sys.stderr, flush=True)
            due, is_shown = time.monotonic() + _REDRAW_SECONDS, True

    try:
        yield show
    finally:
        if is_shown:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
