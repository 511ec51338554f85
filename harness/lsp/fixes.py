"""The quick fixes: a diagnostic's `Fix` as an edit of the text."""

import re

from lsprotocol import types

from harness.diagnostics import Diagnostic
from harness.lsp.cursor import Cursor
from harness.lsp.locations import Locations


def quick_fix(
    diagnostic: Diagnostic, cursor: Cursor, locations: Locations
) -> tuple[str, types.WorkspaceEdit] | None:
    """A title and an edit; None if the line does not have the text, as when a macro made it."""
    fix = diagnostic.fix
    if fix is None or (place := fix.place or diagnostic.place) is None:
        return None
    source = cursor.source_of(place.file)

    def edit(start: int, end: int, text: str) -> types.TextEdit:
        return types.TextEdit(locations.span(place, start, end, source.lines), text)

    if fix.old:
        code = "".join(source.code[place.line - 1 : place.line])
        edits = [edit(*found.span(), fix.new) for found in re.finditer(_pattern(fix.old), code)]
        title = f"Change to {fix.new}"
    else:
        edits, title = [edit(0, 0, f"{fix.new}\n")], f"Add the line {fix.new}"
    return (title, types.WorkspaceEdit({locations.uri(place.file): edits})) if edits else None


def _pattern(text: str) -> str:
    """For whole words, with any spaces between them. Only the first may be in other capitals."""
    first, *rest = map(re.escape, re.findall(r"[\w.$]+|\S", text))
    body = r"\s*".join([f"(?i:{first})" if rest else first, *rest])
    return rf"(?<![\w.$]){body}(?![\w.$])" if re.search(r"\w", text) else body
