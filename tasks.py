"""Invoke's tasks: the commands of `asmlab`, and those for working on it. Add your own below."""

import sys

sys.dont_write_bytecode = False  # Invoke turns this on, and we would be compiled on every run

import tempfile
from collections.abc import Sequence
from pathlib import Path

from invoke import Collection, Context, task

from harness.cli.invoke.parsing import mend_parsing
from harness.cli.invoke.tasks import CommandTask, PassThroughTask, execute
from harness.cli.table import COMMANDS

ROOT = Path(__file__).parent
PYTHON = (sys.executable, "-m")


@task(klass=PassThroughTask)
def test(c: Context, words: Sequence[str] = ()) -> None:
    """Run the project's tests. Further words go to pytest."""
    execute(c, [*PYTHON, "pytest", "--numprocesses=auto", "--dist=worksteal", *words], ROOT)


@task(klass=PassThroughTask)
def lowest(c: Context, words: Sequence[str] = ()) -> None:
    """Run the tests on the lowest versions that we declare. Further words go to pytest."""
    with tempfile.TemporaryDirectory(prefix="asmlab-lowest-") as folder:
        python = f"{folder}/bin/python"
        install = [*PYTHON, "uv", "pip", "install", "--python", python, "--editable"]
        execute(c, [*PYTHON, "uv", "venv", "--python", sys.executable, folder], ROOT)
        execute(c, [*install, ".", "--resolution=lowest-direct"], ROOT)
        execute(c, [*install, ".[dev,browser]"], ROOT)  # uv keeps what is installed already
        execute(c, [python, "-m", "invoke", "test", *words], ROOT)


@task
def lint(c: Context) -> None:
    """Check the project's style and types."""
    execute(c, [*PYTHON, "ruff", "check"], ROOT)
    execute(c, [*PYTHON, "ruff", "format", "--check"], ROOT)
    execute(c, [*PYTHON, "mypy"], ROOT)


@task(klass=PassThroughTask, takes_command_names=True)
def bench(c: Context, words: Sequence[str] = ()) -> None:
    """Measure the speed targets, as ratios. Takes names of groups, and --mars JAR."""
    execute(c, [*PYTHON, "bench", *words], ROOT)


@task(klass=PassThroughTask)
def docker(c: Context, words: Sequence[str] = ()) -> None:
    """Build the container, and run the tests in it or the command that follows."""
    execute(c, [str(ROOT / "scripts/container"), *words], ROOT)


namespace = Collection(*map(CommandTask, COMMANDS), test, lowest, lint, bench, docker)
globals().update(namespace.tasks)  # so that a task can say pre=[call(build, "game25")]
mend_parsing(globals())
