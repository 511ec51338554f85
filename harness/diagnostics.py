"""Diagnostics as data, and their one form as text."""

import os
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from harness.sources import DISK, SourceStore
from harness.text import LOOKALIKES, is_one_slip, legible, one_line

STOPPED_BY_LIMIT = 124
NEVER_STARTED = 125
KILLED_BY_SIGNAL = 128

BUG = "bug"  # it can change what the program does
RISK = "risk"  # it may be a bug, which the analysis can neither show nor rule out
CONVENTION = "convention"  # it is harmless in this program

_FRAMES_SHOWN = 10


class Place(NamedTuple):
    """A line of a file that the user wrote. The path is absolute."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{shorten(self.file)}:{self.line}"


class Note(NamedTuple):
    message: str
    place: Place | None = None


class StepNote(Note):
    """A note on one step of a run. To those who unpack notes, it is still a pair."""

    moment: int

    @classmethod
    def at(cls, moment: int, message: str, place: Place | None) -> "StepNote":
        note = cls(message, place)
        note.moment = moment
        return note


class CallSite(NamedTuple):
    """A call that has not yet returned. In a recursion, one may be waiting many `times`."""

    function: str  # the one that made it
    place: Place | None
    times: int = 1

    def __str__(self) -> str:
        repeats = f" {self.times:,} times" if self.times > 1 else ""
        return f"{self.function} ({self.place}){repeats}"


class Fix(NamedTuple):
    """An edit of one line that is certain to be what a tip means. No `old` adds a line above it."""

    old: str
    new: str
    place: Place | None = None  # if not the diagnostic's own


def respelling(word: str, guess: str | None, choices: Iterable[str]) -> Fix | None:
    """The fix for a misspelling, if the guess is the only choice that is a single slip away."""
    close = {each for each in choices if each != word and is_one_slip(word, each)}
    return Fix(word, guess) if guess and close == {guess} else None


class Diagnostic(NamedTuple):
    """`code` is stable and has an entry in docs/diagnostics.md. `frames` go from the inside out."""

    code: str
    message: str
    place: Place | None = None
    notes: tuple[Note, ...] = ()
    tip: str = ""
    severity: str = "error"
    frames: tuple[CallSite, ...] = ()
    impact: str = BUG
    function: str = ""  # the one that a finding of `check` is in
    fix: Fix | None = None

    @property
    def calls(self) -> str:
        """The frames as a sentence."""
        shown = [f"from {each}" for each in self.frames[:_FRAMES_SHOWN]]
        if len(self.frames) > _FRAMES_SHOWN:
            shown.append("and further")
        return f"called {', '.join(shown)}" if shown else ""

    def following(self, cause: "Diagnostic") -> "Diagnostic":
        """As a note under the mistake that it follows from, less what that has told."""
        told = {cause.place, *(each.place for each in cause.notes)} - {None}
        notes = tuple(each for each in self.notes if each.place not in told)
        return self._replace(severity="note", notes=notes, tip="" if cause.tip else self.tip)

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Diagnostic":
        """Undo `json.dumps`, which flattens the tuples to lists."""
        code, message, place, notes, tip, severity, frames, *rest, fix = fields
        notes = tuple(Note(text, at and Place(*at)) for text, at in notes)
        frames = tuple(CallSite(name, at and Place(*at), times) for name, at, times in frames)
        place = place and Place(*place)
        return cls(code, message, place, notes, tip, severity, frames, *rest)._replace(
            fix=fix and Fix(fix[0], fix[1], fix[2] and Place(*fix[2]))
        )


class Refusal(Exception):  # noqa: N818 - "RefusalError" would say it twice
    """The program cannot be started, for reasons that the user can mend."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics
        self.store = DISK  # which has the text that they quote

    def __str__(self) -> str:
        return render(self.diagnostics, store=self.store)


def refuse(code: str, message: str, place: Place | None = None, tip: str = "") -> Refusal:
    return Refusal(Diagnostic(code, message, place, tip=tip))


def pasted_character(code: str, place: Place) -> Diagnostic | None:
    """Name a typographic character in `code`, a piece of a line outside strings and comments."""
    for character in legible(code):
        if character in LOOKALIKES:
            name, plain = LOOKALIKES[character]
            return Diagnostic(
                "pasted-character",
                f"{character} is {name}, which the assembler cannot read",
                place,
                tip=f"it was probably pasted from a handout; type a plain {plain} in its place",
                fix=Fix(character, plain),
            )
    return None


def shorten(path: str) -> str:
    """A path as the user would type it: relative if it lies under the working folder."""
    try:
        return path.removeprefix(os.path.join(os.getcwd(), ""))
    except OSError:
        return path


_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "tip": "1;32", "place": "1"}


def render(
    diagnostics: Iterable[Diagnostic],
    *,
    colour: bool = False,
    brief: bool = False,
    store: SourceStore = DISK,
) -> str:
    """Each diagnostic with its source line, notes, tip and calls, or if `brief` without them.

    It has no final newline.
    """
    files: dict[str, list[str]] = {}

    def paint(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    def source(place: Place) -> list[str]:
        if place.file not in files:
            files[place.file] = store.lines(place.file)
        lines = files[place.file][place.line - 1 : place.line] if place.line > 0 else []
        return [f"{place.line:5} | {one_line(line.expandtabs().rstrip(), 200)}" for line in lines]

    blocks = (islice(_lines(each, paint, source), 1 if brief else None) for each in diagnostics)
    return "\n".join(line for block in blocks for line in block)


def _lines(
    diagnostic: Diagnostic, paint: Callable[[str, str], str], source: Callable[[Place], list[str]]
) -> Iterable[str]:
    def opening(place: Place | None, kind: str) -> str:
        where = paint(f"{one_line(str(place))}:", "place") + " " if place else ""
        return where + paint(f"{kind}:", kind)

    place, message = diagnostic.place, one_line(diagnostic.message, 1000)
    head = opening(place, diagnostic.severity)
    yield f"{'' if place else 'asmlab: '}{head} {message} [{diagnostic.code}]"
    shown = {place}
    if place:
        yield from source(place)
    for note in diagnostic.notes:
        yield f"{opening(note.place, 'note')} {one_line(note.message)}"
        if note.place and note.place not in shown:
            shown.add(note.place)
            yield from source(note.place)
    if diagnostic.tip:
        yield f"{opening(None, 'tip')} {one_line(diagnostic.tip)}"
    if diagnostic.calls:
        yield one_line(diagnostic.calls, 2000)
