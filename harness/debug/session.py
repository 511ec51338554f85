"""Moving a timeline towards what the user asked for, with the program's input and output."""

import math
import os
import select
import sys
import time
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from harness.debug.gdb.protocol import Connection
from harness.diagnostics import Place
from harness.replay.kernel.state import INPUT
from harness.replay.timeline import Call, Stop, Timeline, Triggers

_SLICE = 0.2  # seconds that a long move runs between showings of its output


class Terminal(Protocol):
    """Where the program's output, and the explanation of its end, are shown."""

    def write(self, stream: int, text: bytes) -> None: ...

    def explain_end(self, timeline: Timeline) -> None: ...


@dataclass
class Goal:
    """To get out of the call `inside`, if there is one, and then to pass some `lines`.

    GDB may stop and resume on the way, as it does at a breakpoint whose condition is false.
    """

    lines: int = 0
    place: Place | None = None
    passes_over_calls: bool = False
    inside: Call | None = None


class DebugSession:
    def __init__(
        self, timeline: Timeline, gdb: Connection, terminal: Terminal, *, reads_stdin: bool
    ) -> None:
        self._timeline, self._image, self._gdb = timeline, timeline.image, gdb
        self._terminal, self._reads_stdin = terminal, reads_stdin
        self._shown = 0  # how much of the console
        self._deadline = math.inf
        self.goal: Goal | None = None
        self.last_stop = Stop.ARRIVED
        rows = self._image.rows
        self._line_starts = {row.start for row in rows[:1]} | {
            row.start
            for before, row in pairwise(rows)
            if (before.end, before.origin[0]) != (row.start, row.origin[0])
        }
        timeline.interrupted = lambda: time.monotonic() > self._deadline or gdb.is_interrupted()

    @property
    def has_arrived(self) -> bool:
        return self.goal is not None and not (self.goal.lines or self.goal.inside)

    def advance(self, triggers: Triggers, *, backward: bool, one_step: bool) -> Stop:
        """Go on until the goal, a trigger or an end; or for one step of the way."""
        timeline, goal, seconds = self._timeline, self.goal, _SLICE
        while True:
            before = timeline.now
            self._deadline = time.monotonic() + seconds
            stop = self._move(triggers, backward=backward, one_step=one_step)
            self._deadline = math.inf
            self._show_output()
            has_moved = timeline.now != before
            if goal and has_moved:
                self._note_progress(goal, backward=backward)
            if stop is Stop.WAITING and not self._take_input():
                return Stop.INTERRUPTED
            if stop not in (Stop.ARRIVED, Stop.WAITING, Stop.INTERRUPTED):
                return stop
            if self.has_arrived or (one_step and has_moved):
                return Stop.ARRIVED
            if has_moved and timeline.pc in triggers.breakpoints:
                return Stop.BREAKPOINT
            if self._gdb.is_interrupted():
                return Stop.INTERRUPTED
            if stop is Stop.INTERRUPTED and not has_moved:  # one library call outlasts a slice
                seconds *= 2

    def _move(self, triggers: Triggers, *, backward: bool, one_step: bool) -> Stop:
        timeline, goal = self._timeline, self.goal
        if goal and goal.passes_over_calls and not goal.inside:
            goal.inside = timeline.call_ahead(backward=backward)
        if one_step or (goal and not goal.inside):
            return timeline.step(backward=backward, triggers=triggers)
        if goal and goal.inside:
            stop = timeline.run(backward=backward, triggers=triggers, leaving=goal.inside)
            if stop is Stop.ARRIVED:
                goal.inside = None
            return stop
        return timeline.run(backward=backward, triggers=triggers)

    def _note_progress(self, goal: Goal, *, backward: bool) -> None:
        pc = self._timeline.pc
        if goal.inside and self._has_left(goal.inside, backward=backward):
            goal.inside = None
        place = self._image.place(pc)
        is_new_line = pc in self._line_starts or (place != goal.place and not backward)
        if goal.lines and is_new_line and not goal.inside:
            goal.lines, goal.place = goal.lines - 1, place

    def _has_left(self, call: Call, *, backward: bool) -> bool:
        timeline, target = self._timeline, self._timeline.target
        if timeline.pc != (call.site if backward else call.site + target.call_size):
            return False
        stack = timeline.register(target.convention.stack_pointer)
        return call.stack_pointer is None or stack >= call.stack_pointer

    # The program's input and output

    def forget_future(self) -> None:
        """After an edit, what the program prints is new."""
        self._shown = sum(len(each.text) for each in self._timeline.console.pieces())

    def _show_output(self) -> None:
        """Only what the program has printed for the first time."""
        for stream, offset, text in self._timeline.console.pieces(self._shown):
            if stream != INPUT:
                self._terminal.write(stream, text)
            self._shown = offset + len(text)

    def _take_input(self) -> bool:
        """One line, a byte at a time, since GDB's commands may follow. False if interrupted."""
        line = b""
        while self._reads_stdin and not line.endswith(b"\n"):
            if self._gdb.is_interrupted():
                return False
            if sys.stdin in select.select([sys.stdin, self._gdb], [], [])[0]:
                if not (byte := os.read(sys.stdin.fileno(), 1)):
                    break
                line += byte
        self._timeline.console.feed(line)
        return True
