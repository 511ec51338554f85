"""Programs build as courses lay them out: helpers elsewhere, Makefiles, archives, headers."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.arch.aarch64 import AARCH64
from harness.diagnostics import Refusal
from harness.grading.sandbox import Unconfined
from harness.toolchain import builder, tools
from harness.toolchain.assemble import directives
from harness.toolchain.executable import Grading
from harness.toolchain.project import archives, sniff
from tests.support import EXIT, START, asmlab, refusal

CALLS_PICK = START + "bl pick\n" + EXIT
EXITS_WITH_N = START + "mov x0, N\n" + EXIT
MARS_CALLS_PICK = "main: jal pick\nli $v0, 17\nsyscall\n"
C_DRIVER = '#include "n.h"\nlong pick(void);\nint main(void) { return pick() + N; }\n'


def pick(number, name="pick"):
    return f".global {name}\n{name}: mov x0, #{number}\nret\n"


def mars_pick(number):
    return f".globl pick\npick: li $a0, {number}\njr $ra\n"


def binutil(name, *words, source=""):
    subprocess.run(
        [tools.binutil(AARCH64, name).require(), *words], input=source.encode(), check=True
    )


def archive(path, *sources):
    for source in sources:
        binutil("as", "-o", "member.o", source=source)
        binutil("ar", "qc", path, "member.o")
    Path("member.o").unlink()


@pytest.mark.parametrize("folder", ["week/obj", "week/lib", "Object-Files", "lib"])
@pytest.mark.parametrize(("main", "helper"), [(CALLS_PICK, pick), (MARS_CALLS_PICK, mars_pick)])
def test_a_helper_is_found_nearby(asm, write, folder, main, helper):
    write(f"{folder}/pick.s", helper(7))
    assert asm.run(write("week/a.s", main)).status == 7


@pytest.mark.parametrize(("main", "helper"), [(CALLS_PICK, pick), (MARS_CALLS_PICK, mars_pick)])
def test_a_second_helper_is_noticed_and_named(asm, write, main, helper):
    write("lib/one.s", helper(1))
    write("lib/copy.s", helper(1))
    source = write("a.s", main)
    assert asm.run(source).status == 1
    write("obj/two.s", helper(2))
    assert refusal(source)[0].tip == "choose with --link lib/copy.s or --link obj/two.s"
    write("Makefile", "a: a.o obj/two.o\n")
    assert asm.run(source).status == 2


@pytest.mark.parametrize("path", ["first_try.s", "libby/pick.s", "week/src_old/pick.s"])
@pytest.mark.parametrize(("main", "helper"), [(CALLS_PICK, pick), (MARS_CALLS_PICK, mars_pick)])
def test_a_file_that_nothing_points_to_is_named_and_not_linked(asm, write, path, main, helper):
    write("macros.inc", "")
    write("Makefile", "all: week/a libby/a\nweek/a: week/a.o\nlibby/a: libby/a.o libby/pick.o\n")
    candidate = write(path, helper(7))
    source = write("week/a.s", '.include "../macros.inc"\n' + main)
    (error,) = refusal(source)
    assert error.code == "undefined-label"
    assert f"pass --link {path};" in error.tip
    assert asm.run(source, link=candidate).status == 7


def test_a_file_above_is_linked_if_its_name_or_the_makefile_says_so(asm, write):
    write("routines.s", pick(1))
    write("utils.s", pick(2))
    source = write("week/a.s", CALLS_PICK)
    assert asm.run(source).status == 2
    write("week/old.s", pick(3))
    write("week/Makefile", "a: a.o ../routines.o\n")
    assert asm.run(source).status == 1


@pytest.mark.parametrize(("main", "helper"), [(CALLS_PICK, pick), (MARS_CALLS_PICK, mars_pick)])
def test_such_a_file_in_a_submission_leaves_the_label_in_doubt(write, tmp_path, main, helper):
    write("handed/libby/pick.s", helper(1))
    confinement = Unconfined(tmp_path / "handed", tmp_path / "cache")
    grading = Grading(supplied=(), allows_absent=True)
    built = builder.build(write("handed/a.s", main), confinement=confinement, grading=grading)
    assert [each.code for each in built.absent] == ["ambiguous"]


def test_a_misspelt_label_in_a_sibling_is_suggested(write):
    write("mine.s", pick(1, "pikc"))
    assert refusal(write("a.s", CALLS_PICK))[0].tip == "did you mean `pikc`?"


def test_libc_wins_over_a_far_file_but_not_over_a_linked_folder(asm, write):
    folder = write("lib/abs.s", pick(9, "abs")).parent
    write("lib/pick.s", ".global pick\npick: mov x0, #-3\nret\n")
    source = write("a.s", START + "bl pick\nbl abs\n" + EXIT)
    assert asm.run(source).status == 3
    assert asm.run(source, link=folder).status == 9


def test_the_makefiles_library_comes_before_libc(asm, write):
    write("lab/Makefile", "a: a.o\n\tld -o a a.o -L.. ../course.a -lc\n")
    archive("course.a", pick(1), pick(9, "abs"))
    assert asm.run(write("lab/a.s", START + "mov x0, #-3\nbl abs\n" + EXIT)).status == 9
    write("lab/mine.s", pick(5))
    write("lab/Makefile", "a: a.o mine.o ../course.a\n")
    assert asm.run(write("lab/a.s", CALLS_PICK)).status == 5


def test_a_repository_is_searched_to_its_top_and_a_source_wins_over_its_object(asm, write):
    write(".git/HEAD", "")
    write("objects/notes.txt", "")
    binutil("as", "-o", "objects/old.o", source=pick(1))
    source = write("labs/two/a.s", CALLS_PICK)
    assert asm.run(source).status == 1
    write("src/new.s", pick(2))
    assert asm.run(source).status == 2


def test_zeros_follow_the_last_of_the_data(asm, write):
    source = START + "ldr x1, =last\nldr x0, [x1, #8]\nldr x2, [x1, #16]\norr x0, x0, x2\n"
    source += "cmp x0, #0\ncset x0, ne\n" + EXIT + ".data\nlast: .quad 1\n"
    assert asm.run(write("a.s", source)).status == 0


def test_c_is_not_told_to_define_a_label(write):
    (error,) = refusal(write("a.c", "int nowhere(void);\nint main(void) { return nowhere(); }\n"))
    assert error.tip.startswith("add the file that has `nowhere` with --link")


def test_the_search_stays_in_the_project(write):
    write("pick.s", pick(1))
    write("repository/.git/HEAD", "")
    write("repository/Makefile", "a: a.s ../pick.s\n")
    for source in ("repository/a.s", "two/down/a.s"):
        assert refusal(write(source, CALLS_PICK))[0].code == "undefined-label"


def test_a_submission_sees_nothing_outside_itself(write, tmp_path):
    write("pick.s", pick(1))
    write("n.inc", ".equ N, 1\n")
    write("handed/Makefile", "a: a.s ../pick.s\n\tas -I.. a.s\n")
    (tmp_path / "handed/lib").symlink_to(tmp_path)
    confinement = Unconfined(tmp_path / "handed", tmp_path / "cache")
    for text, said in ((CALLS_PICK, "no label"), ('.include "n.inc"\n' + EXITS_WITH_N, "n.inc")):
        with pytest.raises(Refusal, match=said):
            builder.build(write("handed/a.s", text), confinement=confinement)


def test_a_far_file_does_not_hide_a_forgotten_global(write):
    write("lib/pick.s", pick(1))
    write("mine.s", "pick: ret\n")
    assert refusal(write("a.s", CALLS_PICK))[0].code == "not-global"


def test_a_driver_gets_the_source_beside_its_header(asm, write):
    write("kit/n.h", "int n(void);\n#define N n()\n")
    write("kit/n.c", "int n(void) { return 30; }\n")
    write("test.c", C_DRIVER.replace("n.h", "kit/n.h"))
    assert asm.run(write("pick.s", pick(4))).status == 34


def test_a_broken_driver_is_reported_until_its_header_is_found(asm, write):
    write("ex/demo.c", C_DRIVER)
    source = write("ex/pick.s", pick(4))
    (error,) = refusal(source)
    assert (error.code, Path(error.place.file).name) == ("compiler", "demo.c")
    write("ex/Makefile", "H = ../h\ndemo: demo.c pick.s\n\t$(CC) -I$(H) $^ $(shell touch ran)\n")
    header = write("h/n.h", "#define N 10\n")
    assert asm.run(source).status == 14
    header.write_text("#define N 20\n")
    assert asm.run(source).status == 24
    write("ex/n.h", "#define N 30\n")
    assert asm.run(source).status == 34
    assert not list(Path().rglob("ran"))


def test_only_the_needed_members_of_an_archive_go_in(asm, write):
    unused = ".global unused\nunused: b nowhere\n"
    archive("course.a", pick(5, "deeper"), unused, ".global pick\npick: b deeper\n")
    source = write("far/away/a.s", CALLS_PICK)
    assert asm.run(source, link=Path("course.a").absolute()).status == 5
    assert asm.run(write("near/a.s", CALLS_PICK)).status == 5
    write("cut.a", Path("course.a").read_bytes()[:-9])
    assert "damaged" in refusal(source, link=("cut.a",))[0].message


@pytest.mark.parametrize(
    ("header", "program"),
    [
        (".equ N, 6\n", '.include "n.h"\n' + EXITS_WITH_N),
        ("#define N 6\n", "#include <n.h>\n" + EXITS_WITH_N),
        ("define(N, 6)\n", "include(n.h)\n" + EXITS_WITH_N),
        (".eqv N 6\n", '.include "n.h"\nmain: li $a0, N\nli $v0, 17\nsyscall\n'),
    ],
    ids=["as", "cpp", "m4", "mars"],
)
def test_include_names_a_folder_for_each_kind_of_inclusion(asm, write, header, program):
    folder, source = write("given/n.h", header).parent, write("lab/a.s", program)
    assert asm.run(source, include=folder).status == 6
    write("lab/program.toml", 'include = "../given"')
    assert asm.run(source).status == 6


def test_include_is_a_flag_too(write):
    write("given/n.inc", ".equ N, 6\n")
    write("a.s", '.include "n.inc"\n' + EXITS_WITH_N)
    assert asmlab("run", "a.s", "--include", ".", "--include", "given").returncode == 6
    assert "no folder givne" in asmlab("run", "a.s", "--include", "givne").stderr


def test_an_include_may_be_written_from_the_working_folder(asm, write, monkeypatch):
    source = write("src/a.s", '.include "here/n.inc"\n' + EXITS_WITH_N)
    for number in (1, 2):
        monkeypatch.chdir(write(f"{number}/here/n.inc", f".equ N, {number}\n").parent.parent)
        assert asm.run(source).status == number


def test_a_cxx_name_is_found_in_a_sibling(asm, write):
    function = "namespace lab { int twice(int n)"
    write("twice.cpp", function + " { return 2 * n; } }\n")
    assert (
        asm.run(write("a.cpp", function + "; }\nint main() { return lab::twice(4); }")).status == 8
    )


@pytest.mark.parametrize("ending", [EXIT, "bl exit\n"], ids=["bare", "libc"])
def test_a_main_that_is_linked_as_the_entry_gets_the_kernels_stack(asm, write, ending):
    write("Makefile", "a: a.o\n\t$(LD) -e main -o $@ $^\nb: b.o\n\tgcc -o b b.o\n")
    source = write("a.s", ".global main\nmain: ldr x0, [sp]\n" + ending)
    assert asm.run(source, args=["x", "y"]).status == 3
    assert asm.run(write("b.s", pick(8, "main"))).status == 8


@pytest.mark.parametrize(
    "opening",
    [
        "#  define N 4\n",
        "#ifdef LOUD\n# define N 9\n# error too loud\n#else\n# define N 4\n#endif\n",
        "# if 0\n#define N 9\n# else\n#define N 4\n#endif\n# if zero, stop\n# else\n",
        "#define N 9\n# undef N\n#\tdefine N 4\n# define _start label\n# error handling\n",
        "# define x0 as the result\n# include the header\n#define N 4\n",
    ],
)
def test_a_spaced_directive_counts_and_a_comment_does_not(asm, write, opening):
    assert asm.run(write("a.S", opening + EXITS_WITH_N)).status == 4


PIECES = [
    *"\n\t :=#%,",
    "A",
    "a.s",
    "$(A)",
    "A=",
    "-I",
    "-e ",
    "ld ",
    "if",
    "define",
    "endif",
    "_Z3",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_can_be_read_for_hints(text):
    lines = zip(directives.without_comments(text).split("\n"), text.split("\n"), strict=True)
    assert all(after in ("", before) for after, before in lines)
    assert all(name in text for name in sniff.spellings(text))


@given(st.lists(st.binary().map(b"\x7fELF".__add__)))
def test_members_come_out_of_an_archive_whole(members):
    entries = (b"%-48s%-10d`\n%s" % (b"m.o/", len(m), m + b"\n" * (len(m) % 2)) for m in members)
    assert archives.members("x.a", b"!<arch>\n" + b"".join(entries)) == members


def test_c_is_refused_for_mips(write):
    source = write("a.c", "int main(void) { return 0; }\n")
    (error,) = refusal(source, target="mips", dialect="gnu")
    assert error.code == "unsupported"
