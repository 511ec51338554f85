"""Doing jobs on all cores, each in a process of its own, so that one cannot take down the rest."""

import ctypes
import gc
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_PR_SET_PDEATHSIG = 1
_GRACE = 5  # seconds for a job to end what it started


class _Worker(NamedTuple):
    job: Any
    process: BaseProcess
    deadline: float


def cores() -> int:
    return len(os.sched_getaffinity(0))


def in_parallel(
    work: Callable[[Job], Result], jobs: Iterable[Job], seconds: float = math.inf
) -> Generator[tuple[Job, Result | Exception], None, None]:
    """Each job with its result or its exception, as they finish. Close it to stop early."""
    context = multiprocessing.get_context("fork")
    waiting = iter(jobs)
    workers: dict[Any, _Worker] = {}
    try:
        while True:
            for _, job in zip(range(cores() - len(workers)), waiting, strict=False):
                ours, theirs = context.Pipe(duplex=False)
                process = context.Process(target=_serve, args=(work, job, theirs))
                process.start()
                theirs.close()
                workers[ours] = _Worker(job, process, time.monotonic() + seconds)
            if not workers:
                return
            ready = wait(list(workers), timeout=1)
            for pipe, worker in list(workers.items()):
                if pipe in ready:
                    result = _receive(pipe)
                elif time.monotonic() > worker.deadline:
                    result = TimeoutError(f"it was still running after {seconds:g} seconds")
                else:
                    continue
                _end(pipe, workers.pop(pipe).process)
                yield worker.job, result
    finally:
        for pipe, worker in workers.items():
            _end(pipe, worker.process)


def become_child(ending: int) -> None:
    """After a fork. The signal `ending` comes when the parent has gone."""
    gc.freeze()  # the parent's garbage has finalizers, which would end the parent's programs
    signal.signal(signal.SIGINT, lambda *_: None)  # the parent decides
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ending)


def _serve(work: Callable[[Job], object], job: Job, pipe: Connection) -> None:
    signal.signal(signal.SIGTERM, _unwind)
    become_child(signal.SIGTERM)
    try:
        result = work(job)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:  # noqa: BLE001 - it is the parent's to deal with
        result = error
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    pipe.send(result)


def _unwind(*_: object) -> None:
    raise KeyboardInterrupt  # the one exception that pytest does not take for a failed test


def _receive(pipe: Connection) -> Any:
    try:
        return pipe.recv()
    except EOFError:
        return ChildProcessError("its process died")


def _end(pipe: Connection, process: BaseProcess) -> None:
    process.terminate()
    process.join(_GRACE)
    process.kill()
    process.join()
    process.close()
    pipe.close()
