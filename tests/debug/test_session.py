"""DebugSession, with no face. The `squares` samples fill an array by a call, then recurse."""

import random

import pytest

from harness.debug.goal import Move, Unit
from harness.debug.origins import to_origin
from harness.debug.rebuild import take_over
from harness.debug.session import DebugSession
from harness.diagnostics import Place, Refusal
from harness.replay.timeline import Stop, Watch
from tests.replay.test_timeline import LEAVES, SAMPLES, at, replay, word
from tests.support import EXIT, PROGRAMS, START, WAIT_LIMIT

ADDER = """
main:   li $v0, 5
ask:    syscall
        move $s0, $v0
        li $v0, 5
        syscall
        add $a0, $s0, $v0
        li $v0, 1
        syscall
        li $v0, 10
        syscall
"""
MACRO = """
.macro twice (%r)
        addi %r, %r, 1
        addi %r, %r, 1
.end_macro
main:   li $s0, 0
loop:   twice ($s0)
test:   blt $s0, 20, loop
        li $v0, 10
        syscall
"""
KEY_READER = """
main:   lui $s0, 0xffff
wait:   lw $t0, 0($s0)
        beqz $t0, wait
        lw $a0, 4($s0)
        li $v0, 17
        syscall
"""


@pytest.fixture(params=SAMPLES)
def session(request):
    session = DebugSession(replay(PROGRAMS / "replay" / request.param))
    session.result = SAMPLES[request.param]
    return session


@pytest.fixture
def session_of(write):
    def session_of(source, name="main.asm", **options):
        return DebugSession(replay(write(name, source), is_terminal=True), **options)

    return session_of


def finish(session, seconds=WAIT_LIMIT):
    while (stop := session.advance(seconds)) is None:
        assert session.is_running
    assert not session.is_running
    return stop


def move(session, kind, **options):
    session.begin(kind, **options)
    return finish(session)


def place(session, label):
    return session.timeline.image.origin(at(session.timeline, label))[0]


def run_to(session, label, visit=1):
    session.breakpoints.toggle(place(session, label))
    for _ in range(visit):
        assert move(session, Move.CONTINUE) is Stop.BREAKPOINT
    session.breakpoints.toggle(place(session, label))
    assert session.timeline.pc == at(session.timeline, label)


def console(session):
    return b"".join(each.text for each in session.output())


def test_over_and_out_keep_to_one_activation_of_a_recursion(session):
    timeline = session.timeline
    run_to(session, "first", visit=3)
    before, calls = timeline.now, timeline.calls()
    assert (move(session, Move.OVER), timeline.register(session.result)) == (Stop.ARRIVED, 233)
    assert (move(session, Move.OVER, backward=True), timeline.now) == (Stop.ARRIVED, before)
    assert (move(session, Move.OUT), timeline.register(session.result)) == (Stop.ARRIVED, 377)
    session.go(before)
    move(session, Move.OUT, backward=True, times=2)
    assert timeline.now == calls[1].time


def test_out_of_no_call_runs_to_the_edge(session):
    assert move(session, Move.OUT) is Stop.END
    assert move(session, Move.STEP) is Stop.END
    assert move(session, Move.CONTINUE, backward=True) is Stop.START


def test_a_move_ends_at_the_same_moment_however_it_is_sliced(session):
    chance, timeline = random.Random(1), session.timeline
    run_to(session, "recurse")
    for _ in range(40):
        kind, before = chance.choice([Move.STEP, Move.STEP, Move.OVER, Move.OUT]), timeline.now
        options = {"backward": chance.random() < 0.3, "times": chance.randint(1, 3)}
        whole = move(session, kind, **options), timeline.now
        session.go(before)
        session.begin(kind, **options)
        for _ in range(chance.randint(0, 30)):
            session.advance(0, one_step=True)
        assert (finish(session, seconds=0), timeline.now) == whole
        if whole[0] is not Stop.ARRIVED:
            session.go(before)


def test_going_back_in_slices_misses_no_breakpoint_or_watch(session):
    timeline, cell = session.timeline, at(session.timeline, "squares") + 4 * 1500
    move(session, Move.CONTINUE)
    session.breakpoints.toggle(place(session, "recurse"))
    session.breakpoints.watches.add(Watch(cell, 4))
    session.begin(Move.CONTINUE, backward=True)
    assert (finish(session, seconds=0), timeline.pc) == (Stop.BREAKPOINT, at(timeline, "recurse"))
    assert (finish(session, seconds=0), timeline.describe().writes[0].address) == (Stop.WATCH, cell)


def test_a_move_goes_on_after_a_breakpoint_inside_it(session):
    timeline = session.timeline
    run_to(session, "recurse")
    session.breakpoints.instructions.add(at(timeline, "first"))
    assert (move(session, Move.OVER), session.has_arrived) == (Stop.BREAKPOINT, False)
    session.breakpoints.instructions.clear()
    assert (finish(session), timeline.register(session.result)) == (Stop.ARRIVED, LEAVES)


