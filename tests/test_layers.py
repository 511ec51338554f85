"""The rules of docs/architecture.md: the layers, and the homes of architectures and of Linux."""

import ast
import collections
import functools
import graphlib
import re
import shutil
import sys

from harness.arch import FAMILIES, TARGETS
from tests.support import ROOT, command

LAYERS = (
    "text sources diagnostics source_map resources files host arch systems mars toolchain run "
    "analysis replay inferior present check memory explain observe debug "
    "view lsp testing assignments grading authoring cli"
).split()
PARTS = {
    "mars": "syntax detect emit",
    "toolchain": "make project mapping elf assemble link",
    "run": "journal native",
    "replay": "cpu kernel history",
    "grading": "intake marking gradebook",
    "cli": "commands authoring invoke",
}
FORMS = ("host.linux", "host.macos", "host.portable", "host.posix", "host.windows")
NEED_LINUX = ("host.linux", "host.posix", "run.native", "debug.gdb", "grading.sandbox")
LINUX = re.compile(
    r"""fcntl|grp|pty|pwd|resource|select|termios|tty|pexpect|pyseccomp
    |os\.(fork\w*|kill\w*|wait\w*|pread|pwrite|memfd_create|pidfd_open|openpty|mkfifo|uname|chroot
        |[gs]ete?[ug]id|[gs]etgroups|[gs]et(pg|s)id|getpgrp|tc[gs]etpgrp|[fl]?chown|fchmod|sched_\w+
        |sysconf|statvfs|SEEK_(DATA|HOLE)|O_(ACCMODE|CLOEXEC|DIRECTORY|NOFOLLOW|NONBLOCK|PATH))
    |signal\.(SIG(?!INT|TERM|_DFL|_IGN)\w+|Signals|NSIG|alarm|setitimer|pthread_\w+|sig[pw]\w+)
    |socket\.AF_UNIX|\w*\.add_signal_handler|(pass_fds|preexec_fn)=|/proc/""",
    re.VERBOSE,
)
CHOICES = {"needs_replay", "with_devices"}
KNOW_OF_DEVICES = ("toolchain.executable", "replay")  # the one defines them, and the other obeys
HOMES = ("arch", "systems", "mars")
ASK_ABOUT_THE_HOST = ("harness.toolchain.tools",)  # by `uname -m`
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "harness").rglob("*.py"))
    if path.name != "__main__.py"
}
GENERIC = [name for name in MODULES if name != "harness" and name.split(".")[1] not in HOMES]


def layer(module):
    return LAYERS.index(module.split(".")[1]) if "." in module else -1


def part(module):
    """The place of a module's sub-package among those of its package, or -1."""
    _, package, name, *_ = [*module.split("."), "", ""]
    is_package = name and (ROOT / "harness" / package / name).is_dir()
    return PARTS[package].split().index(name) if is_package and package in PARTS else -1


def within(module, *homes):
    return f"{module}.".startswith(tuple(f"harness.{home}." for home in homes))


@functools.cache
def nodes(source):
    return list(ast.walk(ast.parse(source)))


def imports(source):
    """The modules of ours that a source imports, in any form and at any depth."""
    for node in nodes(source):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name in MODULES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "write imports in full"
            for each in node.names:
                full = f"{node.module}.{each.name}"
                yield from [name for name in (full, node.module) if name in MODULES][:1]


def code_words(source):
    """The names and string literals of a source, less its docstrings."""
    docstrings = {node.value for node in nodes(source) if isinstance(node, ast.Expr)}
    for node in nodes(source):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node not in docstrings:
                yield node.value
        elif isinstance(node, ast.Name | ast.Attribute):
            yield getattr(node, "id", None) or node.attr


