import os
import shutil
import sys

import pytest

from harness import __version__
from harness.cli.table import COMMANDS
from tests.support import ROOT, asmlab, command, invoke, need_bubblewrap


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["rnu", "game25"], "did you mean run?"),
        (["run", "gaem25"], "did you mean game25?"),
        (["run", "labb.s"], "did you mean lab.s?"),
        (["run"], "needs PROGRAM"),
        (["run", "game25", "--seed", "x"], "--seed needs a whole number"),
        (["run", "game25", "--seed", "9" * 30], "--seed needs a number from"),
        (["run", "game25", "--sed", "1"], "did you mean --seed?"),
        (["run", "game25", "--timeout", "nan"], "--timeout needs a number of seconds"),
        (["run", "game25", "--target", "x86"], "aarch64, arm, mips or mipsel"),
        (["run", "game25", "--target", "aarch64", "--dialect", "mars"], "leave one out"),
        (["run", "game25", "--set", "deck=300"], "numbers from 0 to 255"),
        (["run", "game25", "--set", "dekc=3"], "did you mean `deck`?"),
        (["run", "game25", "extra"], "go after --"),
        (["run", "empty.s"], "empty.s is empty"),
        (["run", "binary.s"], "not source text"),
        (["run", "pipe.s"], "not an ordinary file"),
        (["run", "nothing"], "holds no .s or .asm file"),
        (["simulate", "game25", "--games", "0"], "--games needs a number from 1"),
    ],
)
def test_wrong_usage_gives_one_line_and_status_125(write, words, said):
    write("lab.s", "nop")
    write("empty.s", " \n")
    write("binary.s", bytes(range(256)))
    os.mkfifo("pipe.s")
    os.mkdir("nothing")
    done = asmlab(*words)
    assert (done.returncode, done.stdout) == (125, "")
    assert said in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "words", [["rnu", "game25"], ["run", "game25", "--seed", "x"], ["--help", "rnu"]]
)
def test_invoke_refuses_as_asmlab_does(words):
    done = invoke(*words)
    assert (done.returncode, done.stderr.count("\n")) == (125, 1)
    assert done.stderr.endswith("[usage]\n")


def test_invoke_lists_every_command_and_explains_one():
    listed = invoke("--list").stdout
    assert all(
        f"  {name} " in listed
        for name in (*(each.name for each in COMMANDS), "test", "lint", "bench", "docker")
    )
    assert invoke("run", "--help").stdout == invoke("--help", "run").stdout
    assert "--seed N" in invoke("run", "--help").stdout


def test_the_tasks_can_be_called_from_python():
    script = (
        "import invoke, tasks; tasks.namespace['run'](invoke.Context(), program='game25', seed='1')"
    )
    assert (
        command([sys.executable, "-c", script], cwd=ROOT).stdout
        == asmlab("run", "game25", "--seed", 1).stdout
    )


def test_asmlab_shows_only_the_users_commands_and_its_version():
    shown = asmlab("--help").stdout
    assert "grade" in shown
    assert not any(word in shown for word in ("lint", "--pty", "--echo"))
    assert asmlab("--version").stdout == f"asmlab {__version__}\n"


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("asmlab si", "simulate"),
        ("asmlab run --se", "--seed --set"),
        ("asmlab run tw", "twentyone"),
        ("asmlab check x --format g", "github"),
    ],
)
def test_bash_completes(write, line, offered):
    write("bin/asmlab", f'#!/bin/sh\nexec {sys.executable} -m harness "$@"\n').chmod(0o755)
    script = f"""
        PATH=$PWD/bin:$PATH
        eval "$(asmlab --print-completion-script bash)"
        COMP_LINE="{line}" COMP_POINT={len(line)}
        $(complete -p asmlab | sed 's/.*-F //') && echo ${{COMPREPLY[*]}}
    """
    assert command(["bash", write("complete.sh", script)]).stdout.split() == offered.split()


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_completion_script(shell):
    assert "_ARGCOMPLETE" in asmlab("--print-completion-script", shell).stdout


