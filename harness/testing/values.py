"""A test's values as a student reads them, who knows assembly and may not know Python."""

import dataclasses
import itertools
import os
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from typing import Any

from harness.diagnostics import Diagnostic
from harness.text import count

_BRIEF, _FULL = 60, 1000  # characters
_TEXT = frozenset((*range(0x20, 0x7F), *b"\0\t\n\r"))


def brief(value: object) -> str:
    return shown(value, _BRIEF)


def shown(value: object, room: int = _FULL, *, in_hex: bool = False) -> str:
    """What does not fit in about `room` characters is left out, and its size is given."""
    match value:
        case Enum():
            return shown(value.value)
        case bool() | float():
            return str(value).lower()
        case int():
            return hex(value) if in_hex else str(value)
        case None:
            return "nothing"
        case str():
            rest = f"... ({count(len(value), 'character')})" if len(value) > room else ""
            return repr(value[:room]) + rest
        case bytes() | bytearray():
            return _bytes(value, room)
        case Diagnostic():
            return f"{value.place}: {value.message}" if value.place else value.message
        case os.PathLike():
            return str(os.path.basename(value))
        case Mapping():
            pairs = (f"{brief(key)}: {shown(it, room, in_hex=in_hex)}" for key, it in value.items())
            return _listed("{}", pairs, len(value), room)
        case set() | frozenset():
            items = (shown(each, _BRIEF, in_hex=in_hex) for each in _in_order(value))
            return _listed("{}", items, len(value), room)
        case list() | tuple() if not hasattr(value, "_fields"):
            items = (shown(each, room, in_hex=in_hex) for each in value)
            return _listed("[]" if isinstance(value, list) else "()", items, len(value), room)
    return _record(value, room)


def is_data(value: object) -> bool:
    """Whether `shown` has more to say of it than what kind of thing it is."""
    return value is None or isinstance(value, int | float | Collection)


def _in_order(items: Iterable[Any]) -> list[object]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=brief)


def _bytes(content: bytes | bytearray, room: int) -> str:
    size = count(len(content), "byte")
    if not any(content):
        return f"{size} of zeros" if content else "no bytes"
    if _TEXT.issuperset(content[:room]) and content[0]:
        text, kept = repr(bytes(content[:room]))[1:], room
    else:
        text, kept = f"<{content[: room // 3].hex(' ')}>", room // 3
    return text if len(content) <= kept else f"{text}... ({size})"


def _listed(brackets: str, items: Iterable[str], size: int, room: int) -> str:
    texts = itertools.accumulate(items, lambda so_far, item: f"{so_far}, {item}")
    fitting = list(itertools.takewhile(lambda text: len(text) <= room, texts))
    rest = [f"... ({size:,} in all)"] if len(fitting) < size else []
    return f"{brackets[0]}{', '.join((*fitting[-1:], *rest))}{brackets[1]}"


def _record(value: object, room: int) -> str:
    """One of our results, by its fields; otherwise whatever text its class has chosen."""
    if dataclasses.is_dataclass(value):
        names = [each.name for each in dataclasses.fields(value) if each.repr]
    else:
        names = list(getattr(value, "_fields", ()))
    if names:
        fields = ((name, getattr(value, name)) for name in names)
        said = (f"{name} {shown(it, room)}" for name, it in fields if it not in ("", (), None))
        return f"({', '.join(said)})"
    text = str(value)
    return f"a {type(value).__name__.lower()}" if text.startswith("<") else text[:room]
