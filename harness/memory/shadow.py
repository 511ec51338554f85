"""Shadow registers, shadow memory and the shadow call stack."""

from collections import deque
from collections.abc import Callable

from harness.host.process import MIB
from harness.memory.values import Allocation, Execution, ShadowFrame, Taint, Unwritten, Value

CELL = 4  # bytes that share one shadow value
STACK_SIZE = 8 * MIB
MAX_CELLS = 1 << 20  # beyond these, all memory counts as written
_MAX_FRAMES = 10_000  # outer ones are never seen to return
_WHOLE = (1 << CELL) - 1

Action = Callable[[int], None]  # an instruction's change to the shadow state; it gets the time


class Shadow:
    """A cell is absent until it is written, and a mask of the written bytes until all are.

    That matters only in a block that was not cleared, and in the stack below `stack_top`.
    """

    def __init__(self) -> None:
        self.registers: dict[object, Value] = {}
        self.cells: dict[int, Value | int] = {}
        self.frames = deque([ShadowFrame(0, 0, 0, 0)], _MAX_FRAMES)
        self.sp = self.stack_top = 0
        self.knows_unwritten = True

    # The stack

    def enter(self, address: int, sp: int) -> None:
        """Start a frame for control that comes from code which we did not follow."""
        self.registers.clear()
        self.frames.clear()
        self.frames.append(ShadowFrame(sp, sp, address, 0))
        self.sp = self.stack_top = sp

    def move_stack(self, sp: int) -> None:
        self.sp, frame = sp, self.frames[-1]
        if frame.end - STACK_SIZE < sp < frame.start:
            frame.start = sp

    def call(self, site: int) -> ShadowFrame:
        frame = ShadowFrame(self.sp, self.sp, site, self.frames[-1].depth + 1)
        self.frames.append(frame)
        return frame

    def return_from(self, frame: ShadowFrame, event: Execution) -> None:
        """What a function leaves above the stack pointer now belongs to its caller."""
        frames = self.frames
        while frame.returned is None and len(frames) > 1 and frames[-1].depth >= frame.depth:
            ended = frames.pop()
            ended.returned, ended.is_live, ended.end = event, False, min(ended.end, self.sp)
            self.forget(ended.start, ended.end)

    def return_slot(self, address: int, size: int) -> int | None:
        """Where some bytes meet the return address of a call that is still waiting."""
        cell = address // CELL
        while cell * CELL < address + size:
            held = self.cells.get(cell)
            if (
                type(held) is ShadowFrame
                and not held.returned
                and self.sp <= cell * CELL < held.end
            ):
                return cell * CELL
            cell += 1
        return None

    # Memory

    def store(self, address: int, size: int, value: Value = None) -> None:
        cells, first = self.cells, address // CELL
        if not (address | size) % CELL:
            cells[first] = value
            rest = value if value is not None and isinstance(value, Taint) else None
            while (size := size - CELL) > 0:
                first += 1
                cells[first] = rest
            return
        if size == 1 and cells.get(first, 0) is None:
            return
        for cell in range(first, (address + size - 1) // CELL + 1):
            old = cells.get(cell, 0)
            mask = old | _mask(cell, address, size) if isinstance(old, int) else _WHOLE
            cells[cell] = None if mask == _WHOLE else mask

    def load(
        self, address: int, size: int, block: Allocation | None, site: int, time: int
    ) -> Value:
        """A value counts as unwritten only if all of its bytes are."""
        first = self.cells.get(address // CELL, 0)
        if first is None:
            return None
        if isinstance(first, int):
            is_fresh = not block.is_cleared if block else self.is_in_stack(address)
            if not (is_fresh and self.knows_unwritten):
                return None
        elif not isinstance(first, Taint):
            return first if size >= CELL and not address % CELL else None
        for cell in range(address // CELL, (address + size - 1) // CELL + 1):
            held = self.cells.get(cell, 0)
            if held & _mask(cell, address, size) if isinstance(held, int) else held is not first:
                return None
        return Unwritten(site, time, block) if isinstance(first, int) else first

    def is_in_stack(self, address: int) -> bool:
        return self.sp <= address < self.stack_top < self.sp + STACK_SIZE

    def forget(self, start: int, end: int) -> None:
        """Make some memory unwritten."""
        cells, span = self.cells, range(-(-start // CELL), -(-end // CELL))
        for cell in span if len(span) <= len(cells) else [it for it in cells if it in span]:
            if cell in cells:
                del cells[cell]

    def move(self, source: int, destination: int, size: int) -> None:
        """Copy the shadow of one aligned block to another."""
        shift = (destination - source) // CELL
        for cell in range(source // CELL, -(-(source + size) // CELL)):
            if cell in self.cells:
                self.cells[cell + shift] = self.cells[cell]

    def limit_size(self) -> None:
        if len(self.cells) > MAX_CELLS:
            self.cells.clear()
            self.knows_unwritten = False


def _mask(cell: int, address: int, size: int) -> int:
    """The bytes of a cell that an access covers."""
    low, high = max(address - cell * CELL, 0), min(address + size - cell * CELL, CELL)
    return (1 << high) - (1 << low)
