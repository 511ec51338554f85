"""The presenter, asked directly, and the agreement of the faces that draw on it."""

import random
import struct

import pytest

from harness.debug.gdb.views import Views
from harness.diagnostics import Refusal
from harness.observe.trace import Tracer
from harness.present.areas import label_area
from harness.present.presenter import Presenter
from harness.present.values import FLAGS, HEX, UNSIGNED, floating
from harness.replay.timeline import Stop, Timeline, Triggers
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.source_map import FLOAT, INTEGER, TEXT, Element
from harness.toolchain import builder
from harness.view.panels.registers import registers_message
from tests.support import EXIT, START

ARM = f""".data
hand: .byte 1, -2, 3
.balign 8
next: .quad hand + 2
third: .float 0.1
word: .asciz "né\\n"
{START}tally .req w19
mov tally, -7
mov w20, -8
mov x3, 3000000000 & 0xffff0000
ldr x1, =hand + 1
mov w2, 'a'
fmov s0, -3.0
fmov d1, 2.5
cmp w2, w2
bl keep
mov w3, 0
{EXIT}keep: stp x29, x30, [sp, -64]!
str x20, [sp, 16]
str s0, [sp, 24]
str q1, [sp, 32]
here: b.eq done
nop
done: ldp x29, x30, [sp], 64
ret
"""
MARS = """.data
half: .double 0.5
ones: .float 1.5, 2.25
line: .space 12
.text
main: l.d $f4, half
l.s $f0, ones
l.s $f1, ones+4
add.s $f2, $f0, $f1
li $t0, 0x7fffffff
li $t1, 0x7fffeff0
li $t2, 1
mult $t1, $t2
li $t3, 0x40000000
move $t4, $gp
li $t5, 0x00636261
sw $t5, line
li $a0, 12
li $v0, 9
syscall
addi $s0, $v0, 4
here: li $v0, 10
syscall
"""


@pytest.fixture(scope="module")
def executables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("presenter")
    for name, source in (("arm.s", ARM), ("mars.asm", MARS)):
        (folder / name).write_text(source)
    return {path.stem: builder.build(path) for path in folder.iterdir()}


def stopped(executable):
    timeline = Timeline(Setup(executable), Inputs(stdin=Stdin.PIPE))
    timeline.run(triggers=Triggers([timeline.image.labels["here"]]))
    return timeline


@pytest.fixture
def arm(executables):
    return stopped(executables["arm"])


@pytest.fixture
def mars(executables):
    return stopped(executables["mars"])


def registers(timeline):
    return {each.where: (each.name, each.text) for each in Presenter(timeline).registers()}


def elements(timeline, label, element=None, indexes=None):
    presenter = Presenter(timeline)
    area = label_area(timeline, presenter.names.variables.named(label))
    area = area._replace(type=element or area.type)
    return presenter.memory(area, indexes or range(area.length), presenter.context())


def texts(values):
    return [each.text for each in values]


def test_a_register_has_the_name_width_and_kind_that_the_code_gives_it(arm):
    shown = registers(arm)
    assert shown["x19"] == ("tally", "-7")
    assert shown["x1"] == ("x1", "hand+1")
    assert (shown["d0"], shown["d1"]) == (("s0", "-3.0"), ("d1", "2.5"))
    assert shown["sp"] == ("sp", hex(arm.register("sp")))
    assert (shown["x30"], shown["nzcv"]) == (("x30", "_start+36"), ("flags", "ZC"))
    assert "d2" not in shown


def test_a_negative_word_stays_negative_beside_a_line_that_saves_the_whole_register(arm):
    assert registers(arm)["x20"] == ("w20", "-8")


def test_a_large_number_stays_positive_beside_the_line_that_wrote_it(arm):
    arm.now = arm.position.start
    for _ in range(3):
        arm.step()
    assert registers(arm)["x3"] == ("x3", str(3000000000 & 0xFFFF0000))


def test_a_double_takes_a_pair_of_registers_and_two_singles_do_not(mars):
    shown = {register: text for register, (_, text) in registers(mars).items()}
    assert [shown[each] for each in ("$f0", "$f1", "$f2", "$f4")] == ["1.5", "2.25", "3.75", "0.5"]
    assert "$f5" not in shown


