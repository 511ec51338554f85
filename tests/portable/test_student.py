"""A student's commands, in a folder with an awkward name. They must pass on every host."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import aiohttp
import pytest

from harness.host import forms

ROOT = Path(__file__).parents[2]
ASMLAB = [sys.executable, "-m", "harness"]
WAIT_LIMIT = 900  # seconds; the first use compiles the tools
WILD = ".global _start\r\n_start:\r\nmov x1, #52 // → 52\r\nldr x0, [x1]\r\n"
LAB = """
def test_call(asm):
    machine = asm.load("largest/solution/largest.s", check=True)
    assert machine.call("largest", [1, 9, 4], 3).int32 == 9

def test_runs(asm):
    for line in ("one", "two"):
        result = asm.run("shout/solution/shout.asm", stdin=f"{line}\\n")
        assert result.stdout == f"{line.upper()}\\n"
"""

only_windows = pytest.mark.skipif(sys.platform != "win32", reason="input is text only there")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    path = shutil.copytree(ROOT / "examples", tmp_path / "Zoë's labs" / "week 3 课")
    monkeypatch.chdir(path)


def command(*words, stdin=b""):
    """The status, the output and the errors."""
    done = subprocess.run(words, input=stdin, capture_output=True, timeout=WAIT_LIMIT, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def asmlab(*words, stdin=b""):
    return command(*ASMLAB, *words, stdin=stdin)


def save(name, text):
    Path(name).write_bytes(text.encode())


def test_doctor_names_the_tools_and_the_backend():
    status, printed, _ = asmlab("doctor")
    assert status == 0
    assert "mipsel: runs on the engine" in printed
    assert "mips-linux-gnu-as.wasm" in printed


@pytest.mark.parametrize(("game", "checksum"), [("game25", 2572120353), ("twentyone", 3772610605)])
def test_a_seed_gives_the_game_that_it_gives_under_qemu(game, checksum):
    status, printed, _ = asmlab("run", game, "--seed", "7", stdin=b"1\r\n0\r\n")
    assert (status, zlib.crc32(printed.encode())) == (0, checksum)
    assert asmlab("run", game, "--again")[:2] == (0, printed)


@only_windows
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_input_as_windows_saves_it_is_what_linux_would_give(encoding):
    Path("in.txt").write_bytes(typed := "café\r\n".encode(encoding))
    assert asmlab("run", "shout/solution/shout.asm", stdin=typed)[1] == "CAFé\n"
    assert asmlab("run", "shout/solution/shout.asm", "--stdin", "in.txt")[1] == "CAFé\n"


def test_a_crash_is_traced_back_and_the_command_to_see_it_can_be_typed():
    save("wild é.s", WILD)
    status, _, errors = asmlab("run", os.path.abspath("wild é.s"))
    assert status == 139
    assert "wild é.s:3: note: x1 got the value 52" in errors
    assert "mov x1, #52 // → 52\n" in errors
    quote = '"' if sys.platform == "win32" else "'"
    assert errors.endswith(f"wild é.s{quote} --again\n")


def test_a_hang_is_stopped_and_explained():
    save("spin.asm", "main: li $t0, 1\nloop: bnez $t0, loop\n")
    status, _, errors = asmlab("run", "spin.asm", "--timeout", "0.5")
    assert (status, "spin.asm:2" in errors) == (124, True)


def test_mistakes_are_found_before_a_run_and_after_one():
    save("clobber.s", ".global f\nf: mov x19, #1\nret\n")
    status, printed, _ = asmlab("check", "clobber.s")
    assert (status, "clobber.s:2: error" in printed) == (1, True)
    shutil.copy(ROOT / "tests/programs/memory/bug-next-read-after-free.s", "freed.s")
    status, _, errors = asmlab("run", "freed.s", "--check")
    assert (status, "[use-after-free]" in errors) == (1, True)


def test_a_run_is_traced_and_profiled():
    status, printed, _ = asmlab("trace", "shout/solution/shout.asm", stdin=b"a\n")
    assert (status, "subi" in printed) == (0, True)
    status, printed, _ = asmlab("profile", "shout/solution/shout.asm", stdin=b"a\n")
    assert (status, "capitalise" in printed) == (0, True)


def test_games_are_simulated():
    status, printed, _ = asmlab("simulate", "twentyone", "--games", "5", "--format=json")
    assert (status, json.loads(printed)["games"]) == (0, 5)


def test_the_keyboard_and_a_display_work():
    keys = ROOT / "tests/programs/devices/upper_case.asm"
    assert asmlab("run", keys, stdin=b"abq")[:2] == (0, "AB")
    save("dot.asm", "li $t0, 0xff0000\nsw $t0, ($gp)\nli $v0, 10\nsyscall\n")
    assert asmlab("run", "dot.asm", "--display", "64x64/8@$gp", "--screenshot", "é.png")[0] == 0
    assert Path("é.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_that_a_program_writes_has_its_own_bytes():
    save(
        "writes.asm",
        '.data\nname: .asciiz "shout/out.txt"\ntext: .ascii "a\\n"\n.text\n'
        "la $a0, name\nli $a1, 1\nli $v0, 13\nsyscall\n"
        "move $a0, $v0\nla $a1, text\nli $a2, 2\nli $v0, 15\nsyscall\nli $v0, 10\nsyscall\n",
    )
    assert asmlab("run", "writes.asm")[0] == 0
    assert Path("shout/out.txt").read_bytes() == b"a\n"


def test_the_page_is_served_with_the_program():
    async def visit(address):
        async with aiohttp.ClientSession() as client, client.ws_connect(f"{address}socket") as tab:
            assert "<html" in await (await client.get(address)).text()
            while (message := await tab.receive_json(timeout=WAIT_LIMIT))["type"] != "program":
                pass
            return json.dumps(message)

    words = [*ASMLAB, "view", "shout/solution/shout.asm", "--no-browser"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, **pipes) as server:
        try:
            assert "capitalise" in asyncio.run(visit(server.stdout.readline().decode().strip()))
        finally:
            server.terminate()


def test_the_fixture_calls_a_function_and_runs_a_program():
    save("test_lab.py", LAB)
    assert "2 passed" in command(sys.executable, "-m", "pytest", "-q", "test_lab.py")[1]


def test_submit_grades_and_packs_the_game():
    source = ROOT / "asm/twentyone/twentyone.asm"
    _, printed, errors = asmlab("submit", "twentyone", source, "--user", "stu02", "--name", "Zoë B")
    assert "Score for stu02: 100 / 100" in printed, errors
    with zipfile.ZipFile("stu02_proj1.zip") as archive:
        assert archive.read("twentyone.asm").startswith("# Name: Zoë B\n".encode())


@pytest.mark.skipif(forms.IS_LINUX, reason="Linux can have both")
def test_gdb_and_the_sandbox_say_that_they_need_linux():
    grade = ("grade", "shout/test_shout.py", "shout/solution/shout.asm")
    for words in (("debug", "game25"), grade):
        status, _, errors = asmlab(*words)
        assert (status, "needs Linux" in errors, "the container" in errors) == (125, True, True)
    assert "10 / 10" in asmlab(*grade, "--no-sandbox")[1]


def test_debug_without_gdb_names_what_works_in_its_place():
    status, _, errors = asmlab("debug", "game25")
    assert (status, "view` steps forward and backward" in errors) == (125, True)
