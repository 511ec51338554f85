"""The reader of `program.toml`."""

import re
import sys
from typing import Any

from harness.arch import TARGETS
from harness.diagnostics import refuse, shorten
from harness.systems import DIALECTS, STARTS, parse_display
from harness.text import LOOKALIKES, ODD_SPACES, legible, listing, nearest
from harness.toolchain.definitions import AS, PREPROCESSOR, Definition, parse_definition
from harness.toolchain.dependencies import Dependencies

CHOICES = {"target": tuple(TARGETS), "dialect": DIALECTS, "start": STARTS}
_DEFINITIONS = {"define": PREPROCESSOR, "defsym": AS}
_LISTS = ("link", "include", *_DEFINITIONS)
_KEYS = (*CHOICES, *_LISTS, "source", "display")
# A string or a comment, or else one character that is not ASCII.
_PIECE = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*|[^\0-\x7f]""")
_WINDOWS_SEPARATOR = re.compile(r"\\\\|\\(?!u[\da-fA-F]{4}|U[\da-fA-F]{8}|\s)")


def read_settings(path: str, inputs: Dependencies) -> dict[str, Any]:
    if not inputs.exists(path):
        return {}
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    where = f"{shorten(path)}: "
    try:
        written = tomllib.loads(_as_toml(inputs.text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise refuse("bad-settings", f'{where}{error}; write lines like target = "mips"') from None
    settings: dict[str, Any] = {}
    for key, value in written.items():
        if key.lower() in settings:
            raise refuse("bad-settings", f"{where}{key.lower()} is set twice; remove one")
        settings[key.lower()] = _setting(key.lower(), value, where)
    return settings


def definitions_in(settings: dict[str, Any]) -> tuple[Definition, ...] | None:
    """None if the settings leave them to the Makefile."""
    lists = [settings[key] for key in _DEFINITIONS if key in settings]
    return tuple(each for definitions in lists for each in definitions) if lists else None


def choice(key: str, value: str, where: str = "") -> str:
    """One of a setting's choices, written in any letter case."""
    if (chosen := value.strip().lower()) not in CHOICES[key]:
        message = f"{where}{key} cannot be {value}; use {listing(CHOICES[key], 'or')}"
        raise refuse("bad-settings" if where else "usage", message)
    return chosen


def _as_toml(text: str) -> str:
    """The text with plain spaces and quotes, and with `/` in paths, where `\\t` would be a tab."""

    def plain(piece: re.Match[str]) -> str:
        if re.fullmatch(f"[{ODD_SPACES}]", piece[0]):
            return " "
        return LOOKALIKES[piece[0]][1] if piece[0] in LOOKALIKES else piece[0]

    return _WINDOWS_SEPARATOR.sub("/", _PIECE.sub(plain, legible(text)))


def _setting(key: str, value: Any, where: str) -> object:
    if key not in _KEYS:
        close = nearest(key, _KEYS)
        advice = f"did you mean {close}?" if close else f"use {listing(_KEYS, 'or')}"
        raise refuse("bad-settings", f"{where}there is no setting {key}; {advice}")
    values = value if key in _LISTS and isinstance(value, list) else [value]
    if not all(isinstance(each, str) and "\0" not in each for each in values):
        raise refuse("bad-settings", f"{where}{key} must be text in double quotes")
    if key in CHOICES:
        return choice(key, value, where)
    if key in _DEFINITIONS:
        definitions = [parse_definition(_DEFINITIONS[key], each) for each in values]
        if None in definitions:
            raise refuse("bad-settings", f'{where}write {key} as ["NAME=value", "NAME"]')
        return definitions
    if key == "display":
        try:
            return parse_display(value.strip().lower())
        except ValueError as error:
            raise refuse("bad-settings", f"{where}display {error}") from None
    return values if key in _LISTS else value
