"""Telling the editions apart. A wrong guess about syscall 42 would go unnoticed."""

import pytest

from tests.mars.support import SHOW, translated

MAIN = ".globl main | main: "
DRAW = "li a1, 6 | li v0, 42 | syscall"
STOCK_DRAW = "li $a1, 6 | li $v0, 42 | syscall"
STOP = "li v0, 10 | syscall"
SAY = (
    '.macro say | .data | text: .asciiz "!" | .text | push a0 | push v0 | '
    "la a0, text | li v0, 4 | syscall | pop v0 | pop a0 | .end_macro"
)

STOCK = {
    "plain": f"{MAIN}li $t0, 1",
    "labels named like registers": f".data | a1: .word 1 | .text | {MAIN}lw $t0, a1",
    "an extern named like a register": f".extern s1 4 | {MAIN}lw $t0, s1",
    "constants named like registers": f".eqv t0 $t0 | {MAIN}li t0, 1",
    "its own push macro": f".macro push(%r) | sw %r, ($sp) | .end_macro | {MAIN}push($t0)",
    "SPIM's .set at": f"{MAIN}nop | .set noat | move $at, $t0 | .set at",
    ".global, and the number in $a0": f".global main | main: {STOCK_DRAW} | {SHOW}",
    ".global, and a helper that returns $a0": (
        f".global main | main: jal draw | move $s0, $a0 | draw: {STOCK_DRAW} | jr $ra"
    ),
    ".globl, and $v0 read by mistake": f"{MAIN}{STOCK_DRAW} | move $s0, $v0",
}
PITT_2018 = {
    "bare registers": f"{MAIN}li t0, 1",
    "push with dollars": f"{MAIN}push $t0",
    "binary data with dollars": f".data | .byte 0b11 | .text | {MAIN}li $t0, 1",
    "a0 is moved": f"{MAIN}{DRAW} | move s0, a0",
    "a0 is printed": f"{MAIN}{DRAW} | li v0, 1 | syscall",
    "a0 is returned": f"{MAIN}jal draw | move s0, v0 | draw: {DRAW} | move v0, a0 | jr ra",
    "a0 is read by the caller": f"{MAIN}jal draw | sw a0, (sp) | {STOP} | draw: {DRAW} | jr ra",
    "a0 is read after a jump": f"{MAIN}{DRAW} | j on | move s0, v0 | on: move s0, a0",
    "a0 is read after both were saved": f"{SAY} | {MAIN}{DRAW} | say | move s0, a0",
    "a shared _label": f"{MAIN}j _end | other: nop | _end: li t0, 1",
}
PITT_2024 = {
    ".global": ".global main | main: li t0, 1",
    ".global, dollars and $v0": f".global main | main: {STOCK_DRAW} | move $s0, $v0",
    "a _label used twice": f"{MAIN}li t0, 1 | _loop: nop | other: nop | _loop: nop",
    "v0 is moved": f"{MAIN}{DRAW} | move s0, v0",
    "v0 is printed": f"{MAIN}{DRAW} | move a0, v0 | li v0, 1 | syscall",
    "v0 is tested": f"{MAIN}{DRAW} | beq v0, 3, main",
    "v0 is pushed for later": f"{MAIN}{DRAW} | push v0 | pop s0",
    "v0 is read by the caller": f"{MAIN}jal draw | move s0, v0 | {STOP} | draw: {DRAW} | jr ra",
    "v0 is read by a callee": f"{MAIN}{DRAW} | jal keep | {STOP} | keep: sw v0, (gp) | jr ra",
    "v0 is read after both were saved": f"{SAY} | {MAIN}{DRAW} | say | move s0, v0",
    "the service is a constant": f".eqv RAND 42 | {MAIN}li v0, RAND | syscall | add s0, v0, 1",
    "the time is read from v0": f"{MAIN}li v0, 30 | syscall | move a1, v0",
}


@pytest.mark.parametrize("source", STOCK.values(), ids=STOCK)
def test_stock_mars_is_recognised(source):
    assert translated(source).dialect == "mars"


@pytest.mark.parametrize("source", PITT_2018.values(), ids=PITT_2018)
def test_pitt_2018_is_recognised(source):
    assert translated(source).dialect == "pitt-2018"


@pytest.mark.parametrize("source", PITT_2024.values(), ids=PITT_2024)
def test_pitt_2024_is_recognised(source):
    assert translated(source).dialect == "pitt-2024"


@pytest.mark.parametrize(("dialect", "printed"), [("pitt-2018", "42"), ("pitt-2024", "30")])
def test_a_dialect_that_is_named_beats_the_guess(output, dialect, printed):
    source = f"{MAIN}li a1, 100 | li v0, 42 | syscall | move a0, v0 | {SHOW}"
    assert output(source, dialect=dialect, seed=42) == printed
