"""Whole runs of one program, one after another, on whichever backend each turns out to need."""

import contextlib
import time
from collections.abc import Callable

from harness.diagnostics import STOPPED_BY_LIMIT
from harness.inferior.backends import Backend, is_device_fault, start, with_devices
from harness.inferior.protocol import Inferior
from harness.run.inputs import Inputs, Responder
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.protocol import ProbeLost
from harness.run.setup import Setup

# It is called at each pause, and with None at an end that leaves the program there. If it gives
# True, the run is given up as interrupted. After a second Pause.STARTED, the run begins again.
Watcher = Callable[[Inferior, Pause | None], bool]

_GIVEN_UP = Outcome(Reason.INTERRUPT, STOPPED_BY_LIMIT)


class Runner:
    """After `run`, `inferior` holds the output, and the program if it can still be examined."""

    def __init__(self, setup: Setup, backend: Backend | None = None) -> None:
        self._setup, self._backend = setup, backend
        self._inferior: Inferior | None = None
        self._has_switched = False

    @property
    def inferior(self) -> Inferior:
        assert self._inferior is not None
        return self._inferior

    def run(self, inputs: Inputs, timeout: float, watch: Watcher | None = None) -> Outcome:
        """A run that needs devices is made again with them. No answer is asked for twice."""
        if self._has_switched:  # a run must not depend on those before it
            self.close()
        if self._inferior:
            self._inferior.restart(inputs)
        else:
            self._inferior = start(self._setup, inputs, self._backend, will_restart=True)
        replies = _Replies(inputs.stdin if callable(inputs.stdin) else lambda _: None)
        outcome = _play(self._inferior, replies, timeout, watch)
        if not self._needs_devices(outcome):
            return outcome
        self.close()
        replies.rewind()
        if inputs.script:
            inputs.script.rewind()
        self._inferior, self._has_switched = start(with_devices(self._setup), inputs), True
        return _play(self._inferior, replies, timeout, watch)

    def close(self) -> None:
        if self._inferior:
            self._inferior.close()
        self._inferior, self._has_switched = None, False

    def _needs_devices(self, outcome: Outcome) -> bool:
        """A limit stops a process at no fixed point, so its picture would differ on each run."""
        executable = self._setup.executable
        is_cut_off = executable.display is not None and outcome.reason in (
            Reason.TIME,
            Reason.OUTPUT,
        )
        return is_device_fault(executable, outcome) or (is_cut_off and not executable.needs_replay)


class _Replies:
    """A responder whose replies can be given again."""

    def __init__(self, respond: Responder) -> None:
        self._respond, self._given, self._next = respond, list[bytes](), 0

    def __call__(self, output: bytes) -> bytes:
        if self._next == len(self._given):
            self._given.append(self._respond(output) or b"")
        self._next += 1
        return self._given[self._next - 1]

    def rewind(self) -> None:
        self._next = 0


def _play(inferior: Inferior, reply: _Replies, timeout: float, watch: Watcher | None) -> Outcome:
    def has_seen_enough(pause: Pause | None) -> bool:
        with contextlib.suppress(ProbeLost):
            return watch is not None and inferior.is_alive and watch(inferior, pause)
        return False

    began = time.monotonic()
    event: Outcome | Pause = Pause.STARTED
    while isinstance(event, Pause):
        if has_seen_enough(event):
            return _GIVEN_UP
        if event is Pause.WAITING:
            inferior.streams.send(reply(bytes(inferior.streams.stdout)))
        event = inferior.advance(timeout, since=began)
    has_seen_enough(None)
    return event
