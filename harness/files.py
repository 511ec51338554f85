"""Atomic writes of the files that a user asks for, and their paths."""

import errno
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness.diagnostics import Refusal, refuse, shorten

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def disk_full(path: object) -> Refusal:
    where = f"the disk that holds {path}" if path else "the disk"
    tip = "free some space; `asmlab clean` empties our cache, and ASMLAB_CACHE can move it"
    return refuse("disk-full", f"{where} is full", tip=tip)


def relative(path: str | Path, start: str = os.curdir) -> str:
    """A path on another drive of Windows stays as it is."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return str(path)


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file that is either complete or, if we are interrupted, as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".asmlab-", dir=path.parent) as scratch:
        partial = Path(scratch, "partial")
        partial.touch(mode)
        partial.write_bytes(content)
        partial.replace(path)


def require_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise refuse("would-overwrite", f"{shorten(str(folder))} exists; name a new folder")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Fill a new or empty folder. Nothing appears in it until every file is written."""
    require_new_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".asmlab-", dir=folder) as scratch:
        for name, content in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        for each in sorted(Path(scratch).iterdir()):
            each.replace(folder / each.name)
