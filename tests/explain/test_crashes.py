"""What is said when a program crashes or is stopped."""

import re

import pytest

from harness.arch.aarch64 import AARCH64
from tests.check.samples import (
    HANG,
    MISTAKES,
    WAIT_LIMIT,
    codes,
    first_lines,
    mistakes,
    run_sample,
    short_name,
)
from tests.support import EXIT, START, marked_lines, on_terminal, status_at_end

MAIN = ".global main\nmain:\nstp x29, x30, [sp, #-16]!\nmov x29, sp\n"


@pytest.fixture
def report_of(asm, write):
    def report_of(source, name="program.s", **options):
        return asm.run(write(name, source), timeout=WAIT_LIMIT, **options).stderr

    return report_of


def report_allowing_for_slowness(asm, path, is_expected):
    """Only a run that timed out is repeated: a slow machine may not have reached the mistake."""
    for timeout in (HANG, 10 * HANG, WAIT_LIMIT / 4):
        report = run_sample(asm, path, timeout).stderr
        if "timeout" not in codes(report) or is_expected(report):
            break
    return report


@pytest.mark.parametrize("path", mistakes("run"), ids=short_name)
def test_the_report_names_a_marked_line_first_or_in_a_note_just_after(asm, path):
    def names_it(report):
        return marked_lines(path).intersection(first_lines(report))

    report = report_allowing_for_slowness(asm, path, names_it)
    assert names_it(report), report
    assert "core dumped" not in report


@pytest.mark.parametrize(
    ("sample", "expected", "words"),
    [
        ("aarch64/value-used-as-address.s", "bad-address", "the contents of"),
        ("aarch64/puts-given-contents.s", "bad-address", "its bytes spell 'hello wo'"),
        ("aarch64/strlen-of-null.s", "bad-address", "inside `strlen`"),
        ("aarch64/tail-call-to-puts.s", "bad-address", "x0 got the value 7"),
        ("aarch64/pointer-through-local.s", "bad-address", "x0 got the value 0"),
        ("aarch64/index-far-out.s", "bad-address", "x2 got the value"),
        ("aarch64/crash-in-callback.s", "bad-address", "called from main"),
        ("mips/crash-in-macro.asm", "bad-address", "in this line of the macro"),
        ("aarch64/strcpy-into-rodata.s", "read-only", "`to`, in .rodata,"),
        ("mips/unscaled-array-index.asm", "unaligned-access", "multiply an index by 4"),
        ("mips/word-after-string.asm", "unaligned-access", "`.align 2`"),
        ("aarch64/code-in-data.s", "code-in-data", "`.text`"),
        ("aarch64/main-runs-off.s", "falls-through", "end the function with `ret`"),
        ("aarch64/wrong-exit-number.s", "falls-through", "x8 must be 93"),
        ("aarch64/ret-from-start.s", "return-from-start bad-return", "nothing called it"),
        ("mips/restores-ra-from-wrong-slot.asm", "wrong-slot bad-return", "address 0x3"),
        (
            "mips/local-array-overflows.asm",
            "overwritten-return-address bad-return",
            "overwrote the saved return address",
        ),
        ("aarch64/call-through-null.s", "bad-jump", "the contents of `handler`"),
        ("aarch64/pushes-forever.s", "stack-overflow", "pushes and never pops"),
        ("aarch64/double-free.s", "signal", "SIGABRT inside `free`"),
        ("mips/overflow.asm", "overflow", "$t0 is 0x40000000"),
        ("mips/mulo-overflows.asm", "overflow", "32 bits"),
        ("mips/divide-by-zero.asm", "divide-by-zero", "$t1 got the value 0"),
        ("mips/trap.asm", "trap", "`teqi`"),
        ("mips/input-ends.asm", "end-of-input", "an integer"),
        ("mips/input-is-a-word.asm", "bad-input", "'seven'"),
        ("mips/heap-runs-out.asm", "heap-exhausted", "65,536 more bytes"),
        ("mips/random-below-zero.asm", "bad-bound", "below 0"),
        ("mips/syscall-number-forgotten.asm", "clobbered-register unknown-syscall", "syscall 250"),
    ],
)
def test_a_crash_has_its_code_after_any_finding_that_caused_it(asm, sample, expected, words):
    report = run_sample(asm, MISTAKES / sample).stderr
    assert codes(report) == expected.split(), report
    assert words in report


