"""The page's panel of the stack: a frame for each call."""

from harness.present.presenter import Presenter, ShownFrame, ShownSlot
from harness.source_map import INTEGER
from harness.view.panels.cells import Cells
from harness.view.wire import Json, Locate

MAX_FRAMES = 50


class Stack:
    def __init__(self, presenter: Presenter, locate: Locate) -> None:
        self._presenter, self._locate = presenter, locate

    def kind_of(self, cell: range) -> str:
        values = (it.value for frame in self._presenter.stack(MAX_FRAMES) for it in frame.slots)
        return next((it.type.kind for it in values if it.where == cell), INTEGER)

    def message(self, cells: Cells) -> Json:
        frames = self._presenter.stack(MAX_FRAMES + 1)
        return {
            "frames": [self._frame(each, cells) for each in frames[:MAX_FRAMES]],
            "hasOlderFrames": len(frames) > MAX_FRAMES,
        }

    def _frame(self, frame: ShownFrame, cells: Cells) -> Json:
        return {
            "function": frame.function,
            "place": self._locate(frame.place),
            "returnsTo": self._locate(frame.returns_to),
            "slots": [_slot(each, cells) for each in frame.slots],
        }


def _slot(slot: ShownSlot, cells: Cells) -> Json:
    saved = f"saved {slot.saved}" if slot.saved else ""
    role = "return address" if slot.is_return_address else saved
    return {**cells.message(slot.value), "offset": slot.offset, "role": role}
