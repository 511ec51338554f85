"""Kinds along a run, and descriptors of files that could not be opened."""

import pytest

from harness.diagnostics import render
from tests.check.test_kinds import PRINT_SINGLE, SCAN_LONG, gnu, mars
from tests.memory.test_misuse import found

OPEN = "li $v0, 13; la $a0, name; li $a1, {}; syscall; sw $v0, room"
READ = "lw $a0, room; la $a1, singles; li $a2, 4; li $v0, 14; syscall"
CLOSE = "lw $a0, room; li $v0, 16; syscall"
NAME = '.data; name: .asciiz "{}"'
MISSING = "`levels.txt` could not be opened: there is no such file"


def reports(write, program, typed="-5\n"):
    return [render([each]) for each in found(write(*program), typed.encode())]


@pytest.mark.parametrize(
    ("program", "wrong", "right"),
    [
        (mars(f"li $v0, 5; syscall; mtc1 $v0, $f12; {PRINT_SINGLE}"), "25\n", "1078530011\n"),
        (gnu(f"{SCAN_LONG}; ldr x9, long; cmp x9, #0", "%d"), "-5\n", "5\n"),
    ],
)
def test_the_real_bits_decide(write, program, wrong, right):
    (report,) = reports(write, program, wrong)
    assert "[wrong-kind]" in report
    assert reports(write, program, right) == []


def test_a_misuse_after_a_long_loop_is_found(write):
    loop = "li $t0, 40000; spin: addi $t0, $t0, -1; bgtz $t0, spin"
    (report,) = reports(write, mars(f"{loop}; l.d $f12, double; {PRINT_SINGLE}"))
    assert "gets a double" in report


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (
            mars(
                f"{OPEN.format(0)}; {READ}; blez $v0, out; out: {CLOSE}", NAME.format("levels.txt")
            ),
            MISSING,
        ),
        (mars(f"{OPEN.format(0)}; {READ}", NAME.format("a.txt\\n")), "ends with the newline"),
        (mars(f"{OPEN.format(2)}; {READ}", NAME.format("a.txt")), "the flags are not valid"),
        (
            gnu(
                "ldr x0, =format0; mov x1, #0; bl open; ldr x1, =long; mov x2, #1; bl read",
                "levels.txt",
            ),
            MISSING,
        ),
        (
            gnu(
                "mov x0, #-100; ldr x1, =format0; mov x2, #0; mov x8, #56; svc #0; "
                "mov x8, #57; svc #0",
                "levels.txt",
            ),
            MISSING,
        ),
    ],
)
def test_a_file_that_was_not_opened_is_named_with_the_reason(write, program, words):
    (report,) = reports(write, program)
    assert words in report


def test_an_open_whose_result_is_tested_draws_nothing(write):
    lines = f"{OPEN.format(0)}; bltz $v0, out; {READ}; out: {CLOSE}"
    assert reports(write, mars(lines, NAME.format("levels.txt"))) == []
