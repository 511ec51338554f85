"""`pytest --asm-view`, which opens the failing call or run in the page."""

import signal
import subprocess
import sys
import urllib.request

import pytest

from harness.debug.goal import Move
from harness.testing.lab import Lab
from harness.testing.owner import ResourceScope
from harness.view.recorded import open_episode

PROGRAM = """\
main:  li $v0, 5
       syscall
       lw $t0, ($v0)
first: lw $v0, ($a0)
       jr $ra
"""


@pytest.fixture
def watched(write):
    owner = ResourceScope(write("lab.asm", PROGRAM).parent, 1, varies_seed=False)
    yield Lab([owner], keeps_episodes=True), lambda: open_episode(owner.last_episode).session
    owner.close()


def line_of(session):
    return session.timeline.image.place(session.timeline.pc).line


def test_a_call_opens_at_its_first_step_with_its_arguments(watched):
    asm, opened = watched
    machine = asm.load("lab.asm")
    for value in (7, 8):
        machine.call("first", [value])
        session = opened()
        timeline = session.timeline
        assert (line_of(session), timeline.read(timeline.register("$a0"), 1)[0]) == (4, value)
        session.begin(Move.STEP)
        session.advance(60)
        assert (line_of(session), timeline.register("$v0")) == (5, value)


def test_a_crash_opens_where_it_happens(watched):
    asm, opened = watched
    with pytest.raises(AssertionError, match="crashed"):
        asm.load("lab.asm").call("first", 12)
    in_call = opened()
    asm.run("lab.asm", stdin="16\n")
    for session, line, address in ((in_call, 4, 12), (opened(), 3, 16)):
        session.advance(60)
        assert (line_of(session), session.timeline.ending.machine.fault_address) == (line, address)


def test_pytest_serves_the_first_failure_until_ctrl_c(write, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    write("lab.asm", PROGRAM)
    test = "def test_{}(asm):\n    assert asm.load('lab.asm').call('first', [7]).value == 8\n"
    folder = write("test_it.py", test.format("a") + test.format("b")).parent
    words = [sys.executable, "-m", "pytest", "--asm-view", "-p", "no:cacheprovider"]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as child:
        try:
            address = next(line for line in child.stdout if line.startswith("http"))
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(address.strip()) as page:
                assert page.status == 200
            assert "first([7])" in child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert "1 failed" in child.communicate(timeout=60)[0]
            assert child.returncode == 1
        finally:
            child.kill()


def test_in_a_kit_the_call_that_was_asserted_on_opens(write, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    write("kit/lab.asm", PROGRAM)
    write("kit/pytest.ini", "[pytest]\ntestpaths = tests/test_lab.py\n")
    test = """import pytest
@pytest.mark.points(1)
def test_a(asm, submission):
    machine = asm.load(submission)
    early = machine.call("first", [7])
    machine.call("first", [8])
    assert early.value == 8
"""
    write("kit/tests/test_lab.py", test)
    words = [sys.executable, "-m", "pytest", "--asm-view", "-p", "harness.cli.authoring.student"]
    with subprocess.Popen(words, cwd="kit", stdout=subprocess.PIPE, text=True) as child:
        try:
            assert "first([7])" in next(it for it in child.stdout if it.startswith("That page"))
            child.send_signal(signal.SIGINT)
            child.communicate(timeout=60)
        finally:
            child.kill()
