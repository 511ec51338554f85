"""The dependencies of a build, each with a fingerprint so that the cache can tell a change."""

import errno
import hashlib
import os
import re
import shutil
import stat
import unicodedata
from pathlib import Path

from harness.diagnostics import Refusal, refuse, shorten
from harness.host.process import Confinement
from harness.sources import DISK, NotAFileError, SourceStore
from harness.text import decode, legible, listing, nearest

ASSEMBLY_SUFFIXES = (".s", ".S", ".sx", ".asm", ".ASM", ".mips", ".spim")
CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
COMPILED_SUFFIXES = (".c", *CXX_SUFFIXES)
SOURCE_SUFFIXES = (*ASSEMBLY_SUFFIXES, *COMPILED_SUFFIXES, ".o")
_LINKABLE_SUFFIXES = (*SOURCE_SUFFIXES, ".a")
# Control characters, and the private-use ones that binary data decodes to as UTF-16.
_NEVER_TYPED = "[\x01-\x08\x0e-\x1a\ue000-\uf8ff]"  # slow to compile, so left until used
_BINARY_SHARE = 0.05


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def sources_in(
    folder: str | Path, suffixes: tuple[str, ...] = SOURCE_SUFFIXES, store: SourceStore = DISK
) -> list[str]:
    """The names of the files in a folder that could be part of a program."""
    return [it for it in store.names(str(folder)) if it.endswith(suffixes) and it[0] != "."]


def join(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def spellings_on_disk(path: str) -> list[str]:
    """The files that an absolute path would mean on Windows or macOS.

    There, letter case and the encoding of accents do not matter. An exact name wins at each level.
    """
    found = [Path(path).anchor]
    for part in Path(path).parts[1:]:
        exact = [it for folder in found if os.path.lexists(it := os.path.join(folder, part))]
        found = exact or [each for folder in found for each in _named_alike(folder, part)]
    return found


def _named_alike(folder: str, name: str) -> list[str]:
    def folded(text: str) -> str:
        return unicodedata.normalize("NFD", legible(text)).casefold()

    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [os.path.join(folder, each) for each in names if folded(each) == folded(name)]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir())
    except OSError:
        return []


def fingerprint(dependency: str, store: SourceStore) -> str:
    """The present state of something that a build looked at; empty if it is missing.

    That is `file:PATH`, `folder:PATH` (its sources), `subfolders:PATH`, `kind:PATH` (file or
    folder), `spellings:PATH`, `tool:NAME` or `cwd:`.
    """
    kind, _, name = dependency.partition(":")
    if kind == "folder":
        return digest(os.fsencode("/".join(sources_in(name, _LINKABLE_SUFFIXES, store))))
    if kind == "subfolders":
        return "/".join(_subfolders(name))
    if kind == "spellings":
        return "\0".join(spellings_on_disk(name))
    try:
        if kind == "cwd":
            return os.getcwd()
        if kind == "kind":
            is_folder = name not in store.unsaved and stat.S_ISDIR(os.stat(name).st_mode)
            return "folder" if is_folder else "file"
        if kind == "file":
            return digest(store.read(name))
        path = shutil.which(name) or ""
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{path} {status.st_size} {status.st_mtime_ns}"


