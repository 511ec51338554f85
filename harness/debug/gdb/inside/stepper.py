"""GDB on a real process: start at the user's first line, and step by the lines that they wrote.

GDB's own stepping guesses at frames, which hand-written assembly seldom has, and would wander into
our runtime. So `step`, `next` and `finish` are done here, from the line table alone.
"""

import bisect
import functools
import shlex
from pathlib import Path
from typing import Any

import gdb

from harness.debug.gdb.inside.common import GdbCommand, greet, offer_help, prepare, quietly, repeats
from harness.debug.gdb.screen import RegisterCell, StopScreen, render
from harness.diagnostics import Place

FACTS: dict[str, Any] = {}
ROWS: list[tuple[int, int, str, int]] = []
_SMALL = 0x10000  # anything larger is more likely an address than a number
_MOVES = {
    "step": "Run one line, going into a call.",
    "next": "Run one line, and all of a call.",
    "finish": "Run until this function returns.",
}


def register(name: str) -> int:
    name = FACTS["gdb_names"].get(name, name.lstrip("$"))
    return int(gdb.newest_frame().read_register(name)) & int(FACTS["mask"])


def following(address: int) -> int:
    """The address just after the instruction at an address."""
    return address + int(gdb.newest_frame().architecture().disassemble(address)[0]["length"])


def row_at(address: int) -> tuple[int, int, str, int] | None:
    index = bisect.bisect_right(ROWS, (address, FACTS["mask"]))
    return ROWS[index - 1] if index and address < ROWS[index - 1][1] else None


class Stepper:
    """`stopped` becomes true when a breakpoint, a signal or the end takes over from a step."""

    def __init__(self) -> None:
        self.is_busy = False
        self.stopped = False
        self.has_crashed = False
        self.shown: dict[str, int] = {}
        gdb.events.stop.connect(self.on_stop)
        gdb.events.exited.connect(self.on_exit)

    def on_stop(self, event: gdb.StopEvent) -> None:
        breakpoints = [each for each in getattr(event, "breakpoints", ()) if each.visible]
        self.stopped |= bool(breakpoints) or isinstance(event, gdb.SignalEvent)
        for each in breakpoints if self.is_busy else ():
            if each.expression:
                print(f"\nWatchpoint {each.number}: {each.expression} has changed.")
        if self.is_busy and isinstance(event, gdb.SignalEvent):
            print(f"\nThe program received {event.stop_signal}.")
        self.has_crashed = getattr(event, "stop_signal", "SIGINT") != "SIGINT"
        if not self.is_busy:
            self.show()

    def on_exit(self, event: gdb.ExitedEvent) -> None:
        self.stopped = True
        if hasattr(event, "exit_code"):
            print(f"The program exited with status {event.exit_code}. `run` starts it again.")

    def run_to(self, address: int, stack: int = 0) -> None:
        """Continue to an address, in an activation whose stack pointer is at least `stack`."""
        stop = gdb.Breakpoint(f"*{address}", internal=True)
        try:
            quietly("continue")
            while not self.stopped and register("sp") < stack and stop.hit_count < 100_000:
                quietly("continue")
        finally:
            stop.delete()

    def one_instruction(self, *, enters: bool) -> int:
        """Tell whether it went into a call (1), or returned (-1)."""
        pc, stack = register("pc"), register("sp")
        link = register(FACTS["link"]) & ~FACTS["tags"]
        if after := FACTS["system_calls"].get(str(pc)):
            self.run_to(after)
            return 0
        quietly("stepi")
        while not self.stopped and register("pc") in FACTS["veneers"]:
            quietly("stepi")
        if self.stopped:
            return 0
        now, after = register("pc"), FACTS["calls"].get(str(pc))
        if now in (after, following(pc)):  # it went straight on
            return 0
        if after:
            if enters and row_at(now):
                return 1
            self.run_to(after, stack)
            return 0
        if str(pc) in FACTS["returns"]:
            return -1
        if not row_at(now) and row_at(link):  # a tail call into the C library
            self.run_to(link)
        return -1 if not self.stopped and register("pc") == link else 0

    def one_line(self, *, enters: bool) -> None:
        start = row_at(register("pc"))
        if start is None:
            while not self.stopped and not row_at(register("pc")):
                quietly("stepi")
            return
        while not self.stopped:
            self.one_instruction(enters=enters)
            if not self.stopped:
                row = row_at(register("pc"))
                if row is None:
                    quietly("continue")  # it has left the user's code, for an exit or a crash
                elif row[2:] != start[2:] or register("pc") == start[0]:
                    return

    def out_of_function(self) -> None:
        while not self.stopped and self.one_instruction(enters=False) >= 0:
            pass

    def perform(self, name: str, argument: str) -> None:
        if not gdb.selected_inferior().pid:
            raise gdb.GdbError("The program has ended. `run` starts it again.")
        times = repeats(name, argument)
        self.is_busy, self.stopped = True, False
        try:
            if self.has_crashed:
                quietly("continue")
            for _ in range(times):
                if name == "finish":
                    self.out_of_function()
                elif not self.stopped:
                    self.one_line(enters=name == "step")
        finally:
            self.is_busy = False
        self.show()

    def show(self) -> None:
        """The registers, with a star on those that changed, then the source around the line."""
        if not gdb.selected_inferior().pid:
            return
        values = {name: register(name) for name in FACTS["registers"]}
        cells = [
            RegisterCell(name, _spell(value), self.shown.get(name, value) != value)
            for name, value in values.items()
        ]
        self.shown = values
        row, notes = row_at(register("pc")), []
        if not row:
            notes.append("Inside a system call or the C library. `step` goes on to your next line.")
        if self.has_crashed:
            notes.append("The program cannot go on. `continue` explains why, and ends it.")
        print(render(StopScreen(cells, Place(*row[2:]) if row else None, notes=notes)))


