"""The tree of calls, and its folding."""

import json
from pathlib import Path

import pytest

from harness.inferior.timelines import open_timeline
from harness.observe.calls.outline import Outline
from harness.observe.calls.tree import CallTree
from harness.present.presenter import Presenter
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.check.samples import CORRECT
from tests.support import EXIT, START, asmlab

PROGRAMS = Path(__file__).with_name("programs")
PUSH, POP = "stp x29, x30, [sp, -16]!\n", "ldp x29, x30, [sp], 16\n"


def followed(path, stdin=b""):
    timeline = open_timeline(Setup(builder.build(Path(path))), Inputs(stdin=stdin))
    tree = CallTree(timeline)
    assert tree.follow(lambda: False)
    return timeline, Outline(timeline, Presenter(timeline), tree)


def lines(outline, moment=None, whole=100):
    return [str(row) for row in outline.rows(whole, 40, moment)]


def test_mars_calls_have_their_arguments_and_results():
    assert lines(followed(PROGRAMS / "calls.asm", b"3\n")[1]) == [
        "fib(3) = 2",
        "  fib(2) = 1",
        "    fib(1) = 1",
        "    fib(0) = 0",
        "  fib(1) = 1",
        'show("hello\\n")',
        "twice(1.5) = 3.0",
        "square(0.25) = 0.0625",
        "next(-4) = -3",
        "  fib(-3) = -3  (tail call)",
        "pushed(3, $t0=3) = 6",
        "quit()  (never returned)",
    ]


def test_calls_into_the_library_and_back_out_of_it():
    assert lines(followed(PROGRAMS / "calls.s")[1]) == [
        "negate(-3) = 3",
        'printf("%d %f %s\\n", 3, 2.5, "ann") = 15',
        "qsort(list, 2, 4, compare)",
        "  compare(list, list+4) = 1  (called back)",
        "half(3.0) = 1.5",
        'say("ann") = 4',
        '  puts("ann") = 4  (tail call)',
        "minus() = -1",
        "down(2)",
        "  down(1)",
        "    down(0)",
        "exit(0)  (never returned)",
    ]


def test_the_json_has_one_object_for_each_call():
    done = asmlab("trace", PROGRAMS / "calls.asm", "--calls", "--format=json", stdin="2\n")
    calls = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "hello\n")
    assert list(calls[0]) == ["function", "depth", "arguments", "result", "file", "line"]
    assert [(it["depth"], it["arguments"], it["result"], it["line"]) for it in calls[:3]] == [
        (0, [2], 1, 9),
        (1, [1], 1, 30),
        (1, [0], 0, 34),
    ]
    assert [it["result"] for it in calls[3:]] == [None, 3.0, 0.0625, -3, -3, 6, None]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"mov w0, -1\nbl f\n{EXIT}f: add x1, x0, 1\nmov x0, x1\nret", "f(-1) = 4294967296"),
        (f"mov x0, 0xffffffff\nbl f\n{EXIT}f: neg w0, w0\nret", "f(4294967295) = 1"),
        (f"mov x0, 3\nbl f\n{EXIT}f: subs x0, x0, 1\nb.ne f\nmov x0, 7\nret", "f(3) = 7"),
        ("mov x0, 8\nbl f\nf: ldr x0, [x0]\nret", "f(8)  (never returned)"),
        (
            f"bl f\n{EXIT}f: str x1, [sp, -16]!\nmov x1, 5\nmov x0, x1\nldr x1, [sp], 16\nret",
            "f() = 5",
        ),
    ],
    ids=["int", "long", "a loop is no tail call", "a crash", "a saved register is no argument"],
)
def test_one_call(write, body, expected):
    assert lines(followed(write("one.s", f"{START}{body}\n"))[1]) == [expected]


def test_a_computed_jump_to_just_after_a_call_is_no_return(write):
    source = f"""{START}mov x0, 1\nbl f\n{EXIT}f: {PUSH}adr x9, 2f\ncbnz x0, 1f\nbr x9
1: mov x0, 0\nbl f\n2: add x0, x0, 5\n{POP}ret
"""
    timeline, outline = followed(write("switch.s", source))
    assert lines(outline) == ["f(1) = 10", "  f(0) = 5"]
    timeline.go(0)
    for _ in range(18):  # the stack agrees with the tree at each step
        running = outline.tree.lineage(outline.tree.running(timeline.now))
        assert len(timeline.calls()) == len(list(running))
        timeline.step()


