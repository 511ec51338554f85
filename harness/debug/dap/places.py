"""The editor's names for files and lines."""

import os
from collections.abc import Iterable

from harness.diagnostics import Place
from harness.host.streams import Json


class EditorPlaces:
    """The editor may count lines from 0, and reach a file by a link or spell it in another case."""

    def __init__(self) -> None:
        self.first_line = self.first_column = 1
        self._spellings: dict[str, str] = {}

    def place(self, path: str, line: int, files: Iterable[str]) -> Place:
        """`files` are the build's."""
        wanted = _canonical(path)
        file = next((each for each in files if _canonical(each) == wanted), path)
        self._spellings[file] = path
        return Place(file, line + 1 - self.first_line)

    def location(self, place: Place) -> Json:
        path = self._spellings.get(place.file, place.file)
        return {
            "source": {"name": os.path.basename(path), "path": path},
            "line": place.line - 1 + self.first_line,
            "column": self.first_column,
        }


def _canonical(path: str) -> str:
    return path if "\0" in path else os.path.normcase(os.path.realpath(path))
