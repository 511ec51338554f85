"""Mistakes that hide in loops, base cases and system calls, and the tips that mend them."""

import subprocess

import pytest

from harness.diagnostics import render
from tests.check.test_impact import BACK, END, LINK, POP, PUSH, UNLINK, show
from tests.support import EXIT, START

SCORES = ".data\nscores: .word 12, 40, 7\n.text\n"
BUFFER = ".data\ncity: .space 32\n.text\n"


def extreme(skip):
    return (
        f"{SCORES}main: li $t0, 0\nl: lw $t1, scores($t0)\n{skip} $t1, $s1, on\nmove $s1, $t1\n"
        f"on: addi $t0, $t0, 4\nblt $t0, 12, l\n{show('$s1')}{END}"
    )


def factorial(result):
    """Its base case gives no result."""
    return (
        f"main: li $v0, 5\nsyscall\nmove $a0, $v0\njal f\n{show(result)}{END}"
        f"f: beqz $a0, out\n{PUSH}addi $a0, $a0, -1\njal f\naddi $a0, $a0, 1\n"
        f"mul {result}, {result}, $a0\n{POP}out: {BACK}"
    )


def opens(path):
    return (
        f'.data\npath: .asciz "{path}"\n.text\n{START}'
        f"ldr x1, =path\nmov x2, #0\nmov x8, #56\nsvc #0\nmov x8, #63\nmov x2, #0\nsvc #0\n{EXIT}"
    )


def keeps_a_float(callee):
    return f".global main\nmain: {LINK}fmov d19, #2.0\nbl {callee}\nfcvtzs w0, d19\n{UNLINK}"


