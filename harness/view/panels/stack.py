"""The stack as the page shows it: a frame for each call."""

from harness.debug.session import DebugSession
from harness.present.declarations import FLOAT, INTEGER
from harness.present.frames import Frames, FrameSlot, StackFrame
from harness.present.names import Names
from harness.view.panels.cells import Cells
from harness.view.values import ADDRESS, TYPE_NAMES, Type
from harness.view.wire import Json, Locate

MAX_FRAMES = 50


class Stack:
    def __init__(self, session: DebugSession, names: Names, locate: Locate) -> None:
        self._image, self._names, self._locate = session.timeline.image, names, locate
        self._frames = Frames(session.timeline)

    def kind_at(self, address: int) -> str:
        slots = (slot for frame in self._frames.now(MAX_FRAMES) for slot in frame.slots)
        return next((self._kind(it) for it in slots if it.address == address), INTEGER)

    def message(self, cells: Cells) -> Json:
        frames = self._frames.now(MAX_FRAMES + 1)
        return {
            "frames": [self._frame(each, cells) for each in frames[:MAX_FRAMES]],
            "hasOlderFrames": len(frames) > MAX_FRAMES,
        }

    def _frame(self, frame: StackFrame, cells: Cells) -> Json:
        back = frame.return_address
        return {
            "function": frame.function,
            "place": self._locate(frame.place),
            "returnsTo": None if back is None else self._locate(self._image.place(back)),
            "slots": [self._slot(each, cells) for each in frame.slots],
        }

    def _slot(self, slot: FrameSlot, cells: Cells) -> Json:
        kind = self._kind(slot)
        saved = f"saved {self._names.register(slot.saved).name}" if slot.saved else ""
        return {
            **cells.cell(slot.address, slot.content, kind),
            "offset": self._names.address(slot.address, cells.around),
            "role": "return address" if kind == ADDRESS else saved,
        }

    def _kind(self, slot: FrameSlot) -> str:
        if slot.saved == self._image.target.convention.link:
            return ADDRESS
        return FLOAT if slot.is_float and Type(FLOAT, len(slot.content)) in TYPE_NAMES else INTEGER