class Dependencies:
    """The user's files, as one step of a build sees them."""

    def __init__(self, confinement: Confinement | None, store: SourceStore = DISK) -> None:
        self.confinement, self.store = confinement, store
        self.fingerprints: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def unconfined(self) -> "Dependencies":
        """For the assignment's own files, which lie outside a submission."""
        return Dependencies(None, self.store)

    def depend_on(self, dependency: str) -> str:
        if dependency not in self.fingerprints:
            self.fingerprints[dependency] = fingerprint(dependency, self.store)
        return self.fingerprints[dependency]

    def allows(self, path: str) -> bool:
        if self.confinement is None:
            return True
        return Path(os.path.realpath(path)).is_relative_to(self.confinement.root.resolve())

    def require_allowed(self, path: str) -> None:
        if not self.allows(path):
            name = os.path.basename(path)
            raise refuse("outside-submission", f"{name} lies outside the submission")

    def exists(self, path: str) -> bool:
        self.require_allowed(path)
        return bool(self.depend_on(f"file:{path}")) or os.path.lexists(path)

    def locate(self, folder: str, name: str) -> str:
        """The path for a name in a user's file, which may be written as for Windows or macOS."""
        exact = join(folder, name)
        if self.depend_on(f"kind:{exact}"):
            return exact
        path = join(folder, name.replace("\\", "/"))
        spellings = self.depend_on(f"spellings:{path}").split("\0")
        found = [each for each in spellings if each and self.allows(each)]
        if len(found) > 1:
            names = listing(map(shorten, found), "or")
            raise refuse("ambiguous", f"{name} could be {names}; write the name as the file has it")
        return found[0] if found else exact

    def is_folder(self, path: str) -> bool:
        return self.depend_on(f"kind:{path}") == "folder"

    def subfolders(self, folder: str) -> list[str]:
        return self.depend_on(f"subfolders:{folder}").split("/")

    def linkable(self, folder: str) -> list[str]:
        """The sources in a folder, and its static libraries."""
        libraries = (os.path.join(folder, name) for name in sources_in(folder, (".a",), self.store))
        return [*self.folder(folder), *filter(self.allows, libraries)]

    def siblings(self, path: str) -> list[str]:
        return [each for each in self.folder(os.path.dirname(path)) if each != path]

    def folder(self, path: str) -> list[str]:
        """The sources in a folder, less those that were made from another."""
        self.depend_on(f"folder:{path}")
        names = sources_in(path, store=self.store)
        stems = {_stem(name) for name in names if not name.endswith(".o")}
        paths = (
            os.path.join(path, name)
            for name in names
            if not (name.endswith(".o") and _stem(name) in stems)
            and not (name.endswith(".s") and f"{_stem(name)}.asm" in names)  # m4's output
        )
        return [each for each in paths if self.allows(each)]

    def bytes(self, path: str) -> bytes:
        self.require_allowed(path)
        try:
            content = self.store.read(path)
        except FileNotFoundError:
            raise missing_file(path) from None
        except NotAFileError:
            message = f"{shorten(path)} is not an ordinary file; name a source file"
            raise refuse("bad-file", message) from None
        except OSError as error:
            if error.errno == errno.EFBIG:
                message = f"{shorten(path)} is over the limit of 16 MiB for a source"
                raise refuse("too-large", message) from None
            raise refuse("bad-file", f"cannot read {shorten(path)}: {error.strerror}") from None
        self.fingerprints.setdefault(f"file:{path}", digest(content))
        return content

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self._decoded(path)
        return self._texts[path]

    def _decoded(self, path: str) -> str:
        content = self.bytes(path)
        text = decode(content)
        head = text[:4096]
        unreadable = len(re.findall(_NEVER_TYPED, head))
        if (
            "\0" in text
            or unreadable > len(head) * _BINARY_SHARE
            or text.startswith(("%PDF", "{\\rtf"))
        ):
            what = "an executable" if content.startswith(b"\x7fELF") else "a binary file"
            raise refuse(
                "bad-file",
                f"{shorten(path)} is {what}, not source text; name a plain-text assembly file",
            )
        return text

    def text_if_readable(self, path: str) -> str:
        """For a look at a file that may have nothing to do with the program."""
        try:
            return self.text(path)
        except Refusal:
            self.depend_on(f"file:{path}")
            return ""


def missing_file(path: str, also: tuple[str, ...] = ()) -> Refusal:
    """`also` are other names that may have been meant."""
    folder, name = os.path.split(path)
    try:
        names = os.listdir(folder)
    except OSError:
        names = []
    close = nearest(name, [*also, *names])
    if close:
        advice = f"did you mean {close if close in also else shorten(os.path.join(folder, close))}?"
    else:
        advice = "check the name" + (f", or try {' or '.join(also)}" if also else "")
    return refuse("missing-file", f"there is no {shorten(path)}; {advice}")


def _stem(path: str) -> str:
    return os.path.splitext(path)[0]
