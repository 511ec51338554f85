"""The analysis's events as findings: one for each mistake, in words, at the user's lines."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from harness.analysis.events import Event, What
from harness.analysis.flow import Function
from harness.analysis.instruction import Flow
from harness.analysis.program import Analysis, analyse
from harness.analysis.services import LIBC_UNBUFFERS
from harness.analysis.speaker import Speaker
from harness.analysis.wording import Wording
from harness.build.image import Image
from harness.build.inputs import COMPILED_SUFFIXES
from harness.build.messages import hidden_entry
from harness.diagnostics import Diagnostic, Place

_WAIVER = re.compile(r"asmlab:\s*ignore[\s=:\[]*([a-z-]+)")
# A compiler relies on what it has proved about its own functions and paths.
_A_COMPILERS_RIGHT = (What.MAYBE_OVERWRITTEN, What.UNSET, What.INTO_FUNCTION, What.OFF_THE_END)
_ESCALATION = (What.MAYBE_OVERWRITTEN, What.OVERWRITTEN)


class Finding(NamedTuple):
    diagnostic: Diagnostic
    event: Event
    function: Function


def findings(analysis: Analysis) -> list[Finding]:
    """In the order of their lines."""
    found: dict[Hashable, Finding] = {}
    wording = Wording(analysis)
    for function in analysis.functions.values():
        for event in function.events:
            key = _mistake(event, function)
            if key in found and (found[key].event.what, event.what) != _ESCALATION:
                continue
            if _counts(event, analysis):
                found[key] = Finding(wording.of(event, function), event, function)
    by_line: dict[Hashable, Finding] = {}
    for finding in found.values():
        diagnostic = finding.diagnostic
        by_line.setdefault((diagnostic.place, diagnostic.code), finding)
    return sorted(by_line.values(), key=lambda each: each.diagnostic.place or Place("", 0))


def check(analysis: Analysis, *, honour_waivers: bool = True) -> list[Diagnostic]:
    """All that `check` reports: the build's warnings, and the findings that are not waived."""
    found = [*analysis.image.executable.warnings, *(each.diagnostic for each in findings(analysis))]
    found += filter(None, [_cannot_start(analysis)])
    return [each for each in found if not (honour_waivers and _is_waived(each, analysis))]


def blame_for_call(image: Image, entry: int, registers: set[str]) -> list[Diagnostic]:
    """The findings that explain why a function, or one that it calls, did not keep registers."""
    analysis = analyse(image)
    reached, pending = {entry}, [entry]
    while pending:
        function = analysis.functions.get(pending.pop())
        targets = {
            analysis.code.instructions[at].target for at in (function.body if function else ())
        }
        pending += [each for each in targets - reached if isinstance(each, int)]
        reached.update(pending)
    return [
        each.diagnostic
        for each in findings(analysis)
        if each.function.entry in reached and each.event.register in registers
    ]


def _cannot_start(analysis: Analysis) -> Diagnostic | None:
    image = analysis.image
    if analysis.entry is not None:
        return Speaker(image).code_in_data(analysis.entry)
    for label in image.target.entry_labels:
        if image.place(image.labels.get(label, 0)):
            return hidden_entry(label, image.definition(label))
    return None


def _mistake(event: Event, function: Function) -> Hashable:
    """Events with the same key are symptoms of one mistake."""
    what = event.what
    if what in _ESCALATION:
        return "taken", event.other, event.register
    if what in (What.UNSET, What.UNSAVED, What.LOST_LINK):
        return what, function.entry, event.register
    if what in (What.UNBALANCED, What.WRONG_SLOT, What.BELOW_STACK, What.RETURN_FROM_START):
        return what, function.entry
    return what, event.address


def _counts(event: Event, analysis: Analysis) -> bool:
    place = analysis.image.place(event.address)
    if place is None or place.file.endswith(COMPILED_SUFFIXES):
        return False
    if event.what is What.UNFLUSHED:
        calls = (at for at, each in analysis.code.instructions.items() if each.flow is Flow.CALL)
        return not any(analysis.code.callee_name(at) in LIBC_UNBUFFERS for at in calls)
    return not (event.what in _A_COMPILERS_RIGHT and analysis.code.is_compiled(event.address))


def _is_waived(diagnostic: Diagnostic, analysis: Analysis) -> bool:
    if diagnostic.place is None:
        return False
    file, line = diagnostic.place
    return diagnostic.code in _WAIVER.findall("".join(analysis.code.lines(file)[line - 1 : line]))
