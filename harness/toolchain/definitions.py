"""The symbols that a build defines from outside the source, as with `-D` and `--defsym`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

CPP, M4, AS, LD = "cpp", "m4", "as", "ld"
PREPROCESSOR = "preprocessor"  # m4 for a source that uses it, and otherwise cpp
OPTION = "option"  # no symbol, but an option of the assembler's that chooses the instructions


class Definition(NamedTuple):
    tool: str
    name: str
    value: str | None  # None takes a definition away


def parse_definition(tool: str, text: str) -> Definition | None:
    """From `NAME=value`, or `NAME` for the value 1."""
    found = re.fullmatch(r"\s*([A-Za-z_]\w*)\s*(?:=(.*))?", text, re.ASCII)
    if found is None:
        return None
    return Definition(tool, found[1], "1" if found[2] is None else found[2].strip())


def preprocessor_flags(definitions: Iterable[Definition], tool: str) -> list[str]:
    return [
        f"-U{name}" if value is None else f"-D{name}={value}"
        for its_tool, name, value in definitions
        if its_tool in (tool, PREPROCESSOR)
    ]


def assembler_flags(definitions: Iterable[Definition]) -> list[str]:
    return [
        name if tool == OPTION else f"--defsym={name}={value}"
        for tool, name, value in definitions
        if tool in (AS, OPTION)
    ]


def linker_symbols(definitions: Iterable[Definition]) -> str:
    """Assembly for the linker's symbols. After a source, it leaves its `.ifdef`s as they are."""
    return "".join(
        f".ifndef {name}\n.weak {name}\n.set {name}, {value}\n.endif\n"
        for tool, name, value in definitions
        if tool == LD
    )
