"""AArch64: write `largest(words, count)`, which gives the greatest of some signed 32-bit words.

It must compare them by calling your own `larger(a, b)`. There is always at least one word.
"""

import pytest

TARGET = "aarch64"
LEAST, MOST = -(2**31), 2**31 - 1


@pytest.fixture
def machine(asm, submission):
    """A broken convention costs points once, in the test that is about it."""
    return asm.load(submission, target=TARGET, convention="report", check=True, timeout=1)


@pytest.mark.points(1)
def test_one_word(machine):
    """largest of one word is that word"""
    assert machine.call("largest", [7], 1).int32 == 7


@pytest.mark.points(4, each=True)
@pytest.mark.parametrize("words", [[9, 1, 4], [1, 4, 9], [LEAST, LEAST], [-8, MOST, LEAST]])
def test_result(machine, words):
    """largest gives the greatest word"""
    result = machine.call("largest", words.copy(), len(words))  # a list is copied back
    assert result.int32 == max(words)


# Without `requires`, a function that only returns would earn some of these points.
@pytest.mark.points(2, requires="test_one_word")
def test_helper(machine):
    """largest calls larger"""
    assert "larger" in machine.call("largest", [1, 2, 3], 3).calls


@pytest.mark.points(2, requires="test_one_word")
def test_convention(machine):
    """largest keeps the calling convention"""
    assert not machine.call("largest", [1, 2, 3], 3).violations


@pytest.mark.points(1, requires="test_one_word", visibility="after_due_date")
def test_speed(machine):
    """largest takes at most 30 steps a word"""
    result = machine.call("largest", list(range(100)), 100)
    assert result.instructions <= 30 * 100, "it takes too many steps for 100 words"
