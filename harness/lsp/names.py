"""The user's names in a program: where each is defined, and which words mean it.

The text is sniffed, since it may not build. The last good source map adds what macros define.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from harness.diagnostics import Place
from harness.lsp.programs import Unit
from harness.lsp.review import GoodBuild
from harness.lsp.words import SourceText, Word
from harness.source_map import AliasKind
from harness.toolchain.project import sniff


class NameDefinition(NamedTuple):
    word: Word
    kind: AliasKind | None  # None for a label
    private_to: range | None = None  # the lines of the macro whose own label it is


class Names:
    def __init__(
        self, units: Iterable[Unit], source: Callable[[str], SourceText], build: GoodBuild | None
    ) -> None:
        self.units, self.source, self._build = list(dict.fromkeys(units)), source, build
        self.files = list(dict.fromkeys(path for unit in self.units for path in unit))
        self._tables: dict[str, dict[str, list[NameDefinition]]] = {}

    def defined_in(self, path: str) -> list[NameDefinition]:
        """In the order of their lines."""
        found = (each for same in self._table(path).values() for each in same)
        return sorted(found, key=lambda each: (each.word.place, each.word.column))

    def visible(self, place: Place) -> list[NameDefinition]:
        """All that a line could name."""
        own = self._unit_files(place.file)
        return [
            each
            for path in self.files
            for each in self.defined_in(path)
            if (_reaches(each, place) if path in own else self._is_exported(each))
        ]

    def named(self, word: Word) -> Word:
        """The part of a word that is a name: in `total.4s`, an alias may stop at the dot."""
        stem = word._replace(text=word.text.partition(".")[0])
        if stem.text != word.text and not self.definitions(word):
            kinds = {each.kind for each in self.definitions(stem)}
            if kinds & {AliasKind.REGISTER, AliasKind.SUBSTITUTION}:
                return stem
        return word

    def definitions(self, word: Word) -> list[NameDefinition]:
        """Those that a word may mean: the one nearest above it first."""
        place, own = word.place, self._unit_files(word.place.file)
        if self._is_parameter(word):
            return []
        found = [it for path in own for it in self._table(path).get(word.text, ())]
        found = _fitting([each for each in found if _reaches(each, place)], word)
        found = [each for each in found if each.private_to] or found
        if not found and not word.is_mnemonic:
            others = (self._table(path).get(word.text, ()) for path in self.files)
            found = [each for same in others for each in same if self._is_exported(each)]
        if found and all(each.kind is AliasKind.REGISTER for each in found):
            extent = self._extent(word)
            found = [each for each in found if not extent or each.word.place.line in extent]

        def distance(definition: NameDefinition) -> tuple[bool, bool, int]:
            file, line = definition.word.place
            return file != place.file, line > place.line, abs(line - place.line)

        return sorted(found, key=distance)

    def references(self, word: Word) -> list[Word]:
        """Every word that means the same, with the definitions."""
        meant = set(self.definitions(word))
        alike = (self.named(it) for path in self.files for it in self._words(path, word.text))
        meanings = {it: set(self.definitions(it)) for it in alike if it.text == word.text}
        # A header may use a name that each of several programs defines, which ties them together.
        while more := {it for each in meanings.values() if each & meant for it in each} - meant:
            meant |= more
        return [each for each, meaning in meanings.items() if meaning & meant]

    def is_mentioned(self, name: str, path: str) -> bool:
        """Whether a word stands anywhere in the files that are assembled with one."""
        files = self._unit_files(path)
        return any(word.text == name for each in files for word in self._words(each, name))

    def _words(self, path: str, text: str) -> Iterator[Word]:
        return self.source(path).words_with(text)

    def _unit_files(self, path: str) -> dict[str, None]:
        return dict.fromkeys([path, *(it for unit in self.units if path in unit for it in unit)])

    def _extent(self, word: Word) -> range | None:
        """The lines between two `.unreq`s, if a register's alias is used nowhere but in place."""
        path = word.place.file
        source = self.source(path)
        if any(word.text in self.source(it).text for it in self._unit_files(path) if it != path):
            return None
        lines = {each.place.line for each in source.words_with(word.text)}
        if any(line in body.lines for body in _macros(source) for line in lines):
            return None
        ends = [it for it in lines if sniff.releases(source.code[it - 1], word.text)]
        first = max((each + 1 for each in ends if each < word.place.line), default=1)
        last = min((each for each in ends if each >= word.place.line), default=len(source.code))
        return range(first, last + 1)

    def _is_parameter(self, word: Word) -> bool:
        source, line = self.source(word.place.file), word.place.line
        for body in _macros(source):
            if line == body.lines.start:
                return word not in source.words(line)[:2]
            if line in body.lines:
                return source.code[line - 1][: word.column].endswith(body.sigil)
        return False

    def _is_exported(self, definition: NameDefinition) -> bool:
        name, path = definition.word.text, definition.word.place.file
        if definition.kind not in (None, AliasKind.CONSTANT) or definition.private_to:
            return False
        sources = map(self.source, self._unit_files(path))
        if any(name in sniff.exported(it.path, it.text) or name in _global(it) for it in sources):
            return True
        is_made = definition not in _written(self.source(path))  # by a macro
        return is_made and bool(self._build and name in self._build.image.executable.exports)

    def _table(self, path: str) -> dict[str, list[NameDefinition]]:
        if path not in self._tables:
            source = self.source(path)
            by_word = {each.word: each for each in (*self._mapped(source), *_written(source))}
            table = self._tables[path] = {}
            for word, definition in by_word.items():
                table.setdefault(word.text, []).append(definition)
        return self._tables[path]

    def _mapped(self, source: SourceText) -> Iterator[NameDefinition]:
        if self._build is None:
            return
        source_map = self._build.image.source_map
        labels = ((it.name, it.place, None) for same in source_map.labels.values() for it in same)
        aliases = (
            (it.name, it.place, it.kind) for same in source_map.aliases.values() for it in same
        )
        written = {each.word.text for each in _written(source)}
        for name, built, kind in (*labels, *aliases):
            if built.file == source.path and name not in written:
                if place := self._build.moved(built, source.lines):
                    words = [each for each in source.words(place.line) if each.text == name]
                    yield from (NameDefinition(word, kind) for word in words[:1])


