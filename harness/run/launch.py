"""Starting an executable with a channel to its probe, and learning how it ended."""

import contextlib
import fcntl
import os
import resource
import signal
import socket
import subprocess
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from harness import process
from harness.build import tools
from harness.build.executable import Executable
from harness.diagnostics import KILLED_BY_SIGNAL, STOPPED_BY_LIMIT, refuse
from harness.process import MIB, Confinement, Launch
from harness.run.probe import CHANNEL, Frame, Probe, ProbeLost, encode_routes, encode_seed
from harness.targets import Target
from harness.text import nearest

STACK_SIZE = 8 * MIB
WHERE_ARE_YOU = signal.SIGXCPU  # no program has a use of its own for it
_MARS_RUNTIME = 0x0E00_0000  # as in mars.ld
_GRACE = 3.0  # seconds for a program to say where it is


class Reason(Enum):
    EXIT = "exit"
    CRASH = "crash"
    INTERRUPT = "interrupt"
    TIME = "time"
    OUTPUT = "output"


class Outcome(NamedTuple):
    """How a run ended. With a frame, the program is still there to be examined."""

    reason: Reason
    status: int
    frame: Frame | None = None
    limit: str = ""  # the one that was passed, in words

    @classmethod
    def at_limit(cls, reason: Reason, limit: str, frame: Frame | None) -> "Outcome":
        return cls(reason, STOPPED_BY_LIMIT, frame, limit)


def seconds(amount: float) -> str:
    return f"{amount:.3g} second{'' if amount == 1 else 's'}"


class Setup(NamedTuple):
    """All that a run needs besides its streams."""

    executable: Executable
    args: Sequence[str] = ()
    seed: int | None = None
    cpu: str | None = None
    cwd: Path | None = None
    confinement: Confinement | None = None

    @property
    def is_emulated(self) -> bool:
        return self.cpu is not None or not self.executable.target.runs_natively

    def command(self, *qemu_options: str) -> list[str]:
        target = self.executable.target
        program = [str(self.executable.path), *self.args]
        if not self.is_emulated:
            return program
        qemu = tools.qemu(target).require()
        cpu = _known_cpu(target, self.cpu) if self.cpu else target.cpu
        return [qemu, *(("-cpu", cpu) if cpu else ()), *qemu_options, *program]


def _known_cpu(target: Target, cpu: str) -> str:
    listed = subprocess.run(
        [tools.qemu(target).require(), "-cpu", "help"], capture_output=True, text=True, check=False
    )
    names = [line.split()[-1].strip("'") for line in listed.stdout.splitlines() if line.strip()]
    if cpu not in names:
        close = nearest(cpu, names)
        advice = f"did you mean {close}?" if close else f"`{target.qemu} -cpu help` lists them"
        raise refuse("usage", f"QEMU has no CPU called {cpu}; {advice}")
    return cpu


class Child:
    """A running program. Closing it ends the program and all that it started."""

    def __init__(
        self,
        setup: Setup,
        *,
        command: Sequence[str] | None = None,
        flags: int = 0,
        watched: Collection[int] = (),
        prepare: tuple[Callable[[], object], ...] = (),
        **streams: Any,
    ) -> None:
        target = setup.executable.target
        self.setup = setup
        self._has_group = bool(streams.get("start_new_session"))
        command = command or setup.command()
        if resource.getrlimit(resource.RLIMIT_NOFILE)[0] in range(CHANNEL + 1):
            raise refuse("cannot-start", "too few files may be open; run `ulimit -n 1024` first")
        with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as once_started:
            ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            self.probe = Probe(target, cleanup.enter_context(ours))
            routes = encode_routes(target, watched, seeded=setup.seed is not None)
            self.probe.send(routes + encode_seed(target, setup.seed, flags))
            # This makes sure that CHANNEL is open here, so that the child may keep that number.
            spare = fcntl.fcntl(once_started.enter_context(theirs), fcntl.F_DUPFD_CLOEXEC, CHANNEL)
            once_started.callback(os.close, spare)
            launch = Launch(
                command,
                {resource.RLIMIT_STACK: STACK_SIZE},
                setup.cwd,
                descriptors=(CHANNEL,),
                prepare=(lambda: os.dup2(spare, CHANNEL), *prepare),
            )
            if setup.confinement:
                memory = target.qemu_address_space if setup.is_emulated else 0
                launch = cleanup.enter_context(
                    setup.confinement.program(launch, setup.executable.path, memory)
                )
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

    def stopped(self, frame: Frame) -> Outcome:
        """The outcome of a signal. An unknown MARS syscall traps, but counts as an abort."""
        number = frame.signal
        in_mars_runtime = self.setup.executable.is_mars and frame["pc"] >= _MARS_RUNTIME
        if not 0 < number < signal.NSIG or (number == signal.SIGTRAP and in_mars_runtime):
            number = signal.SIGABRT
        elif number == signal.SIGTRAP and self._is_arithmetic_trap(frame):
            number = signal.SIGFPE
        reason = Reason.INTERRUPT if number in (signal.SIGINT, signal.SIGQUIT) else Reason.CRASH
        return Outcome(reason, KILLED_BY_SIGNAL + number, frame)

    def _is_arithmetic_trap(self, frame: Frame) -> bool:
        with contextlib.suppress(ProbeLost):
            word = int.from_bytes(self.probe.read(frame["pc"], 4), frame.target.byte_order)
            return word in frame.target.linux.arithmetic_traps
        return False

    def ended(self) -> Outcome:
        """The outcome of a process that has ended without a word from the probe."""
        code = self.process.wait()
        if code >= 0:
            return Outcome(Reason.EXIT, code)
        quiet = -code in (signal.SIGPIPE, signal.SIGINT)
        return Outcome(Reason.EXIT if quiet else Reason.CRASH, KILLED_BY_SIGNAL - code)

    def stop_at_limit(self, reason: Reason, limit: str, drain: Callable[[float], bool]) -> Outcome:
        """Ask where the program is. `drain` waits a moment, and tells if the probe has spoken."""
        self.signal(WHERE_ARE_YOU)
        frame = None
        with contextlib.suppress(ProbeLost):
            for _ in range(100):
                if drain(_GRACE / 100) and (frame := self.probe.receive_frame()):
                    break
        return Outcome.at_limit(reason, limit, frame)
