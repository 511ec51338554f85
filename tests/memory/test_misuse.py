"""The memory check, on programs with one mistake and on correct ones."""

import random
import re

import pytest

from harness.diagnostics import Refusal
from harness.memory import check as check_module
from harness.memory.check import MemoryCheck
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import (
    EXIT,
    PROGRAMS,
    START,
    a_share_of,
    asmlab,
    marked_lines,
    on_terminal,
    status_at_end,
)

FOLDER = PROGRAMS / "memory"
CORRECT = [
    each for each in (PROGRAMS / "correct").rglob("*") if each.suffix in (".s", ".S", ".asm", ".c")
]
BATCHES = 4
CARDS = f""".bss
deck: .skip 52
pile1: .skip 13
{START}ldr x1, =deck
mov x2, #65
1: strb w2, [x1], #1
subs x2, x2, #1
b.ne 1b
mov x0, #0
{EXIT}"""


def replay(path, **options):
    return Timeline(
        Setup(builder.build(builder.locate(path))), Inputs(stdin=Stdin.TERMINAL, **options)
    )


def found(path, stdin=b"", **options):
    timeline = replay(path, **options)
    for chunk in (stdin, *[b""] * 3):
        timeline.console.feed(chunk)
    check = MemoryCheck(timeline)
    return [each.diagnostic for each in check.advance(lambda: check.time > 20 * SEGMENT)]


def summary(path, stdin=b""):
    return [(each.place.line, each.severity, each.code) for each in found(path, stdin)]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("bug-*")), ids=lambda path: path.stem)
def test_a_mistake_is_first_reported_at_its_line(path):
    first = found(path, b"Margaret Johnson\n" if "name" in path.stem else b"8\n")[0]
    assert {first.place.line} == marked_lines(path)
    assert first.code == re.search(r"<-- here: (\S+)", path.read_text())[1]


def test_compiled_blocks_find_just_what_single_instructions_do(monkeypatch):
    def results():
        return [found(path, b"Margaret Johnson\n") for path in sorted(FOLDER.glob("bug-*"))]

    singly = results()
    monkeypatch.setattr(check_module, "WARM_UP", 0)
    assert results() == singly


@pytest.mark.parametrize("path", sorted(FOLDER.glob("clean-*")), ids=lambda path: path.stem)
def test_an_idiom_that_looks_like_a_mistake_draws_nothing(path):
    assert found(path, args=["a", "to", "seven"]) == []


@pytest.mark.parametrize("game", ["game25", "twentyone"])
def test_the_games_draw_nothing(game):
    assert [found(game, b"1\n0\n" * 20, seed=seed) for seed in range(3)] == [[]] * 3


@pytest.mark.parametrize("batch", range(BATCHES))
def test_correct_samples_draw_nothing(write, batch):
    results, samples = {}, a_share_of(sorted(CORRECT), 2)[batch::BATCHES]
    for path in samples:
        try:
            results[path.name] = found(path, b"1\n0\n" * 9)
        except Refusal:  # it is only a part of a program
            continue
    assert {name: result for name, result in results.items() if result} == {}
    assert len(results) > len(samples) / 2


def test_run_names_the_object_its_origin_and_what_was_hit(write):
    write("cards.s", CARDS)
    done = asmlab("run", "cards.s", "--check")
    assert done.returncode == 1
    assert [line for line in done.stderr.splitlines() if " | " not in line] == [
        "cards.s:9: error: this writes `deck+52`, but `deck` has 52 bytes; "
        "it overwrites `pile1[0]` [out-of-bounds]",
        "cards.s:7: note: x1 got the address of `deck` here",
    ]


def test_a_load_that_is_wider_than_its_variable_is_told_both_cures(write):
    [error] = found(write("p.s", f".data\nn: .word 7\n{START}ldr x1, =n\nldr x0, [x1]\n{EXIT}"))
    assert error.tip == "load only 4 bytes, or declare `n` with values of 8 bytes"


def test_a_misuse_has_its_moments_and_all_that_the_loop_hit(write):
    timeline = replay(write("cards.s", CARDS))
    (misuse,) = MemoryCheck(timeline).advance()
    pile = timeline.image.labels["pile1"]
    assert misuse.written == range(pile, pile + 13)
    assert [note.moment for note in misuse.diagnostic.notes] == [timeline.position.start]
    timeline.go(misuse.moment)
    assert timeline.register("x1") == pile