def uses_of_linux(source):
    for node in nodes(source):
        if isinstance(node, ast.Import):
            names = [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [node.module, *(f"{node.module}.{each.name}" for each in node.names)]
        elif isinstance(node, ast.Attribute):
            names = [f"{getattr(node.value, 'id', '')}.{node.attr}"]
        elif isinstance(node, ast.keyword) and node.arg:
            names = [f"{node.arg}="]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names = [node.value[: len("/proc/")]] if node.value.startswith("/") else []
        else:
            continue
        yield from (name.rstrip("=") for name in names if LINUX.fullmatch(name))


EDGES = [(module, used) for module, path in MODULES.items() for used in imports(path.read_text())]


def test_every_form_of_import_is_seen():
    source = (
        "import harness.cli\nfrom harness import run\ndef f():\n from harness.text import count\n"
        "if TYPE_CHECKING:\n import harness.files"
    )
    assert list(imports(source)) == ["harness.cli", "harness.run", "harness.text", "harness.files"]


def test_imports_point_down():
    upward = [(module, used) for module, used in EDGES if layer(used) > layer(module)]
    assert upward == []


def test_sub_packages_import_only_those_before_them():
    upward = [
        (module, used)
        for module, used in EDGES
        if layer(module) == layer(used) and 0 <= part(module) < part(used)
    ]
    assert upward == []


def test_no_sub_packages_import_each_other_through_their_parent():
    """Each module beside them is either beneath a sub-package or over it."""
    graph = collections.defaultdict(set)
    for edge in EDGES:
        module, used = (".".join(it.split(".")[:3]) for it in edge)
        graph[module] |= {used} - {module}
    graphlib.TopologicalSorter(graph).prepare()


def test_no_modules_import_each_other_even_for_types():
    graph = {name: [used for module, used in EDGES if module == name] for name in MODULES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)


def test_every_use_of_linux_is_seen():
    source = (
        "import fcntl, os\nfrom termios import ECHO\nfrom os import fork\n"
        "os.pread(); signal.SIGINT; signal.SIGHUP; run(preexec_fn=f); open('/proc/self/fd')"
    )
    expected = {"fcntl", "termios", "os.fork", "os.pread", "signal.SIGHUP", "preexec_fn", "/proc/"}
    assert set(uses_of_linux(source)) == expected


def test_only_a_few_places_need_linux():
    found = [
        (module, use)
        for module, path in MODULES.items()
        if not within(module, "host.windows", *NEED_LINUX)
        for use in uses_of_linux(path.read_text())
        if (module, use) != ("harness.systems.calls", "/proc/")  # a program's paths, not ours
    ]
    assert found == []


def test_the_rest_reach_linux_only_through_the_host():
    found = [
        (module, used)
        for module, used in EDGES
        if within(used, *FORMS) and not within(module, "host", *NEED_LINUX)
    ]
    assert found == []


def test_only_the_inferior_chooses_a_backend():
    found = [
        (module, used)
        for module, used in EDGES
        if within(used, "run.native", "inferior.emulated")
        and not within(module, "inferior", *NEED_LINUX)
    ]
    found += [
        (module, word)
        for module, path in MODULES.items()
        if not within(module, "inferior", *KNOW_OF_DEVICES)
        for word in CHOICES.intersection(code_words(path.read_text()))
    ]
    assert found == []


def test_no_folder_has_more_than_15_modules():
    sizes = collections.Counter(it.parent for it in MODULES.values() if it.stem != "__init__")
    assert [str(folder) for folder, size in sizes.items() if size > 15] == []


def test_at_most_ten_class_names_stand_twice():
    names = collections.Counter(
        name
        for path in MODULES.values()
        for name in re.findall(r"(?m)^class (\w+)", path.read_text())
    )
    repeated = [name for name, times in names.items() if times > 1]
    assert len(repeated) <= 10, repeated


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


def test_a_copy_of_aarch64_in_two_new_folders_is_found_and_can_be_checked(write, tmp_path):
    """The copy stands in for a new architecture, which would need real tools. Nothing is run."""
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
