"""Workers: processes that run our own Python, so that one job cannot take down the rest.

A `Worker` runs the replay engine. A wild program can crash Unicorn, and a hostile one might take it
over, so in grading the process is confined, and nothing that it sends can be more than data.
`in_parallel` spreads trusted jobs over the cores.

Not every host can fork. So work is a named function, or a `functools.partial` of one, and all of
its arguments can be pickled. To start Python and import the engine takes far longer than most runs,
so there a worker is dismissed and hired again. Such a host has no sandbox to confine it.
"""

import contextlib
import faulthandler
import io
import itertools
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from enum import Enum
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar

from harness.diagnostics import Diagnostic, Refusal
from harness.host.clock import Stopwatch
from harness.host.forms import signals
from harness.host.forms import workers as form
from harness.host.process import MIB, cores

Job = TypeVar("Job")
Result = TypeVar("Result")
Services = Mapping[str, Callable[..., object]]

START_METHOD = form.START_METHOD
_MAX_MESSAGE = 128 * MIB
_TICK = 0.1
_GRACE = 5  # seconds for a job to end what it started
_ENDED = "the replay's process has ended"
_MAX_IDLE = 3
_DISMISSAL_SECONDS = 1  # one that is slower is killed


class _Subprocess:
    """It calls `main` with the arguments, and then its end of the connection.

    A daemon cannot have workers of its own, and is not waited for when we exit.
    """

    def __init__(self, main: Callable[..., object], *arguments: object, is_daemon: bool) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.connection, theirs = multiprocessing.Pipe()
        # A new Python would print a traceback at Ctrl-C, until it has imported all that it needs.
        is_spawned = START_METHOD == "spawn"
        with theirs, signals.shielding_children() if is_spawned else contextlib.nullcontext():
            self._process = context.Process(
                target=main, args=(*arguments, theirs), daemon=is_daemon
            )
            self._process.start()
        self.pid: int = self._process.pid
        self.began = time.monotonic()

    def end(self, grace: float = 0) -> None:
        if self.connection.closed:
            return
        if grace:
            self._ask_to_stop()
            self._process.join(grace)
        self._process.kill()
        self._process.join()
        self._process.close()
        self.connection.close()

    def _ask_to_stop(self) -> None:
        if START_METHOD == "fork":
            self._process.terminate()
        else:  # on Windows, that would give it no time
            with contextlib.suppress(OSError):
                self.connection.send(_Dismissal())


class ReplayLostError(RuntimeError):
    """The process died, failed or took too long. Nothing is known to be wrong with the program."""


class _Request(NamedTuple):
    service: str
    arguments: tuple[object, ...]


