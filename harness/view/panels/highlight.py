"""Source as lines of tokens. Pygments' own lexer for GNU syntax takes `#1` for a comment."""

import functools
import re
from collections.abc import Callable, Sequence

from pygments import token
from pygments.lexer import Lexer, RegexLexer, bygroups

from harness.text import legible
from harness.toolchain.dependencies import COMPILED_SUFFIXES

MAX_HIGHLIGHTED = 20_000  # lines in one file; a longer one is plain
_ANY_COMMENT = r"//|#(?![-\w'(:])"  # for a source whose architecture is not yet known
_CLASSES = {
    token.Comment.Preproc: "directive",
    token.Comment: "comment",
    token.Keyword.Declaration: "directive",
    token.Keyword: "instruction",
    token.Name.Label: "label",
    token.Number: "number",
    token.String: "string",
}

Line = list[tuple[str, str]]


def highlight(
    file: str, lines: Sequence[str], comment: str | None, is_register: Callable[[str], bool]
) -> list[Line]:
    """Each token with its class, or with none."""
    if len(lines) > MAX_HIGHLIGHTED:
        return [[("", legible(line))] for line in lines]
    lexer = _c_lexer() if file.endswith(COMPILED_SUFFIXES) else _assembly_lexer(comment)
    found: list[Line] = [[]]
    for _, kind, text in lexer.get_tokens_unprocessed(legible("\n".join(lines)) + "\n"):
        name = "register" if kind is token.Name and is_register(text) else _class_of(kind)
        for index, piece in enumerate(text.split("\n")):
            if index:
                found.append([])
            if piece:
                found[-1].append((name, piece))
    return found[: len(lines)]


@functools.cache
def _class_of(kind: "token._TokenType") -> str:
    names = (name for family, name in _CLASSES.items() if token.is_token_subtype(kind, family))
    return next(names, "")


def _c_lexer() -> Lexer:
    from pygments.lexers import get_lexer_by_name  # slow to import, and seldom wanted

    return get_lexer_by_name("c++")


@functools.cache
def _assembly_lexer(comment: str | None) -> Lexer:
    anywhere = [
        (rf"(?:{re.escape(comment) if comment else _ANY_COMMENT}).*", token.Comment),
        (r"/\*(?s:.*?)(?:\*/|\Z)", token.Comment),
        (r"[ \t]+", token.Text),
    ]

    class AssemblyLexer(RegexLexer):
        tokens = {  # noqa: RUF012 - Pygments declares it
            "root": [
                *anywhere,
                (r"(#\s*(?:include|define|undef|if\w*|el\w+|endif)\b)(.*)", _PREPROCESSOR),
                (r"#.*", token.Comment),
                (r"[\w.$%\\]+:", token.Name.Label),
                (r"[\w.$]+(?=[ \t]+\.req\b|[ \t]*=)", token.Name, "operands"),
                (r"\.\w+", token.Keyword.Declaration, "operands"),
                (r"[\w.]+", token.Keyword, "operands"),
                (r"(?s:.)", token.Text),
            ],
            "operands": [
                *anywhere,
                (r"[\n;]", token.Text, "#pop"),
                (r"\"(?:\\.|[^\"\\\n])*\"?|#?'(?:\\.|.)'?", token.String),
                (r"#?-?\d[\w.]*", token.Number),
                (r"\.req\b", token.Keyword.Declaration),
                (r"[\w.$]+", token.Name),
                (r".[ \t]*", token.Text),
            ],
        }

    return AssemblyLexer()


_PREPROCESSOR = bygroups(token.Comment.Preproc, token.Text)  # type: ignore[no-untyped-call]
