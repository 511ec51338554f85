"""The plugin, which pytest loads in every project, so it imports nothing heavy."""

import argparse
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from harness.testing.owner import ResourceScope

if TYPE_CHECKING:
    from harness.host.process import Confinement
    from harness.testing.blame import Course
    from harness.testing.lab import Lab


_SEED_LIMIT = 2**62  # leaves room in 64 bits for the seeds that count up from it

OWNERS = pytest.StashKey[list[ResourceScope]]()
CONFINEMENT: "pytest.StashKey[Confinement]" = pytest.StashKey()
COURSE: "pytest.StashKey[Course]" = pytest.StashKey()
_SHARED_SEED = pytest.StashKey[int]()
_SHARED_OWNERS = pytest.StashKey[list[ResourceScope]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    def seed(text: str) -> int:
        if not text.lstrip("-").isdecimal() or abs(int(text)) >= _SEED_LIMIT:
            raise argparse.ArgumentTypeError("needs the whole number that a failure printed")
        return int(text)

    parser.getgroup("asmlab").addoption(
        "--asm-seed", type=seed, metavar="N", help="replay the random numbers of a failed test"
    )
    parser.getgroup("asmlab").addoption(
        "--asm-view", action="store_true", help="open the first failing call or run in the page"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(n, ...): a test's worth in an assignment")
    if config.getoption("asm_view") and config.getoption("numprocesses", None):
        raise pytest.UsageError("--asm-view needs the tests in one process; add -n 0")
    chosen = config.getoption("asm_seed")
    config.stash[_SHARED_SEED] = (
        1 + int.from_bytes(os.urandom(3), "big") if chosen is None else chosen
    )
    config.stash[OWNERS], config.stash[_SHARED_OWNERS] = [], []


@pytest.fixture(scope="session")
def asm(pytestconfig: pytest.Config) -> "Lab":
    """Load, run and play assembly programs.

    Its scope is wide so that hypothesis and your own fixtures can use it. Each process still
    ends with the test, or the fixture, that started it.
    """
    from harness.testing.lab import Lab

    stash = pytestconfig.stash
    confinement, course = stash.get(CONFINEMENT, None), stash.get(COURSE, None)
    return Lab(
        stash[OWNERS], confinement, course, keeps_episodes=pytestconfig.getoption("asm_view")
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    # Hypothesis replays examples, and needs each to see the same numbers again.
    is_replayed = getattr(getattr(item, "obj", None), "is_hypothesis_test", False)
    owner = ResourceScope(
        item.path.parent, item.config.stash[_SHARED_SEED], varies_seed=not is_replayed
    )
    item.config.stash[OWNERS].append(owner)
    try:
        return (yield)
    finally:
        item.config.stash[OWNERS].pop().close()


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: "pytest.FixtureDef[Any]", request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    owners = request.config.stash[OWNERS]
    if fixturedef.scope == "function" or not owners:
        return (yield)
    file = getattr(sys.modules.get(fixturedef.func.__module__), "__file__", None)
    owner = ResourceScope(
        Path(file).parent if file else owners[-1].folder, owners[-1].seed, varies_seed=True
    )
    request.addfinalizer(owner.close)
    request.config.stash[_SHARED_OWNERS].append(owner)
    owners.append(owner)
    try:
        return (yield)
    finally:
        owners.pop()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    stash = item.config.stash
    owners = (*stash[OWNERS], *stash[_SHARED_OWNERS])
    if report.failed and any(owner.seeds_drawn for owner in owners):
        advice = f"To replay these random numbers, add --asm-seed {stash[_SHARED_SEED]}"
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("asmlab", advice)  # type: ignore[union-attr]
        else:
            report.sections.append(("asmlab", advice))
    return report


def pytest_exception_interact(
    node: pytest.Item, call: "pytest.CallInfo[None]", report: pytest.TestReport
) -> None:
    """This is where `--pdb` would stop."""
    config, stash = node.config, node.config.stash
    if not (config.getoption("asm_view") and stash[OWNERS] and call.excinfo):
        return
    if not call.excinfo.errisinstance((AssertionError, pytest.fail.Exception)):
        return
    from harness import replay
    from harness.diagnostics import Refusal
    from harness.text import printable

    def say(text: str) -> None:
        config.get_terminal_writer().line(printable(text))
        config.get_terminal_writer().flush()

    say(f"\n{node.name} failed.\n{report.longreprtext}".rstrip())
    episode = stash[OWNERS][-1].last_episode
    if episode is None:
        say("It made no run or call of its own that can be replayed, so there is no page.")
        return
    try:
        replay.require()
        from harness.view.recorded import serve_episode

        serve_episode(episode, say)
    except Refusal as refusal:
        say(str(refusal))
    node.session.shouldfail = "stopping after the failure that was opened"
