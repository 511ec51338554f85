"""What opening a file may not do, and what may not end or hold up the server."""

import gc
import io
import json
import os
import random
import shutil
from concurrent.futures import Future

import pytest

from harness.lsp import wire
from harness.lsp.server import AssemblyServer
from tests.lsp.client import Editor, uri
from tests.support import EXIT, ROOT, START

SAMPLES = ("asm/game25/deck.s", "asm/twentyone/twentyone.asm", "bench/programs/game.asm")
AT_A_POSITION = "hover definition references prepareRename completion documentSymbol".split()


@pytest.mark.parametrize(
    "call",
    [
        "syscmd(`touch RAN')",
        "esyscmd(`touch RAN')",
        "builtin(`syscmd', `touch RAN')",
        "define(`run', `sys'`cmd(`touch RAN')')run",
        "mkstemp(`RANXXXXXX')",
        "debugfile(`RAN')",
    ],
)
def test_m4_runs_no_command_and_writes_no_file(editor, write, tmp_path, call):
    text = f"define(n, 1)\n{call.replace('RAN', str(tmp_path / 'ran'))}\n{START}{EXIT}"
    (mark,) = editor.marks(path := write("a.s", text))
    assert (mark["code"], mark["severity"]) == ("unchecked", 3)
    assert list(tmp_path.glob("[!.]*")) == [path]


def test_neither_the_program_nor_its_makefile_runs(editor, write, tmp_path):
    ran = tmp_path / "ran"
    flags = f"CFLAGS = $(shell touch {ran}) -wrapper touch,{ran} -Wa,-al={ran}\n"
    write("Makefile", f"{flags}a: a.S\n\ttouch {ran}\n\tgcc $(CFLAGS) -o a a.S\n")
    creation = "mov x0, #-100\nldr x1, =name\nmov x2, #65\nmov x3, #0600\nmov x8, #56\nsvc #0\n"
    assert editor.marks(write("a.S", f'{START}{creation}{EXIT}.data\nname: .asciz "{ran}"\n')) == []
    assert sorted(each.name for each in tmp_path.iterdir()) == [".git", "Makefile", "a.S"]


def test_a_build_that_waits_holds_up_no_request_and_nothing_is_left_behind(write, tmp_path):
    """m4 is slowed by a script that waits for a line from the test."""
    gate, cache = tmp_path / "gate", tmp_path / "cache"
    os.mkfifo(gate)
    write("bin/m4", f'#!/bin/sh\nread line < {gate}\nexec {shutil.which("m4")} "$@"\n').chmod(0o755)
    settings = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "ASMLAB_CACHE": str(cache)}
    editor = Editor(tmp_path, encoding="utf-8", env=os.environ | settings)
    editor.type(path := write("a.s", f"define(n, 1)\n{START}/* \u00e9 */ mov x0, n\n{EXIT}"))
    with gate.open("w") as opened:
        where = {"textDocument": {"uri": uri(path)}, "position": {"line": 4, "character": 17}}
        assert editor.ask("textDocument/hover", **where)["range"]["start"] == where["position"]
        assert editor.published == []
        opened.write("go\n")
    assert editor.next_marks(path) == []
    for number in range(5):
        editor.marks(path, f"{START}mov x0, #{number}\n{EXIT}")
    assert len(list(cache.rglob("*.elf"))) <= 3
    assert editor.quit() == 0
    assert [each.name for each in cache.rglob("*") if each.is_file()] == ["swept"]


@pytest.mark.parametrize("sample", SAMPLES)
def test_text_that_is_cut_off_anywhere_is_marked_and_answered(editor, write, sample):
    dice, whole = random.Random(sample), (ROOT / sample).read_text()[:4000]
    path = write(os.path.basename(sample), "")
    for attempt in range(16):
        text = whole[: dice.randrange(len(whole))]
        if attempt % 4:
            editor.type(path, text)
        else:
            assert "could not check" not in str(editor.marks(path, text))
        line = dice.choice([text.count("\n"), dice.randrange(text.count("\n") + 3)])
        position = {"line": line, "character": dice.randrange(30)}
        for method in AT_A_POSITION:
            reply = editor.reply_to(
                f"textDocument/{method}",
                textDocument={"uri": uri(path)},
                position=position,
                context={"includeDeclaration": True, "triggerKind": 1},
            )
            assert "result" in reply or reply["error"]["code"] == -32803, reply


def damaged(value, dice):
    if isinstance(value, dict) and value and dice.random() < 0.8:
        key = dice.choice(list(value))
        rest = {name: each for name, each in value.items() if name != key}
        return rest if dice.random() < 0.2 else {**rest, key: damaged(value[key], dice)}
    return dice.choice([None, -1, 2**70, 1.5, "", "\0\ud800", "file:///\0", [], [[]], {}, True])


def test_no_malformed_message_ends_the_server(editor, write):
    path, dice = write("a.asm", "li $t0, 1\n"), random.Random(25)
    editor.marks(path)
    document = {"uri": uri(path.with_name("b.asm")), "version": 1, "languageId": "", "text": "nop"}
    params = {**editor.at(path, "l"), "textDocument": document, "contentChanges": [{"text": ""}]}
    for _ in range(300):
        method = dice.choice([*AT_A_POSITION, "didOpen", "didChange", "didClose", "rename", "none"])
        message = {"jsonrpc": "2.0", "method": f"textDocument/{method}", "params": params}
        body = json.dumps(damaged(message | {"id": "x"} if "did" not in method else message, dice))
        editor.send(body.encode()[: dice.choice([None, None, dice.randrange(len(body))])])
    for body in (b"\xff\xfe\xfd", b"[" * 100_000, b""):
        editor.send(body)
    for header in (b"Content-Length: -1", b"Content-Length: " + b"9" * 20, b"Content-Length: 1"):
        editor.send_bytes(header + b"\r\n\r\n{}")
    assert editor.reply_to("textDocument/hover", position="here")["error"]["code"] == -32602
    assert editor.marks(path, "li $t0, 1\naddd\n")[0]["code"] == "unknown-instruction"


def test_nothing_is_kept_of_a_notification(tmp_path):
    def framed(method, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def futures():
        gc.collect()
        return sum(type(each) is Future for each in gc.get_objects())

    document = {"uri": uri(tmp_path / "a.s"), "version": 1, "languageId": "", "text": "nop"}
    opening = framed("textDocument/didOpen", params={"textDocument": document})
    messages = framed("initialize", id=1, params={"capabilities": {}}) + 20 * opening
    server, before = AssemblyServer(tmp_path), futures()
    wire.serve(server.protocol, io.BytesIO(messages), io.BytesIO())
    assert (list(server.desk.files), futures()) == ([str(tmp_path / "a.s")], before)
