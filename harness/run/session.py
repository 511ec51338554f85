"""A program that runs under our control: it starts paused, and stops again at events."""

import contextlib
import errno
import select
import signal
import time
from collections.abc import Collection
from enum import Enum, auto

from harness import process
from harness.build.image import load_image
from harness.diagnostics import refuse
from harness.process import MIB
from harness.run.launch import WHERE_ARE_YOU, Child, Outcome, Reason, Setup, seconds
from harness.run.probe import CHANNEL, PAUSE, SCRIPTED, Frame, ProbeLost
from harness.run.script import Script
from harness.run.streams import Streams

MAX_OUTPUT = 8 * MIB
# Calls that leave nothing behind in the process but what it can see in its own memory.
HARMLESS = ("read", "write", "getrandom", "nanosleep", "clock_gettime", "gettimeofday")

_STARTUP_SECONDS = 60
_USUAL_STARTUP = 0.1  # where starting takes longer, time limits stretch in proportion
_QUICK = 2  # milliseconds in which most events come; until then, output is left in its pipe
_TICK = 100
_NUMBER_MASK = 0x3FFF  # a watched call's number comes with a mark in its top bits


class Pause(Enum):
    WAITING = auto()  # for input
    RETURNED = auto()  # from a function that we called
    PRINTED = auto()


