"""Guesses at what a source defines and uses, for text that has not been built."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.arch.syntax import LABELS, code_only
from harness.source_map import AliasKind
from harness.toolchain.dependencies import COMPILED_SUFFIXES

_STANDARD_CXX = re.compile(r"_Z(?:T[VIST])?(?:NK?)?(?:S[a-z]|\d+__)")
_INCLUSION = re.compile(
    r'(?im)^[ \t]*(?:\.|#[ \t]*)include[ \t]*["<]([^">\n\0]+)[">]'
    r"|(?-i:\bs?include)\(`?([^'()\n\0]+)"
)
_NAME = r"((?:[^\W\d]|[.$])[\w.$]*)"
_FUNCTION_MACRO = r"^[ \t]*(?:func\w*|entry|proc)[ \t(]+"
_DEFINITIONS = (  # the first that matches a line has its say
    (rf"{LABELS}\.macro[ \t]+{_NAME}", AliasKind.MACRO),
    (rf"{LABELS}\.eqv[ \t]+{_NAME}(?![\w.$])(?![ \t]*,)", AliasKind.SUBSTITUTION),
    (rf"{LABELS}\.(?:eqv|equ|equiv|set)[ \t]+{_NAME}[ \t]*,", AliasKind.CONSTANT),
    (rf"{LABELS}{_NAME}[ \t]*=", AliasKind.CONSTANT),
    (rf"{LABELS}{_NAME}[ \t]+\.req\b", AliasKind.REGISTER),
    (rf"{LABELS}\.l?comm[ \t]+{_NAME}", None),
    (rf"{LABELS}\.extern[ \t]+{_NAME}[ \t,]+\d", None),
    (rf"{_FUNCTION_MACRO}{_NAME}[ \t)]*$", None),
    (r"^[ \t]*#define[ \t]+(\w+)\(", AliasKind.MACRO),
    (r"^[ \t]*#define[ \t]+(\w+)", AliasKind.SUBSTITUTION),
    (r"^[ \t]*(?:define|pushdef)\([ \t]*`?(\w+)", AliasKind.SUBSTITUTION),
)


class MacroBody(NamedTuple):
    lines: range  # from `.macro` to its end
    owns_labels: bool  # as in MARS, where each use gets labels of its own
    sigil: str  # what opens a parameter's name


def is_compiler_output(text: str) -> bool:
    return re.search(r'^[ \t]*\.ident[ \t]+"[^"\n]*(?:GCC|clang)', text, re.MULTILINE) is not None


def defines(path: str, text: str, name: str) -> int | None:
    """The line that seems to define a label or a C function."""
    word = re.escape(name)
    if path.endswith(COMPILED_SUFFIXES):
        patterns = [_c_function(word)]
    else:
        patterns = [rf"{LABELS}{word}[ \t]*:", rf"{_FUNCTION_MACRO}{word}\b"]
    code = code_only(text) if name in text else ""
    found = next(filter(None, (re.search(each, code, re.MULTILINE) for each in patterns)), None)
    return code.count("\n", 0, found.end() - 1) + 1 if found else None


def _c_function(name: str) -> str:
    return rf"^[\w \t*]*\b{name}\s*\([^;{{)]*\)\s*\{{"


def _c_functions(code: str) -> Iterator[re.Match[str]]:
    return re.finditer(_c_function(r"(?!(?:if|for|while|switch)\b)(\w+)"), code, re.MULTILINE)


def definitions(path: str, code: Sequence[str]) -> Iterator[tuple[int, int, AliasKind | None]]:
    """The line, column and kind of each name that some blanked lines define. None is a label."""
    if path.endswith(COMPILED_SUFFIXES):
        text = "\n".join(code)
        for start in (each.start(1) for each in _c_functions(text)):
            yield text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start) - 1, None
        return
    label = re.compile(r"[ \t]*(?:\d+|" + _NAME + r")[ \t]*:")
    patterns = [(re.compile(pattern, re.IGNORECASE), kind) for pattern, kind in _DEFINITIONS]
    for number, line in enumerate(code, 1):
        for part in re.finditer(r"[^;\s][^;]*", line):
            statement, start = part[0], 0
            while found := label.match(statement, start):
                start = found.end()
                if found[1] and found[1].lower() not in (".data", ".text"):  # MARS allows a colon
                    yield number, part.start() + found.start(1), None
            for pattern, kind in patterns:
                if (found := pattern.match(statement)) and found[1] != ".":
                    yield number, part.start() + found.start(1), kind
                    break


def macro_bodies(code: Sequence[str]) -> Iterator[MacroBody]:
    opened = []
    for number, line in enumerate(code, 1):
        if found := re.search(r"(?i)(?<![\w.])\.(macro|endm|end_macro)\b", line):
            if found[1].lower() == "macro":
                opened.append(number)
            elif opened:
                is_translated = found[1].lower() == "end_macro"
                lines = range(opened.pop(), number + 1)
                yield MacroBody(lines, is_translated, "%" if is_translated else "\\")


def releases(line: str, name: str) -> bool:
    """Whether a line ends a register's alias."""
    return re.search(rf"(?i:\.unreq)[ \t]+{re.escape(name)}(?![\w.$])", line) is not None


@functools.lru_cache(maxsize=64)
def exported(path: str, text: str) -> frozenset[str]:
    """The labels or C functions that a source seems to define for others."""
    if path.endswith(COMPILED_SUFFIXES):
        return frozenset(it[1] for it in _c_functions(code_only(text)) if "static " not in it[0])
    functions = re.findall(rf"(?m){_FUNCTION_MACRO}(\w+)", code_only(text))
    return frozenset([*functions, *(it for it in made_global(text) if defines(path, text, it))])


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
