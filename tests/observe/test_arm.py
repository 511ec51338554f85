"""32-bit ARM's floats, vectors and results, as a trace and a stack show them."""

import json

from harness.present.presenter import Presenter
from tests.observe.test_calls import followed, lines
from tests.support import asmlab

SOURCE = """.data
singles: .float 1.5, -2.25
words:  .word 1, 2, 3, -4
spare:  .skip 16
.text
.global main
main:   push {r4, lr}
        ldr r4, =singles
        vldm r4!, {s0-s1}       @ s0=1.5 s1=-2.25
        vld1.32 {q1}, [r4]      @ q1[0]=1 q1[1]=2 q1[2]=3 q1[3]=-4
        vmov.f64 d0, #4.0
        bl sqrt                 @ d0=2.0
        ldr r4, =spare
        vstr d0, [r4]           @ spare[0]=2.0
        sub sp, sp, #8
        vstr d0, [sp]
stop:   add sp, sp, #8
        mov r0, #7
        bl halve
        mov r2, r1
        mov lr, pc
        ldr pc, =abs
        pop {r4, pc}
halve:  push {r4, lr}
        mov r1, #2
        bl __aeabi_idivmod      @ r0=3 r1=1
        pop {r4, pc}
"""


def test_each_value_has_the_name_and_the_kind_that_its_line_gave_it(write):
    done = asmlab("trace", write("a.s", SOURCE), "--format", "json")
    steps = {each["line"]: each["changes"] for each in map(json.loads, done.stdout.splitlines())}
    for number, line in enumerate(SOURCE.splitlines(), 1):
        shown = {f"{each['what']}={each['new']}" for each in steps.get(number, ())}
        assert shown >= set(line.partition("@")[2].split()), line


def test_a_local_double_is_one_slot_and_both_results_of_a_call_are_shown(write):
    timeline, outline = followed(write("a.s", SOURCE))
    assert {"halve(7) = (3, 1)", "abs(3) = 3"} <= set(lines(outline))
    while timeline.pc != timeline.image.labels["stop"]:
        timeline.step()
    presenter = Presenter(timeline)
    local = presenter.stack.now(1)[0].slots[0].area
    assert [each.text for each in presenter.memory(local, range(1), presenter.context())] == ["2.0"]
