"""A program on the replay engine, in a process of its own. emulated.py is the other end.

The run goes on only while its owner waits for it. At each event it sends a `Paused`, and serves
the owner's requests until a `Resume` comes. Its time is counted and not measured, so that a limit
stops it at the same instruction in every run.
"""

import collections
import math
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from harness.arch.signals import Signal
from harness.host.process import MIB
from harness.host.terminal import take_line
from harness.host.workers import Link
from harness.inferior.driver import Driver
from harness.replay.history.emulator import Emulator
from harness.replay.kernel.state import ERRORS, OUTPUT
from harness.run.frame import register_names
from harness.run.inputs import Inputs
from harness.run.journal.journal import Intervention, Journal
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.protocol import SCRIPTED
from harness.run.setup import Setup
from harness.run.streams import CTRL_C, CTRL_D, MAX_OUTPUT
from harness.systems.machine import StoppedMachine

_BILLION = 10**9
_EPOCH = 1_736_000_000 * _BILLION  # early in 2025, and weeks before MARS's low word changes sign
_PROCESS_ID = 1000
_LONGEST_FRAME = 0.1  # seconds


class Resume(NamedTuple):
    """`intervention` is for a program that is at a trap."""

    intervention: Intervention | None
    typed: bytes
    limit: float
    is_continued: bool  # the time so far counts towards the limit
    until_output: bool


class Trap(NamedTuple):
    address: int


class OverQuota(NamedTuple):
    """The program is about to put too much in its folder. It is not resumed."""


class Ended(NamedTuple):
    outcome: Outcome  # without its machine
    signal: int
    fault_address: int


class Paused(NamedTuple):
    """With what has been printed since the last. A print or a frame comes with no registers."""

    event: Pause | Trap | OverQuota | Ended
    registers: dict[str, int]
    stdout: bytes
    stderr: bytes


def serve(setup: Setup, inputs: Inputs, drawn: Sequence[bytes | int], link: Link) -> NoReturn:
    """The interventions of `inputs.earlier`, and the random answers `drawn`, are repeated first."""
    _RemoteDriver(setup, inputs, drawn, link).serve()


class _RemoteDriver(Driver):
    def __init__(
        self, setup: Setup, inputs: Inputs, drawn: Sequence[bytes | int], link: Link
    ) -> None:
        super().__init__(None)
        assert inputs.journal is not None
        self._setup, self._inputs, self._link = setup, inputs, link
        self._interventions = list(inputs.journal.interventions)
        self._start = inputs.journal._replace(interventions=self._interventions)
        self._drawn = collections.deque(drawn)
        self._input = bytearray(inputs.given or b"")
        self._keys = self._input if inputs.keys is None else bytearray(inputs.keys)
        self._printed = {OUTPUT: bytearray(), ERRORS: bytearray()}
        self._order: Resume | None = None
        display = setup.executable.display
        self._repaints = display is not None and display.repaint is not None
        self._machine: Emulator
        self._started, self._slept, self._size = 0, 0.0, 0

    def serve(self) -> NoReturn:
        outcome = self.run(self._setup, self._inputs._replace(earlier=self._start))
        machine, recording = outcome.machine, outcome.recording
        assert machine is not None
        assert recording is not None
        self._offer(machine, recording().journal._replace(flags=self._start.flags))
        plain = outcome._replace(machine=None, recording=None)
        while True:
            self._pause(Ended(plain, int(machine.signal), machine.fault_address))

    # What the engine asks of its console

    def attach(self, machine: Emulator) -> None:
        self._machine = machine
        self._offer(machine, None)
        outside = machine.kernel.outside
        outside.clocks.count(_EPOCH, lambda: machine.effort)
        outside.process_id = _PROCESS_ID
        if machine.peripherals:
            machine.peripherals.on_repaint = self._end_frame
        if self._start.flags & SCRIPTED:
            outside.script = self._scripted
        if self._inputs.files is not None:
            outside.files.furnish(self._inputs.files, lambda: self._pause(OverQuota()))

    def at_trap(self, address: int) -> None:
        intervention = self._pause(Trap(address)).intervention
        assert intervention is not None
        self._interventions.append(intervention)

    def keys(self) -> bytearray:
        return self._keys

    def read(self) -> bytes | None:
        if self._inputs.given is None and not self._input and not self.stop:
            self._pause(Pause.WAITING)
        if self.stop:
            return None
        if self._inputs.is_terminal and self._input.startswith(CTRL_D):
            del self._input[: len(CTRL_D)]
            return b""
        if self._inputs.is_terminal or self._machine.peripherals:
            return take_line(self._input)
        content, self._input[:] = bytes(self._input), b""  # a read of a pipe takes all that it can
        return content

    def sleep(self, duration: float, /) -> bool:
        """Nobody is watching, so the time is only charged. The program's clock moves on by it."""
        self._slept += duration if self._inputs.sleeps else 0
        if not self._repaints:
            self._end_frame()
        return not self.is_stopped()

    def is_stopped(self) -> bool:
        if self._inputs.pauses_at_frames and self.elapsed() > _LONGEST_FRAME:
            self._end_frame()
        return super().is_stopped()

    def show(self, stream: int, text: bytes) -> None:
        if self.stop or self._order is None:
            return
        self._printed[OUTPUT if self._inputs.is_terminal else stream] += text
        self._size += len(text)
        if self._size > MAX_OUTPUT:
            self.stop = Outcome.at_limit(Reason.OUTPUT, f"{MAX_OUTPUT // MIB} MiB", None)
        elif self._order.until_output:
            self._pause(Pause.PRINTED)

    def elapsed(self) -> float:
        return (self._machine.effort - self._started) / _BILLION + self._slept

    def _end_frame(self) -> None:
        if self._inputs.pauses_at_frames and self._order and not self.stop:
            self._pause(Pause.FRAME)

    def _scripted(self, size: int) -> bytes | int | None:
        """As in a process, the C library's own calls are not scripted."""
        site, stubs = self._machine.call_site, self._machine.image.library_stubs
        if site in stubs or any(site in stub for stub in stubs.values()):
            return None
        return self._drawn.popleft() if self._drawn else self._link.ask("getrandom", size)

    # What the owner asks of the run

    def _pause(self, event: Pause | Trap | OverQuota | Ended) -> Resume:
        names = (
            () if event in (Pause.PRINTED, Pause.FRAME) else register_names(self._machine.target)
        )
        registers = {name: self._examined.register(name) for name in names}
        self._link.send(Paused(event, registers, *map(bytes, self._printed.values())))
        for each in self._printed.values():
            each.clear()
        order: Resume = self._link.receive()
        self._order, self.timeout = order, min(order.limit, self._setup.counted_limit or math.inf)
        if not order.is_continued:
            self._started, self._slept, self._size = self._machine.effort, 0, 0
        if self._inputs.is_terminal and CTRL_C in order.typed:
            self.interrupt(Signal.SIGINT)
        self._input += order.typed
        return order

    def _offer(self, machine: StoppedMachine, final: Journal | None) -> None:
        self._examined = machine
        self._link.services = {
            "register": machine.register,
            "read": machine.read,
            "write": self._machine.write,
            "files": self._machine.kernel.outside.files.held,
            "journal": lambda: (final or self._so_far())._replace(interventions=()),
        }

    def _so_far(self) -> Journal:
        peripherals = self._machine.peripherals
        keys = tuple(peripherals.keys) if peripherals else None
        return self._start._replace(answers=tuple(self._machine.kernel.answers), keys=keys)