def test_longjmp_abandons_the_calls_that_it_leaves(write):
    source = f""".bss\n.balign 16\nplace: .skip 512\n.text\n.global main
main: {PUSH}ldr x0, =place\nbl _setjmp\ncbnz w0, 1f\nbl leave\n1: bl after\n{POP}ret
leave: {PUSH}ldr x0, =place\nmov w1, 1\nbl longjmp
after: mov w0, 0\nret
"""
    assert lines(followed(write("jump.s", source))[1])[1:] == [
        "leave()  (never returned)",
        "  longjmp(...)  (never returned)",
        "after() = 0",
    ]


def test_a_large_tree_is_folded_except_around_a_moment():
    timeline, outline = followed(PROGRAMS / "calls.asm", b"18\n")
    tree = outline.tree
    assert len(tree) == 8361 + 7
    folded = outline.rows(100, 40)
    assert len(folded) <= 40
    assert "        fib(14) = 377  (1,218 calls inside)" in map(str, folded)
    for call in (17, 4000, 8360):
        (row,) = (it for it in outline.rows(100, 40, tree.starts[call]) if it.is_running)
        timeline.go(row.start)
        given = timeline.register("$a0")
        timeline.go(row.end)
        assert (row.number, row.call) == (call, f"fib({given})")
        assert row.result == str(timeline.register("$v0"))


def test_a_long_series_and_a_long_silence(write):
    source = f"""{START}mov x19, 0\n1: mov x0, x19\nbl f\nadd x19, x19, 1\ncmp x19, 500\nb.ne 1b
bl slow\n{EXIT}f: lsl x0, x0, 1\nret
slow: mov x1, 0x40000\n1: subs x1, x1, 1\nb.ne 1b\nmov x0, 9\nret
"""
    assert lines(followed(write("loop.s", source))[1])[10:] == [
        "f(10) = 20",
        "... 487 more calls",
        "f(498) = 996",
        "f(499) = 998",
        "slow() = 9",
    ]


def test_a_call_that_waits_for_input_is_finished_by_it(write):
    source = "main: jal ask\nmove $a0, $v0\nli $v0, 10\nsyscall\nask: li $v0, 5\nsyscall\njr $ra\n"
    timeline, outline = followed(write("ask.asm", source), Stdin.PIPE)
    assert lines(outline) == ["ask()  (not yet returned)"]
    timeline.go(outline.tree.time)
    timeline.console.feed(b"-8\n")
    assert outline.tree.follow(lambda: False)
    assert lines(outline) == ["ask() = -8"]


def test_a_library_is_given_its_arguments_as_they_were_before_it_ran(tmp_path):
    (tmp_path / "main.s").write_text(
        '.data\ntext: .asciz "ab"\n.skip 8\nmore: .asciz "cd"\n.text\n.global main\n'
        f"main: {PUSH}ldr x0, =text\nldr x1, =more\nbl strcat\n"
        f"mov x0, 16\nbl malloc\nbl free\n{POP}ret\n"
    )
    joined, _, freed = lines(followed(tmp_path / "main.s")[1])
    assert joined.startswith('strcat("ab", "cd")')
    assert freed == "free(heap#1)"


def test_calls_are_followed_between_arm_and_thumb_and_under_conditions():
    assert lines(followed(CORRECT / "arm" / "interworking.s")[1]) == [
        "factorial(3) = 6",
        "  factorial(2) = 2",
        "    factorial(1) = 1",
        "sort()",
        "  twice(2) = 4",
        "  qsort(cards, 3, 4, compare+1)",
        "    compare(cards+4, cards+8) = -1  (called back)",
        "    compare(cards, cards+4) = 1  (called back)",
        "    compare(cards, cards+8) = 1  (called back)",
        "scale(6.0, 0.5) = 3.0",
        'printf("%d %f %d\\n", 6, 3.0, -7) = 14',
    ]