def test_a_waiver_holds_unless_waivers_are_refused(write):
    path = write("cards.s", CARDS.replace("#1\n", "#1 // asmlab: ignore out-of-bounds\n", 1))
    assert MemoryCheck(replay(path)).advance() == []
    assert len(MemoryCheck(replay(path), honour_waivers=False).advance()) == 1


def test_the_check_goes_on_when_the_run_has_grown():
    timeline = replay(FOLDER / "bug-name-longer-than-buffer.asm")
    check = MemoryCheck(timeline)
    assert check.advance() == []
    timeline.console.feed(b"Margaret Johnson\n")
    assert [each.diagnostic.code for each in check.advance()] == ["out-of-bounds"]
    assert check.advance() == []


def test_walking_rows_of_one_size_is_only_a_warning(write):
    rows = ".data\nrow0: .word 1, 2, 3\nrow1: .word 4, 5, 6\n"
    path = write("rows.asm", f"{rows}.text\nli $t0, 20\nlw $t1, row0($t0)\n")
    assert summary(path) == [(6, "warning", "out-of-bounds")]
    assert asmlab("run", path, "--check").returncode == 0


def test_a_pointer_that_is_declared_in_the_data_is_followed(write):
    data = ".data\ntable: .word list\nlist: .word 1, 2\nnext: .word 0\n"
    path = write("table.asm", f"{data}.text\nlw $t0, table\nsw $zero, 8($t0)\n")
    assert summary(path) == [(7, "error", "out-of-bounds")]


def test_a_word_that_is_stored_before_the_stack_pointer_moves_is_written(write):
    push = "sw $zero, -4($sp)\nsub $sp, $sp, 8\n"
    uses = "lw $t0, 4($sp)\nbnez $t0, end\nlw $t0, 0($sp)\nbnez $t0, end\nend:\n"
    assert summary(write("push.asm", push + uses)) == [(6, "error", "never-written")]


def test_a_failed_call_whose_result_is_tested_draws_nothing(write):
    close = f"{START}mov x0, #77\nmov x8, #57\nsvc #0\n"
    assert summary(write("blind.s", close + EXIT)) == [(6, "error", "failed-call")]
    assert summary(write("looks.s", f"{close}cmp x0, #0\nb.lt 1f\n1: {EXIT}")) == []


def test_a_program_that_never_ends_is_checked_until_ctrl_c(write):
    write("cards.s", CARDS.replace(EXIT, "2: b 2b\n"))
    with on_terminal("run", "cards.s", "--check", "--timeout", "0.2") as child:
        child.expect("Checking memory")
        child.sendintr()
        child.expect(r"out-of-bounds.*\[check-incomplete\]")
        assert status_at_end(child) == 124


def test_a_run_that_cannot_be_replayed_says_so_once(write):
    write("socket.s", f"{START}mov x0, #-1\nmov x8, #198\nsvc #0\nmov x0, #0\n{EXIT}")
    done = asmlab("run", "socket.s", "--check")
    assert (done.returncode, done.stderr.count("[check-incomplete]")) == (125, 1)
    assert "since it uses a socket" in done.stderr


def test_a_library_function_that_appends_is_judged_by_what_it_writes(write):
    data = '.data\nword: .asciz "hello"\nbuffer: .skip 8\nnext: .skip 9\n'
    main = ".text\n.global main\nmain: str x30, [sp, #-16]!\n"
    append = "ldr x0, =buffer\nldr x1, =word\nbl strcat\n"
    (error,) = found(write("cat.s", f"{data}{main}{append * 2}ldr x30, [sp], #16\nret\n"))
    assert error.place.line == 13
    assert error.message.startswith("`strcat` writes 6 bytes at `buffer+5`")


def test_a_walk_over_separate_words_is_only_a_warning(write):
    data = '.data\nfirst: .word 1\nsecond: .word 2\ntext: .asciiz "abcd"\n.text\nla $t0, first\n'
    assert summary(write("a.asm", f"{data}lb $t1, 4($t0)\n")) == [(7, "warning", "out-of-bounds")]
    assert summary(write("b.asm", f"{data}sw $t1, 8($t0)\n")) == [(7, "error", "out-of-bounds")]


