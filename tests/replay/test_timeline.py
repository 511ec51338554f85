"""Moving through a run. Both samples do the same: fill `squares` by a call, then recurse."""

import random

import pytest

from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Stop, Timeline, Triggers, Watch
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import EXIT, PROGRAMS, START

SAMPLES = {"squares.s": "x0", "squares.asm": "$v0", "squares-gnu.s": "$v0"}
FILLS, LEAVES, CALLS = 3000, 987, 1973


def replay(path, earlier=None, **options):
    stdin = Stdin.TERMINAL if options.pop("is_terminal", False) else Stdin.PIPE
    setup = Setup(builder.build(builder.locate(path)), options.pop("cpu", None))
    return Timeline(setup, Inputs(stdin=stdin, earlier=earlier, **options))


@pytest.fixture(params=SAMPLES)
def timeline(request):
    timeline = replay(PROGRAMS / "replay" / request.param)
    timeline.result = SAMPLES[request.param]
    return timeline


def at(timeline, label):
    return timeline.image.labels[label]


def word(timeline, address):
    return int.from_bytes(timeline.read(address, 4), "little")


def state(timeline):
    sp = timeline.register(timeline.target.convention.stack_pointer)
    memory = timeline.read(at(timeline, "squares"), 4 * FILLS), timeline.read(sp - 256, 512)
    return timeline.registers(), memory, timeline.console.pieces(), timeline.heap()


def printed(timeline):
    return b"".join(each.text for each in timeline.console.pieces() if each.stream == 1)


def test_going_back_and_forth_reaches_the_states_that_stepping_met(timeline):
    chance, met = random.Random(1), {}
    while not timeline.position.has_ended:
        if chance.random() < 0.01 or timeline.now % SEGMENT in (0, 1, SEGMENT - 2, SEGMENT - 1):
            met[timeline.now] = state(timeline)
        timeline.step()
    assert (timeline.ending.status, timeline.now > 2 * SEGMENT) == (LEAVES % 256, True)
    for moment in chance.choices(list(met), k=100):
        timeline.go(moment)
        there = chance.randrange(4)
        steps = sum(timeline.step(backward=True) is Stop.ARRIVED for _ in range(there))
        state(timeline)
        for _ in range(steps):
            timeline.step()
        assert (timeline.now, state(timeline)) == (moment, met[moment])


def test_counts_agree_with_stepping(timeline):
    counts = timeline.counts.by_address()
    assert (counts[at(timeline, "square")], counts[at(timeline, "fib")]) == (FILLS, CALLS)
    steps = 0
    while not timeline.position.has_ended:
        steps += 1
        timeline.step()
        if steps == 20_000:
            assert timeline.counts.by_address(until=timeline.now).total() == steps
    assert counts.total() == steps


def test_leaving_a_call_keeps_to_one_activation_of_a_recursion(timeline):
    first_call = Triggers([at(timeline, "first")])
    for _ in range(3):
        assert timeline.run(triggers=first_call) is Stop.BREAKPOINT
    before, calls = timeline.now, timeline.calls(effort=10**6)
    assert [each.site for each in calls[:2]] == [at(timeline, "first")] * 2
    assert timeline.run(leaving=timeline.call_ahead()) is Stop.ARRIVED
    assert (timeline.register(timeline.result), timeline.calls()) == (233, calls)
    stop = timeline.run(backward=True, leaving=timeline.call_ahead(backward=True))
    assert (stop, timeline.now) == (Stop.ARRIVED, before)
    timeline.run(leaving=calls[0])
    assert (timeline.register(timeline.result), timeline.calls()) == (377, calls[1:])
    timeline.go(before)
    timeline.run(backward=True, leaving=calls[0])
    assert timeline.now == calls[0].time


def test_calls_read_off_the_stack_agree_with_those_that_were_followed(timeline):
    timeline.run()
    timeline.run(backward=True, triggers=Triggers([at(timeline, "first")]))
    unwound, followed = timeline.calls(effort=0), timeline.calls(effort=10**6)
    assert len(followed) > 5
    assert [each[:2] for each in unwound] == [each[:2] for each in followed]


def test_a_watch_stops_after_the_change_and_backward_before_it(timeline):
    cell = at(timeline, "squares") + 4 * 2900
    triggers = Triggers(watches=[Watch(cell, 4)])
    assert (timeline.run(triggers=triggers), word(timeline, cell)) == (Stop.WATCH, 2900**2)
    assert timeline.run(triggers=triggers) is Stop.END
    assert (timeline.run(backward=True, triggers=triggers), word(timeline, cell)) == (Stop.WATCH, 0)
    (write,) = timeline.describe().writes
    assert write == (cell, bytes(4), (2900**2).to_bytes(4, "little"))
    assert timeline.run(backward=True, triggers=triggers) is Stop.START


def test_a_byte_and_a_register_lead_to_the_step_that_wrote_them(timeline):
    timeline.run()
    cell = at(timeline, "squares")
    assert timeline.to_last_write(range(cell + 1, cell + 2))  # although it wrote 0 over 0
    assert timeline.describe().writes == [(cell, bytes(4), bytes(4))]
    assert timeline.to_last_write(timeline.result)
    assert timeline.pc == at(timeline, "square")
    assert not timeline.to_last_write(range(cell, cell + 4))


