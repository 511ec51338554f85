"""Kernel mode. Each .out file in tests/programs/kernel was recorded from MARS 4.5."""

import random

import pytest

from harness.analysis.program import analyse
from harness.check.findings import check
from harness.explain import explain
from harness.memory.check import MemoryCheck
from harness.replay.kernel.state import OUTPUT
from harness.replay.timeline import Timeline, Triggers
from harness.run.inputs import Inputs
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.setup import Setup
from harness.toolchain.builder import build
from harness.toolchain.executable import Options
from tests.mars.support import SHOW, STOP, lines, translated
from tests.support import PROGRAMS, asmlab, refusal

CASES = sorted((PROGRAMS / "kernel").glob("*.asm"))
HANDLER = ".ktext 0x80000180"
RESUME = "mfc0 $k0, $14 | addiu $k0, $k0, 4 | mtc0 $k0, $14 | eret"
SHOW_CODE = f"mfc0 $a0, $13 | srl $a0, $a0, 2 | {SHOW}"


def finished(path, typed=b"", target=None):
    timeline = Timeline(
        Setup(build(path, Options(target))), Inputs(earlier=RecordedInputs((typed, b"")))
    )
    timeline.run()
    return timeline


def printed(timeline):
    return b"".join(
        each.text for each in timeline.console.pieces() if each.stream == OUTPUT
    ).decode()


def findings(timeline):
    return [(each.code, each.place.line) for each in check(analyse(timeline.image))]


@pytest.fixture
def replay(write):
    return lambda source, **options: finished(write("main.asm", lines(source)), **options)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_program_prints_as_in_mars_and_draws_no_finding(path):
    timeline = finished(path, b"twelve\n\n12\n")
    assert (printed(timeline), timeline.ending.status) == (path.with_suffix(".out").read_text(), 0)
    assert findings(timeline) == []
    if path.stem != "kdata-as-plain-data":  # it stores past its last label
        assert MemoryCheck(timeline).advance() == []


def test_a_big_endian_program_has_a_handler_too():
    timeline = finished(PROGRAMS / "kernel/cause-of-each-fault.asm", target="mips")
    assert printed(timeline) == "4 5 9 12 13 survived\n"


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("li $v0, 99 | syscall", 8),
        ("li $v0, 20 | syscall", 8),
        ("li $v0, 9 | li $a0, -4 | syscall", 8),
        ("li $v0, 4 | li $a0, 16 | syscall", 4),
        ("tnei $zero, 1", 13),
        ("l.d $f0, 8", 4),
        ("sw $t0, 0x80000180", 5),
        ("li $t0, 0x40000000 | mulo $t0, $t0, $t0 | mtlo $k1", 9),
    ],
)
def test_a_fault_has_its_code_and_keeps_the_other_registers(replay, fault, code):
    source = f"li $k1, 3 | li $ra, 4 | mtlo $k1 | {fault} | mflo $a0 | addu $a0, $a0, $ra | "
    source += f"addu $a0, $a0, $k1 | {SHOW} | {STOP} | {HANDLER} | {SHOW_CODE} | {RESUME}"
    assert printed(replay(source)) == f"{code}10"


def test_any_moment_among_many_faults_is_the_same_from_either_side(replay):
    source = "li $s0, 300 | loop: lw $t0, 1 | li $t1, 40 | wait: addi $t1, $t1, -1 | bnez $t1, wait"
    source += f" | addi $s0, $s0, -1 | bnez $s0, loop | {STOP} | {HANDLER} | addi $s1, $s1, 1"
    timeline = replay(f"{source} | {RESUME}")
    handler = timeline.code.handler
    assert timeline.register("$s1") == timeline.counts.by_address()[handler] == 300
    timeline.go(0)
    entries = list(timeline.visit(Triggers(breakpoints={handler: None})))
    for index in random.Random(0).sample(range(300), 20):
        timeline.go(entries[index])
        assert (timeline.register("$s1"), timeline.register("status")) == (index, 0xFF13)
        assert timeline.to_last_write("status")
        assert (timeline.image.place(timeline.pc).line, timeline.register("status")) == (2, 0xFF11)


