"""Guesses at what a source defines and uses, for text that has not been built."""

import re
from collections.abc import Iterator

from harness.arch.syntax import LABELS, code_only
from harness.toolchain.dependencies import COMPILED_SUFFIXES

_STANDARD_CXX = re.compile(r"_Z(?:T[VIST])?(?:NK?)?(?:S[a-z]|\d+__)")
_INCLUSION = re.compile(
    r'(?im)^[ \t]*(?:\.|#[ \t]*)include[ \t]*["<]([^">\n\0]+)[">]'
    r"|(?-i:\bs?include)\(`?([^'()\n\0]+)"
)


def is_compiler_output(text: str) -> bool:
    return re.search(r'^[ \t]*\.ident[ \t]+"[^"\n]*(?:GCC|clang)', text, re.MULTILINE) is not None


def defines(path: str, text: str, name: str) -> int | None:
    """The line that seems to define a label or a C function."""
    word = re.escape(name)
    if path.endswith(COMPILED_SUFFIXES):
        patterns = [rf"^[\w \t*]*\b{word}\s*\([^;{{)]*\)\s*\{{"]
    else:
        patterns = [rf"{LABELS}{word}[ \t]*:", rf"^[ \t]*(?:func\w*|entry|proc)[ \t(]+{word}\b"]
    code = code_only(text) if name in text else ""
    found = next(filter(None, (re.search(each, code, re.MULTILINE) for each in patterns)), None)
    return code.count("\n", 0, found.end() - 1) + 1 if found else None


def mentions(text: str, name: str) -> Iterator[int]:
    """The lines that use a name, outside strings and comments."""
    if name in text:
        pattern = re.compile(rf"(?<![\w.$]){re.escape(name)}(?![\w.$])")
        for number, line in enumerate(code_only(text).split("\n"), 1):
            if pattern.search(line):
                yield number


def included(text: str) -> list[str]:
    """The names after `.include`, `#include` and m4's `include(`."""
    return [directive or call for directive, call in _INCLUSION.findall(text)]


def tests_a_symbol(text: str) -> bool:
    """Whether it asks if a name is defined, as a source does that takes one from outside."""
    return bool(re.search(r"(?m)^[ \t]*[.#][ \t]*if(?:n?def\b|.*\bdefined\b)|\bifdef\(", text))


def made_global(text: str) -> list[str]:
    lists = re.findall(r"(?im)^[ \t]*\.globa?l[ \t]([^#\n]*)", code_only(text))
    return re.findall(r"[\w.$]+", " ".join(lists))


def spellings(symbol: str) -> list[str]:
    """How a source may write a symbol: as it is or, if C++ mangled it, by a name inside it."""
    names = [symbol]
    if symbol.startswith("_Z") and not _STANDARD_CXX.match(symbol):
        rest = symbol
        while length := re.search(r"[1-9]\d{0,3}", rest):
            end = length.end() + int(length[0])
            names.append(rest[length.end() : end])
            rest = rest[end:]
    return list(filter(None, names))
