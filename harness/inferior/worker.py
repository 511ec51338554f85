"""A program on the replay engine, in a process of its own. engine.py is the other end.

The run goes on only while the test waits for it. At each event it sends a `Paused`, and serves the
test's requests until a `Resume` comes. Its time is counted and not measured, so that a limit
stops it at the same instruction in every run.
"""

import os
from collections.abc import Mapping
from typing import NamedTuple, NoReturn

from harness.arch.signals import Signal
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.host.process import MIB
from harness.host.terminal import take_line
from harness.host.workers import Link
from harness.inferior.driver import Surroundings, run_live
from harness.replay.history.emulator import Emulator
from harness.replay.kernel.files import FileChange
from harness.replay.kernel.state import ERRORS, OUTPUT
from harness.run.journal.journal import Intervention, Journal
from harness.run.native.inferior import MAX_OUTPUT, Pause
from harness.run.native.streams import CTRL_C, CTRL_D
from harness.run.outcome import Outcome, Reason, seconds
from harness.run.setup import Setup
from harness.systems.machine import StoppedMachine

_INTERRUPTED = Outcome(Reason.INTERRUPT, KILLED_BY_SIGNAL + Signal.SIGINT)
_BILLION = 10**9
_EPOCH = 1_736_000_000 * _BILLION  # early in 2025, and weeks before MARS's low word changes sign


class Inputs(NamedTuple):
    """Without `keys`, the bytes of standard input are keys too, as under `run`."""

    stdin: bytes = b""
    keys: bytes | None = None
    files: Mapping[str, bytes] | None = None
    sleeps: bool = True
    is_terminal: bool = False  # Ctrl-C and Ctrl-D have their meanings
    can_wait: bool = False  # there may be more input, so it pauses for some


class Resume(NamedTuple):
    """`intervention` is for a program that is at a trap."""

    intervention: Intervention | None
    typed: bytes
    limit: float
    is_continued: bool  # the time so far counts towards the limit
    until_output: bool


class Trap(NamedTuple):
    address: int
    registers: dict[str, int]


class Ended(NamedTuple):
    outcome: Outcome  # without its machine
    signal: int
    fault_address: int


class Paused(NamedTuple):
    """With what has been printed since the last."""

    event: Pause | Trap | Ended
    stdout: bytes
    stderr: bytes


class EmulatorWorker(Surroundings):
    """`start` may have interventions, which are gone through again before the first pause."""

    def __init__(self, setup: Setup, start: Journal, inputs: Inputs, link: Link) -> None:
        super().__init__(None)
        self._setup, self._inputs, self._link = setup, inputs, link
        self._interventions = list(start.interventions)
        self._start = start._replace(interventions=self._interventions)
        self._input = bytearray(inputs.stdin)
        self._keys = self._input if inputs.keys is None else bytearray(inputs.keys)
        self._printed = {OUTPUT: bytearray(), ERRORS: bytearray()}
        self._order: Resume | None = None
        self._machine: Emulator
        self._started, self._slept, self._size = 0, 0.0, 0

    def serve(self) -> NoReturn:
        outcome, journal = run_live(self._setup, self, self._start)
        machine = outcome.machine
        assert machine is not None
        self._offer(machine, journal._replace(flags=self._start.flags))
        plain = outcome._replace(machine=None, recording=None)
        while True:
            self._pause(Ended(plain, int(machine.signal), machine.fault_address))

    # What the engine asks of its world

    def attach(self, machine: Emulator) -> None:
        self._machine = machine
        self._offer(machine, None)
        outside = machine.kernel.outside
        outside.clock = lambda slept: _EPOCH + machine.effort + slept
        for name, content in (self._inputs.files or {}).items():
            outside.files.change(FileChange(0, outside.path(os.fsencode(name)), None, content))

    def at_trap(self, address: int) -> None:
        intervention = self._pause(Trap(address, self._machine.registers())).intervention
        assert intervention is not None
        self._interventions.append(intervention)

    def keys(self) -> bytearray:
        return self._keys

    def read(self) -> bytes | None:
        if self._inputs.can_wait and not self._input and not self.stop:
            self._pause(Pause.WAITING)
        if self._inputs.is_terminal and self._input.startswith(CTRL_D):
            del self._input[: len(CTRL_D)]
            return b""
        return None if self.stop else take_line(self._input)

    def sleep(self, duration: float, /) -> bool:
        """Nobody is watching, so the time is only charged. The program's clock moves on by it."""
        self._slept += duration if self._inputs.sleeps else 0
        return not self.is_stopped()

    def show(self, stream: int, text: bytes) -> None:
        if self.stop or self._order is None:
            return
        self._printed[stream] += text
        self._size += len(text)
        if self._size > MAX_OUTPUT:
            self.stop = Outcome.at_limit(Reason.OUTPUT, f"{MAX_OUTPUT // MIB} MiB", None)
        elif self._order.until_output:
            self._pause(Pause.PRINTED)

    def is_stopped(self) -> bool:
        spent = (self._machine.effort - self._started) / _BILLION + self._slept
        if not self.stop and self._order and spent > self._order.limit:
            self.stop = Outcome.at_limit(Reason.TIME, seconds(self._order.limit), None)
        return self.stop is not None

    # What the test asks of the run

    def _pause(self, event: Pause | Trap | Ended) -> Resume:
        self._link.send(Paused(event, *map(bytes, self._printed.values())))
        for each in self._printed.values():
            each.clear()
        order: Resume = self._link.receive()
        self._order = order
        if not order.is_continued:
            self._started, self._slept, self._size = self._machine.effort, 0, 0
        if self._inputs.is_terminal and CTRL_C in order.typed:
            self.stop = _INTERRUPTED
        self._input += order.typed
        return order

    def _offer(self, machine: StoppedMachine, final: Journal | None) -> None:
        self._link.services = {
            "register": machine.register,
            "read": machine.read,
            "write": self._machine.write,
            "files": self._files,
            "journal": lambda: (final or self._so_far())._replace(interventions=()),
        }

    def _so_far(self) -> Journal:
        peripherals = self._machine.peripherals
        keys = tuple(peripherals.keys) if peripherals else None
        return self._start._replace(answers=tuple(self._machine.kernel.answers), keys=keys)

    def _files(self) -> dict[str, bytes]:
        folder = f"{self._setup.cwd}/"
        held = self._machine.kernel.outside.files.held()
        return {at.removeprefix(folder): it for at, it in held.items() if at.startswith(folder)}
