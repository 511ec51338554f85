"""Names and settings that were written on Windows or macOS mean the same here."""

import pytest

from harness.diagnostics import Refusal
from harness.grading.sandbox import Bubblewrap
from harness.toolchain import builder
from tests.support import EXIT, START, need_bubblewrap, refusal

EXITS_WITH_N = START + "mov x0, N\n" + EXIT
MARS_EXITS_WITH_N = "main: li $a0, N\nli $v0, 17\nsyscall\n"
KINDS = {
    "as": ("a.s", ".equ N, 6\n", '.include "{}"\n', EXITS_WITH_N),
    "cpp": ("a.S", "#define N 6\n", '#include "{}"\n', EXITS_WITH_N),
    "m4": ("a.asm", "define(N, 6)\n", "include(`{}')\n", EXITS_WITH_N),
    "c": ("a.c", "#define N 6\n", '#include "{}"\n', "int main(void) { return N; }\n"),
    "mars": ("a.asm", ".eqv N 6\n", '.include "{}"\n', MARS_EXITS_WITH_N),
}


@pytest.mark.parametrize(("main", "value", "include", "code"), KINDS.values(), ids=KINDS)
def test_an_include_may_have_another_case_and_backslashes(
    asm, write, tmp_path, main, value, include, code
):
    inner = write("handed/kit/n.h", value)
    write("handed/kit/outer.h", include.format("../Kit/N.H"))
    source = write(f"handed/lab/{main}", include.format(r"..\KIT\Outer.h") + code)
    assert asm.run(source).status == 6
    inner.write_text(value.replace("6", "7"))
    assert asm.run(source).status == 7
    need_bubblewrap()
    (tmp_path / "cache").mkdir()
    graded = builder.build(source, confinement=Bubblewrap(tmp_path / "handed", tmp_path / "cache"))
    assert str(inner) in graded.sources


def test_incbin_may_have_another_case_and_accent(asm, write):
    data = write("data/cafe\u0301.bin", b"\5\6")
    code = f'{START}ldr x1, =it\nldrb w0, [x1]\n{EXIT}.data\nit: .incbin "Data\\\\Caf\xe9.BIN", 1\n'
    source = write("a.s", code)
    assert asm.run(source).status == 6
    data.write_bytes(b"\5\7")
    assert asm.run(source).status == 7


def test_the_exact_name_wins_and_two_others_are_refused(asm, write):
    write("n.inc", ".equ N, 1\n")
    source = write("a.s", '.include "N.inc"\n' + EXITS_WITH_N)
    assert asm.run(source).status == 1
    write("N.INC", ".equ N, 2\n")
    assert "could be N.INC or n.inc" in refusal(source)[0].message
    write("N.inc", ".equ N, 3\n")
    assert asm.run(source).status == 3


def test_another_case_does_not_lead_out_of_a_submission(write, tmp_path):
    need_bubblewrap()
    write("secret.inc", ".equ N, 1\n")
    source = write("handed/a.s", '.include "..\\SECRET.inc"\n' + EXITS_WITH_N)
    with pytest.raises(Refusal, match="SECRET"):
        builder.build(source, confinement=Bubblewrap(source.parent, tmp_path / "cache"))


def test_a_file_that_is_included_in_another_case_is_not_the_folders_program(asm, write):
    write("lab/a_macros.asm", ".eqv N 6\n")
    source = write("lab/work.asm", '.include "A_Macros.asm"\nli $a0, N\nli $v0, 17\nsyscall\n')
    assert asm.run(source.parent).status == 6


@pytest.mark.parametrize(
    "settings",
    [
        'source = "Work.ASM"\ndialect = "MARS"\ninclude = ["..\\Tools\\new"]\n',
        'Source\xa0=\xa0"work.asm"\r\n\xa0include\xa0=\xa0"..\\\\tools\\\\new\\"\xa0# n\r\n',
        "source = \u201cwork.asm\u201d\ninclude = '..\\tools\\new'\n",
        'source\xa0= "work.asm"\ninclude = "../tools/\\u006eew"\n'.encode("cp1252"),
    ],
)
def test_settings_may_be_typed_or_pasted_on_any_system(asm, write, settings):
    write("tools/new/n.asm", ".eqv N 6\n")
    write("lab/main.asm", "main: nop\n")
    write("lab/work.asm", '.include "n.asm"\n' + MARS_EXITS_WITH_N)
    assert asm.run(write("lab/program.toml", settings).parent).status == 6
