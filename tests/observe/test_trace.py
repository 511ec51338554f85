"""`trace` and `profile`, as a user runs them."""

import json
import subprocess
import sys

from tests.support import ASMLAB, EXIT, START, asmlab, command, on_terminal, status_at_end

DEAL = f""".data
hand: .byte 0, 0, 0
{START}ldr x1, =hand
mov w0, #-3
next: bl deal
adds w0, w0, #1
b.ne next
mov x0, #7
{EXIT}deal: strb w0, [x1], #1  // a card
ret
.global unused
unused: nop
ret
"""
DOUBLE = """.data
twice: .word 0
half: .double 0.5
.text
main: li $v0, 5
syscall
add $a0, $v0, $v0
sw $a0, twice
l.d $f2, half
li $v0, 1
syscall
li $v0, 10
syscall
"""


def lines(done):
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def objects(*words, **options):
    done = asmlab("trace", *words, "--format=json", **options)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_line_shows_what_it_changed(write):
    done = asmlab("trace", write("deal.s", DEAL))
    shown = lines(done)
    assert (done.returncode, done.stderr, len(shown)) == (7, "", 20)
    assert shown[3] == "deal.s:14 strb w0, [x1], #1 hand[0]: 0 -> -3 x1: hand -> hand+1"
    assert (shown[6], shown[16]) == ("deal.s:10 b.ne next taken", "deal.s:10 b.ne next not taken")


def test_steps_keep_their_numbers_when_others_are_left_out(write):
    def numbers(*options):
        return [each["step"] for each in objects("deal.s", *options)]

    write("deal.s", DEAL)
    assert numbers("--watch=hand") == [4, 9, 14]
    assert numbers("--watch=w0") == [2, 6, 11, 16, 18]
    assert numbers("--function=deal") == [4, 5, 9, 10, 14, 15]
    assert numbers("--last=3") == [-3, -2, -1]
    assert numbers("--last=2", "--watch=hand") == [-12, -7]


def test_a_name_that_is_nothing_is_refused(write):
    done = asmlab("trace", write("deal.s", DEAL), "--watch=hands")
    assert (done.returncode, done.stdout) == (125, "")
    assert "did you mean `hand`?" in done.stderr


def test_a_mars_program_reads_and_prints_and_can_be_repeated(write):
    steps = objects(write("double.asm", DOUBLE), stdin="21\n")
    assert [each["line"] for each in steps] == list(range(5, 14))
    assert steps[1]["changes"] == [{"what": "$v0", "old": 5, "new": 21}]
    assert steps[3]["changes"] == [{"what": "twice", "old": 0, "new": 42}]
    assert steps[4]["changes"] == [{"what": "$f2", "old": 0.0, "new": 0.5}]
    assert [each["output"] for each in steps] == [*[""] * 6, "42", "", ""]
    assert objects("double.asm", "--again") == steps
    assert objects("double.asm", "--again", "--stdin", write("in", "4\n"))[6]["output"] == "8"


def test_an_edit_that_wants_more_input_is_pointed_out(write):
    asmlab("run", write("double.asm", DOUBLE), stdin="21\n")
    write("double.asm", DOUBLE.replace("add $a0", "li $v0, 5\nsyscall\nadd $a0"))
    done = asmlab("trace", "double.asm", "--again", stdin="4\n")
    assert 'prints "8"' in done.stdout
    assert done.stderr.startswith("double.asm:8: note: the last run stops fitting")


def test_a_library_call_shows_its_result_and_not_its_scratch(write):
    source = """.data
n: .word 0
format: .asciz "%d"
.text
.global main
main: stp x29, x30, [sp, -16]!
ldr x0, =format
ldr x1, =n
bl scanf
ldr x0, =format
mov x1, 5
bl printf
ldp x29, x30, [sp], 16
ret
"""
    shown = lines(asmlab("trace", write("c.s", source), stdin="12\n"))
    assert shown[3] == 'c.s:9 bl scanf n: 0 -> 12 x0: format -> 1 reads "12\\n"'
    assert shown[6] == 'c.s:12 bl printf x0: format -> 1 prints "5"'
    assert shown[8:] == ["c.s:14 ret"]


