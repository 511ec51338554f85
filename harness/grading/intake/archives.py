"""The files of a large zip or folder, by name, to be read one at a time."""

import contextlib
import functools
import io
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from harness.diagnostics import Refusal, refuse, shorten
from harness.grading.intake.submissions import is_ignored, is_junk, is_zip
from harness.host.process import MIB
from harness.text import KEEP_BYTES, legible

MAX_MEMBERS, MAX_SIZE = 200_000, 4096 * MIB
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_UTF8_FLAG = 0x800

Opener = Callable[[], IO[bytes]]


@contextlib.contextmanager
def members(path: Path) -> Iterator[dict[str, Opener]]:
    """A folder that is empty or cannot be listed is there too, with a slash after its name."""
    with contextlib.ExitStack() as cleanup:
        found: dict[str, Opener] = {}
        if path.is_dir():
            found = _in_folder(path)
        elif is_zip(path):
            with contextlib.suppress(OSError, *ZIP_ERRORS):  # it is then one damaged submission
                found = _in_zip(path, cleanup.enter_context(zipfile.ZipFile(path)))
        yield {
            unicodedata.normalize("NFC", legible(name)): opener
            for name, opener in found.items()
            if not any(map(is_junk, name.split("/")))
        }


def name_in_zip(member: zipfile.ZipInfo) -> str:
    """Most programs write UTF-8 without saying so, and some on Windows write backslashes."""
    stored = member.filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
    return stored.decode("utf-8", KEEP_BYTES).replace("\\", "/")


def _in_zip(path: Path, archive: zipfile.ZipFile) -> dict[str, Opener]:
    listed = {name_in_zip(each).removeprefix("./"): each for each in archive.infolist()}
    if len(listed) > MAX_MEMBERS or sum(each.file_size for each in listed.values()) > MAX_SIZE:
        raise _too_large(path)
    parents = {name.rstrip("/").rpartition("/")[0] + "/" for name in listed}
    return {
        name: functools.partial(archive.open, member)
        for name, member in listed.items()
        if name and name not in parents
    }


def _in_folder(top: Path) -> dict[str, Opener]:
    found: dict[str, Opener] = {}

    def add(path: str, ending: str = "", *, is_empty: bool = False) -> None:
        name = os.path.relpath(path, top) + ending
        found[name] = io.BytesIO if is_empty else functools.partial(_open, path)
        if len(found) > MAX_MEMBERS:
            raise _too_large(top)

    for folder, folders, names in os.walk(top, onerror=lambda error: add(error.filename, "/")):
        folders[:] = [name for name in folders if not is_ignored(Path(folder, name))]
        paths = [os.path.join(folder, name) for name in names if not is_junk(name)]
        files = [each for each in paths if os.path.isfile(each) and not os.path.islink(each)]
        for file in files:
            add(file)
        if not files and not folders:
            add(folder, "/", is_empty=True)
    return found


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def _too_large(path: Path) -> Refusal:
    limits = f"{MAX_MEMBERS:,} files and, unzipped, {MAX_SIZE // MIB:,} MiB"
    message = f"{shorten(str(path))} is over the limit of {limits}"
    return refuse("bad-file", message, tip="grade it in parts")
