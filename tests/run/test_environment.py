"""A journal keeps no environment variable's value, and a replay never makes one up."""

import os
import re

import pytest

from harness.toolchain import cache
from tests.support import EXIT, START, asmlab

TOKEN = "f3a9c1d07be2"
GETENV = r"""#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    printf("<%s %s %p>\n", words[1], getenv(words[1]), (void *)&count);
}
"""
WALK = f"""{START}add x19, sp, #24
next: ldr x1, [x19], #8
cbz x1, done
1: ldrb w0, [x1], #1
cbnz w0, 1b
b next
done: mov x0, #0
{EXIT}"""
WRITE = f"{START}mov x0, #1\nldr x1, [sp, #24]\nmov x2, #200\nmov x8, #64\nsvc #0\n{EXIT}"
MIPS_WALK = """.globl __start
__start: addiu $s0, $sp, 12
next: lw $t0, ($s0)
addiu $s0, $s0, 4
beqz $t0, done
more: lb $t1, ($t0)
addiu $t0, $t0, 1
bnez $t1, more
b next
done: li $a0, 0
li $v0, 4001
syscall
"""


def with_token(value):
    """At both ends, since QEMU may reverse the order, and one then follows the arguments."""
    return {"A": value, **os.environ, "COLOUR": "teal", "T": value}


@pytest.mark.parametrize(
    ("name", "source"),
    [("walk.s", WALK), ("write.s", WRITE), ("mips.s", f".set reorder\n{MIPS_WALK}")],
    ids=["walk", "write", "mips"],
)
def test_a_value_is_not_stored_and_a_replay_that_reads_it_needs_it_unchanged(write, name, source):
    path, env = write(name, source), with_token(TOKEN)
    status = asmlab("run", path, env=env).returncode
    stored = [each.read_bytes() for each in cache.journals_folder().iterdir()]
    assert stored
    assert not any(TOKEN.encode() in each for each in stored)
    assert asmlab("profile", path, "--again", env=env).returncode == status
    for _ in range(2):
        done = asmlab("profile", path, "--again", env=with_token(TOKEN[::-1]))
        assert done.returncode == 125
        assert re.search(r"environment variable [AT], which has changed", done.stderr)
    assert asmlab("profile", path, "--again", env=env).returncode == status


def test_getenv_is_replayed_at_the_same_addresses_unless_its_own_variable_has_changed(write):
    path = write("getenv.c", GETENV)
    first = asmlab("run", path, "--", "COLOUR", env=with_token(TOKEN)).stdout
    assert first.startswith("<COLOUR teal 0x")
    again = asmlab("profile", path, "--again", env={**os.environ, "COLOUR": "teal"})
    assert (again.returncode, again.stderr) == (0, first)
    again = asmlab("profile", path, "--again", env={**with_token(TOKEN), "COLOUR": "pink"})
    assert (again.returncode, "variable COLOUR, which has changed" in again.stderr) == (125, True)
