"""The scan by blocks, against the scan of each instruction."""

import pytest

from harness.replay.history import history
from harness.replay.history.block_scanner import BlockScanner
from tests.memory.test_misuse import replay

SEGMENTS = 24
# Each has a loop that changes its course, and writes output now and then.
PROGRAMS = {
    "sum.asm": """.data
row: .word 1:64
.text
again: li $t1, 252
next: lw $t2, row($t1)
addu $t3, $t3, $t2
sb $t3, row($t1)
ldc1 $f0, row
addi $t1, $t1, -4
bgez $t1, next
addi $s0, $s0, 1
andi $t4, $s0, 127
bnez $t4, again
li $v0, 1
syscall
j again
""",
    "slot.s": """.set noreorder
.data
row: .word 0, 0
.text
.globl __start
__start: la $t0, row
li $t1, 50000
1: lw $t2, ($t0)
addiu $t1, $t1, -1
bgtz $t1, 1b
nop
2: addiu $t1, $t1, 1
b 2b
sw $t1, 4($t0)
li $v0, 4001
syscall
""",
    "copy.s": """.bss
row: .skip 600
.text
.global _start
_start: ldr x1, =row
mov x2, #512
1: ldp q0, q1, [x1]
str q0, [x1, x2]
stp x2, x2, [sp, #-16]!
ldrb w3, [sp], #16
subs x2, x2, #16
b.ne 1b
mov x0, #1
mov x2, #1
mov x8, #64
svc #0
b _start
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_both_scans_are_the_same(write, monkeypatch, name):
    def scans():
        timeline = replay(path)
        return [timeline.scan(segment) for segment in range(SEGMENTS)]

    def collect(scanner, count, collect=BlockScanner.collect):
        by_blocks.append(collect(scanner, count))
        return by_blocks[-1]

    path, by_blocks = write(name, PROGRAMS[name]), []
    monkeypatch.setattr(BlockScanner, "collect", collect)
    quick = scans()
    assert sum(each is not None for each in by_blocks) >= 4
    monkeypatch.setattr(history, "_WARM_UP", SEGMENTS)
    assert quick == scans()
