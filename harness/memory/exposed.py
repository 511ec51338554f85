"""Values that a function keeps below the stack pointer, where a callee's frame may come."""

from dataclasses import dataclass

from harness.memory.detector import LostLocal, MisuseDetector
from harness.memory.shadow import CELL, Shadow
from harness.memory.values import Execution, ShadowFrame

REACH = 1 << 16  # bytes below the stack pointer that count as the stack


@dataclass(slots=True)
class _Exposure:
    """`outer` is what a caller had in the same cell."""

    owner: ShadowFrame
    span: range
    stored: Execution
    outer: "_Exposure | None"
    overwritten: Execution | None = None

    def meets(self, span: range) -> bool:
        return span.start < self.span.stop and self.span.start < span.stop


class ExposedLocals:
    """It is a mistake to load one after a callee has put something of its own there.

    What a callee reads first is an argument, and what it writes through a pointer is a result.
    """

    def __init__(self, shadow: Shadow, detector: MisuseDetector) -> None:
        self._shadow, self._detector = shadow, detector
        self.cells: dict[int, _Exposure] = {}

    def store(
        self, span: range, frame: ShadowFrame | None, event: Execution, *, is_below: bool
    ) -> None:
        """The address came from `frame`."""
        top = self._shadow.frames[-1]
        is_own = frame is top and span.start < top.end
        for cell in _cells(span):
            outer = self._live(cell)
            if outer and outer.owner is top:
                outer = outer.outer
            elif outer and not is_own:
                outer = None
            elif outer:
                outer.outer = None  # two deep is enough, and bounds the memory
                if outer.meets(span):
                    outer.overwritten = outer.overwritten or event
            if kept := _Exposure(top, span, event, outer) if is_own and is_below else outer:
                self.cells[cell] = kept
            else:
                self.cells.pop(cell, None)

    def overwrite(self, span: range, call: Execution) -> None:
        """A library function has used this part of the stack."""
        for cell in _cells(span):
            if (exposure := self._live(cell)) and exposure.meets(span):
                exposure.overwritten = exposure.overwritten or call

    def load(self, span: range, event: Execution) -> None:
        for cell in _cells(span):
            if not (exposure := self._live(cell)) or not exposure.meets(span):
                continue
            is_owner = exposure.owner is self._shadow.frames[-1]
            if is_owner and exposure.overwritten:
                self._detector.lose(LostLocal(event, exposure.stored, exposure.overwritten))
            elif not is_owner and not exposure.overwritten:
                del self.cells[cell]

    def _live(self, cell: int) -> _Exposure | None:
        exposure = self.cells.pop(cell, None)
        while exposure and not exposure.owner.is_live:
            exposure = exposure.outer
        if exposure:
            self.cells[cell] = exposure
        return exposure


def _cells(span: range) -> range:
    return range(span.start // CELL, (span.stop - 1) // CELL + 1)
