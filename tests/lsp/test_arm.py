"""The language server on 32-bit ARM, whose comments, suffixes and lists are its own."""

import pytest

from tests.lsp.client import edited, uri

SOURCE = """\
        .equ    WRITE, 4
total   .req    r4                      @ it's the total: see `total`
        .data
deck:   .word   1, 2, 3
        .text
        .global _start
_start: ldr     r1, =deck               @ sub
        ldr     total, [r1]
        mov     r0, #1
        mov     r2, #4
        ldr     r7, =WRITE
        swi     0
        bl      twice
        mov     r7, #1
        svc     #0

twice:  push    {total, lr}
        mov     total, #'@'; cmp r0, total
        addlts  r0, r0, r2, lsl #1
        mov     ip, #1
        pop     {total, pc}
"""
START = ".global _start\n_start: mov r0, #0\n"


def hover(editor, path, before):
    found = editor.ask("textDocument/hover", **editor.at(path, SOURCE[: SOURCE.index(before)]))
    return found and found["contents"]["value"]


def test_hovers(editor, write):
    path = write("a.s", SOURCE)
    assert editor.marks(path) == []
    for piece, words in {
        "total, [": "`total` stands for `r4`.\n\n`r4`: A saved register.",
        "ip, #1": "`ip`: Another name for `r12`.",
        "addlts": "It also sets the flags. It does this only if the last comparison",
        "cmp r0": "Compares `r0` with `total`",
        "swi": "**write**",
        "WRITE\n": "- `r2`: the number of bytes",
        "svc": "**exit**",
        "twice:": "- Reads `r0` and `r2` on entry.\n- Returns with a new value in `r0`.",
    }.items():
        assert words in hover(editor, path, piece)
    assert hover(editor, path, "sub") is None


def test_a_system_call_is_named_in_text_that_does_not_build(editor, write):
    path = write("a.s", SOURCE.replace("=WRITE", "=0x004") + "mvo r0, r1\n")
    editor.marks(path)
    where = editor.at(path, SOURCE[: SOURCE.index("swi")].replace("=WRITE", "=0x004"))
    assert "**write**" in editor.ask("textDocument/hover", **where)["contents"]["value"]


def test_an_alias_is_found_and_renamed_in_lists_and_not_in_comments(editor, write):
    path = write("a.s", SOURCE)
    editor.marks(path)
    where = editor.at(path, SOURCE[: SOURCE.index("total, pc")])
    (definition,) = editor.ask("textDocument/definition", **where)
    assert definition["range"]["start"] == {"line": 1, "character": 0}
    edits = editor.ask("textDocument/rename", **where, newName="sum")["changes"][uri(path)]
    comment = "@ it's the total: see `total`"
    assert edited(SOURCE, edits) == comment.join(
        each.replace("total", "sum") for each in SOURCE.split(comment)
    )
    for register in ("fp", "pc", "d0"):
        refused = editor.reply_to("textDocument/rename", **where, newName=register)
        assert "is a register" in refused["error"]["message"]


def test_completions(editor, write):
    path = write("a.s", SOURCE)
    editor.marks(path)

    def offered(piece):
        where = editor.at(path, SOURCE[: SOURCE.index(piece)])
        return {each["label"] for each in editor.ask("textDocument/completion", **where)["items"]}

    assert {"ldmfd", "vadd.f32", ".ltorg"} <= offered("swi") and "csel" not in offered("swi")
    assert {"r12", "fp", "total", "deck"} <= offered("r2, #4") and "x0" not in offered("r2, #4")
    assert offered("sub") == set()


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("moveq r1, =_start @ mov r1, =_start", "ldreq r1, =_start @ mov r1, =_start"),
        ("a: LDRBEQ r0, [r1]", "a: ldreqb r0, [r1]"),
        ("push r4,lr", "push {r4, lr}"),
        ("push {lr,r4}", "push {r4, lr}"),
        ("add r0, ro, #1", "add r0, r0, #1"),
        ("b lr", "bx lr"),
        (".syntax unified\n.thumb\nmoveq r0, #1", ".syntax unified\n.thumb\nit eq\nmoveq r0, #1"),
        ("mul r0, r1, #4", None),
    ],
)
def test_a_certain_fix_is_offered(editor, write, wrong, right):
    text = f"{START}{wrong}\n"
    path = write("a.s", text)
    mark = editor.marks(path)[0]
    actions = editor.ask(
        "textDocument/codeAction",
        textDocument={"uri": uri(path)},
        range=mark["range"],
        context={"diagnostics": [mark]},
    )
    fixed = [edited(text, each["edit"]["changes"][uri(path)]) for each in actions]
    assert fixed == ([f"{START}{right}\n"] if right else [])
