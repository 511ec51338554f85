"""A process of its own for the replay engine.

A wild program can take Unicorn down, and a hostile one might take it over. So in grading the
process is confined, and nothing that it sends can be more than data.
"""

import contextlib
import faulthandler
import io
import math
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Mapping
from enum import Enum
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, NoReturn

from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Refusal
from harness.host import parallel
from harness.host.clock import Stopwatch
from harness.host.process import MIB
from harness.run.setup import Setup

_MAX_MESSAGE = 128 * MIB
_TICK = 0.1

Services = Mapping[str, Callable[..., object]]


class ReplayLostError(RuntimeError):
    """The process died, failed or took too long. Nothing is known to be wrong with the program."""


class _Request(NamedTuple):
    service: str
    arguments: tuple[object, ...]


class _Failure(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()  # of a Refusal
    message: str = ""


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
        with contextlib.suppress(ConnectionError):  # the next `receive` reports it
            self._connection.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def receive(self) -> Any:
        while isinstance(message := self._next(), _Request):
            self.send(self.services[message.service](*message.arguments))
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
            raise ReplayLostError("the replay's process has ended") from None


class Worker(Link):
    """Forks, and has the child do `work` and send its result. `seconds` is for its whole life."""

    def __init__(
        self,
        setup: Setup,
        work: Callable[[Link], object],
        services: Services | None = None,
        seconds: float = math.inf,
    ) -> None:
        ours, theirs = multiprocessing.Pipe()
        super().__init__(ours, services or {})
        with theirs:
            self.pid = os.fork()
            if self.pid == 0:
                _serve(setup, work, theirs)
        self._stopwatch, self._seconds = Stopwatch(self.pid), seconds

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._connection.closed:
            self._connection.close()
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)

    def _next(self) -> object:
        while self._seconds < math.inf and not self._connection.poll(_TICK):
            if self._stopwatch.left(self._seconds) <= 0:
                raise ReplayLostError(f"the replay takes more than {self._seconds:g} seconds")
        return super()._next()


def _serve(setup: Setup, work: Callable[[Link], object], connection: Connection) -> NoReturn:
    link = Link(connection, {})
    try:
        parallel.become_child(signal.SIGKILL)
        faulthandler.disable()  # pytest's would print a traceback
        _drop_descriptors(connection.fileno())
        if setup.confinement:
            setup.confinement.replay([setup.path, *setup.executable.sources])
        link.send(work(link))
    except Refusal as refusal:
        link.send(_Failure(refusal.diagnostics))
    except Exception as error:  # noqa: BLE001 - it is the parent's to deal with
        link.send(_Failure(message=repr(error)))
    finally:
        os._exit(0)


def _drop_descriptors(kept: int) -> None:
    """Their numbers stay taken, since the objects that had them may yet close them."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {kept, null}:
        os.dup2(null, descriptor)


class RemoteMachine:
    """A StoppedMachine at the other end of a link, which has the services `register` and `read`."""

    def __init__(self, link: Link, target: Target, signal: int, fault_address: int) -> None:
        self._link, self.target = link, target
        self.signal, self.fault_address = signal, fault_address

    def register(self, name: str) -> int:
        return int(self._link.ask("register", name))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._link.ask("read", address, size))
