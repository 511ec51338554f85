"""A program that runs under our control: it starts paused, and stops again at events."""

import contextlib
import errno
import signal
import time
from collections.abc import Collection
from enum import Enum, auto

from harness.diagnostics import refuse
from harness.host import process
from harness.host.clock import Stopwatch
from harness.host.process import MIB
from harness.run.frame import PAUSE, SCRIPTED, Frame
from harness.run.journal.interventions import Interventions
from harness.run.journal.journal import Journal, Recording
from harness.run.native.launch import STARTUP_SECONDS, WHERE_ARE_YOU, Child
from harness.run.native.probe import CHANNEL, ProbeLost
from harness.run.native.quota import Quota, QuotaError
from harness.run.native.recorded import journal_of
from harness.run.native.streams import Streams
from harness.run.outcome import Outcome, Reason, seconds
from harness.run.script import Script
from harness.run.setup import Setup
from harness.toolchain.elf.image import load_image

MAX_OUTPUT = 8 * MIB
# Calls that leave nothing behind in the process but what it can see in its own memory.
HARMLESS = ("read", "write", "getrandom", "nanosleep", "clock_gettime", "gettimeofday")

_SHORTEST_WAIT = 0.01
_USUAL_STARTUP = 0.1  # of processor time; where starting takes longer, limits stretch in proportion


class Pause(Enum):
    WAITING = auto()  # for input
    RETURNED = auto()  # from a function that we called
    PRINTED = auto()
    BREAKPOINT = auto()  # at `site`, whose call or return has been made


