"""32-bit ARM on the engine: conditions, Thumb, faults and the 32-bit system calls."""

import contextlib
import random
import re
import subprocess
from collections import Counter

import pytest

from harness.inferior.runner import Runner
from harness.replay.history import history
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import PROGRAMS, WAIT_LIMIT

HEADER = ".syntax unified\n.text\n.global _start\n"
EXIT = "mov r0, #0\nmov r7, #1\nsvc #0\n"
OPPOSITES = "eq ne cs cc mi pl vs vc hi ls ge lt gt le".split()
COMPARED = [f"r{number}" for number in range(6)]


def setup_of(path):
    return Setup(builder.build(builder.locate(path)))


def printed(timeline):
    return b"".join(each.text for each in timeline.console.pieces() if each.stream == 1)


def random_instruction(chance, condition):
    a, b = chance.sample(COMPARED, 2)
    forms = ("add{c} {a}, {a}, {b}", "sub{c} {a}, #{n}", "mov{c} {a}, #{n}", "eor{c} {a}, {b}")
    forms += ("lsl{c} {a}, {b}, #9", "cmp{c} {a}, {b}", "subs{c} {a}, {b}, #{n}", "mvn{c} {a}, {b}")
    forms += ("str{c} {a}, [r6]", "ldr{c} {a}, [r6]", "tst{c} {a}, {b}", "yield{c}")
    return chance.choice(forms).format(c=condition, a=a, b=b, n=chance.randrange(200))


def random_block(chance):
    first = chance.randrange(len(OPPOSITES))
    flips = [0] + [chance.randrange(2) for _ in range(chance.randrange(4))]
    opening = f"it{''.join('te'[each] for each in flips[1:])} {OPPOSITES[first]}"
    members = [random_instruction(chance, OPPOSITES[first ^ each]) for each in flips]
    return [opening, *members, random_instruction(chance, "")]


