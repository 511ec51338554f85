"""32-bit ARM: write `simplify(fraction)`, which puts a fraction in its lowest terms, in place.

A fraction is two unsigned words: the numerator, and then a denominator that is not 0. Find their
greatest common divisor by calling your own `gcd(a, b)`.
"""

import pytest

TARGET = "arm"
FRACTIONS = {
    "less than one": ([21, 56], [3, 8]),
    "greater than one": ([84, 18], [14, 3]),
    "zero": ([0, 7], [0, 1]),
    "too large for signed words": ([3_000_000_000, 4_200_000_000], [5, 7]),
}


@pytest.fixture
def machine(asm, submission):
    """A broken convention costs points once, in the test that is about it."""
    return asm.load(submission, target=TARGET, convention="report", check=True, timeout=1)


@pytest.mark.points(2)
def test_gcd(machine):
    """gcd of 12 and 18 is 6"""
    assert machine.call("gcd", 12, 18).value == 6


@pytest.mark.points(4, each=True)
@pytest.mark.parametrize(("given", "lowest"), FRACTIONS.values(), ids=FRACTIONS)
def test_result(machine, given, lowest):
    """simplify leaves the lowest terms"""
    fraction = given.copy()
    machine.call("simplify", fraction)  # a list is copied back
    assert fraction == lowest


# Without `requires`, a function that only returns would earn some of these points.
@pytest.mark.points(1, requires="test_gcd")
def test_helper(machine):
    """simplify calls gcd"""
    assert "gcd" in machine.call("simplify", [6, 8]).calls


@pytest.mark.points(2, requires="test_helper")
def test_convention(machine):
    """simplify keeps the calling convention"""
    assert not machine.call("simplify", [6, 8]).violations


@pytest.mark.points(1, requires="test_gcd", visibility="after_due_date")
def test_speed(machine):
    """gcd divides, and does not only subtract"""
    result = machine.call("gcd", 10_000, 3)
    assert result.instructions <= 1000, "it takes too many steps for 10000 and 3"
