"""Our own words go to standard error, in colour only for a person who wants it."""

import contextlib
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from harness.diagnostics import Diagnostic, render


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def report(diagnostics: Iterable[Diagnostic]) -> None:
    if text := render(diagnostics, colour=wants_colour(sys.stderr)):
        say(text)


def start_line() -> None:
    """Where both streams go to one place, a program may have stopped in the middle of a line."""
    with contextlib.suppress(OSError, ValueError):  # a stream may be closed
        ours, theirs = (os.fstat(each.fileno()) for each in (sys.stderr, sys.stdout))
        is_shared = ours.st_ino != 0 and os.path.samestat(ours, theirs)  # Windows's pipes are all 0
        if is_shared or (sys.stdout.isatty() and sys.stderr.isatty()):
            say("")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
