"""Workers, both forked and spawned, since only Linux forks."""

import functools
import json
import math
import multiprocessing
import operator
import os
import signal
import time

import pytest

from harness.cli.main import _dispatch
from harness.grading.assignment import find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.sandbox import Unconfined
from harness.host import workers
from harness.host.workers import ReplayLostError, Worker, in_parallel
from harness.run.outcome import Reason
from tests.support import EXIT, START


@pytest.fixture(autouse=True, params=["fork", "spawn"])
def start_method(request, monkeypatch):
    monkeypatch.setattr(workers, "START_METHOD", request.param)
    return request.param


def exit_reason(_):
    return Reason.EXIT


@pytest.mark.parametrize("start_method", ["fork"], indirect=True)
def test_an_enum_comes_back_although_python_would_pickle_it_by_name(monkeypatch):
    monkeypatch.setattr(Reason, "__reduce_ex__", lambda it, _: (getattr, (Reason, it.name)))
    with Worker(int, exit_reason) as worker:
        assert worker.receive() is Reason.EXIT


def test_an_interrupt_as_a_job_starts_leaves_no_process(monkeypatch):
    start, before = workers._Subprocess.__init__, {*multiprocessing.active_children()}

    def interrupted(*arguments, **keywords):
        start(*arguments, **keywords)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(workers._Subprocess, "__init__", interrupted)
    monkeypatch.setattr(workers, "_GRACE", 0)
    with pytest.raises(KeyboardInterrupt):
        list(in_parallel(time.sleep, [20]))
    assert {*multiprocessing.active_children()} <= before


def test_each_job_gives_its_result_or_its_exception():
    results = dict(in_parallel(math.sqrt, [4, 9, -1]))
    assert (results[4], results[9], type(results[-1])) == (2, 3, ValueError)


def test_a_job_that_dies_or_hangs_is_reported():
    ((_, died),) = in_parallel(os._exit, [3])
    ((_, hung),) = in_parallel(time.sleep, [600], seconds=0)
    assert (type(died), type(hung)) == (ChildProcessError, TimeoutError)


def test_a_worker_may_ask_its_parent():
    work = operator.methodcaller("ask", "double", 21)
    with Worker(os.getpid, work, {"double": functools.partial(operator.mul, 2)}) as worker:
        assert worker.receive() == 42
    with pytest.raises(ReplayLostError):
        worker.ask("double", 1)


def test_a_worker_that_is_still_busy_is_killed():
    with Worker(functools.partial(time.sleep, 600), repr) as worker:
        pass
    with pytest.raises(ProcessLookupError):
        os.kill(worker.pid, 0)


def test_only_a_spawned_worker_is_used_again_and_it_follows_our_folder(start_method, write):
    with Worker(os.getpid, operator.methodcaller("ask", "wait"), {"wait": int}) as first:
        first.receive()
    write("here", "")
    with Worker(functools.partial(os.remove, "here"), bool) as second:
        assert second.receive()
    assert (os.listdir(), first.pid == second.pid) == ([], start_method == "spawn")


def test_only_data_comes_back_from_a_worker():
    with Worker(os.getpid, type) as worker, pytest.raises(ReplayLostError):
        worker.receive()  # it sent the class Link


def test_a_run_is_counted_and_checked(asm, write):
    result = asm.run(write("quick.s", f"{START}mov x0, #0\n{EXIT}"), check=True)
    assert result.instructions == 3


def test_a_crash_is_traced_back(asm, write):
    result = asm.run(write("wild.s", f"{START}mov x1, #52\nldr x0, [x1]\n{EXIT}"))
    assert "x1 got the value 52" in result.stderr


def test_a_device_program_runs(asm, write):
    source = "lw $t0, 0xffff0000\nli $a0, 7\nli $v0, 1\nsyscall\nli $v0, 10\nsyscall\n"
    assert asm.run(write("polls.asm", source)).stdout == "7"


def test_games_are_simulated(capsys):
    assert _dispatch(["simulate", "twentyone", "--games", "3", "--check", "--format=json"]) == 0
    assert json.loads(capsys.readouterr().out)["games"] == 3


def test_a_submission_is_graded(write):
    test = "import pytest\n@pytest.mark.points(1)\ndef test_it(asm, submission):\n"
    lab = write("lab/test_lab.py", f"{test}    assert asm.run(submission).status == 0\n")
    work = Submission("it", write("quick.s", f"{START}mov x0, #0\n{EXIT}"))
    (grade,) = Grader(find_assignment(str(lab)), Unconfined).grade_all([work])
    assert (grade.problem, grade.to_json()["score"]) == ("", 1)
