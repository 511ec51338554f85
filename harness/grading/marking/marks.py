"""The `points` mark of a test, and what can be wrong with one."""

import inspect
import itertools
from typing import Any, NamedTuple

import pytest

from harness.grading.scores import VISIBILITIES
from harness.testing.values import brief
from harness.text import listing

_MAX_POINTS = 1e9


class Points(NamedTuple):
    n: float = 0
    requires: str | None = None
    each: bool = False  # the cases share the points
    visibility: str = VISIBILITIES[0]


def points_of(item: pytest.Item) -> Points:
    return Points(**_keywords(item))


def key_of(item: pytest.Item) -> str:
    """The id of the test function, which all of its cases share."""
    return item.nodeid.partition("[")[0]


def name_of(item: pytest.Item) -> str:
    return item.name.partition("[")[0]


def selector_of(item: pytest.Item) -> str:
    """The word after `-k` that makes it the first of a kit's tests. `-k` matches part of a name."""
    name = name_of(item)
    before = itertools.takewhile(lambda each: key_of(each) != key_of(item), item.session.items)
    visible = (name_of(it) for it in before if points_of(it).visibility == VISIBILITIES[0])
    others = dict.fromkeys(it for it in visible if name.lower() in it.lower() and it != name)
    return f'"{" and not ".join((name, *others))}"' if others else name


def title_of(item: pytest.Item) -> str:
    return (inspect.getdoc(getattr(item, "function", None)) or name_of(item)).splitlines()[0]


def case_of(item: pytest.Item) -> str:
    """Its values, unless the test has given its cases names. pytest's own are like `words0`."""
    name = item.name.partition("[")[2].removesuffix("]")
    if not name or any(map(_names_its_cases, item.iter_markers("parametrize"))):
        return name
    values: dict[str, object] = item.callspec.params  # type: ignore[attr-defined]
    shown = {key: brief(it) for key, it in values.items() if not _is_answer(key)}
    if len(shown) == 1:
        return next(iter(shown.values()))
    return ", ".join(f"{key} {it}" for key, it in shown.items()) or name


def _names_its_cases(mark: pytest.Mark) -> bool:
    cases = mark.kwargs.get("argvalues") or mark.args[1]
    return "ids" in mark.kwargs or any(getattr(each, "id", None) for each in cases)


def _is_answer(parameter: str) -> bool:
    return parameter.startswith(("expect", "want"))


def problem_with(item: pytest.Item, earlier: dict[str, pytest.Item]) -> str | None:
    if unknown := _keywords(item).keys() - Points._fields:
        return f"gives points the keyword {min(unknown)}; it knows {listing(Points._fields[1:])}"
    mark = points_of(item)
    is_number = isinstance(mark.n, int | float) and not isinstance(mark.n, bool)
    if not (is_number and 0 <= mark.n < _MAX_POINTS):
        return "needs a number, as in @pytest.mark.points(5)"
    if mark.visibility not in VISIBILITIES:
        return f"needs a visibility of {listing(VISIBILITIES, 'or')}"
    if key_of(item) in earlier:
        is_alike = _keywords(item) == _keywords(earlier[key_of(item)])
        return None if is_alike else "has cases with different points; make them separate tests"
    if title_of(item) in map(title_of, earlier.values()):
        return "has the title of an earlier test; give it a docstring of its own"
    if mark.requires not in (None, *map(name_of, earlier.values())):
        return f"requires {mark.requires}, which is not the name of an earlier test"
    return None


def _keywords(item: pytest.Item) -> dict[str, Any]:
    mark = item.get_closest_marker("points")
    return {} if mark is None else {"n": next(iter(mark.args), None), **mark.kwargs}
