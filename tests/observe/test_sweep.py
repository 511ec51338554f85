"""A sweep gives what the observer does, step for step."""

import itertools
from pathlib import Path

import pytest

from harness.inferior.timelines import open_timeline
from harness.observe.changes import Observer
from harness.observe.sweep import Sweep
from harness.present.presenter import Presenter
from harness.run.inputs import Inputs
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.check.samples import CORRECT
from tests.support import ROOT

PROGRAMS = Path(__file__).with_name("programs")


def disagreement(path, stdin, limit):
    """The number of steps that were compared, and the first pair that differs."""
    timeline = open_timeline(Setup(builder.build(path)), Inputs(stdin=stdin))
    presenter = Presenter(timeline)
    sweep = Sweep(timeline, presenter, Observer(timeline, presenter))
    swept = list(itertools.islice(sweep.steps(None), limit))
    timeline.go(0)
    observer, count = Observer(timeline, Presenter(timeline)), 0
    for count, (*found, _) in enumerate(swept, 1):
        step, _, changes = observer.take_step()
        if found != (expected := [step.moment, step.address, changes, step.verdict]):
            return count, (found, expected)
    assert count == limit or observer.take_step() is None
    return count, None


@pytest.mark.parametrize(
    "path",
    [
        PROGRAMS / "calls.s",
        PROGRAMS / "calls.asm",
        ROOT / "asm" / "game25",
        CORRECT / "arm" / "interworking.s",
    ],
    ids=lambda path: path.name,
)
def test_it_agrees_with_the_observer(path):
    count, difference = disagreement(path, b"6\n", 1500)
    assert difference is None
    assert count > 50