@pytest.mark.parametrize(
    ("sample", "expected", "words"),
    [
        ("mips/lost-ra.asm", "lost-return-address timeout", "looping"),
        ("aarch64/counter-clobbered-forever.s", "unsaved-register timeout", "x19"),
        ("aarch64/outer-loop-never-ends.s", "timeout", "nothing in the loop changes"),
        ("aarch64/sleeps.s", "timeout", "inside this system call"),
    ],
)
def test_a_hang_has_its_code_after_any_finding_that_caused_it(asm, sample, expected, words):
    report = report_allowing_for_slowness(asm, MISTAKES / sample, lambda said: words in said)
    assert codes(report) == expected.split(), report
    assert words in report


def test_calls_are_listed_without_frame_pointers(asm):
    report = run_sample(asm, MISTAKES / "mips/bad-pointer-passed-down.asm").stderr
    assert re.search(r"called from outer \(.*:14\), from main \(.*:7\)\n", report)


def test_a_mutual_recursion_is_folded(asm):
    report = run_sample(asm, MISTAKES / "aarch64/mutual-recursion.s").stderr
    calls = report.splitlines()[-1]
    assert sorted(re.findall(r"from (\w+) \([^)]*\) [\d,]{7} times", calls)) == ["ping", "pong"]
    assert re.search(r"from _start \([^)]*\)$", calls)


@pytest.mark.parametrize("length", [1, 2])
def test_a_missing_exit_is_named_whatever_padding_follows_the_code(report_of, write, length):
    other = write("other.s", ".global f\nf: ret\n")
    report = report_of(START + "bl f\n" + "mov x1, x0\n" * length, link=other)
    assert codes(report)[0] == "falls-through"
    assert first_lines(report)[0] == 4 + length


def test_a_crash_in_c_is_traced_to_the_assembly_that_passed_the_pointer(report_of, write):
    other = write("first.c", "int first(int *p) {\n    return *p;\n}\n")
    report = report_of(MAIN + "mov x0, #0\nbl first\nbl exit\n", link=other)
    assert "first.c:2: error: the program crashed reading address 0x0" in report
    assert "program.s:5: note: x0 got the value 0" in report


@pytest.mark.skipif(AARCH64.runs_natively, reason="this processor may have the instruction")
def test_an_instruction_that_a_pi_lacks_comes_with_the_way_to_run_it(report_of):
    source = START + "mov x1, sp\nldadd xzr, x0, [x1]\n" + EXIT
    report = report_of(source)
    assert codes(report) == ["illegal-instruction"]
    assert "--cpu max" in report
    assert report_of(source, cpu="max") == ""


def test_an_instruction_of_the_kernels_is_not_blamed_on_the_processor(report_of):
    report = report_of(START + "mrs x0, sctlr_el1\n" + EXIT)
    assert codes(report) == ["illegal-instruction"]
    assert "--cpu" not in report


def test_a_misaligned_sp_is_explained_where_it_faults(report_of):
    """Hardware raises this bus error and emulators do not, so a timer raises it for them."""
    report = report_of(
        START
        + """sub sp, sp, #8
        mov x0, #1; ldr x1, =event; ldr x2, =timer; mov x8, #107; svc #0  // timer_create
        ldr w0, [x2]; mov x1, #0; ldr x2, =delay; mov x3, #0; mov x8, #110; svc #0  // timer_settime
        b again
        again: str xzr, [sp]
        b again
        .data
        event: .word 0, 0, 7, 0; .skip 48  // SIGBUS
        delay: .quad 0, 0, 0, 300000000
        timer: .word 0
        """
    )
    assert set(codes(report)) == {"misaligned-stack"}
    assert "the stack pointer is not aligned" in report
    assert first_lines(report)[0] == START.count("\n") + 1


def test_a_misaligned_sp_on_mips_is_blamed_on_the_line_that_moved_it(report_of):
    report = report_of("main: addi $sp, $sp, -6\nsw $zero, 0($sp)\n", "program.asm")
    assert set(codes(report)) == {"misaligned-stack"}
    assert first_lines(report)[0] == 1


