"""The host's disk, through calls that Linux, Windows and macOS all have."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterator
from typing import BinaryIO

from harness.arch.errors import Errno, SyscallError

USUAL_MASK = 0o022
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\0-\x1f]|[. ]\Z')


@contextlib.contextmanager
def as_guest_errors() -> Iterator[None]:
    """Hosts agree on the names of errors, and not on their numbers."""
    try:
        yield
    except OSError as error:
        name = errno.errorcode.get(error.errno or 0, "")
        raise SyscallError(Errno.__members__.get(name, Errno.EIO)) from None


def can_have(name: str) -> bool:
    """Windows refuses some names, and takes others for different ones."""
    return os.name != "nt" or not _NOT_ON_WINDOWS.search(name)


def status(path: str) -> os.stat_result | None:
    """Of a link itself; None if nothing has that name."""
    with as_guest_errors(), contextlib.suppress(FileNotFoundError):
        return os.lstat(path)
    return None


def creation_mask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return USUAL_MASK if os.name == "nt" else mask


def create(path: str, mode: int) -> None:
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode))


def write(path: str, offset: int, content: bytes) -> None:
    with _open_to_change(path) as file:
        file.seek(offset)
        file.write(content)


def resize(path: str, size: int) -> None:
    with _open_to_change(path) as file:
        file.truncate(size)


def remove(path: str) -> None:
    if stat.S_ISDIR(os.lstat(path).st_mode):
        os.rmdir(path)
        return
    try:
        os.unlink(path)
    except PermissionError:  # Windows keeps a file that is read-only
        if os.name != "nt":
            raise
        os.chmod(path, stat.S_IWUSR)
        os.unlink(path)


def rename(old: str, new: str) -> None:
    if os.name == "nt" and os.path.isdir(new):  # Windows does not replace an empty folder
        os.rmdir(new)
    os.replace(old, new)


def _open_to_change(path: str) -> BinaryIO:
    """The program held the file open, so it could write whatever the mode had become."""

    def existing(name: str, flags: int) -> int:
        return os.open(name, flags & ~(os.O_CREAT | os.O_TRUNC))

    try:
        return open(path, "wb", opener=existing)
    except PermissionError:
        mode = stat.S_IMODE(os.stat(path).st_mode)
        os.chmod(path, mode | stat.S_IWUSR)
        try:
            return open(path, "wb", opener=existing)
        finally:
            os.chmod(path, mode)
