"""Includes, --link, and the siblings that a program needs."""

import pytest

from tests.mars.support import SHOW, STOP, lines
from tests.support import refusal

CALLER = f".globl main | main: jal seven | {SHOW} | {STOP}"
SEVEN = lines(".globl seven | seven: li $a0, 7 | jr $ra")


def test_an_include_is_found_beside_the_file_that_names_it(write, output):
    write("lib/outer.asm", lines('.include "inner.asm"'))
    write("lib/inner.asm", lines(".eqv N 3"))
    assert output(f'.include "lib\\outer.asm" | li $a0, N | {SHOW}') == "3"


def test_a_linked_file_may_lie_anywhere(write, output):
    assert output(CALLER, link=write("elsewhere/seven.asm", SEVEN)) == "7"


def test_each_file_has_its_own_labels(write, output):
    write("lib.asm", lines(".globl seven | seven: j done | done: li $a0, 7 | jr $ra"))
    assert output(f"jal seven | done: {SHOW} | {STOP}") == "7"


@pytest.mark.parametrize(
    "use",
    ["lb $a0, x($zero)", "lw $a0, x+0", ".data | p: .word x | .text | lw $a0 p | lw $a0 ($4)"],
)
def test_a_sibling_is_found_by_any_use_of_its_label(write, output, use):
    write("table.asm", lines(".globl x | .data | x: .word 5"))
    assert output(f"{use} | {SHOW}") == "5"


def test_a_sibling_brings_the_siblings_that_it_needs(write, output):
    write("a.asm", lines(".globl seven | seven: j other"))
    write("b.asm", SEVEN.replace("seven", "other"))
    assert output(CALLER) == "7"


def test_other_programs_and_other_machines_in_the_folder_are_left_alone(write, output):
    write("lib.asm", SEVEN)
    write("old.asm", lines(".globl main, seven | main: nop | seven: jr $ra"))
    write("arm.s", lines(".global seven | seven: mov x0, #7 | ret"))
    write("user.asm", lines(".globl seven | jal seven"))
    assert output(CALLER) == "7"


def test_two_siblings_with_the_label_need_a_choice(write, output):
    first, _ = write("a.asm", SEVEN), write("b.asm", SEVEN.replace("7", "8"))
    [error] = refusal(write("main.asm", lines(CALLER)))
    assert (error.code, error.place.line) == ("ambiguous", 2)
    assert "--link a.asm or --link b.asm" in error.tip
    assert output(CALLER, link=first) == "7"


def test_a_linked_label_that_is_not_global_is_pointed_out(write):
    library = write("lib.asm", lines("seven: jr $ra"))
    [error] = refusal(write("main.asm", lines(CALLER)), link=(str(library),))
    assert error.code == "undefined-label"
    assert "lib.asm has one; share it by adding `.globl seven`" in error.tip


def test_a_global_label_in_two_files_is_refused(write):
    links = (str(write("a.asm", SEVEN)), str(write("b.asm", SEVEN)))
    [error] = refusal(write("main.asm", lines(CALLER)), link=links)
    assert error.code == "duplicate-label"
    assert [str(error.place), str(error.notes[0].place)] == ["b.asm:2", "a.asm:2"]
