"""The costs of a cached run beyond starting Invoke: its imports, and any fork."""

import gc
import resource
import sys

import pytest

from harness.host.garbage import collector_paused, kept_until_exit
from harness.host.posix.processes import popen_options
from tests.support import ROOT, command

# Each stands for all the modules under it too.
HEAVY = (
    *("aiohttp", "argcomplete", "capstone", "elftools", "jinja2", "pygments", "pytest", "rich"),
    *("unicorn", "yaml"),
    *("asyncio", "concurrent", "ctypes", "dataclasses", "difflib", "multiprocessing", "zipfile"),
    *("harness.analysis", "harness.check", "harness.debug", "harness.grading", "harness.mars"),
    *("harness.memory", "harness.observe", "harness.present", "harness.testing", "harness.view"),
    *("harness.replay.cpu", "harness.replay.history", "harness.replay.timeline"),
    *("harness.toolchain.assemble", "harness.toolchain.elf", "harness.toolchain.link"),
    "harness.toolchain.project",
)


def imported_by(*words):
    done = command([sys.executable, "-v", "-m", "invoke", *words], cwd=ROOT)
    assert done.returncode == 0
    lines = done.stderr.splitlines()
    return {line.split("'")[1] for line in lines if line.startswith("import '")}


@pytest.mark.parametrize("program", ["game25", "bench/programs/printing.asm"])
def test_a_cached_run_imports_little(program):
    imported_by("run", program)  # fills the cache
    modules = imported_by("run", program) - imported_by("--version")
    assert "harness.toolchain.cache" in modules
    assert [it for it in modules if any(f"{it}.".startswith(f"{top}.") for top in HEAVY)] == []


@pytest.mark.parametrize(("stack", "forks"), [(8192, False), (4096, True)])
def test_a_cached_run_is_forked_only_to_change_its_limits(stack, forks):
    imported_by("run", "game25")
    script = (
        "import os; from harness.cli.main import asmlab;"
        "os.register_at_fork(after_in_parent=lambda: print('forked')); asmlab()"
    )
    limited = ["sh", "-c", f'ulimit -Sc 0; ulimit -Ss {stack}; exec "$@"', "sh"]
    done = command([*limited, sys.executable, "-c", script, "run", "game25"])
    assert (done.returncode, "forked" in done.stdout) == (0, forks)


def test_a_limit_that_confines_is_set_even_where_our_soft_one_is_the_same():
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    assert popen_options({"open_files": soft}, (), ())["preexec_fn"]


def test_a_pause_of_the_collector_ends_even_after_an_error():
    with pytest.raises(KeyError), kept_until_exit():
        with collector_paused():
            pass
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
