"""Files as the replayed program sees them. The disk changes only when a change is committed."""

import errno
import os
import stat
from typing import NamedTuple

from harness.arch.errors import Errno
from harness.host.process import MIB
from harness.replay.cpu.halt import cannot_replay

MAX_SIZE = 64 * MIB  # of all files that are opened and all that is written


class SyscallError(Exception):
    """A failure that the program is told of."""

    def __init__(self, number: Errno) -> None:
        self.number = number

    @classmethod
    def from_host(cls, error: OSError) -> "SyscallError":
        """Hosts agree on the names of errors, and not on their numbers."""
        return cls(Errno.__members__.get(errno.errorcode.get(error.errno or 0, ""), Errno.EIO))


class FileChange(NamedTuple):
    """`content` at an offset; with no offset, the whole file; with no content, its removal."""

    answer: int  # the number of the system call that made it
    path: str
    offset: int | None
    content: bytes | None
    mode: int = 0o666


class FileOverlay:
    """With `is_confined`, the disk is out of reach: there are only the files that it has made."""

    def __init__(self, *, is_confined: bool) -> None:
        self._is_confined = is_confined
        self._originals: dict[str, bytes | None] = {}
        self._contents: dict[str, bytearray | None] = {}
        self._changes: list[FileChange] = []
        self._committed = self._size = 0

    def content(self, path: str) -> bytearray | None:
        """None if there is no such file. Raises SyscallError if it cannot be read."""
        if path not in self._contents:
            if path not in self._originals:
                try:
                    self._originals[path] = None if self._is_confined else self._read(path)
                except OSError as error:
                    raise SyscallError.from_host(error) from None
            original = self._originals[path]
            self._contents[path] = None if original is None else bytearray(original)
        return self._contents[path]

    def held(self) -> dict[str, bytes]:
        """Every file that has been opened or made, and is still there."""
        return {path: bytes(it) for path, it in self._contents.items() if it is not None}

    def require_writable(self, path: str) -> None:
        if self._is_confined:
            return
        folder = os.path.dirname(path)
        if not os.path.isdir(folder):
            raise SyscallError(Errno.ENOENT)
        if not os.access(path if os.path.exists(path) else folder, os.W_OK):
            raise SyscallError(Errno.EACCES)

    def change(self, change: FileChange) -> None:
        self._spend(len(change.content or b""))
        self._apply(change)
        self._changes.append(change)

    def commit(self, answers: int) -> None:
        """Carry out, once, the changes that the first system calls have made."""
        while self._committed < len(self._changes) and not self._is_confined:
            number, path, offset, content, mode = self._changes[self._committed]
            if number >= answers:
                return
            self._committed += 1
            if content is None:
                os.unlink(path)
                continue
            flags = os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if offset is None else 0)
            with open(os.open(path, flags, mode), "wb") as file:
                file.seek(0 if offset is None else offset)
                file.write(content)

    def rewind(self, answers: int) -> None:
        self._changes = [each for each in self._changes if each.answer < answers]
        self._committed = min(self._committed, len(self._changes))
        self._contents.clear()
        for change in self._changes:
            self._apply(change)

    def _apply(self, change: FileChange) -> None:
        _, path, offset, content, _ = change
        file = self.content(path)
        if offset is None or content is None:
            self._contents[path] = None if content is None else bytearray(content)
        elif file is not None:
            self._spend(max(offset - len(file), 0))
            file += bytes(max(offset - len(file), 0))
            file[offset : offset + len(content)] = content

    def _read(self, path: str) -> bytes | None:
        try:
            status = os.stat(path)
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise cannot_replay(f"it opens {path}, which is not an ordinary file")
        self._spend(status.st_size)
        with open(path, "rb") as file:
            return file.read(MAX_SIZE)

    def _spend(self, size: int) -> None:
        if self._size + size > MAX_SIZE:
            raise cannot_replay(f"its files hold more than {MAX_SIZE // MIB} MiB")
        self._size += size
