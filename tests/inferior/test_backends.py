"""One suite for the Inferior. Each test runs on a process and on the engine."""

import contextlib

import pytest

from harness.explain import explain
from harness.inferior import backends
from harness.inferior.backends import Backend
from harness.inferior.runner import Runner
from harness.run.inputs import Inputs
from harness.run.outcome import Pause, Reason
from harness.run.script import Script
from harness.run.setup import Breakpoint, Setup
from harness.toolchain import builder
from harness.toolchain.elf.image import load_image
from tests.games import models
from tests.support import EXIT, START
from tests.testing.test_assignment_tools import COPY

ARM_ADDER = """
_start: mov r0, #0
        sub r1, sp, #16
        mov r2, #1
        mov r7, #3
        svc #0
        ldrb r0, [r1]
        sub r0, r0, #'0'
site:   bl plus
        mov r7, #1
        svc #0
        .type plus, %function
plus:   ldr r1, =total
        ldr r2, [r1]
        add r0, r0, r2
        str r0, [r1]
back:   bx lr
        .data
total:  .word 10
"""
# Each adds a digit of input to `total` by a call at `site`, and exits with the sum.
ADDERS = {
    "a.s": f"""{START}
        mov x0, #0
        sub x1, sp, #16
        mov x2, #1
        mov x8, #63
        svc #0
        ldrb w0, [x1]
        sub w0, w0, #'0'
site:   bl plus
        {EXIT}
plus:   ldr x1, =total
        ldr w2, [x1]
        add w0, w0, w2
        str w0, [x1]
back:   ret
        .data
total:  .word 10
""",
    "arm.s": f".global _start{ARM_ADDER}",
    "thumb.s": f".syntax unified\n.global _start\n.thumb_func{ARM_ADDER}",
    "a.asm": """
        .data
total:  .word 10
        .text
main:   li $v0, 5
        syscall
        move $a0, $v0
site:   jal plus
        li $v0, 17
        syscall
plus:   lw $t0, total
        add $a0, $a0, $t0
        sw $a0, total
        move $v0, $a0
back:   jr $ra
""",
}
GETRANDOM = f"""{START}
        bl draw
        {EXIT}
draw:   sub x0, sp, #16
        mov x1, #1
        mov x2, #0
        mov x8, #278
        svc #0
        tbnz x0, #63, 1f
        ldrb w0, [sp, #-16]
1:      ret
crash:  ldr x0, [x0]
"""
WITH_LIBC = r"""
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    int *number = malloc(sizeof *number);
    printf("%s? ", words[1]);
    scanf("%d", number);
    FILE *file = fopen("out", "w");
    fprintf(file, "%d", *number + 1);
    return count;
}
"""


@pytest.fixture(params=Backend, ids=lambda it: it.name.lower(), autouse=True)
def backend(request, monkeypatch):
    """The engine is chosen as it is on a host that has no Linux processes."""
    monkeypatch.setattr(backends, "usual_backend", lambda _: request.param)
    return request.param


@pytest.fixture(params=ADDERS)
def adder(request, write):
    return write(request.param, ADDERS[request.param])


def running(path, **options):
    return contextlib.closing(Runner(Setup(builder.build(path), **options)))


def test_it_starts_paused_on_the_chosen_backend(adder, backend):
    with contextlib.closing(backends.start(Setup(builder.build(adder)), Inputs(1, b"2\n"))) as it:
        total = it.image.address_of("total")
        assert type(it).__name__ == f"{backend.name.title()}Inferior"
        assert (it.read(total, 1), it.read(0, 1)) == (b"\x0a", b"")
        it.write(total, b"\x14")
        outcome = it.advance(10)
        assert (outcome.reason, outcome.status, it.read(total, 1)) == (Reason.EXIT, 22, b"\x16")


def test_a_crash_before_any_line_is_explained(write):
    path = write("a.s", f".global _start\n.data\n_start: {EXIT}")
    with running(path) as runner:
        outcome = runner.run(Inputs(), 10)
        report = explain(builder.build(path), outcome)
    assert (outcome.reason, report[0].code) == (Reason.CRASH, "code-in-data")


def test_a_restart_forgets_the_last_run(adder):
    runs = [
        Inputs(1, b"1\n"),
        Inputs(2, b"2\n", settings=(("total", b"\x28"),)),
        Inputs(3, b"3\n"),
        Inputs(4, lambda _: b"4\n"),
    ]
    with running(adder) as runner:
        assert [runner.run(each, 10).status for each in runs] == [11, 42, 13, 14]


