"""SPIM's and mipsy's programs: how they are told from MARS's, and what they print."""

import random
import struct

import pytest

from harness.assignments.twentyone.runner import _options
from harness.diagnostics import Refusal
from tests.mars.support import SHOW, STOP, lines, translated
from tests.support import refusal

MAIN = ".globl main | main: "
BACK = "jr $ra"
SPACE = "li $a0, ' ' | li $v0, 11 | syscall"
LEAF = f"leaf: li $v0, 1 | {BACK}"

GUESSES = {
    "main returns": (f"{MAIN}nop | {BACK}", "spim"),
    "main restores $ra": (
        f"{LEAF} | main: move $s0, $ra | jal leaf | move $ra, $s0 | {BACK}",
        "spim",
    ),
    "main returns 10": (f"{MAIN}{SHOW} | li $v0, 10 | {BACK}", "spim"),
    "two constants": (f"N=4 | M=5 | {MAIN}li $t0, N | {STOP}", "spim"),
    "a constant, and main returns": (f"N=4 | {MAIN}li $v0, N | syscall | {BACK}", "spim"),
    "two forms of SPIM's": ("main: addi $t0, 4 | sll $t0, $t0, $t1", "spim"),
    ".rdata": (f".rdata | n: .byte 1 | .text | {MAIN}{STOP}", "spim"),
    "a word among the code": (f"{MAIN}lw $t0, n | {BACK} | n: .word 1", "spim"),
    "main returns, after a syscall of MARS's": (f"{MAIN}li $v0, 34 | syscall | {BACK}", "mars"),
    "a function above main": (f"{LEAF} | main: jal leaf | {STOP}", "mars"),
    "an exit that nothing reaches": (f"{MAIN}{BACK} | unused: {STOP}", "spim"),
    "a jump to main from the top": (f"j main | {LEAF} | main: {STOP}", "mars"),
    "an exit whose number is set before a jump": (
        f"{MAIN}li $v0, 10 | beqz $a0, ask | li $v0, 1 | {BACK} | ask: syscall | {BACK}",
        "mars",
    ),
    "an exit behind a table": (
        f".data | to: .word out | .text | {MAIN}lw $t0, to | jalr $t0 | {BACK} | out: {STOP}",
        "mars",
    ),
    "an exit in a handler": (f"{MAIN}break | {BACK} | .ktext 0x80000180 | {STOP}", "mars"),
    "main returns, and a string that only MARS takes": (
        f'.data | .asciiz "open | .text | {MAIN}{BACK}',
        "mars",
    ),
    "an expression": (f"N = 2 * 2 | M = 1 | main: li $t0, N | {STOP}", "mipsy"),
    "a frame": (f"main: begin | end | {STOP}", "mipsy"),
    "push, and main returns": (f"{MAIN}push $ra | pop $ra | {BACK}", "mipsy"),
    "a form of mipsy's, and main returns": (f"main: mul $t0, 4 | {BACK}", "mipsy"),
    "an exit": (f"{MAIN}beqz $a0, out | {BACK} | out: {STOP}", "mars"),
    "running off the end": (f"{MAIN}beqz $a0, out | {BACK} | out: nop", "mars"),
    "a callee that runs off the end": (f"{MAIN}jal last | {LEAF} | last: nop", "mars"),
    "main is called from the top": (f"jal main | j out | main: {BACK} | out:", "mars"),
    "a return address made by hand": (f"{MAIN}la $ra, out | {BACK} | out: nop", "mars"),
    "no main": (LEAF, "mars"),
    "an .eqv": (f".eqv N 1 | {MAIN}{BACK}", "mars"),
    "registers without $": (f"{MAIN}li t0, 1 | jr ra", "pitt-2018"),
}


@pytest.mark.parametrize(("source", "dialect"), GUESSES.values(), ids=GUESSES)
def test_the_dialect_is_told_from_the_source(source, dialect):
    assert translated(source).dialect == dialect


def test_a_named_dialect_wins(run):
    source = f"{MAIN}li $v0, 3 | {BACK}"
    statuses = [run(source, dialect=name).status for name in ("spim", "mipsy", "mars")]
    assert statuses == [0, 3, 139]


@pytest.mark.parametrize(
    "mistake",
    [
        "addi $t0, $t1, $t2",
        "mult $t0, $t1, $t2",
        ".data | .space 4*10",
        "li $t0, 4*10",
        'n: .asciiz "text"',
        "li $t0, 1 ; one",
        "addi $t0, 1 | subi $t0, $t0, 1",
        "addi $t0, 1 | li $v0, 42 | syscall",
    ],
)
def test_a_mistake_in_a_mars_program_stays_one(mistake):
    with pytest.raises(Refusal):
        translated(f"{MAIN}{STOP} | {mistake}")


