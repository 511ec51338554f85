"""The page's panel of the stack: a frame for each call, a page of them at a time."""

from harness.diagnostics import refuse
from harness.present.names import AddressContext
from harness.present.stack import ShownFrame, ShownSlot, ShownStack
from harness.replay.timeline import Timeline
from harness.view.panels.areas import Areas
from harness.view.panels.cells import Cells
from harness.view.wire import Json, Locate

MAX_FRAMES = 50


class Stack:
    """Levels count from 0 at the newest call, to which the page turns back after any move."""

    def __init__(self, timeline: Timeline, stack: ShownStack, areas: Areas, locate: Locate) -> None:
        self._timeline, self._stack, self._areas, self._locate = timeline, stack, areas, locate
        self._first, self._turned = 0, timeline.now

    def turn(self, level: int) -> None:
        """A level beyond the oldest stands for the last page."""
        if level > 0 and level >= (depth := len(self._stack.frames.names())):
            level = depth - MAX_FRAMES
        self._first, self._turned = max(level, 0), self._timeline.now

    def find(self, query: str) -> None:
        """Turn to the next call of a function, or after the last to the first."""
        names = enumerate(self._stack.frames.names())
        levels = [level for level, name in names if query.casefold() in name.casefold()]
        if not levels:
            raise refuse("usage", f"No call of `{query}` is under way.")
        self.turn(next((each for each in levels if each > self._first), levels[0]))

    def reveal(self, address: int) -> None:
        level = self._stack.frames.level_of(address)
        if level is not None and not 0 <= level - self._first < MAX_FRAMES:
            self.turn(level)

    def message(self, cells: Cells, around: AddressContext) -> Json:
        if self._turned != self._timeline.now:
            self._first = 0
        frames = self._stack.now(MAX_FRAMES + 1, self._first)
        return {
            "frames": [self._frame(each, cells, around) for each in frames[:MAX_FRAMES]],
            "firstFrame": self._first,
            "hasOlderFrames": len(frames) > MAX_FRAMES,
        }

    def _frame(self, frame: ShownFrame, cells: Cells, around: AddressContext) -> Json:
        return {
            "function": frame.function,
            "place": self._locate(frame.place),
            "returnsTo": self._locate(frame.returns_to),
            "slots": [self._slot(frame, each, cells, around) for each in frame.slots],
            "damage": [
                {"message": it.message, "place": self._locate(it.place), "moment": it.moment}
                for it in frame.damage
            ],
        }

    def _slot(
        self, frame: ShownFrame, slot: ShownSlot, cells: Cells, around: AddressContext
    ) -> Json:
        id = f"{frame.function} {slot.area.extent.start}"
        return {
            **self._areas.member(id, slot.area, cells, around),
            "name": slot.role or slot.offset,
            "offset": slot.offset,
            "role": slot.role,
            "isDamaged": slot.is_damaged,
        }
