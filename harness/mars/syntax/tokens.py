"""A line of MARS text as tokens, and the values of literals.

A token is its own text. Commas are white space, as in MARS.
"""

import re

from harness.diagnostics import Fix
from harness.text import ODD_SPACES, legible

_TOKEN = re.compile(
    rf"""
      \#.*                                          # a comment
    | "(?:\\.?|[^"\\])*"?                           # a string, perhaps never closed
    | '(?:\\[0-7]{{3}}|\\.|[^\\])'                  # a character
    | [+-]?(?:\d+(?:\.\d*)?|\.\d+)[eE][+-]\d+[fFdD]?  # a real number with a signed exponent
    | (?:[+-](?=\.?\d))?[^\s,():\#"'+\-{ODD_SPACES}]+    # a word, or a number with its sign
    | -[ \t]?                                       # with a space, it can never become a sign
    | [():+']
    """,
    re.VERBOSE | re.ASCII,
)
_NAME = re.compile(r"(?:[^\W\d]|[.$])[\w.$]*")
_CLOSED_STRING = re.compile(r'"(?:\\.|[^"\\])*"')
_INTEGER = re.compile(r"([+-]?)(?:0[xX]([0-9a-fA-F]{1,16})|0([0-7]{1,11})|([0-9]{1,30}))")
_BINARY = re.compile(r"([+-]?)0[bB]([01]{1,32})")
_REAL = re.compile(
    r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?|(NaN|Infinity)", re.ASCII
)
_OCTAL_ESCAPE_LENGTH = 4  # a backslash and three digits
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "0": "\0"}

LABEL_RULE = "a label is one word of letters, digits and _, with no digit first"


class Mistake(Exception):  # noqa: N818 - it is the student's mistake, not our error
    """What is wrong with a statement. Whoever catches it knows where the statement is."""

    def __init__(self, code: str, message: str, tip: str = "", fix: Fix | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.tip, self.fix = code, message, tip, fix


def tokenize(line: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(legible(line))
    return tokens[:-1] if tokens and tokens[-1][0] == "#" else tokens


def comment(line: str) -> str:
    return "".join(token for token in _TOKEN.findall(line) if token[0] == "#")


def join_signs(tokens: list[str]) -> list[str]:
    """MARS substitutes text, so `-SIZE` or `-%size` can turn into a negative number."""
    if "-" not in tokens:
        return tokens
    joined: list[str] = []
    for token in tokens:
        if joined[-1:] == ["-"] and token[0].isdigit():
            joined[-1] += token
        else:
            joined.append(token)
    return joined


def is_name(token: str) -> bool:
    return _NAME.fullmatch(token) is not None


def is_binary(token: str) -> bool:
    return _BINARY.fullmatch(token) is not None


def is_unclosed(token: str) -> bool:
    return token[0] == '"' and not _CLOSED_STRING.fullmatch(token)


def integer(token: str, *, binary: bool = False) -> int | None:
    """The token as a signed word. Like MARS, this wraps a decimal that is too large."""
    if token[0] == "'" and len(token) > 2:
        inside = token[1:-1]
        return int(inside[1:], 8) if len(inside) == _OCTAL_ESCAPE_LENGTH else ord(_unescape(inside))
    if match := _INTEGER.fullmatch(token):
        sign, hexadecimal, octal, decimal = match.groups()
        if hexadecimal:
            value = int(hexadecimal, 16)
            if value >= 2**32:
                return None
        else:
            value = int(octal, 8) if octal else int(decimal)
    elif binary and (match := _BINARY.fullmatch(token)):
        sign, value = match[1], int(match[2], 2)
    else:
        return None
    return signed_word(-value if sign == "-" else value)


def signed_word(value: int) -> int:
    """The low 32 bits, read as two's complement."""
    return (value + 2**31) % 2**32 - 2**31


def real(token: str) -> float | None:
    match = _REAL.fullmatch(token)
    return float(match[1] or match[2]) if match else None


def string(token: str) -> bytes:
    """The low byte of each UTF-16 unit."""
    text = token[1:-1] if drops_last_character(token) else token[1:]
    return _unescape(text).encode("utf-16-le", "surrogatepass")[::2]


def drops_last_character(token: str) -> bool:
    """MARS takes that of any string for the closing quote, unless it ends an escape."""
    before = token[:-1]
    return (len(before) - len(before.rstrip("\\"))) % 2 == 0


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
