"""Values are followed through the whole program, and a bug is told from a habit."""

import json
import subprocess

import pytest

from harness.diagnostics import render
from tests.support import EXIT, START, asmlab

END = "li $v0, 10\nsyscall\n"
BACK = "jr $ra\n"
PUSH, POP = "addi $sp, $sp, -4\nsw $ra, ($sp)\n", "lw $ra, ($sp)\naddi $sp, $sp, 4\n"
LINK, UNLINK = "stp x29, x30, [sp, #-16]!\n", "ldp x29, x30, [sp], #16\nret\n"

UNSAVED_BUG = ("bug", "error", "unsaved-register")
UNSAVED_HABIT = ("convention", "error", "unsaved-register")
UNSAVED_RISK = ("risk", "error", "unsaved-register")
PASSED_IN = ("convention", "warning", "unset-register")
UNSET_BUG = ("bug", "error", "unset-register")
UNSET_RISK = ("risk", "error", "unset-register")
UNSET_HABIT = ("convention", "error", "unset-register")
CLOBBERED_BUG = ("bug", "error", "clobbered-register")
CLOBBERED_HABIT = ("convention", "warning", "clobbered-register")


def show(register):
    return f"move $a0, {register}\nli $v0, 1\nsyscall\n"


def scratch(register):
    return f"li {register}, 33\n{show(register)}{BACK}"