OWN_TASKS = """

from invoke import call

@task
def greet(c, name, times=1):
    print(f"hello {name}" * times)

@task(pre=[call(build, "game25", output="built")])
def demo(c):
    run(c, "game25", seed=-5)

@task(klass=PassThroughTask)
def show(c, words=()):
    print(list(words))
"""


@pytest.fixture
def own_invoke(write):
    """The real `invoke`, on a copy of tasks.py to which a user has added tasks."""
    write("tasks.py", (ROOT / "tasks.py").read_text() + OWN_TASKS)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return lambda *words: command([sys.executable, "-m", "invoke", *words], env=environment)


def test_a_users_own_task_is_listed_and_runs_among_ours(own_invoke):
    assert "  greet" in own_invoke("--list").stdout
    assert "  greet" in own_invoke().stdout
    game = asmlab("run", "game25", "--seed", -5).stdout
    done = own_invoke("greet", "run", "run", "--seed", -5, "game25", "greet", "--name", "check")
    assert (done.returncode, done.stdout) == (0, f"hello run\n{game}hello check\n")
    assert own_invoke("demo").stdout == f"{os.path.abspath('built')}\n{game}"
    assert own_invoke("greet", "you", "--times", "x").returncode == 125


def test_words_are_passed_on_as_typed(own_invoke):
    done = own_invoke("show", "-k", "a b", "check", "--", "it's", "", "--help")
    assert done.stdout == str(["-k", "a b", "check", "it's", "", "--help"]) + "\n"


def test_a_chain_runs_in_order_and_stops_at_a_failure(own_invoke):
    done = own_invoke("build", "game25", "check", "game25", "--format=json")
    assert (done.returncode, done.stdout.splitlines()[1:]) == (0, ["[]"])
    done = own_invoke("greet", "one", "build", "absent.s", "greet", "two")
    assert (done.returncode, done.stdout) == (125, "hello one\n")
    done = own_invoke("greet", "one", "run", "game25", "--seed", "x")
    assert (done.returncode, done.stdout) == (125, "")


@pytest.mark.parametrize("words", [["--dry", "clean"], ["clean", "--dry"]])
def test_a_dry_clean_keeps_the_cache(tmp_path, words):
    environment = {**os.environ, "ASMLAB_CACHE": str(tmp_path / "cache")}
    built = asmlab("build", "game25", env=environment).stdout.strip()
    assert invoke(*words, env=environment).stdout.startswith("Would run `asmlab clean`")
    assert os.path.exists(built)


@pytest.mark.parametrize(
    ("line", "endings"),
    [
        ("lint test -k seed", ["ruff check", "--check", "mypy", "worksteal -k seed"]),
        ("test doctor", ["worksteal", "what is missing."]),
        ("test check game25", ["worksteal", "without running."]),
        ("bench check start", ["bench check start"]),
        ("docker invoke test -e", ["container invoke test -e"]),
    ],
)
def test_a_dry_run_shows_what_the_development_tasks_would_start(line, endings):
    shown = invoke("--dry", *line.split()).stdout.splitlines()
    assert [said[-len(end) :] for said, end in zip(shown, endings, strict=True)] == endings


def test_a_missing_tool_names_its_package(write):
    write("bin/apt-get", "").chmod(0o755)
    environment = {**os.environ, "PATH": os.path.abspath("bin")}
    done = asmlab("run", "twentyone", env=environment)
    assert done.returncode == 125
    assert "apt-get install binutils-mips-linux-gnu`" in done.stderr
    (line,) = done.stderr.splitlines()
    assert "pip install asmlab_tools-" in line
    for name in ("as", "ld"):
        os.symlink(shutil.which(f"mips-linux-gnu-{name}"), f"bin/mips-linux-gnu-{name}")
    assert "apt-get install qemu-user`" in asmlab("run", "twentyone", env=environment).stderr
    doctor = asmlab("doctor", env=environment)
    assert doctor.returncode == 125
    assert "qemu-mips is MISSING (package qemu-user)" in doctor.stdout


def test_doctor_finds_everything_here():
    need_bubblewrap()
    done = asmlab("doctor")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Everything is installed.")
    assert "mipsel: runs under QEMU" in done.stdout
