"""A limit on all that a program keeps in its working folder."""

import contextlib
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

from harness.run.folder import MAX_FILES, MAX_SIZE

_INTERVAL = 0.05  # seconds between looks


class Quota:
    """Linux has no such limit that works without a mount, so we keep looking."""

    def __init__(self, folder: Path, pid: int) -> None:
        self._folder, self._pid, self._due = folder, pid, time.monotonic() + _INTERVAL

    def is_exceeded(self) -> bool:
        """This is quick to ask often, since it looks only now and then."""
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + _INTERVAL
        found = itertools.chain(_beneath(self._folder), self._deleted_but_open())
        sizes = list(itertools.islice(found, MAX_FILES + 1))
        return len(sizes) > MAX_FILES or sum(sizes) > MAX_SIZE

    def _deleted_but_open(self) -> Iterator[int]:
        with contextlib.suppress(OSError):
            device = self._folder.stat().st_dev
            for descriptor in Path(f"/proc/{self._pid}/fd").iterdir():
                status = descriptor.stat()
                if status.st_dev == device and not status.st_nlink:
                    yield status.st_size


def _beneath(top: Path) -> Iterator[int]:
    for folder, folders, names in os.walk(top):
        for name in (*folders, *names):
            with contextlib.suppress(OSError):  # the program is still at work
                yield Path(folder, name).lstat().st_size
