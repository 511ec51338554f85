"""Our diagnostics as the editor's marks."""

from lsprotocol import types

from harness.diagnostics import CONVENTION, RISK, Diagnostic, Place
from harness.lsp.locations import Locations
from harness.sources import SourceStore
from harness.text import one_line

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_NO_FAULT_OF_THE_TEXT = ("foreign-source", "missing-tool", "unchecked")
_LONGEST = 1000  # characters of a message


class Marks:
    def __init__(self, locations: Locations, store: SourceStore) -> None:
        self._locations, self._store = locations, store
        self._lines: dict[str, list[str]] = {}

    def of(self, diagnostic: Diagnostic, path: str) -> types.Diagnostic:
        """One with no place of its own goes on the first line of `path`."""
        lines = [diagnostic.message, *(it.message for it in diagnostic.notes if not it.place)]
        if diagnostic.tip:
            lines.append(f"tip: {diagnostic.tip}")
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self._locations.uri(place.file), self._range(place)),
                one_line(message),
            )
            for message, place in diagnostic.notes
            if place
        ]
        return types.Diagnostic(
            self._range(diagnostic.place or Place(path, 1)),
            "\n".join(one_line(line, _LONGEST) for line in lines),
            severity=_severity(diagnostic),
            code=diagnostic.code,
            source="asmlab",
            related_information=related or None,
        )

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self._store.lines(path)
        return self._lines[path]

    def _range(self, place: Place) -> types.Range:
        lines = self.lines(place.file)
        line = "".join(lines[place.line - 1 : place.line]).rstrip()
        return self._locations.span(place, len(line) - len(line.lstrip()), len(line), lines)


def _severity(diagnostic: Diagnostic) -> types.DiagnosticSeverity:
    if diagnostic.impact == CONVENTION:
        return types.DiagnosticSeverity.Hint
    if diagnostic.impact == RISK:
        return types.DiagnosticSeverity.Warning
    is_note = diagnostic.code in _NO_FAULT_OF_THE_TEXT
    return _SEVERITIES["note" if is_note else diagnostic.severity]
