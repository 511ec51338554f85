"""The preprocessor, the link and the siblings are worked out from the source."""

import codecs
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.arch import FAMILIES, detection
from harness.arch.aarch64 import AARCH64
from harness.arch.syntax import code_only
from harness.resources import ASM
from harness.text import decode, encode
from harness.toolchain import builder, tools
from tests.games import models
from tests.support import EXIT, PROGRAMS, START, refusal

CALLS_PICK = START + "bl pick\n" + EXIT


def pick(number):
    return f".global pick\npick: mov x0, #{number}\nret\n"


@pytest.mark.parametrize(
    "case", sorted((PROGRAMS / "builds").glob("*/entry")), ids=lambda it: it.parent.name
)
def test_a_sample_runs_with_no_flags(asm, case):
    result = asm.run(case.parent / case.read_text().strip())
    assert (result.stdout, result.status) == (case.with_name("stdout").read_text(), 0)


@pytest.mark.parametrize(
    "opening",
    [
        "# if zero, it's fine\n# define the number\n.equ N, 7\n\n",
        "#define N 7\n# if zero\n#include <asm/unistd.h>\n\n",
        "define(N, 7)\ndefine(two, `nop\nnop')\ntwo\n",
        '.include "lib/n.inc"\n\n\n\n',
        "include(lib/n.m4)\n\n\n\n",
        '#include "lib/n.h"\n\n\n\n',
    ],
    ids=["none", "cpp", "m4", "gas include", "m4 include", "cpp include"],
)
def test_lines_stay_the_users_through_each_preprocessor(asm, write, opening):
    write("src/lib/n.inc", '.include "deeper.inc"\n')
    write("src/lib/deeper.inc", "\n.equ N, 7\n")
    write("src/lib/n.m4", "\n\ndefine(N, 7)\n")
    write("src/lib/n.h", "\n\n#define N 7\n")
    crash = asm.run(write("src/a.s", opening + START + "mov x1, N\nldr x0, [x1]\n"))
    assert crash.stderr.startswith("src/a.s:9: error: the program crashed reading address 0x7")
    assert refusal(write("src/a.s", opening + START + "nop\nbad\n"))[0].place.line == 9


def test_siblings_that_are_not_needed_never_matter(asm, write):
    write("pick.s", ".global pick\npick: b deeper\n")
    write("deeper.s", ".global deeper\ndeeper: mov x0, #5\nret\n")
    write("other_program.s", CALLS_PICK + pick(1))
    write("broken.s", "this mentions pick, and is not assembly\n")
    write("mips.asm", ".globl pick\npick: li $v0, 2\njr $ra\n")
    write("pick.o", b"a stale object")
    write("junk.o", b"junk")
    assert asm.run(write("main.s", CALLS_PICK)).status == 5


def test_an_ambiguity_names_the_link_that_settles_it(asm, write):
    write("one.s", pick(1))
    two, main = write("two.s", pick(2)), write("main.s", CALLS_PICK)
    (error,) = refusal(main)
    assert (error.code, error.place.line) == ("ambiguous", 4)
    assert error.tip == "choose with --link one.s or --link two.s"
    assert asm.run(main, link=two).status == 2
    write("program.toml", 'link = ["one.s"]')
    assert asm.run(main.parent).status == 1


def test_a_broken_sibling_that_is_needed_is_not_passed_over_for_libc(write):
    write("upper.s", ".global toupper\ntoupper: bad\n")
    (error,) = refusal(write("main.s", START + "bl toupper\n" + EXIT))
    assert error.place.file.endswith("upper.s")


def test_a_file_of_functions_runs_through_the_program_that_uses_it(asm, write):
    write("main.s", CALLS_PICK)
    assert asm.run(write("pick.s", pick(9))).status == 9


def test_a_folder_of_several_programs_asks_which_unless_its_settings_say(asm, write):
    write("a.s", CALLS_PICK + pick(1))
    folder = write("b.s", CALLS_PICK + pick(2)).parent
    assert "several programs (a.s and b.s)" in refusal(folder)[0].message
    write("program.toml", 'source = "b.s"')
    assert asm.run(folder).status == 2


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("targte = 'mips'", "did you mean target?"),
        ("target = 'z80'", "aarch64, arm, mips or"),
        ("link = 3", "must be text"),
        ("=", "line 1"),
    ],
)
def test_bad_settings_are_explained(write, settings, said):
    write("program.toml", settings)
    (error,) = refusal(write("a.s", START + EXIT).parent)
    assert error.code == "bad-settings"
    assert said in error.message


def test_the_users_own_strlen_is_theirs_alone(asm, write):
    own = ".global strlen\nstrlen: mov x0, #99\nret\n"
    main = (
        '.global main\nmain: adr x0, s\nbl puts\nbl strlen\nbl exit\ns: .asciz "whole"\n.balign 4\n'
    )
    result = asm.run(write("own.s", main + own))
    assert (result.stdout, result.status) == ("whole\n", 99)


def test_a_start_that_calls_libc_still_finds_its_arguments(asm, write):
    source = write("args.s", START + "ldr x0, [sp, #16]\nbl puts\nldr x0, [sp]\nbl exit\n")
    result = asm.run(source, args=["first", 2])
    assert (result.stdout, result.status) == ("first\n", 3)