def test_a_macros_parameter_is_not_the_label_of_that_name(write):
    macro = ".macro clear(%list)\nsw $zero, %list\n.end_macro\n"
    assert (
        found(write("a.asm", f"{macro}.data\nn: .word 1\nlist: .word 2\n.text\nclear(n)\n")) == []
    )


def test_a_last_element_may_have_a_label_of_its_own(write):
    source = ".data\nfirst: .word 1, 2\nlast: .word 3\n.text\nla $t0, first\nlw $t1, 8($t0)\n"
    assert summary(write("a.asm", source)) == [(6, "warning", "out-of-bounds")]


def test_a_walk_from_saved_arguments_to_those_on_the_stack_is_only_a_warning(write):
    caller = f"{START}str xzr, [sp, #-16]!\nbl sum\n{EXIT}"
    walk = "mov x2, sp\nldr x3, [x2, #8]!\nldr x3, [x2, #8]!\n"
    path = write("sum.s", f"{caller}sum: stp x0, x1, [sp, #-16]!\n{walk}add sp, sp, #16\nret\n")
    assert summary(path) == [(11, "warning", "out-of-bounds")]


@pytest.mark.parametrize(
    ("name", "code", "lines"),
    [
        ("bug-next-read-after-free.s", "use-after-free", [24, 14]),
        ("bug-ticket-freed-twice.s", "double-free", [29, 20]),
        ("bug-digits-in-returned-frame.s", "returned-frame", [18, 32]),
    ],
)
def test_notes_say_where_the_memory_was_got_and_given_up(name, code, lines):
    (error,) = found(FOLDER / name)
    assert (error.code, [note.place.line for note in error.notes]) == (code, lines)


# Each walks `row` with a stride and an end that are set before it starts.
WALKS = {
    "walk.asm": ".data\nend: .word 0\nstride: .word 0\nrow: .word 0:5\n.text\n"
    "la $t0, row\nlw $t1, end\nlw $t2, stride\nli $t3, 0\n"
    "next: addu $t4, $t0, $t3\nlw $t5, ($t4)\naddu $t3, $t3, $t2\nblt $t3, $t1, next\n",
    "walk.s": ".data\nend: .word 0\nstride: .word 0\nrow: .word 1, 2, 3, 4, 5\n.text\n"
    ".global main\nmain: ldr x0, =row\nldr w1, end\nldr w2, stride\nmov x3, #0\n"
    "next: ldr w5, [x0, x3]\nadd x3, x3, x2\ncmp x3, x1\nb.lt next\nmov x0, #0\nb exit\n",
}


@pytest.mark.parametrize("name", WALKS)
def test_a_walk_over_the_last_label_is_reported_just_when_it_leaves_it(write, name):
    path, chance = write(name, WALKS[name]), random.Random(1)
    for end, stride in [
        (20, 4),
        (21, 4),
        *((chance.randint(1, 40), chance.choice((4, 8, 12))) for _ in range(4)),
    ]:
        timeline = replay(path)
        for label, value in (("end", end), ("stride", stride)):
            timeline.edits.write(timeline.image.address_of(label), bytes([value]))
        outside = [offset for offset in range(0, end, stride) if offset >= 20]
        messages = [each.diagnostic.message for each in MemoryCheck(timeline).advance()]
        assert [each.split("`")[1] for each in messages] == [f"row+{it}" for it in outside[:1]]


def test_a_string_that_m4_has_lengthened_keeps_its_ending(write):
    source = 'define(N, x19)\n.data\nfmt: .string "N is 1"\n.text\n.global main\n'
    assert summary(write("n.asm", source + "main: ldr x0, =fmt\nbl puts\nb exit\n")) == []


def test_conditions_register_lists_and_thumb_are_followed_on_32_bit_arm():
    path = FOLDER / "arm" / "mistakes.s"
    lines = enumerate(path.read_text().splitlines(), 1)
    marked = {(number, line.split()[-1]) for number, line in lines if "<-- here" in line}
    assert {(each.place.line, each.code) for each in found(path)} == marked
    assert found(FOLDER / "arm" / "idioms.s") == []