def test_it_pauses_for_input_and_at_breakpoints(adder):
    address, seen = load_image(builder.build(adder)).address_of, []

    def watch(inferior, pause):
        if pause is Pause.BREAKPOINT:
            seen.append((inferior.site, inferior.read(address("total"), 1)[0]))
        else:
            seen.append(pause)
        return False

    stops = (Breakpoint(address("site"), address("plus")), Breakpoint(address("back"), None))
    with running(adder, breakpoints=stops) as runner:
        assert runner.run(Inputs(1, lambda _: b"5\n"), 10, watch).status == 15
    calls = [(address("site"), 10), (address("back"), 15)]
    assert seen == [Pause.STARTED, Pause.WAITING, *calls, None]


def test_a_run_that_is_given_up_can_be_followed_by_another(adder):
    with running(adder) as runner:
        inputs = Inputs(1, lambda _: b"5\n")
        given_up = runner.run(inputs, 10, lambda _, pause: pause is Pause.WAITING)
        assert (given_up.reason, runner.run(inputs, 10).status) == (Reason.INTERRUPT, 15)


def test_a_function_is_called_and_its_cost_is_counted(asm, adder):
    machine = asm.load(adder)
    first, second = machine.call("plus", 1), machine.call("plus", 2)
    assert (first.value, second.value, second.instructions) == (11, 13, 5)


def test_a_seed_gives_the_same_game(asm):
    assert asm.run("game25", seed=7).stdout == models.game25(models.game25_deck(7))


def test_getrandom_is_scripted_even_after_a_crash(asm, write):
    path = write("a.s", GETRANDOM)
    assert asm.run(path, random=b"\x2a").status == 42
    machine = asm.load(path, random=[3, -4, 5])
    assert (machine.call("draw").value, machine.call("draw").value) == (3, -4)
    with pytest.raises(AssertionError, match="crashed"):
        machine.call("crash", 0)
    assert machine.call("draw").value == 5
    with pytest.raises(AssertionError, match="has no answer left"):
        machine.call("draw")


def test_a_run_has_files(asm, write, tmp_path):
    result = asm.run(write("copy.asm", COPY), files={"in.bin": b"\0\xff"})
    assert result.files == {"in.bin": b"\0\xff", "out.bin": b"\0\xff"}
    assert not (tmp_path / "out.bin").exists()


def test_a_program_with_the_c_library_has_arguments_input_and_files(asm, write):
    path = write("a.c", WITH_LIBC)
    result = asm.run(path, args=["age"], stdin="41", files={}, random=[])
    assert (result.stdout, result.status, result.files) == ("age? ", 2, {"out": b"42"})
    game = asm.play(path, args=["size"], files={})
    game.expect("size? ")
    game.send(1)
    assert game.finish().files == {"out": b"2"}


@pytest.mark.parametrize(
    ("line", "reason"), [("lw $t0, ($zero)", "crash"), ("j main", "time")], ids=["crash", "time"]
)
def test_a_failure_is_explained_at_its_line(asm, write, line, reason):
    result = asm.run(write("a.asm", f"# one\nmain: {line}\n"), timeout=0.1)
    assert (result.reason, result.diagnostics[0].place.line) == (reason, 2)


def test_a_computed_device_address_brings_devices_and_asks_nothing_twice(write):
    source = (
        "main: li $v0, 5\nsyscall\nmove $s0, $v0\nli $a1, 9\nli $v0, 42\nsyscall\n"
        "add $s0, $s0, $a0\nli $t0, -1\nsll $t0, $t0, 16\nlw $a0, 8($t0)\n"
        "add $a0, $a0, $s0\nli $v0, 17\nsyscall\n"
    )
    lines = [b"20\n"]
    with running(write("a.asm", source)) as runner:
        outcome = runner.run(Inputs(Script(iter([4])), lambda _: lines.pop()), 10)
    assert (outcome.reason, outcome.status) == (Reason.EXIT, 25)


def test_a_flood_of_output_ends_at_the_limit(asm, write):
    write_call = "mov x0, #1\nldr x1, =text\nmov x2, #65536\nmov x8, #64\nsvc #0\n"
    path = write("a.s", f"{START}{write_call}b _start\n.bss\ntext: .space 65536\n")
    assert asm.run(path).reason == "output"


def test_what_was_printed_before_a_crash_is_not_lost(write):
    with running(write("a.asm", "li $a0, 7\nli $v0, 1\nsyscall\nlw $t0, 0($zero)\n")) as runner:
        outcome = runner.run(Inputs(), 60)
        assert (outcome.reason, runner.inferior.streams.stdout) == (Reason.CRASH, b"7")
