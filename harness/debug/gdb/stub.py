"""Serving a timeline to GDB, as if it were a remote process."""

import select
import signal
import socket
from collections.abc import Callable

from harness.debug.gdb.protocol import Connection
from harness.debug.gdb.registers import RegisterFile
from harness.debug.gdb.requests import RequestHandler
from harness.debug.session import DebugSession, Terminal
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.replay.timeline import Stop, Timeline, Triggers, Watch
from harness.run.outcome import Reason

_OK, _FAILED, _UNKNOWN = "OK", "E01", ""
_FEATURES = "PacketSize=4000;QStartNoAckMode+;ReverseStep+;ReverseContinue+"
_THREAD = "1"
_FIXED_ANSWERS = {
    "!": _OK,
    "qC": f"QC{_THREAD}",
    "qfThreadInfo": f"m{_THREAD}",
    "qsThreadInfo": "l",
}
_BREAKPOINTS = ("0", "1")
_WATCHES = {"2": (True, False), "3": (False, True), "4": (True, True)}  # on writes, on reads
_QUIET = 0  # the signal of a stop that is nothing special
_GDB_SIGNALS: dict[int, int] = {signal.SIGBUS: 10, signal.SIGSYS: 12}  # the rest have our numbers


class Stub:
    """The program never exits, as GDB sees it: it stops at its end, from where it can go back."""

    def __init__(
        self, timeline: Timeline, gdb: Connection, terminal: Terminal, *, reads_stdin: bool
    ) -> None:
        self._timeline, self._gdb, self._terminal = timeline, gdb, terminal
        self._pilot = DebugSession(timeline, gdb, terminal, reads_stdin=reads_stdin)
        self._registers, self._questions = (
            RegisterFile(timeline),
            RequestHandler(timeline, self._pilot),
        )
        self._breakpoints: set[int] = set()
        self._watches: set[Watch] = set()
        self._owes_step = self._is_edited = False
        self._handlers: dict[str, Callable[[str], str]] = {
            "qSupported": lambda _: _FEATURES,
            "QStartNoAckMode": self._stop_acknowledging,
            "vRun": self._restart,
            **dict.fromkeys(("vKill", "H", "T", "D"), lambda _: _OK),
            "?": lambda _: _stopped(signal.SIGTRAP),
            "g": lambda _: self._registers.all().hex(),
            "P": self._write_register,
            "m": self._read,
            "M": self._write,
            "Z": lambda text: self._set_trigger(text, is_wanted=True),
            "z": lambda text: self._set_trigger(text, is_wanted=False),
            **dict.fromkeys("cC", lambda _: self._resume(backward=False, one_step=False)),
            **dict.fromkeys("sS", lambda _: self._resume(backward=False, one_step=True)),
            "bc": lambda _: self._resume(backward=True, one_step=False),
            "bs": lambda _: self._resume(backward=True, one_step=True),
        }

    def serve(self, script: socket.socket) -> None:
        """Answer GDB, and the questions of our script in it, until it goes away."""
        with script.makefile("rb") as questions:
            while True:
                if (
                    script.fileno()
                    in select.select([script.fileno(), self._gdb.fileno()], [], [])[0]
                ):
                    if not (line := questions.readline()):
                        return
                    script.sendall(self._questions.answer(line))
                else:
                    for packet in self._gdb.receive():
                        self._handle(packet)

    def _handle(self, packet: str) -> None:
        prefix = next((each for each in self._handlers if packet.startswith(each)), None)
        if prefix:
            self._gdb.send(self._handlers[prefix](packet.removeprefix(prefix)))
        elif packet != "k":  # a kill has no reply
            self._gdb.send(_FIXED_ANSWERS.get(packet, _UNKNOWN))

    def _stop_acknowledging(self, _: str) -> str:
        self._gdb.acknowledges = False
        return _OK

    # Registers and memory

    def _write_register(self, text: str) -> str:
        number, value = text.split("=")
        return self._edit(lambda: self._registers.write(int(number, 16), bytes.fromhex(value)))

    def _read(self, text: str) -> str:
        address, size = (int(each, 16) for each in text.split(","))
        return self._timeline.read(address, size).hex() or _FAILED

    def _write(self, text: str) -> str:
        address, _, digits = text.replace(":", ",").split(",")
        return self._edit(
            lambda: self._timeline.edits.write(int(address, 16), bytes.fromhex(digits))
        )

    def _edit(self, change: Callable[[], None]) -> str:
        try:
            change()
        except ValueError:
            return _FAILED
        self._pilot.forget_future()
        self._is_edited = True
        return _OK

    # Running

    def _set_trigger(self, text: str, *, is_wanted: bool) -> str:
        kind, *numbers = text.split(",")
        address, size = (int(each, 16) for each in numbers)
        if kind in _WATCHES:
            watch = Watch(address, size, *_WATCHES[kind])
            (self._watches.add if is_wanted else self._watches.discard)(watch)
        elif kind in _BREAKPOINTS:
            (self._breakpoints.add if is_wanted else self._breakpoints.discard)(address)
        else:
            return _UNKNOWN
        return _OK

    def _restart(self, _: str) -> str:
        self._timeline.edits.undo()
        if self._is_edited:  # this takes the edits back, so the run is a new one
            self._pilot.forget_future()
        self._owes_step = self._is_edited = False
        return _stopped(signal.SIGTRAP)

    def _resume(self, *, backward: bool, one_step: bool) -> str:
        timeline, pilot = self._timeline, self._pilot
        owed, self._owes_step = self._owes_step, False
        if owed and one_step:
            return _stopped(signal.SIGTRAP)
        if pilot.has_arrived:
            return _stopped(_QUIET)
        if timeline.position.has_ended and not backward:
            self._terminal.explain_end(timeline)
            return _stopped(_QUIET)
        if not (backward or one_step) and timeline.pc in self._breakpoints:
            return _stopped(signal.SIGTRAP)  # GDB lifts a breakpoint to get past it
        triggers = Triggers(self._breakpoints, self._watches)
        pilot.last_stop = pilot.advance(triggers, backward=backward, one_step=one_step)
        return self._report(pilot.last_stop, one_step=one_step)

    def _report(self, stop: Stop, *, one_step: bool) -> str:
        timeline = self._timeline
        if stop is Stop.INTERRUPTED:
            return _stopped(signal.SIGINT)
        if timeline.problem:
            self._terminal.explain_end(timeline)
        elif (ending := timeline.ending) and ending.reason is Reason.CRASH:
            number = ending.status - KILLED_BY_SIGNAL
            return _stopped(_GDB_SIGNALS.get(number, number))
        elif stop is Stop.WATCH and timeline.watch:
            # GDB expects these CPUs to stop before the access, and will ask for one more step.
            self._owes_step = True
            return _stopped(signal.SIGTRAP, f"watch:{timeline.watch.address:x};")
        is_expected = one_step or timeline.pc in self._breakpoints
        is_under_way = stop in (Stop.ARRIVED, Stop.BREAKPOINT) and not self._pilot.has_arrived
        return _stopped(signal.SIGTRAP if is_expected and is_under_way else _QUIET)


def _stopped(number: int, detail: str = "") -> str:
    return f"T{number:02x}{detail}thread:{_THREAD};"
