"""The build says what the source declared, whether or not the source is saved."""

import os
import random

import pytest

from harness.diagnostics import Place, Refusal
from harness.source_map import FLOAT, INTEGER, TEXT, AliasKind, Element
from harness.sources import SourceStore
from harness.toolchain.builder import build
from harness.toolchain.cache import SOURCE_RECORDS
from harness.toolchain.elf.image import Image
from harness.toolchain.executable import Options
from tests.support import asmlab

START = ".text\n.global _start\n_start: mov x8, #93\nsvc #0\n"
MARS_START = ".text\nmain: li $v0, 10\nsyscall\n"


def map_of(path, **options):
    return Image(build(path, Options(**options))).source_map


def shapes(source_map):
    found = (each for named in source_map.labels.values() for each in named)
    return {each.name: (each.size, each.element) for each in found if not each.is_code}


def test_gnu_data_has_the_size_that_the_assembler_gave_it(write):
    write("row.inc", "included: .hword 1, 2, 3\n")
    source = r"""
        .macro words values:vararg
        .if 0
never:  .byte 0
        .endif
        .irp each, \values
        .word \each
        .endr
        .endm
        .equ N, 1 << 2
        .data
primes: words 2, 3, 5, 7, 11
a:      .byte 1; b: .byte 2, 3
text:   .asciz "x; y: // z"  /* no:
        label: here */
        .balign 16
rows:   .rept N
        .double 1.5
        .endr
        .if 0
unused: .word 1
        .endif
        .include "row.inc"
table:  .quad 1f
        .pushsection .rodata
1:      .ascii "elsewhere"
        .popsection
        .quad primes
huge:   .skip 100001
        .balign 8
filled: .fill 3, N
the_end:
        .bss
buffer: .skip N * 3 + 1
        .data
later:  .byte 1
"""
    last = 'ldr x0, =0x123456789\nlast: .asciz "hi"'
    source_map = map_of(write("main.s", source + START + last))
    found = shapes(source_map)
    assert found.pop("a")[1] == Element(INTEGER, 1)  # the next label on its line ends it
    assert found == {
        "primes": (20, Element(INTEGER, 4)),
        "b": (2, Element(INTEGER, 1)),
        "text": (11, Element(TEXT, 1)),
        "rows": (32, Element(FLOAT, 8)),
        "included": (6, Element(INTEGER, 2)),
        "table": (16, Element(INTEGER, 8)),
        "huge": (100001, None),
        "filled": (12, Element(INTEGER, 4)),
        "the_end": (0, None),
        "buffer": (13, None),
        "later": (1, Element(INTEGER, 1)),
        "last": (3, Element(TEXT, 1)),
    }
    places = {name: str(source_map.labels[name][0].place) for name in ("included", "table")}
    assert places == {"included": "row.inc:1", "table": "main.s:24"}
    assert "primes" in source_map.labels["table"][0].mentions


def test_mars_data_has_the_size_that_the_translator_gave_it(write):
    source = ".eqv WEEK 8, 8, 7\n.data\nboard: .byte 'c':9\nhours: .word WEEK\n1 2\n.align 3\n"
    found = shapes(
        map_of(
            write("main.asm", source + "gap: .space 5\nend:\n.data\nmore: .half 1\n" + MARS_START)
        )
    )
    assert found == {
        "board": (9, Element(INTEGER, 1)),
        "hours": (20, Element(INTEGER, 4)),
        "gap": (5, None),
        "end": (0, None),
        "more": (2, Element(INTEGER, 2)),
    }


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, START),
        ({"dialect": "mars"}, MARS_START),
        ({"target": "mips", "dialect": "gnu"}, ".text\n.globl __start\n__start: nop\n"),
    ],
)
def test_random_data_has_its_size_whatever_padding_follows(write, options, code):
    chance, lines, expected = random.Random(3), [".data"], {}
    for index in range(150):
        directive, width = chance.choice([(".byte", 1), (".word", 4), (".double", 8)])
        counts = [chance.randint(1, 90) for _ in range(chance.randint(1, 3))]
        lines.append(f"v{index}:")
        lines += [f"{directive} {', '.join('1' * count)}" for count in counts]
        lines += [f".align {chance.randint(1, 3)}"] * chance.randint(0, 1)
        expected[f"v{index}"] = width * sum(counts)
    found = shapes(map_of(write("main.s", "\n".join([*lines, code])), **options))
    assert {name: size for name, (size, _) in found.items()} == expected


@pytest.mark.parametrize(
    ("name", "source", "register"),
    [
        ("main.s", ".equ N, 12\nn .req x3\n.macro twice a\n.endm\n" + START, "x3"),
        ("main.S", "#define N 12\n#define n x3\n#define twice(a) a a\n" + START, "x3"),
        ("main.asm", "define(N, 12)\ndefine(n, x3)\ndefine(twice, `$1\n$1')\n" + START, "x3"),
        ("mars.asm", ".eqv N 12\n.eqv n $t3\n.macro twice(%a)\n.end_macro\n" + MARS_START, "$t3"),
    ],
)
def test_each_kind_of_alias_has_its_place_and_value(write, name, source, register):
    path = write(name, source)
    source_map = map_of(path)
    lines = {name: each.place.line for name, (each,) in source_map.aliases.items()}
    assert lines == {"N": 1, "n": 2, "twice": 3}
    assert source_map.aliases["N"][0].number == 12
    assert source_map.aliases["twice"][0].kind is AliasKind.MACRO
    assert source_map.resolve("n", Place(str(path), 7)) == register


