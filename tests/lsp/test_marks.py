"""Diagnostics and their quick fixes."""

import pytest

from tests.lsp.client import edited, uri
from tests.support import START

ERROR, INFORMATION, HINT = 1, 3, 4
EXIT = "mov x0, #0\nmov x8, #93\nsvc #0\n"
MARS_EXIT = "li $v0, 10\nsyscall\n"


def summary(marks):
    return [(each["range"]["start"]["line"] + 1, each["code"], each["severity"]) for each in marks]


def test_unsaved_text_is_marked_and_cleared_and_the_folder_stays_as_it_is(editor, write):
    path = write("a.s", START + EXIT)
    (mark,) = editor.marks(path, f"{START}\f\n  /* \U0001f600 */ mvo x0, #1 \r\n{EXIT}")
    assert summary([mark]) == [(5, "unknown-instruction", ERROR)]
    assert (mark["range"]["start"]["character"], mark["range"]["end"]["character"]) == (2, 21)
    assert editor.marks(path, START + EXIT) == []
    assert (list(path.parent.glob("[!.]*")), path.read_text()) == ([path], START + EXIT)


def test_a_bug_has_its_notes_as_places_and_a_matter_of_convention_is_a_hint(editor, write):
    caller = f"main:\nli $s0, 1\njal f\nmove $a0, $s0\nli $v0, 1\nsyscall\n{MARS_EXIT}"
    text = f"{caller}f: li $s0, 2\njr $ra\n"
    path = write("a.asm", text)
    (mark,) = editor.marks(path)
    assert summary([mark]) == [(9, "unsaved-register", ERROR)]
    assert "\ntip: " in mark["message"]
    places = [each["location"] for each in mark["relatedInformation"]]
    assert (uri(path), 2) in [(it["uri"], it["range"]["start"]["line"]) for it in places]
    harmless = text.replace("move $a0, $s0", "li $a0, 1")
    assert summary(editor.marks(path, harmless)) == [(9, "unsaved-register", HINT)]


def test_only_the_last_of_many_edits_need_be_marked_and_no_mark_is_for_older_text(editor, write):
    path, lines = write("a.asm", ""), {}
    for blank in range(30):
        editor.type(path, "\n" * blank + "addd $t0, $t0, $t0\n")
        lines[editor.versions[path]] = blank
    editor.next_marks(path)
    own = [each for each in editor.published if each["uri"] == uri(path)]
    assert len(own) < len(lines)
    for each in own:
        assert each["diagnostics"][0]["range"]["start"]["line"] == lines[each["version"]]


def test_an_included_file_is_judged_in_its_program_which_sees_its_unsaved_text(editor, write):
    main = write("src/a.s", f'{START}.include "../include/part.inc"\ndone: mov x0, #SIZE\n{EXIT}')
    part = write("include/part.inc", ".equ SIZE, 4\nb done\n")
    assert editor.marks(part) == editor.marks(main) == []
    assert summary(editor.marks(part, ".equ SIZE, 4\nb gone\n")) == [(2, "undefined-label", ERROR)]
    editor.marks(part, "b done\n")
    assert [each["range"]["start"]["line"] for each in editor.next_marks(main)] == [4]


def test_a_file_of_functions_is_judged_with_its_caller(editor, write):
    program = f".globl main, count\n.data\ncount: .word 0\n.text\nmain: jal bump\n{MARS_EXIT}"
    main = write("main.asm", program)
    library = write("bump.asm", ".globl bump\nbump: sw $zero, count\njr $ra\n")
    assert editor.marks(library) == []
    editor.marks(main, program + "addd\n")
    assert summary(editor.next_marks(library)) == [(1, "unchecked", INFORMATION)]


def test_an_error_in_a_file_that_is_not_open_is_shown_there_until_the_program_closes(editor, write):
    part = write("part.inc", "\nmvo x0, #1\n")
    editor.type(write("a.s", f'{START}.include "part.inc"\n{EXIT}'))
    assert summary(editor.next_marks(part)) == [(2, "unknown-instruction", ERROR)]
    editor.close_all()
    assert editor.next_marks(part) == []


def test_a_change_on_the_disk_is_followed(editor, write):
    main = write("a.s", f'{START}.include "part.inc"\n{EXIT}')
    assert summary(editor.marks(main)) == [(4, "missing-file", ERROR)]
    assert {"globPattern": "**/*.inc"} in editor.watchers
    created = {"uri": uri(write("part.inc", "nop\n")), "type": 1}
    editor.tell("workspace/didChangeWatchedFiles", changes=[created])
    assert editor.next_marks(main) == []


@pytest.mark.parametrize("text", ["", " \n", "// a start\n", ".macro nothing\n.endm\n"])
def test_a_file_with_no_code_yet_has_no_marks(editor, write, text):
    assert editor.marks(write("a.s", text)) == []


def test_another_machines_assembly_is_no_error(editor, write):
    marks = editor.marks(write("a.s", "mov eax, 1\nint 0x80\n"))
    assert summary(marks) == [(1, "foreign-source", INFORMATION)]


def test_a_buffer_that_was_never_saved_is_marked(editor):
    marks = editor.marks("untitled:Untitled-1", "li $t0, 1\naddd $t0, $t0, $t0\n")
    assert summary(marks) == [(2, "unknown-instruction", ERROR)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (f"{START}a: INC  x0 // inc x0\n", f"{START}a: add x0, x0, #1 // inc x0\n"),
        (f"{START}loop: b lopo\n", f"{START}loop: b loop\n"),
        (f"{START}mov x0, \u20131\n", f"{START}mov x0, -1\n"),
        (f"_start: {EXIT}", f".global _start\n_start: {EXIT}"),
        ("li $t0, 1\nsycall\n", "li $t0, 1\nsyscall\n"),
        ("li $v0, 1\nli $tO, 1\n", "li $v0, 1\nli $t0, 1\n"),
        ("li $v0, 1\ndone: j Done\n", "li $v0, 1\ndone: j done\n"),
        # The tip is a guess between two, needs a spare register, or would lose the alias.
        ("li $v0, 1\nloop1: j loop\nloop2:\n", None),
        (f"{START}str sp, [x0]\n", None),
        (f"{START}n .req x0\ninc n\n", None),
    ],
)
def test_a_certain_fix_is_offered(editor, write, wrong, right):
    path = write("a.s", wrong)
    mark = editor.marks(path)[0]
    actions = editor.ask(
        "textDocument/codeAction",
        textDocument={"uri": uri(path)},
        range=mark["range"],
        context={"diagnostics": [mark]},
    )
    fixed = [edited(wrong, each["edit"]["changes"][uri(path)]) for each in actions]
    assert fixed == ([right] if right else [])