def test_a_crash_in_a_delay_slot_is_placed_at_its_branch_or_itself(report_of):
    source = ".set noreorder\n.globl __start\n__start: li $a0, 4\nb __start\nlw $v0, 0($a0)\n"
    report = report_of(source, dialect="gnu")
    assert codes(report) == ["bad-address"]
    assert first_lines(report)[0] in (4, 5)


def test_endless_output_is_stopped_at_the_loop(report_of):
    source = START + "mov x0, #1\nldr x1, =text\nmov x2, #60000\nmov x8, #64\nsvc #0\nb _start\n"
    report = report_of(source + ".bss\ntext: .skip 60000\n")
    assert codes(report) == ["endless-loop", "too-much-output"]
    assert "no branch leaves this loop" in report


@pytest.mark.parametrize(
    "wreck",
    [
        "mov x0, #0\nmov sp, x0\nstr x0, [sp]",
        "mov x29, sp\nstr x29, [sp]\nmov x0, #1\nbl strlen",
        "mov x0, #-16\nmov sp, x0\nmov x29, x0\nmov x0, #1\nbl puts",
        "mov x0, sp\nadr x1, main + 20\n1: str x1, [x0], #8\nb 1b",
        "mov x30, #-1\nret",
        "adr x0, main + 2\nbr x0",
    ],
)
def test_a_program_that_wrecks_its_stack_or_registers_still_gets_a_report(report_of, wreck):
    assert codes(report_of(f"{MAIN}{wreck}\n"))


def test_a_bad_string_is_blamed_on_its_syscall_and_the_call_before(report_of):
    source = "main: nop\njal show\nli $v0, 10\nsyscall\nshow: li $a0, 7\nli $v0, 4\nsyscall\njr $ra"
    report = report_of(source, "show.asm")
    assert re.search(r"show.asm:7: error: .*0x7.*show.asm:2", report, re.DOTALL)


READERS = {
    "raw.s": (START + "mov x0, #0\nmov x1, sp\nmov x2, #1\nmov x8, #63\nsvc #0\n" + EXIT, 8),
    "libc.s": (MAIN + "bl getchar\nbl exit\n", 5),
    "mars.asm": ("main: li $v0, 5\nsyscall\n", 2),
}


@pytest.mark.parametrize("name", READERS)
def test_a_timeout_says_that_the_program_was_waiting_for_input(write, name):
    source, line = READERS[name]
    for seconds in (0.5, 5, 30):  # a slow machine takes longer to reach the read
        with on_terminal("run", write(name, source), "--timeout", seconds, NO_COLOR="1") as child:
            assert status_at_end(child) == 124
        if "waiting for input" in child.before:
            break
    assert re.search(rf"{name}:{line}: error: .* waiting for input here \[timeout\]", child.before)


def test_ctrl_c_says_where_the_program_was(write):
    path = write("spin.asm", "main: li $a0, 7\nli $v0, 1\nsyscall\nli $v0, 5\nsyscall\n")
    with on_terminal("run", path, NO_COLOR="1") as child:
        child.expect_exact("7")
        child.sendintr()
        assert status_at_end(child) == 130
    assert re.search(r"spin.asm:\d: note: the program was interrupted.*\[interrupted", child.before)


def test_an_entry_that_is_followed_only_by_data_is_named(report_of):
    report = report_of(START + 'text: .asciz "Hello, world"\n')
    assert (codes(report), first_lines(report)) == (["falls-through"], [3])


@pytest.mark.parametrize(
    ("sample", "words"),
    [
        ("divide-by-zero", "r1 got the value 0 here"),
        ("jump-table-index-too-big", "pc got the value 5 here"),
        ("lost-lr", "`push {ip, lr}`"),
        ("floats-without-vmrs", "`vmrs APSR_nzcv, fpscr`"),
        ("sub-sets-no-flags", "such as `subs`"),
        ("thumb-function-without-type", "that is Thumb code [wrong-instruction-set]"),
    ],
)
def test_a_report_on_32_bit_arm_has_its_own_words(asm, sample, words):
    path = MISTAKES / "arm" / f"{sample}.s"
    assert words in report_allowing_for_slowness(asm, path, lambda report: words in report)