def _spell(value: int) -> str:
    signed = value - (FACTS["mask"] + 1) if value > FACTS["mask"] // 2 else value
    return str(signed) if abs(signed) < _SMALL else hex(value)


def _start_again(arguments: str) -> None:
    """The probe is tied to one process, so asmlab starts both that and GDB afresh."""
    if arguments:
        raise gdb.GdbError("Give the program's arguments to `debug`, after `--`.")
    Path(FACTS["again"]).touch()
    if any(each.visible for each in gdb.breakpoints()):
        gdb.execute(f"save breakpoints {FACTS['again']}", to_string=True)
    quietly("quit")


def _connect() -> None:
    if FACTS["socket"]:
        gdb.execute("set can-use-hw-watchpoints 0")  # QEMU has none for a single program
        quietly(f"target remote {FACTS['socket']}")
        running = Path(FACTS["running"])
        gdb.events.cont.connect(lambda _: running.touch())
        gdb.events.before_prompt.connect(lambda *_: running.unlink(missing_ok=True))
    elif FACTS["stdin"]:  # GDB can redirect input only through a shell
        words = f"{shlex.join(FACTS['args'])} < {shlex.quote(FACTS['stdin'])}"
        quietly(f"with startup-with-shell on -- starti {words}")
    else:
        quietly("starti")


def _addresses(location: str) -> list[int]:
    try:
        lines = gdb.decode_line(location)[1] or ()
    except gdb.error:
        return []
    return [each.pc for each in lines]


def begin(path: str) -> None:
    FACTS.update(prepare(path))
    ROWS.extend(tuple(row) for row in FACTS["rows"])
    stepper = Stepper()
    stepper.is_busy = True
    _connect()
    if FACTS["jumps_by_trap"]:  # the probe's handler makes those, and explains a real fault
        gdb.execute("handle SIGILL nostop noprint pass", to_string=True)
    stepper.stopped = False
    stepper.run_to(FACTS["entry"])
    stepper.is_busy = False
    for address, content in FACTS["memory"]:
        gdb.selected_inferior().write_memory(address, bytes(content))
    for name, description in _MOVES.items():
        GdbCommand(name, description, functools.partial(stepper.perform, name))
    GdbCommand("run", "Start again, with the same breakpoints.", _start_again)
    offer_help({})
    again = Path(FACTS["again"])
    if not again.exists():
        stepper.show()
        greet()
        return
    breakpoints = again.rename(again.with_suffix(".gdb"))
    gdb.execute(f"source {breakpoints}", to_string=True)
    wanted = (each.location for each in gdb.breakpoints() if each.enabled and each.location)
    if any(FACTS["entry"] in _addresses(each) for each in wanted):
        stepper.show()
    else:
        gdb.execute("continue")