def test_an_alias_holds_only_in_its_scope(write):
    other = write("other.s", ".global f\nn .req x9\nf: ret\n")
    path = write("main.s", "n .req x1\nnop\n.unreq n\nbl f\nn .req x2\nm .req n\n" + START)
    source_map = map_of(path)
    assert [source_map.resolve("n", Place(str(path), it)) for it in (2, 4, 6)] == ["x1", "n", "x2"]
    assert source_map.resolve("m", Place(str(path), 8)) == "x2"
    assert source_map.resolve("n", Place(str(other), 3)) == "x9"


def test_the_map_is_of_the_text_that_was_built(write):
    path = write("main.s", START + "x: mov  x1,  x2 ; nop // asmlab: ignore dead-code\n")
    executable = build(path)
    path.unlink()
    source_map, place = Image(executable).source_map, Place(str(path), 5)
    assert source_map.text(place) == "mov x1, x2; nop"
    assert source_map.waivers == {place: ["dead-code"]}


def test_a_choice_may_be_in_any_letter_case(write):
    write("main.asm", MARS_START)
    assert asmlab("run", "main.asm", "--dialect", "MARS").returncode == 0


def test_a_cached_run_does_not_load_the_map(write):
    write("main.s", START)
    env = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    first, second = (asmlab("run", "main.s", env=env).stderr for _ in range(2))
    assert "harness.source_map" in first
    assert "mapping.listing" not in first
    assert "harness.source_map" not in second


def test_a_damaged_record_is_built_again(write):
    path = write("main.s", START)
    (build(path).path.parent / SOURCE_RECORDS).write_text("[")
    assert "_start" in map_of(path).labels


DATA = ".data\nv: .space SIZE\n"
INCLUDERS = {
    "main.s": ('.include "{}"\n', ".equ SIZE, {}\n", DATA + START),
    "main.S": ('#include "{}"\n', "#define SIZE {}\n", DATA + START),
    "m4.asm": ("include(`{}')\n", "define(SIZE, {})\n", DATA + START),
    "mars.asm": ('.include "{}"\n', ".eqv SIZE {}\n", DATA + MARS_START),
}


@pytest.mark.parametrize("name", INCLUDERS)
def test_unsaved_text_is_built_through_a_saved_include(write, name):
    include, define, rest = INCLUDERS[name]
    path = write(name, include.format("lib/outer.inc") + rest)
    write("lib/outer.inc", include.format("lib/size.inc" if name == "m4.asm" else "size.inc"))
    inner = write("lib/size.inc", define.format(4))

    def size(unsaved):
        source_map = Image(build(path, store=SourceStore(unsaved))).source_map
        assert source_map.aliases["SIZE"][0].place == Place(str(inner), 1)
        return source_map.labels["v"][0].size

    assert [size({}), size({inner: define.format(7)}), size({})] == [4, 7, 4]
    inner.unlink()
    assert size({inner: define.format(9)}) == 9


@pytest.mark.parametrize("name", INCLUDERS)
def test_an_error_quotes_unsaved_text(write, tmp_path, name):
    include, define, rest = INCLUDERS[name]
    path, inner = tmp_path / name, write("size.inc", define.format(4))
    unsaved = {path: include.format("size.inc") + rest, inner: define.format(4) + "frobnicate 1\n"}
    with pytest.raises(Refusal) as caught:
        build(path, store=SourceStore(unsaved))
    assert caught.value.diagnostics[0].place == Place(str(inner), 2)
    assert "2 | frobnicate 1" in str(caught.value)
    assert [each.name for each in tmp_path.iterdir()] == ["size.inc"]


def test_unsaved_c_and_an_unsaved_sibling_are_built(write, tmp_path):
    path = write("main.c", "this is not C")
    unsaved = {
        path: '#include "f.h"\nint main(void) { return f(); }\n',
        tmp_path / "f.h": "int f(void);\n",
        tmp_path / "f.s": ".global f\nf: ret\n",
    }
    image = Image(build(path, store=SourceStore(unsaved)))
    assert [str(image.definition(name)) for name in ("main", "f")] == ["main.c:2", "f.s:2"]


def test_unsaved_text_that_a_tool_would_miss_is_refused(write):
    header = write("size.h", "#define SIZE 4\n")
    path = write("main.S", f'#include "{header}"\n{DATA}{START}')
    with pytest.raises(Refusal, match="cannot see its unsaved text"):
        build(path, store=SourceStore({header: "#define SIZE 8\n"}))
