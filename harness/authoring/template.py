"""A new assignment: the example for an architecture, under another name."""

import re

from harness.arch.target import Target
from harness.diagnostics import refuse
from harness.grading.assignment import SOLUTION, STARTER
from harness.resources import EXAMPLES


def new_assignment(name: str, target: Target) -> dict[str, bytes]:
    """Its files, by their paths within its folder."""
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        tip = "use letters, digits, - and _, as in lab4"
        raise refuse("usage", f"{name!r} cannot name an assignment and its files", tip=tip)
    example = EXAMPLES / target.example
    tests = (example / f"test_{target.example}.py").read_text(encoding="utf-8")
    tests = re.sub(r"(?m)^TARGET = .*", f'TARGET = "{target.name}"', tests)
    files = {f"test_{name}.py": tests.encode()}
    for folder in (SOLUTION, STARTER):
        (source,) = (example / folder).glob(f"{target.example}.*")
        files[f"{folder}/{name}{source.suffix}"] = source.read_bytes()
    return files
