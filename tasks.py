"""Invoke's entry: the commands of `asmlab`, and those for working on it."""

import sys

sys.dont_write_bytecode = False  # Invoke turns this on, and we would be compiled on every run

import subprocess
from argparse import Namespace
from pathlib import Path

from harness.cli import invoke_bridge
from harness.cli.commands import COMMANDS, Command

ROOT = Path(__file__).parent


def _run(*commands: list[str]) -> int:
    """Run commands in the project's folder, up to the first that fails."""
    statuses = (subprocess.run(command, cwd=ROOT, check=False).returncode for command in commands)
    return next(filter(None, statuses), 0)


def _module(*words: str) -> list[str]:
    return [sys.executable, "-m", *words]


def test(arguments: Namespace) -> int:
    return _run(_module("pytest", "--numprocesses=auto", "--dist=worksteal", *arguments.rest))


def lint(_: Namespace) -> int:
    return _run(_module("ruff", "check"), _module("ruff", "format", "--check"), _module("mypy"))


def bench(arguments: Namespace) -> int:
    return _run(_module("bench", *arguments.rest))


def docker(arguments: Namespace) -> int:
    return _run([str(ROOT / "scripts/container"), *arguments.rest])


DEVELOPMENT = (
    Command("test", "Run the project's tests.", test, rest="options for pytest"),
    Command("lint", "Check the project's style and types.", lint),
    Command("bench", "Measure the speed targets, as ratios.", bench, rest="groups to measure"),
    Command("docker", "Build the container and run the tests in it.", docker, rest="a command"),
)

invoke_bridge.take_over((*COMMANDS, *DEVELOPMENT))
namespace = invoke_bridge.collection((*COMMANDS, *DEVELOPMENT))
