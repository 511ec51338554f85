"""The build tools of the second wheel: what they can do, and what they are kept from."""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.arch import DEFAULT_TARGET
from harness.diagnostics import Place, Refusal
from harness.host import forms
from harness.inferior.backends import Backend
from harness.inferior.runner import Runner
from harness.run.inputs import Inputs
from harness.run.setup import Setup
from harness.sources import SourceStore
from harness.toolchain import builder, tools
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.elf.image import Image
from harness.toolchain.mapping.load import load_source_map

EXITS = ".global _start\n_start: mov x0, VALUE\nmov x8, 93\nsvc 0\n"
AWKWARD = "Zoë's labs/week 3"


def status_of(executable):
    runner = Runner(Setup(executable), Backend.EMULATED)
    try:
        return runner.run(Inputs(), 60).status
    finally:
        runner.close()


def errors_of(path):
    with pytest.raises(Refusal) as caught:
        builder.build(path)
    return caught.value.diagnostics


@pytest.fixture
def m4(write, tmp_path):
    """Run m4 on a text in a folder of its own."""

    def run(text, tool=tools.M4):
        source, scratch = write("lab/input.m4", text), tmp_path / "scratch"
        scratch.mkdir(exist_ok=True)
        return tools.run(tool, [source], Dependencies(None), scratch, source.parent)

    assert tools.M4.is_bundled
    return run


@pytest.mark.parametrize(
    ("name", "inclusion", "header"),
    [
        ("a.s", '.include "../lib/é.inc"', ".equ VALUE, 42"),
        ("a.S", '#include "../lib/é.inc"', "#define VALUE 42"),
        ("a.asm", "include(../lib/é.inc)", "define(VALUE, 42)"),
    ],
    ids=["as", "cpp", "m4"],
)
def test_includes_names_and_lines_survive_spaces_and_accents(write, name, inclusion, header):
    included = write(f"{AWKWARD}/lib/é.inc", f"{header}\n")
    source = write(f"{AWKWARD}/src/{name}", f"{inclusion}\n{EXITS}")
    executable = builder.build(source)
    assert status_of(executable) == 42
    assert executable.sources == (str(source), str(included))
    (alias,) = load_source_map(executable).aliases["VALUE"]
    assert alias.place == Place(str(included), 1)
    places = {row.origin[0] for row in Image(executable).rows}
    assert places == {Place(str(source), line) for line in (3, 4, 5)}
    included.write_text(f"{header.replace('42', '7')}\n")
    assert status_of(builder.build(source)) == 7


def test_the_cache_may_have_spaces_and_accents(write, tmp_path, monkeypatch):
    monkeypatch.setenv("ASMLAB_CACHE", str(tmp_path / AWKWARD))
    source = write("a.s", EXITS.replace("VALUE", "3"))
    command = [sys.executable, "-m", "harness", "build", str(source)]
    first, second = (subprocess.run(command, capture_output=True, check=True) for _ in range(2))
    assert b"preparing aarch64-linux-gnu-as" in first.stderr
    assert b"preparing" not in second.stderr
    assert status_of(builder.build(source)) == 3


def test_incbin_reads_a_file_in_another_folder(write):
    write(f"{AWKWARD}/data/byte", b"\x2a")
    code = EXITS.replace("mov x0, VALUE", "adr x1, byte\nldrb w0, [x1]")
    source = write(f"{AWKWARD}/src/a.s", f'{code}byte: .incbin "../data/byte"\n')
    assert status_of(builder.build(source)) == 42


def test_cpp_has_the_targets_macros_and_headers(write):
    source = write(
        "a.S",
        "#include <sys/syscall.h>\n#if defined __aarch64__ && (1 << 40) > 0\n"
        "#define JOIN(a, b) a##b\n#define VALUE JOIN(4, 2)\n#endif\n"
        + EXITS.replace("93", "SYS_exit"),
    )
    executable = builder.build(source)
    assert (status_of(executable), executable.sources) == (42, (str(source),))


@pytest.mark.parametrize(
    ("name", "text", "code", "line"),
    [
        ("a.S", '\n#include "absent.h"\n' + EXITS, "compiler", 2),
        ("a.asm", "define(A, 1)\ninclude(absent.m4)\n" + EXITS, "preprocessor", 2),
        ("a.s", EXITS.replace("mov x0, VALUE", "bl absent"), "undefined-label", 2),
        ("a.s", EXITS.replace("mov", "ldr", 1) + ".data\n.byte 0\nVALUE:", "out-of-reach", 2),
    ],
    ids=["cpp", "m4", "label", "ld"],
)
def test_an_error_has_its_place(write, name, text, code, line):
    source = write(f"{AWKWARD}/{name}", text)
    assert [(it.code, it.place) for it in errors_of(source)] == [(code, Place(str(source), line))]