def test_a_word_is_an_address_only_if_it_points_at_the_programs_data(mars):
    shown = {register: text for register, (_, text) in registers(mars).items()}
    assert (shown["$s0"], shown["$t1"], shown["$t4"]) == ("heap#1+4", "$sp-12", "0x10008000")
    assert [shown[each] for each in ("$t0", "$t3", "lo")] == [
        str(each) for each in (0x7FFFFFFF, 0x40000000, 0x7FFFEFF0)
    ]


def test_changes_are_marked_against_earlier_values(arm, mars):
    def changed(timeline, before):
        return [it.where for it in Presenter(timeline).registers(before) if it.has_changed]

    assert changed(arm, None) == changed(arm, arm.registers()) == []
    assert changed(arm, {"x19": 2**64 - 7, "x2": ord("a")}) == ["x19"]
    assert changed(mars, {"$f5": 0}) == ["$f4"]
    assert Presenter(arm).flags({"nzcv": 0xC000_0000}) == [
        ("N", False, True),
        ("Z", True, False),
        ("C", True, True),
        ("V", False, False),
    ]
    assert Presenter(mars).flags() == []


def test_memory_is_shown_in_its_own_type_or_in_a_chosen_one(arm):
    assert [(it.name, it.text) for it in elements(arm, "hand")[1:]] == [
        ("hand[1]", "-2"),
        ("hand[2]", "3"),
    ]
    assert texts(elements(arm, "hand", Element(UNSIGNED, 1))) == ["1", "254", "3"]
    assert texts(elements(arm, "hand", Element(HEX, 1))) == ["01", "fe", "03"]
    assert [(it.name, it.pointer) for it in elements(arm, "next")] == [("next", "hand+2")]
    assert texts(elements(arm, "third")) == ["0.1"]


def test_a_character_is_whole_even_where_a_page_cuts_it(arm):
    assert texts(elements(arm, "word")) == ["'n'", "'é'", "'\\n'", "'\\0'"]
    assert [it.character for it in elements(arm, "word", indexes=range(2, 3))] == ["é"]


def test_a_heap_block_holds_words_until_it_holds_text(mars):
    (block,) = mars.heap()
    (area,) = Presenter(mars).structures.areas([block], [block])
    assert (area.name, area.type, area.length, area.place.line) == ("heap#1", (INTEGER, 4), 3, 20)
    mars.edits.write(block.address, b"hello")
    assert Presenter(mars).area_at(block.address).type == (TEXT, 1)


def test_a_frame_says_what_each_slot_holds(arm):
    frame, caller = Presenter(arm).stack.now(10)
    assert (frame.function, len(frame.extent), caller.function) == ("keep", 64, "_start")
    assert frame.returns_to.line == caller.place.line + 1
    slots = {each.offset: each for each in frame.slots}
    assert [each.offset for each in frame.slots if each.is_return_address] == ["sp+8"]
    values = {offset: Presenter(arm).value(it.area.extent) for offset, it in slots.items()}
    assert (values["sp+8"].text, slots["sp+16"].saved) == ("_start+36", "x20 (w20)")
    assert (values["sp+24"].text, slots["sp+24"].saved) == ("-3.0", None)
    assert values["sp+32"].type == (INTEGER, 16)


def test_only_a_branch_is_foretold(arm):
    presenter = Presenter(arm)
    assert presenter.verdict().value == "taken"
    arm.step()
    assert presenter.verdict() is None


def test_a_typed_register_takes_the_width_and_kind_in_which_it_is_shown(arm, mars):
    assert Presenter(arm).parse_register("x19", "-1") == {"x19": 0xFFFF_FFFF}
    assert Presenter(arm).parse_register("d0", "1") == {"d0": 0x3F80_0000}
    assert Presenter(arm).parse_register("x1", "hand + 2") == {"x1": arm.image.labels["hand"] + 2}
    assert Presenter(mars).parse_register("$f4", "1") == {"$f4": 0, "$f5": 0x3FF0_0000}
    with pytest.raises(Refusal, match="cannot be changed"):
        Presenter(mars).parse_register("$zero", "1")


