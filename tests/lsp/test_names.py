"""Definition, references, rename, the outline, completion and inline values."""

import pytest

from tests.lsp.client import edited, uri
from tests.support import EXIT, START

FUNCTION, VARIABLE, CONSTANT, MACRO = 12, 13, 14, 6


def places(locations):
    return sorted(
        (it["uri"].rpartition("/")[2], it["range"]["start"]["line"] + 1) for it in locations
    )


def definition(editor, *where):
    return places(editor.ask("textDocument/definition", **editor.at(*where)))


def completions(editor, *where):
    items = editor.ask("textDocument/completion", **editor.at(*where))["items"]
    return {each["label"]: each["textEdit"] for each in items}


# Each @ marks a word that the rename must change; the cursor is on the last in the first file.
RENAMES = {
    "a label, but no string or comment": {
        "a.asm": '.data\n@sum: .asciiz "sum \U0001f600" # sum\nsum2: .word @sum\n'
        ".text\nla $a0, @sum+4\n"
    },
    "a label, but no instruction": {"a.asm": "@sub: sub $t0, $t0, $t0\nj @sub\n"},
    "a label, but no macro": {
        "a.asm": ".macro stop\nli $v0, 10\n.end_macro\n@stop: stop\nj @stop\n"
    },
    "a macro's own label": {
        "a.asm": "top: li $t0, 1\nj top\n.macro spin\n@top: j @top\n.end_macro\nspin\n"
    },
    "a constant, but no parameter": {
        "a.s": f".macro put size\nmov x0, #\\size\n.endm\n@size = 3\n{START}put @size\n{EXIT}"
    },
    "one function's alias": {
        "a.s": f"{START}n .req x1\nmov n, #1\n.unreq n\n@n .req v2\ndup @n.4s, wzr\n.unreq @n\n"
    },
    "m4's": {"a.s": f"define(@count, x19)\n{START}mov @count, #1; add @count, @count, #1\n"},
    "cpp's": {"a.S": f"#define @N 1\n#define M (@N + 1)\n{START}mov x0, #@N\n"},
    "a macro, in every program that includes it": {
        "a.asm": '.include "m.asm"\nmain: @stop\n',
        "b.asm": '.include "m.asm"\nmain: @stop\n',
        "c.asm": ".macro stop\nli $v0, 10\n.end_macro\nmain: stop\n",
        "m.asm": ".macro @stop\nli $v0, 10\n.end_macro\n",
    },
    "a function, in its caller": {
        "f.s": ".global @f\n@f: ret\n",
        "a.s": f"{START}bl @f\nbl g\n{EXIT}",
        "g.s": ".global g\ng: b f\nf: ret\n",
    },
    "a function, but not in another lab's copy": {
        "lab1/f.s": ".global @f\n@f: ret\n",
        "lab1/a.s": f"{START}bl @f\n{EXIT}",
        "lab2/f.s": ".global f\nf: ret\n",
        "lab2/a.s": f"{START}bl f\n{EXIT}",
    },
    "a function, from a folder of helpers": {
        "lib/f.s": ".global @f\n@f: ret\n",
        "lab1/a.s": f"{START}bl @f\n{EXIT}",
        "labs/2/a.s": f"{START}bl @f\n{EXIT}",
    },
    "a function, in C": {
        "f.s": ".global @f\n@f: mov w0, #0\nret\n",
        "main.c": "int @f(void); // f\nint main(void) { return @f(); }\n",
    },
    "a label that a macro makes": {
        "a.s": f".macro cell name\n\\name: .word 0\n.endm\n.data\ncell @n\n{START}ldr x0, =@n\n"
    },
    "in text that does not build": {"a.asm": "@loop: addd $t0,\nj @loop\n"},
}


@pytest.mark.parametrize("files", RENAMES.values(), ids=RENAMES)
def test_rename(editor, write, files):
    paths = {write(name, text.replace("@", "")): text for name, text in files.items()}
    path, marked = next(iter(paths.items()))
    editor.marks(path)
    where = editor.at(path, marked.rpartition("@")[0].replace("@", ""))
    start, end = editor.ask("textDocument/prepareRename", **where).values()
    old = editor.texts[path].split("\n")[start["line"]][start["character"] : end["character"]]
    changes = editor.ask("textDocument/rename", newName="fresh", **where)["changes"]
    for each, text in paths.items():
        renamed = edited(each.read_text("utf-8"), changes.get(uri(each), ()))
        assert renamed == text.replace(f"@{old}", "fresh")


