"""The system calls that take a path. Each makes its checks in the order in which Linux does."""

import functools
import os
import posixpath
import stat
from collections.abc import Callable, Container
from pathlib import Path

from harness.arch.emulation import ACCESS_MODE, READ_ONLY, WRITE_ONLY
from harness.arch.errors import Errno, SyscallError
from harness.arch.target import Target
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel import disk
from harness.replay.kernel.descriptors import (
    DEVICES,
    MAX_DESCRIPTORS,
    STREAMS,
    Descriptor,
    lowest_free,
)
from harness.replay.kernel.files import TEMPORARY_FOLDER, FileOverlay
from harness.replay.kernel.inodes import DOTS, MAY_READ, MAY_SEARCH, MAY_WRITE, Inode, PathEnd
from harness.replay.kernel.request import WORKING_FOLDER, Handler, Reply, Request
from harness.replay.kernel.status import FileStatus, as_stat, as_stat64, as_statx, status_of
from harness.systems.calls import OWN_EXECUTABLE

_NO_FOLLOW, _REMOVE_FOLDER, _NO_AUTOMOUNT, _EMPTY_PATH = 0x100, 0x200, 0x800, 0x1000  # AT_ flags
_SYNC_HINTS = 0x6000
_FILE_MODES, _FOLDER_MODES = 0o7777, 0o1777
_TERMINAL, _TERMINAL_BLOCK = 136 << 8, 1024
_DEVICE_NUMBERS = {"/dev/null": 259, "/dev/zero": 261, "/dev/random": 264, "/dev/urandom": 265}


def _as_creation(call: Request) -> Request:
    flags = WRITE_ONLY | call.abi.open.create | call.abi.open.truncate
    return call.given(WORKING_FOLDER, call.arguments[0], flags, call.arguments[1])


# The calls that open a file, and how to put each as `openat`.
OPENINGS: dict[str, Callable[[Request], Request]] = {
    "openat": lambda it: it,
    "open": lambda it: it.given(WORKING_FOLDER, *it.arguments),
    "creat": _as_creation,
}


def device_named(path: str) -> str | None:
    """The engine has these on every host."""
    plain = posixpath.normpath(path)
    return plain if plain in DEVICES and not path.endswith("/") else None