def test_a_watch_stops_at_the_change_and_origin_goes_back_to_it(session):
    timeline, cell = session.timeline, at(session.timeline, "squares") + 4 * 9
    session.breakpoints.watches.add(Watch(cell, 4))
    assert (move(session, Move.CONTINUE), word(timeline, cell)) == (Stop.WATCH, 81)
    assert move(session, Move.CONTINUE) is Stop.END
    to_origin(session, range(cell, cell + 4))
    assert [each.address for each in timeline.describe().writes] == [cell]
    with pytest.raises(Refusal, match="No step has written"):
        to_origin(session, range(cell, cell + 4))


def test_an_edit_changes_the_ending_until_a_restart(session):
    timeline = session.timeline
    run_to(session, "fib")
    session.set_register(timeline.target.convention.arguments[0], 5)
    assert (move(session, Move.CONTINUE), timeline.ending.status) == (Stop.END, 8)
    session.restart()
    assert (move(session, Move.CONTINUE), timeline.ending.status) == (Stop.END, LEAVES % 256)


def test_a_macro_is_one_line_and_several_steps(session_of):
    session = session_of(MACRO)
    run_to(session, "loop")
    for unit, backward, total in [
        (Unit.LINE, False, 2),
        (Unit.LINE, True, 0),
        (Unit.STEP, False, 1),
    ]:
        move(session, Move.STEP, unit=unit, backward=backward)
        assert session.timeline.register("$s0") == total


def test_a_breakpoint_goes_to_the_next_line_with_code(session_of):
    session = session_of(ADDER)
    main = place(session, "main")
    session.breakpoints.toggle(Place(main.file, 1))
    assert session.breakpoints.places == {main}
    with pytest.raises(Refusal, match="no code"):
        session.breakpoints.toggle(Place(main.file, 99))


def test_an_endless_run_can_be_paused_or_stopped_by_a_new_breakpoint(session_of):
    session = session_of(START + "spin: add x0, x0, #1\nb spin\n", "spin.s")
    session.begin(Move.CONTINUE)
    assert [session.advance(0), session.advance(0)] == [None, None]
    session.breakpoints.toggle(place(session, "spin"))
    assert finish(session) is Stop.BREAKPOINT
    session.pause()
    paused = session.timeline.now
    assert (session.advance(1), session.timeline.now) == (Stop.INTERRUPTED, paused)


def test_a_face_can_interrupt_a_slice(session_of):
    session = session_of(START + "spin: b spin\n", "spin.s")
    session.timeline.interrupted = lambda: True
    session.begin(Move.CONTINUE)
    assert session.advance(float("inf")) is None


def test_input_takes_up_the_move_that_waited_for_it(session_of):
    session = session_of(ADDER)
    assert move(session, Move.STEP, times=3) is Stop.WAITING
    session.feed(b"2\n")
    assert (finish(session), session.timeline.register("$s0")) == (Stop.ARRIVED, 2)
    assert move(session, Move.CONTINUE) is Stop.WAITING
    session.feed(b"3\n")
    assert (finish(session), console(session)) == (Stop.END, b"2\n3\n5")
    assert [each.text for each in session.output(since=4)] == [b"5"]
    with pytest.raises(Refusal, match="has ended"):
        session.feed(b"4\n")


def test_input_in_the_past_takes_the_place_of_later_input(session_of):
    session = session_of(ADDER)
    session.begin(Move.CONTINUE)
    for answers, total in [((b"2\n", b"3\n"), b"5"), ((b"10\n", b"20\n"), b"30")]:
        for answer in answers:
            session.feed(answer)
            stop = finish(session)
        assert (stop, console(session)) == (Stop.END, b"".join(answers) + total)
        session.go_to_step(1)


def test_input_from_a_file_cannot_be_replaced(session):
    with pytest.raises(Refusal, match="--stdin"):
        session.feed(b"1\n")


@pytest.mark.parametrize("is_paced", [True, False])
def test_a_running_game_gets_a_key(session_of, is_paced):
    session = session_of(KEY_READER, is_paced=is_paced)
    session.begin(Move.CONTINUE)
    assert session.skim(0) is not is_paced
    assert (session.advance(0), session.due > 0) == (None, is_paced)
    session.press("k")
    assert (finish(session), session.timeline.ending.status) == (Stop.END, ord("k"))


def test_the_scan_finds_a_crash_ahead_and_forgets_it_after_an_edit(session_of):
    session = session_of(START + "mov x1, #0\nload: ldr x0, [x1]\n" + EXIT, "null.s")

    def problems():
        while session.scan.work():
            pass
        return [each.diagnostic.place for each in session.scan.problems]

    assert problems() == [place(session, "load")]
    assert session.timeline.now == session.timeline.position.start
    move(session, Move.STEP)
    session.set_register("x1", session.timeline.register("sp"))
    assert problems() == []


def test_a_rebuild_comes_back_to_the_same_visit_with_its_breakpoints(session_of):
    old = session_of(MACRO)
    run_to(old, "test", visit=4)
    old.breakpoints.toggle(place(old, "loop"))
    rebuilt = session_of("\n" + MACRO.replace("$s0, 0", "$s0, 1")).timeline
    new = take_over(old, rebuilt, lambda it: it._replace(line=it.line + 1))
    assert (rebuilt.pc, rebuilt.register("$s0")) == (at(rebuilt, "test"), 9)
    assert new.breakpoints.places == {place(new, "loop")}