class NativeInferior:
    """`frame` is where the program is paused, or None while it runs."""

    def __init__(
        self,
        setup: Setup,
        streams: Streams,
        watched: Collection[int],
        script: Script | None,
        *,
        holds_library_exit: bool = False,
    ) -> None:
        """Start a program, which takes over the streams. `watched` are system calls to stop at."""
        self.image, self.target = load_image(setup.executable), setup.executable.target
        self.streams, self.script = streams, script
        self.sleeps, self.site, self._callees = True, 0, dict(setup.breakpoints)
        self._interventions, self._is_at_trap = Interventions(), True
        self._has_ended = False
        self.is_restartable = True  # it has made no watched call that could outlast a restart
        self._names = {number: name for name, number in self.target.linux.numbers.items()}
        watched = {*watched, self.target.linux.numbers["getrandom"]} if script else watched
        began = time.thread_time()
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(streams.close)
            self.child = cleanup.enter_context(
                Child(
                    setup,
                    flags=PAUSE | (SCRIPTED if script else 0),
                    watched=watched,
                    supplied=[self.target.linux.numbers["exit_group"]]
                    if holds_library_exit
                    else (),
                    prepare=(_ignore_until_caught, *streams.prepare),
                    outputs=streams.outputs,
                    **streams.for_child,
                )
            )
            self.probe = self.child.probe
            self.start = self._first_frame()
            if self.child.recorder:
                self.child.recorder.mark()
            self.frame: Frame | None = self.start.copy()
            self.close = cleanup.pop_all().close
        self._stopwatch = Stopwatch(self.child.process.pid)
        startup = time.thread_time() - began + self._stopwatch.startup
        self.slowness = max(1.0, startup / _USUAL_STARTUP)
        self._quota = self.child.folder and Quota(self.child.folder, self._stopwatch.pid)

    def _first_frame(self) -> Frame:
        frame = self.child.next_stop(STARTUP_SECONDS, self._drain)
        if frame and frame["pc"] == self.image.runtime["paused"]:
            frame.skip_trap()
            return frame
        if self.image.executable.needs_replay:
            message = "a program in kernel mode cannot run as a process"
            raise refuse("needs-replay", message, tip="use `run` or `asm.run`")
        self.streams.drain(MAX_OUTPUT)
        said = (self.streams.stderr or self.streams.stdout)[:300].decode(errors="replace").strip()
        raise refuse(
            "cannot-start", f"the program did not start: {said or 'it may need too much memory'}"
        )

    def advance(
        self, timeout: float, *, since: float | None = None, until_output: bool = False
    ) -> Outcome | Pause:
        """Run to the next event. The time limit counts from `since`, or from now."""
        stopwatch, limit = self._stopwatch, timeout * self.slowness
        if since != stopwatch.began:
            stopwatch.start(since or time.monotonic())
        left = stopwatch.began + limit - time.monotonic()
        printed = len(self.streams.stdout)

        def on_idle() -> Pause | None:
            self._drain()
            self._enforce_quota()
            has_printed = until_output and len(self.streams.stdout) > printed
            return Pause.PRINTED if has_printed or self._is_flooded() else None

        event, left = None, left if left > 0 else stopwatch.left(limit)
        while event is None and left > 0:
            with contextlib.suppress(ProbeLost):  # the wait will find out why
                self._resume()
            event = self.child.wait(
                self._on_stop, on_idle, time.monotonic() + max(left, _SHORTEST_WAIT)
            )
            left = stopwatch.left(limit) if event is None else 0
        self._drain()
        if event in (None, Pause.PRINTED) and self._is_flooded():
            event = self._stop(Reason.OUTPUT, f"{MAX_OUTPUT // MIB} MiB")
        event = event or self._stop(Reason.TIME, seconds(limit))
        if not isinstance(event, Outcome) or self._interventions.is_broken:
            return event
        self._has_ended, outcome = True, event
        return outcome._replace(recording=lambda: self.recording(outcome))

    def read(self, address: int, size: int) -> bytes:
        return self.probe.read(address, size)

    def write(self, address: int, content: bytes | bytearray) -> None:
        """While the program is paused at its start, or between calls."""
        self._interventions.note_write(address, content)
        self.probe.write(address, content)

    def abandon_call(self) -> None:
        """Clear the runtime's record of a call that crashed, or later reports would cite it."""
        if self.frame:
            for address, content in self.image.executable.system.abandon_call(self.image).items():
                self.probe.write(address, content)

    def start_again(self) -> None:
        """Pause at the first instruction. The caller has put the memory back."""
        self._interventions, self._is_at_trap, self._has_ended = Interventions(), True, False
        self.frame = self.start.copy()

    def _resume(self) -> None:
        if self.frame:
            paused, self.frame = self.frame, None
            self._interventions.is_broken |= self._has_ended  # a replay cannot go past an ending
            if self._is_at_trap:
                self._interventions.note_resume(paused)
                self._is_at_trap = False
            self.probe.resume(paused)

    def _drain(self) -> None:
        self.streams.drain(MAX_OUTPUT)

    def _enforce_quota(self) -> None:
        if self._quota and self._quota.is_exceeded():
            process.end(self.child.process)
            raise QuotaError

    def _is_flooded(self) -> bool:
        return max(len(self.streams.stdout), len(self.streams.stderr)) > MAX_OUTPUT

    def _stop(self, reason: Reason, limit: str) -> Outcome:
        if self.frame is None:
            # The probe may have output to flush first, so there must be room for it.
            self.frame = self.child.interrupt(lambda: self.streams.drain(2 * MAX_OUTPUT))
            self.is_restartable = False  # our signal may still be pending
            self._drain()
        return self.child.at_limit(reason, limit, self.frame)

    def _on_stop(self, frame: Frame) -> Outcome | Pause | None:
        self._enforce_quota()
        self.frame = frame
        event = self._handle(frame)
        if event is None:
            self._resume()
        return event

    def _handle(self, frame: Frame) -> Outcome | Pause | None:
        """Deal with a stop, or give the event that the caller must deal with."""
        pc, runtime = frame["pc"], self.image.runtime
        if frame.signal != signal.SIGTRAP:
            return self.child.stopped(frame)
        self._is_at_trap = pc in (runtime["returned"], runtime.get("drawing"))
        if pc == runtime["returned"]:
            return Pause.RETURNED
        if pc in self._callees:
            self.site = pc
            frame.transfer(self._callees[pc])
            return Pause.BREAKPOINT
        if pc == runtime.get("drawing") and self.script:
            if draw := self.image.executable.system.draw(self.child.examine(frame)):
                self.script.answer_draw(draw, frame)
            frame.skip_trap()
            return None
        if frame.is_at_hook(self.image):
            return self._system_call(frame)
        return self.child.stopped(frame)

    def _system_call(self, frame: Frame) -> Outcome | Pause | None:
        name, first = self._names.get(frame.enter_call()), frame[self.target.linux.arguments[0]]
        if name in ("exit", "exit_group") and (
            self.is_restartable or self.image.executable.display
        ):
            return Outcome(Reason.EXIT, first & 0xFF, self.child.examine(frame))
        if name == "read" and first == 0 and self.streams.would_wait():
            return Pause.WAITING
        if name == "getrandom" and self.script:
            self.skip_call(self.script.answer_getrandom(frame, self.probe))
        elif name == "nanosleep" and not self.sleeps:
            self.skip_call(0)
        elif name == "close" and first == CHANNEL:  # a program may close all that it can
            self.skip_call(-errno.EBADF)
        elif name not in HARMLESS:
            self.is_restartable = False
        return None

    def skip_call(self, result: int) -> None:
        """Answer the system call that the program is paused at, in the kernel's place."""
        assert self.frame is not None
        self.frame.skip_call(result)

    def journal(self, outcome: Outcome | None = None) -> Journal:
        """What has come in since the start. Give the outcome if the run is over."""
        flags = PAUSE | (SCRIPTED if self.script else 0)
        journal = journal_of(self.child, outcome)
        return journal._replace(flags=flags, interventions=self._interventions.so_far())

    def recording(self, outcome: Outcome | None = None) -> Recording:
        return Recording(self.child.setup, self.journal(outcome))

    @property
    def interventions(self) -> int:
        """How often the program has been sent on from a trap."""
        return self._interventions.count

    @property
    def is_alive(self) -> bool:
        return self.frame is not None and self.child.process.returncode is None

    @property
    def is_replayable(self) -> bool:
        return not self._interventions.is_broken


def _ignore_until_caught() -> None:
    """A sandbox gets our signal too, and must not die of it. The probe installs a handler."""
    signal.signal(WHERE_ARE_YOU, signal.SIG_IGN)
