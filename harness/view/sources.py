"""The text of a program's files at one time, and where its lines went in a later version."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.debug.line_changes import LineChanges, compare
from harness.diagnostics import Diagnostic, Place
from harness.sources import DISK, MAX_FILE_SIZE
from harness.toolchain.dependencies import sources_in

_BINARY_SUFFIXES = (".o", ".a")
_SETTINGS = ("program.toml", "Makefile")
_MAX_WORDS = 20


class Sources:
    """`path` is the file or folder that the user named. `awaited` may mend a build by appearing."""

    def __init__(self, path: Path, files: Iterable[str], awaited: Iterable[Path] = ()) -> None:
        self._awaited = list(dict.fromkeys(awaited))
        self._path, self._folder = path, path if path.is_dir() else path.parent
        self._files = list(dict.fromkeys(files))
        self.lines = {each: _lines(each) for each in self._files if _is_text(each)}
        self._changes = functools.cache(self._changes_to)

    def after_failure(self, errors: Sequence[Diagnostic]) -> "Sources":
        """A failed build has no list of files, and its errors can claim any file's name."""
        named = [self._path / name for name in sources_in(self._path)] or [self._path]
        blamed = [Path(each.place.file) for each in errors if each.place]
        near = [each for each in blamed if each.resolve().is_relative_to(self._folder.resolve())]
        awaited = (
            folder / name
            for each in errors
            if each.place and Path(each.place.file) in near
            for name in _named_on(each.place)
            for folder in (Path(each.place.file).parent, self._folder)
        )
        return Sources(self._path, [*(self._files or map(str, named)), *map(str, near)], awaited)

    def stamp(self) -> list[object]:
        """It changes when a file is saved, or when one appears beside the program."""
        found: list[object] = []
        beside = (self._folder / name for name in (*_SETTINGS, *sources_in(self._folder)))
        for path in (self._folder, *map(Path, self._files), *beside, *self._awaited):
            with contextlib.suppress(OSError):
                status = os.stat(path)
                found.append((path, status.st_mtime_ns, status.st_size))
        return found

    def moved(self, place: Place, later: "Sources") -> Place:
        """A line that was rewritten stays in its place, and one that was deleted is the next."""
        if later is self:
            return place
        lines = self._changes(place.file, later).lines
        return place._replace(line=lines.get(place.line, place.line))

    def is_kept(self, place: Place, later: "Sources") -> bool:
        """Whether the line that this one has `moved` to is the same instruction."""
        return place.line in self._changes(place.file, later).kept

    def _changes_to(self, file: str, later: "Sources") -> LineChanges:
        return compare(self.lines.get(file, []), later.lines.get(file, []))


def _named_on(place: Place) -> list[str]:
    """The words of a line, any of which may be the name of a file that is missing."""
    line = "".join(_lines(place.file)[place.line - 1 : place.line]) if _is_text(place.file) else ""
    return [*re.findall(r'"([^"\0]+)"', line), *re.findall(r"[\w./-]+", line)][:_MAX_WORDS]


def _is_text(file: str) -> bool:
    is_there = os.path.isfile(file) and os.path.getsize(file) <= MAX_FILE_SIZE
    return is_there and not file.endswith(_BINARY_SUFFIXES)


def _lines(file: str) -> list[str]:
    lines = DISK.lines(file)
    return lines[:-1] if lines[-1:] == [""] else lines