PROGRAMS = {
    "a first pass known by a negative constant.s": (
        f"{START}mov x19, #-2\nl: cmp x19, #-2\nb.eq keep\ncmp x19, x20\nb.ge on\n"
        f"keep: mov x20, x19\non: add x19, x19, #1\ncmp x19, #6\nb.le l\nmov x0, x20\n{EXIT}",
        [],
    ),
    "a loop that goes round by a call.s": (
        f"{START}bl f\n{EXIT}f: {LINK}mov x0, #5\nl: cbz x0, e\nsub x0, x0, #1\nbl l\ne: {UNLINK}",
        [],
    ),
    "a saved register that only a loop changes.asm": (
        f"main: li $s0, 7\nli $a0, 3\njal f\n{show('$s0')}{END}"
        f"f: beqz $a0, e\nli $s0, 1\nsub $a0, $a0, $s0\nj f\ne: {BACK}",
        [("bug", "unsaved-register")],
    ),
    "a maximum from zero.asm": (extreme("blt"), [("convention", "unset-register")]),
    "a minimum from zero.asm": (extreme("bgt"), [("bug", "unset-register")]),
    "a product from zero.asm": (
        f"main: li $t0, 3\nl: mul $s0, $s0, $t0\naddi $t0, $t0, -1\nbnez $t0, l\n"
        f"{show('$s0')}{END}",
        [("bug", "unset-register")],
    ),
    "a size that is never set.asm": (
        f"{BUFFER}main: la $a0, city\nli $v0, 8\nsyscall\n{END}",
        [("bug", "unset-register")],
    ),
    "a size that is never set for a callee.asm": (
        f"{BUFFER}main: jal f\n{END}f: la $a0, city\nli $v0, 8\nsyscall\n{BACK}",
        [("bug", "unset-register")],
    ),
    "the command's arguments.asm": (
        f"main: li $v0, 1\nsyscall\nlw $a0, ($a1)\nli $v0, 4\nsyscall\n{END}",
        [],
    ),
    "the number of arguments.asm": (f"main: li $v0, 1\nsyscall\n{END}", []),
    "a number that is printed from the wrong register.asm": (
        f"main: li $t0, 7\nli $v0, 1\nsyscall\n{END}",
        [("bug", "unset-register")],
    ),
    "a string that is never set.asm": (
        f"main: li $v0, 4\nsyscall\n{END}",
        [("bug", "unset-register")],
    ),
    "no directory for an absolute path.s": (opens("/tmp/scores"), []),
    "no directory for a relative path.s": (opens("scores"), [("bug", "unset-register")]),
    "a local below an unset frame pointer.asm": (
        f"main: sw $zero, -8($fp)\nlw $t0, -8($fp)\n{show('$t0')}{END}",
        [("risk", "unset-register")],
    ),
    "the exit of 32-bit ARM.s": (
        f"{START}mov x0, #0\nmov x8, #1\nsvc #0\n",
        [("bug", "wrong-syscall-number")],
    ),
    "the exit of RISC-V.asm": ("main: li $v0, 93\nsyscall\n", [("bug", "wrong-syscall-number")]),
    "a variable that is named like a register.s": (
        f".data\nsp: .word 0\n.text\n{START}mov x0, sp\n{EXIT}",
        [],
    ),
    "a rare system call.s": (f"{START}mov x8, #166\nsvc #0\n{EXIT}", []),
    "a result that its maker also stores.asm": (
        f"{SCORES}main: jal f\njal g\n{END}g: {PUSH}jal f\n{show('$t2')}{POP}{BACK}"
        f"f: lw $t2, scores\nsw $t2, scores+4\n{BACK}",
        [("risk", "clobbered-register")],
    ),
    "a skeleton whose values are yet to come.asm": (
        f"main: {show('$s0')}{show('$s1')}{show('$s2')}{END}",
        [("risk", "unset-register")] * 3,
    ),
    "a flag that a callee's loop may clear.asm": (
        f"main: li $a0, 3\nli $s5, 1\njal f\n{show('$s5')}{END}"
        "f: li $t0, 0\nl: beq $t0, $a0, e\nlw $t1, ($gp)\nbnez $t1, on\nli $s5, 0\n"
        f"on: addi $t0, $t0, 1\nj l\ne: {BACK}",
        [("risk", "unsaved-register")],
    ),
    "a last call that never comes back.asm": (
        f"main: jal f\ng: {BACK}f: jal g\n{BACK}",
        [("bug", "lost-return-address")],
    ),
    "a program that exits and has no main.asm": (
        f"begin: jal f\n{END}f: addi $sp, $sp, -4\n{BACK}",
        [("convention", "unbalanced-stack")],
    ),
    "a file of functions, one of which exits.asm": (f"f: {BACK}fail: {END}", []),
    "a float that is kept across rand.s": (keeps_a_float("rand"), [("risk", "clobbered-register")]),
    "a float that is kept across getchar.s": (
        keeps_a_float("getchar"),
        [("bug", "clobbered-register")],
    ),
    "a dispatch with no default.asm": (
        f"main: jal f\nli $v0, 5\nsyscall\nbeqz $v0, e\nf: {BACK}e: {END}",
        [("risk", "falls-through")],
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_finding_and_its_impact(asm, write, name):
    source, expected = PROGRAMS[name]
    found = asm.check(write("p" + name[name.rindex(".") :], source))
    assert [(each.impact, each.code) for each in found] == expected, render(found)


@pytest.mark.parametrize("result", ["$v0", "$v1", "$t1", "$s1"])
def test_a_base_case_with_no_result_is_not_called_harmless(asm, write, result):
    found = asm.check(write("p.asm", factorial(result)))
    about_it = [each for each in found if result in each.message]
    assert about_it and all(each.impact != "convention" for each in about_it), render(found)
    assert all(each.impact != "bug" for each in found if "$a0" in each.message)


def test_a_local_below_an_unset_frame_pointer_works_as_in_mars(asm, write):
    source = f"main: li $t0, 42\nsw $t0, -88($fp)\nlw $t1, -88($fp)\n{show('$t1')}{END}"
    assert asm.run(write("p.asm", source)).stdout == "42"


def test_the_tip_for_another_machines_open_moves_its_arguments(asm, write):
    [found] = asm.check(write("p.s", f"{START}mov x8, #5\nsvc #0\n{EXIT}"))
    assert "`openat`, which is 56" in found.tip and "-100 in x0" in found.tip


def test_the_tip_for_code_that_runs_before_main_is_to_start_at_main(asm, write):
    source = f"out: {show('$s0')}{END}main: li $s0, 7\nj out\n"
    [found] = asm.check(write("p.asm", source))
    assert "`.globl main`" in found.tip
    assert not asm.check(write("p.asm", f".globl main\n{source}"))


def test_the_tip_for_a_lost_counter_is_not_to_set_it_again(asm, write):
    source = (
        f"main: jal g\n{END}g: {PUSH}li $t0, 3\nl: jal f\naddi $t0, $t0, -1\nbnez $t0, l\n"
        f"{POP}{BACK}f: li $t0, 33\n{show('$t0')}{BACK}"
    )
    [found] = asm.check(write("p.asm", source))
    assert "again" not in found.tip and "`g` must itself save" in found.tip


def test_a_wrapper_does_not_overwrite_what_its_object_file_leaves_alone(asm, write):
    helper = write("helper.txt", ".global helper\nhelper: mov x0, #1\nret\n")
    path = write(
        "p.s", f"{START}mov x1, #2\nbl f\nadd x0, x0, x1\n{EXIT}f: {LINK}bl helper\n{UNLINK}"
    )
    subprocess.run(["aarch64-linux-gnu-as", helper, "-o", path.with_name("helper.o")], check=True)
    [found] = asm.check(path)
    assert found.impact == "convention" and "may overwrite" in found.message
