"""Values have kinds: what instructions take and give, and the misuse of one as another."""

import itertools

import pytest

from harness.analysis.kinds.rule import Filler, Held, either, misuse
from harness.analysis.program import analyse
from harness.arch.aarch64 import AARCH64
from harness.arch.kinds import ValueKind
from harness.arch.mips import MIPSEL
from harness.check.findings import check
from harness.diagnostics import render
from harness.toolchain import builder
from harness.toolchain.elf.image import load_image
from tests.memory.test_misuse import found


def spelt(operands):
    return " ".join(f"{'+'.join(each.registers)}:{each.kind.name}" for each in operands)


@pytest.mark.parametrize(
    ("line", "takes", "gives"),
    [
        ("cvt.d.w $f2, $f5", "$f5:INT32", "$f2+$f3:DOUBLE"),
        ("c.lt.s $f0, $f1", "$f0:SINGLE $f1:SINGLE", ""),
        ("mov.d $f12, $f0", "", "$f12+$f13:DOUBLE"),
        ("lwc1 $f1, 4($sp)", "", "$f1:SINGLE"),
        ("andi $t0, $t1, 0xff", "", "$t0:INT32"),
        ("fcvt d0, s0", "d0:SINGLE", "d0:DOUBLE"),
        ("scvtf s1, x2", "x2:INT64", "d1:SINGLE"),
        ("fcvtzs w0, d3", "d3:DOUBLE", "x0:INT32"),
        ("fcmp s0, s1", "d0:SINGLE d1:SINGLE", ""),
        ("ldp d0, d1, [x2], #16", "", "d0:DOUBLE d1:DOUBLE"),
        ("fadd v0.4s, v1.4s, v2.4s", "", ""),
    ],
)
def test_a_decoder_says_what_an_instruction_takes_and_gives(line, takes, gives):
    target = MIPSEL if "$" in line else AARCH64
    instruction = target.decoder.describe(*line.split(" ", 1))
    assert (spelt(instruction.takes), spelt(instruction.gives)) == (takes, gives)


def test_where_paths_meet_no_misuse_arises_that_neither_had():
    def is_misused(cell, wanted):
        return misuse(wanted, (cell, cell), in_float_register=True) is not None

    cells = [None, *Filler, *(Held(kind, 0) for kind in ValueKind)]
    for one, other, wanted in itertools.product(cells, cells, ValueKind):
        if is_misused(either(one, other), wanted):
            assert all(it in list(Filler) or is_misused(it, wanted) for it in (one, other))


MARS_DATA = """.data
single: .float 2.5
double: .double 2.5
nought: .float 0.0
count: .word 7
pattern: .word 0x00000001
room: .word 0
singles: .float 1.5, 2.5, 3.5, 4.5
.text
main:
"""
GNU_DATA = """.data
single: .float 2.5
count: .word 7
double: .double 2.5
long: .quad 0
"""


def mars(lines, functions=""):
    text = f"{lines}; li $v0, 10; syscall; {functions}\n"
    return "program.asm", MARS_DATA + text.replace("; ", "\n")


def gnu(lines, *formats):
    strings = "".join(f'format{n}: .asciz "{each}"\n' for n, each in enumerate(formats))
    text = f"stp x29, x30, [sp, #-32]!; {lines}; mov w0, #0; ldp x29, x30, [sp], #32; ret\n"
    return "program.s", f"{GNU_DATA}{strings}.text\n.global main\nmain: " + text.replace("; ", "\n")


