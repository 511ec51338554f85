"""build, run, trace and debug, on every target. A new family needs a sample in programs/targets."""

import json
import re

import pytest
from elftools.elf.elffile import ELFFile

from harness.arch import TARGETS
from tests.support import PROGRAMS, asmlab

pytestmark = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)


def sample(target):
    return PROGRAMS / "targets" / f"{target.family}.s"


def on_sample(command, target, *options, stdin=""):
    return asmlab(command, sample(target), "--target", target.name, *options, stdin=stdin)


def line_of(label, target):
    lines = enumerate(sample(target).read_text().splitlines(), 1)
    return next(number for number, line in lines if line.startswith(f"{label}:"))


def test_build_gives_an_executable_of_the_targets_word_and_byte_order(target, tmp_path):
    done = on_sample("build", target, "--output", tmp_path / "built")
    assert (done.returncode, done.stderr) == (0, "")
    with open(tmp_path / "built", "rb") as file:
        elf = ELFFile(file)
    assert (elf.elfclass, elf.little_endian) == (8 * target.word, target.byte_order == "little")


def test_run_gives_the_output_and_the_status(target):
    done = on_sample("run", target)
    assert (done.stdout.encode(), done.returncode) == ((42).to_bytes(4, target.byte_order), 42)


def test_trace_shows_the_call_and_the_store(target):
    done = on_sample("trace", target, "--format", "json")
    steps = {each["line"]: each for each in map(json.loads, done.stdout.splitlines())}
    assert max(steps) >= line_of("double", target)
    assert steps[line_of("store", target)]["changes"] == [{"what": "total", "old": 21, "new": 42}]


def values_printed(target, orders, *options):
    done = on_sample("debug", target, *options, stdin=orders.replace("; ", "\n") + "\nquit\n")
    return [int(each) for each in re.findall(r"\$\d+ = (\d+)", done.stdout)]


def test_debug_goes_both_ways_and_takes_an_edit(target):
    orders = (
        "break print; continue; print total; reverse-step; print total;"
        " step; set var total = 7; continue; print $_exitcode"
    )
    assert values_printed(target, orders) == [42, 21, 7]


def test_debug_steps_the_real_process(target):
    orders = "break store; continue; print total; step; print total"
    assert values_printed(target, orders, "--live") == [21, 42]
