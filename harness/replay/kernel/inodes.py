"""The tree of files and folders that a program sees. It is read from the disk as it is explored."""

import itertools
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.arch.errors import Errno, SyscallError
from harness.host import process
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel import disk
from harness.systems.calls import OWN_PROCESS

MAY_READ, MAY_WRITE, MAY_SEARCH = 4, 2, 1  # as in a mode, and as `access` takes them
DOTS = (".", "..")
_OWNER_SHIFT, _ANY_EXECUTE = 6, 0o111
_NAME_MAX, _MAX_LINKS = 255, 40


@dataclass(eq=False)
class Inode:
    """`origin` is where the disk has it, and `status` what the disk said of it."""

    mode: int
    number: int
    name: str = ""
    folder: "Inode | None" = None  # a root has none
    is_linked: bool = True
    origin: str | None = None
    status: os.stat_result | None = None
    content: bytearray | None = None  # None until it is read from its origin
    modified: int = 0  # nanoseconds
    entries: "dict[str, Inode | None]" = field(default_factory=dict)  # those looked up or changed

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def path(self) -> str:
        return os.path.join(*reversed([each.name for each in self.lineage()]))

    @property
    def size(self) -> int:
        if self.content is not None:
            return len(self.content)
        return self.status.st_size if self.status else 0

    @property
    def device(self) -> int:
        return next((each.status.st_dev for each in self.lineage() if each.status), 0)

    def lineage(self) -> Iterator["Inode"]:
        """Itself, and each folder above it."""
        inode: Inode | None = self
        while inode:
            yield inode
            inode = inode.folder

    def beneath(self) -> Iterator["Inode"]:
        """All that is known to be in a folder, at any depth."""
        pending = [self]
        while pending:
            found = list(filter(None, pending.pop().entries.values()))
            pending += found
            yield from found

    def is_empty(self) -> bool:
        with disk.as_guest_errors():
            names = os.listdir(self.origin) if self.origin else []
        is_unexplored = any(os.path.normcase(name) not in self.entries for name in names)
        return not is_unexplored and not any(self.entries.values())


class PathEnd(NamedTuple):
    """The last name of a path, with the folder that it is in and what it names, if anything."""

    folder: Inode
    name: str
    inode: Inode | None
    has_slash: bool

    def require_short_name(self) -> None:
        if _is_too_long(self.name):
            raise SyscallError(Errno.ENAMETOOLONG)

    def existing(self) -> Inode:
        self.require_short_name()
        if self.inode is None:
            raise SyscallError(Errno.ENOENT)
        if self.has_slash and not self.inode.is_folder:
            raise SyscallError(Errno.ENOTDIR)
        return self.inode


def _is_too_long(name: str) -> bool:
    return len(os.fsencode(name)) > _NAME_MAX


class FileTree:
    """Without `has_disk`, there are only the files that are put in it."""

    def __init__(self, *, has_disk: bool) -> None:
        self._has_disk = has_disk
        self._is_root = has_disk and process.user() == 0
        self._roots: dict[str, Inode] = {}
        self._identities: set[tuple[int, int]] = set()
        self._numbers = itertools.count(1 << 30)

    def new(self, mode: int) -> Inode:
        return Inode(mode, next(self._numbers), content=bytearray() if stat.S_ISREG(mode) else None)

    def folder_at(self, path: str, start: Inode | None = None) -> Inode:
        """The folders on the way are taken to exist. The path has no links."""
        folder, names = self._split(start, path)
        for name in names:
            folder = self._child(folder, name) or self.put(folder, name, stat.S_IFDIR | 0o755)
        return folder

    def put(self, folder: Inode, name: str, mode: int) -> Inode:
        inode = folder.entries[os.path.normcase(name)] = self.new(mode)
        inode.folder, inode.name = folder, name
        return inode

    def require(self, inode: Inode, access: int) -> None:
        if inode.origin and inode.status and inode.mode == inode.status.st_mode:
            is_allowed = os.access(inode.origin, access)
        elif self._is_root:
            is_allowed = inode.is_folder or not access & MAY_SEARCH or inode.mode & _ANY_EXECUTE > 0
        else:
            is_allowed = inode.mode >> _OWNER_SHIFT & access == access
        if not is_allowed:
            raise SyscallError(Errno.EACCES)

    def resolve(self, start: Inode, path: str, *, follows: bool | None, depth: int = 0) -> PathEnd:
        """`follows` is about a link at the end. If it is False, a last slash still follows one."""
        if not path:
            raise SyscallError(Errno.ENOENT)
        if depth > _MAX_LINKS:
            raise SyscallError(Errno.ELOOP)
        folder, names = self._split(start, path)
        *way, last = names or ["."]
        for name in way:
            folder = self._step(folder, name, depth, follows=True).existing()
        has_slash = path.endswith(("/", os.sep))
        end = self._step(
            folder, last, depth, follows=follows is not None and (follows or has_slash)
        )
        return end._replace(has_slash=has_slash or end.has_slash)

    def _step(self, folder: Inode, name: str, depth: int, *, follows: bool) -> PathEnd:
        if not folder.is_folder:
            raise SyscallError(Errno.ENOTDIR)
        self.require(folder, MAY_SEARCH)
        inode = None if _is_too_long(name) else self._child(folder, name)
        if follows and inode and inode.origin and stat.S_ISLNK(inode.mode):
            with disk.as_guest_errors():
                target = os.readlink(inode.origin)
            return self.resolve(folder, target, follows=True, depth=depth + 1)
        return PathEnd(folder, name, inode, has_slash=False)

    def _split(self, start: Inode | None, path: str) -> tuple[Inode, list[str]]:
        """On Windows a path may have a drive, and either kind of slash."""
        drive, rest = os.path.splitdrive(path)
        names = rest.replace(os.sep, "/").split("/")
        if start is None or drive:
            start = self._root(drive + os.sep)
        elif rest and not names[0]:
            *_, start = start.lineage()
        return start, list(filter(None, names))

    def _root(self, name: str) -> Inode:
        key = os.path.normcase(name)
        if key not in self._roots:
            found = self._from_disk(name) if self._has_disk else None
            self._roots[key] = found or self.new(stat.S_IFDIR | 0o555)
            self._roots[key].name = name
        return self._roots[key]

    def _child(self, folder: Inode, name: str) -> Inode | None:
        if name in DOTS:
            return folder if name == "." else folder.folder or folder
        key = os.path.normcase(name)
        if key not in folder.entries and folder.origin and disk.can_have(name):
            inode = folder.entries[key] = self._from_disk(os.path.join(folder.origin, name))
            if inode:
                inode.folder, inode.name = folder, name
        return folder.entries.get(key)

    def _from_disk(self, path: str) -> Inode | None:
        if path in OWN_PROCESS:
            raise cannot_replay(f"it looks in {path}")
        if (status := disk.status(path)) is None:
            return None
        if status.st_ino and stat.S_ISREG(status.st_mode):
            if (status.st_dev, status.st_ino) in self._identities:
                raise cannot_replay(f"it reaches the file {path} by two names")
            self._identities.add((status.st_dev, status.st_ino))
        mode, modified = status.st_mode, status.st_mtime_ns
        return Inode(mode, status.st_ino, origin=path, status=status, modified=modified)
