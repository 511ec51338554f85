"""The replay of a recorded run prints what that run printed, and ends as it ended."""

import contextlib

import pytest

from harness.diagnostics import Refusal
from harness.explain import explain
from harness.inferior.runner import Runner
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs
from harness.run.outcome import Reason
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import PROGRAMS, WAIT_LIMIT, a_share_of

CONFORMANCE = sorted(each.parent for each in PROGRAMS.glob("mars/*/stdout"))
SAMPLES = sorted(
    each
    for folder in ("correct", "mistakes", "builds", "submissions")
    for each in (PROGRAMS / folder).rglob("*")
    if each.suffix in (".s", ".S", ".asm", ".c")
)
PATHS = ["game25", "twentyone", *a_share_of([*CONFORMANCE, *SAMPLES], 3)]
BATCHES = 4
UNBUILT, ENDLESS, NO_LINE = "it does not build", "it never ends", "no line of it ever runs"
# Every program that has no whole run to compare, and why.
EXCUSED = {
    "correct/aarch64/only-functions.s": UNBUILT,
    "mistakes/aarch64/bad-logical-immediate.s": UNBUILT,
    "mistakes/aarch64/byte-load-into-x-register.s": UNBUILT,
    "mistakes/aarch64/label-case-typo.s": UNBUILT,
    "mistakes/aarch64/main-not-global.s": UNBUILT,
    "mistakes/aarch64/mov-constant-too-big.s": UNBUILT,
    "mistakes/aarch64/semicolon-comment.s": UNBUILT,
    "mistakes/aarch64/string-misaligns-code.s": UNBUILT,
    "mistakes/aarch64/code-in-data.s": NO_LINE,
    "mistakes/aarch64/function-in-data.s": NO_LINE,
    "mistakes/aarch64/counter-clobbered-forever.s": ENDLESS,
    "mistakes/aarch64/lost-x30.s": ENDLESS,
    "mistakes/aarch64/main-loses-x30.s": ENDLESS,
    "mistakes/aarch64/outer-loop-never-ends.s": ENDLESS,
    "mistakes/aarch64/sleeps.s": ENDLESS,
    "mistakes/aarch64/start-falls-into-function.s": ENDLESS,
    "mistakes/arm/conditional-return-never-taken.s": ENDLESS,
    "mistakes/arm/counter-in-r1.s": ENDLESS,
    "mistakes/arm/floats-without-vmrs.s": ENDLESS,
    "mistakes/arm/lost-lr.s": ENDLESS,
    "mistakes/arm/main-loses-lr.s": ENDLESS,
    "mistakes/arm/sub-sets-no-flags.s": ENDLESS,
    "mistakes/mips/counter-reset-by-callee.asm": ENDLESS,
    "mistakes/mips/lost-ra.asm": ENDLESS,
    "mistakes/mips/main-falls-in.asm": ENDLESS,
    "mistakes/mips/pitt-endless-loop.asm": ENDLESS,
    "mistakes/mips/prints-forever.asm": ENDLESS,
}
EXCUSES = {PROGRAMS / name: excuse for name, excuse in EXCUSED.items()}


def disagreement(path, stdin):
    """None if they agree."""
    try:
        setup = Setup(builder.build(builder.locate(path)))
    except Refusal:
        return UNBUILT
    with contextlib.closing(Runner(setup)) as runner:
        real = runner.run(
            Inputs(stdin=stdin), timeout=0.5 if EXCUSES.get(path) == ENDLESS else WAIT_LIMIT
        )
        if real.reason not in (Reason.EXIT, Reason.CRASH):
            return ENDLESS
        journal, output = runner.inferior.journal(real), runner.inferior.streams.stdout
        report = [each[:3] for each in explain(setup.executable, real)]
    if report and report[0][0] == "code-in-data" and not output:
        return NO_LINE
    timeline = Timeline(setup, Inputs.repeating(journal))
    timeline.run()
    if timeline.ending is None:
        return timeline.problem or "it waits for input"
    replayed = b"".join(each.text for each in timeline.console.pieces() if each.stream == 1)
    ours = [each[:3] for each in explain(setup.executable, timeline.ending)]
    if (replayed, timeline.ending.status, ours) != (output, real.status, report):
        return (replayed[-50:], timeline.ending.status, ours), (output[-50:], real.status, report)
    return None


@pytest.mark.parametrize("batch", range(BATCHES))
def test_conformance_and_sample_programs_replay_as_they_ran(write, batch):
    results = {}
    for path in PATHS[batch::BATCHES]:
        given = PROGRAMS / path / "stdin"
        results[path] = disagreement(path, given.read_bytes() if given.exists() else b"1\n0\n" * 9)
    assert results == {path: EXCUSES.get(path) for path in results}


def test_only_programs_that_exist_are_excused():
    assert EXCUSES.keys() <= {*SAMPLES}
