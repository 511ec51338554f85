"""A game that is tested by frames."""

import pytest

DISPLAY = "64x64/8@0x10008000"
BITMAP = """
.data
ticks: .word 0
.text
main:  li $s0, 0x10008000
loop:  lw $t0, 0xffff0000
       beqz $t0, draw
       lw $t0, 0xffff0004
       beq $t0, 'q', quit
       beq $t0, 'x', crash
       sw $zero, ($s0)
       addi $s0, $s0, 4
draw:  li $t0, 0xff0000
       sw $t0, ($s0)
       lw $t0, ticks
       addi $t0, $t0, 1
       sw $t0, ticks
       li $a0, 16
       li $v0, 32
       syscall
       j loop
crash: lw $t0, ($zero)
quit:  li $v0, 10
       syscall
"""
LED = """
main:  lw $t0, 0xffff0004
       andi $t0, $t0, 8
       beqz $t0, draw
       addi $s0, $s0, 1
draw:  li $t0, 1
       sb $t0, 0xffff0008($s0)
       sw $t0, 0xffff0000
       li $a0, 16
       li $v0, 32
       syscall
       j main
"""


def column(game):
    (lit,) = (at for at, colour in enumerate(game.screen[0]) if colour == 0xFF0000)
    return lit


def test_a_key_acts_in_the_next_frame(asm, write):
    game = asm.game(write("game.asm", BITMAP), display=DISPLAY)
    game.frames(3)
    assert (column(game), game.read("ticks", 1)) == (0, b"\3")
    game.press("dd")
    game.frames()
    assert column(game) == 1
    game.frames(5)
    assert (column(game), game.is_over) == (2, False)
    game.press("q")
    game.frames(5)
    assert (column(game), game.is_over) == (2, True)


def test_a_game_that_never_sleeps_has_frames_and_a_crash_fails(asm, write):
    game = asm.game(write("game.asm", BITMAP.replace("syscall\n       j", "j")), display=DISPLAY)
    game.frames()
    game.press("x")
    with pytest.raises(AssertionError, match=r"the game crashed\n.*game.asm:21"):
        game.frames()


def test_a_frame_of_the_led_display_ends_at_its_repaint(asm, write):
    game = asm.game(write("game.asm", LED), display="led")
    game.frames(2)
    game.press("dd")
    seen = []
    for _ in range(4):
        game.frames()
        seen.append(column(game))
    assert seen == [1, 1, 2, 2]


def test_a_game_may_wait_for_its_keys_in_a_syscall(asm, write):
    echo = "main: li $v0, 12\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\nj main\n"
    game = asm.game(write("game.asm", echo))
    game.frames(3)
    game.press("a\n")
    game.frames(3)
    assert (game.output, game.is_over) == ("97", False)


def test_a_machine_shows_what_its_functions_have_drawn(asm, write):
    source = write("dot.asm", "dot: sw $a1, 0xffff0000($a0)\njr $ra\n")
    machine = asm.load(source, display="2x2/1@0xffff0000")
    machine.call("dot", 4, 7)
    machine.call("dot", 8, 9)
    assert machine.screen == [[0, 7], [9, 0]]
