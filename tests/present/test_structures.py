"""Locals, structures on the heap, damage, and the causes of values."""

from pathlib import Path

import pytest

from harness.debug.session import DebugSession
from harness.debug.why import to_cause
from harness.diagnostics import Refusal
from harness.present.presenter import Presenter
from harness.replay.timeline import Timeline, Triggers
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.source_map import FLOAT, INTEGER, TEXT
from harness.toolchain import builder
from tests.support import EXIT, START

PROGRAMS = Path(__file__).with_name("programs")


class Stopped:
    def __init__(self, path, label):
        self.path = path
        self.timeline = Timeline(Setup(builder.build(path.resolve())), Inputs(stdin=Stdin.PIPE))
        self.presenter = Presenter(self.timeline)
        self.run_to(label)

    def run_to(self, label):
        self.timeline.run(triggers=Triggers([self.timeline.image.labels[label]]))

    def line(self, comment):
        lines = enumerate(self.path.read_text().splitlines(), 1)
        return next(number for number, line in lines if line.endswith(comment))

    def texts(self, area):
        values = self.presenter.memory(area, range(area.length), self.presenter.context())
        return [each.text for each in values]

    def blocks(self):
        heap = self.timeline.heap()
        return {each.name: each for each in self.presenter.structures.areas(heap, heap)}

    def fields(self, block):
        return {it.name: self.texts(it)[0] for it in self.blocks()[block].fields}

    def frame(self):
        return self.presenter.stack.now(1)[0]

    def shapes(self):
        return [(it.role, *it.area.type, it.area.length) for it in self.frame().slots]

    def causes(self, what):
        """The sentences on a value, and on the first source of each in turn."""
        session, sentences = DebugSession(self.timeline), []
        while what:
            _, sentence, sources = to_cause(session, self.presenter, what)
            sentences.append(sentence)
            what = sources and sources[0].where
        return sentences


def test_locals_have_the_programs_names_and_the_types_with_which_they_are_used():
    at = Stopped(PROGRAMS / "list.s", "built")
    assert at.shapes()[2:] == [
        ("i_s", INTEGER, 4, 1),
        ("", INTEGER, 4, 1),
        ("mean_s", FLOAT, 8, 1),
        ("squares_s", INTEGER, 4, 8),
        ("name_s", TEXT, 1, 16),
    ]
    assert at.texts(at.frame().slots[5].area)[:3] == ["0", "-1", "-4"]


def test_a_large_frame_is_an_array_and_what_lies_above_it():
    at = Stopped(PROGRAMS / "tree.asm", "built")
    assert at.shapes() == [("", INTEGER, 4, 300), ("TOTAL", INTEGER, 4, 1), ("", INTEGER, 4, 1)]


def test_an_array_is_known_by_a_callees_loop_and_a_swap_makes_none(write):
    source = f"""{START}sub sp, sp, 48
add x0, sp, 40
bl clear
add x0, sp, 32
bl clear
mov x0, sp
bl fill
here: {EXIT}
clear: str wzr, [x0]
ret
fill: mov x1, 16
1: strh w1, [x0], 2
subs x1, x1, 1
b.ne 1b
ret
"""
    shapes = Stopped(write("passed.s", source), "here").shapes()
    assert shapes == [("", INTEGER, 2, 16), *[("", INTEGER, 4, 1)] * 4]


def test_an_array_whose_length_the_run_decides_is_one_array(write):
    source = f""".data
n: .quad 48
{START}stp x29, x30, [sp, -16]!
mov x29, sp
ldr x1, =n
ldr x1, [x1]
sub sp, sp, x1
1: sub x1, x1, 4
str s0, [sp, x1]
cbnz x1, 1b
here: {EXIT}"""
    assert Stopped(write("grown.s", source), "here").shapes()[0] == ("", FLOAT, 4, 12)


def test_a_list_can_be_followed_through_named_fields():
    at = Stopped(PROGRAMS / "list.s", "built")
    assert at.fields("heap#3") == {
        "heap#3.VALUE": "-4",
        "heap#3.WEIGHT": "-4.0",
        "heap#3.NEXT": "heap#2",
    }
    pointer = at.presenter.value(at.blocks()["heap#3"].fields[2].extent)
    assert at.presenter.area_at(pointer.bits).name == "heap#2.VALUE"