class _Failure(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()  # of a Refusal
    message: str = ""


class _Dismissal(NamedTuple):
    """To a child, the order to drop its work; from it, the word that it has."""


class _Dismissed(BaseException):
    """It unwinds a child's work."""


class _DataPickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Some releases of Python 3.11 would send an enum's member as a call of `getattr`."""
        return (type(value), (value.value,)) if isinstance(value, Enum) else NotImplemented


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        found = getattr(sys.modules.get(module), name, None)
        is_data = isinstance(found, type) and issubclass(found, tuple | Enum)
        if not (is_data and module.startswith("harness.")):
            raise pickle.UnpicklingError(f"{module}.{name} is not data")
        assert isinstance(found, type)
        return found


class Link:
    """Either end. While it waits for a message, it answers the other's requests for `services`."""

    def __init__(self, connection: Connection, services: Services) -> None:
        self._connection, self.services = connection, services

    def send(self, message: object) -> None:
        content = io.BytesIO()
        _DataPickler(content, pickle.HIGHEST_PROTOCOL).dump(message)
        with contextlib.suppress(ConnectionError):  # the next `receive` reports it
            self._connection.send_bytes(content.getvalue())

    def receive(self) -> Any:
        while isinstance(message := self._next(), _Request):
            self.send(self.services[message.service](*message.arguments))
        if isinstance(message, _Dismissal):
            raise _Dismissed
        if not isinstance(message, _Failure):
            return message
        if message.diagnostics:
            raise Refusal(*message.diagnostics)
        raise ReplayLostError(f"the replay failed: {message.message}")

    def ask(self, service: str, *arguments: object) -> Any:
        self.send(_Request(service, arguments))
        return self.receive()

    def _next(self) -> object:
        try:
            return _DataOnly(io.BytesIO(self._connection.recv_bytes(_MAX_MESSAGE))).load()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ReplayLostError(_ENDED) from None


class Worker(Link):
    """The child calls `confine`, does `work` and sends its result. `seconds` is for its life."""

    def __init__(
        self,
        confine: Callable[[], object],
        work: Callable[[Link], object],
        services: Services | None = None,
        seconds: float = math.inf,
    ) -> None:
        self._child = _hire(confine, work)
        super().__init__(self._child.connection, services or {})
        self._is_listening = False  # the child, which then does nothing until we send something
        self._is_closed = False
        self.pid = self._child.pid
        self._stopwatch, self._seconds = Stopwatch(self.pid), seconds

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        if START_METHOD == "spawn" and len(_idle) < _MAX_IDLE and self._dismiss():
            _idle.append(self._child)
        else:
            self._child.end()

    def send(self, message: object) -> None:
        self._is_listening = False
        if not self._is_closed:
            super().send(message)

    def _dismiss(self) -> bool:
        """Whether the child has dropped its work, and can be given more."""
        if not self._is_listening:
            return False
        super().send(_Dismissal())
        with contextlib.suppress(ReplayLostError, OSError):
            has_answered = self._connection.poll(_DISMISSAL_SECONDS)
            return has_answered and isinstance(super()._next(), _Dismissal)
        return False

    def _next(self) -> object:
        if self._is_closed:  # its process may be another's by now
            raise ReplayLostError(_ENDED)
        while self._seconds < math.inf and not self._connection.poll(_TICK):
            if self._stopwatch.left(self._seconds) <= 0:
                raise ReplayLostError(f"the replay takes more than {self._seconds:g} seconds")
        message = super()._next()
        self._is_listening = not isinstance(message, _Failure)
        return message


_idle: list[_Subprocess] = []


def _hire(confine: Callable[[], object], work: Callable[[Link], object]) -> _Subprocess:
    if START_METHOD == "fork":
        return _Subprocess(_serve_once, confine, work, is_daemon=True)
    order = (os.getcwd(), dict(os.environ), confine, work)
    while _idle:
        child = _idle.pop()
        try:
            child.connection.send(order)
            return child
        except OSError:  # it has been killed meanwhile
            child.end()
    child = _Subprocess(_serve_many, is_daemon=True)
    child.connection.send(order)
    return child


@contextlib.contextmanager
def _as_worker(connection: Connection) -> Iterator[Link]:
    """The process ends with the block, and tells its parent of any error."""
    link = Link(connection, {})
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        form.become_child(unwinds=False)
        faulthandler.disable()  # pytest's would print a traceback
        form.drop_descriptors(connection.fileno())
        yield link
    except Refusal as refusal:
        link.send(_Failure(refusal.diagnostics))
    except Exception as error:  # noqa: BLE001 - it is the parent's to deal with
        link.send(_Failure(message=repr(error)))
    finally:
        os._exit(0)


def _serve_once(
    confine: Callable[[], object], work: Callable[[Link], object], connection: Connection
) -> None:
    with _as_worker(connection) as link:
        confine()
        link.send(work(link))


def _serve_many(connection: Connection) -> None:
    """Each job gets the folder and the environment that a fork would have had."""
    with _as_worker(connection) as link:
        while True:
            folder, environment, confine, work = connection.recv()
            os.chdir(folder)
            if os.environ != environment:
                os.environ.clear()
                os.environ.update(environment)
            with contextlib.suppress(_Dismissed):
                confine()
                link.send(work(link))
                link.receive()
            os.chdir(sys.prefix)  # Windows cannot remove a folder that a process is in
            link.services = {}
            link.send(_Dismissal())


def in_parallel(
    work: Callable[[Job], Result], jobs: Iterable[Job], seconds: float = math.inf
) -> Generator[tuple[Job, Result | Exception], None, None]:
    """Each job with its result or its exception, as they finish. Close it to stop early."""
    waiting = iter(jobs)
    running: dict[_Subprocess, Job] = {}
    try:
        while True:
            for job in itertools.islice(waiting, max(cores() - len(running), 0)):
                with signals.deferred():  # or a child could be left out of `running`, and live on
                    running[_Subprocess(_do_job, work, job, START_METHOD, is_daemon=False)] = job
            if not running:
                return
            ready = wait([child.connection for child in running], timeout=1)
            for child in list(running):
                if child.connection in ready:
                    result = _result_of(child)
                elif time.monotonic() > child.began + seconds:
                    result = TimeoutError(f"it was still running after {seconds:g} seconds")
                else:
                    continue
                with signals.deferred():  # a child that is half ended cannot be ended again
                    child.end(_GRACE)
                yield running.pop(child), result
    finally:
        for child in running:
            child.end(_GRACE)


def _do_job(work: Callable[[Job], object], job: Job, start: str, connection: Connection) -> None:
    try:  # the parent may stop the job at any moment from here
        signal.signal(signal.SIGTERM, _unwind)
        form.become_child(unwinds=True)
        signals.stop_deferring()
        if start == "spawn":
            threading.Thread(target=_await_stop, args=(connection,), daemon=True).start()
        try:
            result = work(job)
        except Exception as error:  # noqa: BLE001 - it is the parent's to deal with
            result = error
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    except KeyboardInterrupt:
        sys.exit(1)
    connection.send(result)


def _await_stop(connection: Connection) -> None:
    """The parent sends a job nothing but its dismissal. The parent's death ends the wait too."""
    wait([connection])
    signal.raise_signal(signal.SIGTERM)


def _unwind(*_: object) -> None:
    raise KeyboardInterrupt  # the one exception that pytest does not take for a failed test


def _result_of(child: _Subprocess) -> Any:
    try:
        return child.connection.recv()
    except EOFError:
        return ChildProcessError("its process died")
