"""The difference between an expected value and an actual one, in words."""

import functools
import itertools
from collections.abc import Mapping, Sequence, Set

from harness.systems.display import Picture
from harness.testing.results import excerpt
from harness.testing.values import brief, shown
from harness.text import count

_SHORT = 60  # characters, within which a difference is seen at a glance
_CONTEXT = 16  # elements that are shown from a difference on
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_WANTED = {
    "==": "",
    "is": "",
    "!=": "anything but ",
    "is not": "anything but ",
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
    "in": "one of ",
    "not in": "none of ",
}


def comparison(
    operator: str, left: object, right: object, *, is_got_on_left: bool, in_hex: bool = False
) -> str:
    show = functools.partial(shown, in_hex=in_hex)
    got, expected = (left, right) if is_got_on_left else (right, left)
    if operator == "==":
        return _difference(got, expected, in_hex=in_hex)
    if operator in ("in", "not in") and not is_got_on_left:
        wanted = f"expected {'' if operator == 'in' else 'not '}to find {show(expected)}"
        if _has_lines(got):
            return excerpt(f"{wanted} in", str(got))
        return f"{wanted} in {show(list(got) if isinstance(got, Mapping) else got)}"
    if isinstance(got, set | frozenset) and operator in _MIRRORED:
        is_subset = (operator[0] == "<") == is_got_on_left
        return f"expected {'only' if is_subset else 'all of'} {show(expected)}, but got {show(got)}"
    wanted = _WANTED[operator if is_got_on_left else _MIRRORED.get(operator, operator)]
    if operator in ("in", "not in") and isinstance(expected, str | bytes):
        wanted = "a part of " if operator == "in" else "no part of "
    return f"expected {wanted}{show(expected)}, but got {show(got)}"


def _difference(got: object, expected: object, *, in_hex: bool) -> str:
    show = functools.partial(shown, in_hex=in_hex)
    if isinstance(got, str) and isinstance(expected, str) and any(map(_has_lines, (got, expected))):
        return _in_lines(got, expected)
    whole = f"expected {show(expected)}, but got {show(got)}"
    if len(whole) <= 2 * _SHORT:
        return whole
    if isinstance(got, Set) and isinstance(expected, Set):
        return _in_sets(got, expected, in_hex=in_hex)
    if isinstance(got, Mapping) and isinstance(expected, Mapping):
        key = next(it for it in (*expected, *got) if got.get(it, ...) != expected.get(it, ...))
        return f"for {brief(key)}, {_difference(got.get(key), expected.get(key), in_hex=in_hex)}"
    if isinstance(got, Sequence) and isinstance(expected, Sequence) and got and expected:
        return _in_sequence(got, expected, in_hex=in_hex) or whole
    return whole


def in_pictures(got: Picture, expected: Picture) -> str:
    if (got.columns, got.rows) != (expected.columns, expected.rows):
        wanted, found = (f"{each.columns} by {each.rows}" for each in (expected, got))
        return f"expected a picture of {wanted}, but got {found}"
    pairs = zip(*(itertools.chain(*each.colours()) for each in (expected, got)), strict=True)
    wrong = [(at, *pair) for at, pair in enumerate(pairs) if pair[0] != pair[1]]
    at, colour, drawn = wrong[0]
    row, column = divmod(at, got.columns)
    return (
        f"the picture is wrong in {count(len(wrong), 'pixel')}; "
        f"at x = {column}, y = {row}, expected {colour:#08x}, but got {drawn:#08x}"
    )


def _in_sets(got: Set[object], expected: Set[object], *, in_hex: bool) -> str:
    parts = {"missing": expected - got, "not expected": got - expected}
    return "\n".join(
        f"{title}: {shown(set(items), 2 * _SHORT, in_hex=in_hex)}"
        for title, items in parts.items()
        if items
    )


def _in_lines(got: str, expected: str) -> str:
    pairs = itertools.zip_longest(got.splitlines(keepends=True), expected.splitlines(keepends=True))
    number, (line, wanted) = next((n, it) for n, it in enumerate(pairs, 1) if it[0] != it[1])
    opening = f"in line {number}, expected {shown(wanted)}, but got {shown(line)}"
    return "\n".join([opening, excerpt("expected", expected), excerpt("got", got)])


def _in_sequence(got: Sequence[object], expected: Sequence[object], *, in_hex: bool) -> str:
    """Nothing if they differ only in their type."""
    unit = {str: "character", bytes: "byte", bytearray: "byte"}.get(type(got), "element")
    pairs = enumerate(zip(got, expected, strict=False))
    at = next((n for n, (a, b) in pairs if a != b), min(len(got), len(expected)))
    sizes = ""
    if len(got) != len(expected):
        sizes = f"expected {count(len(expected), unit)}, but got {len(got):,}; "
    elif at == len(got):
        return ""
    if unit == "element" and at < min(len(got), len(expected)):
        return f"{sizes}at index {at}, {_difference(got[at], expected[at], in_hex=in_hex)}"
    wanted, found = (shown(each[at : at + _CONTEXT], in_hex=in_hex) for each in (expected, got))
    return f"{sizes}from index {at} on, expected {wanted}, but got {found}"


def _has_lines(value: object) -> bool:
    return isinstance(value, str) and "\n" in value.rstrip("\n")
