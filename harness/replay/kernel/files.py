"""The changes that a program makes to its files. They reach the disk only when committed."""

import functools
import os
import stat
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

from harness.host.process import MIB
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel import disk
from harness.replay.kernel.descriptors import Descriptor
from harness.replay.kernel.inodes import FileTree, Inode, PathEnd
from harness.run.folder import MAX_FILES, MAX_SIZE

MAX_TRAFFIC = 2 * MAX_SIZE  # of all files that are read, and all that is written
TEMPORARY_FOLDER = "/tmp"

Action = Callable[[], object]


class FileChange(NamedTuple):
    call: int  # the number of the system call that made it
    undo: Action | None
    commit: Action | None


class FileOverlay:
    """With `is_confined`, the disk is out of reach. `call` and `now` date the next change."""

    def __init__(self, folder: Path, *, is_confined: bool) -> None:
        self._is_confined, self._path = is_confined, folder
        self.tree = FileTree(has_disk=not is_confined)
        self.call = self.now = 0
        self._openings: dict[int, Inode] = {}
        self._changes: list[FileChange] = []
        self._committed = self._traffic = self._made = 0
        self._on_full: Action | None = None

    @functools.cached_property
    def working_folder(self) -> Inode:
        if not self._is_confined:
            return self.tree.folder_at(os.path.realpath(self._path))
        self.tree.folder_at(TEMPORARY_FOLDER)
        return self.tree.folder_at(str(self._path))

    @functools.cached_property
    def _mask(self) -> int:
        return disk.USUAL_MASK if self._is_confined else disk.creation_mask()

    # A test's folder

    def furnish(self, files: Mapping[str, bytes], on_full: Action) -> None:
        """The working folder has just these. `on_full` is called before it outgrows its limit."""
        self.working_folder.origin, self._on_full = None, on_full
        for name, content in files.items():
            folder = self.tree.folder_at(os.path.dirname(name), self.working_folder)
            inode = self.tree.put(folder, os.path.basename(name), stat.S_IFREG | 0o644)
            inode.content = bytearray(content)
            self._traffic += len(content)
        self._made = len(list(self.working_folder.beneath()))

    def held(self) -> dict[str, bytes]:
        """The files of a furnished folder."""
        top = self.working_folder
        return {
            PurePath(each.path).relative_to(top.path).as_posix(): bytes(each.content)
            for each in top.beneath()
            if each.content is not None
        }

    # Reading

    def note_opening(self, inode: Inode) -> None:
        self._openings[self.call] = inode

    def inode_of(self, descriptor: Descriptor) -> Inode:
        """One that was opened in a journal is known only by its path."""
        if descriptor.opening not in self._openings:
            inode = self.tree.resolve(self.working_folder, descriptor.path, follows=True).inode
            if inode is None:
                raise cannot_replay(f"it goes on using {descriptor.path}, which is now gone")
            self._openings[descriptor.opening] = inode
        return self._openings[descriptor.opening]

    def content(self, inode: Inode) -> bytearray:
        if inode.content is None:
            if not (stat.S_ISREG(inode.mode) and inode.origin):
                raise cannot_replay(f"it opens {inode.path}, which is not an ordinary file")
            self._spend(inode.size)
            with disk.as_guest_errors(), open(inode.origin, "rb") as file:
                inode.content = bytearray(file.read(MAX_TRAFFIC))
        return inode.content

    # Changing

    def create(self, end: PathEnd | None, kind: int, mode: int) -> Inode:
        """With no place for it, it has no name."""
        self._made += 1
        self._require_quota(files=1)
        inode = self.tree.new(kind | mode & ~self._mask)
        inode.modified, inode.is_linked = self.now, False
        if end:
            _require_possible(end)
            self._link(inode, end)
            self._on_disk(os.mkdir if inode.is_folder else disk.create, inode, mode)
        return inode

    def write(self, inode: Inode, offset: int, written: bytes) -> None:
        content, end = self.content(inode), offset + len(written)
        size, replaced = len(content), content[offset:end]
        self._spend(len(replaced), growth=max(end - size, 0))

        def undo() -> None:
            content[offset:end] = replaced
            del content[size:]

        content += bytes(max(offset - size, 0))
        content[offset:end] = written
        self._changes.append(FileChange(self.call, undo, None))
        self._set(inode, modified=self.now)
        self._on_disk(disk.write, inode, offset, written)

    def resize(self, inode: Inode, size: int) -> None:
        kept = self.content(inode)[:size] if size else bytearray()
        self._spend(len(kept), growth=size - len(kept))
        self._set(inode, content=kept.ljust(size, b"\0"), modified=self.now)
        self._on_disk(disk.resize, inode, size)

    def set_mode(self, inode: Inode, mode: int) -> None:
        self._set(inode, mode=stat.S_IFMT(inode.mode) | mode)
        self._on_disk(os.chmod, inode, mode)

    def remove(self, inode: Inode) -> None:
        self._on_disk(disk.remove, inode)
        self._unlink(inode)

    def rename(self, inode: Inode, new: PathEnd) -> None:
        _require_possible(new)
        self._on_disk(disk.rename, inode, os.path.join(new.folder.path, new.name))
        for each in filter(None, (inode, new.inode)):
            self._unlink(each)
        self._link(inode, new)

    def commit(self, calls: int) -> None:
        """Carry out, once, the changes that the first system calls have made."""
        for change in self._changes[self._committed :]:
            if change.call >= calls:
                return
            self._committed += 1
            if change.commit:
                change.commit()

    def rewind(self, calls: int) -> None:
        while self._changes and self._changes[-1].call >= calls:
            if undo := self._changes.pop().undo:
                undo()
        self._committed = min(self._committed, len(self._changes))

    def _link(self, inode: Inode, end: PathEnd) -> None:
        self._set(inode, folder=end.folder, name=end.name, is_linked=True)
        self._enter(end.folder, end.name, inode)

    def _unlink(self, inode: Inode) -> None:
        assert inode.folder is not None
        self._set(inode, is_linked=False)
        self._enter(inode.folder, inode.name, None)

    def _enter(self, folder: Inode, name: str, inode: Inode | None) -> None:
        entries, key = folder.entries, os.path.normcase(name)
        undo = functools.partial(entries.update, {key: entries.get(key)})
        self._changes.append(FileChange(self.call, undo, None))
        entries[key] = inode

    def _set(self, inode: Inode, **fields: object) -> None:
        undo = functools.partial(vars(inode).update, {it: getattr(inode, it) for it in fields})
        self._changes.append(FileChange(self.call, undo, None))
        vars(inode).update(fields)

    def _on_disk(self, action: Callable[..., object], inode: Inode, *arguments: object) -> None:
        if inode.is_linked and not self._is_confined:
            commit = functools.partial(action, inode.path, *arguments)
            self._changes.append(FileChange(self.call, None, commit))

    # Limits

    def _spend(self, size: int, growth: int = 0) -> None:
        if growth:
            self._require_quota(growth=growth)
        if self._traffic + size + growth > MAX_TRAFFIC:
            raise cannot_replay(f"it reads and writes over {MAX_TRAFFIC // MIB} MiB of files")
        self._traffic += size + growth

    def _require_quota(self, files: int = 0, growth: int = 0) -> None:
        """The folder is measured only once enough has been made to fill it."""
        if self._on_full and (
            (files and self._made > MAX_FILES) or self._traffic + growth > MAX_SIZE
        ):
            sizes = [each.size for each in self.working_folder.beneath()]
            if len(sizes) + files > MAX_FILES or sum(sizes) + growth > MAX_SIZE:
                self._on_full()


def _require_possible(end: PathEnd) -> None:
    if not disk.can_have(end.name):
        raise cannot_replay(f"it makes a file called {end.name!r}, which this computer cannot have")
