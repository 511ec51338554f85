"""Child processes, which start within limits and end with all that they started."""

import contextlib
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from harness.host.forms import processes

MIB = 1 << 20

command_line = processes.command_line
cores = processes.cores
end = processes.end
group = processes.group
has_no_room = processes.has_no_room
limit_own_heap = processes.limit_own_heap
machine = processes.machine
scratch_file = processes.scratch_file
user = processes.user
user_cache = processes.user_cache
wait = processes.wait
wrote_too_much = processes.wrote_too_much


class Launch(NamedTuple):
    """How to start a process. `prepare` runs in the child, just before the program."""

    argv: Sequence[str]
    limits: Mapping[str, int]  # cpu, file_size, memory, open_files, processes or stack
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
    options |= processes.popen_options(launch.limits, launch.descriptors, launch.prepare)
    return subprocess.Popen(launch.argv, cwd=launch.cwd, env=launch.env, **options)
