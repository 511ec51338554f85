"""Values have kinds: what instructions take and give, and the misuse of one as another."""

import pytest

from harness.arch.aarch64 import AARCH64
from harness.arch.mips import MIPSEL


def spelt(operands):
    return " ".join(f"{'+'.join(each.registers)}:{each.kind.name}" for each in operands)


@pytest.mark.parametrize(
    ("line", "takes", "gives"),
    [
        ("cvt.d.w $f2, $f5", "$f5:INT32", "$f2+$f3:DOUBLE"),
        ("c.lt.s $f0, $f1", "$f0:SINGLE $f1:SINGLE", ""),
        ("mov.d $f12, $f0", "", "$f12+$f13:DOUBLE"),
        ("lwc1 $f1, 4($sp)", "", "$f1:SINGLE"),
        ("andi $t0, $t1, 0xff", "", "$t0:INT32"),
        ("fcvt d0, s0", "d0:SINGLE", "d0:DOUBLE"),
        ("scvtf s1, x2", "x2:INT64", "d1:SINGLE"),
        ("fcvtzs w0, d3", "d3:DOUBLE", "x0:INT32"),
        ("fcmp s0, s1", "d0:SINGLE d1:SINGLE", ""),
        ("ldp d0, d1, [x2], #16", "", "d0:DOUBLE d1:DOUBLE"),
        ("fadd v0.4s, v1.4s, v2.4s", "", ""),
    ],
)
def test_a_decoder_says_what_an_instruction_takes_and_gives(line, takes, gives):
    target = MIPSEL if "$" in line else AARCH64
    instruction = target.decoder.describe(*line.split(" ", 1))
    assert (spelt(instruction.takes), spelt(instruction.gives)) == (takes, gives)