def test_a_crash_is_explained_after_the_trace(write):
    done = asmlab("trace", write("null.s", f"{START}mov x1, 52\nldr x0, [x1]\n"))
    assert (done.returncode, lines(done)[-1]) == (139, "null.s:5 ldr x0, [x1]")
    assert "[bad-address]" in done.stderr


def test_an_endless_loop_can_be_stopped(write):
    write("loop.s", f"{START}1: add x0, x0, 1\nb 1b\n")
    done = asmlab("trace", "loop.s", "--last=4", "--timeout=0.3")
    assert (done.returncode, len(lines(done))) == (124, 4)
    assert "[timeout]" in done.stderr
    with on_terminal("trace", "loop.s") as child:
        child.expect("x0: 5 -> 6")
        child.sendintr()
        child.expect(r"\[interrupted\]")
        assert status_at_end(child) == 130
    pipe = subprocess.PIPE
    with subprocess.Popen([*ASMLAB, "trace", "loop.s"], stdout=pipe, stderr=pipe) as piped:
        piped.stdout.readline()
        piped.stdout.close()
        assert (piped.stderr.read(), piped.wait()) == (b"", 141)


def test_a_computed_device_address_brings_the_devices(write):
    source = "main: li $v0, 5\nsyscall\nli $t0, -1\nsllv $t0, $t0, $v0\nlw $a0, 8($t0)\n"
    write("ready.asm", f"{source}li $v0, 17\nsyscall\n")
    for name in ("trace", "profile"):
        done = asmlab(name, "ready.asm", "--stdin", write("in", "16\n"))
        assert (done.returncode, done.stderr) == (1, "")


def test_a_program_that_forks_gets_one_message(write):
    write("fork.s", f"{START}mov x0, 17\nmov x8, 220\nsvc 0\n{EXIT}")
    for name in ("trace", "profile"):
        done = asmlab(name, "fork.s")
        assert (done.returncode, done.stderr.count("[cannot-replay]")) == (125, 1)


def test_a_profile_counts_lines_and_functions(write):
    done = asmlab("profile", write("deal.s", DEAL), "--format=json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["instructions"]) == (7, 20)
    assert [each["count"] for each in found["lines"]] == [1, 1, 3, 3, 3, 1, 1, 1, 3, 3, 0, 0]
    functions = [tuple(each.values()) for each in found["functions"]]
    assert functions == [("_start", 1, 14), ("deal", 3, 6), ("unused", 0, 0)]
    assert lines(asmlab("profile", "deal.s"))[-1] == "never ran: deal.s:17-18"


def test_a_profile_leaves_the_programs_output_on_standard_error(write):
    done = asmlab("profile", write("double.asm", DOUBLE), "--format=json", stdin="21\n")
    assert (done.stderr, json.loads(done.stdout)["instructions"]) == ("42", 9)


def test_genhtml_opens_the_lcov(write):
    write("deal.info", asmlab("profile", write("deal.s", DEAL), "--format=lcov").stdout)
    done = command(["genhtml", "deal.info", "-o", "coverage"])
    assert (done.returncode, done.stderr) == (0, "")
    assert "(10 of 12 lines)" in done.stdout
    assert "(2 of 3 functions)" in done.stdout


def test_without_unicorn_a_program_still_runs_and_trace_says_what_is_missing(write):
    hidden = (
        "import sys; sys.modules['unicorn'] = None; from harness.cli.main import asmlab; asmlab()"
    )
    without = [sys.executable, "-c", hidden]
    assert command([*without, "run", "game25"]).returncode == 0
    crash = command([*without, "run", write("null.s", START + "mov x1, 0\nldr x0, [x1]\n")])
    assert (crash.returncode, "null.s:5: error" in crash.stderr) == (139, True)
    done = command([*without, "trace", "game25"])
    assert (done.returncode, "[missing-tool]" in done.stderr) == (125, True)
