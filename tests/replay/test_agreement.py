"""The replay of a recorded run prints what that run printed, and ends as it ended."""

import contextlib

import pytest

from harness.diagnostics import Refusal
from harness.explain import explain
from harness.replay.timeline import Timeline
from harness.run.native.restart import Restarter, Round
from harness.run.outcome import Reason
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import PROGRAMS

CONFORMANCE = sorted(each.parent for each in PROGRAMS.glob("mars/*/stdout"))
SAMPLES = sorted(
    each
    for folder in ("correct", "mistakes", "builds", "submissions")
    for each in (PROGRAMS / folder).rglob("*")
    if each.suffix in (".s", ".S", ".asm", ".c")
)
BATCHES = 8


def disagreement(path, stdin):
    """None if they agree; False if the program does not build, or never ends."""
    try:
        setup = Setup(builder.build(builder.locate(path)))
    except Refusal:
        return False
    with contextlib.closing(Restarter(setup)) as restarter:
        real = restarter.run(Round(stdin=stdin), timeout=0.5)
        if real.reason not in (Reason.EXIT, Reason.CRASH):
            return False
        journal, output = restarter.session.journal(real), restarter.session.streams.stdout
        report = [each[:3] for each in explain(setup.executable, real)]
    if report and report[0][0] == "code-in-data" and not output:  # no line of it ever ran
        return False
    timeline = Timeline(setup, journal)
    timeline.run()
    if timeline.ending is None:
        return timeline.problem or "it waits for input"
    replayed = b"".join(each.text for each in timeline.console.pieces() if each.stream == 1)
    ours = [each[:3] for each in explain(setup.executable, timeline.ending)]
    if (replayed, timeline.ending.status, ours) != (output, real.status, report):
        return (replayed[-50:], timeline.ending.status, ours), (output[-50:], real.status, report)
    return None


@pytest.mark.parametrize("batch", range(BATCHES))
def test_every_conformance_and_sample_program_replays_as_it_ran(write, batch):
    results = {}
    for path in ["game25", "twentyone", *CONFORMANCE, *SAMPLES][batch::BATCHES]:
        given = PROGRAMS / path / "stdin"
        results[str(path)] = disagreement(
            path, given.read_bytes() if given.exists() else b"1\n0\n" * 9
        )
    assert {path: result for path, result in results.items() if result} == {}
    assert list(results.values()).count(None) > len(results) / 2
