"""Calls of 32-bit ARM functions: where the arguments go, and what must be kept."""

import random

import pytest

SOURCE = """.syntax unified
fifth:  ldr r0, [sp]
        bx lr
apply:  bx r1
spoil:  vmov.f64 d8, #1.0
        bx lr
keep:   bx lr
        .thumb
        .thumb_func
negate: negs r0, r0
        bx lr
"""


@pytest.fixture
def machine(asm, write):
    return asm.load(write("lab.s", SOURCE))


def test_a_fifth_argument_is_on_the_stack_and_thumb_is_entered_as_thumb(machine):
    assert machine.call("fifth", 1, 2, 3, 4, -5).value == -5
    assert machine.call("negate", 4).value == -4
    assert machine.call("apply", 6, machine.address("negate")).value == -6


def test_a_float_registers_name_gives_its_precision(machine):
    result = machine.call("keep", registers={"s1": 1.5, "d1": 0.1})
    assert (result.register("s1"), result.register("d1")) == (1.5, 0.1)
    with pytest.raises(AssertionError, match="changes d8 without saving it"):
        machine.call("spoil")
    assert machine.call("spoil", results="d8").register("d8") == 1


def test_floats_go_where_gcc_looks_for_them(asm, write):
    draw = random.Random(1)
    shapes = [draw.choices(["float", "double", "int"], [2, 3, 1], k=16) for _ in range(12)]
    functions = (
        f"double f{n}({', '.join(f'{kind} a{at}' for at, kind in enumerate(shape))})"
        f"{{ return {' + '.join(f'a{at} * {2.0**at}' for at in range(len(shape)))}; }}\n"
        for n, shape in enumerate(shapes)
    )
    machine = asm.load(write("sums.c", "".join(functions) + "int main() {}"), target="arm")
    make = {"float": asm.single, "double": float, "int": int}
    for n, shape in enumerate(shapes):
        values = [make[kind](draw.randrange(99)) for kind in shape]
        total = sum(value * 2**at for at, value in enumerate(values))
        assert machine.call(f"f{n}", *values).double == total
