import pytest
from hypothesis import given
from hypothesis import strategies as st

AARCH64 = """\
plus:   add x0, x0, x1
        ret
tenth:  ldr x0, [sp, #8]
        ret
scale:  scvtf d1, x0
        fmul d0, d0, d1
        ret
fill:   subs x1, x1, #1
        strb w2, [x0, x1]
        b.gt fill
        ret
first:  ldrb w0, [x0]
        ret
bump:   ldr x1, =counter
        ldr w0, [x1]
        add w0, w0, #1
        str w0, [x1]
        ret
spoil:  mov x21, #0
        ret
spoil_float: fmov d9, #1.0
        ret
leak:   sub sp, sp, #16
        ret
spin:   b spin
        .data
counter: .word 0
"""
MARS = """\
plus:   addu $v0, $a0, $a1
        jr $ra
tenth:  lw $v0, 36($sp)
        jr $ra
scale:  mtc1 $a0, $f2
        cvt.d.w $f2, $f2
        mul.d $f0, $f12, $f2
        jr $ra
fill:   addi $a1, $a1, -1
        add $t0, $a0, $a1
        sb $a2, ($t0)
        bgtz $a1, fill
        jr $ra
first:  lbu $v0, ($a0)
        jr $ra
bump:   lw $v0, counter
        addi $v0, $v0, 1
        sw $v0, counter
        jr $ra
spoil:  li $s2, 0
        jr $ra
spoil_float: mtc1 $zero, $f22
        jr $ra
leak:   addi $sp, $sp, -16
        jr $ra
spin:   j spin
        .data
counter: .word 0
"""


@pytest.fixture(scope="module", params=["aarch64", "mipsel", "mips"])
def functions(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("functions") / "functions.s"
    path.write_text(AARCH64 if request.param == "aarch64" else MARS)
    return path, request.param


@pytest.fixture(scope="module")
def machine(asm, functions):
    return asm.load(functions[0], target=functions[1], timeout=0.5)


def line_of(functions, label):
    lines = functions[0].read_text().splitlines()
    return f"functions.s:{1 + [line.partition(':')[0] for line in lines].index(label)}: error"


@given(st.integers(-(2**30), 2**30 - 1), st.integers(-(2**30), 2**30 - 1))
def test_integers_go_in_and_come_out(machine, first, second):
    result = machine.call("plus", first, second)
    assert result.value == result.int32 == first + second
    assert result.unsigned in ((first + second) % 2**32, (first + second) % 2**64)


def test_floats_text_and_stack_arguments(machine):
    assert machine.call("scale", 1.5, 3).double == 4.5
    assert [machine.call("first", each).value for each in ("A", b"\xff", "")] == [65, 255, 0]
    assert machine.call("tenth", *range(1, 11)).value == 10


def test_a_bytearray_is_copied_back_and_guarded(machine):
    buffer = bytearray(3)
    machine.call("fill", buffer, 3, 7)
    assert buffer == b"\7\7\7"
    assert machine.call("plus", buffer, buffer).value == 2 * machine.call("plus", buffer, 0).value
    with pytest.raises(AssertionError, match="2 bytes past the end of argument 1"):
        machine.call("fill", buffer, 5, 0)
    with pytest.raises(AssertionError, match="1 byte before the start"):
        machine.call("fill", buffer, 0, 0)


def test_memory_lasts_between_calls(machine):
    machine.write("counter", bytes(4))
    assert [machine.call("bump").value for _ in range(3)] == [1, 2, 3]
    assert 3 in machine.read("counter", 4)


@pytest.mark.parametrize(
    ("label", "named"),
    [
        ("spoil", r"changed (x21|\$s2),"),
        ("spoil_float", r"changed (d9|\$f22),"),
        ("leak", r"sp 16 bytes too low"),
    ],
)
def test_a_broken_convention_names_the_register_and_a_line(machine, label, named):
    with pytest.raises(AssertionError, match=named) as caught:
        machine.call(label)
    assert "functions.s:" in str(caught.value)


@pytest.mark.parametrize(("label", "said"), [("first", "crashed"), ("spin", "did not return")])
def test_a_crash_or_hang_names_the_line_and_the_machine_carries_on(machine, functions, label, said):
    with pytest.raises(AssertionError, match=said) as caught:
        machine.call(label, 0)
    assert line_of(functions, label) in str(caught.value)
    assert machine.call("plus", 1, 2).value == 3


def test_a_result_that_is_never_set_does_not_pass_for_zero(asm, write):
    path = write(
        "forgets.asm", "is_odd: andi $t0, $a0, 1\nbeqz $t0, done\nli $v0, 1\ndone: jr $ra\n"
    )
    machine = asm.load(path)
    assert [machine.call("is_odd", n).value for n in (3, 4)] == [1, 0x0BAD0000]


def test_misuse_is_explained(machine):
    with pytest.raises(AssertionError, match="did you mean `plus`"):
        machine.call("plsu")
    with pytest.raises(AssertionError, match="not all writable"):
        machine.write("plus", b"1234")
    with pytest.raises(AssertionError, match="only 0 of the 4 bytes"):
        machine.read(8, 4)
    with pytest.raises(TypeError, match="argument 1 must be"):
        machine.call("plus", {1})
    with pytest.raises(ValueError, match="does not fit"):
        machine.call("plus", 2**64)


def test_each_call_has_its_own_printf_output(asm, write):
    machine = asm.load(write("say.s", 'say: mov x1, x0\nadr x0, f\nb printf\nf: .asciz "<%d>"\n'))
    assert [machine.call("say", n).output for n in (1, 22)] == ["<1>", "<22>"]


def test_a_short_list_of_mips_stack_arguments_is_also_at_sp(asm, write):
    assert asm.load(write("f.asm", "f: lw $v0, 4($sp)\njr $ra\n")).call("f", *range(6)).value == 5
