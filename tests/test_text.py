"""The guess at what a misspelt word was meant to be."""

import pytest

from harness.text import nearest

NAMES = ("mov", "mvn", "sub", "subu", "lw", "sw", "loop", "Lopo")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("mvo", "mov"), ("MVO", "mov"), ("sbu", "sub"), ("wl", "lw"), ("lopo", "Lopo"), ("x", None)],
)
def test_other_capitals_and_then_swapped_letters_are_the_likeliest_slips(typed, meant):
    assert nearest(typed, NAMES) == meant
