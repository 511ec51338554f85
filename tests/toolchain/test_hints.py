"""Each row of wrong_lines/ is a line, its code, and the tip's statements or `~` and the message.

A row that opens with `==` starts a group that is assembled by itself, after the rest of that row.
"""

import random
import re
from pathlib import Path

import pytest

from harness.arch import TARGETS, detection
from harness.diagnostics import Place
from harness.toolchain import builder
from harness.toolchain.assemble import assembler_errors
from tests.support import EXIT, START, command, refusal

LABELS = "\n.balign 4\ngo: nop\n.data\nmsg: .word 0\n.equ SIZE, 4\n"
each_target = pytest.mark.parametrize("name", ["aarch64", "arm", "mipsel"])


def groups(name):
    text = (Path(__file__).parent / "wrong_lines" / f"{name}.txt").read_text()
    for group in f"\n{text}".split("\n=="):
        opening, *lines = group.rstrip().split("\n")
        yield f"{opening}\n", [[cell.strip() for cell in row.split(" | ")] for row in lines]


def assemble(path, name):
    assembler, flags = f"{TARGETS[name].triplet}-as", TARGETS[name].assembler_flags
    return command([assembler, *flags, path, "-o", path.with_suffix(".o")]).stderr


def said(error):
    return f"{error.message} {error.tip}"


@each_target
def test_each_wrong_line_is_explained(write, monkeypatch, name):
    monkeypatch.setattr(assembler_errors, "MAX_ERRORS", 1000)
    for number, (opening, rows) in enumerate(groups(name)):
        path = write(f"wrong{number}.s", opening + "\n".join(row[0] for row in rows) + LABELS)
        errors = assembler_errors.explain(assemble(path, name), TARGETS[name], [str(path)])
        for error, (line, code, expected) in zip(errors, rows, strict=True):
            fix = "; ".join(re.findall("`(.*?)`", error.tip))
            got = f"~ {error.message}" if expected.startswith("~") else fix
            assert (line, error.code, got) == (line, code, expected)


@each_target
def test_what_a_tip_says_to_write_assembles(write, name):
    for opening, rows in groups(name):
        fixes = dict.fromkeys(fix for _, _, fix in rows if not fix.startswith("~"))
        path = write("fixed.s", opening + "\n.balign 4\n".join(fixes) + LABELS)
        assert assemble(path, name) == ""


@each_target
def test_no_rule_fails_on_a_mangled_line(write, name):
    chance = random.Random(1)
    lines = []
    for line, _, _ in next(groups(name))[1] * 3:
        at = chance.randrange(len(line))
        lines.append(line[:at] + chance.choice([*",[](){}#=!\\ ", ""]) + line[at + 1 :])
    for start in range(0, len(lines), 100):
        path = write(f"mangled{start}.s", "\n".join(lines[start : start + 100]) + LABELS)
        errors = assembler_errors.explain(assemble(path, name), TARGETS[name], [str(path)])
        assert errors
        assert all(each.message for each in errors)


@pytest.mark.parametrize(
    "line", ["mov x0, x1 copy", "mov v0.s[9], x0", "ldr x0, [pointer]", "mov x0, x1 #copy"]
)
def test_where_no_rule_is_sure_nothing_is_claimed_about_the_operands(write, line):
    assert refusal(write("a.s", f"{START}{line}\n{EXIT}"))[0].code != "bad-operands"


@pytest.mark.parametrize(
    ("line", "tip"),
    [
        ("ldr x0, x1", "`ldr x0, [x1]`"),
        ("b lr", "`ret`"),
        ("bl x1", "`blr x1`"),
        (".asciz hello", '`.asciz "hello"`'),
        ("total .req x9; str total, [_start]", "`ldr x10, =_start`"),
    ],
)
def test_a_line_that_needs_a_build_of_its_own_is_explained(write, line, tip):
    assert tip in refusal(write("a.s", f"{START}{line.replace('; ', chr(10))}\n{EXIT}"))[0].tip


ARM = ".global _start\n_start: mov r0, #0\n{}\n.data\nmsg: .word 0\n"


