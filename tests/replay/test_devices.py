"""MARS's keyboard and displays, and running a program on the replay engine."""

import json
import termios
import time

import pytest

from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import PROGRAMS, asmlab, on_terminal, status_at_end

DEVICES = PROGRAMS / "devices"
EXIT = "li $v0, 10 | syscall"
PRINT = "li $v0, 1 | syscall"
WAIT_FOR_KEY = "lui $s0, 0xffff | wait: lw $t0, 0($s0) | beqz $t0, wait | lw $a0, 4($s0)"
# Its address is worked out, so that no line gives it away.
HIDDEN_KEY = WAIT_FOR_KEY.replace("lui $s0, 0xffff", "li $s0, -1 | sll $s0, $s0, 16")
# It counts its polls, and so shows exactly when each of two keys came.
COUNT_POLLS = (
    "lui $s0, 0xffff | li $s1, 2 | wait: addiu $a0, $a0, 1 | lw $t0, 0($s0) | beqz $t0, wait"
    f" | lw $t1, 4($s0) | {PRINT} | addiu $s1, $s1, -1 | bnez $s1, wait | {EXIT}"
)
ECHO_HANDLER = (
    ".ktext 0x80000180 | lui $k0, 0xffff | lw $k1, 4($k0) | sw $k1, 12($k0)"
    " | addiu $s1, $s1, 1 | sw $s1, count | eret"
)
# It prints the keypad whenever that changes, until B is down, and shows one pixel for each change.
KEYPAD = (
    "frame: lw $a0, 0xffff0004 | beq $a0, $s0, same | move $s0, $a0"
    f" | {PRINT} | li $t0, 1 | sb $t0, 0xffff0008($s1) | addiu $s1, $s1, 1"
    f" | same: sw $zero, 0xffff0000 | bne $s0, 16, frame | {EXIT}"
)


@pytest.fixture
def program(write):
    return lambda text: write("main.asm", text.replace(" | ", "\n") + "\n")


def timeline_of(path, display=None):
    return Timeline(Setup(builder.build(path).with_display(display)), Inputs(stdin=Stdin.PIPE))


def printed(timeline):
    return b"".join(each.text for each in timeline.console.pieces())


@pytest.mark.parametrize(
    ("name", "keys", "expected"),  # as MARS 4.5 printed it
    [
        ("display_interrupts", "", "sent by interrupts\n"),
        ("game_loop", "ddwdsasssq", "2,3\n"),
        ("key_interrupts", "4719q", "21 0 0x00000100\n"),
        ("upper_case", "Hello, mips 4!\nq", "HELLO, MIPS 4!\n"),
    ],
)
def test_keys_and_the_text_display_work_as_in_mars(asm, name, keys, expected):
    result = asm.run(DEVICES / f"{name}.asm", keys=keys, check=True)
    assert (result.stdout, result.stderr, result.status) == (expected, "", 0)


@pytest.mark.parametrize(
    "idle",
    ["", "li $a0, 1 | li $v0, 32 | syscall | ", "nop | nop | nop | nop | "],
    ids=["spinning", "sleeping", "in step with the segments"],
)
def test_keys_interrupt_any_idle_loop(asm, program, idle):
    text = (
        ".data | count: .word 0 | .text | li $s2, 3 | li $t0, 2 | sw $t0, 0xffff0000"
        f" | idle: {idle}lw $t0, count | bne $t0, $s2, idle | {EXIT} | {ECHO_HANDLER}"
    )
    result = asm.run(program(text), keys="abc")
    assert (result.stdout, result.status) == ("abc", 0)


def test_keys_and_lines_share_a_pipe_in_order(asm, program):
    read = "li $a0, 1 | li $v0, 32 | syscall | li $v0, 5 | syscall | move $a0, $v0"
    text = f"{read} | {PRINT} | {WAIT_FOR_KEY} | sw $a0, 12($s0) | {read} | {PRINT} | {EXIT}"
    assert asm.run(program(text), stdin="12\nx34\n").stdout == "12x34"
    assert asm.run(program(text), stdin="12\n34\n", keys="y").stdout == "12y34"


def test_the_keypad_holds_each_key_for_a_frame(asm, program):
    result = asm.run(program(KEYPAD), keys="dd\x1b[Ab", display="led")
    assert result.stdout == "80801016"
    assert result.screen[0][6:8] == [0xFF0000, 0x404040]


def test_the_led_display_shows_the_last_repaint(asm, program):
    text = "li $t0, 4 | sb $t0, 0xffff0008 | sw $t0, 0xffff0000 | sb $t0, 0xffff0009"
    result = asm.run(program(f"{text} | lbu $a0, 0xffff0008 | {PRINT}"), display="led")
    assert (result.screen[0][:2], result.stdout) == ([0x00FF00, 0x404040], "0")


def test_a_wait_for_a_key_ends_at_the_time_limit(asm, program):
    result = asm.run(program(WAIT_FOR_KEY), timeout=0.2)
    assert (result.reason, result.status) == ("time", 124)
    assert "main.asm:" in result.stderr


