"""A file's status, and the layouts in which `stat` and its relatives give it."""

from typing import NamedTuple

from harness.arch.target import Target
from harness.host import process
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel.inodes import Inode

_BLOCK, _SECTOR, _BILLION = 4096, 512, 10**9
_BASIC_FIELDS = 0x7FF  # STATX_BASIC_STATS
_STATX_SIZE = 256


class FileStatus(NamedTuple):
    """All three of a file's times are `modified`, in nanoseconds."""

    mode: int
    links: int = 1
    user: int = 0
    group: int = 0
    size: int = 0
    device: int = 0
    number: int = 0
    modified: int = 0
    special: int = 0  # the device that it stands for
    block: int = _BLOCK

    @property
    def sectors(self) -> int:
        return (self.size + -self.size % _BLOCK) // _SECTOR

    def time(self, size: int) -> list[tuple[int, int]]:
        return [(part, size) for part in divmod(self.modified, _BILLION)]


def status_of(inode: Inode) -> FileStatus:
    if known := inode.status:
        links, user, group = known.st_nlink, known.st_uid, known.st_gid
    else:
        links, user, group = 2 if inode.is_folder else 1, process.user(), process.group()
    if not inode.is_linked:
        links = 0 if inode.is_folder else links - 1
    size = inode.size or (_BLOCK if inode.is_folder else 0)
    return FileStatus(
        inode.mode, links, user, group, size, inode.device, inode.number, inode.modified
    )


def as_stat(it: FileStatus, target: Target) -> bytes:
    """Its fields are words, or halves of them."""
    _require_usual(target)
    word = target.word
    start = [
        (it.device, word),
        (it.number, word),
        *_sized(word // 2, it.mode, it.links, it.user, it.group),
    ]
    if word == 8:
        sizes = _sized(8, it.special, 0, it.size, it.block, it.sectors)
    else:
        sizes = _sized(4, it.special, it.size, it.block, it.sectors)
    return _pack(target, *start, *sizes, *it.time(word) * 3, (0, 8))


def as_stat64(it: FileStatus, target: Target) -> bytes:
    _require_usual(target)
    return _pack(
        target,
        (it.device, 8),
        *_sized(4, 0, it.number, it.mode, it.links, it.user, it.group),
        *_sized(8, it.special, 0, it.size, it.block, it.sectors),
        *it.time(4) * 3,
        (it.number, 8),
    )


def as_statx(it: FileStatus, target: Target) -> bytes:
    """The same on every machine. The second of its four times, that of birth, is not given."""
    devices = [part for each in (it.special, it.device) for part in _major_and_minor(each)]
    return _pack(
        target,
        *_sized(4, _BASIC_FIELDS, it.block, 0, 0, it.links, it.user, it.group),
        *_sized(2, it.mode, 0),
        *_sized(8, it.number, it.size, it.sectors, 0),
        *it.time(8),
        (0, 16),
        *it.time(8) * 2,
        *_sized(4, *devices),
    ).ljust(_STATX_SIZE, b"\0")


def _require_usual(target: Target) -> None:
    if not target.emulation.abi.has_usual_stat:
        raise cannot_replay("it makes the system call stat, or one like it")


def _major_and_minor(device: int) -> tuple[int, int]:
    return device >> 8 & 0xFFF, device & 0xFF | device >> 12 & 0xFFF00


def _sized(size: int, *values: int) -> list[tuple[int, int]]:
    return [(value, size) for value in values]


def _pack(target: Target, *fields: tuple[int, int]) -> bytes:
    return b"".join((it % 256**size).to_bytes(size, target.byte_order) for it, size in fields)