def test_a_tree_has_fields_and_a_block_that_a_loop_walks_is_an_array():
    at = Stopped(PROGRAMS / "tree.asm", "built")
    assert at.fields("heap#3") == {"heap#3+0": "1", "heap#3+4": "0", "heap#3+8": "heap#4"}
    halves = at.blocks()["heap#1"]
    assert (halves.fields, at.texts(halves)) == ((), ["300"] * 10)


def test_blocks_keep_their_names_and_a_freed_one_is_marked():
    at = Stopped(PROGRAMS / "list.s", "again")
    first, *others = at.timeline.heap()
    assert [(it.name, it.is_freed) for it in others] == [(f"heap#{n}", False) for n in (2, 3, 4)]
    assert at.timeline.image.place(first.freed_at).line == at.line("frees")
    assert at.fields("heap#2")["heap#2.NEXT"] == "heap#1 (freed)"
    assert at.presenter.parse_register("x0", "heap#1+8 (freed)") == {"x0": first.address + 8}
    at.timeline.run(backward=True, triggers=Triggers([at.timeline.image.labels["built"]]))
    assert [it.is_freed for it in at.timeline.heap()] == [False] * 3


def test_an_overrun_damages_a_frame_even_after_its_saves_are_popped():
    at = Stopped(PROGRAMS / "list.s", "again")
    assert at.frame().damage == []
    for label in ("hurt", "lost"):
        at.run_to(label)
        assert at.frame().returns_to is None
        assert [(it.message, it.place.line) for it in at.frame().damage] == [
            ("its saved x29 was overwritten", at.line("overruns")),
            ("its return address was overwritten", at.line("overruns")),
        ]


def test_damage_is_found_far_into_a_run(write):
    delay = "again:  ldr x9, =100000\n2: subs x9, x9, 1\nb.ne 2b\n"
    source = (PROGRAMS / "list.s").read_text().replace("again:", delay)
    frames = Stopped(write("late.s", source), "hurt").presenter.stack.now(9)
    assert [(it.function, len(it.damage)) for it in frames] == [("smash", 2), ("main", 0)]


def test_a_function_can_damage_its_own_frame_and_so_can_the_user():
    at = Stopped(PROGRAMS / "tree.asm", "bottom")
    assert not any(each.damage for each in at.presenter.stack.now(400))
    at.timeline.edits.write(at.frame().extent.start, bytes(4))
    assert [it.message for it in at.frame().damage] == ["you changed its return address"]
    at.timeline.edits.undo()
    at.run_to("hurt")
    assert [it.place.line for it in at.frame().damage] == [at.line("overwrites")]


def test_every_frame_of_a_deep_recursion_can_be_reached():
    at = Stopped(PROGRAMS / "tree.asm", "bottom")
    stack = at.presenter.stack
    assert stack.frames.names() == ["down"] * 300 + ["main"]
    assert [each.function for each in stack.now(5, skip=299)] == ["down", "main"]
    assert stack.now(5, skip=301) == stack.now(5, skip=10**30) == []
    assert stack.area_at(at.timeline.register("$a1")).length == 300


def test_a_value_is_traced_back_a_step_at_a_time():
    at = Stopped(PROGRAMS / "list.s", "built")
    now, (_, weight, following) = at.timeline.now, at.blocks()["heap#3"].fields
    assert at.causes(following.extent) == [
        "`heap#3.NEXT` got the address `heap#2` here, stored from `x3`.",
        "`x3` got the address `heap#2` here, loaded from `head`.",
        "`head` got the address `heap#2` here, stored from `x0`.",
        "`x0` got the address `heap#2` from this call of `malloc`.",
    ]
    at.timeline.now = now
    sentences = at.causes(weight.extent)
    assert sentences[1] == "`s0` got the value -4.0 here, worked out from `w1` (-4)."
    assert sentences[-1] == "`i_s` got the value 0 here, from the line itself."


def test_a_value_that_no_step_wrote_has_no_cause():
    at = Stopped(PROGRAMS / "list.s", "built")
    with pytest.raises(Refusal, match="since the start"):
        at.causes(at.presenter.area_at(at.timeline.image.labels["grid"]).extent[:4])
