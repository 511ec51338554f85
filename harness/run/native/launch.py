"""A child process with a channel to its probe, from its start to its outcome."""

import contextlib
import fcntl
import functools
import math
import os
import resource
import select
import signal
import socket
import time
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from harness.diagnostics import KILLED_BY_SIGNAL, refuse
from harness.host import process
from harness.host.process import Launch
from harness.run.frame import Frame
from harness.run.inputs import Inputs
from harness.run.native import qemu
from harness.run.native.probe import CHANNEL, Probe
from harness.run.native.recorder import JOURNAL, Recorder
from harness.run.native.stopped import StoppedProcess, UnhookedProcess
from harness.run.outcome import Outcome, Reason
from harness.run.protocol import ProbeLost, encode_settings
from harness.run.setup import STACK_SIZE, Setup

STARTUP_SECONDS = 60
WHERE_ARE_YOU = signal.SIGXCPU  # no program has a use of its own for it
_GRACE = 3.0  # seconds for a program to say where it is
_QUICK = 0.002  # seconds in which most stops come; until then, output is left in its pipe
_TICK = 0.1

Event = TypeVar("Event")


def command_line(setup: Setup, args: Sequence[str], *qemu_options: str) -> list[str]:
    program = [str(setup.path), *args]
    if not setup.is_emulated:
        return program
    return [*qemu.command(setup.executable.target, setup.cpu), *qemu_options, *program]


class Child:
    """A running program. Closing it ends the program and all that it started.

    `outputs` are descriptors from which the caller takes what the program prints. With
    `supplied` (see `encode_routes`), the run is recorded.
    """

    def __init__(
        self,
        setup: Setup,
        inputs: Inputs,
        *,
        command: Sequence[str] | None = None,
        flags: int = 0,
        watched: Collection[int] = (),
        supplied: Collection[int] | None = None,
        prepare: tuple[Callable[[], object], ...] = (),
        outputs: Collection[int] = (),
        **streams: Any,
    ) -> None:
        target = setup.executable.target
        self.setup, self.inputs = setup, inputs
        self._has_group = bool(streams.get("start_new_session"))
        command = command or command_line(setup, inputs.args)
        if resource.getrlimit(resource.RLIMIT_NOFILE)[0] in range(JOURNAL + 1):
            raise refuse("cannot-start", "too few files may be open; run `ulimit -n 1024` first")
        with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as once_started:
            ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            self.probe = Probe(target, cleanup.enter_context(ours))
            self._channel, self._everything = select.poll(), select.poll()
            self._channel.register(ours, select.POLLIN)
            for each in (ours.fileno(), *outputs):
                self._everything.register(each, select.POLLIN)
            passed = {CHANNEL: once_started.enter_context(theirs).fileno()}
            self.recorder = None
            if supplied is not None:
                with contextlib.suppress(OSError):  # `ulimit -f` may forbid a journal
                    self.recorder = cleanup.enter_context(contextlib.closing(Recorder(target)))
                    passed[JOURNAL] = self.recorder.descriptor
            supplied = supplied if self.recorder else None
            self.probe.send(encode_settings(target, inputs.numeric_seed, flags, watched, supplied))
            moves = []
            for number, descriptor in passed.items():
                # This makes sure that the number is open here, so that the child may keep it.
                spare = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, number)
                once_started.callback(os.close, spare)
                if spare != number:
                    moves.append(functools.partial(os.dup2, spare, number))
            launch = Launch(
                command,
                {"stack": STACK_SIZE},
                setup.cwd,
                descriptors=tuple(passed),
                prepare=(*moves, *prepare),
            )
            if setup.confinement:
                memory = target.qemu_address_space if setup.is_emulated else 0
                launch = cleanup.enter_context(
                    setup.confinement.program(launch, setup.path, memory)
                )
            self.folder = launch.cwd or setup.cwd  # if it has one of its own, where we can see it
            try:
                self.process = process.start(launch, **streams)
            except OSError as error:
                raise refuse(
                    "cannot-start", f"cannot start {command[0]}: {error.strerror}"
                ) from None
            cleanup.callback(process.end, self.process)
            self.close = cleanup.pop_all().close

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def signal(self, number: int) -> None:
        """A sandbox stands between us and the program, but shares its process group."""
        if self.process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(-self.process.pid if self._has_group else self.process.pid, number)

    def wait(
        self,
        on_stop: Callable[[Frame], Event | None],
        on_idle: Callable[[], Event | None] = lambda: None,
        deadline: float = math.inf,
    ) -> Event | Outcome | None:
        """Run until a handler gives an event or the process ends; None at the deadline.

        `on_stop` gets each frame that the probe sends, and must resume the program unless it
        gives an event. `on_idle` is called when there is output, and at each tick.
        """
        is_lost = False
        while (left := deadline - time.monotonic()) > 0:
            try:
                if not is_lost and self._channel.poll(1000 * _QUICK):
                    if (frame := self.probe.receive_frame()) and (event := on_stop(frame)):
                        return event
                    continue
            except ProbeLost:  # most likely because the program has gone
                is_lost = True
            if is_lost:
                has_ended = process.wait(self.process, min(left, _TICK))
            else:  # the program's children may keep the channel open after it has gone
                is_quiet = not self._everything.poll(1000 * min(left, _TICK))
                has_ended = is_quiet and self.process.poll() is not None
            if event := on_idle():
                return event
            if has_ended:
                return self._ended()
        return None

    def next_stop(self, seconds: float, on_idle: Callable[[], None] = lambda: None) -> Frame | None:
        """The next frame, unless the program ends or the time passes first."""
        event = self.wait(lambda frame: frame, on_idle, time.monotonic() + seconds)
        return event if isinstance(event, Frame) else None

    def interrupt(self, on_idle: Callable[[], None] = lambda: None) -> Frame | None:
        """Stop the program wherever it is."""
        self.signal(WHERE_ARE_YOU)
        return self.next_stop(_GRACE, on_idle)

    def examine(self, frame: Frame) -> StoppedProcess:
        if not self.setup.executable.has_library:
            return StoppedProcess(frame, self.probe)
        from harness.toolchain.elf.image import load_image

        return UnhookedProcess(frame, self.probe, load_image(self.setup.executable))

    def stopped(self, frame: Frame) -> Outcome:
        """The outcome of a signal."""
        outcome = Outcome.at_signal(self.examine(frame), self.setup.executable.system)
        return outcome._replace(cpu=self.setup.cpu)

    def at_limit(self, reason: Reason, limit: str, frame: Frame | None) -> Outcome:
        return Outcome.at_limit(reason, limit, self.examine(frame) if frame else None)

    def _ended(self) -> Outcome:
        """The outcome of a process that has ended with no message from the probe."""
        code = self.process.wait()
        if code >= 0:
            return Outcome(Reason.EXIT, code)
        quiet = -code in (signal.SIGPIPE, signal.SIGINT)
        return Outcome(Reason.EXIT if quiet else Reason.CRASH, KILLED_BY_SIGNAL - code)
