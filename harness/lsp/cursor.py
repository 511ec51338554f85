"""A position in an open file, and all that is known there without waiting for a build."""

import functools

from harness.diagnostics import Place
from harness.lsp.names import NameDefinition, Names
from harness.lsp.programs import Survey
from harness.lsp.review import GoodBuild
from harness.lsp.words import SourceText, Word, source_text
from harness.source_map import WrittenStatement
from harness.systems import system_for
from harness.systems.system import System


class Cursor:
    """`build` is the last good one of the file's program, which may be of older text."""

    def __init__(self, place: Place, column: int, survey: Survey, build: GoodBuild | None) -> None:
        self.place, self.column, self.survey, self.build = place, column, survey, build
        if build:
            self.main, executable = build.main, build.image.executable
            self.target, self.dialect = executable.target, executable.dialect
        else:
            self.main = next(iter(survey.mains(place.file)), place.file)
            self.target, self.dialect = survey.machine(self.main)
        self.source = self.source_of(place.file)

    @functools.cached_property
    def word(self) -> Word | None:
        word = self.source.word_at(self.place.line, self.column)
        return self.names.named(word) if word and "." in word.text[1:] else word

    @property
    def statement(self) -> WrittenStatement | None:
        return self.source.statement_at(self.place.line, self.column)

    @property
    def system(self) -> System:
        return system_for(self.target, self.dialect)

    @property
    def built_place(self) -> Place | None:
        """This line's place in `build`; None if there is no build, or the line has changed."""
        return self.build.as_built(self.place, self.source.lines) if self.build else None

    @property
    def definitions(self) -> list[NameDefinition]:
        """Of the word, if it is one of the user's names: the likeliest first."""
        return self.names.definitions(self.word) if self.word else []

    @functools.cached_property
    def names(self) -> Names:
        """Those of this file's program."""
        survey, build = self.survey, self.build
        is_current = build and all(survey.store.lines(it) == was for it, was in build.lines.items())
        linked = [
            *(build.lines if build else ()),
            *(() if is_current else survey.linked(self.main)),
        ]
        return self.names_of(linked)

    def names_of(self, files: list[str]) -> Names:
        files = [each for each in files if self.survey.text(each)]
        return Names(map(self.survey.unit, [*files, self.place.file]), self.source_of, self.build)

    def source_of(self, path: str) -> SourceText:
        return source_text(path, self.survey.text(path), self.target.comment)

    def register(self, word: str) -> str | None:
        """The convention's name for the register that a word spells."""
        name, convention = word.lower(), self.target.convention
        if spelling := self.target.spellings.get(name):
            return spelling.register
        return name if name in (*convention.registers, *convention.float_registers) else None
