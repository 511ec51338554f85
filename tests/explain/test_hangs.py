"""What a replay shows of a hang, and that one mistake is told once."""

import re
import subprocess
import sys

import pytest

from tests.check.samples import HANG, WAIT_LIMIT, codes
from tests.support import EXIT, START

MAIN = ".global main\nmain: stp x29, x30, [sp, #-32]!\nmov x29, sp\n"
STOP = "li $v0, 10\nsyscall\n"
NEVER, SLOW = "can never end", "may only be slow"
SCANF = (
    MAIN + "more: ldr x0, =form\nldr x1, =n\nbl scanf // here\nldr w10, n\ncbnz w10, more\n"
    'bl exit\n.data\nn: .word 1\nform: .asciz "%d"\n'
)

# The words that a report has, and a program in which `here` marks the line that it leads with.
HANGS = {
    "reset.asm": (
        ["resets $t0", NEVER],
        "main: addi $t0, $t0, 1\nli $t0, 0 # here\npart: addi $t0, $t0, 1\nblt $t0, 4, part\n"
        "blt $t0, 10, main\n" + STOP,
    ),
    "callee.asm": (
        ["overwrites $s0"],
        "main: jal f\naddi $s0, $s0, 1\nblt $s0, 10, main\n" + STOP + "f: li $s0, 3 # here\njr $ra",
    ),
    "stale.asm": (
        ["$t1, which nothing in the loop changes"],
        "main: li $t1, 5\nnext: beqz $t1, done # here\naddiu $t4, $t4, 1\nj next\ndone: " + STOP,
    ),
    "pointer.asm": (
        ["$t0", "same address", NEVER],
        '.data\ns: .asciiz "ab"\n.text\nmain: la $t0, s\nnext: lb $a0, ($t0)\n'
        "beqz $a0, done # here\nli $v0, 11\nsyscall\nj next\ndone: " + STOP,
    ),
    "unstored.s": (
        ["never stored back in `count`", NEVER],
        START + "again: ldr x1, =count\nldr w0, [x1]\nadd w0, w0, #1 // here\ncmp w0, #9\n"
        "b.lt again\n" + EXIT + ".data\ncount: .word 0\n",
    ),
    "clobbered.s": (
        ["this call overwrites x1"],
        MAIN + "mov x1, #0\nagain: ldr x0, =s\nbl puts // here\nadd x1, x1, #1\ncmp x1, #-7\n"
        'b.ne again\nbl exit\n.data\ns: .asciz ""\n',
    ),
    "away.s": (
        ["goes down by 1 a pass, away from"],
        START + "again: sub x1, x1, #1 // here\ncmp x1, #9\nb.lt again\n" + EXIT,
    ),
    "over.s": (
        ["steps over"],
        START
        + "ldr x1, =0x7000000000000001\nagain: sub x1, x1, #2 // here\ncbnz x1, again\n"
        + EXIT,
    ),
    "alias.s": (
        ["left goes up by 1 a pass", "left was"],
        "left .req x1\n" + START + "mov left, #1\nagain: add left, left, #1 // here\n"
        "cmp left, #0\nb.gt again\n" + EXIT,
    ),
    "alias.m4": (
        ["resets i_r on every pass", "i_r was 1 each time", NEVER],
        "define(i_r, w19)\n" + START + "again: mov i_r, #0 // here\nadd i_r, i_r, #1\n"
        "cmp i_r, #9\nb.lt again\n" + EXIT,
    ),
    "shared.asm": (
        ["overwrote the saved return address of `f`"],
        ".data\nback: .word 0\n.text\nmain: jal f\n" + STOP + "f: sw $ra, back\njal g\n"
        "lw $ra, back\njr $ra\ng: sw $ra, back # here\njr $ra\n",
    ),
    "ended.s": (["the input has ended"], SCANF),
    "ended-in-spim.s": (
        ["the input has ended"],
        "LAST = 7\n.text\nmain: li $v0, 5\nsyscall # here\nbne $v0, LAST, main\njr $ra",
    ),
}


