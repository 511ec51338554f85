"""What a crash report learns from the replay, and what it says without one."""

import pytest

from harness import replay
from tests.check.samples import MISTAKES, codes, first_lines, run_sample
from tests.support import START, on_terminal, status_at_end

OVERWRITTEN_POINTER = """.data
.balign 8
readings: .skip 48
unit: .quad readings
.text
.global _start
_start: ldr x0, =readings
mov x1, #0
1: add x2, x1, #18
str x2, [x0, x1, lsl #3]
add x1, x1, #1
cmp x1, #6
b.le 1b
ldr x1, unit
ldrb w3, [x1]
"""
OVERWRITTEN_RETURN = """main: jal fill
li $v0, 10
syscall
fill: addiu $sp, $sp, -8
sw $ra, 4($sp)
lw $t0, offset
addu $t0, $sp, $t0
sw $zero, 0($t0)
li $t1, {rounds}
wait: addiu $t1, $t1, -1
bgtz $t1, wait
lw $ra, 4($sp)
addiu $sp, $sp, 8
jr $ra
.data
offset: .word 4
"""


def test_a_pointer_is_traced_through_memory_to_the_store_that_replaced_it(asm, write):
    report = asm.run(write("p.s", OVERWRITTEN_POINTER)).stderr
    assert "p.s:14: note: x1 got the value 24 here, the contents of `unit`" in report
    assert "p.s:10: note: earlier, this writes `readings+48`" in report


@pytest.mark.parametrize("rounds", [1, 2_000, 20_000])
def test_the_store_over_a_return_address_is_named(asm, write, rounds):
    report = asm.run(write("p.asm", OVERWRITTEN_RETURN.format(rounds=rounds))).stderr
    assert (codes(report), first_lines(report)) == (
        ["overwritten-return-address", "bad-return"],
        [8, 5, 14],
    )


@pytest.mark.parametrize(
    ("pointer", "expected"), [("row", ["falls-through", "bad-address"]), ("8", ["bad-address"])]
)
def test_a_missing_exit_is_blamed_if_the_run_got_that_far(asm, write, pointer, expected):
    source = (
        f".data\nrow: .word 9\n.text\nmain: la $a0, {pointer}\njal first\n"
        "move $a0, $v0\nli $v0, 1\nsyscall\nfirst: lw $v0, ($a0)\njr $ra\n"
    )
    assert codes(asm.run(write("p.asm", source)).stderr) == expected


def test_a_value_given_for_an_address_is_told_so_though_its_load_is_too_wide(asm, write):
    source = f".data\nm: .word 7\nk: .word 0\n.text\n{START}ldr x1, m\nstr wzr, [x1]\n"
    assert "for the address of `m`, write" in asm.run(write("p.s", source)).stderr


def test_an_index_is_blamed_on_the_line_that_stepped_it(asm, write):
    source = ".data\nrow: .word 1, 2\n.text\nli $t0, 0\nnext: lw $a0, row($t0)\naddi $t0, $t0, 1\n"
    report = asm.run(write("p.asm", source + "j next\n")).stderr
    assert first_lines(report) == [5, 6]
    assert "multiply an index by 4" in report


def test_a_word_load_from_bytes_is_told_to_load_bytes(asm, write):
    source = ".data\nrow: .byte 1:8\n.text\nli $t0, 1\nlw $a0, row($t0)\n"
    assert (
        "tip: load bytes, not 4 bytes at once: use `lb`" in asm.run(write("p.asm", source)).stderr
    )


def test_of_two_jumps_through_a_register_the_one_that_ran_is_named(asm, write):
    report = asm.run(write("p.s", START + "mov x1, #8\nb 1f\nbr x1\n1: br x1\n")).stderr
    assert first_lines(report) == [START.count("\n") + 4, START.count("\n") + 1]


def test_calls_are_listed_though_the_stack_is_lost(asm, write):
    source = "main: li $a0, 3\njal f\nf: li $sp, 0\naddi $a0, $a0, -1\nbeqz $a0, end\njal f\n"
    result = asm.run(write("p.asm", source + "end: lw $t0, 0($a0)\n"))
    assert [(it.place.line, it.times) for it in result.diagnostics[-1].frames] == [(6, 2), (2, 1)]


def test_a_run_too_long_to_replay_gets_no_guess(asm, write):
    report = asm.run(write("p.asm", OVERWRITTEN_RETURN.format(rounds=20_000_000))).stderr
    assert (codes(report), first_lines(report)) == (["bad-return"], [])


def test_without_unicorn_a_value_used_as_an_address_is_still_explained(asm, monkeypatch):
    monkeypatch.setattr(replay, "is_available", lambda: False)
    report = run_sample(asm, MISTAKES / "aarch64/value-used-as-address.s").stderr
    assert "x1 got the value 52 here, the contents of `count`" in report


def test_run_ends_with_the_command_that_goes_back(write):
    path = write("p.s", OVERWRITTEN_POINTER)
    with on_terminal("run", path, "--target", "aarch64", NO_COLOR="1") as child:
        assert status_at_end(child) == 139
    assert f"view {path} --target aarch64 --again" in child.before.splitlines()[-1]


def test_a_note_knows_the_moment_of_its_step(asm, write):
    result = asm.run(write("p.asm", OVERWRITTEN_RETURN.format(rounds=1)))
    saved, returned = result.diagnostics[0].notes
    assert saved.moment < returned.moment


def test_a_pointer_that_was_read_past_a_table_is_blamed_on_that_load(asm, write):
    data = '.data\nnames: .quad ann\nann: .asciz "Annabelle"\n'
    source = f"{data}{START}ldr x2, =names\nldr x0, [x2, #8]\nldrb w0, [x0]\n"
    report = asm.run(write("p.s", source)).stderr
    assert "earlier, this reads `names+8`" in report and "=ann" not in report


def test_a_loop_that_runs_off_the_data_says_where_it_left_its_array(asm, write):
    source = ".data\nrow: .space 16\n.text\nla $t0, row\nnext: sw $t0, ($t0)\n"
    report = asm.run(write("p.asm", source + "addiu $t0, $t0, 4096\nj next\n")).stderr
    assert "p.asm:5: note: earlier, this writes `row+4096`, but `row` has 16 bytes" in report


def test_a_walk_past_the_end_of_a_list_names_the_load_of_the_link(asm, write):
    source = "li $a0, 8\nli $v0, 9\nsyscall\nli $t0, 0\nsw $t0, 4($v0)\n"
    source += "walk: lw $a0, ($v0)\nlw $v0, 4($v0)\nj walk\n"
    report = asm.run(write("p.asm", source)).stderr
    assert first_lines(report)[:3] == [6, 7, 5] and "the end of a list" in report
