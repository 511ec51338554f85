"""Patterns for the little GNU syntax that is needed to judge a source by its text."""

import functools
import re

_STRING_OR_COMMENT = (
    r"""(?ms)"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^\\\n])'|/\*.*?(?:\*/|\Z)|//[^\n]*|^[ \t]*\#[^\n]*"""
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
def code_only(text: str, marker: str = "@") -> str:
    """The text with strings and comments blanked. Lines and columns stay where they were.

    `marker` opens the target's own kind of comment. The default suits a source whose target is not
    known: where `@` is no comment, it only opens a suffix such as `@function`.
    """
    prose = rf"{_STRING_OR_COMMENT}|{comment_opener(marker)}[^\n]*"
    return re.sub(prose, lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def comment_opener(marker: str) -> str:
    """A pattern for the marker, except in a macro's `\\@` and in a character such as `'@`."""
    return rf"{re.escape(marker)}(?<!\\{re.escape(marker)})(?<![#\s,]'{re.escape(marker)})"


def line_of(found: re.Match[str] | None) -> int | None:
    return found.string.count("\n", 0, found.start()) + 1 if found else None
