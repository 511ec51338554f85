"""The review of an open file: a build of the program that it is part of, and `check` of that."""

import os
from pathlib import Path
from typing import NamedTuple

from harness.analysis.program import Analysis
from harness.check.findings import check
from harness.diagnostics import Diagnostic, Note, Place, Refusal, shorten
from harness.lsp.programs import Survey
from harness.toolchain.builder import build
from harness.toolchain.elf.image import Image
from harness.toolchain.executable import Executable

_MAINS_TRIED = 3
_OF_THE_LINK = ("undefined-label", "not-global")


class GoodBuild(NamedTuple):
    main: str
    analysis: Analysis
    lines: dict[str, list[str]]  # of each source, as it was built

    @property
    def image(self) -> Image:
        return self.analysis.image

    def moved(self, place: Place, lines: list[str]) -> Place | None:
        """Where a line of this build is among its file's present `lines`, if it is unchanged."""
        return _same_line(place, self.lines.get(place.file, []), lines)

    def as_built(self, place: Place, lines: list[str]) -> Place | None:
        """The reverse of `moved`."""
        return _same_line(place, lines, self.lines.get(place.file, []))


def _same_line(place: Place, ours: list[str], theirs: list[str]) -> Place | None:
    """The texts are compared from both ends. Between the edits, a line must be like no other."""
    index, shift = place.line - 1, len(theirs) - len(ours)
    if not 0 <= index < len(ours):
        return None
    if ours[: index + 1] == theirs[: index + 1]:
        return place
    if index + shift >= 0 and ours[index:] == theirs[index + shift :]:
        return place._replace(line=place.line + shift)
    if ours.count(ours[index]) == theirs.count(ours[index]) == 1:
        return place._replace(line=theirs.index(ours[index]) + 1)
    return None


class Review(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()
    build: GoodBuild | None = None


class Reviewer:
    """Reviews files in one state of the text. Those of one program share its build."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._reviews: dict[str, Review] = {}

    def review(self, path: str) -> Review:
        survey = self._survey
        if not "".join(survey.store.lines(path)).strip():
            return Review()
        broken = None
        for main in survey.mains(path)[:_MAINS_TRIED]:
            found = self._of_program(main)
            if found.build and path in found.build.lines:
                return found
            if not found.build:
                if any(each.place and each.place.file == path for each in found.diagnostics):
                    return found
                broken = broken or found
        if broken and survey.includers(path):
            return _held_up(broken, path)  # by itself, it is no program
        found = self._of_program(path)
        if broken and not found.build:  # the program may have the labels that it lacks
            own = tuple(each for each in found.diagnostics if each.code not in _OF_THE_LINK)
            return Review(own) if own else _held_up(broken, path)
        return found

    def _of_program(self, main: str) -> Review:
        if main not in self._reviews:
            try:
                self._reviews[main] = self._checked(main)
            except Refusal as refusal:
                self._reviews[main] = Review(refusal.diagnostics)
        return self._reviews[main]

    def _checked(self, main: str) -> Review:
        image = Image(build_program(main, self._survey))
        image.source_map  # noqa: B018 - it is read from the cache, which will not keep it
        analysis = Analysis(image)
        lines = {path: self._survey.store.lines(path) for path in image.executable.sources}
        found = check(analysis)
        if not analysis.code.instructions:  # in a file that is being written, that is no surprise
            found = [each for each in found if each.code != "unchecked"]
        return Review(tuple(found), GoodBuild(main, analysis, lines))


def build_program(main: str, survey: Survey) -> Executable:
    return build(Path(main), needs_entry=False, store=survey.store)


def _held_up(broken: Review, path: str) -> Review:
    """For a file whose program fails to build because of another."""
    first = broken.diagnostics[0]
    culprit = shorten(first.place.file) if first.place else "its program"
    message = f"{os.path.basename(path)} is not checked until {culprit} builds"
    notes = (Note(first.message, first.place),)
    return Review((Diagnostic("unchecked", message, notes=notes, severity="note"),))
