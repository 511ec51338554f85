"""The user's answers, keys and edits: none is invented, and none is dropped without a word."""

import random

import pytest

from harness.debug.goal import Move
from harness.debug.line_changes import compare
from harness.debug.rebuild import inputs_to_repeat, take_over
from harness.debug.session import DebugSession
from harness.diagnostics import Refusal
from harness.replay.timeline import Stop
from harness.run.journal.recorded_inputs import RecordedInputs
from tests.debug.test_session import ADDER, console, finish, move, place, run_to
from tests.replay.test_timeline import at, replay

MIPS_TOTALS = """
        .data
total:  .word 0
        .text
main:   li $s0, 100
again:  jal ask
back:   lw $t0, total
        add $t0, $t0, $v0
        add $a0, $t0, $s0
        sw $t0, total
        li $v0, 1
        syscall
        j again
ask:    li $v0, 5
read:   syscall
        jr $ra
"""
LIBC_TOTALS = """
        .data
total:  .quad 0
number: .quad 0
format: .asciz "%ld"
        .text
        .global main
main:   mov x19, #100
again:  bl ask
back:   ldr x2, =total
        ldp x3, x4, [x2]
        add x3, x3, x4
        str x3, [x2]
        add x1, x3, x19
        ldr x0, =format
        bl printf
        b again
ask:    stp x29, x30, [sp, #-16]!
        ldr x0, =format
        ldr x1, =number
read:   bl scanf
        ldp x29, x30, [sp], #16
        ret
"""
TOTALS = {"main.asm": (MIPS_TOTALS, "$s0"), "main.s": (LIBC_TOTALS, "x19")}
SLOW_READER = """
main:   lui $s0, 0xffff
nap:    li $a0, 200
        li $v0, 32
        syscall
        lw $t0, 0($s0)
        beqz $t0, nap
        lw $a0, 4($s0)
        li $v0, 11
        syscall
shown:  j nap
"""


def session_on(path, earlier=None):
    return DebugSession(replay(path, earlier, is_terminal=True))


@pytest.fixture(params=TOTALS)
def path(request, write):
    return write(request.param, TOTALS[request.param][0])


def answered(path, *answers):
    session = session_on(path)
    move(session, Move.CONTINUE)
    for each in answers:
        session.feed(each)
        finish(session)
    return session


def test_over_a_call_that_prompts_stops_after_it(path):
    session = session_on(path)
    run_to(session, "again")
    assert move(session, Move.OVER) is Stop.WAITING
    session.feed(b"2\n")
    assert (finish(session), session.timeline.pc) == (Stop.ARRIVED, at(session.timeline, "back"))


def test_an_answer_given_again_while_stepping_takes_one_step(path):
    session = answered(path, b"1\n", b"2\n")
    move(session, Move.STEP, backward=True)
    session.answers.go_to_reader(0)
    assert session.timeline.pc == at(session.timeline, "read")
    session.feed(b"7\n")
    assert (finish(session), session.timeline.typed.answers_read) == (Stop.ARRIVED, 1)
    move(session, Move.STEP, backward=True)
    assert session.timeline.pc == at(session.timeline, "read")


@pytest.mark.parametrize("slip", [b"\n", b""])
def test_answers_that_a_slip_replaced_can_be_put_back(write, slip):
    session = answered(write("main.asm", ADDER), b"2\n", b"3\n")
    session.go_to_step(0)
    session.feed(slip)
    finish(session)
    assert session.notices == ["Your 2 answers from here on are set aside."]
    session.restore(session.answers.set_aside[0])
    assert (move(session, Move.CONTINUE), console(session)) == (Stop.END, b"2\n3\n5")


def test_a_restart_brings_back_the_answers_that_an_edit_set_aside(write):
    session = answered(write("main.asm", ADDER), b"2\n", b"3\n")
    session.go_to_step(3)
    session.set_register("$s0", 9)
    session.restart()
    assert (move(session, Move.CONTINUE), console(session)) == (Stop.END, b"2\n3\n5")


def test_answers_typed_ahead_wait_their_turn(write):
    session = session_on(write("main.asm", ADDER))
    session.feed(b"2\n")
    session.feed(b"3\n")
    assert (finish(session), console(session)) == (Stop.END, b"2\n3\n5")


def test_a_call_that_waits_for_more_keeps_what_it_has_read_before_a_save(write):
    path = write("main.s", LIBC_TOTALS)
    session = session_on(path, inputs_to_repeat(answered(path, b"\n")))
    assert move(session, Move.CONTINUE) is Stop.WAITING
    session.feed(b"2\n")
    assert (session.timeline.typed.answers, session.notices) == ((b"\n", b"2\n"), [])


def test_a_run_from_the_start_stops_at_a_breakpoint_on_the_first_line(write):
    session = session_on(write("main.asm", ADDER))
    session.breakpoints.toggle(place(session, "main"))
    for _ in range(2):
        assert not session.is_at_breakpoint
        assert (move(session, Move.CONTINUE), session.is_at_breakpoint) == (Stop.BREAKPOINT, True)
        assert move(session, Move.CONTINUE) is Stop.WAITING
        session.restart()


