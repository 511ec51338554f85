"""Arguments and results in named registers, and single floats."""

import pytest

from harness.testing.blame import WrongTypeError, WrongValueError

MIPS = """
own: lw $s0, 4($t0)
     sub $s0, $s0, $t1
     add.s $f2, $f4, $f4
     jr $ra
sum: lwc1 $f0, 16($sp)
     add.s $f0, $f0, $f12
     add.s $f0, $f0, $f14
     jr $ra
"""
AARCH64 = """
own: sub w19, w9, #1
     fmul s1, s0, s5
     fadd s0, s0, s0
     ret
"""


def test_mips_takes_and_gives_them(asm, write):
    machine = asm.load(write("lab.asm", MIPS))
    given = {"$t0": [1, 2], "$9": 5, "$f4": asm.single(0.1)}
    result = machine.call("own", registers=given, results=["$s0"])
    assert (result.register("$s0"), result.register("$16", "unsigned")) == (-3, 2**32 - 3)
    assert result.register("$f2", "single") == asm.single(0.2) != 0.2
    assert machine.call("sum", *map(asm.single, (1, 2, 4.5))).single == 7.5
    with pytest.raises(AssertionError, match=r"own\(\$t0=\[1, 2\], \$9=5, .*changed \$s0"):
        machine.call("own", registers=given)
    with pytest.raises(WrongTypeError, match="single"):
        result.register("$f2")
    for wrong in ({"t0": 1}, {"$sp": 1}, {"$t0": 1.5}, {"$f4": 1}):
        with pytest.raises((WrongTypeError, WrongValueError)):
            machine.call("own", registers=wrong)


def test_an_aarch64_name_gives_the_width(asm, write):
    machine = asm.load(write("lab.s", AARCH64))
    result = machine.call("own", asm.single(1.5), registers={"w9": -1, "s5": 3.0}, results="w19")
    assert (result.register("w19"), result.register("x19")) == (-2, 2**32 - 2)
    assert (result.single, result.register("s1"), result.register("x9")) == (3, 4.5, 2**32 - 1)
