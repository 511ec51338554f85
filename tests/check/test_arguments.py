"""Arguments of the wrong kind, and their correct twins."""

import random

import pytest

from harness.arch import TARGETS
from harness.diagnostics import render
from harness.systems import libc
from harness.systems.signatures import Takes

GNU_DATA = """
.data
text: .asciz "some words"
.balign 8
count: .quad 10
pointer: .quad text
later: .quad 0
"""
MARS_DATA = """
.data
text: .asciiz "some words"
count: .word 10
pointer: .word text
later: .word 0
buffer: .space 16
.text
"""


def write_call(setup):
    """`setup` follows the correct arguments, and so replaces some."""
    return "program.s", (
        f"{GNU_DATA}.text\n.global _start\n_start: mov x0, #1; ldr x1, =text; mov x2, #1\n"
        f"{setup}\nmov x8, #64; svc #0\nmov x0, #0; mov x8, #93; svc #0\n"
    )


def library_call(function, text, setup):
    return "program.s", (
        f'{GNU_DATA}.section .rodata\nfixed: .quad 1\nformat: .asciz "{text}"\n'
        ".text\n.global main\nmain: stp x29, x30, [sp, #-32]!\n"
        f"{setup}\nldr x0, =format\nbl {function}\nmov w0, #0; ldp x29, x30, [sp], #32; ret\n"
    )


def syscall(number, setup, functions=""):
    lines = f"{setup}; li $v0, {number}; syscall; li $v0, 10; syscall; {functions}"
    return "program.asm", MARS_DATA + lines.replace("; ", "\n")


@pytest.mark.parametrize(
    ("program", "severity", "words"),
    [
        (write_call("ldrb w1, [x1, #7]"), "error", "gets a byte"),
        (write_call("ldrb w3, [x1, x2]; add w1, w3, #'0'"), "error", "gets a byte"),
        (write_call("mov x1, #'A'"), "error", "gets the number 65"),
        (write_call("ldr x1, text"), "error", "write `ldr x1, =text`"),
        (write_call("ldr x2, =count"), "warning", "a size in x2, but gets the address of `count`"),
        (write_call("ldr x0, =count"), "error", "a file descriptor in x0"),
        (library_call("printf", "%d %-5s", "mov x1, #1; mov x2, #7"), "error", "x2 for `%-5s`"),
        (library_call("printf", "%f %s", "fmov d0, #1.0; mov x1, #7"), "error", "x1 for `%s`"),
        (library_call("printf", "%s", "bl getchar; mov x1, x0"), "error", "`getchar` gave"),
        (library_call("printf", "%c", "ldr x1, =text"), "error", "`%s` prints a string"),
        (library_call("printf", "%c", "add x1, sp, #16"), "error", "an address on the stack"),
        (library_call("printf", "%ld", "ldr x1, =count"), "warning", "the address of `count`"),
        (library_call("scanf", "%ld", "ldr x1, =later; ldr x1, [x1]"), "error", "of `later`"),
        (library_call("scanf", "%ld", "ldr x1, =fixed"), "error", "read-only"),
        (library_call("putchar", "A", ""), "error", "the address of `format`"),
        (syscall(4, "li $a0, '\\n'"), "error", "syscall 11 a character"),
        (syscall(4, "lw $a0, text"), "error", "write `la $a0, text`"),
        (syscall(4, "lb $t0, text; move $a0, $t0"), "error", "gets a byte"),
        (syscall(4, "li $v0, 5; syscall; move $a0, $v0"), "error", "a system call gave"),
        (syscall(8, "lw $a0, buffer; li $a1, 16"), "error", "the contents of `buffer`"),
        (syscall(8, "la $a0, buffer; la $a1, count"), "warning", "a size in $a1"),
        (syscall(11, "la $a0, text"), "error", "syscall 4 prints a string"),
        (syscall(1, "la $a0, count"), "warning", "the address of `count`"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(asm, write, program, severity, words):
    [found] = asm.check(write(*program))
    assert (found.severity, found.code) == (severity, "wrong-argument")
    assert words in render([found])


@pytest.mark.parametrize(
    "program",
    [
        write_call("ldr x1, pointer"),
        write_call("ldr x3, =later; str x1, [x3]; ldr x1, later"),
        write_call("ldrb w3, [x1]; add x1, x1, x3"),
        write_call("mov x1, #0; mov x2, #0"),
        write_call("mov x1, #0; ldr x3, [sp]; cbz x3, 1f; ldr x1, =text; 1:"),
        write_call("mov x1, sp"),
        library_call("printf", "%p %lx", "ldr x1, =text; ldr x2, =count"),
        library_call("printf", "100%%s %*s", "mov x1, #5; ldr x2, =text"),
        library_call("scanf", "%*d %[^%d]", "ldr x1, =text; mov x2, #0"),
        library_call(
            "puts", "", "ldr x0, =text; ldr x1, =later; bl strtod; ldr x0, later; bl puts"
        ),
        syscall(4, "lw $a0, pointer"),
        syscall(4, "la $t0, later; la $t1, text; sw $t1, ($t0); lw $a0, later"),
        syscall(4, "li $a0, 8; li $v0, 9; syscall; move $a0, $v0"),
        syscall(4, "lb $t0, count; la $a0, text($t0)"),
        syscall(4, "ulw $a0, pointer"),
        syscall(4, "li $s0, 0; jal pick; move $a0, $s0", "pick: la $s0, text; jr $ra"),
        syscall(4, "li $a0, 0; jal pick", "pick: la $a0, text; jr $ra"),
        syscall(34, "la $a0, text"),
        syscall(1, "move $a0, $sp"),
    ],
)
def test_an_argument_that_may_be_right_draws_nothing(asm, write, program):
    assert [each for each in asm.check(write(*program)) if each.code == "wrong-argument"] == []


def test_a_format_asks_for_the_arguments_of_its_parts_in_order():
    parts = {
        "%s": [Takes.STRING],
        "%-3c": [Takes.CHARACTER],
        "%.*s": [Takes.SIZE, Takes.STRING],
        "%05ld": [Takes.NUMBER],
        "%#x": [Takes.ANYTHING],
        **{each: [] for each in ("%%", "%.2f", "%m", "s", "[d] ")},
    }
    draw = random.Random(1)
    for _ in range(200):
        chosen = draw.choices(list(parts), k=6)
        _, *passed = libc.call_arguments("printf", "".join(chosen).encode(), TARGETS["aarch64"])
        found = [each.parameter.takes for each in passed if not each.is_float]
        assert found == [kind for part in chosen for kind in parts[part]]
