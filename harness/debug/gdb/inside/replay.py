"""GDB's side of a replay. Our own process decides where to stop and what to show."""

import contextlib
import functools
import io
import json
import os
import socket
import tempfile
from typing import Any

import gdb
from gdb.unwinder import Unwinder, register_unwinder

from harness.debug.gdb.inside.common import (
    GdbCommand,
    greet,
    load_types,
    offer_help,
    prepare,
    quietly,
    repeats,
    with_path,
)

_MOVES = {
    "step": "Run one line, going into a call.",
    "next": "Run one line, and all of a call.",
    "finish": "Run until this function returns.",
    "reverse-step": "Go back one line, into a call.",
    "reverse-next": "Go back one line, and over all of a call.",
    "reverse-finish": "Go back to the call of this function.",
}
_HELP = {
    "reverse-step": "go back; also reverse-next, reverse-finish and reverse-continue",
    "origin deck[3]": "go back to the line that last wrote a variable or a register",
    "frames": "show each call's part of the stack",
    "calls": "show the tree of calls, with their arguments and results",
    "heap": "show each block of the heap, with its fields",
    "console": "show all that the program has printed up to here",
    "answer 17": "go back to the last answer that was read, and give this one instead",
    "set var count = 5": "change a variable or a register; what came later is forgotten",
}


_STDOUT = 1
_CHANNEL = socket.socket(socket.AF_UNIX)


def ask(question: str, *arguments: object) -> Any:
    """Call a method of `RequestHandler`, in requests.py.

    This has a socket of its own, since GDB cannot send a packet of ours while it unwinds.
    """
    _CHANNEL.sendall(json.dumps([question, *arguments]).encode() + b"\n")
    line = b""
    while not line.endswith(b"\n"):
        with contextlib.suppress(KeyboardInterrupt):  # an answer left unread would go to the next
            if not (received := _CHANNEL.recv(io.DEFAULT_BUFFER_SIZE)):
                raise gdb.GdbError("asmlab has gone. Type `quit` to leave.")
            line += received
    answer = json.loads(line)
    if "error" in answer:
        raise gdb.GdbError(answer["error"])
    return answer["value"]


class FrameId:
    def __init__(self, *numbers: int) -> None:
        pointer = gdb.lookup_type("void").pointer()
        self.sp, self.pc, self.special = (gdb.Value(each).cast(pointer) for each in numbers)


class CallUnwinder(Unwinder):
    """The timeline has seen the calls happen, where GDB would guess at them from prologues."""

    def __call__(self, pending_frame: Any) -> Any:
        frame = ask("unwind", pending_frame.level())
        found = pending_frame.create_unwind_info(FrameId(*frame["id"]))
        for name, value in frame["caller"].items():
            found.add_saved_register(
                name, gdb.Value(value).cast(pending_frame.read_register(name).type)
            )
        return found


