"""`run` for a program that needs the replay engine."""

import contextlib
import os
import select
import signal
from collections.abc import Iterator

from harness.cli.runs import Finished, Request, keep
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.host.terminal import Keyboard
from harness.inferior.driver import Surroundings, run_live
from harness.replay.kernel.state import INPUT
from harness.replay.timeline import Timeline
from harness.run.journal.journal import Journal
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Outcome, Reason

_INTERRUPTS = (signal.SIGINT, signal.SIGQUIT)
_HELD_BACK = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}  # while the CPU runs
_FORM_FEED, _CLEAR_SCREEN = b"\f", b"\x1b[H\x1b[2J"


class _Console(Surroundings):
    """The first `shown` bytes of output have been printed already."""

    def __init__(self, keyboard: Keyboard, timeout: float | None, shown: int) -> None:
        super().__init__(timeout)
        self._keyboard, self._shown = keyboard, shown

    def keys(self) -> bytearray:
        return self._keyboard.keys()

    def read(self) -> bytes | None:
        return self._keyboard.line(self.is_stopped)

    def show(self, stream: int, text: bytes) -> None:
        text, self._shown = text[self._shown :], max(self._shown - len(text), 0)
        if _FORM_FEED in text and os.isatty(stream):
            text = text.replace(_FORM_FEED, _CLEAR_SCREEN)
        try:
            while text and not self.stop:
                select.select([], [stream], [])
                text = text[os.write(stream, text) :]
        except BrokenPipeError:
            self.stop = Outcome(Reason.EXIT, KILLED_BY_SIGNAL + signal.SIGPIPE)
        except OSError:  # like MARS, we drop what cannot be written
            pass

    def is_stopped(self) -> bool:
        if pending := signal.sigpending() & _HELD_BACK:
            self.interrupt(min(pending))
        return super().is_stopped()

    def interrupt(self, number: int, _: object = None) -> None:
        self.stop = self.stop or Outcome(Reason.INTERRUPT, KILLED_BY_SIGNAL + number)


def run_on_engine(request: Request, timeout: float | None) -> Finished:
    return _run(request, timeout, _to_repeat(request), shown=0)


def go_on(request: Request, timeout: float | None, journal: Journal) -> Finished | None:
    """Take over from a process that has crashed on a device's address, if a replay gets there."""
    setup = request.setup
    crashed = Timeline(setup, journal, is_sealed=True)
    crashed.run()
    if crashed.ending is None:
        return None
    pieces = crashed.console.pieces()
    shown = sum(len(each.text) for each in pieces if each.stream != INPUT)
    taken = sum(len(each.text) for each in pieces if each.stream == INPUT)
    request = request._replace(
        setup=setup._replace(executable=setup.executable.with_devices()),
        stdin=request.stdin and request.stdin[taken:],
    )
    return _run(request, timeout, journal._replace(status=None), shown)


def _run(
    request: Request, timeout: float | None, earlier: Journal | RecordedInputs, shown: int
) -> Finished:
    keyboard = Keyboard(request.stdin)
    console = _Console(keyboard, timeout, shown)
    with _interruptible(console), keyboard.attached():
        ending = run_live(request.setup, console, earlier, lambda journal: keep(request, journal))
    return Finished(request.setup, *ending)


def _to_repeat(request: Request) -> RecordedInputs:
    """With `--stdin`, only the random numbers and times of the earlier run are repeated."""
    if request.earlier is None:
        return RecordedInputs()
    supply = RecordedInputs.of(request.earlier, request.setup)
    return supply if request.stdin is None else supply._replace(input=(), keys=())


@contextlib.contextmanager
def _interruptible(console: _Console) -> Iterator[None]:
    previous = {number: signal.signal(number, console.interrupt) for number in _INTERRUPTS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
