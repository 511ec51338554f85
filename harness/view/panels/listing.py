"""The `program` message: the sources as they now are, and what is wrong with them."""

import functools
import os
from collections.abc import Iterable

from harness.analysis.program import analyse
from harness.check.findings import check
from harness.debug.background import Problem
from harness.debug.session import DebugSession
from harness.diagnostics import CONVENTION, Diagnostic, Place
from harness.present.names import Names
from harness.view.panels.highlight import highlight
from harness.view.sources import Sources
from harness.view.wire import Json, place_json, problem_json


class Listing:
    """After a save that fails to build, the text that is shown is newer than the one that runs."""

    def __init__(self, shown: Sources, built: Sources, session: DebugSession | None) -> None:
        self._shown, self._session = shown, session
        self._built = built if session else shown
        self._names = Names(session.timeline.image) if session else None

    def locate(self, place: Place | None) -> Json | None:
        """Where a line of the running program is shown."""
        return place_json(place and self._built.moved(place, self._shown))

    def as_built(self, place: Place) -> Place:
        return self._shown.moved(place, self._built)

    def message(self, name: str, errors: Iterable[Diagnostic]) -> Json:
        image = self._session.timeline.image if self._session else None
        findings = check(analyse(image)) if image else []
        return {
            "type": "program",
            "name": name,
            "machine": f"{image.target.title} \N{MIDDLE DOT} {image.executable.system.title}"
            if image
            else "",
            "files": [self._file(each) for each in self._shown.lines],
            "findings": [problem_json(Problem(_toned(each)), self.locate) for each in findings],
            "errors": [problem_json(Problem(each), place_json) for each in errors],
        }

    def _file(self, file: str) -> Json:
        session, name = self._session, os.path.basename(file)
        is_register = functools.cache(lambda it: bool(self._names and self._names.meanings(it)))
        comment = session.timeline.target.comment if session else None
        code = (
            each for each in (session.breakpoints.entries if session else ()) if each.file == file
        )
        is_shared = sum(os.path.basename(each) == name for each in self._shown.lines) > 1
        return {
            "path": file,
            "name": os.path.join(os.path.basename(os.path.dirname(file)), name)
            if is_shared
            else name,
            "lines": highlight(file, self._shown.lines[file], comment, is_register),
            "code": sorted(self._built.moved(each, self._shown).line for each in code),
        }


def _toned(finding: Diagnostic) -> Diagnostic:
    """What is harmless in this program should not look like a crash."""
    return finding._replace(severity="note") if finding.impact == CONVENTION else finding
