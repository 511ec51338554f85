"""The rules of docs/architecture.md: imports point down, and architectures stay in their homes."""

import ast
import graphlib
import re
import shutil
import sys

from harness.arch import FAMILIES, TARGETS
from tests.support import ROOT, command

LAYERS = (
    "text sources diagnostics source_map resources files host arch systems mars toolchain run "
    "analysis replay inferior present check memory explain observe debug "
    "view testing assignments grading cli"
).split()
HOMES = ("arch", "systems", "mars")
ASK_ABOUT_THE_HOST = ("harness.host.linux.seccomp", "harness.toolchain.tools")  # by `uname -m`
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "harness").rglob("*.py"))
    if path.name != "__main__.py"
}
GENERIC = [name for name in MODULES if name != "harness" and name.split(".")[1] not in HOMES]


def layer(module):
    return LAYERS.index(module.split(".")[1]) if "." in module else -1


def imports(source):
    """The modules of ours that a source imports, in any form and at any depth."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name in MODULES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "write imports in full"
            for each in node.names:
                full = f"{node.module}.{each.name}"
                yield from [name for name in (full, node.module) if name in MODULES][:1]


def code_words(source):
    """The names and string literals of a source, less its docstrings."""
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node not in docstrings:
                yield node.value
        elif isinstance(node, ast.Name | ast.Attribute):
            yield getattr(node, "id", None) or node.attr


def test_every_form_of_import_is_seen():
    source = (
        "import harness.cli\nfrom harness import run\ndef f():\n from harness.text import count"
    )
    assert list(imports(source)) == ["harness.cli", "harness.run", "harness.text"]


def test_imports_point_down():
    upward = [
        (module, used)
        for module, path in MODULES.items()
        for used in imports(path.read_text())
        if layer(used) > layer(module)
    ]
    assert upward == []


def test_no_two_modules_import_each_other():
    """Imports that only annotations need are no dependency."""
    only_types = re.compile(r"(?m)^if TYPE_CHECKING:\n(?: .*\n|\n)*")
    graph = {name: {*imports(only_types.sub("", it.read_text()))} for name, it in MODULES.items()}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)


def test_only_the_homes_name_a_register():
    names = {
        name
        for target in TARGETS.values()
        for name in (*target.convention.registers, *target.convention.float_registers)
    } - {"sp"}  # every architecture has one, and variables are named for it
    pattern = re.compile(rf"(?<![\w$])({'|'.join(map(re.escape, names))})(?!\w)")
    found = [
        (module, word)
        for module in GENERIC
        for word in code_words(MODULES[module].read_text())
        if pattern.search(word)
    ]
    assert found == []


def test_only_the_homes_know_one_architecture_or_system_from_another():
    particular = tuple(f"harness.{it}" for it in ("systems.linux", "systems.mars"))
    particular += tuple(f"harness.arch.{family}" for family in FAMILIES)
    questions = {*TARGETS, "is_mars", "is_mips", "is_aarch64"}
    for module in GENERIC:
        source = MODULES[module].read_text()
        assert [it for it in imports(source) if it.startswith(particular)] == [], module
        if module not in ASK_ABOUT_THE_HOST:
            assert questions.isdisjoint(code_words(source)), module


def test_a_new_architecture_is_one_folder_here_and_one_in_the_runtime(write, tmp_path):
    """A copy under another name stands in for one, since it must have real tools."""
    for folder in ("harness", "asm"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree("asm/runtime/aarch64", "asm/runtime/third")
    target = (
        shutil.copytree("harness/arch/aarch64", tmp_path / "harness/arch/third") / "__init__.py"
    )
    target.write_text(re.sub(r'(name|family)="aarch64"', r'\1="third"', target.read_text()))
    write("clobber.s", ".global f\nf: mov x19, #1\nret\n")
    done = command([sys.executable, "-m", "harness", "check", "clobber.s", "--target", "third"])
    assert (done.returncode, done.stderr) == (1, "")
    assert "[unsaved-register]" in done.stdout
