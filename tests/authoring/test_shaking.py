"""Parting a test file: nothing that only a hidden test uses is in the visible text."""

import inspect
import random

import pytest

from harness.authoring.evaluation import take_record
from harness.authoring.shaking import part_tests
from harness.diagnostics import Refusal

HIDDEN = '@pytest.mark.points(1, visibility="hidden")\ndef test_secret({}):\n    {}\n'


def parted(write, shared, visible, hidden, fixtures=""):
    text = f"import pytest\n\n{shared}\n\ndef test_shown():\n    {visible}\n\n"
    return part_tests(write("test_lab.py", text + HIDDEN.format(fixtures, hidden)), ["test_secret"])


def checked(write, shared, visible, hidden):
    """The visible text, once both kinds of test have been run."""
    found, records = parted(write, shared, visible, hidden), []
    for text, test in zip(found.recordings(), ("test_shown", "test_secret"), strict=True):
        exec(text, names := {})
        assert not inspect.getdoc(names[test])
        names[test]()
        records.append(take_record())
    found.require_no_hidden_path(*records)
    return found.visible


@pytest.mark.parametrize(
    ("shared", "hidden", "fixtures"),
    [
        ("", "assert 4242  # 4242\n# about 4242", ""),
        ("# the 4242 cases\nCASES = [4242, 1]", "assert CASES", ""),
        ("N = 4242\ndef helper():\n    return N", "helper()", ""),
        ("@pytest.fixture\ndef n():\n    return 4242", "assert n", "n"),
        ("import module4242", "module4242.check()", ""),
        ("# a note on 4242\n\nUNUSED = 4242", "pass", ""),
        ("n = 4242", "assert n", ""),
    ],
)
def test_what_only_a_hidden_test_uses_is_left_out(write, shared, hidden, fixtures):
    found = parted(write, shared, "n = 7; assert n", hidden, fixtures)
    assert found.visible == "def test_shown():\n    n = 7; assert n\n"
    assert "test_secret" in found.recordings()[1]


@pytest.mark.parametrize(
    ("shared", "visible", "hidden"),
    [
        ("CASES = [1, 4242]", "CASES[0]", "CASES[1]"),
        ("CASES = dict(a=1, b=4242)", "CASES['a']", "CASES['b']"),
        ("CASES = '1 4242'.split()", "CASES[0]", "CASES[1]"),
        ("A, B = 1, 4242", "A", "B"),
        ("N = 1\nN = 4242", "N", "N"),
        ("CASES = []\nCASES.append(4242)", "pass", "CASES"),
        ("def case(n):\n    return {0: 1, 1: 4242}[n]", "case(0)", "case(1)"),
        ("def case(is_hidden):\n    return 4242 if is_hidden else 1", "case(0)", "case(1)"),
        ("def case(n=4242):\n    return n", "case(1)", "case()"),
        ("N = 4242\ndef case(*, n=N):\n    return n", "case(n=1)", "case()"),
        ("def case(n):\n    if n > 1:\n        return 4242", "case(0)", "case(2)"),
        ("def case(n):\n    if n == 4242:\n        return", "case(0)", "case(4242)"),
        ("N = 4242\ndef case(n):\n    return n == N and n", "case(0)", "case(N)"),
        ("def case(n):\n    return n or 4242", "case(1)", "case(0)"),
        ("def case(n):\n    return f'{n and 4242}'", "case(0)", "case(1)"),
        ("def case(n):\n    a = 4242\n    return a if n else n", "case(0)", "case(1)"),
        ("def case(n):\n    for _ in range(n):\n        assert n", "case(0)", "case(1)"),
        ("def case(n):\n    match n:\n        case 4242: pass", "case(0)", "case(4242)"),
        ("def case(n):\n    if not n:\n        print(n == 4242)", "case(1)", "case(4242)"),
        ("class C:\n    a = 1\n    b = 4242", "C.a", "C.b"),
        ("class C:\n    def b():\n        return 4242", "C()", "C.b()"),
        ("from argparse import Namespace\nC = Namespace(a=1, b=4242)", "C.a", "C.b"),
        ("TEXT = '1 4242'", "TEXT[0]", "TEXT"),
        ("A = 7\nB = 4242\nCASES = [A, B]", "CASES[0]", "CASES[1]"),
        ("A, B = [7, 4242], 1", "A[0], B", "A[1]"),
        ("CASES = [7] + [4242]", "CASES[0]", "CASES[1]"),
        ("def case(n):\n    return (n, 4242)[n]", "case(0)", "case(1)"),
        ("def case():\n    yield 7\n    yield 4242", "[*case()][0]", "[*case()][1:]"),
        ("def case(n):\n    a = {}\n    a[0] = 7\n    a[1] = 4242\n    a[n]", "case(0)", "case(1)"),
        ("def case(n):\n    a, b = 7, 4242\n    return b if n else a", "case(0)", "case(1)"),
        ("import json\nC = json.loads('[7, 4242]')", "C[0]", "C[1]"),
        ("from collections import namedtuple as n\nC = n('C', 'a b')(7, 4242)", "C.a", "C.b"),
        ("", "test_secret()", "assert 4242"),
    ],
)
def test_what_cannot_be_told_apart_is_refused_at_its_line(write, shared, visible, hidden):
    with pytest.raises(Refusal) as caught:
        checked(write, shared, visible, hidden)
    assert caught.value.diagnostics[0].place.file.endswith("test_lab.py")


