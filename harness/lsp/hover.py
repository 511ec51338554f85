"""The text of a hover."""

from harness.lsp.cursor import Cursor


def describe(cursor: Cursor) -> str | None:
    """Markdown for the word at the cursor. For a name of the user's, it is the defining line."""
    for definition in cursor.definitions:
        path, line = definition.word.place
        return "    " + " ".join(cursor.source_of(path).lines[line - 1].split())
    return None
