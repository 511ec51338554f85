"""The editor's URIs and positions, to and from our paths, lines and columns."""

import os
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.workspace import PositionCodec

from harness.diagnostics import Place
from harness.lsp.words import Word
from harness.text import encode, legible
from harness.toolchain.dependencies import digest


class Locations:
    """A buffer that was never saved is given a path under `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self.codec = PositionCodec()
        self._scratch = scratch
        self._uris: dict[str, str] = {}  # as the editor spells them

    def path(self, uri: str) -> str | None:
        """None for what is no file, such as one side of a diff."""
        if uris.uri_scheme(uri) == "untitled":
            folder = self._scratch / "untitled" / digest(encode(ascii(uri)))[:8] / "buffer"
            folder.mkdir(parents=True, exist_ok=True)
            path = str(folder / "untitled.s")
        elif name := uris.to_fs_path(uri):
            path = os.path.abspath(name)
        else:
            return None
        self._uris[path] = uri
        return path

    def uri(self, path: str) -> str:
        return self._uris.get(path) or Path(path).as_uri()

    def column(self, position: types.Position, lines: list[str]) -> int:
        line = "".join(lines[position.line : position.line + 1])
        if position.character >= self.codec.client_num_units(line):
            return len(line)
        in_line = types.Position(0, position.character)
        return self.codec.position_from_client_units([line], in_line).character

    def span(self, place: Place, start: int, end: int, lines: list[str]) -> types.Range:
        index = max(min(place.line, len(lines)) - 1, 0)
        line = legible("".join(lines[index : index + 1]))
        first, last = (self.codec.client_num_units(line[:column]) for column in (start, end))
        return types.Range(types.Position(index, first), types.Position(index, last))

    def of_word(self, word: Word, lines: list[str]) -> types.Range:
        return self.span(word.place, word.column, word.end, lines)
