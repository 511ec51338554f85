"""The build cache: builds/REQUEST/STATE/ holds one result and the fingerprints that it came from.

An entry is made under builds/partial/ and renamed into place whole, and never changes after
that. So a reader needs no lock, and a build that is killed leaves only a partial folder.
"""

import contextlib
import functools
import json
import os
import shutil
import stat
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from harness.diagnostics import refuse
from harness.files import DISK_FULL, disk_full
from harness.host import process
from harness.resources import PACKAGE, RUNTIME
from harness.sources import SourceStore
from harness.toolchain.dependencies import Dependencies, digest, fingerprint

_MANIFEST = "manifest.json"
SOURCE_RECORDS = "sources.jsonl"  # kept beside a result, and read only for the source map
_BUILD_MODULES = "arch mars systems toolchain diagnostics.py source_map.py sources.py text.py"
_BUILD_CODE = (RUNTIME, *(PACKAGE / name for name in _BUILD_MODULES.split()))
_STATES_TRIED = 8
_HOUR, _DAY = 3600, 24 * 3600

Result = dict[str, Any]


@functools.cache
def _default_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or process.user_cache()
    with contextlib.suppress(OSError):
        os.makedirs(Path(home, "asmlab"), mode=0o700, exist_ok=True)
        if os.path.isabs(home) and os.access(Path(home, "asmlab"), os.W_OK):
            return Path(home, "asmlab")
    fallback = Path(tempfile.gettempdir(), f"asmlab-{process.user()}")
    fallback.mkdir(mode=0o700, exist_ok=True)
    if fallback.lstat().st_uid != process.user():
        raise refuse("no-cache", f"{fallback} is not yours; set ASMLAB_CACHE to a folder that is")
    return fallback


def cache_folder() -> Path:
    chosen = os.environ.get("ASMLAB_CACHE")
    return (Path(chosen).absolute() if chosen else _default_folder()) / "builds"


def grades_folder() -> Path:
    return cache_folder().with_name("grades")


def journals_folder() -> Path:
    return cache_folder().with_name("journals")


def empty() -> int:
    """Remove every entry, and give the number of bytes freed."""
    entries = [each for each in _children(cache_folder()) if _is_ours(each)]
    size = sum(file.lstat().st_size for entry in entries for file in entry.rglob("*"))
    for entry in entries:
        shutil.rmtree(entry, ignore_errors=True)
    for record in filter(_is_ours, _children(grades_folder())):
        record.unlink(missing_ok=True)
    for journal in filter(_is_ours, _children(journals_folder())):
        size += journal.lstat().st_size
        journal.unlink(missing_ok=True)
    return size


