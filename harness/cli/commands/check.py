"""The `check` command, and its three formats."""

import json
import sys
from argparse import Namespace
from typing import Any

from harness.analysis.program import analyse
from harness.check.findings import check as find_mistakes
from harness.cli import output
from harness.cli.runs import build_from
from harness.diagnostics import (
    BUG,
    CONVENTION,
    NEVER_STARTED,
    RISK,
    Diagnostic,
    Place,
    Refusal,
    render,
    shorten,
)
from harness.host.garbage import kept_until_exit
from harness.text import count, legible, one_line, printable
from harness.toolchain.elf.image import load_image

_FOUND_ERRORS = 1


def check(arguments: Namespace) -> int:
    try:
        image = load_image(build_from(arguments, needs_entry=False))
    except Refusal as refusal:
        if arguments.format == "text":
            raise
        print(_FORMATS[arguments.format](list(refusal.diagnostics)))  # for the tool that reads it
        output.report(refusal.diagnostics)
        return NEVER_STARTED
    with kept_until_exit():
        found = find_mistakes(analyse(image))
    is_text = arguments.format == "text"
    if report := _text(found, arguments.strict) if is_text else _FORMATS[arguments.format](found):
        print(report)
    elif sys.stderr.isatty():
        output.say("No findings.")
    fails = any(arguments.strict or each.severity == "error" for each in found)
    return _FOUND_ERRORS if fails else 0


def _text(found: list[Diagnostic], in_full: bool) -> str:
    """The bugs, the risks, and then the rest, gathered by function."""
    colour = output.wants_colour(sys.stdout)
    blocks = [render([each], colour=colour) for each in found if each.impact == BUG]
    if risks := [each for each in found if each.impact == RISK]:
        blocks.append(f"{count(len(risks), 'finding')} that may or may not matter here:")
        blocks += (render([each], colour=colour) for each in risks)
    tolerated = [each for each in found if each.impact == CONVENTION]
    by_function: dict[str, list[Diagnostic]] = {}
    for each in tolerated:
        by_function.setdefault(each.function, []).append(each)
    if tolerated:
        more = "" if in_full else " (--strict adds notes and tips)"
        breaches = f"{count(len(tolerated), 'finding')} where a rule is broken"
        blocks.append(f"{breaches}, but this program gets away with it{more}:")
    for function, group in by_function.items():
        heading = f"In {one_line(function)}:\n" if function else ""
        blocks.append(heading + render(group, colour=colour, brief=not in_full))
    return "\n\n".join(blocks)


def _json(found: list[Diagnostic]) -> str:
    def located(place: Place | None, message: str) -> dict[str, Any]:
        file, line = (legible(shorten(place.file)), place.line) if place else (None, None)
        return {"file": file, "line": line, "message": legible(message)}

    entries = [
        {
            **located(each.place, each.message),
            "severity": each.severity,
            "impact": each.impact,
            "code": each.code,
            "notes": [located(note.place, note.message) for note in each.notes],
            "tip": legible(each.tip),
        }
        for each in found
    ]
    return json.dumps(entries, indent=2)


def _github(found: list[Diagnostic]) -> str:
    return "\n".join(map(_annotation, found))


def _annotation(diagnostic: Diagnostic) -> str:
    """A workflow command, which GitHub Actions shows beside the line."""
    properties = {}
    if diagnostic.place:
        properties = {"file": shorten(diagnostic.place.file), "line": str(diagnostic.place.line)}
    properties["title"] = diagnostic.code
    listed = ",".join(f"{key}={_escape(value, also=':,')}" for key, value in properties.items())
    lines = [diagnostic.message]
    for note in diagnostic.notes:
        lines.append(f"{note.place}: {note.message}" if note.place else note.message)
    if diagnostic.tip:
        lines.append(f"tip: {diagnostic.tip}")
    if diagnostic.impact == RISK:
        lines.append("This may or may not matter here.")
    if diagnostic.impact == CONVENTION:
        lines.append("This breaks a rule, but this program gets away with it.")
    message = _escape("\n".join(lines))
    return f"::{diagnostic.severity} {listed}::{message}"


def _escape(text: str, also: str = "") -> str:
    reserved = f"%\r\n{also}"
    return "".join(f"%{ord(each):02X}" if each in reserved else printable(each) for each in text)


_FORMATS = {"json": _json, "github": _github}
