"""A CSV file as a spreadsheet saves it. A cell can be changed with every other byte left alone."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from harness.diagnostics import refuse
from harness.sources import MAX_FILE_SIZE
from harness.text import KEEP_BYTES, legible

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_DELIMITERS = ",;\t|"
_DECIMAL = re.compile(r"\d+([.,])\d\d?")


class SheetCell(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(eq=False)
class Row:
    number: int  # as a spreadsheet counts
    cells: list[SheetCell]
    columns: dict[str, int]

    def __getitem__(self, column: str | int) -> str:
        """The text under a title or at an index, which is empty if there is no such cell."""
        index = self.columns.get(column.casefold()) if isinstance(column, str) else column
        return self.cells[index].text if index is not None and index < len(self.cells) else ""


class Sheet:
    """The header is the first row that has one of `titles`, or else the first row.

    `rows` follow it, and leave out those that are empty.
    """

    def __init__(self, name: str, file: IO[bytes], titles: Iterable[str]) -> None:
        self.name = name
        content = file.read(MAX_FILE_SIZE + 1)
        self._encoding = _WIDE.get(content[:2], "utf-8")
        errors = KEEP_BYTES if self._encoding == "utf-8" else "replace"
        self._text = content.decode(self._encoding, errors)
        if len(content) > MAX_FILE_SIZE or "\0" in self._text:
            raise refuse("bad-file", f"{name} is not a CSV file of up to 16 MiB; save it as CSV")
        start, first_line = self._find_header(titles)
        self._delimiter = max(_DELIMITERS, key=re.sub(_QUOTED, "", first_line).count)
        header, *rest = self._parse(start)
        self.header = [each.text for each in header]
        self._columns = {it.casefold(): n for n, it in reversed(list(enumerate(self.header)))}
        first = len(self._text[:start].lstrip("\ufeff").splitlines()) + 2
        rows = (Row(number, cells, self._columns) for number, cells in enumerate(rest, first))
        self.rows = [row for row in rows if any(each.text for each in row.cells)]
        decimals = (_DECIMAL.fullmatch(each.text) for row in self.rows for each in row.cells)
        usual_mark = "," if self._delimiter == ";" else "."
        self._decimal_mark = next((each[1] for each in decimals if each), usual_mark)
        self._changes: list[tuple[SheetCell, str]] = []

    def has(self, title: str) -> bool:
        return title.casefold() in self._columns

    def set_number(self, row: Row, index: int, number: str) -> None:
        """With the decimal mark that the sheet's other numbers have."""
        self.set_text(row, index, number.replace(".", self._decimal_mark))

    def set_text(self, row: Row, column: str | int, text: str) -> None:
        """The text has no quotes or line breaks. Set a row's cells from left to right."""
        index = self._columns[column.casefold()] if isinstance(column, str) else column
        missing = max(index + 1 - len(row.cells), 0)  # a row's last empty cells may be left out
        row.cells += [SheetCell("", row.cells[-1].end, row.cells[-1].end)] * missing
        cell = row.cells[index]
        if self._delimiter in text or self._text.startswith('"', cell.start):
            text = f'"{text}"'
        self._changes.append((cell, self._delimiter * missing + text))

    def content(self) -> bytes:
        pieces, position = [], 0
        for cell, text in sorted(self._changes, key=lambda it: it[0].start):
            pieces += [self._text[position : cell.start], text]
            position = cell.end
        return "".join([*pieces, self._text[position:]]).encode(self._encoding, KEEP_BYTES)

    def _find_header(self, titles: Iterable[str]) -> tuple[int, str]:
        wanted = {each.casefold() for each in titles}
        lines = list(re.finditer(r"(?!sep=.\s)(?<![^\r\n\ufeff])[^\r\n\ufeff][^\r\n]*", self._text))
        for line in lines:
            cells = re.split(f"[{_DELIMITERS}]", line[0].replace('"', "").casefold())
            if wanted.intersection(map(str.strip, cells)):
                return line.start(), line[0]
        return (lines[0].start(), lines[0][0]) if lines else (0, "")

    def _parse(self, start: int) -> Iterator[list[SheetCell]]:
        delimiter, cells = re.escape(self._delimiter), []
        field = re.compile(rf"(?: *({_QUOTED}) *|([^{delimiter}\r\n]*))({delimiter}|\r\n?|\n|\Z)")
        for match in field.finditer(self._text, start):
            quoted, plain, ending = match.groups()
            text = quoted[1:-1].replace('""', '"') if quoted else plain
            cells.append(
                SheetCell(
                    legible(text).replace("\xa0", " ").strip(), *match.span(1 if quoted else 2)
                )
            )
            if ending != self._delimiter:
                yield cells
                cells = []


def number_in(text: str) -> float | None:
    """With either decimal mark, and any dash for a minus sign."""
    plain = re.sub(r"^[\u2010-\u2015\u2212-]\s*", "-", text).replace(",", ".")
    return float(plain) if re.fullmatch(r"[-+]?(?:\d{1,9}(?:\.\d*)?|\.\d+)", plain) else None


def as_key(text: str) -> str:
    """A name or a student's number, without the differences that retyping brings."""
    key = " ".join(unicodedata.normalize("NFKC", legible(text)).casefold().split())
    whole_number = re.fullmatch(r"#?0*(\d+)(?:[.,]0+)?", key)
    return whole_number[1] if whole_number else key.removeprefix("#")


def letters(text: str) -> str:
    """The text without case, spaces or punctuation, which a system may drop from a file name."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(each for each in folded if unicodedata.category(each)[0] in "LMN")
