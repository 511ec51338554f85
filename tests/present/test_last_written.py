"""A register is shown as the step that last wrote it left it."""

import random

import pytest

from harness.debug.origins import to_origin
from harness.debug.session import DebugSession
from harness.present.presenter import Presenter
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline, Triggers
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder

ARM = """.data
minus: .asciz "-5"
cell: .word 0
.text
.global main
main: stp x29, x30, [sp, -16]!
mov x19, 0
mov x20, 0
fmov d8, 1.0
mov w19, -7
mov w20, -8
fmov s8, -3.0
fcvtzs s9, s8
mov w21, -9
mov w22, -1
ldr x22, =0xfffffff9
mov x0, -1
bl toupper
called: ldr x23, =20000
1: bl borrow
ldr x0, =minus
bl atoi
mov x0, -1
bl toupper
subs x23, x23, 1
b.ne 1b
far: add x1, x19, x20
fadd d0, d8, d8
mov x21, 0
ldr x1, =cell
store: str w19, [x1]
stored: ldp x29, x30, [sp], 16
ret
borrow: str x20, [sp, -16]!
mov x20, 3
ldr x20, [sp], 16
ret
"""
SAVES = """.global _start
_start: mov w19, -22
ldr x20, =0xffffffea
fmov s8, -3.0
fmov d9, 2.5
bl borrow
mov x8, 93
svc 0
borrow: stp x19, x20, [sp, -32]!
stp d8, d9, [sp, 16]
mov x19, 1
mov w20, 2
fmov d8, 1.0
saved: ldp d8, d9, [sp, 16]
ldp x19, x20, [sp], 32
ret
"""
MARS = """.data
three: .float -3.0
half: .double 0.5
.text
main: l.d $f12, half
double: l.s $f12, three
single: cvt.d.s $f12, $f12
cvt.w.d $f2, $f12
li $t0, 7
mtc1 $t0, $f4
li $t2, 0x3fc00000
mtc1 $t2, $f6
li $t1, 1
sll $t1, $t1, 22
l.s $f0, three
li $v0, 7
syscall
read: li $v0, 10
syscall
"""


@pytest.fixture(scope="module")
def executables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "arm.s").write_text(ARM)
    (folder / "saves.s").write_text(SAVES)
    (folder / "mars.asm").write_text(MARS)
    return {path.stem: builder.build(path) for path in folder.iterdir()}


def started(executable):
    timeline = Timeline(Setup(executable), Inputs(stdin=Stdin.PIPE))
    timeline.console.feed(b"2.5\n")
    return timeline


def run_to(timeline, label):
    timeline.run(triggers=Triggers([timeline.image.labels[label]]))


def shown(timeline):
    return {each.name: each.text for each in Presenter(timeline).registers()}


def test_the_width_is_that_of_the_write_however_long_ago_and_through_calls_that_save(executables):
    timeline = started(executables["arm"])
    expected = {"w19": "-7", "w20": "-8", "w21": "-9", "x22": "4294967289", "w0": "-1"}
    expected |= {"s8": "-3.0", "s9": "-3"}
    for label in ("called", "far"):
        run_to(timeline, label)
        assert shown(timeline).items() >= expected.items()
    end, generator = timeline.now, random.Random(23)
    assert end > 100 * SEGMENT
    for _ in range(10):
        timeline.go(generator.randrange(SEGMENT, end))
        values = shown(timeline)
        assert (values["w19"], values["w21"], values["s8"]) == ("-7", "-9", "-3.0")
        assert values.get("w20") == "-8" or values["x20"] == "3"


def test_a_float_register_holds_what_its_last_write_made_of_it(executables):
    timeline = started(executables["mars"])
    for label, text in (("double", "0.5"), ("single", "-3.0"), ("read", "-3.0")):
        run_to(timeline, label)
        assert shown(timeline)["$f12"] == text
        assert "$f13" not in shown(timeline)
    expected = {"$f0": "2.5", "$f2": "-3", "$f4": "7", "$f6": "1.5", "$t1": "4194304"}
    assert shown(timeline).items() >= expected.items()


def test_a_value_that_the_user_set_keeps_its_width_and_is_credited_to_no_step(executables):
    timeline = started(executables["arm"])
    session, cell = DebugSession(timeline), timeline.image.labels["cell"]
    run_to(timeline, "stored")
    edited = timeline.now
    session.set_register("x19", 2**32 - 2)
    session.write(cell + 1, b"\x01")
    timeline.step(backward=True)
    step = timeline.describe()
    assert (step.registers, step.writes[0].new) == ({}, b"\xf9\xff\xff\xff")
    for what in ("x19", range(cell, cell + 4)):
        timeline.now = edited
        timeline.step()
        assert shown(timeline)["w19"] == "-2"
        assert to_origin(session, what).startswith("You set this")
        assert timeline.now == edited
    assert to_origin(session, "x1") == ""
    session.restart()
    run_to(timeline, "stored")
    assert to_origin(session, range(cell, cell + 4)) == ""
    assert timeline.pc == timeline.image.labels["store"]


def test_a_saved_register_is_shown_as_its_caller_wrote_it(executables):
    timeline = started(executables["saves"])
    run_to(timeline, "saved")
    presenter, now = Presenter(timeline), timeline.now
    slots = presenter.stack.now(1)[0].slots
    assert {it.role: presenter.value(it.area.extent).text for it in slots} == {
        "saved x19 (w19)": "-22",
        "saved x20": "4294967274",
        "saved d8 (s8)": "-3.0",
        "saved d9": "2.5",
    }
    assert timeline.now == now


def test_a_terminator_is_typed_as_it_is_shown(executables):
    timeline = started(executables["arm"])
    presenter, end = Presenter(timeline), timeline.image.labels["minus"] + 2
    value = presenter.value(range(end, end + 1))
    assert (value.text, presenter.parse_cell(value.type, value.text)) == (r"'\0'", 0)
