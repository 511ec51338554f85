"""Parting a test file: nothing that only a hidden test uses is in the visible text."""

import random

import pytest

from harness.authoring.shaking import part_tests
from harness.diagnostics import Refusal

HIDDEN = '@pytest.mark.points(1, visibility="hidden")\ndef test_secret({}):\n    {}\n'


def parted(write, shared, visible, hidden, fixtures=""):
    text = f"import pytest\n\n{shared}\n\ndef test_shown():\n    {visible}\n\n"
    return part_tests(write("test_lab.py", text + HIDDEN.format(fixtures, hidden)), ["test_secret"])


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
    assert "test_secret" in found.hidden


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
        ("'''an old case: 4242'''", "pass", "pass"),
        ("", "test_secret()", "assert 4242"),
    ],
)
def test_what_cannot_be_told_apart_is_refused_at_its_line(write, shared, visible, hidden):
    with pytest.raises(Refusal) as caught:
        parted(write, shared, visible, hidden)
    assert caught.value.diagnostics[0].place.file.endswith("test_lab.py")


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
