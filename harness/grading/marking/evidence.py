"""The evidence of a failed test: the student's source, the pictures, and the kind of failure."""

import base64
import itertools
import traceback
from collections.abc import Sequence
from pathlib import Path

from harness.diagnostics import Diagnostic, Place
from harness.grading.marking.assertions import Assertion, Compared
from harness.grading.scores import Evidence
from harness.sources import DISK
from harness.systems.display import Picture
from harness.systems.png import png
from harness.testing.results import CannotRunError
from harness.testing.trial import RunRecord
from harness.testing.values import shown
from harness.text import encode, one_line
from harness.toolchain.dependencies import digest

_CONTEXT, _LONGEST_LINE = 4, 200  # lines on each side; characters
_WHITE = 0xFF_FFFF


def evidence_of(
    error: BaseException,
    compared: Sequence[Compared],
    last: RunRecord | None,
    root: Path,
    *,
    case: str,
) -> Evidence:
    """`case` is the test's id, with its parameters."""
    if isinstance(error, CannotRunError):
        first = error.refusal.diagnostics[0]
        return Evidence(_kind(first.code, first.message), *_source(first.place, root))
    assertion = Assertion.of(error, compared, root)
    trial = (assertion and assertion.trial()) or last
    causes: Sequence[Diagnostic] = trial.causes if trial else ()
    sides = assertion.compared[1:] if assertion and assertion.compared else ()
    if trial is None and assertion is None:
        return Evidence()
    if causes:
        symptom: list[object] = [each.code for each in causes]
    elif assertion and sides:
        symptom = [shown(each) for each in sides]
    else:
        symptom = [str(error), trial and trial.output]
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    got, expected = _pictures(trial.picture, sides) if trial and trial.picture else ("", "")
    place = next((each.place for each in causes if each.place), None)
    return Evidence(_kind(case, lines, symptom, got), *_source(place, root), got, expected)


def _kind(*facts: object) -> str:
    return digest(encode(repr(facts)))


def _source(place: Place | None, root: Path) -> tuple[str, str]:
    """Only of a file that was handed in: the course's are copied into hidden folders."""
    if place is None or not Path(place.file).is_relative_to(root):
        return "", ""
    name = Path(place.file).relative_to(root)
    if any(part.startswith(".") for part in name.parts):
        return "", ""
    numbered = enumerate(DISK.lines(place.file), 1)
    around = itertools.islice(numbered, max(place.line - 1 - _CONTEXT, 0), place.line + _CONTEXT)
    lines = (
        f"{'>' if n == place.line else ' '}{n:5} | {one_line(text.expandtabs(), _LONGEST_LINE)}"
        for n, text in around
    )
    return f"{name.as_posix()}, line {place.line}", "\n".join(map(str.rstrip, lines))


def expected_picture(screen: Picture, sides: Sequence[object]) -> Picture | None:
    """It is known only if the test compared the whole screen with it."""
    colours = screen.colours()
    others = [each for each in sides if each != colours]
    return _as_picture(others[0]) if len(others) == len(sides) - 1 == 1 else None


def _pictures(screen: Picture, sides: Sequence[object]) -> tuple[str, str]:
    expected = expected_picture(screen, sides)
    return _encoded(screen), _encoded(expected) if expected else ""


def _as_picture(rows: object) -> Picture | None:
    if not (isinstance(rows, list) and rows and all(isinstance(it, list) and it for it in rows)):
        return None
    units = [unit for row in rows for unit in row]
    are_colours = all(isinstance(each, int) and 0 <= each <= _WHITE for each in units)
    if not are_colours or len(set(map(len, rows))) > 1:
        return None
    return Picture(len(rows[0]), len(rows), b"".join(each.to_bytes(3, "big") for each in units))


def _encoded(picture: Picture) -> str:
    return base64.b64encode(png(picture)).decode()
