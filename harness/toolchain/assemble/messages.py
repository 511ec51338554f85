"""The messages of the GNU tools, as diagnostics."""

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from harness.diagnostics import Diagnostic, Fix, Place

MAX_ERRORS = 12


class Message(NamedTuple):
    kind: str  # "error" or "warning"
    text: str
    places: tuple[Place, ...]  # the user's line first, then the macro bodies that it reached
    hints: tuple[str, ...]


def trusted_place(file: str, line: int, sources: Collection[str]) -> Place | None:
    """A source can claim any file name for its lines, and we would show that file's text."""
    file = os.path.normpath(file)
    return Place(file, line) if file in sources else None


def assembler_messages(errors: str, sources: Collection[str]) -> Iterator[Message]:
    pattern = r"(?m)^(.*?)(?::(\d+))?: +(Error|Warning|Fatal error|Info): +(.*)$"
    current: Message | None = None
    for file, line, kind, text in re.findall(pattern, errors):
        place = trusted_place(file, int(line), sources) if line else None
        places = (place,) if place else ()
        if kind != "Info":
            if current:
                yield current
            current = Message("warning" if kind == "Warning" else "error", text, places, ())
        elif current and "invoked from here" in text:
            current = current._replace(places=places + current.places)
        elif current:
            current = current._replace(hints=(*current.hints, text.strip()))
    if current:
        yield current


def compiler_errors(errors: str, sources: Collection[str]) -> list[Diagnostic]:
    found = re.findall(r"(?m)^(.*?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)$", errors)
    return [
        Diagnostic("compiler", text, trusted_place(file, int(line), sources))
        for file, line, text in found[:MAX_ERRORS]
    ] or [Diagnostic("compiler", errors.strip())]


def hidden_entry(label: str, place: Place | None) -> Diagnostic:
    message = f"the program starts at `{label}`, but the linker cannot see it"
    line = f".global {label}"
    return Diagnostic("not-global", message, place, tip=f"add the line `{line}`", fix=Fix("", line))


def dependencies(makefile_rule: str) -> list[str]:
    """The files that `--MD` or `-MMD` lists."""
    names = re.findall(r"(?:\\.|[^\s\\])+", makefile_rule.replace("\\\n", " "))
    return [re.sub(r"\\([ #\\])", r"\1", name).replace("$$", "$") for name in names[1:]]