@contextlib.contextmanager
def private() -> Iterator[Path]:
    """A folder for the builds of one `SourceStore`, which goes when the block ends."""
    folder = _new_scratch(cache_folder() / "partial")  # so it is swept up if we are killed
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def keep_newest(folder: Path, count: int) -> None:
    """Keep only so many results of each request in a private folder, and mark it as in use."""
    for states in filter(_is_ours, _children(folder)):
        if states.name != "partial":
            for stale in sorted(_children(states), key=_age)[count:]:
                shutil.rmtree(stale, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.utime(folder)


def cached(
    request: object, parent: Dependencies, make: Callable[[Dependencies, Path], Result]
) -> tuple[Path, Result]:
    """The folder and result of `make`, which runs only if something that it looked at has changed.

    `parent` comes to depend on all of that too.
    """
    root = parent.confinement.cache if parent.confinement else parent.store.cache or cache_folder()
    states = root / digest(json.dumps([request, code_fingerprint(*_BUILD_CODE)]).encode())
    inputs = Dependencies(parent.confinement, parent.store)
    folder, manifest = _look_up(states, parent.store) or _add(states, inputs, make)
    parent.fingerprints.update(manifest["fingerprints"])
    return folder, manifest["result"]


def _look_up(states: Path, store: SourceStore) -> tuple[Path, Result] | None:
    current = functools.cache(functools.partial(fingerprint, store=store))
    for folder in sorted(_children(states), key=_age)[:_STATES_TRIED]:
        manifest = _manifest(folder)
        if manifest and all(current(it) == was for it, was in manifest["fingerprints"].items()):
            if _checksum(folder / manifest["result"]["path"]) == manifest["checksum"]:
                if _age(folder) > _HOUR:
                    with contextlib.suppress(OSError):
                        os.utime(folder)  # still wanted
                return folder, manifest
    return None


def _manifest(folder: Path) -> Result | None:
    """None if it is missing or damaged. Its first line is a digest of the rest."""
    try:
        expected, _, text = (folder / _MANIFEST).read_bytes().partition(b"\n")
    except OSError:
        return None
    return json.loads(text) if digest(text).encode() == expected else None


def _checksum(path: Path) -> str | None:
    """Of a file's content and mode, and the size of its records.

    A cached run has time for a CRC, and this is no defence.
    """
    records = path.with_name(SOURCE_RECORDS)
    try:
        size = records.stat().st_size if records.exists() else 0
        return f"{zlib.crc32(path.read_bytes())} {path.stat().st_mode & stat.S_IRWXU} {size}"
    except OSError:
        return None


def _add(
    states: Path, inputs: Dependencies, make: Callable[[Dependencies, Path], Result]
) -> tuple[Path, Result]:
    scratch = _new_scratch(states.parent / "partial")
    try:
        result = make(inputs, scratch)
        product = scratch / result["path"]
        for file in scratch.iterdir():
            if file.is_dir():
                shutil.rmtree(file)
            elif file.name not in (product.name, SOURCE_RECORDS):
                file.unlink()
        facts = {"fingerprints": inputs.fingerprints, "checksum": _checksum(product)}
        text = json.dumps({**facts, "result": result})
        (scratch / _MANIFEST).write_bytes(f"{digest(text.encode())}\n{text}".encode())
        scratch.chmod(0o755)
        if states.is_file():  # damage
            states.unlink()
        states.mkdir(exist_ok=True)
        for stale in sorted(_children(states), key=_age)[_STATES_TRIED:]:
            if _age(stale) > 2 * _HOUR:  # a younger one may still be running
                shutil.rmtree(stale, ignore_errors=True)
        return scratch.rename(states / scratch.name), json.loads(text)
    except OSError as error:
        if error.errno in DISK_FULL:
            raise disk_full(states.parent) from None
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _new_scratch(partial: Path) -> Path:
    try:
        partial.mkdir(parents=True, exist_ok=True)
        _sweep(partial)
        return Path(tempfile.mkdtemp(prefix=f"{os.getpid()}-", dir=partial))
    except OSError as error:
        if error.errno in DISK_FULL:
            raise disk_full(partial.parent) from None
        advice = "set ASMLAB_CACHE to a folder that you can write"
        raise refuse(
            "no-cache", f"cannot use {partial.parent}: {error.strerror}; {advice}"
        ) from None


def _sweep(partial: Path) -> None:
    """Remove what killed builds left and, once a day, entries unused for a month."""
    for folder in _children(partial):
        owner = folder.name.partition("-")[0]
        if owner.isdigit() and _age(folder) > _HOUR:
            shutil.rmtree(folder, ignore_errors=True)
    stamp = partial / "swept"
    if _age(stamp) > _DAY:
        stamp.touch()
        for states in filter(_is_ours, _children(partial.parent)):
            for folder in _children(states):
                if _age(folder) > 30 * _DAY:
                    shutil.rmtree(folder, ignore_errors=True)


@functools.cache
def code_fingerprint(*paths: Path) -> str:
    """A fingerprint of some of our own files and folders."""
    return digest(ascii(sorted(each for path in paths for each in _modified(str(path)))).encode())


def _modified(path: str) -> Iterator[tuple[str, int]]:
    """Each file at or under a path, and when it last changed."""
    if not os.path.isdir(path):
        yield path, os.stat(path).st_mtime_ns
        return
    with os.scandir(path) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.path, entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _modified(entry.path)


def _is_ours(entry: Path) -> bool:
    name = entry.stem
    return name == "partial" or (
        len(name) == len(digest(b"")) and not name.strip("0123456789abcdef")
    )


def _children(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return float("inf")