MARS = {
    "no caller uses the register": (f"jal f\n{END}f: {scratch('$s1')}", [UNSAVED_HABIT]),
    "the caller keeps a value": (
        f"li $s1, 1\njal f\n{show('$s1')}{END}f: {scratch('$s1')}",
        [UNSAVED_BUG],
    ),
    "a caller further up keeps a value": (
        f"li $s1, 1\njal g\n{show('$s1')}{END}g: {PUSH}jal f\n{POP}{BACK}f: {scratch('$s1')}",
        [UNSAVED_BUG],
    ),
    "the caller's loop counter is lost": (
        f"li $s1, 0\nl: beq $s1, 3, e\njal f\naddi $s1, $s1, 1\nj l\ne: {END}f: li $s1, 9\n{BACK}",
        [UNSAVED_BUG],
    ),
    "a result in a saved register": (
        f"jal g\n{END}g: {PUSH}jal f\n{show('$s5')}{POP}{BACK}f: li $s5, 7\n{BACK}",
        [UNSAVED_HABIT],
    ),
    "a shared counter": (
        f"li $s0, 1\njal f\n{show('$s0')}{END}f: addi $s0, $s0, 1\n{BACK}",
        [UNSAVED_RISK],
    ),
    "a result in a temporary": (
        f"jal f\n{show('$t0')}{END}f: li $t0, 7\n{BACK}",
        [CLOBBERED_HABIT],
    ),
    "a temporary is lost": (
        f"li $t0, 1\njal f\n{show('$t0')}{END}f: li $t0, 7\n{BACK}",
        [CLOBBERED_BUG],
    ),
    "set two calls up": (
        f"li $s3, 4\njal g\n{END}g: {PUSH}jal f\n{POP}{BACK}f: {show('$s3')}{BACK}",
        [PASSED_IN],
    ),
    "set for one call of two": (
        f"jal f\nli $t3, 4\njal f\n{END}f: {show('$t3')}{BACK}",
        [UNSET_RISK],
    ),
    "set by nothing": (f"jal f\n{END}f: {show('$t3')}{BACK}", [UNSET_BUG]),
    "never called": (f"{END}f: addu $v0, $a0, $v1\n{BACK}", [PASSED_IN]),
    "counting from the first zero": (
        f"l: addi $t0, $t0, 1\nblt $t0, 9, l\n{END}",
        [UNSET_HABIT],
    ),
    "a flag that starts at zero": (f"l: bnez $t0, e\nli $t0, 1\nj l\ne: {END}", [UNSET_HABIT]),
    "a test of what nothing sets": (f"bnez $t0, e\n{show('$zero')}e: {END}", [UNSET_BUG]),
    "a fragment with no output": (f"bnez $t0, e\nnop\ne: {END}", [UNSET_RISK]),
    "a double is copied by adding zero": (
        f"li $v0, 7\nsyscall\nadd.d $f12, $f0, $f4\nli $v0, 3\nsyscall\n{END}",
        [UNSET_HABIT],
    ),
    "a double is multiplied by zero": (
        f"li $v0, 7\nsyscall\nmul.d $f12, $f0, $f4\nli $v0, 3\nsyscall\n{END}",
        [UNSET_BUG],
    ),
    "the result is never used": (f"ori $t0, $t1, 4\n{END}", [UNSET_HABIT]),
    "the result is printed": (f"ori $t0, $t1, 4\n{show('$t0')}{END}", [UNSET_BUG]),
    "only a later result is printed": (f"ori $t0, $t1, 4\n{show('$t1')}{END}", [UNSET_BUG]),
    "a product is built in a cleared register": (
        f"li $t5, 0\njal f\n{show('$t5')}{END}"
        f"f: li $t5, 2\nl: add $t5, $t5, $t5\nblt $t5, 99, l\n{BACK}",
        [("risk", "error", "clobbered-register")],
    ),
    "a wrong argument that never runs": (
        f"{END}f: li $a0, 65\nli $v0, 4\nsyscall\n{BACK}",
        [("convention", "error", "wrong-argument")],
    ),
    "a wrong argument that runs": (
        f"jal f\n{END}f: li $a0, 65\nli $v0, 4\nsyscall\n{BACK}",
        [("bug", "error", "wrong-argument")],
    ),
    "the callee pops its argument": (
        f"jal g\n{END}g: {PUSH}addi $sp, $sp, -4\nsw $zero, ($sp)\njal f\n{POP}{BACK}"
        f"f: lw $v0, ($sp)\naddi $sp, $sp, 4\n{BACK}",
        [("convention", "error", "unbalanced-stack")],
    ),
    "the callee leaks under its caller's frame": (
        f"jal g\n{END}g: {PUSH}jal f\n{POP}{BACK}f: addi $sp, $sp, -4\n{BACK}",
        [("bug", "error", "unbalanced-stack")],
    ),
    "a retry leaves the count above zero": (
        "li $t0, 2\nli $v0, 1\nl: beqz $t0, e\nli $v0, 5\nsyscall\nbltz $v0, l\n"
        f"addi $t0, $t0, -1\nli $v0, 1\nj l\ne: li $a0, 1\nsyscall\n{END}",
        [],
    ),
}
AARCH64 = {
    "a sum from the first zero": (f"{START}add x9, x9, #1\nmov x0, x9\n{EXIT}", [UNSET_HABIT]),
    "a sum from what the library left": (
        ".global main\nmain: add x9, x9, #1\nmov x0, x9\nret\n",
        [UNSET_BUG],
    ),
    "callers unknown": (".global f\nf: mov x19, #1\nret\n", [UNSAVED_RISK]),
    "called through a pointer": (
        f"{START}adr x1, f\nblr x1\n{EXIT}f: mov x19, #1\nmov x0, x19\nret\n",
        [UNSAVED_RISK],
    ),
    "no callee writes it": (
        f"{START}mov x2, sp\nbl g\nldr x0, [x2]\n{EXIT}g: {LINK}bl f\nbl f\n{UNLINK}"
        "f: ldr x0, [x2]\nret\n",
        [CLOBBERED_HABIT] * 2,
    ),
    "a later callee reaches the library": (
        f".global main\nmain: {LINK}mov x9, #1\nbl f\nbl g\nmov x0, x9\n{UNLINK}f: ret\n"
        f"g: {LINK}bl getchar\n{UNLINK}",
        [("bug", "warning", "clobbered-register")],
    ),
    "set by an earlier callee": (
        f"{START}bl f\nbl g\n{EXIT}f: mov x9, #1\nret\ng: add x0, x9, x9\nret\n",
        [PASSED_IN],
    ),
    "a call that serves as a jump to the epilogue": (
        f".global f\nf: {LINK}cbz x0, 1f\nbl out\n1: mov x0, #1\nout: {UNLINK}",
        [],
    ),
    "msr sets the flags": (".global f\nf: msr nzcv, x0\ncset w0, ne\nret\n", []),
    "an SVE2 match sets the flags": (
        ".arch armv8-a+sve2\n.global f\nf: match p1.b, p0/z, z0.b, z1.b\ncset w0, ne\nret\n",
        [],
    ),
}
MIXED = f"main: jal g\nli $s1, 1\njal f\n{show('$s1')}{END}g: {scratch('$s2')}f: {scratch('$s1')}"


def verdicts(found):
    return [(each.impact, each.severity, each.code) for each in found]


@pytest.mark.parametrize("name", MARS)
def test_the_impact_in_a_mars_program(asm, write, name):
    source, expected = MARS[name]
    found = asm.check(write("program.asm", f"main: {source}"))
    assert verdicts(found) == expected, render(found)


@pytest.mark.parametrize("name", AARCH64)
def test_the_impact_in_an_aarch64_program(asm, write, name):
    source, expected = AARCH64[name]
    found = asm.check(write("program.s", source))
    assert verdicts(found) == expected, render(found)


