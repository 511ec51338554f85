"""The project as a whole: its wheel, its set-up and its docs."""

import os
import re
import sys
import zipfile

import pytest

from harness.arch import TARGETS
from harness.arch.aarch64 import AARCH64
from harness.arch.arm import ARM
from harness.arch.mips import MIPSEL
from harness.cli.table import COMMANDS
from harness.toolchain import tools
from tests.support import ASMLAB, ROOT, command


def test_the_wheel_carries_the_games_and_runs_anywhere_without_writing_to_itself(write, tmp_path):
    built = command(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT
    )
    zipfile.ZipFile(built.stdout.strip() or next(tmp_path.glob("*.whl"))).extractall("site")
    before = sorted((tmp_path / "site").rglob("*"))
    path = os.pathsep.join([str(tmp_path / "site"), os.environ.get("PYTHONPATH", "")])
    environment = {**os.environ, "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    where = command(
        [sys.executable, "-c", "from harness.resources import ASM; print(ASM)"], env=environment
    )
    assert where.stdout.startswith(str(tmp_path / "site"))
    assert command([*ASMLAB, "run", "game25"], env=environment).stdout.startswith("Player 1 plays")
    assert (
        "You won!"
        in command([*ASMLAB, "run", "twentyone", "--seed", 7], "0\n", env=environment).stdout
    )
    assert sorted((tmp_path / "site").rglob("*")) == before
    assert (tmp_path / "site/harness/grading/gradebook/templates/index.html").exists()
    page = "harness/view/page"
    assert sorted(os.listdir(tmp_path / "site" / page)) == sorted(os.listdir(ROOT / page))
    assert (
        "asmlab = harness.cli.main:asmlab"
        in next(tmp_path.glob("site/*/entry_points.txt")).read_text()
    )


@pytest.mark.parametrize(
    ("machine", "bits", "architecture", "assembler", "is_native"),
    [
        ("x86_64", 64, "amd64", "aarch64-linux-gnu-as", False),
        ("aarch64", 64, "arm64", "as", True),
        ("aarch64", 32, "armhf", "aarch64-linux-gnu-as", True),
    ],
)
def test_each_host_gets_its_own_tools_and_set_up_installs_them(
    monkeypatch, machine, bits, architecture, assembler, is_native
):
    listed = command(["sh", ROOT / "scripts/packages", "list", "all", architecture]).stdout.split()
    with monkeypatch.context() as host:
        host.setattr(os, "uname", lambda: os.uname_result(("Linux", "", "", "", machine)))
        host.setattr(sys, "maxsize", 2 ** (bits - 1) - 1)
        needed = [
            tools.M4,
            tools.BUBBLEWRAP,
            tools.compiler(AARCH64),
            tools.compiler(AARCH64, "g++"),
        ]
        needed += [find(each) for each in TARGETS.values() for find in (tools.qemu, tools.debugger)]
        needed += [tools.binutil(each, "as") for each in (MIPSEL, AARCH64)]
        assert (needed[-1].name, AARCH64.runs_natively, MIPSEL.runs_natively) == (
            assembler,
            is_native,
            False,
        )
        assert tools.is_32_bit_arm() == (bits == 32)
        needed += [tools.binutil(ARM, "as"), tools.compiler(ARM), tools.compiler(ARM, "g++")]
        packages = {name for it in needed if it.is_obtainable for name in it.package.split()}
    assert packages <= set(listed)


@pytest.fixture
def fake_tools(write):
    """Shell scripts that stand in for the system's, first on the path."""

    def fake(**scripts):
        for name, script in scripts.items():
            write(f"bin/{name.replace('_', '-')}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        return {"PATH": f"{os.path.abspath('bin')}:{os.environ['PATH']}"}

    return fake


@pytest.mark.parametrize(("user", "prefix"), [(0, ""), (1000, "sudo ")])
def test_set_up_installs_only_what_is_missing_and_uses_sudo_only_if_it_must(
    fake_tools, user, prefix
):
    environment = fake_tools(
        dpkg="echo amd64",
        dpkg_query="shift 3; for each; do [ $each = qemu-user ] || echo installed $each; done",
        apt_get='echo "apt-get $*"',
        sudo='printf "sudo "; "$@"',
    )
    as_user = ["sh", "-c", f'id() {{ echo {user}; }}; . "$0"']  # BusyBox ignores an id on the path
    arguments = [*as_user, ROOT / "scripts/packages", "install", "games"]
    said = command(arguments, env=environment).stderr
    assert f"installing with {prefix}apt-get: qemu-user\n" in said
    assert said.endswith(f"\n{prefix}apt-get -qq install -y --no-install-recommends qemu-user\n")


def test_the_container_uses_the_engine_that_answers_or_says_that_none_does(fake_tools):
    script = ["sh", ROOT / "scripts/container"]
    done = command(script, env=fake_tools(docker="exit 1", podman="exit 1"))
    assert (done.returncode, "neither Docker nor Podman answers" in done.stderr) == (125, True)
    done = command(script, env=fake_tools(podman='echo "$*"'))
    build = "build --file docker/Dockerfile --tag"
    assert done.stdout == f"{build} asmlab-tests --target=tests .\nrun --rm -i asmlab-tests\n"
    done = command([*script, "bash"], env=fake_tools(podman='echo "$*"'))
    assert done.stdout == f"{build} asmlab .\nrun --rm -i asmlab bash\n"


def test_only_the_tests_bring_a_browser():
    def listed(group):
        return command(["sh", ROOT / "scripts/packages", "list", group]).stdout.split()

    def planned(goal):
        return command(["make", "--dry-run", "--always-make", goal], cwd=ROOT).stdout

    assert (listed("browser"), "chromium" in listed("all")) == (["chromium", "firefox-esr"], False)
    assert ("browser" in planned("test"), "browser" in planned("setup")) == (True, False)


def test_every_code_in_the_docs_is_in_the_product_and_in_a_test():
    documented = set(
        re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/diagnostics.md").read_text())
    )
    product = "".join(path.read_text() for path in (ROOT / "harness").rglob("*.py"))
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    rows = "".join(path.read_text() for path in ROOT.glob("tests/toolchain/wrong_lines/*"))
    untested = documented - set(re.findall(r"\| ([a-z-]+) +\|", rows))
    raised = set(re.findall(r'(?:refuse|Mistake|[dD]iagnostic)\(\s*"([a-z-]+)"', product))
    assert raised <= documented
    assert {code for code in documented if f'"{code}"' not in product} == set()
    assert {code for code in untested if not re.search(rf'["\[]{code}\\?["\]]', tests)} == set()


def test_every_command_and_option_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text()
    words = {each.name for each in COMMANDS}
    words |= {it.name for each in COMMANDS for it in each.options if not it.is_positional}
    assert words - set(re.findall(r"[\w-]+", manual)) == set()
