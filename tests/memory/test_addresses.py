"""The memory check where a pointer's origin is hidden, and of locals below the stack pointer."""

import pytest

from harness.memory import check
from tests.memory.test_misuse import found
from tests.support import marked_lines

DATA = '.data\ntext: .asciz "key=value"\nrow: .skip 16\nnext: .skip 16\n'
MAIN = ".text\n.global main\nmain: sub sp, sp, #32\n"
BLOCK = "mov x0, #20\nbl malloc\nmov x19, x0\n"
HIDDEN = f"{BLOCK}mvn x20, x19\nmvn x20, x20\n"  # x20 has no origin
FREE = "mov x0, x19\nbl free\n"
PUSHES = "b 1f\npushes: stp x29, x30, [sp, #-16]!\nldp x29, x30, [sp], #16\nret\n1:\n"
HERE = " // <-- here\n"

# Each has its codes, in the order of the lines that are marked.
CASES = {
    "by address": (
        ["out-of-bounds", "out-of-bounds", "invalid-free"],
        f"{HIDDEN}str wzr, [x20, #16]\nldr w0, [x20, #20]{HERE}strb wzr, [x20, #-1]{HERE}"
        f"add x0, x20, #4\nmov x1, #64\nbl realloc{HERE}",
    ),
    "freed, by address": (
        ["use-after-free", "use-after-free", "double-free"],
        f"{HIDDEN}{FREE}ldr w0, [x20, #16]{HERE}mov x0, x20\nbl strlen{HERE}"
        f"mov x0, x20\nbl free{HERE}",
    ),
    "a select, a mask and a result": (
        ["out-of-bounds"] * 3,
        "ldr x1, =next\nldr x2, =row\ncmp x1, x2\ncsel x3, x1, x2, eq\n"
        f"strb wzr, [x3, #16]{HERE}"
        f"ldr x2, =row\norr x3, x2, #1\neor x3, x3, #1\nstrb wzr, [x3, #17]{HERE}"
        f"ldr x0, =text\nmov w1, #'='\nbl strchr\nldrb w0, [x0, #7]{HERE}",
    ),
    "an interior pointer": (["invalid-free"], f"{BLOCK}add x0, x0, #8\nbl free{HERE}"),
    "a label is freed": (["invalid-free"], f"ldr x0, =row\nbl free{HERE}"),
    "a block from the library": (
        ["out-of-bounds"],
        f"ldr x0, =text\nbl strdup\nstrb wzr, [x0, #10]{HERE}",
    ),
    "locals below sp": (
        ["overwritten-local"] * 2,
        f"{PUSHES}str xzr, [sp, #-8]\nldr x0, [sp, #-8]\nbl pushes\nldr x0, [sp, #-8]{HERE}"
        f"str xzr, [sp, #-16]\nldr x0, =text\nbl puts\nldp x0, x1, [sp, #-16]{HERE}",
    ),
    "the library uses a freed block again": (
        [],
        f"{HIDDEN}{FREE}ldr x0, =text\nbl strdup\nmvn x19, x0\nmvn x19, x19\nldrb w0, [x19]\n"
        f"{FREE}mov x0, sp\nmov x1, #8\nmov x2, #20\nbl posix_memalign\nldr x19, [sp]\n"
        f"str wzr, [x19, #16]\n{FREE}",
    ),
    "aligned chunks, and a swap by xor": (
        [],
        f"{HIDDEN}ldr q0, [x20, #16]\nldr x1, =text + 9\nand x1, x1, #-16\nldr q0, [x1]\n"
        "ldr x1, =text\nldr x2, =row\neor x1, x1, x2\neor x2, x1, x2\neor x1, x1, x2\n"
        "strb wzr, [x1, #15]\nstrb wzr, [x2]\n",
    ),
    "an argument below sp, and a slot that is stored again": (
        [],
        f"{PUSHES}b 2f\ndoubles: ldr x0, [sp, #-16]!\nadd x0, x0, x0\nstr x0, [sp], #16\nret\n"
        "2: str xzr, [sp, #-16]\nbl doubles\nldr x0, [sp, #-16]\n"
        "str xzr, [sp, #-8]\nbl pushes\nstr xzr, [sp, #-8]\nldr x0, [sp, #-8]\n",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_just_the_marked_lines_are_reported(write, monkeypatch, name):
    codes, body = CASES[name]
    path = write("case.s", f"{DATA}{MAIN}{body}mov x0, #0\nbl exit\n")
    errors = found(path)
    assert [(it.place.line, it.code) for it in errors] == list(
        zip(sorted(marked_lines(path)), codes, strict=True)
    )
    monkeypatch.setattr(check, "WARM_UP", 0)
    assert found(path) == errors


def test_a_lost_local_has_its_store_and_what_overwrote_it(write):
    caller = "sw $zero, -4($sp)\njal f\nlw $t0, -4($sp)\nli $v0, 10\nsyscall\n"
    callee = "f: sw $ra, -4($sp)\nlw $ra, -4($sp)\njr $ra\n"
    (error,) = found(write("lost.asm", caller + callee))
    assert [each.place.line for each in (error, *error.notes)] == [3, 1, 6]


def test_a_conditional_move_keeps_the_origin_that_it_chose(write):
    data = ".data\nrow: .word 1:8\nnext: .word 3\n.text\nla $t0, row\nla $t1, next\n"
    moves = "movn $t0, $t1, $zero\nlw $t2, 4($t0)\nmovz $t1, $t0, $zero\nsw $t2, 32($t1)\n"
    (error,) = found(write("move.asm", data + moves))
    assert (error.place.line, error.code) == (10, "out-of-bounds")