def test_a_bare_entry_does_start_with_zeros(asm, write):
    merged = "".join(f"orr x0, x0, x{number}\n" for number in range(1, 30))
    assert asm.run(write("p.s", f"{START}{merged}cmp x0, #0\ncset x0, ne\n{EXIT}")).status == 0


@pytest.mark.parametrize(
    ("helper", "impact"),
    [
        ("mov x10, #1\nmov x8, #172\nsvc #0\nret\n", "convention"),
        ("cbz x0, 1f\nret\n1: mov x9, #1\nret\n", "bug"),
        (f"{LINK}bl 1f\n{UNLINK}1: mov x9, #1\nret\n", "bug"),
        ("br x1\n", "risk"),
        ("str x9, [sp, #-16]!\nmov x9, #1\nldr x9, [sp], #16\nret\n", "risk"),
    ],
)
def test_an_object_file_is_read_for_what_it_changes(asm, write, helper, impact):
    source = write("helper.txt", f".global helper\nhelper: {helper}")
    path = write("p.s", f"{START}mov x9, #0\nbl helper\nmov x0, x9\n{EXIT}")
    subprocess.run(["aarch64-linux-gnu-as", source, "-o", path.with_name("helper.o")], check=True)
    assert verdicts(asm.check(path)) == [(impact, "warning", "clobbered-register")]


def test_a_call_is_not_said_to_expect_a_register_that_it_never_uses(asm, write):
    [found] = asm.check(write("program.asm", "main: " + MARS["no caller uses the register"][0]))
    assert found.message == "`f` changes $s1 without saving it"
    assert [note.message for note in found.notes] == [
        "nothing relies on $s1 surviving this call yet"
    ]


def test_the_tip_for_a_result_is_not_to_restore_its_register(asm, write):
    [found] = asm.check(write("program.asm", "main: " + MARS["a result in a saved register"][0]))
    assert "convention" in found.message
    assert "$v0" in found.tip and "restore" not in found.tip


def test_text_shows_bugs_first_and_the_rest_briefly_by_function(write):
    bug, heading, habits = asmlab("check", write("p.asm", MIXED)).stdout.split("\n\n")
    assert "`f` changes $s1" in bug and "tip: " in bug
    assert "a rule is broken, but this program gets away with it" in heading
    assert habits.splitlines() == [
        "In `g`:",
        "p.asm:9: error: `g` changes $s2 without saving it [unsaved-register]",
    ]


def test_text_shows_a_risk_in_full_and_does_not_call_it_harmless(write):
    report = asmlab("check", write("p.s", AARCH64["callers unknown"][0])).stdout
    assert report.startswith("1 finding that may or may not matter here:")
    assert "tip: " in report and "gets away" not in report


def test_json_gives_each_impact(write):
    found = json.loads(asmlab("check", write("p.asm", MIXED), "--format", "json").stdout)
    assert [each["impact"] for each in found] == ["convention", "bug"]


def test_strict_fails_on_any_finding_and_shows_its_tip(write):
    path = write("p.asm", "main: li $t0, 1\n")
    usual, strict = asmlab("check", path), asmlab("check", path, "--strict")
    assert (usual.returncode, strict.returncode) == (0, 1)
    assert "tip: " in strict.stdout and "tip: " not in usual.stdout
    assert asmlab("check", write("q.asm", f"main: {END}"), "--strict").returncode == 0


def test_no_branch_is_said_to_skip_a_write_that_comes_after_the_read(asm, write):
    [found] = asm.check(write("p.asm", f"main: beq $t0, 1, e\nli $t0, 1\nj main\ne: {END}"))
    assert not any("skip" in note.message for note in found.notes)


@pytest.mark.parametrize(("effect", "impact"), [("nop", "risk"), ("str r2, [r1]", "bug")])
def test_a_function_with_no_other_effect_is_meant_to_change_its_arguments(
    asm, write, effect, impact
):
    source = (
        ".global _start\n_start: mov r1, sp\nldr r2, [sp]\nbl halve\nmov r0, r2\nmov r7, #1\n"
        f"svc #0\nhalve: asr r2, r2, #1\n{effect}\ncmp r2, #9\nbgt halve\nbx lr\n"
    )
    assert [each.impact for each in asm.check(write("a.s", source))] == [impact]


def test_a_return_through_the_address_that_main_kept_in_a_variable_is_only_a_risk(asm, write):
    source = (
        ".data\nback: .word 0\n.text\n.global main\nmain: ldr r1, =back\nstr lr, [r1]\nbl leave\n"
        "leave: ldr lr, =back\nldr lr, [lr]\nbx lr\n"
    )
    found = asm.check(write("a.s", source))
    assert {each.impact for each in found if each.code == "lost-return-address"} == {"risk"}
