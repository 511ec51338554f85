"""The store of the user's source files: the disk, with any unsaved text laid over it."""

import errno
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from harness.text import decode, encode

MAX_FILE_SIZE = 16 << 20


class NotAFileError(OSError):
    """A folder, a device or a pipe, where a source file should be."""


class SourceStore:
    """`unsaved` has an editor's text for each path, which need not exist on the disk.

    Unless it `allows_commands`, a build runs none that a source names, as in m4's `syscmd`.
    Its builds are kept in `cache`, if not with all others.
    """

    def __init__(
        self,
        unsaved: Mapping[str, str] | None = None,
        *,
        allows_commands: bool = True,
        cache: Path | None = None,
    ) -> None:
        self.allows_commands, self.cache = allows_commands, cache
        texts = (unsaved or {}).items()
        self.unsaved = {os.path.abspath(path): encode(text) for path, text in texts}

    def read(self, path: str) -> bytes:
        """Raises OSError, with EFBIG for a file over the limit."""
        if path in self.unsaved:
            _require_small(len(self.unsaved[path]))
            return self.unsaved[path]
        try:
            status = os.stat(path)
        except ValueError:  # a name with a zero byte in it
            raise FileNotFoundError from None
        if not stat.S_ISREG(status.st_mode):
            raise NotAFileError
        _require_small(status.st_size)
        with open(path, "rb") as file:
            return file.read(MAX_FILE_SIZE)

    def lines(self, path: str) -> list[str]:
        """The lines of a file, or none if it cannot be read."""
        try:
            return decode(self.read(path)).split("\n")
        except OSError:
            return []

    def names(self, folder: str) -> list[str]:
        """The names of the files in a folder, in order."""
        names = {name for parent, name in map(os.path.split, self.unsaved) if parent == folder}
        try:
            with os.scandir(folder) as entries:
                return sorted(names.union(entry.name for entry in entries if entry.is_file()))
        except OSError:
            return sorted(names)


def _require_small(size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))


DISK = SourceStore()
