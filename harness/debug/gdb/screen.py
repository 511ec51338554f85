"""The screen of a stop, as data and as text. GDB's own Python imports this too."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.diagnostics import Place
from harness.sources import DISK, SourceStore
from harness.text import printable

_PER_LINE, _NAME_WIDTH, _VALUE_WIDTH = 4, 4, 14
_LINES_BEFORE, _LINES_AFTER = 2, 3


class RegisterCell(NamedTuple):
    name: str
    value: str
    has_changed: bool


class StopScreen(NamedTuple):
    """`changes` are since the last stop, and `notes` say what happens next."""

    registers: Sequence[RegisterCell]
    place: Place | None
    changes: Sequence[str] = ()
    notes: Sequence[str] = ()


def render(screen: StopScreen, sources: SourceStore = DISK) -> str:
    lines = [*_grid(screen.registers)]
    if screen.changes:
        lines.append("changed: " + "   ".join(screen.changes))
    if screen.place:
        lines += ["", *listing(screen.place, sources)]
    return printable("\n".join([*lines, *screen.notes]))


def _grid(registers: Sequence[RegisterCell]) -> Iterator[str]:
    """A column is as wide as its longest name, which may be the user's own."""
    columns = (registers[each::_PER_LINE] for each in range(_PER_LINE))
    widths = [max([_NAME_WIDTH, *(len(each.name) for each in column)]) for column in columns]
    cells = [
        f"{name:>{widths[at % _PER_LINE]}}{'*' if has_changed else ' '}{value:<{_VALUE_WIDTH}}"
        for at, (name, value, has_changed) in enumerate(registers)
    ]
    for start in range(0, len(cells), _PER_LINE):
        yield " ".join(cells[start : start + _PER_LINE]).rstrip()


def listing(place: Place, sources: SourceStore = DISK) -> Iterator[str]:
    lines, line = sources.lines(place.file), place.line
    yield f"{os.path.basename(place.file)}:{line}"
    for number in range(max(line - _LINES_BEFORE, 1), min(line + _LINES_AFTER, len(lines)) + 1):
        yield f"{'=>' if number == line else '':2}{number:4} | {lines[number - 1].expandtabs()}"
