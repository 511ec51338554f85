"""Deciding branches, so that paths that cannot happen draw no findings.

A branch is decided if it tests constants, or repeats a test that the path has already made.
"""

from collections.abc import Hashable

from harness.analysis.values import Relation, Value

_MAX_FACTS = 12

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
    "tbz": ("bit", False, True),
    "tbnz": ("bit", False, False),
}
_ZERO = Value(None).identity


def question(test: str, left: Value, right: Value) -> tuple[Relation, bool]:
    """What a branch asks, and the answer on which it is taken."""
    first: Hashable = left.identity
    second: Hashable = right.identity
    if isinstance(left.base, Relation) and not left.offset and second == _ZERO:
        if left.base.test == "compare":
            first, second = left.base.left, left.base.right
        elif test in ("eq", "ne"):  # the result of MIPS's slt
            return left.base, test == "ne"
    basic, swaps, negates = _TESTS.get(test, (test, False, False))
    return Relation(basic, *((second, first) if swaps else (first, second))), not negates


def answer(relation: Relation, facts: dict[Relation, bool]) -> bool | None:
    test, left, right = relation
    assert isinstance(left, tuple) and isinstance(right, tuple)
    if left[0] is None and right[0] is None:
        a, b = int(left[1]), int(right[1])
        known = {"eq": a == b, "lt": a < b, "lo": a % 2**64 < b % 2**64}
        return bool(a >> b & 1) if test == "bit" else known.get(test)
    if test == "eq" and left[0] == right[0]:
        return bool(left[1] == right[1])
    if relation in facts:
        return facts[relation]
    if test not in ("eq", "lt", "lo"):
        return None
    # Of less, equal and greater, one rules out the others.
    order = "lt" if test == "eq" else test
    rivals = {Relation(t, *pair) for t in ("eq", order) for pair in ((left, right), (right, left))}
    same = Relation(test, right, left) if test == "eq" else relation
    if same in facts:
        return facts[same]
    return False if any(facts.get(rival) for rival in rivals) else None


def learn(relation: Relation, truth: bool, facts: dict[Relation, bool]) -> None:
    if len(facts) == _MAX_FACTS:
        del facts[next(iter(facts))]
    facts[relation] = truth


def forget(base: Hashable, facts: dict[Relation, bool]) -> None:
    """A loop is giving this name to a new value."""
    for relation in [each for each in facts if base in (_base(each.left), _base(each.right))]:
        del facts[relation]


def _base(identity: Hashable) -> Hashable:
    assert isinstance(identity, tuple)
    base: Hashable = identity[0]
    return base