@pytest.mark.parametrize(
    ("word", "name", "cause"),
    [
        ("loop", "two words", "one word"),
        ("loop", "X3", "is a register"),
        ("loop", "SIZE", "is defined at"),
        ("table", "mov", "already means"),
        ("rows", "lines", "would not build"),
        ("_start", "begin", "must stay"),
        ("svc", "call", "only your own"),
    ],
)
def test_a_rename_that_would_break_the_program_is_refused(editor, write, word, name, cause):
    table = ".macro table name\n\\name: .word 0\n\\name\\()_end:\n.endm\n.data\ntable rows\n"
    path = write("a.s", f"{table}SIZE = 1\n{START}loop: ldr x0, =rows_end\n{EXIT}")
    editor.marks(path)
    reply = editor.reply_to("textDocument/rename", newName=name, **editor.at(path, "", word))
    assert cause in reply["error"]["message"]


def test_definitions_and_references_cross_files_although_nothing_has_built(editor, write):
    write("sizes.inc", "\n.equ SIZE, 4\n")
    write("f.s", '.include "sizes.inc"\n.global f\nf: mov x0, #SIZE\nret\n')
    path = write("a.s", f'.include "sizes.inc"\n{START}bl f\nmov x0, #SIZE\nmov x0,\n')
    editor.type(path)
    assert definition(editor, path, "bl ") == [("f.s", 3)]
    assert definition(editor, path, "#SI") == [("sizes.inc", 2)]
    where = editor.at(path, "#SI")
    uses = editor.ask("textDocument/references", context={"includeDeclaration": False}, **where)
    assert places(uses) == [("a.s", 6), ("f.s", 3)]


def test_the_last_good_build_follows_lines_that_have_moved(editor, write):
    text = f".macro cell name\n\\name: .word 0\n.endm\n.data\ncell n\n{START}ldr x0, =n\n{EXIT}"
    path = write("a.s", text)
    editor.marks(path)
    assert editor.marks(path, f"\nbroken\n{text}ldr x1,") != []
    assert definition(editor, path, "=") == [("a.s", 7)]


def test_a_name_that_is_defined_again_leads_to_the_definition_above(editor, write):
    path = write("a.s", f"define(n, x19)\n{START}define(`n', x20)\nmov n, #1\n")
    editor.type(path)
    assert definition(editor, path, "mov ") == [("a.s", 5)]


def test_a_numbered_label_leads_forward_or_back(editor, write):
    path = write("a.s", f"{START}1: nop\n1: b 1f\nb 1b\n1: nop\n1: nop\n")
    editor.type(path)
    assert definition(editor, path, "b 1", "f") == [("a.s", 7)]
    assert definition(editor, path, "b 1", "b") == [("a.s", 5)]


def test_outline(editor, write):
    text = ".eqv SIZE 4\n.macro stop\n.end_macro\n.data\ndeck:\n.space SIZE\n.text\nmain: li $t0,"
    editor.type(path := write("a.asm", text))
    symbols = editor.ask("textDocument/documentSymbol", textDocument={"uri": uri(path)})
    expected = [("SIZE", CONSTANT), ("stop", MACRO), ("deck", VARIABLE), ("main", FUNCTION)]
    assert [(each["name"], each["kind"]) for each in symbols] == expected


def test_completion_fits_the_position_in_text_that_does_not_build(editor, write):
    write("m.asm", ".eqv SIZE 4\n.macro stop\n.end_macro\n")
    text = '.include "m.asm"\nmain: ad\nli $t0, 1 # a note\nmove $t\nbeq $t0, $t1, \n'
    editor.type(path := write("a.asm", text))
    mnemonics, operands = completions(editor, path, ": ad"), completions(editor, path, "$t1, ")
    assert {"addiu", "li", ".asciiz", "stop"} <= mnemonics.keys() - operands.keys()
    assert {"main", "$t0"} <= operands.keys() - mnemonics.keys()
    assert "SIZE" in operands
    assert "\nmove $t3\n" in edited(text, [completions(editor, path, "move $t")["$t3"]])
    assert completions(editor, path, "# a no") == {}


def test_inline_values_are_each_holders_last_mention_in_the_function(editor, write):
    text = (
        f".data\ntotal: .word 0\nSTEP = 2\ncount .req x9\n{START}mov x3, #1\nbl f\n{EXIT}"
        "f: ldr x1, =total\nmov count, #STEP\nadd w1, w2, w2\ncbz w1, f\nmov x5, #1\nret\n"
    )
    editor.marks(path := write("a.s", text))
    stop = editor.at(path, "", "cbz")["position"]
    values = editor.ask(
        "textDocument/inlineValue",
        textDocument={"uri": uri(path)},
        range={"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}},
        context={"frameId": 1, "stoppedLocation": {"start": stop, "end": stop}},
    )
    shown = [(each["range"]["start"]["line"] + 1, each["expression"]) for each in values]
    assert shown == [(12, "total"), (13, "count"), (14, "w2"), (15, "w1")]
