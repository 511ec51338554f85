"""A source's text as an editor sees it: lines, and words that have columns."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.diagnostics import Place
from harness.source_map import WrittenStatement
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.mapping.lines import blanked, split_line, without_comments

_TOKEN = re.compile(r"(?P<word>[\w.$]+)(?P<colon>[ \t]*:)?|;")


class Word(NamedTuple):
    """A name or a number, outside strings and comments. Columns count characters from 0."""

    text: str
    place: Place
    column: int
    is_mnemonic: bool = False  # it opens a statement, as a directive or a macro's name does too

    @property
    def end(self) -> int:
        return self.column + len(self.text)


class SourceText:
    def __init__(self, path: str, text: str, comment: str) -> None:
        self.path, self.text = path, text
        self.is_compiled = path.endswith(COMPILED_SUFFIXES)
        self._comment = "//" if self.is_compiled else comment

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @functools.cached_property
    def code(self) -> list[str]:
        """The lines, with spaces in place of strings and comments."""
        return blanked(self.text, self._comment).split("\n")

    def words(self, line: int) -> list[Word]:
        """Those of a line, which counts from 1 and need not exist."""
        found, place, is_first = [], Place(self.path, line), not self.is_compiled
        for token in _TOKEN.finditer("".join(self.code[line - 1 : line])):
            if token["word"]:
                is_mnemonic = is_first and not token["colon"]
                found.append(Word(token["word"], place, token.start(), is_mnemonic))
                is_first &= not is_mnemonic
            else:
                is_first = not self.is_compiled
        return found

    def words_with(self, text: str) -> Iterator[Word]:
        for number, line in enumerate(self.code, 1):
            if text in line:
                yield from (word for word in self.words(number) if text in word.text)

    def word_at(self, line: int, column: int) -> Word | None:
        """The word that a cursor is in, or at either end of."""
        return next((it for it in self.words(line) if it.column <= column <= it.end), None)

    def numbered_label(self, word: Word) -> Word | None:
        """The label `1:` that `1f` or `1b` means."""
        if not re.fullmatch(r"[0-9]+[fb]", word.text):
            return None
        number, is_forward = word.text[:-1], word.text.endswith("f")
        labels = [
            each
            for each in self.words_with(number)
            if each.text == number
            and self.code[each.place.line - 1][each.end :].lstrip().startswith(":")
            and ((each.place, each.column) > (word.place, word.column)) == is_forward
        ]
        return next(iter(labels if is_forward else reversed(labels)), None)

    def statement_at(self, line: int, column: int) -> WrittenStatement | None:
        code = "".join(self.code[line - 1 : line])
        if not (first := re.search(r"\S", code)):
            return None
        (written,) = without_comments(self.lines[line - 1][first.start() :], self._comment)
        statements = [each for _, each in split_line(written)]
        index = code.count(";", 0, column)
        return statements[index] if index < len(statements) else None

    def is_prose_at(self, line: int, column: int) -> bool:
        """Whether a letter typed here would be part of a string or a comment."""
        if line > len(self.lines):
            return False
        typed = "\n".join([*self.lines[: line - 1], self.lines[line - 1][:column] + "a"])
        return not blanked(typed, self._comment).endswith("a")


source_text = functools.lru_cache(maxsize=64)(SourceText)
