"""Finding submissions, and copying each, with care, to a folder of its own."""

import os
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from harness.build.inputs import MAX_FILE_SIZE, SOURCE_SUFFIXES, Inputs, missing_file
from harness.build.program import SETTINGS_FILE, has_entry
from harness.diagnostics import Refusal, refuse, shorten
from harness.process import MIB

MAX_FILES, MAX_SIZE, MAX_DEPTH = 1000, 32 * MIB, 16
REPORT_MARK = ".asmlab-reports"
_SUFFIXES = tuple(each.lower() for each in SOURCE_SUFFIXES)


class Submission(NamedTuple):
    name: str
    path: Path


def find_submissions(path: Path) -> tuple[list[Submission], bool]:
    """The submissions at a path, and whether they are a class."""
    if not path.exists():
        raise missing_file(str(path))
    if not path.is_dir():
        return [Submission(_name(path), path.resolve() if path.is_symlink() else path)], False
    entries = [each for each in sorted(path.iterdir()) if _may_be_work(each)]
    if not entries:
        raise refuse(
            "missing-file", f"{shorten(str(path))} holds no source, zip or folder to grade"
        )
    if (path / SETTINGS_FILE).exists() or _is_one_program(entries):
        return [Submission(path.name, path)], False
    names = Counter(_name(each).lower() for each in entries)
    return [
        Submission(_name(it) if names[_name(it).lower()] == 1 else it.name, it) for it in entries
    ], True


def _name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem.removesuffix("_proj1") or path.name


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _may_be_work(path: Path) -> bool:
    if _is_litter(path.name) or (path / REPORT_MARK).exists():
        return False
    return path.is_dir() or _is_zip(path) or path.name.lower().endswith(_SUFFIXES)


def _is_one_program(entries: list[Path]) -> bool:
    """Sources with at most one entry point between them, and no folder with another."""
    sources = [each for each in entries if not each.is_dir()]
    nested = [
        file for each in entries if each.is_dir() for file in each.glob("*") if _may_be_work(file)
    ]
    if not sources or any(map(_is_zip, sources + nested)):
        return False
    inputs = Inputs(None)
    programs = [each for each in sources + nested if has_entry(str(each), inputs)]
    return (
        len(programs) <= 1
        and set(programs) <= set(sources)
        and (bool(programs) or len(sources) == 1)
    )


def only_zip_in(submission: Submission) -> Submission:
    """A learning system often puts each student's zip in a folder of its own."""
    if submission.path.is_dir():
        work = [each for each in submission.path.iterdir() if _may_be_work(each)]
        if len(work) == 1 and _is_zip(work[0]):
            return submission._replace(path=work[0])
    return submission


def is_zip(submission: Submission) -> bool:
    return _is_zip(submission.path)


def read_files(submission: Submission) -> dict[str, bytes]:
    """Every file of a submission, by its relative path. Raises Refusal for one that is unsafe."""
    path = submission.path
    if path.is_symlink():
        raise _unsafe("is a link")
    try:
        found = (
            _in_zip(path)
            if _is_zip(path)
            else _in_folder(path)
            if path.is_dir()
            else [(path.name, _read(path))]
        )
        files: dict[str, bytes] = {}
        size = 0
        for name, content in found:
            files[name], size = content, size + len(content)
            if len(files) > MAX_FILES or size > MAX_SIZE:
                raise _too_large()
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
        ValueError,
    ) as error:
        raise refuse(
            "bad-file", f"the zip cannot be read ({error}); zip the files again, with no password"
        ) from None
    except OSError as error:
        raise refuse(
            "bad-file", f"the submission cannot be read: {error.strerror or error}"
        ) from None
    return files


def _in_zip(path: Path) -> Iterator[tuple[str, bytes]]:
    if not path.is_file() or path.stat().st_size > MAX_SIZE:
        raise _too_large()
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_SIZE:
            raise _too_large()
        for member in members:
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts or len(name.parts) > MAX_DEPTH:
                raise _unsafe(
                    f"holds the path {member.filename}, which leads outside it or too deep"
                )
            if stat.S_ISLNK(member.external_attr >> 16):
                raise _unsafe(f"holds a link, {member.filename}")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _unsafe("uses an unusual compression, whose size cannot be bounded")
            if (
                name.parts
                and not member.filename.endswith(("/", "\\"))
                and not any(map(_is_litter, name.parts))
            ):
                with archive.open(member) as file:
                    yield str(name), file.read(member.file_size)


def _in_folder(top: Path) -> Iterator[tuple[str, bytes]]:
    for folder, folders, names in os.walk(top):
        is_deep = len(Path(folder).relative_to(top).parts) >= MAX_DEPTH
        folders[:] = [] if is_deep else sorted(name for name in folders if not _is_litter(name))
        for name in sorted(names):
            path = Path(folder, name)
            if not _is_litter(name) and path.is_file() and not path.is_symlink():
                yield str(path.relative_to(top)), _read(path)


def _read(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_SIZE:
        raise _too_large()
    return path.read_bytes()


def _unsafe(what: str) -> Refusal:
    return refuse("unsafe-submission", f"the submission {what}; hand in plain files")


def _too_large() -> Refusal:
    return _unsafe(f"is over the limit of {MAX_FILES:,} ordinary files and {MAX_SIZE // MIB} MiB")


def unpack(files: dict[str, bytes], root: Path, assignment: str) -> Path:
    """Write the files, and give the program: a file named like the assignment, or else a folder."""
    try:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    except OSError as error:
        raise _unsafe(f"has names that cannot be unpacked ({error.strerror})") from None
    paths = sorted((root / name for name in files), key=lambda each: (len(each.parts), each))
    sources = [
        each for each in paths if each.name.lower().removesuffix(".txt").endswith(_SUFFIXES)
    ] or paths[: len(paths) == 1]
    if not sources:
        raise refuse("missing-file", "the submission holds no assembly source")
    named = [
        each
        for each in sources
        if each.name.lower().partition(".")[0] == assignment and each.suffix != ".o"
    ]
    beside = [each for each in sources if each.parent == sources[0].parent]
    return named[0] if named else sources[0] if len(beside) == 1 else sources[0].parent