class ReplayClient:
    def __init__(self) -> None:
        self._is_moving = self._was_diverted = False
        gdb.events.stop.connect(self._on_stop)

    def _on_stop(self, event: gdb.StopEvent) -> None:
        self._was_diverted = isinstance(event, gdb.BreakpointEvent | gdb.SignalEvent)
        if not self._is_moving:
            self.show()

    def show(self) -> None:
        stop = ask("stop")
        if stop["types"]:
            load_types(stop["types"])
        gdb.execute(f"set backtrace limit {stop['depth']}")
        gdb.set_convenience_variable("_exitcode", stop["status"])
        print(stop["text"], flush=True)

    def move(self, name: str, argument: str) -> None:
        is_backward = name.startswith("reverse-") or gdb.parameter("exec-direction") == "reverse"
        level = _selected_level()
        ask("aim", name.removeprefix("reverse-"), repeats(name, argument), level, is_backward)
        self._resume(is_backward=is_backward)

    def origin(self, expression: str) -> None:
        _selected_level()
        if not expression:
            ask("origin_of_source")
        elif not ask("origin_of_register", expression):
            value = gdb.parse_and_eval(expression)
            if value.address is None:
                raise gdb.GdbError(f"`{expression}` is neither a register nor in memory.")
            ask("origin_of_memory", int(value.address), value.type.sizeof)
        self._catch_up()

    def answer(self, text: str) -> None:
        _selected_level()
        ask("answer_again", text)
        self._catch_up()

    def _catch_up(self) -> None:
        """The timeline has moved, and GDB must learn where."""
        self._resume(is_backward=True)
        for each in gdb.breakpoints():
            if each.expression and each.enabled:  # this makes a watch read its value afresh
                each.enabled = False
                each.enabled = True

    def _resume(self, *, is_backward: bool) -> None:
        """GDB's own report of the stop matters only if a breakpoint or a signal came first."""
        self._is_moving, self._was_diverted = True, False
        direction = "reverse" if is_backward else "forward"
        try:
            report = _output_of(f"with exec-direction {direction} -- continue")
        finally:
            self._is_moving = False
        if self._was_diverted:
            os.write(_STDOUT, report)
        self.show()


def _output_of(command: str) -> bytes:
    """`gdb.execute` cannot catch the report of a stop, so the descriptor itself is diverted."""
    with tempfile.TemporaryFile() as file:
        gdb.flush()
        terminal = os.dup(_STDOUT)
        os.dup2(file.fileno(), _STDOUT)
        try:
            gdb.execute(command)
        finally:
            gdb.flush()
            os.dup2(terminal, _STDOUT)
            os.close(terminal)
        file.seek(0)
        return file.read()


def _selected_level() -> int:
    if not gdb.selected_inferior().pid:
        raise gdb.GdbError("The program is not running. Type `run` to start it again.")
    return gdb.selected_frame().level()


def _print(expression: str) -> None:
    """This replaces GDB's own `print`, so `call`, which does the same, stands in for that."""
    level = gdb.selected_frame().level() if gdb.selected_inferior().pid else 0
    gdb.execute(f"call {ask('translate', expression, level)}")


def rebuild() -> None:
    """Before the program is started again."""
    if files := ask("rebuild"):
        if gdb.selected_inferior().pid:
            gdb.execute("kill", to_string=True)
        with_path("file", files["program"])
        load_types(files["types"])
        print("The source has changed, so it has been built again. It gets the same answers.")


def begin(path: str) -> None:
    facts = prepare(path)
    gdb.execute("set osabi none")  # or GDB would step some CPUs by planting breakpoints
    gdb.execute("handle all nopass", to_string=True)
    _CHANNEL.connect(facts["socket"])
    quietly(f"target extended-remote {facts['socket']}")
    register_unwinder(None, CallUnwinder("asmlab"))
    session = ReplayClient()
    for name, description in _MOVES.items():
        GdbCommand(name, description, functools.partial(session.move, name))
    GdbCommand("origin", "Go back to the last write of a variable or a register.", session.origin)
    GdbCommand(
        "answer", "Give another answer in place of the last, or be asked again.", session.answer
    )
    GdbCommand(
        "print", "Show a variable, a register or an expression; `help call` has more.", _print
    )
    for each in ("run", "starti"):
        gdb.execute(f"define hook-{each}\npython import {__name__}; {__name__}.rebuild()\nend")
    GdbCommand("frames", "Show each call's part of the stack.", lambda it: print(ask("frames", it)))
    GdbCommand("calls", "Show the tree of calls.", lambda _: print(ask("calls")))
    GdbCommand("heap", "Show the blocks of the heap.", lambda it: print(ask("heap", it)))
    GdbCommand("console", "Show what has been printed so far.", lambda _: print(ask("console")))
    GdbCommand("start", "Go back to the first line.", lambda _: gdb.execute("starti"))
    session.show()
    offer_help(_HELP)
    greet()