def test_kernel_blocks_may_come_in_any_order_and_outgrow_their_room(replay):
    helper = f".ktext 0x80000000 | helper: {'beqz $sp, helper | ' * 80}jr $ra"
    source = f"break | {STOP} | {HANDLER} | jal helper | {SHOW_CODE} | {helper}"
    timeline = replay(source)
    assert (printed(timeline), timeline.ending.status) == ("9", 0)
    assert findings(timeline) == [("falls-through", 9)]


def test_a_branch_can_leave_the_kernel_but_a_jump_cannot(replay, write):
    source = f"break | back: li $a0, 7 | {SHOW} | {STOP} | {HANDLER} | "
    assert printed(replay(source + "beqz $zero, back")) == "7"
    [error] = refusal(write("jump.asm", lines(source + "j back")))
    assert (error.code, error.place.line) == ("out-of-reach", 8)


@pytest.mark.parametrize(
    ("source", "code", "line"),
    [
        (".kdata | .word 1 | .text | nop | lw $t0, 4($zero)", "bad-address", 5),
        (".ktext | nop | .text | div $t0, $t0, $zero", "divide-by-zero", 4),
        (f"li $v0, 5 | syscall | {HANDLER} | eret", "end-of-input", 2),
        (".ktext | far: li $v0, 99 | syscall | .text | b far", "unknown-syscall", 3),
        (f"break | {HANDLER} | li $k0, 64 | mtc0 $k0, $14 | eret", "bad-jump", 5),
        (f"li $t0, 64 | jr $t0 | {HANDLER} | eret", "bad-jump", 2),
    ],
)
def test_what_no_handler_takes_is_a_crash_with_a_report(replay, source, code, line):
    timeline = replay(source)
    report = explain(timeline.image.executable, timeline.ending)[-1]
    assert (report.code, report.place.line) == (code, line)


def test_a_stop_in_a_handler_names_the_line_that_failed(run):
    result = run(f"nop | lw $t0, 1 | {HANDLER} | li $v0, 5 | syscall | eret")
    assert "main.asm:5: error: " in result.stderr
    assert "main.asm:2: note: it was in its handler" in result.stderr


def test_a_handler_at_another_address_draws_a_warning(replay):
    timeline = replay(f"{STOP} | .ktext 0x80000080 | eret")
    assert findings(timeline) == [("no-handler", 4)]


def test_check_knows_that_a_handler_may_set_a_register(replay):
    timeline = replay(f"break | move $a0, $t5 | {SHOW} | {STOP} | {HANDLER} | li $t5, 6 | {RESUME}")
    assert (printed(timeline), findings(timeline)) == ("6", [])


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("nop | lui $t0, 0xffff | lw $t1, 4($t0)", 2),
        (".eqv KEY 0xFFFF0004 | lw $t0, KEY", 2),
        (".data | keys: .word 0xffff0000 | .text | nop", 2),
        ("li $t0, -65536 | lw $t1, ($t0)", 1),
        ("li $t0, 0xffff0000 | and $t1, $t1, $t0", None),
        ("andi $t0, $t0, 0xffff0000", None),
        ("li $t0, -40000 | li $t1, 0xffffffff", None),
    ],
)
def test_only_a_devices_address_needs_the_replay(source, line):
    cause = translated(source).replay_cause
    assert (cause and cause.line) == line


@pytest.mark.parametrize("command", [["build"], ["debug", "--live"]])
def test_a_command_that_needs_a_real_process_says_why_there_is_none(command):
    done = asmlab(*command, PROGRAMS / "kernel/ktext-handler.asm")
    assert done.returncode == 125
    assert "ktext-handler.asm:10: error: " in done.stderr
    assert "[needs-replay]" in done.stderr
