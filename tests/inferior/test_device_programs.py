"""The whole fixture, for programs that only the replay engine can run."""

import pytest

from tests.testing.test_assignment_tools import COPY

DEVICE = "keypad: lw $v0, 0xffff0004\njr $ra\n"
GAME = f"""
        .data
score:  .word 0
        .text
main:   lui $s0, 0xffff
wait:   lw $t0, 0($s0)
        beqz $t0, wait
        lw $t0, 4($s0)
        beq $t0, '\\n', ask
        xori $t0, $t0, 32
        sw $t0, 12($s0)
        j wait
ask:    li $v0, 5
        syscall
        move $a0, $v0
        li $v0, 17
        syscall
roll:   li $a1, 6
        li $v0, 42
        syscall
        lw $v0, score
        add $v0, $v0, $a0
        sw $v0, score
        jr $ra
stuck:  j stuck
trap:   teq $zero, $zero
        jr $ra
{DEVICE}
        .ktext 0x80000180
        li $v0, 77
        mfc0 $k0, $14
        addiu $k0, $k0, 4
        mtc0 $k0, $14
        eret
"""


def test_a_machine_has_devices_a_handler_and_scripted_numbers(asm, write):
    machine = asm.load(write("game.asm", GAME), random=[2, 5], check=True, timeout=0.1)
    first = machine.call("roll")
    machine.write(0xFFFF0004, b"w")
    assert (machine.call("trap").value, machine.call("keypad").value) == (77, ord("w"))
    machine.write("score", bytes([10]))
    with pytest.raises(AssertionError, match=r"stuck\(\) did not return\ngame.asm:\d+"):
        machine.call("stuck")
    second = machine.call("roll")
    assert (first.value, second.value, second.instructions) == (2, 15, 7)
    with pytest.raises(AssertionError, match="has no answer left"):
        machine.call("roll")


def test_a_dialogue_types_at_the_keyboard_and_at_a_syscall(asm, write):
    game = asm.play(write("game.asm", GAME))
    game.send("abc")
    game.expect("ABC")
    with pytest.raises(AssertionError, match="is waiting for input"):
        game.expect("more")
    game.send("7")
    assert (game.finish().status, game.transcript) == (7, "abc\nABC7\n")


def test_a_run_has_files(asm, write, tmp_path):
    result = asm.run(write("copy.asm", COPY + DEVICE), files={"in.bin": b"\0\xff"})
    assert result.files == {"in.bin": b"\0\xff", "out.bin": b"\0\xff"}
    assert (result.instructions, result.calls) == (25, ["open", "open"])
    assert not (tmp_path / "out.bin").exists()


WAITS = {
    "sleeping": "li $a0, 1\nli $v0, 32\nsyscall\n",
    "spinning": "",
    "reading the clock": "li $v0, 30\nsyscall\nsw $a0, 4($gp)\n",
}


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_a_limit_stops_a_game_at_the_same_picture_every_time(asm, write, wait):
    frame = "lw $t0, 0xffff0000\naddi $s0, $s0, 1\nsw $s0, ($gp)\n"
    path = write("endless.asm", f"frame: {frame}{wait}j frame\n")
    runs = [asm.run(path, display="64x64/8@0x10008000", seed=1, timeout=0.1) for _ in range(3)]
    assert runs[0].reason == "time"
    assert runs[0].screen[0][0] > 10
    assert runs[0].screen == runs[1].screen == runs[2].screen


def test_a_game_without_devices_is_also_stopped_at_the_same_picture(asm, write):
    path = write("endless.asm", "frame: addi $s0, $s0, 1\nsw $s0, ($gp)\nj frame\n")
    first, second = (asm.run(path, display="64x64/8@0x10008000", timeout=0.1) for _ in range(2))
    assert (first.reason, first.screen[0][0] > 10) == ("time", True)
    assert first.screen == second.screen