def test_an_edit_starts_another_future_until_a_restart(timeline):
    timeline.run()
    timeline.run(backward=True, triggers=Triggers([at(timeline, "recurse")]))
    edited = timeline.now
    timeline.edits.set_register(timeline.target.convention.arguments[0], 5)
    timeline.edits.write(at(timeline, "squares"), b"\x07")
    for _ in range(2):
        timeline.run()
        assert (timeline.ending.status, word(timeline, at(timeline, "squares"))) == (8, 7)
        timeline.go(edited - 1)
        assert word(timeline, at(timeline, "squares")) == 0
    timeline.edits.undo()
    timeline.run()
    assert timeline.ending.status == LEAVES % 256


def test_a_game_waits_at_its_prompt_and_can_be_answered_again():
    timeline = replay("twentyone", seed=7, is_terminal=True)
    assert timeline.run() is Stop.WAITING
    assert printed(timeline).endswith(b"1 = hit): ")
    asked = timeline.now
    timeline.console.feed(b"0\n")
    while timeline.run() is Stop.WAITING:
        timeline.console.feed(b"0\n")
    whole = b"".join(each.text for each in timeline.console.pieces())
    assert b"hit): 0\n" in whole
    timeline.now = timeline.console.printer(whole.index(b"won"))
    assert timeline.describe().output.startswith(b"You won!")
    timeline.go(asked)
    assert timeline.describe().input == b"0\n"
    timeline.edits.drop_future()
    assert timeline.run() is Stop.WAITING
    timeline.console.feed(b"1\n")
    timeline.run()
    assert b"hit): 1\nDealer" in b"".join(each.text for each in timeline.console.pieces())


def test_a_live_run_replays_from_its_own_journal():
    first = replay("game25")
    first.run()
    again = replay("game25", first.record.journal())
    again.run()
    assert (printed(again), again.problem) == (printed(first), None)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda it: it._replace(status=3), "that run with 3"),
        (lambda it: it._replace(answers=it.answers[:5]), "where that run had ended"),
        (lambda it: it._replace(answers=it.answers * 2), "sooner"),
        (lambda it: it._replace(answers=[it.answers[0]._replace(number=63)]), "called read"),
    ],
)
def test_a_replay_that_departs_from_its_journal_says_so(change, said):
    first = replay("game25")
    first.run()
    again = replay("game25", change(first.record.journal()))
    assert (again.run(), again.ending, again.problem.code) == (Stop.END, None, "replay-departed")
    assert said in again.problem.message


def test_libc_calls_are_single_steps_with_their_output_and_blocks(write):
    source = (
        ".global main\nmain: stp x29, x30, [sp, #-16]!\nmov x0, #20\nbl malloc\nmov x29, x0\n"
        "adr x0, hi\nbl printf\nmov x0, x29\nbl free\nmov x0, #0\nldp x29, x30, [sp], #16\nret\n"
        'hi: .asciz "hi"\n'
    )
    timeline, seen = replay(write("heap.s", source)), []
    while step := timeline.describe():
        timeline.step()
        seen.append((step.output, [it.size for it in timeline.heap() if not it.is_freed]))
    assert seen[1:8] == [(b"", []), *[(b"", [20])] * 3, (b"hi", [20]), (b"", [20]), (b"", [])]
    assert (len(seen), seen[-1][0], printed(timeline)) == (11, b"", b"hi")


def test_a_file_changes_only_when_committed_and_only_once(write, tmp_path):
    source = (
        '.data\nname: .asciiz "log"\n.text\nmain: la $a0, name\nli $a1, 9\nli $v0, 13\nsyscall\n'
        "move $a0, $v0\nla $a1, name\nli $a2, 3\nli $v0, 15\nsyscall\n"
        "li $a0, 10\nli $v0, 9\nsyscall\n"
    )
    log, timeline = write("log", "old "), replay(write("append.asm", source))
    timeline.step()
    timeline.record.commit_files()
    assert log.read_text() == "old "
    for _ in range(2):
        timeline.run()
        timeline.record.commit_files()
        assert [each[:2] for each in timeline.heap()] == [(0x10040000, 10)]
        timeline.edits.undo()
    again = replay("append.asm", timeline.record.journal())
    again.run()
    again.record.commit_files()
    assert (log.read_text(), again.ending.status) == ("old log", 0)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("mov x0, #17\nmov x8, #220\nsvc 0\n", "another process"),
        ("mov x8, #198\nsvc 0\n", "a socket"),
        ("mrs x0, midr_el1\n", "Unicorn lacks"),
    ],
)
def test_what_cannot_be_replayed_is_named_at_its_line(write, body, said):
    timeline = replay(write("odd.s", START + body + EXIT))
    timeline.run()
    assert (timeline.problem.code, timeline.problem.place.line) == (
        "cannot-replay",
        3 + body.count("\n"),
    )
    assert said in timeline.problem.message


def test_an_endless_loop_can_be_interrupted_and_examined(write):
    timeline, asked = replay(write("spin.s", START + "spin: add x0, x0, #1\nb spin\n")), []
    timeline.interrupted = lambda: asked.append(1) or len(asked) > 100
    assert timeline.run() is Stop.INTERRUPTED
    count = timeline.register("x0")
    timeline.step(backward=True)
    timeline.step(backward=True)
    assert count - 1 == timeline.register("x0") > 50 * SEGMENT - 100
