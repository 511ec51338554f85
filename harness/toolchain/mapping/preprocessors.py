"""The names that m4 and cpp defined, from their own reports."""

import os
import re
from collections.abc import Callable, Sequence

from harness.diagnostics import Place
from harness.source_map import Alias, AliasKind, AliasTable, plain_number
from harness.text import KEEP_BYTES, encode

MARKER = re.compile(r'(?m)^#(?:line)? (\d+)(?: "((?:\\.|[^"\\\n])*)")?[ \d]*$')
M4_TRACE_FLAGS = ("--debug=afil", "--trace=define", "--trace=pushdef", "--trace=undefine")

_M4_CALL = (
    r"(?m)^m4trace:(.*?):(\d+): -\d+- (\w+)\((\w+)(?:, ((?s:.*?)))?\)\n(?=m4trace:|m4debug:|\Z)"
)
_CPP_LINE = rf"{MARKER.pattern}|^#(define|undef) (\w+)(\(.*?\))?(.*)"


def marked_path(quoted: str) -> str:
    """The file that a line marker names."""
    name = encode(quoted).decode("unicode_escape").encode("latin-1").decode(errors=KEEP_BYTES)
    return os.path.normpath(name)


def m4_aliases(trace: str, path_of: Callable[[str], str], files: Sequence[str]) -> list[Alias]:
    """From what m4 writes under M4_TRACE_FLAGS."""
    table = AliasTable(files)
    for file, line, call, name, text in re.findall(_M4_CALL, trace):
        place = Place(path_of(file), int(line))
        if call == "undefine":
            table.undefine(name, place)
        else:
            _define(table, name, text, place, is_macro=bool(re.search(r"\$[\d@*]|\n", text)))
    return table.aliases()


def cpp_aliases(output: str, files: Sequence[str]) -> list[Alias]:
    """From the output of `cpp -dD`, which leaves each definition on its own line."""
    table, file, line, position = AliasTable(files), "", 0, 0
    for found in re.finditer(_CPP_LINE, output):
        number, quoted, directive, name, parameters, text = found.groups()
        line, position = line + output.count("\n", position, found.start()), found.start()
        if number:
            file, line = marked_path(quoted) if quoted else file, int(number) - 1
        elif directive == "undef":
            table.undefine(name, Place(file, line))
        elif file in files:
            _define(table, name, text, Place(file, line), is_macro=bool(parameters))
    return table.aliases()


def _define(table: AliasTable, name: str, text: str, place: Place, *, is_macro: bool) -> None:
    kind = AliasKind.MACRO if is_macro else AliasKind.SUBSTITUTION
    table.define(name, kind, text.strip(), place, plain_number(text.strip()))