@pytest.mark.parametrize(
    "slip",
    [
        "sll $t0, $t0, $t1",
        "sll $t0, $t0, $t1 | srl $t0, $t0, $t1",
        "addi $t0, 1 | sub $t1, 2",
        "li.s $f0, 1.5",
        "N = 4 | li $t0, N | addi $t0, $t0, N",
        "n: .word 1 | m: .space 4",
        "N = 4 | HEX = 34 | li $v0, HEX | syscall",
        "N = 4 | M = 5 | .eqv K 6",
        "addi $t0, 1 | li.s $f0, 1.5 # for MARS 4.5",
    ],
)
def test_one_slip_or_evidence_both_ways_gets_the_error_of_mars_and_the_flag(write, slip):
    source = write("main.s", lines(f"{MAIN}{STOP} | {slip}"))
    error, as_mars = refusal(source)[0], refusal(source, dialect="mars")[0]
    assert error._replace(notes=()) == as_mars
    assert error.notes[-1].message.endswith("say so with --dialect spim")


@pytest.mark.parametrize(
    ("opening", "code", "dialect", "warnings"),
    [
        ("# For QtSpim", f"addi $t0, 1 | {STOP}", "spim", 0),
        ("# For QtSpim", STOP, "mars", 0),
        ("# For MARS or SPIM", BACK, "spim", 0),
        ("# Lab 1, in Mars 4.5", BACK, "mars", 1),
        ('.data | .asciiz "# MARS" | .text # weight on Mars', BACK, "spim", 1),
    ],
)
def test_a_comment_that_names_the_simulator_counts(asm, write, opening, code, dialect, warnings):
    executable = asm.image(write("main.s", lines(f"{opening} | {MAIN}{code}"))).executable
    assert (executable.dialect, len(executable.warnings)) == (dialect, warnings)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (f"{MAIN}{BACK}", "`main` returns"),
        (f"{MAIN}add $sp, 4 | li.s $f0, 1.0 | {STOP}", "MARS would refuse"),
    ],
)
def test_a_guess_that_mars_would_not_share_gets_a_warning(asm, write, source, words):
    program = write("main.s", lines(source))
    (warning,) = asm.check(program)
    assert (warning.code, warning.severity, warning.place.line) == ("other-dialect", "warning", 2)
    assert words in warning.message
    assert asm.image(program).executable.warnings == (warning,)
    assert asm.check(program, dialect="spim") == []


def test_the_twenty_one_rubric_stays_with_mars(asm, write):
    assert _options(asm, write("a.s", lines(f"{MAIN}{BACK}"))) == {"dialect": "pitt-2018"}
    assert _options(asm, write("b.s", lines(f"main: {BACK}"))) == {"dialect": "mars"}


def test_check_follows_mipsy_s_frames(asm, write):
    source = f"main: begin | push $ra | jal leaf | pop $ra | end | li $v0, 0 | {BACK} | {LEAF}"
    assert asm.check(write("main.s", lines(source))) == []


@pytest.mark.parametrize(
    ("dialect", "code", "printed"),
    [
        ("spim", "li $a0, 010", "10"),
        ("mipsy", "li $a0, 010 + 0b11 + 0o7", "18"),
        ("spim", "li $s8, 6; add $s8, 4; sll $a0, $s8, $s8", "10240"),
        ("spim", "li $t0, 2 | nor $a0, $t0, 1 | slt $t0, $a0, -100000 | sub $a0, $a0, $t0", "-4"),
        ("spim", ".rdata | w: .word 1 -2 3 | .text | lw $a0, w + 4", "-2"),
        ("mipsy", ".data | w: .word 5 -2, 9 | .text | la $t0, w + 8 | lw $a0, -N*2($t0)", "3"),
        ("spim", ".lcomm w, N * 4 | li $t0, N | sw $t0, w + N($zero) | lw $a0, w + 4", "4"),
        ("mipsy", "li $a0, 7 | incr $a0 | mul $a0, $a0 | mod $a0, 10 | neg $a0", "-4"),
        ("mipsy", "subu $a0, $fp, $sp | addu $a0, $sp", str(0x7FFFFFFC)),
        ("mipsy", "li $t0, 9 | sub $a0, N, $t0 | blt 3, $t0, on | li $a0, 0 | on: nop", "-5"),
        ("mipsy", ".data | w: .word 1, 6 | .text | li $t0, N | addi $t0, w | lw $a0, ($t0)", "6"),
        ("spim", "lw $a0, w + 4 | w: .word 1, 8", "8"),
        ("spim", "j on | w: | .word 1 | .space 4 | .word 7 | on: | lw $a0, w + 8", "7"),
        ("spim", "jr on | nop | on: li$a0, 3 | mtc1 $a0, $2 | sync | mfc1 $a0, $f2", "3"),
        ("spim", "li.s $f0, 1.0 | c.ult.s $f1, $f0 | li $a0, 5 | movt $a0, $zero", "0"),
        ("spim", "nop", "1"),
        ("mipsy", "nop", "0"),
        ("spim", "li $v0, 9 | syscall | move $a0, $v0", str(0x10020000)),
        ("spim", ".comm big, 0x20000 | li $v0, 9 | syscall | move $a0, $v0", str(0x10030000)),
    ],
)
def test_what_is_left_in_a0(output, dialect, code, printed):
    source = f"N = 4 | main: {code} | {SHOW} | li $v0, 0 | {BACK}"
    assert output(source, dialect=dialect) == printed