def _reaches(definition: NameDefinition, place: Place) -> bool:
    lines = definition.private_to
    return lines is None or (place.file == definition.word.place.file and place.line in lines)


def _fitting(found: list[NameDefinition], word: Word) -> list[NameDefinition]:
    """A label may share its name with an instruction or a macro; the word's position decides."""
    if own := next((each for each in found if each.word == word), None):
        return [it for it in found if (it.kind is AliasKind.MACRO) == (own.kind is AliasKind.MACRO)]
    if word.is_mnemonic:
        return [each for each in found if each.kind in (AliasKind.MACRO, AliasKind.SUBSTITUTION)]
    return [each for each in found if each.kind is not AliasKind.MACRO] or found


@functools.lru_cache(maxsize=64)
def _global(source: SourceText) -> set[str]:
    return set(sniff.made_global(source.text))


@functools.lru_cache(maxsize=64)
def _macros(source: SourceText) -> list[sniff.MacroBody]:
    return list(sniff.macro_bodies(source.code))


@functools.lru_cache(maxsize=64)
def _written(source: SourceText) -> dict[NameDefinition, None]:
    found: dict[NameDefinition, None] = {}
    private = {line: it.lines for it in _macros(source) if it.owns_labels for line in it.lines}
    for line, column, kind in sniff.definitions(source.path, source.code):
        if word := source.word_at(line, column):
            found[NameDefinition(word, kind, None if kind else private.get(line))] = None
    return found