def test_sleeps_count_towards_the_time_limit(asm, program):
    path = program("lw $t0, 0xffff0000 | li $a0, 100000 | li $v0, 32 | syscall")
    assert asm.run(path, timeout=0.2).reason == "time"
    assert asm.run(path, sleep=False).status == 0


def test_a_crash_is_reported_after_its_keys(program):
    done = asmlab("run", program(f"{WAIT_FOR_KEY} | lw $t0, 0($a0)"), stdin="@")
    assert done.returncode == 139
    assert "main.asm:5: error" in done.stderr
    assert "0x40" in done.stderr


def test_a_run_goes_on_when_it_turns_out_to_use_a_device(asm, program):
    path = program(f"li $a0, 7 | {PRINT} | {HIDDEN_KEY} | {PRINT} | {EXIT}")
    assert not builder.build(path).needs_replay
    assert asm.run(path, keys="A").stdout == "765"
    for options, keys in (((), "A"), (("--again",), "")):
        done = asmlab("run", path, *options, stdin=keys)
        assert (done.stdout, done.stderr, done.returncode) == ("765", "", 0)


WRITE_FILE = (
    '.data | name: .asciiz "out.txt" | .text | lw $t0, 0xffff0000 | la $a0, name | li $a1, {}'
    " | li $v0, 13 | syscall | move $a0, $v0 | li $v0, 1 | syscall"
    " | la $a1, name | li $a2, 3 | li $v0, 15 | syscall"
)


def test_files_are_written(asm, program, tmp_path):
    asm.run(program(WRITE_FILE.format(1)))
    assert (tmp_path / "out.txt").read_text() == "out"


@pytest.mark.parametrize(("flags", "opened"), [(0, b"-1"), (1, b"3")])
def test_a_confined_run_reaches_no_file(program, write, flags, opened):
    kept = write("out.txt", "kept")
    timeline = Timeline(
        Setup(builder.build(program(WRITE_FILE.format(flags))), confinement=object()), Inputs()
    )
    timeline.run()
    timeline.record.commit_files()
    assert (printed(timeline), kept.read_text()) == (opened, "kept")


def test_a_terminal_gives_keys_at_once_and_the_run_repeats_exactly(program):
    path = program(f"li $a0, 7 | {PRINT} | {COUNT_POLLS}")
    with on_terminal("run", path) as child:
        child.expect("7")
        child.waitnoecho()
        child.send("ab")
        assert status_at_end(child) == 0
    assert asmlab("run", path, "--again").stdout == f"7{child.before}"


def test_the_terminal_is_restored_after_ctrl_c(program):
    with on_terminal("run", program(WAIT_FOR_KEY)) as child:
        child.waitnoecho()
        child.sendintr()
        child.expect(r"main.asm:\d")
        assert termios.tcgetattr(child.child_fd)[3] & termios.ECHO
        assert status_at_end(child) == 130


def test_trace_and_profile_take_keys():
    path = DEVICES / "upper_case.asm"
    done = asmlab("profile", path, "--format", "json", stdin="hiq")
    assert done.stderr == "HI"
    assert {it["line"]: it["count"] for it in json.loads(done.stdout)["lines"]}[7] == 3
    done = asmlab("trace", path, "--again", "--watch", "$s1", "--format", "json")
    assert len(done.stdout.splitlines()) == 5


def test_a_pressed_key_is_seen_at_once_and_rewinds(program):
    timeline = timeline_of(program(COUNT_POLLS))
    for key in "ab":
        for _ in range(32):
            timeline.step()
        pressed_at = timeline.now
        timeline.edits.press(key)
        timeline.edits.release(key)
    timeline.run()
    first, end, journal = printed(timeline), timeline.now, timeline.record.journal()
    assert first.startswith(b"11")
    timeline.go(timeline.position.start)
    timeline.run()
    assert (printed(timeline), timeline.now) == (first, end)
    again = Timeline(timeline.ending.recording().setup, Inputs.repeating(journal))
    again.run()
    assert (printed(again), again.now) == (first, end)
    timeline.go(pressed_at - 1)
    timeline.edits.press("z")
    timeline.run()
    assert timeline.register("$t1") == ord("z")


def test_a_key_of_the_keypad_is_down_until_it_is_released(program):
    timeline = timeline_of(program(KEYPAD), "led")
    for strike, key in ((timeline.edits.press, "ArrowLeft"), (timeline.edits.release, "ArrowLeft")):
        strike(key)
        timeline.go(timeline.now + 2000)
    timeline.edits.press("b")
    timeline.run()
    assert printed(timeline) == b"4016"


def test_a_wait_on_the_clock_counts_as_sleep(program):
    clock = "li $v0, 30 | syscall"
    wait = f"wait: {clock} | subu $t0, $a0, $s0 | bltz $t0, wait"
    text = f"lw $t0, 0xffff0000 | {clock} | addiu $s0, $a0, 5000 | {wait}"
    timeline, began = timeline_of(program(text)), time.monotonic()
    timeline.run()
    assert timeline.console.slept + time.monotonic() - began > 4.9
    assert len(timeline.record.journal().answers) < 2000
