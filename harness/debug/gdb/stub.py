"""The remote stub, which serves a debug session to GDB as if it were a process."""

import select
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from harness.arch.signals import Signal
from harness.debug.gdb.echo import OutputEcho
from harness.debug.gdb.protocol import Connection
from harness.debug.gdb.registers import RegisterFile
from harness.debug.gdb.requests import Rebuild, RequestHandler
from harness.debug.gdb.terminal import GdbTerminal, read_line
from harness.debug.goal import Move
from harness.debug.session import DebugSession
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.replay.timeline import Stop, Timeline, Watch
from harness.run.outcome import Reason

_OK, _FAILED, _UNKNOWN = "OK", "E01", ""
_FEATURES = "PacketSize=4000;QStartNoAckMode+;ReverseStep+;ReverseContinue+;qXfer:features:read+"
_THREAD = "1"
_SLICE = 0.2  # seconds that a long move runs between showings of its output
_FIXED_ANSWERS = {
    "!": _OK,
    "qC": f"QC{_THREAD}",
    "qfThreadInfo": f"m{_THREAD}",
    "qsThreadInfo": "l",
}
_BREAKPOINTS = ("0", "1")
_WATCHES = {"2": (True, False), "3": (False, True), "4": (True, True)}  # on writes, on reads
_QUIET = 0  # the signal of a stop that is nothing special
_GDB_SIGNALS: dict[int, int] = {Signal.SIGBUS: 10, Signal.SIGSYS: 12}  # the rest have our numbers


class Stub:
    """The program never exits, as GDB sees it: it stops at its end, from where it can go back."""

    def __init__(
        self,
        timeline: Timeline,
        gdb: Connection,
        terminal: GdbTerminal,
        rebuild: Rebuild,
        scratch: Path,
        *,
        reads_stdin: bool,
    ) -> None:
        self._timeline, self._gdb, self._terminal = timeline, gdb, terminal
        self._session, self._reads_stdin = DebugSession(timeline), reads_stdin
        self._breakpoints = self._session.breakpoints.instructions
        self._watches = self._session.breakpoints.watches
        self._registers, self._echo = (
            RegisterFile(self._session),
            OutputEcho(timeline.console, terminal),
        )
        self._requests = RequestHandler(
            self._session, self._echo, rebuild, scratch, reads_stdin=reads_stdin
        )
        self._owes_step = False
        timeline.interrupted = gdb.is_interrupted
        self._handlers: dict[str, Callable[[str], str]] = {
            "qSupported": lambda _: _FEATURES,
            "qXfer:features:read:": self._describe,
            "QStartNoAckMode": self._stop_acknowledging,
            "vRun": self._restart,
            **dict.fromkeys(("vKill", "H", "T", "D"), lambda _: _OK),
            "?": lambda _: _stopped(Signal.SIGTRAP),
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

    def serve(self, script: socket.socket) -> Timeline | None:
        """Answer GDB and our script in it, until it goes away or moves on to a new build's run."""
        with script.makefile("rb") as questions:
            while self._requests.successor is None:
                if (
                    script.fileno()
                    in select.select([script.fileno(), self._gdb.fileno()], [], [])[0]
                ):
                    if not (line := questions.readline()):
                        break
                    script.sendall(self._requests.answer(line))
                else:
                    for packet in self._gdb.receive():
                        self._handle(packet)
        return self._requests.successor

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

    def _describe(self, text: str) -> str:
        start, size = (int(each, 16) for each in text.partition(":")[2].split(","))
        rest = self._registers.description()[start:]
        return f"{'m' if rest[size:] else 'l'}{rest[:size]}"

    def _write_register(self, text: str) -> str:
        number, value = text.split("=")
        return self._edit(lambda: self._registers.write(int(number, 16), bytes.fromhex(value)))

    def _read(self, text: str) -> str:
        address, size = (int(each, 16) for each in text.split(","))
        return self._timeline.read(address, size).hex() or _FAILED

    def _write(self, text: str) -> str:
        address, _, digits = text.replace(":", ",").split(",")
        return self._edit(lambda: self._session.write(int(address, 16), bytes.fromhex(digits)))

    def _edit(self, change: Callable[[], None]) -> str:
        try:
            change()
        except ValueError:
            return _FAILED
        self._echo.start_here()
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
        was_edited = self._timeline.edits.first is not None
        self._session.restart()
        if was_edited:
            self._echo.start_here()
        self._owes_step = False
        return _stopped(Signal.SIGTRAP)

    def _resume(self, *, backward: bool, one_step: bool) -> str:
        """GDB may stop and resume on the way to a goal, as at a breakpoint with a condition."""
        timeline, session = self._timeline, self._session
        owed, self._owes_step = self._owes_step, False
        if owed and one_step:
            return _stopped(Signal.SIGTRAP)
        if session.has_arrived:
            return _stopped(_QUIET)
        if timeline.position.has_ended and not backward:
            self._terminal.explain_end(timeline)
            return _stopped(_QUIET)
        if not (backward or one_step) and timeline.pc in self._breakpoints:
            return _stopped(Signal.SIGTRAP)  # GDB lifts a breakpoint to get past it
        if session.goal is None or session.goal.backward != backward:
            session.begin(Move.CONTINUE, backward=backward)
        return self._report(self._advance(one_step=one_step), one_step=one_step)

    def _advance(self, *, one_step: bool) -> Stop:
        """Until the session stops for anything but input, or the user presses Ctrl-C."""
        while True:
            stop = self._session.advance(_SLICE, one_step=one_step)
            self._echo.show()
            if stop is Stop.WAITING:
                if self._reads_stdin and sys.stdin.isatty():
                    self._echo.repeat_prompt()
                if (line := read_line(self._gdb) if self._reads_stdin else b"") is None:
                    return Stop.INTERRUPTED
                self._session.feed(line)
            elif stop or self._gdb.is_interrupted():
                return stop or Stop.INTERRUPTED

    def _report(self, stop: Stop, *, one_step: bool) -> str:
        timeline = self._timeline
        if stop is Stop.INTERRUPTED:
            return _stopped(Signal.SIGINT)
        if timeline.problem:
            self._terminal.explain_end(timeline)
        elif (ending := timeline.ending) and ending.reason is Reason.CRASH:
            number = ending.status - KILLED_BY_SIGNAL
            return _stopped(_GDB_SIGNALS.get(number, number))
        elif stop is Stop.WATCH and timeline.watch:
            # GDB expects these CPUs to stop before the access, and will ask for one more step.
            self._owes_step = True
            return _stopped(Signal.SIGTRAP, f"watch:{timeline.watch.address:x};")
        is_expected = one_step or timeline.pc in self._breakpoints
        is_under_way = stop in (Stop.ARRIVED, Stop.BREAKPOINT) and not self._session.has_arrived
        return _stopped(Signal.SIGTRAP if is_expected and is_under_way else _QUIET)


def _stopped(number: int, detail: str = "") -> str:
    return f"T{number:02x}{detail}thread:{_THREAD};"
