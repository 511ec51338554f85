"""The statements on lines of assembly, as they are written."""

import re
from collections.abc import Iterator

from harness.arch.syntax import comment_opener
from harness.source_map import WrittenStatement

_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^\\\n])'"""
_CPP_DIRECTIVE = r"^[ \t]*#(?:define|undef|ifn?def|(?:el)?if(?=[ \t]+[!(]*(?:defined|[A-Z_]{2})))\b"
_STATEMENT = re.compile(rf"(?:{_LITERAL}|[^;])+")
_LABEL = re.compile(r"\s*([\w.$]+)\s*:")
_WORD = re.compile(rf"{_LITERAL}|([%\\]?[\w.$]+)")


def without_comments(text: str, marker: str) -> list[str]:
    """The lines of a text. `marker` opens the target's own kind of comment."""
    comment = rf"(?ms)({_LITERAL})|{_comment(marker)}"
    return re.sub(comment, lambda it: it[1] or "\n" * it[0].count("\n"), text).split("\n")


def blanked(text: str, marker: str) -> str:
    """With spaces for comments and strings, even unclosed ones. cpp's directives stay."""
    prose = rf'(?ms)({_CPP_DIRECTIVE})|{_LITERAL}|"[^\n]*|{_comment(marker)}'
    return re.sub(prose, lambda it: it[1] or re.sub(r"[^\n]", " ", it[0]), text)


def _comment(marker: str) -> str:
    return rf"/\*.*?(?:\*/|\Z)|(?:{comment_opener(marker)}|//|^[ \t]*#)[^\n]*"


def split_line(line: str) -> Iterator[tuple[list[str], WrittenStatement | None]]:
    """Each statement of a line that has no comment, after its labels. Labels may stand alone."""
    for part in _STATEMENT.findall(line):
        labels, start = [], 0
        while label := _LABEL.match(part, start):
            labels.append(label[1])
            start = label.end()
        text = " ".join(part[start:].split())
        words = tuple(filter(None, _WORD.findall(text)))
        yield labels, WrittenStatement(words[0], text, words) if words else None