@pytest.mark.parametrize(
    ("dialect", "written", "printed"),
    [("spim", r"\101\X42\r\"é;#\n", 'AB\\r"é;#\n'), ("mipsy", r"\\n\'é\0x", "\\n'é")],
)
def test_strings_have_the_dialect_s_escapes(output, dialect, written, printed):
    source = f'.data | s: .asciiz "{written}" | .text | main: la $a0, s | li $v0, 4 | syscall'
    assert output(f"{source} | {STOP}", dialect=dialect) == printed


@pytest.mark.parametrize(
    ("dialect", "service", "typed", "printed"),
    [
        ("spim", 5, "12 apples\nx\n -2kg\n", "12 0 -2 0 "),
        ("mipsy", 5, "12 apples\n-2 +3", "12 -2 3 0 "),
        ("spim", 12, "a b", "97 32 98 10 "),
        ("mipsy", 12, "a bc\nd", "97 100 0 0 "),
    ],
)
def test_input_is_a_stream(run, dialect, service, typed, printed):
    read = f"li $v0, {service} | syscall | move $a0, $v0 | {SHOW} | {SPACE} | "
    assert run(f"main: {read * 4}{STOP}", dialect=dialect, stdin=typed).stdout == printed


def test_a_string_that_does_not_fit_is_left_for_the_next_read(output):
    read = f"move $a0, $gp | li $a1, 4 | li $v0, 8 | syscall | li $v0, 4 | syscall | {SPACE}"
    assert output(f"main: {read} | {read} | {BACK}", stdin="abcde\nf") == "abc de\n "


def echo_reals(output, dialect, texts, *, single):
    read, move, show = (6, "mov.s", 2) if single else (7, "mov.d", 3)
    echo = f"li $v0, {read} | syscall | {move} $f12, $f0 | li $v0, {show} | syscall | {SPACE}"
    source = f"main: li $s0, {len(texts)} | next: {echo} | sub $s0, 1 | bnez $s0, next | {STOP}"
    return output(source, dialect=dialect, stdin="\n".join(texts)).split()


def test_spim_prints_reals_as_printf_does(output):
    chance = random.Random(16)
    values = [0.0, -0.0, 2**-9, 3 * 2**-9, 4.9e-9, 5.1e-9, 1e-12, 0.999999999, 1e17, 1e18, 3e38]
    values += [chance.uniform(-1, 1) * 10 ** chance.randint(-10, 20) for _ in range(60)]
    singles = [struct.unpack("f", struct.pack("f", value))[0] for value in values]
    assert echo_reals(output, "spim", [*map(repr, singles)], single=True) == [
        f"{value:.8f}" for value in singles
    ]
    assert echo_reals(output, "spim", [*map(repr, values)], single=False) == [
        f"{value:.18g}" for value in values
    ]
    assert echo_reals(output, "spim", ["1.5kg", "2e", "x"], single=False) == ["1.5", "2", "0"]


def test_mipsy_prints_the_shortest_decimal(output):
    texts = ["4", "0.1", "-0.00001", "100000000000", "0"]
    assert echo_reals(output, "mipsy", texts, single=True) == texts


def test_space_may_run_past_the_segment_but_values_may_not(output):
    source = ".data | tag: .word 7 | big: .space 50000000"
    assert output(f"{source} | .text | sb $zero, big | lw $a0, tag | {SHOW}") == "7"
    with pytest.raises(Refusal):
        translated(f"{source} | .byte 1 | .text | nop")
