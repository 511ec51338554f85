"""Running a program on the user's own terminal or pipes."""

import contextlib
import math
import select
import signal
import termios
import time
from collections.abc import Iterator, Mapping

from harness import process
from harness.run.launch import Child, Outcome, Reason, Setup, seconds
from harness.run.probe import PAUSE, ProbeLost

_TICK = 0.2  # seconds between looks at a program whose children keep the channel open


@contextlib.contextmanager
def run_in_foreground(
    setup: Setup, timeout: float | None, memory: Mapping[int, bytes]
) -> Iterator[tuple[Outcome, Child]]:
    """Write `memory`, and run to the end. Inside the block, a stopped program can be examined."""
    with _terminal_restored(), Child(setup, flags=PAUSE if memory else 0) as child:
        with contextlib.suppress(ProbeLost):
            if memory and (frame := child.probe.receive_frame()):
                for address, content in memory.items():
                    child.probe.write(address, content)
                frame["pc"] += 4
                child.probe.resume(frame)
        # A terminal signals both of us, but `kill` and CI runners signal only us.
        previous = {
            number: signal.signal(number, lambda received, _: child.signal(received))
            for number in (signal.SIGINT, signal.SIGQUIT)
        }
        try:
            outcome = _wait(child, timeout)
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
        yield outcome, child


def _wait(child: Child, timeout: float | None) -> Outcome:
    deadline = time.monotonic() + (timeout or math.inf)
    poller = select.poll()
    poller.register(child.probe, select.POLLIN)
    is_lost = False
    while (left := deadline - time.monotonic()) > 0:
        if not is_lost and poller.poll(1000 * min(left, _TICK)):
            try:
                if frame := child.probe.receive_frame():
                    return child.stopped(frame)
            except ProbeLost:
                is_lost = True
        elif process.wait(child.process, min(left, _TICK) if is_lost else 0):
            return child.ended()
    limit = seconds(timeout or 0)
    return child.stop_at_limit(Reason.TIME, limit, lambda wait: bool(poller.poll(1000 * wait)))


@contextlib.contextmanager
def _terminal_restored() -> Iterator[None]:
    """A program that turns echo off and then crashes should not leave it off."""
    try:
        before = termios.tcgetattr(0)
    except termios.error:
        before = None
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            if before and termios.tcgetattr(0) != before:
                termios.tcsetattr(0, termios.TCSANOW, before)
