"""The text of a program's files at one time, and where its lines went in a later version."""

import contextlib
import difflib
import functools
import os
from collections.abc import Iterable
from pathlib import Path

from harness.diagnostics import Diagnostic, Place
from harness.sources import DISK, MAX_FILE_SIZE
from harness.toolchain.dependencies import sources_in

_BINARY_SUFFIXES = (".o", ".a")
_SETTINGS = ("program.toml", "Makefile")


class Sources:
    """`path` is the file or folder that the user named."""

    def __init__(self, path: Path, files: Iterable[str]) -> None:
        self._path, self._folder = path, path if path.is_dir() else path.parent
        self._files = list(dict.fromkeys(files))
        self.lines = {each: _lines(each) for each in self._files if _is_text(each)}
        self._moves = functools.cache(self._moves_to)

    def after_failure(self, errors: Iterable[Diagnostic]) -> "Sources":
        """A failed build has no list of files, and its errors can claim any file's name."""
        named = [self._path / name for name in sources_in(self._path)] or [self._path]
        blamed = [Path(each.place.file) for each in errors if each.place]
        near = [each for each in blamed if each.resolve().is_relative_to(self._folder.resolve())]
        return Sources(self._path, [*(self._files or map(str, named)), *map(str, near)])

    def stamp(self) -> list[object]:
        """It changes when a file is saved, or when one appears beside the program."""
        found: list[object] = []
        beside = (self._folder / name for name in (*_SETTINGS, *sources_in(self._folder)))
        for path in (self._folder, *map(Path, self._files), *beside):
            with contextlib.suppress(OSError):
                status = os.stat(path)
                found.append((path, status.st_mtime_ns, status.st_size))
        return found

    def moved(self, place: Place, later: "Sources") -> Place:
        """A line that was rewritten stays in its place, and one that was deleted is the next."""
        if later is self:
            return place
        return place._replace(line=self._moves(place.file, later).get(place.line, place.line))

    def _moves_to(self, file: str, later: "Sources") -> dict[int, int]:
        matcher = difflib.SequenceMatcher(None, self.lines.get(file, []), later.lines.get(file, []))
        return {
            line + 1: min(new + line - old, max(new, new_end - 1)) + 1
            for _, old, old_end, new, new_end in matcher.get_opcodes()
            for line in range(old, old_end)
        }


def _is_text(file: str) -> bool:
    is_there = os.path.isfile(file) and os.path.getsize(file) <= MAX_FILE_SIZE
    return is_there and not file.endswith(_BINARY_SUFFIXES)


def _lines(file: str) -> list[str]:
    lines = DISK.lines(file)
    return lines[:-1] if lines[-1:] == [""] else lines
