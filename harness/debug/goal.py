"""The goal of a debugger's move, and the progress towards it."""

import functools
from enum import Enum
from itertools import pairwise

from harness.replay.timeline import Call, Stop, Timeline, Triggers
from harness.toolchain.elf.image import Image


class Move(Enum):
    STEP = "step"
    OVER = "over"  # a step, with the whole of any call that it makes
    OUT = "out"
    CONTINUE = "run"


class Unit(Enum):
    """A line has several steps where it uses a macro."""

    STEP = "step"
    LINE = "line"


class Goal:
    """To take `times` steps or lines, or to leave that many calls.

    A move out of more calls than are waiting goes on as CONTINUE does, which never arrives.
    """

    def __init__(
        self, timeline: Timeline, move: Move, unit: Unit, times: int, *, backward: bool
    ) -> None:
        self._timeline, self._unit, self.backward = timeline, unit, backward
        self._left = times if move in (Move.STEP, Move.OVER) else 0
        self._place = timeline.image.place(timeline.pc)
        self._inside: Call | None = None  # the call that must be left before anything counts
        if move is Move.OUT:
            self._inside = next(iter(timeline.calls(limit=times)[times - 1 :]), None)
        self.move = Move.CONTINUE if move is Move.OUT and not self._inside else move

    @property
    def is_reached(self) -> bool:
        return self.move is not Move.CONTINUE and not (self._left or self._inside)

    def approach(self, triggers: Triggers, *, one_step: bool) -> Stop:
        """Make one move of the timeline, and count it."""
        timeline, before, backward = self._timeline, self._timeline.now, self.backward
        if self.move is Move.OVER and not self._inside:
            self._inside = timeline.call_ahead(backward=backward)
        if one_step or not (self._inside or self.move is Move.CONTINUE):
            stop = timeline.step(backward=backward, triggers=triggers)
        else:
            stop = timeline.run(backward=backward, triggers=triggers, leaving=self._inside)
            if stop is Stop.ARRIVED:
                self._inside = None
        if timeline.now != before:
            self._note_progress()
        return stop

    def _note_progress(self) -> None:
        if self._inside and self._has_left(self._inside):
            self._inside = None
        if self._left and not self._inside and (self._unit is Unit.STEP or self._is_new_line()):
            self._left -= 1
            self._place = self._timeline.image.place(self._timeline.pc)

    def _is_new_line(self) -> bool:
        """Going backward, a line is entered at its end, and must be followed to its start."""
        image, pc = self._timeline.image, self._timeline.pc
        return pc in _line_starts(image) or (image.place(pc) != self._place and not self.backward)

    def _has_left(self, call: Call) -> bool:
        """A single step, a breakpoint or the end of a slice can fall just where a call is left."""
        timeline, target = self._timeline, self._timeline.target
        if timeline.pc != (call.site if self.backward else timeline.code.after(call.site)):
            return False
        stack = timeline.register(target.convention.stack_pointer)
        return call.stack_pointer is None or stack >= call.stack_pointer


@functools.lru_cache(maxsize=1)
def _line_starts(image: Image) -> set[int]:
    return {row.start for row in image.rows[:1]} | {
        row.start
        for before, row in pairwise(image.rows)
        if (before.end, before.origin[0]) != (row.start, row.origin[0])
    }