def test_the_latest_key_wins_and_a_save_keeps_none(write):
    path = write("main.asm", SLOW_READER)
    session = session_on(path)
    move(session, Move.STEP, times=3)
    for key in "aaaaab":
        session.press(key)
    run_to(session, "shown")
    move(session, Move.STEP, times=100)
    assert console(session) == b"b"
    with pytest.raises(Refusal, match="no key `ArrowLeft`"):
        session.press("ArrowLeft")
    again = session_on(path, inputs_to_repeat(session))
    move(again, Move.STEP, times=200)
    assert console(again) == b""


def test_a_key_that_is_pressed_after_a_poll_is_not_seen_by_it(write):
    session = session_on(write("main.asm", SLOW_READER))
    move(session, Move.STEP, times=5)
    session.press("a")
    assert session.timeline.register("$t0") == 0


@pytest.mark.parametrize(
    ("after", "line"),
    [
        ("nop | a: li $t0, 1 | add $t1, $t0, $t0 | sw $t1, x", 3),
        ("a: li $t0, 2 | nop | b: add   $t1,$t0,$t0 # twice | sw $t1, y", 3),
        ("a: li $t0, 2 | nop | add $t1, $t0, $t2 | sw $t1, y", 3),
        ("a: li $t0, 1 | sw $t1, x | add $t1, $t0, $t0", 3),
        ("a: li $t0, 1 | sw $t1, x", None),
        ("a: li $t0, 1 | sub $t1, $t0, $t0 | sw $t1, x", None),
        ("a: li $t0, 1 | add $t2, $t0, $t0 | add $t1, $t2, $t2 | sw $t1, x", None),
    ],
)
def test_a_line_is_followed_only_to_the_same_instruction(after, line):
    changes = compare(["a: li $t0, 1", "add $t1, $t0, $t0", "sw $t1, x"], after.split(" | "))
    assert (changes.lines[2] if 2 in changes.kept else None) == line


def state_of(timeline):
    """libc leaves a random guard in a scratch register, so those are left out."""
    convention = timeline.target.convention
    names = ("pc", convention.stack_pointer, convention.arguments[0], *convention.callee_saved)
    total = timeline.read(at(timeline, "total"), 4)
    read = b"".join(each.text for each in timeline.console.pieces() if each.stream == 0)
    return timeline.now, [timeline.register(each) for each in names], total, read


def fresh_run(path, answers, edits, moment):
    """A run that only goes forward. An edit drops later answers, so they are fed again."""
    timeline = replay(path, RecordedInputs(answers), is_terminal=True)
    for until, edit in [*(each for each in edits if each[0] <= moment), (moment, None)]:
        while timeline.now < until:
            assert timeline.step() is Stop.ARRIVED
        if edit:
            timeline.edits.set_register(*edit)
            for each in answers[len(timeline.typed.answers) :]:
                timeline.console.feed(each)
    return timeline


def test_after_any_moves_edits_answers_and_saves_a_fresh_run_agrees(path):
    chance, session, edits = random.Random(3), session_on(path), []
    source, register = TOTALS[path.name]
    actions = ["move"] * 5 + ["answer"] * 4 + ["go", "go", "edit", "edit", "back", "restart"]
    for turn in range(1, 41):
        action = "save" if turn % 16 == 0 else chance.choice(actions)
        timeline, earlier = session.timeline, session.answers.set_aside
        answers, now = timeline.typed.answers, timeline.now
        session.notices.clear()
        if action == "move":
            move(session, chance.choice(list(Move)), backward=chance.random() < 0.25)
        elif action == "go":
            session.go(chance.randint(timeline.position.start, timeline.position.last))
        elif action == "answer":
            session.feed(b"%d\n" % turn)
            assert timeline.typed.answers[-1] == b"%d\n" % turn
        elif action == "edit":
            session.set_register(register, turn)
            edits = [*(it for it in edits if it[0] <= now), (now, (register, turn))]
        elif action == "back" and earlier:
            session.restore(chance.choice(earlier))
            now = timeline.now
        elif action == "restart":
            session.restart()
        elif action == "save":
            path.write_text(source.replace("100", str(100 + turn)))
            rebuilt = replay(path, inputs_to_repeat(session), is_terminal=True)
            session = take_over(session, rebuilt, lambda it: it)
            assert rebuilt.typed.answers == answers
        told = " ".join(session.notices)
        if "Your edits" in told:
            edits = [it for it in edits if it[0] <= now and "after this moment" in told]
        if session.is_running:
            finish(session)
        timeline = session.timeline
        if lost := set(answers) - set(timeline.typed.answers):
            assert ("set aside" in told, set(session.answers.set_aside[0].answers)) == (True, lost)
        fresh = fresh_run(path, timeline.typed.answers, edits, timeline.now)
        assert state_of(timeline) == state_of(fresh), (turn, action)
