"""The functions that an assignment sets, which the C library must not answer for a student."""

import ast
import json
import re
from pathlib import Path

from harness.arch.syntax import code_only
from harness.grading.assignment import Assignment
from harness.grading.intake.submissions import is_assembly
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.executable import Exercises
from harness.toolchain.project import sniff

PACKED = ".asmlab-exercises"  # beside the tests in an autograder, which has no model answer


def exercises_of(assignment: Assignment) -> Exercises:
    """A function is certainly set if the model answer exports it and the tests name it."""
    if assignment.is_bundled:
        return Exercises()
    if (packed := assignment.file.with_name(PACKED)).is_file():
        return Exercises(*map(tuple, json.loads(packed.read_bytes())))
    named, model = _words_in_tests(assignment.file), assignment.model()
    if model is None:
        return Exercises(possible=tuple(sorted(named)))
    paths = filter(is_assembly, [model, *model.rglob("*")])
    text = "\n".join(Dependencies(None).text_if_readable(str(each)) for each in paths)
    exported = set(sniff.made_global(text))
    # A macro may export a label, so any of the model's words that the tests name is possible.
    possible = exported | (named & set(re.findall(r"\w+", code_only(text))))
    return Exercises(tuple(sorted(exported & named)), tuple(sorted(possible)))


def python_nodes(path: Path) -> list[ast.AST]:
    """Empty unless the file is valid Python."""
    try:
        return list(ast.walk(ast.parse(path.read_bytes()))) if path.suffix == ".py" else []
    except (SyntaxError, ValueError):
        return []


def _words_in_tests(path: Path) -> set[str]:
    """Those in the tests' names, titles and other strings."""
    texts = []
    for node in python_nodes(path):
        if isinstance(node, ast.FunctionDef):
            texts.append(node.name.replace("_", " "))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.append(node.value)
    return set(re.findall(r"[a-z_]\w+", " ".join(texts)))
