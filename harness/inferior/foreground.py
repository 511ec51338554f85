"""A run of the engine on our own standard streams."""

import contextlib
from collections.abc import Callable, Iterator

from harness.arch.signals import Signal
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.host import signals, terminal
from harness.inferior.driver import Driver, to_repeat
from harness.replay.kernel.state import INPUT
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs
from harness.run.journal.journal import Journal, Recording
from harness.run.outcome import Outcome, Reason
from harness.run.setup import Setup

_FORM_FEED, _CLEAR_SCREEN = b"\f", b"\x1b[H\x1b[2J"

Keep = Callable[[Journal], None]


class ForegroundDriver(Driver):
    """The first `shown` bytes of output have been printed already."""

    def __init__(self, inputs: Inputs, timeout: float | None, shown: int = 0) -> None:
        super().__init__(timeout)
        self.keyboard, self._shown = terminal.Keyboard(inputs.given), shown

    @contextlib.contextmanager
    def attached(self) -> Iterator[None]:
        """Within the block it has the terminal, and Ctrl-C stops the run."""
        with signals.handling(self.interrupt, signals.INTERRUPTS), self.keyboard.attached():
            yield

    def keys(self) -> bytearray:
        return self.keyboard.keys()

    def read(self) -> bytes | None:
        return self.keyboard.line(self.is_stopped)

    def show(self, stream: int, text: bytes) -> None:
        text, self._shown = text[self._shown :], max(self._shown - len(text), 0)
        if _FORM_FEED in text and terminal.is_terminal(stream):
            text = text.replace(_FORM_FEED, _CLEAR_SCREEN)
        try:
            while text and not self.stop:
                text = text[terminal.write(stream, text) :]
        except BrokenPipeError:
            self.stop = Outcome(Reason.EXIT, KILLED_BY_SIGNAL + Signal.SIGPIPE)
        except OSError:  # like MARS, we drop what cannot be written
            pass

    def is_stopped(self) -> bool:
        if number := signals.pending():  # signals are blocked while the CPU runs
            self.interrupt(number)
        return super().is_stopped()


def run_on_engine(setup: Setup, inputs: Inputs, timeout: float | None, keep: Keep) -> Outcome:
    driver = ForegroundDriver(inputs, timeout)
    with driver.attached():
        return driver.run(setup, inputs._replace(earlier=to_repeat(setup, inputs)), keep)


def take_over(
    setup: Setup, inputs: Inputs, timeout: float | None, keep: Keep, crashed: Recording
) -> Outcome | None:
    """Go on from a process's crash, with a setup that avoids it. None if no replay gets there."""
    timeline = Timeline.of(crashed)
    timeline.run()
    if timeline.ending is None:
        return None
    pieces = timeline.console.pieces()
    shown = sum(len(each.text) for each in pieces if each.stream != INPUT)
    taken = sum(len(each.text) for each in pieces if each.stream == INPUT)
    inputs = inputs._replace(
        stdin=inputs.given[taken:] if inputs.given else inputs.stdin,
        earlier=crashed.journal._replace(status=None),
    )
    driver = ForegroundDriver(inputs, timeout, shown)
    with driver.attached():
        return driver.run(setup, inputs, keep)