def test_cxx_and_a_supplied_object_join_in(asm, write):
    write("given.txt", pick(6))
    subprocess.run(
        [tools.binutil(AARCH64, "as").require(), "given.txt", "-o", "given.o"], check=True
    )
    write(
        "twice.s",
        ".global twice\ntwice: adr x1, two\nldr w1, [x1]\n"
        "mul w0, w0, w1\nret\n.data\ntwo: .word 2\n",
    )
    declarations = 'extern "C" int pick(), twice(int), printf(const char *, ...);\n'
    main = write(
        "main.cpp", declarations + 'int main() { printf("%d", *new int(twice(pick()))); }\n'
    )
    assert asm.run(main.parent).stdout == "12"


IN_C = "long {}();\nint main(void) {{ unsigned char b[11]; {}b, 11, 0); return b[10]; }}"
GETRANDOM = {
    "svc.s": f"{START}sub sp, sp, #16\nmov x0, sp\nmov x1, #11\nmov x2, #0\n"
    f"mov x8, #278\nSVC 0\nldrb w0, [sp, #10]\n{EXIT}",
    "libc.c": IN_C.format("getrandom", "getrandom("),
    "syscall.c": IN_C.format("syscall", "syscall(278, "),
    "mips.s": ".globl __start\n__start: addiu $a0, $sp, -16\nli $a1, 11\nli $a2, 0\n"
    "li $v0, 4353\nsyscall\nlbu $a0, 10($a0)\nli $v0, 4001\nsyscall\n",
}


@pytest.mark.parametrize("name", GETRANDOM)
def test_a_seed_governs_getrandom_however_it_is_called(asm, write, name):
    source = write(name, GETRANDOM[name])
    for seed in (1, -2, 2**40):
        words = models.splitmix64(seed)
        assert asm.run(source, seed=seed).status == [next(words), next(words)][1] >> 16 & 0xFF
    assert asm.run(source, random=[bytes(range(11))]).status == 10


def test_a_hooked_system_call_keeps_flags_and_registers_even_with_a_bad_number(asm, write):
    body = (
        "ldr x8, =4096 + 93\nmov x1, #5\ncmp x1, #5\nsvc 0\n"
        "cset x0, eq\nsub x8, x8, #4096\nadd x0, x0, x1\nsvc 0\n"
    )
    assert asm.run(write("odd.s", START + body)).status == 6


SAVED_AS = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "latin-1": lambda text: text.replace(" ", "\xa0").encode("latin-1"),
    "no-break spaces, no final newline": lambda text: text.replace(" ", "\xa0").rstrip().encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize(
    "source",
    [START + "mov x0, #7 // café\n" + EXIT, "main: li $a0, 7 # café\nli $v0, 17\nsyscall\n"],
    ids=["aarch64", "mars"],
)
def test_files_work_as_people_save_them(asm, write, saved, source):
    assert asm.run(write("saved.asm", SAVED_AS[saved](source))).status == 7


@given(st.binary())
def test_any_bytes_decode_and_can_be_sniffed(content):
    text = decode(content)
    assert "\r" not in text
    assert [len(line) for line in code_only(text).split("\n")] == [
        len(line) for line in text.split("\n")
    ]
    assert detection.family(text) in (*FAMILIES, None)
    assert isinstance(encode(text), bytes)


def test_the_users_own_folder_comes_before_a_bundled_name(write):
    assert builder.locate("game25") == ASM / "game25"
    own = write("game25/mine.s", START + EXIT)
    assert builder.locate("game25") == own.parent


@pytest.mark.parametrize("target", ["mips", "mipsel"])
def test_gnu_mips_has_its_lines_too(asm, write, target):
    source = write("m.s", ".globl __start\n__start: lw $a0, 0($zero)\nli $v0, 4001\nsyscall\n")
    assert asm.run(source, target=target).stderr.startswith("m.s:2: error: the program crashed")


def test_a_large_number_in_v0_does_not_make_mars_source_gnu(asm, write):
    source = "main: li $v0, 4096\nsrl $a0, $v0, 10\nli $v0, 17\nsyscall\n"
    assert asm.run(write("lab.s", source)).status == 4


def test_a_crash_in_an_object_without_lines_names_its_function(asm, write):
    write("given.txt", ".global main\nmain: mov x0, #8\nldr x0, [x0]\n")
    subprocess.run([tools.binutil(AARCH64, "as").require(), "given.txt", "-o", "a.o"], check=True)
    assert "crashed at `main+4`, using address 0x8" in asm.run(Path("a.o").absolute()).stderr


@pytest.mark.parametrize(("target", "status"), [("mipsel", 1), ("mips", 2)])
def test_the_preprocessor_defines_the_macros_of_the_target(asm, write, target, status):
    source = (
        ".globl __start\n__start:\n#if defined __aarch64__ || !defined __mips__\nli $a0, 9\n"
        "#elif defined __MIPSEL__\nli $a0, 1\n#elif defined __MIPSEB__\nli $a0, 2\n#endif\n"
        "li $v0, 4001\nsyscall\n"
    )
    assert asm.run(write("which.S", source), target=target).status == status


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff"), min_size=2))
def test_text_is_the_same_in_every_encoding(text):
    text = f"# {text}"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        assert decode(text.encode(encoding)) == text
