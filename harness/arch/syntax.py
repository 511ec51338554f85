"""Patterns for the little GNU syntax that is needed to judge a source by its text."""

import functools
import re

_STRING_OR_COMMENT = re.compile(
    r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^\\\n])'|/\*.*?(?:\*/|\Z)|//[^\n]*|^[ \t]*\#[^\n]*""",
    re.DOTALL | re.MULTILINE,
)
LABELS = r"^[ \t]*(?:[\w.$]+[ \t]*:[ \t]*){0,4}"
DATA_DIRECTIVE = (
    r"\.(?:[248]?byte|[hdx]?word|half|short|int|long|quad|float|single|double"
    r"|ascii|asciz|string|skip|space|zero|fill|incbin)\b"
)


def statement(pattern: str) -> str:
    """A pattern for a line whose statement, after any labels, opens with `pattern`."""
    return rf"{LABELS}(?:{pattern})(?![\w.:])"


@functools.lru_cache(maxsize=64)
def code_only(text: str) -> str:
    """The text with strings and comments blanked. Lines and columns stay where they were."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