def stepped_by_qemu(source):
    """The registers and the flags before each instruction."""
    tool = "arm-linux-gnueabihf-"
    subprocess.run([f"{tool}as", "-march=armv7ve", source, "-o", "plain.o"], check=True)
    subprocess.run([f"{tool}ld", "plain.o", "-o", "plain"], check=True)
    usage = subprocess.run(["qemu-arm", "-h"], capture_output=True, text=True, check=False).stdout
    singly = "-one-insn-per-tb" if "-one-insn-per-tb" in usage else "-singlestep"
    command = ["qemu-arm", singly, "-d", "cpu,nochain", "./plain"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    states = re.findall(r"(R00=.*?R05=\w+).*?PSR=(\w)", log, re.DOTALL)
    return [[int(it, 16) for it in (*re.findall(r"=(\w+)", row), flags)] for row, flags in states]


@pytest.mark.parametrize("state", [".arm", ".thumb"])
def test_each_step_of_random_conditional_code_is_as_under_qemu(write, state):
    chance = random.Random(state)
    lines = [line for _ in range(60) for line in random_block(chance)]
    start = f"{HEADER}{state}\n.type _start, %function\n_start: ldr r6, =cell\n"
    clear = "".join(f"movs {name}, #0\n" for name in COMPARED)
    end = f"\n{EXIT}.data\ncell: .word 0\n"
    source = write("random.s", start + clear + "\n".join(lines) + end)
    timeline, met, skipped = Timeline(setup_of(source), Inputs()), {}, 0
    while not timeline.position.has_ended:
        registers, step = timeline.registers(), timeline.describe()
        met[timeline.now] = [*(registers[name] for name in COMPARED), registers["cpsr"] >> 28]
        if step.is_skipped:
            assert (step.registers, step.writes, step.reads) == ({}, [], [])
            skipped += 1
        timeline.step()
    assert [*met.values()][7:] == stepped_by_qemu(source)[7:]
    assert skipped > 40
    for moment in chance.sample(sorted(met), 30):
        timeline.go(moment)
        assert [timeline.register(name) for name in COMPARED] == met[moment][:-1]


@pytest.fixture(scope="module")
def mixed():
    return setup_of(PROGRAMS / "replay" / "mixed.s")


def test_time_is_the_same_on_every_cpu_and_in_both_directions(mixed):
    stepped, met = Timeline(mixed, Inputs()), {}
    while not stepped.position.has_ended:
        met[stepped.now] = (stepped.pc, stepped.registers())
        assert stepped.register("pc") == stepped.pc
        stepped.describe()
        stepped.step()
    assert stepped.now > 4 * history.SEGMENT
    assert printed(stepped) == b"39 \n 39.00\n\n"
    plain = Timeline(mixed, Inputs.repeating(stepped.record.journal()))
    plain.run_ahead()
    assert plain.position.reached == stepped.now
    assert plain.counts.by_address() == Counter(pc for pc, _ in met.values())
    for moment in random.Random(1).sample(sorted(met), 60):
        plain.go(moment)
        assert (plain.pc, plain.registers()) == met[moment]


def test_a_failed_instruction_neither_calls_nor_writes(mixed):
    timeline = Timeline(mixed, Inputs())
    labels = timeline.image.labels
    while timeline.pc != labels["odd"]:
        timeline.step()
    assert timeline.call_ahead() is None
    timeline.step()
    assert timeline.calls() == []
    assert timeline.image.place(timeline.writer("r1")[1]).line != 30  # the `movne`
    while timeline.pc != labels["store"]:
        timeline.step()
    assert [each.site for each in timeline.calls()] == [labels["odd"]]


def test_an_edit_inside_an_it_block_changes_what_runs(mixed):
    timeline = Timeline(mixed, Inputs())
    while timeline.pc != timeline.image.labels["store"]:
        timeline.step()
    assert timeline.describe().is_skipped
    timeline.edits.set_register("cpsr", 0)
    timeline.edits.set_register("r1", 9)
    assert [each.new for each in timeline.describe().writes] == [b"\x09\0\0\0"]
    timeline.run()
    assert timeline.ending.reason.name == "EXIT"


# Each runs with r4 one byte past a word of data.
FAULTS = [
    "ldm r4, {r0, r1}",
    "stmdb r4!, {r0, r1}",
    "strd r0, r1, [r4, #8]",
    "mov r5, #2; ldrd r0, r1, [r4, r5]",
    "mov r5, #3; ldrd r0, r1, [r4, r5]",
    "vldr s0, [r4, #-4]",
    "vstmia r4, {d0}",
    "vld1.32 {d0}, [r4:64]",
    "vld1.32 {d0}, [r4]; ldr r0, [r4]; ldrh r0, [r4]",
    "cmp r0, r0; ldmne r4, {r0, r1}",
    "ldrex r0, [r4]",
    "mov sp, r4; push {r0, r1}",
    "udf #1",
    "bkpt #0",
    "mov r1, #0; mov r0, #5; sdiv r0, r0, r1; udiv r0, r0, r1",
    "mov r0, #40; bx r0",
    "mov r0, #42; bx r0",
    "mov r0, #43; bx r0",
    "bx r4",
    "add r4, #1; bx r4",
    "adr r0, 1f + 2; bx r0; 1: nop; nop",
    "adr r0, 1f + 1; bx r0; .thumb; 1: cmp r0, r0; itt eq; moveq r1, #0; streq r0, [r1]",
    "adr r0, 1f + 1; bx r0; .thumb; 1: cmp r0, r0; ite ne; ldmne r4!, {r0}; ldrdeq r0, r1, [r4]",
]


@pytest.mark.parametrize("mistake", FAULTS)
def test_the_engine_alone_ends_where_a_process_does(write, mistake):
    body = mistake.replace("; ", "\n")
    data = ".data\n.balign 8\n.space 16\ncell: .space 32\n"
    setup = setup_of(write("a.s", f"{HEADER}_start: ldr r4, =cell + 1\n{body}\n{EXIT}{data}"))
    timeline = Timeline(setup, Inputs())
    timeline.run()
    with contextlib.closing(Runner(setup)) as runner:
        real, ours = runner.run(Inputs(), timeout=WAIT_LIMIT), timeline.ending
        assert ours.status == real.status
        if real.status:
            assert ours.machine.register("pc") == real.machine.register("pc")
        if real.status in (135, 139) and "ldrex" not in mistake:  # for which Unicorn gives none
            assert ours.machine.fault_address == real.machine.fault_address


def test_the_engine_alone_sees_scanf_store_a_misaligned_float(write):
    source = (
        '.data\nformat: .asciz "%f"\nreal: .float 0\n.text\n.global main\nmain: push {r4, lr}\n'
        "ldr r0, =format\nldr r1, =real\nbl scanf\npop {r4, pc}\n"
    )
    timeline = Timeline(setup_of(write("a.s", source)), Inputs())
    timeline.console.feed(b"1.5\n")
    timeline.run()
    assert timeline.ending.status == 135
    assert timeline.ending.machine.fault_address == timeline.image.labels["real"]