def test_a_value_that_does_not_fit_is_refused_with_the_reason(arm):
    presenter = Presenter(arm)
    for element, text, reason in (
        (Element(INTEGER, 1), "256", "8 bits"),
        (Element(INTEGER, 4), "nonesuch", "Type a number, a character or an address"),
        (Element(FLOAT, 4), "1e40", "such as 2.5"),
        (Element(FLOAT, 2), "1", "such as 2.5"),
        (Element(TEXT, 1), "é", "takes 2 bytes"),
    ):
        with pytest.raises(Refusal, match=reason):
            presenter.parse_cell(element, text)


def test_a_value_is_typed_in_the_base_in_which_it_is_shown(arm):
    presenter = Presenter(arm)
    assert [presenter.parse_cell(Element(HEX, 1), it) for it in ("10", "0x10", "0b")] == [
        16,
        16,
        11,
    ]
    assert presenter.parse_cell(Element(INTEGER, 1), "10") == 10
    assert presenter.parse_register("d0", "3f800000", is_hex=True) == {"d0": 0x3F80_0000}


def test_whatever_is_shown_can_be_typed_back(arm, mars):
    generator = random.Random(21)
    kinds = {INTEGER: (1, 2, 4, 8, 16), UNSIGNED: (1,), HEX: (1, 4), FLOAT: (4, 8), TEXT: (1,)}
    for timeline, label in ((arm, "hand"), (mars, "line")):
        presenter = Presenter(timeline)
        area, around = (
            label_area(timeline, presenter.names.variables.named(label)),
            presenter.context(),
        )
        places = [0, area.extent.start, timeline.pc, around.stack_pointer]
        places += [each.address for each in timeline.heap()]
        for element in (Element(kind, width) for kind, widths in kinds.items() for width in widths):
            numbers = [generator.getrandbits(128) for _ in range(100)] + list(range(256))
            numbers += [each + generator.randint(-8, 8) for each in places * 10]
            for number in numbers:
                held = (number % 256**element.width).to_bytes(element.width, "little")
                shown = presenter.element(area._replace(type=element), 0, held, around)
                forms = {
                    shown.text,
                    shown.literal,
                    shown.character if element.kind == TEXT else "nan",
                }
                for text in forms - {"nan"}:
                    assert presenter.parse_cell(element, text, held) == shown.bits, (element, text)
        for shown in presenter.registers():
            if shown.type.kind != FLAGS and shown.where not in timeline.target.convention.constant:
                for text, is_hex in ((shown.text, False), (hex(shown.bits), True)):
                    values = presenter.parse_register(shown.where, text, is_hex=is_hex)
                    assert values.items() <= timeline.registers().items(), shown


def test_a_float_is_short_and_still_the_same_float():
    generator = random.Random(13)
    assert floating(0x4048F5C3, 4) == 3.14
    for bits in (0x7F7FFFFF, 0x7F800000, *(generator.getrandbits(30) for _ in range(500))):
        assert struct.pack("<f", floating(bits, 4)) == bits.to_bytes(4, "little")


def test_gdb_the_page_and_the_trace_show_the_same_values(arm, mars):
    for timeline, last_written in ((arm, ("x1", "x19", "x20", "d0")), (mars, ("$t4", "$f2", "lo"))):
        end, in_gdb = timeline.now, Views(timeline).screen(Stop.ARRIVED).registers
        rows = registers_message(Presenter(timeline), None)["registers"]
        on_page = {it["id"]: (it["name"], it["pointer"] or it["signed"]) for it in rows}
        timeline.now = timeline.position.start
        steps = Tracer(timeline, (), None).steps(lambda: False, end)
        changes = (change for _, _, changes, _, _ in steps for change in changes)
        traced = {new.where: (new.name, new.text) for _, new in changes}
        for register in last_written:
            assert on_page[register] == traced[register]
            assert traced[register][1] in [each.value for each in in_gdb]
