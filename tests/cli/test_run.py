import os
import signal
import subprocess

import pytest

from harness.arch.aarch64 import AARCH64
from harness.toolchain import tools
from tests.games import models
from tests.games.models import PROMPT
from tests.support import (
    ASMLAB,
    EXIT,
    INVOKE,
    START,
    asmlab,
    command,
    invoke,
    on_terminal,
    processes_with,
    status_at_end,
)

ECHO_ARGUMENTS = """
.global main
main:   stp x19, x30, [sp, #-16]!
        mov x19, x1
1:      ldr x0, [x19, #8]!
        cbz x0, 2f
        bl puts
        b 1b
2:      mov w0, #42
        ldp x19, x30, [sp], #16
        ret
"""
SPIN = START + "1: b 1b\n"
CRASH = START + "mov x1, #0\nldr x0, [x1]\n"


def test_a_good_run_adds_no_words_and_a_seed_repeats_it():
    done = invoke("run", "game25", "--seed", -7)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == models.game25(models.game25_deck(-7))


@pytest.mark.parametrize("game", ["game25", "twentyone"])
def test_without_a_seed_games_differ(game):
    assert any(asmlab("run", game).stdout != asmlab("run", game).stdout for _ in range(3))


def test_arguments_keep_their_quoting_and_the_status_is_the_programs(write):
    arguments = ["two words", "", "--seed", "$HOME", "--", "it's"]
    done = invoke("run", write("echo.s", ECHO_ARGUMENTS), "--", *arguments)
    assert (done.stdout.splitlines(), done.returncode) == (arguments, 42)


@pytest.mark.parametrize("name", ["-x.s", "my lab (1).s", 'a"b\\c.s', "übung.s"])
def test_odd_file_names_work_and_are_named_in_a_crash(write, name):
    write(name, CRASH)
    done = asmlab("run", name)
    assert done.returncode == 128 + signal.SIGSEGV
    assert done.stderr.startswith(f"{name}:5: error:")
    assert "core dumped" not in done.stderr
    assert os.listdir() == [name]


def test_the_prompt_comes_before_the_read_and_backspace_works():
    with on_terminal("run", "twentyone", "--seed", 7, launcher=INVOKE) as game:
        game.expect_exact(PROMPT)
        game.send("1\x7f0\r")
        game.expect_exact("You won!")
        assert status_at_end(game) == 0


def test_ctrl_c_says_where_the_program_was():
    with on_terminal("run", "twentyone", "--seed", 7, launcher=INVOKE) as game:
        game.expect_exact(PROMPT)
        game.sendintr()
        game.expect(r"twentyone.asm:\d+: note: the program was interrupted")
        assert status_at_end(game) == 130
        assert "Traceback" not in game.before


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_is_for_a_terminal_without_no_color(write, no_color, coloured):
    with on_terminal("run", write("crash.s", CRASH), TERM="xterm", NO_COLOR=no_color) as child:
        assert ("\x1b[" in child.read()) == coloured


def test_a_closed_pipe_is_quiet(write):
    source = write("yes.asm", "main: li $a0, 10\nli $v0, 11\nsyscall\nj main\n")
    with subprocess.Popen(
        [*ASMLAB, "run", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 128 + signal.SIGPIPE)


def test_a_timeout_gives_124_and_ends_the_programs_children_too(write):
    fork = "mov x0, #17\nmov x1, #0\nmov x8, #220\nsvc #0\n"
    done = asmlab("run", write("forks_once.s", START + fork + "1: b 1b\n"), "--timeout", 0.5)
    assert done.returncode == 124
    assert "[timeout]" in done.stderr
    assert not processes_with("forks_once.elf")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_asmlab_alone_leaves_no_program_running(write, number):
    hello = "mov x0, #1\nmov x1, sp\nmov x2, #1\nmov x8, #64\nsvc #0\n"
    source = write(f"spins{number}.s", START + hello + "1: b 1b\n")
    with subprocess.Popen([*ASMLAB, "run", source], stdout=subprocess.PIPE) as child:
        child.stdout.read(1)
        child.send_signal(number)
        assert child.wait() in (128 + number, -number)
    assert not processes_with(f"spins{number}.elf")


def test_junk_on_the_probes_channel_is_ignored(write):
    junk = "mov x0, #200\nmov x1, sp\nmov x2, #9\nmov x8, #64\nsvc #0\nmov x0, #3\n"
    done = asmlab("run", write("junk.s", START + junk + EXIT))
    assert (done.returncode, done.stderr) == (3, "")


def test_set_writes_memory_before_the_start():
    done = asmlab("run", "twentyone", "--set", "deck=" + ",".join(["11"] * 52))
    assert done.stdout.splitlines()[1:] == ["Player's hand: 11 11 = 22", "You lost..."]


def test_qemu_plays_a_pi_unless_told_otherwise(write):
    source = write("atomic.s", START + "mov x1, sp\nldadd x1, x0, [x1]\nmov x0, #0\n" + EXIT)
    if AARCH64.runs_natively and not tools.qemu(AARCH64).find():
        assert "qemu-user" in asmlab("run", source, "--cpu", "max").stderr
        return
    assert asmlab("run", source, "--cpu", "max").returncode == 0
    assert "did you mean cortex-a53?" in asmlab("run", source, "--cpu", "cortex-53").stderr
    if not AARCH64.runs_natively:
        assert asmlab("run", source).returncode == 128 + signal.SIGILL


@pytest.mark.parametrize("program", ["game25", "echo.s"])
def test_a_built_executable_stands_alone(write, program):
    write("echo.s", ECHO_ARGUMENTS)
    built = asmlab("build", program, "--output", "out/program")
    assert built.stdout == os.path.abspath("out/program") + "\n"
    with open("out/program", "rb") as file:
        assert b"__asmlab_probe" not in file.read()
    emulator = [] if AARCH64.runs_natively else [AARCH64.qemu]
    last = command(
        [*emulator, "out/program", "Winner"], env={"PATH": os.environ["PATH"]}
    ).stdout.splitlines()[-1]
    assert last.endswith(("wins", "Winner"))


def test_build_replaces_an_executable_and_nothing_else(write):
    source = write("spin.s", SPIN)
    assert [asmlab("build", source, "--output", "spin").returncode for _ in range(2)] == [0, 0]
    done = asmlab("build", source, "--output", source)
    assert (done.returncode, source.read_text()) == (125, SPIN)
    assert "[would-overwrite]" in done.stderr


def test_closed_streams_and_a_low_limit_of_files_give_no_traceback():
    closed = command(["sh", "-c", '"$@" <&- >&-', "sh", *ASMLAB, "run", "game25"])
    assert (closed.returncode, closed.stderr) == (0, "")
    limited = command(["sh", "-c", 'ulimit -n 64; "$@"', "sh", *ASMLAB, "run", "game25"])
    assert "[cannot-start]" in limited.stderr


@pytest.mark.parametrize("line", ["div $t0, $t0, $zero", "mulo $t0, $sp, $sp"])
def test_bad_arithmetic_is_sigfpe_under_any_qemu(asm, write, line):
    assert asm.run(write("sum.asm", f"main: {line}\n")).status == 128 + signal.SIGFPE


def test_given_input_cannot_be_written_to(asm, write):
    source = write("a.s", f"{START}mov x0, #0\nmov x1, sp\nmov x2, #1\nmov x8, #64\nsvc #0\n{EXIT}")
    statuses = asm.run(source).status, asmlab("run", source, "--stdin", write("in", "a")).returncode
    assert statuses == (256 - 9,) * 2  # EBADF
