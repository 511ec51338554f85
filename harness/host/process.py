"""Starting a process within limits, and ending it with all that it started."""

import contextlib
import os
import resource
import select
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

MIB = 1 << 20


class Launch(NamedTuple):
    """How to start a process. `prepare` runs in the child, just before the program."""

    argv: Sequence[str]
    limits: Mapping[int, int]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    descriptors: tuple[int, ...] = ()
    prepare: tuple[Callable[[], object], ...] = ()


class Confinement(Protocol):
    """What building and running need of a sandbox, when the sources are not trusted."""

    @property
    def root(self) -> Path:
        """The only folder that sources may come from."""

    @property
    def cache(self) -> Path:
        """A build cache that no other submission shares."""

    def tool(
        self, launch: Launch, scratch: Path, *, forks: bool
    ) -> contextlib.AbstractContextManager[Launch]:
        """Confine a build tool, which may write in `scratch`, until the block ends."""

    def program(
        self, launch: Launch, executable: Path, emulator_memory: int
    ) -> contextlib.AbstractContextManager[Launch]:
        """Confine a program until the block ends. The memory is 0 if it runs natively."""

    def replay(self, readable: Sequence[str | Path]) -> None:
        """Confine this process for good. It is about to replay a program, and needs those files."""


def start(launch: Launch, **options: Any) -> "subprocess.Popen[bytes]":
    def in_child() -> None:
        for which, wanted in {resource.RLIMIT_CORE: 0, **launch.limits}.items():
            ceiling = resource.getrlimit(which)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(which, (limit, limit))
        for step in launch.prepare:
            step()

    return subprocess.Popen(
        launch.argv,
        cwd=launch.cwd,
        env=launch.env,
        pass_fds=launch.descriptors,
        preexec_fn=in_child,  # noqa: PLW1509 - it makes system calls only, and takes no lock
        **options,
    )


def end(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process, its descendants and, if it leads one, its group."""
    family = [process.pid, *_descendants(process.pid)] if process.returncode is None else []
    for pid in (*family, -process.pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def _descendants(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):
        for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            yield child
            yield from _descendants(child)


def wait(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """Whether the process ends in time. `Popen.wait` would poll, and add up to half again."""
    if process.returncode is None:
        try:
            descriptor = os.pidfd_open(process.pid)
        except (OSError, AttributeError):  # an old kernel, or a strict container
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
        else:
            try:
                poller = select.poll()
                poller.register(descriptor)
                poller.poll(seconds * 1000)
            finally:
                os.close(descriptor)
    return process.poll() is not None
