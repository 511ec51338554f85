"""A replay run from the command line: its input, its time limit, Ctrl-C and its ending."""

import bisect
import contextlib
import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness import replay
from harness.cli import output
from harness.cli.commands.programs import report_stop
from harness.cli.repeat import note_misfit
from harness.cli.runs import Request, keep, request_from
from harness.diagnostics import KILLED_BY_SIGNAL, Diagnostic, Refusal
from harness.host.terminal import Keyboard
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome, Reason, seconds

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline

_STANDARD_INPUT = 0


class _KeysOnly:
    """A World in which nothing is shown and nothing sleeps. Lines are fed as they are needed."""

    def __init__(self, keyboard: Keyboard) -> None:
        self.keys = keyboard.keys

    def read(self) -> None:
        return None

    def sleep(self, duration: float, /) -> bool:
        return True

    def show(self, stream: int, text: bytes) -> None:
        pass


class Playback:
    """With `echoes`, the program's output goes to standard error."""

    def __init__(
        self,
        request: Request,
        timeline: "Timeline",
        timeout: float | None,
        keyboard: Keyboard,
        *,
        echoes: bool,
    ) -> None:
        self._keyboard = keyboard
        self.timeline, self._request, self._echoes = timeline, request, echoes
        self._timeout, self._began = timeout, time.monotonic()
        self._stop: Outcome | None = None
        self._echoed = 0
        self._fits = request.earlier is not None and request.stdin is None
        self._last: int | None = None  # the moment at which the run stopped
        timeline.interrupted = self._is_stopped

    def interrupt(self, *_: object) -> None:
        """A second Ctrl-C ends the command."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self._stop = Outcome(Reason.INTERRUPT, KILLED_BY_SIGNAL + signal.SIGINT, self.timeline)

    def supply_input(self) -> bool:
        """Whether the program was waiting, and can now go on."""
        if self._last is not None or not self.timeline.position.is_waiting or self._is_stopped():
            return False
        self._note_misfit()
        sys.stdout.flush()
        if self._request.stdin is None and (
            self._echoes or os.isatty(_STANDARD_INPUT)
        ):  # a person needs to see the question
            self._echo()
        if (content := self._keyboard.line(self._is_stopped)) is None:
            return False
        self.timeline.console.feed(
            content if self.timeline.console.uses_keyboard else content + self._keyboard.rest()
        )
        return True

    def settle(self) -> None:
        """The run goes no further than now. From here on it can be examined at leisure."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.timeline.interrupted, self._last = lambda: False, self.timeline.now
        self.timeline.record.commit_files()
        if self._echoes:
            self._echo(ends_line=True)
        self._note_misfit()

    def report(self) -> int:
        """Say how the run ended, and give its status."""
        timeline = self.timeline
        assert self._last is not None
        timeline.now = self._last
        sys.stdout.flush()
        if timeline.problem:
            raise Refusal(timeline.problem)
        outcome = timeline.ending or self._stop
        assert outcome is not None
        if timeline.position.is_waiting:
            code = "timeout" if outcome.limit else "interrupted"
            after = f" after {outcome.limit}" if outcome.limit else ""
            message = f"the program was stopped{after}, waiting for input"
            output.report([Diagnostic(code, message, timeline.image.place(timeline.pc))])
        elif outcome.reason is not Reason.EXIT:
            report_stop(self._request.setup.executable, outcome)
        return outcome.status

    def _is_stopped(self) -> bool:
        if not self._stop and self._timeout and time.monotonic() - self._began > self._timeout:
            self._stop = Outcome.at_limit(Reason.TIME, seconds(self._timeout), self.timeline)
        return self._stop is not None

    def _echo(self, *, ends_line: bool = False) -> None:
        from harness.replay.kernel.state import INPUT

        pieces = self.timeline.console.pieces(self._echoed)
        text = b"".join(each.text for each in pieces if each.stream != INPUT)
        if pieces:
            self._echoed = pieces[-1].offset + len(pieces[-1].text)
        if ends_line and text and not text.endswith(b"\n") and sys.stderr.isatty():
            text += b"\n"
        sys.stderr.buffer.write(text)
        sys.stderr.flush()

    def _note_misfit(self) -> None:
        """Say, once, at which step the earlier run had no more to give."""
        timeline, now = self.timeline, self.timeline.now
        if not (self._fits and timeline.record.is_past_earlier):
            return
        self._fits = False

        def is_past(moment: int) -> bool:
            timeline.go(moment)
            return timeline.record.is_past_earlier

        timeline.go(bisect.bisect(range(now), False, timeline.position.start, key=is_past))
        what = "input" if timeline.position.is_waiting else "random numbers"
        if not timeline.position.is_waiting:
            timeline.step(backward=True)
        place, timeline.now = timeline.image.place(timeline.pc), now
        sys.stdout.flush()
        note_misfit(what, place)


@contextlib.contextmanager
def playing(arguments: Namespace, *, echoes: bool) -> Iterator[Playback]:
    """Whatever happens, the run is kept for `--again`."""
    replay.require()
    from harness.replay.timeline import Timeline

    request = request_from(arguments)
    is_terminal = request.stdin is None and os.isatty(_STANDARD_INPUT)
    keyboard, earlier = Keyboard(request.stdin), _to_repeat(request)
    with keyboard.attached():
        world = _KeysOnly(keyboard)
        timeline = Timeline(request.setup, earlier, is_terminal=is_terminal, world=world)
        playback = Playback(request, timeline, arguments.timeout, keyboard, echoes=echoes)
        previous = signal.signal(signal.SIGINT, playback.interrupt)
        try:
            yield playback
        finally:
            signal.signal(signal.SIGINT, previous)
            keep(request, timeline.record.journal())


def _to_repeat(request: Request) -> Journal | None:
    """With `--stdin`, only the random numbers and times of the earlier run are repeated."""
    earlier = request.earlier
    if earlier is None or request.stdin is None:
        return earlier
    read = request.setup.executable.target.linux.numbers["read"]
    answers = [
        each
        for each in earlier.answers
        if (each.number, each.arguments[0]) != (read, _STANDARD_INPUT)
    ]
    conditions = earlier.conditions._replace(executable="")
    return earlier._replace(answers=answers, conditions=conditions, keys=None)
