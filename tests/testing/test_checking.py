import json
import subprocess
import sys

import pytest

from harness.memory import recorded
from harness.testing.checking import CannotCheckError
from tests.support import EXIT, START, asmlab

FILL = {
    "aarch64": """
        .data
deck:   .space 4
pile:   .word 7
        .text
        .global _start
_start: mov x0, #5
        bl fill
        mov x0, #0
        mov x8, #93
        svc #0
fill:   ldr x1, =deck
1:      strb w0, [x1], #1
        subs x0, x0, #1
        b.ne 1b
        ret
""",
    "mips": """
        .data
deck:   .space 4
pile:   .word 7
        .text
main:   li $a0, 5
        jal fill
        li $v0, 10
        syscall
fill:   la $t0, deck
again:  sb $a0, ($t0)
        addi $t0, $t0, 1
        addi $a0, $a0, -1
        bnez $a0, again
        jr $ra
""",
}

ROLL = """
        .data
seen:   .space 8
next:   .word 0
        .text
main:   li $a0, 0
        li $a1, 9
        li $v0, 42
        syscall
        la $t0, seen
        add $t0, $t0, $a0
        sb $a1, ($t0)
        li $v0, 1
        syscall
        li $v0, 10
        syscall
"""


@pytest.fixture(params=FILL)
def fill(request, tmp_path):
    path = tmp_path / "fill.s"
    path.write_text(FILL[request.param])
    return path


def test_a_run_fails_only_when_it_is_checked(asm, fill):
    assert asm.run(fill).status == 0
    for _ in range(2):  # the second reuses the process
        with pytest.raises(AssertionError, match=r"(?s)misused memory.*`deck\+4`.*out-of-bounds"):
            asm.run(fill, check=True)


def test_the_call_that_overruns_fails_and_those_around_it_pass(asm, fill):
    machine = asm.load(fill, check=True)
    machine.call("fill", 4)
    machine.call("fill", 2)
    with pytest.raises(AssertionError, match=r"(?s)fill\(5\) misused memory.*`deck\+4`"):
        machine.call("fill", 5)
    machine.call("fill", 3)
    assert machine.read("deck", 4) == bytes([3, 2, 1, 2])


@pytest.mark.parametrize("game", ["game25", "twentyone"])
def test_the_games_pass(asm, game):
    assert asm.run(game, stdin="0\n" * 9, seed=3, check=True).status == 0


def test_simulate_finds_the_first_seed_with_an_error(asm, tmp_path):
    path = tmp_path / "roll.s"
    path.write_text(ROLL)
    first = next(seed for seed in range(1, 99) if asm.run(path, seed=seed).stdout == "8")
    command = [sys.executable, "-m", "harness", "simulate", path, "--games", "99", "--check"]
    done = subprocess.run(
        [*command, "--format", "json"], capture_output=True, text=True, check=False
    )
    failure = json.loads(done.stdout)["first_failure"]
    assert (done.returncode, failure["seed"], failure["status"]) == (1, first, 1)
    assert failure["replay"].endswith(f"--seed {first} --check")
    assert "[out-of-bounds]" in done.stderr


SPIN = "main: li $a0, 100000\nspin: addi $a0, $a0, -1\nbnez $a0, spin\njr $ra\n"


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(recorded, "MAX_INSTRUCTIONS", 50_000)


def test_a_run_past_the_limit_does_not_pass(asm, write, short_limit):
    with pytest.raises(CannotCheckError, match=r"past the 50,000 instr.*\[check-incomplete\]"):
        asm.run(write("spin.asm", SPIN), check=True)


def test_each_call_has_the_limit_to_itself_and_none_passes_after_one_that_is_over(
    asm, write, short_limit
):
    machine = asm.load(write("spin.asm", SPIN), check=True)
    for _ in range(4):
        machine.call("spin", 10_000)
    for turns in (30_000, 1):
        with pytest.raises(CannotCheckError, match="past the 50,000 instructions"):
            machine.call("spin", turns)


def test_a_run_that_outgrows_its_journal_does_not_pass(asm, write):
    read = "mov x0, #-100\nldr x1, =name\nmov x2, #0\nmov x8, #56\nsvc #0\nmov x19, x0\n"
    read += "mov x0, x19\nldr x1, =block\nmov x2, #0x100000\nmov x8, #63\nsvc #0\n" * 17
    zeros = write("zeros", "\0" * (17 << 20)).absolute()
    data = f'.data\nname: .asciz "{zeros}"\n.bss\nblock: .skip 0x100000\n'
    path = write("big.s", f"{START}{read}mov x0, #0\n{EXIT}{data}")
    with pytest.raises(CannotCheckError, match="the journal has no room"):
        asm.run(path, check=True)
    for words in (["run"], ["simulate", "--games", "1"]):
        done = asmlab(*words, path, "--check")
        assert (done.returncode, "the journal has no room" in done.stderr) == (125, True)
    assert "The first game that could not be checked has seed 1" in done.stderr


def test_a_load_from_just_outside_a_passed_buffer_fails_but_libc_may_read_ahead(asm, write):
    source = ".global at\nat: ldr r0, [r0, r1, lsl #2]\nbx lr\nlength: b strlen\n"
    machine = asm.load(write("lab.s", source), check=True)
    assert (machine.call("at", [5, 6], 1).value, machine.call("length", "abc").value) == (6, 3)
    for index in (2, -1):
        with pytest.raises(AssertionError, match=f"offset {4 * index} of argument 1, which has 8"):
            machine.call("at", [5, 6], index)
    assert machine.call("at", [5, 6], 0).value == 5
