"""The forms of macOS, which Linux can take too. There the engine is the only backend."""

import os
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.arch import TARGETS
from harness.host.linux.memory import SparseFile
from harness.host.portable.memory import Blocks
from harness.inferior.backends import Backend, usual_backend
from harness.toolchain import tools
from tests.portable.test_student import LAB
from tests.support import EXIT, ROOT, START, asmlab, command, on_terminal, status_at_end

PAGE, BORDER = 4096, 1 << 32  # two blocks meet there
SPAN = range(BORDER - 40 * PAGE, BORDER + 40 * PAGE)
ADDRESSES = st.integers(SPAN.start, SPAN.stop - 20) | st.integers(BORDER - 20, BORDER)


@pytest.fixture
def on_macos(monkeypatch):
    monkeypatch.setenv("ASMLAB_HOST", "macOS")


@settings(max_examples=30)
@given(st.lists(st.tuples(ADDRESSES, st.binary(max_size=20))))
def test_blocks_hold_what_a_sparse_file_holds(writes):
    blocks, file = Blocks(), SparseFile(2 * BORDER)
    for each in writes:
        blocks.write(*each)
        file.write(*each)
    rebuilt = bytearray(len(SPAN))
    for span in blocks.touched(SPAN.start, SPAN.stop):
        start = span.start - SPAN.start
        rebuilt[start : start + len(span)] = blocks.read(span.start, len(span))
    assert rebuilt == file.read(SPAN.start, len(SPAN))


@pytest.mark.parametrize("has_wheel", [False, True])
def test_without_qemu_the_second_wheel_brings_the_engine(monkeypatch, has_wheel):
    monkeypatch.setattr(tools, "has_bundled_tools", lambda: has_wheel)
    assert usual_backend(TARGETS["mips"]) is Backend.NATIVE
    monkeypatch.setenv("PATH", os.devnull)
    assert usual_backend(TARGETS["mips"]) is (Backend.EMULATED if has_wheel else Backend.NATIVE)


def test_a_game_and_a_crash_are_the_same_as_in_a_process(write, monkeypatch):
    write("wild.s", f"{START}mov x1, #52\nldr x0, [x1]\n{EXIT}")

    def results():
        runs = asmlab("run", "game25", "--seed", 7), asmlab("run", "wild.s")
        return [(each.returncode, each.stdout, each.stderr) for each in runs]

    in_a_process = results()
    monkeypatch.setenv("ASMLAB_HOST", "macOS")
    assert results() == in_a_process


def test_a_game_takes_a_typed_line_and_ctrl_c(on_macos):
    with on_terminal("run", "twentyone", "--seed", 7) as child:
        child.expect_exact("hit): ")
        child.sendline("5")
        child.expect_exact("hit): ")
        child.sendintr()
        assert status_at_end(child) == 130


def test_a_print_is_seen_at_once_and_ctrl_c_explains_the_loop_after_it(on_macos, write):
    write("spin.asm", "li $a0, 4321\nli $v0, 1\nsyscall\nloop: bnez $a0, loop\n")
    with on_terminal("run", "spin.asm") as child:
        child.expect_exact("4321")
        child.sendintr()
        child.expect_exact("spin.asm:4")
        assert status_at_end(child) == 130


def test_the_fixture_calls_a_function_and_runs_a_program(on_macos, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "test_lab.py").write_text(LAB)
    done = command([sys.executable, "-m", "pytest", "-q", "test_lab.py"], cwd=tmp_path)
    assert "2 passed" in done.stdout


def test_gdb_and_grading_are_refused_and_doctor_says_so(on_macos):
    for words in (("debug", "game25"), ("grade", "game25", ROOT / "asm/game25")):
        done = asmlab(*words)
        assert (done.returncode, "needs Linux, so on macOS" in done.stderr) == (125, True)
    doctor = asmlab("doctor")
    assert (doctor.returncode, doctor.stdout.count("runs on the engine")) == (0, len(TARGETS))
    assert "QEMU" not in doctor.stdout
