"""What a student reads, for the usual ways of writing an assertion."""

import json
import sys
import textwrap

import pytest

from tests.support import asmlab, command

PROGRAM = r"""
        .data
text:   .asciiz "one\ntwo\n"
        .text
main:   li $v0, 5
        syscall
        bne $v0, -16, print
        lw $t0, ($v0)
print:  la $a0, text
        li $v0, 4
        syscall
        li $v0, 10
        syscall
next:   addi $v0, $a0, 1
        jr $ra
spoil:  sw $zero, 4($a0)
        li $s0, 3
        jr $ra
dot:    sw $a0, 4($gp)
        jr $ra
"""
OPENING = """
import pytest
@pytest.fixture(scope="module")
def m(asm, submission):
    return asm.load(submission, convention="report")
@pytest.fixture(scope="module")
def run(asm, submission):
    return asm.run(submission, stdin="1\\n")
def same(a, b):
    assert a == b
"""
CRASH = 'r = asm.run(submission, stdin="-16\\n"); m.call("next", 1); assert r.reason == "exit"'
REASONS = {
    'assert 5 == m.call("next", 1).value': "expected 5, but got 2\nthe call was next(1)",
    'a = m.call("next", 1).value; b = 5; assert b == a': "expected 5, but got 2",
    'assert 3 <= m.call("next", 1).value <= 9': "expected at least 3, but got 2",
    'assert 3 <= m.call("next", 10).value <= 9': "expected at most 9, but got 11",
    'assert 1 >= m.call("next", 1).value': "expected at most 1, but got 2",
    'assert m.call("next", 1).value in (7, 8)': "expected one of (7, 8), but got 2",
    'assert m.call("next", 15).value == 0xFF': "expected 0xff, but got 0x10",
    'w = [3, 1]; s = sorted(w); m.call("spoil", w); assert s == w': (
        "expected [1, 3], but got [3, 0]"
    ),
    'w = [9] * 99; m.call("spoil", w); assert w == [9] * 99': "at index 1, expected 9, but got 0",
    'b = bytearray(b"abcdefgh"); m.call("spoil", b); assert b == b"\\xff"': (
        r"expected <ff>, but got 'abcd\x00\x00\x00\x00'"
    ),
    'assert not m.call("spoil", [1, 2]).violations': "it broke the calling convention",
    'assert run.stdout == "one\\n2\\n", f"{submission} is wrong"': (
        "lab.asm is wrong\nin line 2, expected '2\\n', but got 'two\\n'\n"
        "expected:\n  | one\n  | 2\ngot:\n  | one\n  | two\n"
    ),
    'assert "six" in run.stdout': (
        "expected to find 'six' in:\n  | one\n  | two\n"
        r"to see it: printf '1\n' | asmlab view lab.asm --stdin /dev/stdin --seed 1"
    ),
    "assert run.status == 0 and len(run.stdout) == 1": "expected 1, but got 8",
    "assert run.stdout.isupper()": (
        "expected this to be true: run.stdout.isupper()\n  run.stdout is 'one"
    ),
    'same(4, m.call("next", 1).value)': "expected this to be true: a == b\n  a is 4\n  b is 2",
    'asm.run(submission, stdin="1", files={}).files["out"]': "the program did not write out",
    'assert m.call("spoil", [1, 2]).value == 0': (
        "expected 0, but got 195887104\nthat value was in $v0 before the call"
    ),
    'assert set(range(m.call("next", 1).value, 500)) == set(range(498))': (
        "missing: {0, 1}\nnot expected: {498, 499}"
    ),
    'd = asm.load(submission, display="2x1@$gp"); d.call("dot", 9); assert d.screen == [[0, 1]]': (
        "the picture is wrong in 1 pixel; at x = 1, y = 0, expected 0x000001, but got 0x000009"
    ),
    'assert asm.load(submission, display="2x1@$gp").screen == [[0]]': (
        "expected a picture of 1 by 1, but got 2 by 1"
    ),
    CRASH: "expected 'exit', but got 'crash'\nlab.asm:8: error: the program crashed",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reasons")


@pytest.fixture(scope="module")
def reasons(folder):
    tests = [
        f"@pytest.mark.points(1)\ndef test_{number}(asm, submission, m, run):\n"
        + textwrap.indent(body.replace("; ", "\n"), "    ")
        for number, body in enumerate(REASONS)
    ]
    (folder / "test_lab.py").write_text("\n".join([OPENING, *tests]))
    (folder / "lab.asm").write_text(PROGRAM)
    done = asmlab("grade", "test_lab.py", "lab.asm", "--no-sandbox", "--format=json", cwd=folder)
    return dict(
        zip(REASONS, (it["output"] for it in json.loads(done.stdout)["tests"]), strict=True)
    )


@pytest.mark.parametrize("body", REASONS)
def test_a_reason_says_what_was_expected_and_what_was_got(reasons, body):
    assert reasons[body].startswith(REASONS[body])


def test_the_command_repeats_the_crash(reasons, folder):
    record, view = reasons[CRASH].rpartition("to see it: ")[2].splitlines()[0].split("; ")
    done = command(
        ["sh", "-c", record.replace("asmlab", f"{sys.executable} -m harness")], cwd=folder
    )
    assert (done.returncode, view) == (139, "asmlab view lab.asm --again")