def test_libc_links_with_no_gcc(write):
    source = write(f"{AWKWARD}/a.s", ".global main\nmain: mov x0, -42\nb abs\n")
    assert not tools.compiler(DEFAULT_TARGET).find()
    executable = builder.build(source)
    assert (executable.libc, status_of(executable)) == (True, 42)
    assert os.access(executable.path, os.X_OK)


def test_c_names_where_a_compiler_is(write):
    (error,) = errors_of(write("main.c", "int main(void) { return 0; }\n"))
    assert error.code == "missing-tool"
    assert "main.c needs a compiler" in error.message
    assert "container" in error.message


@pytest.mark.parametrize("macro", ["syscmd", "esyscmd"])
def test_m4_runs_no_command(m4, macro):
    done = m4(f"{macro}(echo hello)")
    assert (done.ok, done.output) == (False, "")
    assert f"{macro} cannot run a command" in done.errors


def test_a_tool_reads_only_its_folders(m4, write):
    write("lab/beside", "seen")
    private = write("private/notes", "hidden")
    assert m4("include(beside)").output == "seen"
    for name in ("../private/notes", private.as_posix()):
        done = m4(f"include({name})")
        assert (done.ok, done.output) == (False, "")


def test_a_submission_cannot_name_a_folder_outside_itself(write, tmp_path):
    notes = write("private/notes", "hidden")
    source, scratch = write("lab/input.m4", "include(notes)"), tmp_path / "cache/scratch"
    scratch.mkdir(parents=True)
    confinement = SimpleNamespace(root=source.parent, cache=scratch.parent)
    outputs = [
        tools.run(tools.M4, [f"-I{notes.parent}", source], Dependencies(each), scratch).output
        for each in (None, confinement)
    ]
    assert outputs == ["hidden", ""]


def test_a_tool_writes_only_in_its_scratch_folder(m4, write):
    kept = write("lab/kept", "as it was")
    m4("debugfile(kept)debugfile(new)debugfile(../scratch/trace)")
    assert sorted(os.listdir("lab")) == ["input.m4", "kept"]
    assert (kept.read_text(), Path("scratch/trace").exists()) == ("as it was", True)


@pytest.mark.parametrize(
    ("text", "seconds", "limit", "complaint"),
    [
        ("define(`a', `a')a", 1, None, "still running after 1 seconds"),
        (f"define(`a', `{'.' * 9999}a')a", 60, "MAX_OUTPUT", "wrote more than 16 MiB"),
        ("define(`a', `a(`$1$1')')a(.)", 60, "MAX_MEMORY", "more than 16 MiB of memory"),
    ],
    ids=["time", "output", "memory"],
)
def test_a_tool_is_held_to_its_limits(m4, monkeypatch, text, seconds, limit, complaint):
    if limit:
        monkeypatch.setattr(tools, limit, 16 << 20)
    with pytest.raises(Refusal, match=complaint):
        m4(text, tools.M4._replace(seconds=seconds))


def test_m4_can_divert_more_than_it_keeps_in_memory(m4):
    done = m4(f"divert(1){'.' * 2**20}divert(0)first")
    assert (done.errors, done.output[:6], len(done.output)) == ("", "first.", 5 + 2**20)


@pytest.mark.parametrize("first_line", ["", "define(unused, x19)"], ids=["plain", "m4"])
def test_an_editors_unsaved_text_links_with_libc(write, tmp_path, first_line):
    source = write(f"{AWKWARD}/a.asm", "")
    text = f"{first_line}\n.global main\nmain: mov x0, -42\nb abs\n"
    store = SourceStore({str(source): text}, allows_commands=False, cache=tmp_path / "builds")
    assert status_of(builder.build(source, store=store)) == 42


@pytest.mark.skipif(not forms.IS_LINUX, reason="the test client needs the tools of Linux")
def test_an_editor_is_told_once_why_its_first_marks_are_slow(write, tmp_path):
    from tests.lsp.client import Editor

    editor = Editor(tmp_path, env={**os.environ, "ASMLAB_CACHE": str(tmp_path / "new")})
    editor.type(write("a.asm", "main: li $v0, 10\nsyscall\n"))
    messages = iter(editor.receive, None)
    shown = list(itertools.takewhile(lambda it: it["method"] == "window/showMessage", messages))
    assert editor.quit() == 0
    assert ["preparing its tools" in it["params"]["message"] for it in shown] == [True]
    assert editor.published[0]["diagnostics"] == []
