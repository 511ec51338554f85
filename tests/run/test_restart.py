"""A restarted program must not be able to tell."""

import contextlib

import pytest

from harness.inferior.runner import Runner
from harness.run.inputs import Inputs
from harness.run.outcome import Reason
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import EXIT, START

# Each adds up what an earlier run would have left behind, and then leaves it.
BUMP = "ldr x2, [x1]\nadd x0, x0, x2\nadd x2, x2, #1\nstr x2, [x1]\n"
PLACES = (
    "ldr x1, =small",
    "ldr x1, =large + 300000",
    "sub x1, sp, #64",
    "sub x1, sp, #0x100000",
    "mov x1, sp",
)
AARCH64 = (
    f"{START}fmov x0, d9\nadd x0, x0, x20\n"
    + "".join(f"{each}\n{BUMP}" for each in PLACES)
    + f"mov x20, #9\nfmov d9, x20\n{EXIT}.data\nsmall: .quad 4\n.bss\nlarge: .skip 400000\n"
)
MARS = (
    ".data\nsmall: .word 4\n.text\nmain: mfhi $s0\nmfc1 $t0, $f4\n"
    "add $s0, $s0, $t0\nli $a0, 4\nli $v0, 9\nsyscall\n"
    + "".join(
        f"lw $t0, {at}\nadd $s0, $s0, $t0\naddi $t0, $t0, 1\nsw $t0, {at}\n"
        for at in ("small", "($v0)", "($gp)", "-900000($sp)", "4096($sp)")
    )
    + "mthi $t0\nmtc1 $t0, $f4\nli $v0, 5\nsyscall\nadd $a0, $s0, $v0\nli $v0, 17\nsyscall\n"
)


def rounds(path):
    """The statuses of three runs, and how many processes they took."""
    with contextlib.closing(Runner(Setup(builder.build(path)))) as runner:
        results = [
            (runner.run(Inputs(1, stdin=b"1\n7\n"), 10), runner.inferior.child.process.pid)
            for _ in range(3)
        ]
    assert all(outcome.reason is Reason.EXIT for outcome, _ in results)
    return [outcome.status for outcome, _ in results], len({pid for _, pid in results})


@pytest.mark.parametrize(
    ("name", "source"), [("a.s", AARCH64), ("a.asm", MARS)], ids=["aarch64", "mars"]
)
def test_one_process_serves_and_starts_afresh_each_time(write, name, source):
    assert rounds(write(name, source)) == ([5, 5, 5], 1)


def test_a_program_that_opens_a_file_gets_a_new_process(write):
    source = (
        f"{START}mov x0, #-100\nadr x1, name\nmov x2, #0\n"
        f'mov x8, #56\nsvc 0\n{EXIT}name: .asciz "/"\n'
    )
    assert rounds(write("open.s", source)) == ([3, 3, 3], 3)


WITH_LIBC = r"""
#include <stdio.h>
#include <stdlib.h>
int runs = 4;
int main(void) {
    int number, *block = malloc(SIZE);
    scanf("%d", &number);
    printf("%d\n", number);
    return runs++ + block[50]++ + number + rand() - 1804289383;
}
"""


@pytest.mark.parametrize(("size", "processes"), [(400, 1), (4_000_000, 3)])
def test_libc_starts_afresh_in_place_unless_it_has_asked_for_more_memory(write, size, processes):
    assert rounds(write("c.c", WITH_LIBC.replace("SIZE", str(size)))) == ([5, 5, 5], processes)


def test_a_main_that_only_returns_is_restarted(write):
    assert rounds(write("main.s", ".global main\nmain: mov w0, #2\nret\n")) == ([2, 2, 2], 1)
