"""The private copy of a submission, and the choice of its program."""

import itertools
import os
import re
import stat
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from harness.diagnostics import Refusal, refuse
from harness.files import DISK_FULL
from harness.grading.intake.archives import ZIP_ERRORS, name_in_zip
from harness.grading.intake.sketch import Sketch
from harness.grading.intake.submissions import KIT_TESTS, is_assembly, is_junk, is_zip
from harness.host.process import MIB
from harness.sources import MAX_FILE_SIZE
from harness.text import decode, listing
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES
from harness.toolchain.project.program import SETTINGS_FILE

MAX_FILES, MAX_SIZE, MAX_DEPTH = 1000, 32 * MIB, 16
_FOLDERS_SHOWN = 5


def read_files(path: Path) -> dict[str, bytes]:
    """Every file of a submission, by its relative path. Raises Refusal for one that is unsafe."""
    if path.is_symlink():
        raise _unsafe("is a link")
    try:
        files: dict[str, bytes] = {}
        size = 0
        for name, content in _members(path):
            files[name], size = content, size + len(content)
            if len(files) > MAX_FILES or size > MAX_SIZE:
                raise _too_large()
    except ZIP_ERRORS as error:
        raise refuse(
            "bad-file", f"the zip cannot be read ({error}); zip the files again, with no password"
        ) from None
    except OSError as error:
        raise refuse(
            "bad-file", f"the submission cannot be read: {error.strerror or error}"
        ) from None
    return files


def _members(path: Path) -> Iterable[tuple[str, bytes]]:
    if path.is_dir():
        return _in_folder(path)
    return _in_zip(path) if is_zip(path) else [(path.name, _read(path))]


def is_litter(member: str) -> bool:
    """Whether a name in a zip is hidden, or in a folder that is."""
    return any(is_junk(each) and each not in (".", "..") for each in re.split(r"[/\\]", member))


def _fail(error: OSError) -> None:
    raise error


def _in_zip(path: Path) -> Iterator[tuple[str, bytes]]:
    if not path.is_file() or path.stat().st_size > MAX_SIZE:
        raise _too_large()
    with zipfile.ZipFile(path) as archive:
        members = [each for each in archive.infolist() if not is_litter(each.filename)]
        if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_SIZE:
            raise _too_large()
        for member in members:
            name = PurePosixPath(name_in_zip(member))
            if name.is_absolute() or ".." in name.parts or len(name.parts) > MAX_DEPTH:
                raise _unsafe(
                    f"holds the path {member.filename}, which leads outside it or too deep"
                )
            if stat.S_ISLNK(member.external_attr >> 16):
                raise _unsafe(f"holds a link, {member.filename}")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _unsafe("uses an unusual compression, whose size cannot be bounded")
            if name.parts and not member.filename.endswith(("/", "\\")):
                with archive.open(member) as file:
                    yield str(name), file.read(member.file_size)


def _in_folder(top: Path) -> Iterator[tuple[str, bytes]]:
    for folder, folders, names in os.walk(top, onerror=_fail):
        is_deep = len(Path(folder).relative_to(top).parts) >= MAX_DEPTH
        folders[:] = [] if is_deep else sorted(name for name in folders if not is_junk(name))
        for name in sorted(names):
            path = Path(folder, name)
            if not is_junk(name) and path.is_file() and not path.is_symlink():
                yield str(path.relative_to(top)), _read(path)


