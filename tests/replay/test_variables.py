"""Data labels get their types from directives and from use, and values are named as written."""

import pytest

from harness.diagnostics import Place
from harness.present.names import AddressContext, Names
from harness.replay.kernel.heap import HeapBlock
from harness.toolchain import builder
from harness.toolchain.elf.image import load_image
from tests.support import EXIT, START


@pytest.fixture
def names(write):
    return lambda file, text: Names(load_image(builder.build(write(file, text).resolve())))


def types(names):
    return {each.name: (each.kind, each.width, each.length) for each in names.variables}


def test_gnu_directives_type_their_labels(names):
    source = f"""
.macro string name, text
\\name: .asciz "\\text"
.endm
.equ CARDS, 13
.data
count: .byte 0  // one, only
.balign 8
wide: .quad 1, 2
      .quad 3
ratio: .double 0.5
string greeting, "hi; there"
.bss
.balign 8
deck: .skip CARDS * 4
unused: .skip 3
.lcomm total, 8
{START}ldr x1, =deck
1: str w0, [x1], #4
adrp x2, total
add x2, x2, :lo12:total
str d0, [x2]
{EXIT}note: .ascii "a\\n"
"""
    assert types(names("a.s", source)) == {
        "count": ("integer", 1, 1),
        "wide": ("integer", 8, 3),
        "ratio": ("float", 8, 1),
        "greeting": ("text", 1, 10),
        "deck": ("integer", 4, 13),
        "unused": ("integer", 1, 3),
        "total": ("float", 8, 1),
        "note": ("text", 1, 2),
    }


def test_mars_directives_type_their_labels(names):
    source = """.eqv SIZE 40
.data
flag: .byte 1 # a, b
grid: .word 0:6
list: .half 1 2
  3, 4
pi: .float 3.14
text: .asciiz "a#b"
.align 2
table: .space SIZE
last: .space 9
.text
main: sll $t0, $t0, 2
sw $t1, table($t0)
"""
    found = names("a.asm", source)
    assert types(found) == {
        "flag": ("integer", 1, 1),
        "grid": ("integer", 4, 6),
        "list": ("integer", 2, 4),
        "pi": ("float", 4, 1),
        "text": ("text", 1, 4),
        "table": ("integer", 4, 10),
        "last": ("integer", 1, 9),
    }
    grid = found.variables.named("grid")
    assert grid.place.line == 4
    assert found.address(grid.address + 13) == "grid+13"
    assert found.cell(grid.address + 8, 4) == "grid[2]"
    assert found.cell(grid.address + 9, 1) == "[grid+9]"
    around = AddressContext(0x7FFF_0000, [HeapBlock(0x1004_0000, 16, site=0, number=1)])
    assert found.cell(0x7FFF_0004, 4, around) == "[$sp+4]"
    assert found.pointer(0x1004_0008, around) == "heap#1+8"


def test_the_c_librarys_labels_are_left_out_and_m4_is_seen_through(names):
    source = """define(sum_r, w19)
define(array, `$1: .hword $2, $2')
.data
.global lock
lock: .word 1
array(pair, 7)
buffer: .skip 16
.text
.global main
main: mov sum_r, 0
bl printf
"""
    found = names("a.asm", source)
    assert types(found) == {
        "lock": ("integer", 4, 1),
        "pair": ("integer", 2, 2),
        "buffer": ("integer", 1, 16),
    }
    buffer = found.variables.named("buffer")
    found.variables.refine(buffer.address + 8, 8)
    assert found.cell(buffer.address + 8, 8) == "buffer[1]"
    assert found.register("x19", [buffer.place._replace(line=10)]) == ("sum_r", 4)


def test_a_register_has_the_name_that_holds_on_its_line(names, tmp_path):
    found = names("a.s", f"{START}n .req x3\nmov n, 1\n.unreq n\nn .req w4\nmov n, w3\n{EXIT}")
    first, second = ([Place(str(tmp_path / "a.s"), line)] for line in (5, 8))
    assert found.register("x3", first) == ("n", 8)
    assert found.register("x3", second) == ("w3", 4)
    assert found.register("x4", second) == ("n", 4)
    assert found.meanings("n") == {"x3", "x4"}


def test_a_number_is_no_name_for_a_register_where_the_dialect_drops_the_dollar(names, tmp_path):
    found = names("p.asm", ".eqv SIZE 16\n.globl main\nmain: lw t0, 16(s0)\nli v0, 10\nsyscall\n")
    assert found.register("$s0", [Place(str(tmp_path / "p.asm"), 3)]).name == "s0"
    assert not found.meanings("SIZE")
