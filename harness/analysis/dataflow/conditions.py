"""Path conditions, which rule out infeasible paths so that those draw no findings.

A branch is decided if it tests constants, or if the tests that the path has made settle it.
"""

import math
from collections.abc import Hashable

from harness.analysis.dataflow.values import Relation, Value

_MAX_FACTS = 12
_BITS = 64  # of the widest register

# Each test as a basic one, whether its operands swap, and whether its answer does.
_TESTS = {
    "eq": ("eq", False, False),
    "ne": ("eq", False, True),
    "lt": ("lt", False, False),
    "ge": ("lt", False, True),
    "gt": ("lt", True, False),
    "le": ("lt", True, True),
    "lo": ("lo", False, False),
    "hs": ("lo", False, True),
    "hi": ("lo", True, False),
    "ls": ("lo", True, True),
    "mi": ("mi", False, False),
    "pl": ("mi", False, True),
    "vs": ("vs", False, False),
    "vc": ("vs", False, True),
    "tbz": ("bit", False, True),
    "tbnz": ("bit", False, False),
}
_SIGN_TESTS = {"mi": "lt", "pl": "ge"}  # the same after a comparison with zero
_ZERO = Value(None).identity


def question(test: str, left: Value, right: Value) -> tuple[Relation, bool]:
    """The relation that a branch tests, and the truth value on which it is taken."""
    first, second = left.identity, right.identity
    if isinstance(left.base, Relation) and not left.offset and second == _ZERO:
        if left.base.test == "compare":
            first, second = left.base.left, left.base.right
            test = _SIGN_TESTS.get(test, test) if second == _ZERO else test
        elif test in ("eq", "ne"):  # the result of MIPS's slt
            return left.base, test == "ne"
    basic, swaps, negates = _TESTS.get(test, (test, False, False))
    return Relation(basic, *((second, first) if swaps else (first, second))), not negates


def is_zero(value: Value) -> Relation:
    return Relation("eq", value.identity, _ZERO)


def answer(relation: Relation, facts: dict[Relation, bool]) -> bool | None:
    test, (left, a), (right, b) = relation
    if left is None and right is None:
        known = {"eq": a == b, "lt": a < b, "lo": a % 2**_BITS < b % 2**_BITS}
        return bool(a >> b % _BITS & 1) if test == "bit" else known.get(test, facts.get(relation))
    if test == "eq" and left == right:
        return a == b
    if relation in facts:
        return facts[relation]
    if not facts or test not in ("eq", "lt", "lo"):
        return None
    by_order = _by_order(relation, facts)
    return _by_range(relation, facts) if by_order is None else by_order


def _by_order(relation: Relation, facts: dict[Relation, bool]) -> bool | None:
    """Exactly one of less, equal and greater holds."""
    test, left, right = relation
    equal = facts.get(Relation("eq", left, right), facts.get(Relation("eq", right, left)))
    if test == "eq" and equal is not None:
        return equal
    for order in ("lt", "lo") if test == "eq" else (test,):
        less, greater = (
            facts.get(Relation(order, left, right)),
            facts.get(Relation(order, right, left)),
        )
        others = (less, greater) if test == "eq" else (equal, greater)
        if any(others):
            return False
        if others == (False, False):
            return True
    return None


def _by_range(relation: Relation, facts: dict[Relation, bool]) -> bool | None:
    """Decide a signed test against a constant from the range that other such tests have left."""
    if (asked := _as_range(relation)) is None:
        return None
    base, start, end = asked
    low, high, gaps = -math.inf, math.inf, set[float]()
    for fact, truth in facts.items():
        if (known := _as_range(fact)) is None or known[0] != base:
            continue
        _, first, last = known
        if truth:
            low, high = max(low, first), min(high, last)
        elif first == last:
            gaps.add(first)
        elif last == math.inf:
            high = min(high, first - 1)
        else:
            low = max(low, last + 1)
    while low in gaps:
        low += 1
    while high in gaps:
        high -= 1
    if start <= low and high <= end:
        return True
    return False if high < start or end < low else None


def _as_range(relation: Relation) -> tuple[Hashable, float, float] | None:
    """A base, and its least and greatest values for which the relation holds."""
    test, (left, a), (right, b) = relation
    if test not in ("eq", "lt") or (left is not None and right is not None):
        return None
    if right is None:
        return (left, b - a, b - a) if test == "eq" else (left, -math.inf, b - a - 1)
    return (right, a - b, a - b) if test == "eq" else (right, a - b + 1, math.inf)


def is_pinned(value: Value, facts: dict[Relation, bool]) -> bool:
    """Whether the path has found a value to be equal to something."""
    return any(
        truth and test == "eq" and value.identity in (left, right)
        for (test, left, right), truth in facts.items()
    )


def bound(index: Value, facts: dict[Relation, bool]) -> int | None:
    """A constant that the path has found an unsigned value to be below."""
    for (test, left, right), truth in facts.items():
        limit, other = (right, left) if truth else (left, right)
        if test == "lo" and other == index.identity and limit[0] is None:
            return limit[1] if truth else limit[1] + 1
    return None


def learn(relation: Relation, truth: bool, facts: dict[Relation, bool]) -> None:
    if len(facts) >= _MAX_FACTS:
        del facts[next(iter(facts))]
    facts[relation] = truth


def forget(base: Hashable, facts: dict[Relation, bool]) -> None:
    """Drop the facts about a base, which a new pass of a loop is about to reuse."""
    for relation in [each for each in facts if base in (each.left[0], each.right[0])]:
        del facts[relation]
