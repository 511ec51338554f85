"""Devices and displays go by the stores that a program makes, as in MARS."""

import pytest

DRAWS = """
        .data
title:  .asciiz "Game over"
again:  .word   0xff0000, 0x0000ff
typed:  .asciiz "???"
        .text
main:   lw      $t0, again
        sw      $t0, again
        li      $t0, 0x00ff00
        sw      $t0, title + 28
        la      $a0, typed
        li      $a1, 4
        li      $v0, 8
        syscall
        li      $v0, 10
        syscall
"""
FORGETS = """
main:   lw      $t1, 0xffff0000
        andi    $t1, $t1, 1
        beqz    $t1, main
        li      $t1, {stored}
        sw      $t1, 0xffff0000
        li      $a0, 20
        li      $v0, 32
        syscall
        lw      $a0, 0xffff0000
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
"""


def test_the_bitmap_shows_stores_even_of_the_same_value_and_no_initial_data(asm, tmp_path):
    (source := tmp_path / "draws.asm").write_text(DRAWS)
    screen = asm.run(source, stdin="???\n", display="64x64/8@0x10010000").screen
    assert list(screen[0]) == [0, 0, 0, 0xFF0000, 0, 0x3F3F3F, 0, 0x00FF00]


@pytest.mark.parametrize(("stored", "control"), [(0, "0"), (1, "1"), (2, "3")])
def test_a_store_discards_the_key_unless_it_enables_interrupts(asm, tmp_path, stored, control):
    (source := tmp_path / "forgets.asm").write_text(FORGETS.format(stored=stored))
    assert asm.run(source, keys="x").stdout == control