class PathCalls:
    def __init__(self, files: FileOverlay, executable: Path, terminals: Container[int]) -> None:
        self._files, self._tree = files, files.tree
        self._executable, self._terminals = executable, terminals

    def handlers(self) -> dict[str, Handler]:
        here = WORKING_FOLDER
        return {
            **{name: functools.partial(self._open_by, name) for name in OPENINGS},
            **self._status_handlers("", as_stat),
            **self._status_handlers("64", as_stat64),
            "faccessat": self._access,
            "mkdirat": self._make_folder,
            "unlinkat": self._remove,
            "renameat": self._rename,
            "readlinkat": self._read_link,
            "newfstatat": lambda it: it.filling(2, as_stat(self._status_at(it, 3), it.target)),
            "fstatat64": lambda it: it.filling(2, as_stat64(self._status_at(it, 3), it.target)),
            "statx": self._extended_status,
            "getcwd": self._working_folder,
            "readlink": lambda it: self._read_link(it.given(here, *it.arguments)),
            "access": lambda it: self._access(it.given(here, *it.arguments)),
            "mkdir": lambda it: self._make_folder(it.given(here, *it.arguments)),
            "unlink": lambda it: self._remove(it.given(here, it.arguments[0], 0)),
            "rmdir": lambda it: self._remove(it.given(here, it.arguments[0], _REMOVE_FOLDER)),
            "rename": lambda it: self._rename(
                it.given(here, it.arguments[0], here, it.arguments[1])
            ),
        }

    def _resolve(self, call: Request, index: int = 0, *, follows: bool | None = None) -> PathEnd:
        """The argument at `index` is a folder's descriptor, and the next is a path."""
        path, start = call.path(index + 1), self._files.working_folder
        if device := device_named(path):
            raise cannot_replay(f"it treats {device} as an ordinary file")
        if path and call.integer(index) != WORKING_FOLDER and not path.startswith("/"):
            if (descriptor := call.descriptor(index)).path in DEVICES:
                raise SyscallError(Errno.ENOTDIR)
            start = self._files.inode_of(descriptor)
        return self._tree.resolve(start, path, follows=follows)

    def _require_changeable(self, folder: Inode) -> None:
        if not folder.is_linked:
            raise SyscallError(Errno.ENOENT)
        self._tree.require(folder, MAY_WRITE | MAY_SEARCH)

    def _require_place(self, end: PathEnd) -> None:
        """For something new."""
        if end.folder.is_linked:
            end.require_short_name()
        self._require_changeable(end.folder)

    # Opening

    def _open_by(self, name: str, call: Request) -> Reply:
        return self._open(OPENINGS[name](call))

    def _open(self, call: Request) -> Reply:
        path, flags, known = call.path(1), call.integer(2), call.abi.open
        if flags & known.unsupported or (flags & known.create and flags & known.directory):
            raise cannot_replay(f"it opens a file with the flags {flags % 2**32:#o}")
        if (number := lowest_free(call.state.descriptors)) >= MAX_DESCRIPTORS:
            raise SyscallError(Errno.EMFILE)
        if device := device_named(path):
            self._open_device(call, device, flags)
        else:
            opener = self._open_nameless if flags & known.nameless else self._open_named
            self._files.note_opening(opener(call, flags, call.integer(3) & _FILE_MODES))
        return number, call.memory.string(call.arguments[1])

    def _open_device(self, call: Request, device: str, flags: int) -> None:
        known = call.abi.open
        if flags & known.create and flags & known.exclusive:
            raise SyscallError(Errno.EEXIST)
        if flags & known.directory:
            raise SyscallError(Errno.ENOTDIR)
        if device in STREAMS:
            standard = call.state.descriptors.get(STREAMS[device])
            if standard is None or STREAMS.get(standard.path) != STREAMS[device]:
                raise cannot_replay(f"it opens {device} after redirecting it")

    def _open_nameless(self, call: Request, flags: int, mode: int) -> Inode:
        if not flags & call.abi.open.directory or flags & ACCESS_MODE == READ_ONLY:
            raise SyscallError(Errno.EINVAL)
        if call.path(1) != TEMPORARY_FOLDER:  # where `tmpfile` asks, and which Windows lacks
            if not (folder := self._resolve(call, follows=True).existing()).is_folder:
                raise SyscallError(Errno.ENOTDIR)
            self._require_changeable(folder)
        return self._files.create(None, stat.S_IFREG, mode)

    def _open_named(self, call: Request, flags: int, mode: int) -> Inode:
        known = call.abi.open
        creates, truncates = flags & known.create, flags & known.truncate
        must_be_new = creates and flags & known.exclusive
        if creates and (end := self._resolve(call)).has_slash and end.name not in DOTS:
            raise SyscallError(Errno.EISDIR)
        end = self._resolve(call, follows=not (must_be_new or flags & known.no_follow))
        if creates and end.inode is None:
            self._require_place(end)
            return self._files.create(end, stat.S_IFREG, mode)
        inode = end.existing()
        access = MAY_READ if flags & ACCESS_MODE != WRITE_ONLY else 0
        access |= MAY_WRITE if truncates or flags & ACCESS_MODE != READ_ONLY else 0
        if must_be_new:
            raise SyscallError(Errno.EEXIST)
        if flags & known.directory and not inode.is_folder:
            raise SyscallError(Errno.ENOTDIR)
        if stat.S_ISLNK(inode.mode):
            raise SyscallError(Errno.ELOOP)
        if inode.is_folder and (creates or access & MAY_WRITE):
            raise SyscallError(Errno.EISDIR)
        self._tree.require(inode, access)
        if truncates and stat.S_ISREG(inode.mode):
            self._files.resize(inode, 0)
        elif not inode.is_folder:
            self._files.content(inode)
        return inode

    # Changing folders

    def _make_folder(self, call: Request) -> int:
        if (end := self._resolve(call)).inode:
            raise SyscallError(Errno.EEXIST)
        self._require_place(end)
        self._files.create(end, stat.S_IFDIR, call.integer(2) & _FOLDER_MODES)
        return 0

    def _remove(self, call: Request) -> int:
        if (flags := call.integer(2)) & ~_REMOVE_FOLDER:
            raise SyscallError(Errno.EINVAL)
        end = self._resolve(call)
        if end.name in DOTS:
            as_folder = Errno.EINVAL if end.name == "." else Errno.ENOTEMPTY
            raise SyscallError(as_folder if flags else Errno.EISDIR)
        self._require_removable(end, as_folder=bool(flags))
        self._files.remove(end.existing())
        return 0

    def _require_removable(self, end: PathEnd, *, as_folder: bool) -> None:
        inode = end.existing()
        self._require_changeable(end.folder)
        if inode.is_folder != as_folder:
            raise SyscallError(Errno.ENOTDIR if as_folder else Errno.EISDIR)
        if as_folder and not inode.is_empty():
            raise SyscallError(Errno.ENOTEMPTY)

    def _rename(self, call: Request) -> int:
        old, new = self._resolve(call), self._resolve(call, 2)
        if old.folder.device != new.folder.device:
            raise SyscallError(Errno.EXDEV)
        if old.name in DOTS or new.name in DOTS:
            raise SyscallError(Errno.EBUSY)
        inode = old.existing()
        if not new.folder.is_linked:
            raise SyscallError(Errno.ENOENT)
        new.require_short_name()
        if new.has_slash and not inode.is_folder:
            raise SyscallError(Errno.ENOTDIR)
        if inode in new.folder.lineage():
            raise SyscallError(Errno.EINVAL)
        if new.inode and new.inode in old.folder.lineage():
            raise SyscallError(Errno.ENOTEMPTY)
        if new.inode is not inode:
            self._require_changeable(old.folder)
            self._require_changeable(new.folder)
            if new.inode:
                self._require_removable(new, as_folder=inode.is_folder)
            self._files.rename(inode, new)
        return 0

    # Asking

    def _access(self, call: Request) -> int:
        if (access := call.integer(2)) & ~(MAY_READ | MAY_WRITE | MAY_SEARCH):
            raise SyscallError(Errno.EINVAL)
        if not device_named(call.path(1)):
            self._tree.require(self._resolve(call, follows=True).existing(), access)
        elif access & MAY_SEARCH:
            raise SyscallError(Errno.EACCES)
        return 0

    def _working_folder(self, call: Request) -> Reply:
        if not (folder := self._files.working_folder).is_linked:
            raise SyscallError(Errno.ENOENT)
        path = _as_guest_path(folder.path) + b"\0"
        if len(path) > call.arguments[1]:
            raise SyscallError(Errno.ERANGE)
        return call.filling(0, path, len(path))

    def _read_link(self, call: Request) -> Reply:
        if (size := call.integer(3)) <= 0:
            raise SyscallError(Errno.EINVAL)
        if call.path(1) == OWN_EXECUTABLE:
            target = _as_guest_path(str(self._executable))
        else:
            inode = self._resolve(call, follows=False).existing()
            if not (stat.S_ISLNK(inode.mode) and inode.origin):
                raise SyscallError(Errno.EINVAL)
            with disk.as_guest_errors():
                target = os.fsencode(os.readlink(inode.origin))
        return call.filling(2, target[:size], len(target[:size]))

    def _status_handlers(
        self, suffix: str, lay_out: Callable[[FileStatus, Target], bytes]
    ) -> dict[str, Handler]:
        def by_path(flags: int, call: Request) -> Reply:
            status = self._status_at(call.given(WORKING_FOLDER, call.arguments[0], flags), 2)
            return call.filling(1, lay_out(status, call.target))

        def by_descriptor(call: Request) -> Reply:
            return call.filling(1, lay_out(self._status_of(call.descriptor()), call.target))

        return {
            f"stat{suffix}": functools.partial(by_path, 0),
            f"lstat{suffix}": functools.partial(by_path, _NO_FOLLOW),
            f"fstat{suffix}": by_descriptor,
        }

    def _extended_status(self, call: Request) -> Reply:
        return call.given(call.argument(4)).filling(
            0, as_statx(self._status_at(call, 2), call.target)
        )

    def _status_at(self, call: Request, flags_index: int) -> FileStatus:
        path, flags = call.path(1), call.integer(flags_index)
        if not path and flags & _EMPTY_PATH:
            if call.integer(0) == WORKING_FOLDER:
                return status_of(self._files.working_folder)
            return self._status_of(call.descriptor())
        if flags & ~(_NO_FOLLOW | _NO_AUTOMOUNT | _EMPTY_PATH | _SYNC_HINTS):
            raise SyscallError(Errno.EINVAL)
        if device := device_named(path):
            return self._device_status(device)
        return status_of(self._resolve(call, follows=not flags & _NO_FOLLOW).existing())

    def _status_of(self, descriptor: Descriptor) -> FileStatus:
        if descriptor.path in DEVICES:
            return self._device_status(descriptor.path)
        return status_of(self._files.inode_of(descriptor))

    def _device_status(self, path: str) -> FileStatus:
        if path not in STREAMS:
            return FileStatus(stat.S_IFCHR | 0o666, special=_DEVICE_NUMBERS[path])
        if STREAMS[path] in self._terminals:
            return FileStatus(stat.S_IFCHR | 0o620, special=_TERMINAL, block=_TERMINAL_BLOCK)
        return FileStatus(stat.S_IFIFO | 0o600)


def _as_guest_path(path: str) -> bytes:
    """The C library wants one that starts with a slash, so a drive is left out."""
    return os.fsencode(os.path.splitdrive(path)[1].replace(os.sep, "/"))
