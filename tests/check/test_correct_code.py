"""`check` is silent on correct code, and not because it has stopped looking."""

import itertools
import re

import pytest

from harness.analysis.program import analyse
from harness.arch.aarch64 import AARCH64
from harness.arch.arm import ARM
from harness.toolchain.tools import compiler
from tests.check.samples import CORRECT, WAIT_LIMIT, programs_in, short_name
from tests.support import a_share_of, command

LEVELS = ("-O0", "-O2", "-Os")
CODES = {"aarch64": (AARCH64,), "arm": (ARM,), "thumb": (ARM, "-mthumb")}
COMPILATIONS = list(itertools.product(CODES, ("frames", "numbers", "switches"), LEVELS))


@pytest.mark.parametrize("path", programs_in(CORRECT), ids=short_name)
def test_a_correct_program_draws_no_finding_and_runs(asm, path):
    assert asm.check(path) == []
    if path.stem != "only-functions":
        assert asm.run(path, stdin="1\n2\n3\n", timeout=WAIT_LIMIT).stderr == ""


@pytest.mark.parametrize("game", ["game25", "twentyone"])
def test_a_bundled_game_draws_no_finding(asm, game):
    assert asm.check(game) == []
    assert len(analyse(asm.image(game)).functions) > 3


def compiled(name, level, target=AARCH64, *options):
    source, flags = CORRECT / "c" / f"{name}.c", (*target.compiler_flags, *options)
    done = command([compiler(target).require(), *flags, "-w", "-S", level, "-o", "-", source])
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("code", "name", "level"), a_share_of(COMPILATIONS, 2))
def test_compiler_output_draws_no_finding(asm, write, code, name, level):
    path = write("compiled.s", compiled(name, level, *CODES[code]))
    assert asm.check(path) == []
    analysis = analyse(asm.image(path))
    followed = set().union(*(each.body for each in analysis.functions.values()))
    assert len(followed) > 0.8 * len(analysis.code.instructions)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bug_planted_in_a_case_of_a_compiled_switch_is_found(asm, write, level):
    lines = compiled("switches", level).split("\n")
    start = lines.index("two_switches:")
    case = next(n for n in range(start, len(lines)) if re.match(r"\s*bl\s+putc", lines[n]))
    lines.insert(case, "mov x27, #1")
    [found] = asm.check(write("planted.s", "\n".join(lines)))
    assert (found.code, found.place.line) == ("unsaved-register", case + 1)


def test_a_restore_removed_from_compiler_output_is_found(asm, write):
    before, label, after = compiled("numbers", "-O2").partition("\nintegrate:")
    saved = re.search(r"stp(\s+d(8|9|1[0-5]), d\d+, \[sp, \d+\])", after)[1]
    assert f"ldp{saved}" in after
    found = asm.check(write("planted.s", before + label + after.replace(f"ldp{saved}", "")))
    assert {each.code for each in found} == {"unrestored-register"}