PRINT_SINGLE, PRINT_DOUBLE = "li $v0, 2; syscall", "li $v0, 3; syscall"
PRINTF = "ldr x0, =format0; bl printf"
SCAN_LOCAL = "ldr x0, =format0; add x1, sp, #16; bl scanf"
SCAN_LONG = "ldr x0, =format0; ldr x1, =long; bl scanf"
MISUSES = {
    "takes a single in $f12, but gets an integer": mars(
        f"li $t0, 25; mtc1 $t0, $f12; {PRINT_SINGLE}"
    ),
    "`cvt.s.w $f4, $f4`": mars(
        "l.s $f2, single; li $t0, 3; mtc1 $t0, $f4; "
        "again: mul.s $f4, $f4, $f2; addi $t0, $t0, -1; bgtz $t0, again"
    ),
    "`count`, which is declared as an integer": mars("l.s $f0, count; add.s $f0, $f0, $f0"),
    "syscall 3 takes a double in $f12, but gets a single": mars(
        f"jal half; mov.s $f12, $f0; {PRINT_DOUBLE}", "half: l.s $f0, single; jr $ra"
    ),
    "`cvt.s.d $f12, $f12`": mars(f"li $v0, 7; syscall; mov.d $f12, $f0; {PRINT_SINGLE}"),
    "gets half of a double": mars(f"l.s $f12, double; {PRINT_DOUBLE}"),
    "$f13, now has a single": mars(f"l.d $f12, double; l.s $f13, single; {PRINT_DOUBLE}"),
    "a float already": mars("li $v0, 6; syscall; s.s $f0, room; l.s $f2, room; cvt.s.w $f2, $f2"),
    "takes a single in $f1, but": mars("l.s $f0, single; cvt.w.s $f1, $f0; add.s $f0, $f0, $f1"),
    "`singles`, which is declared as a single": mars(
        "li $t0, 8; next: l.s $f0, singles($t0); add.d $f2, $f2, $f0; "
        "addi $t0, $t0, -4; bgez $t0, next"
    ),
    "in $f12, but gets an address": mars(f"la $t0, count; mtc1 $t0, $f12; {PRINT_SINGLE}"),
    "in d0, but gets an address": gnu(f"ldr x9, =double; fmov d0, x9; {PRINTF}", "%f"),
    "`fcvt d0, s0`": gnu(f"ldr x9, =single; ldr s0, [x9]; {PRINTF}", "%5.2f"),
    "takes a double in d1, but gets an integer": gnu(
        "mov x9, #3; fmov d1, x9; fmov d0, #1.0; fdiv d0, d0, d1"
    ),
    "`sqrt` takes a double in d0": gnu(f"{SCAN_LOCAL}; ldr d0, [sp, #16]; bl sqrt", "%f"),
    "where `%d` has stored only 4": gnu(
        f"{SCAN_LOCAL}; ldr x9, [sp, #16]; add x9, x9, #1; cmp x9, #0", "%d"
    ),
}
CORRECT = {
    "converted": mars(f"lw $t0, count; mtc1 $t0, $f0; cvt.d.w $f12, $f0; {PRINT_DOUBLE}"),
    "zero is any kind": mars("l.s $f4, nought; l.d $f0, double; add.d $f12, $f0, $f4"),
    "patterns": mars(
        f"li $t0, 0x1; mtc1 $t0, $f0; l.s $f1, pattern; li $t0, 1065353216; mtc1 $t0, $f2; "
        f"add.s $f0, $f0, $f1; add.s $f12, $f0, $f2; {PRINT_SINGLE}"
    ),
    "just above one": mars(f"li $t0, 1; li $t1, 0x3ff00000; mtc1.d $t0, $f12; {PRINT_DOUBLE}"),
    "fields": mars(
        "lw $t0, single; srl $t1, $t0, 23; addi $t1, $t1, -128; sll $t1, $t1, 23; "
        f"andi $t0, $t0, 1; ori $t0, $t0, 1; or $t0, $t0, $t1; mtc1 $t0, $f12; {PRINT_SINGLE}"
    ),
    "a double by halves": mars(
        f"lwc1 $f0, double; lwc1 $f1, double+4; mov.s $f12, $f0; mov.s $f13, $f1; {PRINT_DOUBLE}"
    ),
    "a word as room": mars(
        f"la $a0, count; jal put; l.s $f12, count; {PRINT_SINGLE}",
        "put: lw $t0, single; sw $t0, ($a0); jr $ra",
    ),
    "converted in place, in a loop in a loop": mars(
        "menu: li $t0, 1; next: beqz $t0, done; l.s $f0, count; cvt.s.w $f0, $f0; s.s $f0, count; "
        f"li $t0, 0; j next; done: l.s $f12, count; {PRINT_SINGLE}; bnez $t0, menu"
    ),
    "either kind, by a flag": mars(
        "l.s $f12, single; li $a0, 0; jal show; l.d $f12, double; li $a0, 1; jal show",
        f"show: bnez $a0, wide; {PRINT_SINGLE}; jr $ra; wide: {PRINT_DOUBLE}; jr $ra",
    ),
    "promoted": gnu(f"ldr s0, single; fcvt d0, s0; mov w1, #8; {PRINTF}", "%*f"),
    "a double's fields": gnu(
        "ldr x9, double; cmp x9, #0; mov x10, #1; add x9, x10, x10, lsl #52; "
        f"fmov d0, x9; {PRINTF}",
        "%g",
    ),
    "extended": gnu(f"{SCAN_LOCAL}; ldrsw x9, [sp, #16]; cmp x9, #0", "%d"),
    "only the low half counts": gnu(f"{SCAN_LOCAL}; ldr x1, [sp, #16]; {PRINTF}", "%d"),
    "scanned whole": gnu(f"{SCAN_LONG}; ldr x9, long; cmp x9, #0", "%ld"),
}


def by_check_and_by_run(path):
    analysed = check(analyse(load_image(builder.build(builder.locate(path)))))
    return [
        render(each for each in diagnostics if each.code == "wrong-kind")
        for diagnostics in (analysed, found(path, b"-5\n"))
    ]


@pytest.mark.parametrize("words", MISUSES)
def test_a_misuse_is_named_once(write, words):
    for report in by_check_and_by_run(write(*MISUSES[words])):
        assert words in report
        assert report.count("[wrong-kind]") == 1


@pytest.mark.parametrize("name", CORRECT)
def test_conversions_and_work_on_bits_draw_nothing(write, name):
    assert by_check_and_by_run(write(*CORRECT[name])) == ["", ""]


def test_a_program_with_too_many_paths_is_said_to_be_unchecked(write, monkeypatch):
    monkeypatch.setattr("harness.analysis.kinds.paths._MAX_STEPS", 1)
    path = write(*CORRECT["a double by halves"])
    [note] = check(analyse(load_image(builder.build(builder.locate(path)))))
    assert (note.code, note.severity, note.impact) == ("unchecked", "warning", "risk")