def report_of_hang(asm, path, **options):
    """On a slow machine, the program may be stopped before it has come to its loop."""
    for timeout in (HANG / 2, 10 * HANG):
        report = asm.run(path, timeout=timeout, **options).stderr
        if "replayed" in report or len(codes(report)) > 1:
            break
    return report


def leading_line(report):
    return int(re.search(r":(\d+): error: ", report)[1])


def marked_line(source):
    return source[: source.index(" here")].count("\n") + 1


@pytest.mark.parametrize("name", HANGS)
def test_a_hang_leads_with_its_cause_and_has_no_second_error(asm, write, name):
    phrases, source = HANGS[name]
    dialect = {"dialect": "spim"} if "spim" in name else {}
    report = report_of_hang(asm, write(name, source), stdin="4\n", **dialect)
    assert leading_line(report) == marked_line(source), report
    assert [each for each in phrases if each not in report] == [], report
    assert report.count(" error: ") == 1
    assert (NEVER in report) == (NEVER in phrases) or name in ("callee.asm", "clobbered.s")
    assert " times" not in report


def test_input_that_scanf_cannot_match_is_not_said_to_have_ended(asm, write):
    report = report_of_hang(asm, write("p.s", SCANF), stdin="four\n")
    assert "does not fit this `scanf`" in report


@pytest.mark.parametrize(
    "loop",
    [
        "again: add x1, x1, #1\ncmp x1, x9\nb.lt again\n",
        "again: add x1, x1, #1\ncmp x1, x9\nb.lt 1f\nmov x2, #1\n1: cbz x2, again\n",
        "again: mov x2, #0\n1: add x2, x2, #1\ncmp x2, #4\nb.lt 1b\nsubs x9, x9, #1\nb.ne again\n",
        "again: bl check\nb again\ncheck: subs x9, x9, #1\nb.eq 1f\nret\n1:\n",
    ],
    ids=["counter", "flag", "nested", "callee exits"],
)
def test_a_loop_that_would_end_is_not_blamed(asm, write, loop):
    source = START + "mov x9, #1 << 50\n" + loop + EXIT
    report = report_of_hang(asm, write("p.s", source))
    assert codes(report) == ["timeout"], report
    assert SLOW in report


def test_a_crash_after_a_lost_return_address_leads_with_the_loss(asm, write):
    source = (
        "main: la $a0, main\njal f\n" + STOP + "f: move $t0, $sp\njal g # here\nlw $t1, ($t0)\n"
        "li $t0, 0\njr $ra\ng: jr $ra\n"
    )
    report = asm.run(write("p.asm", source), timeout=WAIT_LIMIT).stderr
    assert codes(report) == ["lost-return-address", "bad-address"], report
    assert leading_line(report) == marked_line(source)


def test_a_callee_that_overwrites_a_return_address_is_named_first(asm, write):
    source = (
        START + "bl f\n" + EXIT + "f: stp x29, x30, [sp, #-16]!\nbl g\nldp x29, x30, [sp], #16\n"
        "ret\ng: str xzr, [sp, #8] // here\nret\n"
    )
    report = asm.run(write("p.s", source), timeout=WAIT_LIMIT).stderr
    assert codes(report) == ["overwritten-return-address", "bad-return"], report
    assert leading_line(report) == marked_line(source)


def test_a_checked_crash_is_one_error_that_starts_a_line_of_a_shared_pipe(write):
    source = (
        "main: li $a0, 7\nli $v0, 1\nsyscall\njal f\n" + STOP + "f: addi $sp, $sp, -4\n"
        "sw $ra, ($sp)\njal g\nlw $ra, ($sp)\naddi $sp, $sp, 4\njr $ra\n"
        "g: sw $zero, ($sp)\njr $ra\n"
    )
    command = [sys.executable, "-m", "harness", "run", write("p.asm", source), "--check"]
    both = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    printed, first, *_ = both.stdout.decode().splitlines()
    assert printed == "7"
    assert "p.asm:13: error: " in first
    assert both.stdout.count(b" error: ") == 1
    assert subprocess.run(command, capture_output=True, check=False).stdout == b"7"