def _read(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_SIZE:
        raise _too_large()
    return path.read_bytes()


def _unsafe(what: str) -> Refusal:
    return refuse("unsafe-submission", f"the submission {what}; hand in plain files")


def _too_large() -> Refusal:
    return _unsafe(f"is over the limit of {MAX_FILES:,} ordinary files and {MAX_SIZE // MIB} MiB")


def is_named(path: Path, assignment: str) -> bool:
    return path.name.lower().partition(".")[0] == assignment and is_assembly(path)


def unpack(files: dict[str, bytes], root: Path, assignment: str) -> Path:
    """Write the files, and give the program: a file named like the assignment, or else a folder."""
    files = _less_kit_tests(files, assignment)
    try:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    except OSError as error:
        if error.errno in DISK_FULL:
            raise  # that is this machine's fault
        raise _unsafe(f"has names that cannot be unpacked ({error.strerror})") from None
    paths = sorted((root / name for name in files), key=lambda each: (len(each.parts), each))
    sources = [each for each in paths if is_assembly(each)]
    if not sources and len(paths) == 1 and paths[0].suffix in ("", ".txt"):
        return paths[0]
    if not sources:
        raise refuse("missing-file", "the submission holds no assembly source")
    named = [each for each in sources if is_named(each, assignment)]
    choices = named or sources
    topmost = [each for each in choices if len(each.parts) == len(choices[0].parts)]
    if len(folders := sorted({each.parent.name for each in topmost})) > 1:
        shown = listing(folders[:_FOLDERS_SHOWN])
        raise refuse("ambiguous", f"there is a program in each of {shown}; hand in one")
    if named or len(topmost) == 1:
        return topmost[0]
    _require_no_rivals(topmost)
    return topmost[0].parent


def _less_kit_tests(files: dict[str, bytes], assignment: str) -> dict[str, bytes]:
    """A kit's copy of the assignment has drivers and provided files, which are nobody's work."""
    scripts = (PurePosixPath(name) for name in files if name.endswith(".py"))
    copies = (it for it in scripts if it.stem.removeprefix("test_").lower() == assignment)
    kits = {folder for each in copies for folder in each.parents if folder.name == KIT_TESTS}
    return {name: it for name, it in files.items() if kits.isdisjoint(PurePosixPath(name).parents)}


def find_by_name(root: Path, name: str) -> Path | None:
    """The topmost file or folder of that name. Raises Refusal if a person must choose one."""
    paths = sorted(it for it in root.rglob("*") if not is_litter(str(it.relative_to(root))))
    found = [each for each in paths if each.name.lower() == name.lower()]
    if not found:
        if similar := [each.name for each in paths if _is_renamed(each, name)]:
            shown = listing(similar[:_FOLDERS_SHOWN], "or")
            raise refuse("ambiguous", f"the submission has no {name}, but it may be {shown}")
        return None
    depth = min(len(each.parts) for each in found)
    topmost = [each for each in found if len(each.parts) == depth]
    if len({each.read_bytes() if each.is_file() else each for each in topmost}) > 1:
        shown = listing([str(each.relative_to(root)) for each in topmost[:_FOLDERS_SHOWN]], "or")
        raise refuse("ambiguous", f"{name} could be {shown}, which differ")
    return topmost[0]


def _is_renamed(path: Path, name: str) -> bool:
    """Whether it is like `lab (1).s`, `ann_lab.asm` or `lab.s.txt`, for the name `lab.s`."""
    if path.name.lower() == f"{name.lower()}.txt":
        return True
    stem = re.escape(Path(name).stem.lower())
    has_stem = re.search(rf"(?<![^\W_]){stem}(?![^\W_])", path.stem.lower())
    return bool(has_stem) and is_assembly(path) and name.endswith(ASSEMBLY_SUFFIXES)


def _require_no_rivals(paths: list[Path]) -> None:
    """The build settles a choice of whole programs, but would take any one file of functions."""
    if paths[0].with_name(SETTINGS_FILE).exists():
        return
    sketches = {
        it.name: Sketch.of({PurePosixPath(it.name): decode(it.read_bytes())}) for it in paths
    }
    if any(each.has_entry for each in sketches.values()):
        return
    for (one, first), (other, second) in itertools.combinations(sketches.items(), 2):
        if first.rivals(second):
            raise refuse("ambiguous", f"{one} and {other} define the same labels; hand in one")