@pytest.mark.parametrize(
    ("lines", "line", "code", "words"),
    [
        ("bl r3", 3, "bad-operands", "`blx r3`"),
        ("ldr r0, =r1", 3, "bad-operands", "`mov r0, r1`"),
        ("ldr r0, =mgs @ not mgs", 3, "undefined-label", "`msg`"),
        ("ldr r0, =0x12345678|.space 5000", 3, "out-of-reach", "`.ltorg`"),
        ("ldr r0, far|.space 5000|far: .word 0", 3, "out-of-reach", "`far` is too far away"),
        ('bl f|.asciz "four"|f: bx lr', 4, "misaligned-code", "`.balign 4`"),
        ('b 1f|1: nop|.ascii "odd"|nop', 5, "misaligned-code", "`.balign 4`"),
        (".func f|.func g", 4, "bad-directive", "`.endfunc`"),
        ("define(N, 5)|mov r0, #N", 4, "undefined-label", "`changecom(@)`"),
    ],
)
def test_a_32_bit_line_that_needs_a_build_of_its_own_is_explained(write, lines, line, code, words):
    (error,) = refusal(write("a.s", ARM.format(lines.replace("|", "\n"))))
    assert (error.place.line, error.code, words in said(error)) == (line, code, True)


def test_the_tip_for_m4_works(write):
    assert builder.build(write("a.s", "changecom(@)\n" + ARM.format("define(N, 5)\nmov r0, #N")))


def test_lines_that_assemble_and_mislead_get_warnings():
    lines = ["ldrb r0, =msg", "moveq r1, #msg", "vldr d0, [r1, r2]", "msg: ldrb r0, =65"]
    lines += ["vldr d0, [r1, #8]", "ip: mov r0, ip"]
    found = TARGETS["arm"].hints.warnings("\n".join(lines))
    assert [(line, why.tip) for line, why in found] == [
        (1, "write `ldr r0, =msg`, then `ldrb r0, [r0]`"),
        (2, "write `ldreq r1, =msg`"),
        (3, "add r2 to r1 in another register first, and use that as the address"),
    ]


GNU = START + "{}\n" + EXIT + "shown: ret\nshot: .word 0\n.data\nshoe: .quad 0\n"
MARS = ".data\nshoe: .word 0\n.text\nmain: {}\nshown: jr $ra\n"


@pytest.mark.parametrize(
    ("name", "source", "meant"),
    [
        ("a.s", GNU.format("bl showe"), "shown"),
        ("a.s", GNU.format("cbz x0, shott"), None),
        ("a.s", GNU.format("ldr x0, shownn"), None),
        ("a.s", GNU.format("ldr x0, shoee"), "shoe"),
        ("a.s", GNU.format("adr x0, shownn"), "shown"),
        ("a.asm", MARS.format("jal showe"), "shown"),
        ("a.asm", MARS.format("lw $t0, show"), "shoe"),
        ("a.asm", MARS.format("la $t0, shownn"), "shown"),
    ],
)
def test_a_jump_is_offered_only_code_and_a_load_only_data(write, name, source, meant):
    offered = re.search("did you mean `(.*)`", refusal(write(name, source))[0].tip)
    assert (offered and offered[1]) == meant


def test_a_note_names_the_file_that_defines_the_macro(write):
    inner = write("inner.inc", "\n\n\n\n.macro inner\nmov x0, w1\n.endm\n")
    outer = write("outer.inc", '.include "inner.inc"\n.macro outer\ninner\n.endm\n')
    (error,) = refusal(write("a.s", f'.include "outer.inc"\n{START}outer\n{EXIT}'))
    places = [note.place for note in error.notes]
    assert (error.code, error.place.line) == ("register-width", 5)
    assert places in ([Place(str(outer), 3), Place(str(inner), 6)], [])  # 2.38 names only the use


def test_apple_syntax_is_recognised_in_an_included_macro(write):
    write("a.inc", ".macro address name\nadrp x0, \\name@PAGE\n.endm\n")
    error = refusal(write("a.s", f'.include "a.inc"\n{START}address _start\n'))[0]
    assert (error.code, "macOS" in said(error)) == ("foreign-source", True)


@pytest.mark.parametrize(
    ("source", "is_apple"),
    [
        (".global _main\n_main: mov x0, #0\nret\n", True),
        (f"{START}mov x0, #0\nmov x16, #1\nsvc #0\n", True),
        (f".global _main\n_main: mov x0, #0\n{EXIT}", False),
        (f"{START}mov x16, #1\n{EXIT}", False),
        ("#ifdef __APPLE__\nadrp x0, s@PAGE\n#else\nadrp x0, s\n#endif\n", False),
    ],
)
def test_a_source_is_apples_only_if_it_cannot_be_meant_for_linux(source, is_apple):
    assert bool(detection.foreign("a.s", source)) == is_apple


@pytest.mark.parametrize("row", [".word 1, 2, 3, 4", "0xff, 0xff, 0xff", "# a long preamble"])
def test_long_data_does_not_hide_the_code_after_it(row):
    assert detection.family(".data\n" + f"{row}\n" * 20_000 + "li $v0, 10\nsyscall\n") == "mips"