class Session:
    """`frame` is where the program is paused, or None while it runs."""

    def __init__(
        self, setup: Setup, streams: Streams, watched: Collection[int], script: Script | None
    ) -> None:
        """Start a program, which takes over the streams. `watched` are system calls to stop at."""
        self.image, self.target = load_image(setup.executable), setup.executable.target
        self.streams, self.script = streams, script
        self.sleeps = True
        self.is_pristine = True  # it has made no watched call that could outlast a restart
        self._names = {number: name for name, number in self.target.linux.numbers.items()}
        watched = {*watched, self.target.linux.numbers["getrandom"]} if script else watched
        began = time.monotonic()
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(streams.close)
            self.child = cleanup.enter_context(
                Child(
                    setup,
                    flags=PAUSE | (SCRIPTED if script else 0),
                    watched=watched,
                    prepare=(_ignore_until_caught, *streams.prepare),
                    **streams.for_child,
                )
            )
            self.probe = self.child.probe
            self._channel, self._everything = select.poll(), select.poll()
            self._channel.register(self.probe, select.POLLIN)
            for each in (self.probe.fileno(), *streams.outputs):
                self._everything.register(each, select.POLLIN)
            self.start = self._first_frame()
            self.frame: Frame | None = self.start.copy()
            self.close = cleanup.pop_all().close
        self.slowness = max(1.0, (time.monotonic() - began) / _USUAL_STARTUP)

    def _first_frame(self) -> Frame:
        with contextlib.suppress(ProbeLost):
            if self._channel.poll(1000 * _STARTUP_SECONDS) and (
                frame := self.probe.receive_frame()
            ):
                if frame["pc"] == self.image.runtime["paused"]:
                    frame["pc"] += 4
                    return frame
        self.streams.drain(MAX_OUTPUT)
        said = (self.streams.stderr or self.streams.stdout)[:300].decode(errors="replace").strip()
        raise refuse(
            "cannot-start", f"the program did not start: {said or 'it may need too much memory'}"
        )

    def advance(
        self, timeout: float, *, since: float | None = None, until_output: bool = False
    ) -> Outcome | Pause:
        """Run to the next event. The time limit counts from `since`, or from now."""
        deadline = (since or time.monotonic()) + timeout * self.slowness
        try:
            event = self._advance(deadline, until_output)
        except ProbeLost:
            event = self._ended(deadline)
        self.streams.drain(MAX_OUTPUT)
        if event is None and self._is_flooded():
            return self._stop(Reason.OUTPUT, f"{MAX_OUTPUT // MIB} MiB")
        return event or self._stop(Reason.TIME, seconds(timeout * self.slowness))

    def _advance(self, deadline: float, until_output: bool) -> Outcome | Pause | None:
        printed = len(self.streams.stdout)
        while time.monotonic() < deadline:
            if self.frame:
                paused, self.frame = self.frame, None
                self.probe.resume(paused)
            if not self._channel.poll(_QUICK):
                ready = self._everything.poll(_TICK)
                self.streams.drain(MAX_OUTPUT)
                if self._is_flooded():
                    return None
                if until_output and len(self.streams.stdout) > printed:
                    return Pause.PRINTED
                if not ready and self.child.process.poll() is not None:
                    return self.child.ended()
            elif frame := self.probe.receive_frame():
                self.frame = frame
                if event := self._handle(frame):
                    return event
        return None

    def _is_flooded(self) -> bool:
        return max(len(self.streams.stdout), len(self.streams.stderr)) > MAX_OUTPUT

    def _ended(self, deadline: float) -> Outcome | None:
        """The channel has closed, most likely because the program has gone."""
        while time.monotonic() < deadline and not self._is_flooded():
            if process.wait(self.child.process, _TICK / 1000):
                return self.child.ended()
            self.streams.drain(MAX_OUTPUT)
        return None

    def _stop(self, reason: Reason, limit: str) -> Outcome:
        if self.frame:  # between two of our own stops
            return Outcome.at_limit(reason, limit, self.frame)

        def drain(wait: float) -> bool:
            self.streams.drain(2 * MAX_OUTPUT)
            return bool(self._channel.poll(1000 * wait))

        outcome = self.child.stop_at_limit(reason, limit, drain)
        self.is_pristine = False  # our signal may still be pending
        self.streams.drain(MAX_OUTPUT)
        self.frame = outcome.frame
        return outcome

    def _handle(self, frame: Frame) -> Outcome | Pause | None:
        """Deal with a stop, or give the event that the caller must deal with."""
        pc, runtime = frame["pc"], self.image.runtime
        if frame.signal != signal.SIGTRAP:
            return self.child.stopped(frame)
        if pc == runtime["returned"]:
            return Pause.RETURNED
        if pc == runtime.get("drawing") and self.script:
            self.script.answer_mars(frame)
            frame["pc"] += 4
            return None
        is_hook = self.image.number(pc + 4, 4) == int.from_bytes(
            self.target.linux.instruction, "little"
        )
        if is_hook and self.image.in_runtime(pc):
            return self._system_call(frame)
        return self.child.stopped(frame)

    def _system_call(self, frame: Frame) -> Outcome | Pause | None:
        linux = self.target.linux
        frame[linux.number_register] &= _NUMBER_MASK
        frame["pc"] += 4
        name, first = self._names.get(frame[linux.number_register]), frame[linux.arguments[0]]
        if name in ("exit", "exit_group") and self.is_pristine:
            return Outcome(Reason.EXIT, first & 0xFF, frame)
        if name == "read" and first == 0 and self.streams.would_wait():
            return Pause.WAITING
        if name == "getrandom" and self.script:
            self.skip_call(self.script.answer_getrandom(frame, self.probe))
        elif name == "nanosleep" and not self.sleeps:
            self.skip_call(0)
        elif name == "close" and first == CHANNEL:  # a program may close all that it can
            self.skip_call(-errno.EBADF)
        elif name not in HARMLESS:
            self.is_pristine = False
        return None

    def skip_call(self, result: int) -> None:
        """Answer the system call that the program is paused at, in the kernel's place."""
        assert self.frame is not None
        linux = self.target.linux
        self.frame["pc"] += 4
        self.frame[linux.result] = abs(result) if linux.failure_register else result
        if linux.failure_register:
            self.frame[linux.failure_register] = result < 0


def _ignore_until_caught() -> None:
    """A sandbox gets our question too, and must not die of it. The probe installs a handler."""
    signal.signal(WHERE_ARE_YOU, signal.SIG_IGN)
