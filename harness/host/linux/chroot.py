"""A root folder that holds only some files, in namespaces like those that bubblewrap makes."""

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND_TREE = 0x1000 | 0x4000  # MS_BIND | MS_REC
_NEW_ROOT = Path("/proc")  # any folder will do that holds none of the files


def keep_only(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Raises OSError if Linux refuses. A seccomp filter must then forbid writes and `chroot`."""
    user, group, folder = os.geteuid(), os.getegid(), os.getcwd()
    _call("unshare", _NEW_USER | _NEW_MOUNTS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _call("mount", b"tmpfs", bytes(_NEW_ROOT), b"tmpfs", 0, None)
    spellings = (spell(each) for each in paths for spell in (os.path.abspath, os.path.realpath))
    for path in sorted(map(Path, filter(os.path.exists, spellings))):
        inside = _NEW_ROOT / path.relative_to("/")
        if not os.path.lexists(inside):  # else a folder above has brought it
            (inside if path.is_dir() else inside.parent).mkdir(parents=True, exist_ok=True)
            if not path.is_dir():
                inside.touch()
            _call("mount", bytes(path), bytes(inside), None, _BIND_TREE, None)
    os.chroot(_NEW_ROOT)
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)


def _call(name: str, *arguments: int | bytes | None) -> None:
    words = (ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments)
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*words):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
