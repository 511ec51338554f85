"""Invoke's tasks: the commands of `asmlab`, and those for working on it. Add your own below."""

import sys

sys.dont_write_bytecode = False  # Invoke turns this on, and we would be compiled on every run

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from invoke import Collection, Context, task

from harness import __version__
from harness.arch import TARGETS
from harness.cli.invoke.parsing import mend_parsing
from harness.cli.invoke.tasks import CommandTask, PassThroughTask, execute
from harness.cli.table import COMMANDS
from harness.host import process
from harness.resources import EXTENSION

ROOT = Path(__file__).parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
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
def package(c: Context) -> None:
    """Build asmlab's wheel, and a second with the build tools, in dist/. Needs Debian 12."""
    execute(c, [str(ROOT / "scripts/packages"), "install", "wheels"], ROOT)
    execute(c, [*PYTHON, "hatchling", "build", "--target=wheel", f"--directory={DIST}"], ROOT)
    settings = {
        "BUILD": BUILD / "tools",
        "DIST": DIST,
        "VERSION": __version__,
        "PYTHON": sys.executable,
        "TRIPLETS": " ".join(sorted({it.triplet for it in TARGETS.values()})),
        "WITH_LIBC": " ".join(sorted({it.triplet for it in TARGETS.values() if it.has_libc})),
        "LIBC_PACKAGES": " ".join(filter(None, (it.libc_package for it in TARGETS.values()))),
        **{f"{it.triplet}_FLAGS": " ".join(it.compiler_flags) for it in TARGETS.values()},
    }
    make = ["make", "--silent", f"--jobs={process.cores()}"]
    make += [f"{name}={value}" for name, value in settings.items()]
    for goal in ("wheel", "sources"):
        execute(c, [*make, goal], ROOT / "packaging")


@task(klass=PassThroughTask)
def portable(c: Context, words: Sequence[str] = ()) -> None:
    """Test the wheels in dist/, with no binutils or QEMU. Further words go to pytest."""
    wheels = [str(it) for it in DIST.glob(f"asmlab*-{__version__}-*.whl")]
    with tempfile.TemporaryDirectory(prefix="asmlab-portable-") as folder:
        execute(c, [*PYTHON, "venv", folder], ROOT)
        install = [f"{folder}/bin/pip", "install", "--quiet", *wheels]
        execute(c, [*install, "hypothesis", "pexpect", "pytest-xdist"], ROOT)
        paths = [f"ASMLAB_NATIVE_PATH={os.environ['PATH']}", f"PATH={folder}/bin"]
        execute(c, ["env", *paths, "pytest", "--numprocesses=auto", "tests/portable", *words], ROOT)


@task
def extension(c: Context) -> None:
    """Check the types of the extension for VS Code, and build editors/vscode/dist/asmlab.vsix."""
    execute(c, [*PYTHON, "deno", "task", "package"], EXTENSION)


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


namespace = Collection(
    *map(CommandTask, COMMANDS), test, lowest, package, portable, extension, lint, bench, docker
)
globals().update(namespace.tasks)  # so that a task can say pre=[call(build, "game25")]
mend_parsing(globals())
