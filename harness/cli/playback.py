"""A replay run from the command line: its input, its time limit, Ctrl-C and its ending."""

import bisect
import contextlib
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator

from harness.cli import output
from harness.cli.repeat import note_misfit
from harness.cli.runs import keep, report_stop, run_from
from harness.diagnostics import Diagnostic, Refusal
from harness.inferior.foreground import ForegroundDriver
from harness.inferior.timelines import open_timeline
from harness.replay.kernel.state import INPUT
from harness.run.inputs import Inputs
from harness.run.outcome import Reason
from harness.run.setup import Setup


class Playback(ForegroundDriver):
    """The caller moves the timeline, and nothing sleeps.

    With `echoes`, the program's output goes to standard error.
    """

    def __init__(
        self, setup: Setup, inputs: Inputs, timeout: float | None, *, echoes: bool
    ) -> None:
        super().__init__(inputs, timeout)
        self._inputs, self._echoes, self._echoed = inputs, echoes, 0
        self._fits = inputs.earlier is not None and inputs.given is None
        self._last: int | None = None  # the moment at which the run stopped
        self.timeline = open_timeline(setup, inputs, self)
        self.timeline.interrupted = self.is_stopped

    def read(self) -> None:
        """Lines are fed by `supply_input`, once the caller has shown all that comes before."""

    def sleep(self, duration: float, /) -> bool:
        return True

    def show(self, stream: int, text: bytes) -> None:
        pass

    def interrupt(self, number: int) -> None:
        """A second Ctrl-C ends the command."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        super().interrupt(number)

    def supply_input(self) -> bool:
        """Whether the program was waiting, and can now go on."""
        if self._last is not None or not self.timeline.position.is_waiting or self.is_stopped():
            return False
        self._note_misfit()
        sys.stdout.flush()
        if self._inputs.is_terminal or (self._echoes and self._inputs.given is None):
            self._echo()
        if (content := self.keyboard.line(self.is_stopped)) is None:
            return False
        self.timeline.console.feed(
            content if self.timeline.console.uses_keyboard else content + self.keyboard.rest()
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
        outcome = timeline.ending or (self.stop and self.stop._replace(machine=timeline))
        assert outcome is not None
        if timeline.position.is_waiting:
            code = "timeout" if outcome.limit else "interrupted"
            after = f" after {outcome.limit}" if outcome.limit else ""
            message = f"the program was stopped{after}, waiting for input"
            output.report([Diagnostic(code, message, timeline.image.place(timeline.pc))])
        elif outcome.reason is not Reason.EXIT:
            report_stop(timeline.image.executable, outcome)
        return outcome.status

    def _echo(self, *, ends_line: bool = False) -> None:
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
    setup, inputs = run_from(arguments)
    playback = Playback(setup, inputs, arguments.timeout, echoes=echoes)
    with playback.attached():
        try:
            yield playback
        finally:
            keep(setup, inputs, playback.timeline.record.journal())
