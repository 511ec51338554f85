"""MIPS: read a line of up to 80 characters, and print it in capitals, with no prompt.

Do it with arithmetic, not with `andi` or `xori`.
"""

import pytest

TARGET = "mipsel"
BANNED = {"andi", "xori"}
LINES = {
    "mixed case": "Mixed Case",
    "the neighbours of the letters": "@AZ[ `az{",
    "an empty line": "",
    "80 characters": "abcdefghij" * 8,
}


def shout(asm, submission, line):
    """What the program prints. With `check`, an overrun of its buffer fails the test too."""
    result = asm.run(submission, target=TARGET, stdin=f"{line}\n", check=True, timeout=1)
    assert result.reason == "exit", "the program did not end properly"
    return result.stdout


@pytest.mark.points(2)
def test_word(asm, submission):
    """A word is printed in capitals"""
    assert shout(asm, submission, "hello") == "HELLO\n"


@pytest.mark.points(6, each=True)
@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_line(asm, submission, line):
    """Any line is printed in capitals"""
    assert shout(asm, submission, line) == f"{line.upper()}\n"


# Without `requires`, an empty program would earn these points.
@pytest.mark.points(2, requires="test_word")
def test_instructions(asm, submission):
    """There is no andi or xori"""
    for each in asm.instructions(submission, target=TARGET):
        if each.mnemonic in BANNED:
            pytest.fail(f"line {each.line} uses {each.mnemonic}")
