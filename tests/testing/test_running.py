import re

import pytest

from harness.diagnostics import render
from harness.testing.blame import UndecidedError
from tests.games.models import PROMPT
from tests.support import EXIT, START

ASK = "mov x0, #0\nmov x1, sp\nmov x2, #8\nmov x8, #63\nsvc 0\n"
DRAWS = "".join(
    f"li $v0, {draw}\nsyscall\nmov.d $f12, $f0\nli $v0, {show}\nsyscall\n"
    for draw, show in ((41, 1), (43, 2), (44, 3))
)


def test_run_gives_the_streams_and_the_status(asm, write):
    source = write("copy.s", f"{START}{ASK}mov x2, x0\nmov x0, #2\nmov x8, #64\nsvc 0\n{EXIT}")
    result = asm.run(source, stdin="héllo")
    assert (result.stdout, result.stderr, result.status) == ("", "héllo", 6)


def test_a_function_can_play_the_user_and_memory_is_copied_back(asm):
    seen, position = [], bytearray(4)
    result = asm.run(
        "twentyone",
        seed=7,
        stdin=lambda output: seen.append(output) or "0",
        memory={"deck_position": position},
    )
    assert seen == [result.stdout[: result.stdout.index(PROMPT) + len(PROMPT)]]
    assert position == b"\0\0\0\5"


@pytest.mark.parametrize(
    ("body", "status", "reason", "codes"),
    [
        (f"mov x0, #124\n{EXIT}", 124, "exit", []),
        (f"mov x0, #139\n{EXIT}", 139, "exit", []),
        ("1: b 1b\n", 124, "time", ["endless-loop", "timeout"]),
        (f"mov x1, #0\nldr x0, [x1]\n{EXIT}", 139, "crash", ["bad-address"]),
    ],
)
def test_a_result_says_why_the_run_ended(asm, write, body, status, reason, codes):
    result = asm.run(write("ends.s", START + body), timeout=0.2 if reason == "time" else 10)
    assert (result.status, result.reason) == (status, reason)
    assert [each.code for each in result.diagnostics] == codes
    assert result.stderr.removesuffix("\n") == render(result.diagnostics)


def test_output_is_capped(asm, write):
    flood = f"{START}1: mov x0, #1\nsub x1, sp, #65536\nmov x2, #60000\nmov x8, #64\nsvc 0\nb 1b\n"
    result = asm.run(write("flood.s", flood))
    assert result.status == 124
    assert "[too-much-output]" in result.stderr
    assert result.reason == "output"
    assert len(result.stdout) < 17 << 20


def test_a_program_that_closes_the_probes_channel_still_ends_or_is_stopped(asm, write):
    close = f"{START}mov x0, #200\nmov x8, #57\nsvc 0\n"
    assert asm.run(write("closes.s", f"{close}mov x0, #4\n{EXIT}")).status == 4
    assert asm.run(write("spins.s", f"{close}1: b 1b\n"), timeout=0.3).status == 124


def test_a_signal_from_outside_is_named(asm, write):
    result = asm.run(
        write("kill.s", f"{START}mov x8, #172\nsvc 0\nmov x1, #9\nmov x8, #129\nsvc 0\n")
    )
    assert (result.status, "SIGKILL [signal]" in result.stderr) == (137, True)


def test_scripted_answers_reach_every_random_service(asm, write):
    assert asm.run(write("draw.asm", DRAWS), random=[-5, 0.5, 0.25]).stdout == "-50.50.25"


@pytest.mark.parametrize(
    ("program", "answers", "said"),
    [
        ("twentyone", [0], "request 2 .* no answer left"),
        ("twentyone", [52], "not including, 52"),
        ("game25", [256], "fits in 1 byte"),
        ("game25", b"\1", "no answer left"),
    ],
)
def test_a_script_that_does_not_fit_fails_the_test(asm, program, answers, said):
    with pytest.raises(AssertionError, match=said):
        asm.run(program, random=answers)


def test_a_build_error_fails_the_test_with_its_line(asm, write):
    with pytest.raises(AssertionError, match=r"bad\.s:4: error"):
        asm.run(write("bad.s", START + "bad\n"))
    with pytest.raises(TypeError, match="no option 'targte'"):
        asm.run("game25", targte="mips")


def test_expect_is_literal_unless_given_a_pattern(asm):
    game = asm.play("twentyone", seed=7)
    assert game.expect(re.compile(r"Player's hand: .* = (\d+)\n"))[1] == "20"
    assert game.expect("(0 = stand, 1 = hit): ") == "What would you like to do? "
    game.send(0)
    assert game.finish().stdout == game.transcript
    assert f"{PROMPT}0\nDealer" in game.transcript


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (f"{START}mov x0, #3\n{EXIT}", "exited with status 3"),
        (f"{START}mov x1, #0\nldr x0, [x1]\n", r"crashed\nit\.s:5: error"),
        (f"{START}1: b 1b\n", r"is looping\nit\.s:4: error"),
        (f"{START}{ASK}", "is waiting for input"),
        (".global main\nmain: bl getchar\nbl exit\n", "is waiting for input"),
    ],
    ids=["exit", "crash", "loop", "read", "libc read"],
)
def test_a_failed_expectation_says_what_the_program_is_doing(asm, write, source, said):
    with pytest.raises(
        AssertionError, match=rf"(?s)expected 'never', but the program {said}.*transcript:"
    ):
        asm.play(write("it.s", source), timeout=0.5).expect("never")


def test_a_dialogue_goes_on_after_a_failure_that_shows_the_transcript(asm):
    game = asm.play("twentyone", seed=7)
    with pytest.raises(AssertionError, match=r"(?s)waiting for input.*\| Dealer's hand: 10 3 = 13"):
        game.finish()
    game.send("0")
    game.expect("You won!")


def test_a_libc_prompt_is_answered(asm, write):
    source = (
        '#include <stdio.h>\nint main(void) { int n; printf("n? "); scanf("%d", &n); return n; }'
    )
    game = asm.play(write("ask.c", source))
    game.expect("n? ")
    game.send(9)
    assert game.finish().status == 9


def test_a_function_as_input_says_that_it_cannot_answer_libc(asm, write):
    source = write("ask.c", "#include <stdio.h>\nint main(void) { return getchar() == 53; }")
    with pytest.raises(UndecidedError, match="reads through the C library"):
        asm.run(source, stdin=lambda _: "5")
    quiet = write("quiet.c", "int main(void) { return 3; }")
    assert asm.run(quiet, stdin=lambda _: "5").status == 3


def test_sleeps_can_be_skipped(asm, write):
    source = write("nap.asm", "main: li $a0, 3600000\nli $v0, 32\nsyscall\n")
    assert asm.run(source, sleep=False).status == 0
