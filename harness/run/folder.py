"""A temporary working folder for one run, and the limit on what it may hold."""

import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness.host.process import MIB, Confinement

MAX_FILES, MAX_SIZE = 1000, 64 * MIB


class QuotaError(AssertionError):
    def __init__(self) -> None:
        limit = f"{MAX_FILES:,} files or {MAX_SIZE // MIB} MiB"
        super().__init__(f"the program put more than {limit} in its folder")


class WorkingFolder:
    def __init__(self, files: Mapping[str, bytes], confinement: Confinement | None) -> None:
        parent = confinement.cache.parent if confinement else None
        self._temporary = tempfile.TemporaryDirectory(prefix="asmlab-", dir=parent)
        self.path, self.close = Path(self._temporary.name), self._temporary.cleanup
        for file, content in files.items():
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            (self.path / file).write_bytes(content)

    def read(self) -> dict[str, bytes]:
        """Ordinary files only: the program may have left a link to anywhere."""
        __tracebackhide__ = True
        found, room = dict[str, bytes](), MAX_SIZE
        for folder, _, names in os.walk(self.path):
            for path in (Path(folder, name) for name in sorted(names)):
                if not stat.S_ISREG((status := path.lstat()).st_mode):
                    continue
                if (room := room - status.st_size) < 0 or len(found) == MAX_FILES:
                    raise QuotaError
                path.chmod(status.st_mode | stat.S_IRUSR)  # a beginner's `open` often has no mode
                found[path.relative_to(self.path).as_posix()] = path.read_bytes()
        return found