@pytest.mark.parametrize(
    "shared",
    [
        "def case(n, limit=50):\n    assert n < limit * 100, f'{n:5} is over {limit}'",
        "def case(n):\n    if n < 0:\n        pytest.fail('it is negative')",
        "def case(n):\n    if n % 2:\n        n += 20\n    return n\ndef unused(): 4242",
        "def case(n, best=9):\n    if n > best:\n        best = n\n    return max(best, 0)",
        "def case(n):\n    for name in ('x19', 'x20'):\n        assert name",
        "def case(n):\n    assert n.imag in (0, 7)",
        "A, B = 7, 9\ndef case(n):\n    return A + n * B",
        "def case(n):\n    return {(n + i * a, a) for a in [(n, n), (n, n)][0] for i in (1, -1)}",
        "def case(n):\n    return [n, 20][0] + 20",
        "def case(n):\n    x, d = 5, 3 - 2 * n\n    return x + d",
        "case = lambda n: [each * 2 for each in range(n)]",
    ],
)
def test_an_ordinary_helper_is_shared(write, shared):
    assert "4242" not in checked(write, shared, "case(2); case(3)", "case(4242)")


def test_a_hidden_test_may_pick_from_a_result_what_a_shared_constant_names(write):
    assert "RED = 255" in checked(write, "RED = 255", "assert RED", "assert [5 * 51][0] == RED")


def test_a_shared_fixtures_cases_are_all_visible(write):
    shared = "@pytest.fixture(params=[3, 4])\ndef n(request):\n    return request.param"
    assert "[3, 4]" in parted(write, f"{shared}\ndef test_other(n): n", "pass", "n", "n").visible


REMARKS = '''\
"""The task"""
import pytest  # for 4242
"an old case: 4242"
def helper(): "é 4242"; return "# kept"
def empty():
    """4242"""
@pytest.mark.points(1, visibility="hidden")
def test_shown():
    """Replaced, 4242"""
# @pytest.mark.parametrize("n", [4242])
@pytest.mark.parametrize("n", [
    1,  # the hidden test has 4242
    # 4242,
])
def test_shown(n):
    """A "title"

    Unlike 4242.
    """
    "4242"
    assert helper(), empty()
'''


def test_no_comment_or_docstring_is_kept_but_the_task_and_the_titles(write):
    text = part_tests(write("test_lab.py", REMARKS), []).visible
    exec(text, names := {})
    assert "4242" not in text
    assert (names["__doc__"], names["test_shown"].__doc__) == ("The task", 'A "title"')
    assert names["helper"]() == "# kept"


def test_a_hidden_test_that_is_not_in_the_file_is_refused(write):
    with pytest.raises(Refusal, match="not a plain function"):
        part_tests(write("test_lab.py", "from more import test_secret\n"), ["test_secret"])


@pytest.mark.parametrize("seed", range(10))
def test_just_the_helpers_that_a_visible_test_reaches_are_kept(write, seed):
    chance = random.Random(seed)
    calls = [chance.sample(range(n), min(n, chance.randrange(3))) for n in range(9)]
    helpers = "\n".join(
        f"def f{n}():\n    return {' + '.join(['0', *(f'f{it}()' for it in used)])}"
        for n, used in enumerate(calls)
    )
    reached = [chance.randrange(9)]
    visible = parted(write, helpers, f"f{reached[0]}()", "f8() + f7()").visible
    for each in reached:
        reached += calls[each]
    assert {n for n in range(9) if f"def f{n}" in visible} == set(reached)
