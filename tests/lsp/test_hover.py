"""Hovers, on real builds and on text that does not build."""

import pytest

from harness.diagnostics import Place
from harness.lsp import hover
from harness.lsp.cursor import Cursor
from harness.lsp.programs import Survey
from harness.lsp.review import Reviewer
from harness.sources import SourceStore

ARM = """\
        .equ    SYS_write, 60 + 4
total   .req    w19
        .data
deck:   .word   1, 2, 3
        .text
        .global _start
_start: ldr     x1, =deck               // sub
        ldr     total, [x1]
        mov     x0, #1
        mov     x2, #4
        mov     x8, #SYS_write
        svc     #0
        bl      twice
        mov     w8, 93
        b       leave
leave:  svc     0

twice:  stp     x20, x30, [sp, #-16]!
        add     x0, x0, x3, lsl #1
        mov     x9, #1
        ldp     x20, x30, [sp], #16
        ret
"""
MARS = """\
        .eqv    BIG 100000
        .macro  done
        li      $v0, 10
        syscall
        .end_macro
        .text
main:   li      $t0, BIG
        blt     $t0, $zero, main
        beq     $t0, $t0, next
next:   li      $v0, 1
        move    $a0, $8
        syscall # print
        jal     sum
        done
sum:    add     $v0, $a0, $a1
        li      $s0, 1
        jr      $ra
"""


@pytest.fixture
def hovering(write):
    """Give a function that hovers at the `|` in a piece of a text. `built` is an older text."""

    def hovering(name, text, built=None):
        path = str(write(name, built or text))
        build = Reviewer(Survey(SourceStore(), [path])).review(path).build
        survey = Survey(SourceStore({path: text}), [path])

        def at(piece):
            before = text[: text.index(piece.replace("|", "")) + piece.index("|")].split("\n")
            return hover.describe(Cursor(Place(path, len(before)), len(before[-1]), survey, build))

        return at

    return hovering


def test_names_have_their_values_and_registers_their_roles(hovering):
    at = hovering("a.s", ARM)
    assert at("|SYS_write,") == "`SYS_write` = 64 (0x40), from `60 + 4`."
    assert at("=|deck") == "`deck` labels 12 bytes of data: 3 integers of 4 bytes."
    assert at("|total, [").startswith("`total` stands for `w19`.\n\n`w19`: The low 32 bits of")
    assert "must save it and restore it" in at("|total, [")
    assert "a caller that needs it afterwards must save it" in at("|x9")
    assert at("|ldr     total") == "Loads `total` with the 4 bytes at the address in `x1`."
    assert at("|.word") == "Stores each value as a 4-byte integer."
    assert at("// |sub") is None


def test_a_system_call_and_its_number_name_the_service_along_any_path(hovering):
    at = hovering("a.s", ARM)
    for piece in ("|svc     #0", "#|SYS_write"):
        assert "**write**" in at(piece) and "- `x2`: the number of bytes" in at(piece)
    assert "**exit**" in at("|93") and "**exit**" in at("|svc     0")
    assert at("x2, #|4") is None


def test_a_function_has_what_it_reads_returns_and_changes(hovering):
    assert hovering("a.s", ARM)("bl      |twice").splitlines() == [
        "Function `twice`",
        "",
        "- Reads `x0` and `x3` on entry.",
        "- Returns with a new value in `x0`.",
        "- Changes `x0` and `x9`.",
    ]
    assert "- Does not restore `$s0`" in hovering("m.asm", MARS)("|sum:")


def test_a_pseudo_instruction_shows_what_the_build_made_of_it(hovering):
    at = hovering("m.asm", MARS)
    assert at("|li      $t0").endswith("as:\n\n    lui $t0, 1\n    ori $t0, $t0, 0x86a0")
    assert "    slt $at, $t0, $zero\n    bnez $at, main" in at("|blt")
    assert at("|jal") == "Calls `sum`: puts the address to return to in `$ra`, and jumps."
    assert at("    |done\nsum").endswith("    addiu $v0, $zero, 0xa\n    syscall")
    assert "**print integer**" in at("|syscall # print")
    assert "**exit**" in at("|10\n")
    assert "Another name for `$t0`" in at("|$8")


def test_an_older_build_is_said_to_be_older_and_names_no_service(hovering):
    text = MARS.replace("100000", "7").replace("$v0, 1\n", "$v0, 4\n")
    at = hovering("m.asm", text, built=MARS)
    assert at("$t0, |BIG").endswith("*As last built; the text has changed since.*")
    assert "**print string**" in at("|syscall # print")
    assert "assembles" not in at("|li      $v0, 4")


def test_text_that_does_not_build_has_hovers_but_no_guesses(hovering):
    at = hovering("a.s", ARM.replace("#SYS_write", "#64") + "oops x0\n")
    assert "**write**" in at("|svc     #0") and "**write**" in at("#|64")
    assert "System call" not in at("|svc     0")
    assert at("|93") is None
    assert at("bl      |twice") == "    twice: stp x20, x30, [sp, #-16]!"
    assert at("|oops") is None


@pytest.mark.parametrize("between", ["bl twice", "add x8, x8, 1", "again:", "my_macro", "svc 1"])
def test_a_number_is_not_carried_past_what_may_change_it(hovering, between):
    at = hovering("a.s", f"_start: mov x8, 64\n{between}\nsvc 0\noops x0\n")
    assert at("|svc 0") == "Makes the Linux system call whose number is in `x8`."


@pytest.mark.parametrize(("name", "text"), [("a.s", ARM), ("m.asm", MARS)], ids=["gnu", "mars"])
def test_a_line_cut_off_anywhere_can_be_hovered(write, name, text):
    path = str(write(name, text))
    build = Reviewer(Survey(SourceStore(), [path])).review(path).build
    said = []
    for end in range(0, len(text), 7):
        lines = text[:end].split("\n")
        survey = Survey(SourceStore({path: text[:end]}), [path])
        for column in (9, len(lines[-1])):
            said.append(hover.describe(Cursor(Place(path, len(lines)), column, survey, build)))
    assert sum(map(bool, said)) > len(said) / 5


def test_the_server_sends_a_hover_as_markdown(editor, write):
    path = write("m.asm", MARS)
    editor.marks(path, MARS)
    where = editor.at(path, "", "blt")
    contents = editor.ask("textDocument/hover", **where)["contents"]
    assert contents["kind"] == "markdown"
    assert contents["value"].startswith("Jumps to `main` if `$t0` is less than `$zero`, as signed")
    assert "    bnez $at, main" in contents["value"]
