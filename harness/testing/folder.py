"""`files=`: a working folder of a program's own."""

import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from harness.host.process import Confinement
from harness.run.native.quota import MAX_FILES, MAX_SIZE, QuotaError
from harness.testing.blame import WrongValueError
from harness.text import encode

Files = Mapping[str, str | bytes]


class MissingFileError(KeyError, AssertionError):
    """A test's failure, and not its mistake."""

    __str__ = AssertionError.__str__


class LeftFiles(dict[str, bytes]):
    def __missing__(self, name: str) -> bytes:
        __tracebackhide__ = True
        raise MissingFileError(f"the program did not write {name}")


class Folder:
    def __init__(self, files: Files, confinement: Confinement | None) -> None:
        for name in map(PurePosixPath, files):
            if name.is_absolute() or not name.parts or ".." in name.parts:
                raise WrongValueError(f"files= takes names within the folder, not {str(name)!r}")
        parent = confinement.cache.parent if confinement else None
        self._temporary = tempfile.TemporaryDirectory(prefix="asmlab-", dir=parent)
        self.path, self.close = Path(self._temporary.name), self._temporary.cleanup
        for file, content in files.items():
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            (self.path / file).write_bytes(encode(content) if isinstance(content, str) else content)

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
                found[str(path.relative_to(self.path))] = path.read_bytes()
        return found
