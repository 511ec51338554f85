"""The detector of bad accesses and uses, which keeps one record of each mistake."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from harness.memory.shadow import Shadow
from harness.memory.values import (
    Allocation,
    Execution,
    FailedCall,
    LabelObject,
    Pointer,
    ShadowFrame,
    Taint,
    Unwritten,
)

OUT_OF_BOUNDS, USE_AFTER_FREE, DOUBLE_FREE = "out-of-bounds", "use-after-free", "double-free"
RETURNED_FRAME, NEVER_WRITTEN, FAILED_CALL = "returned-frame", "never-written", "failed-call"
INVALID_FREE, OVERWRITTEN_LOCAL = "invalid-free", "overwritten-local"
MAX_MISTAKES = 100
_CALLS_KEPT = 200


class MemoryAccess(NamedTuple):
    """An access. `by` names the system call or library function that made it for the program."""

    event: Execution
    pointer: Pointer
    address: int
    size: int
    is_write: bool
    by: str = ""
    is_string: bool = False

    @property
    def end(self) -> int:
        return self.address + self.size


class Use(NamedTuple):
    """`purpose` completes "this ...", up to the value."""

    event: Execution
    value: Unwritten
    purpose: str


class LostLocal(NamedTuple):
    """A load of a value that lay below the stack pointer."""

    event: Execution
    stored: Execution
    overwritten: Execution


@dataclass
class MisuseRecord:
    """A mistake's first occurrence. `reach` grows to cover all that its repeats touch."""

    code: str
    event: Execution
    what: MemoryAccess | Use | LostLocal | FailedCall
    calls: list[int]  # the innermost first, and last the outermost function's own address
    reach: range = range(0)
    return_slot: int | None = None


class MisuseDetector:
    """`is_waived` takes a code and an instruction."""

    def __init__(self, shadow: Shadow, is_waived: Callable[[str, int], bool]) -> None:
        self._shadow, self._is_waived = shadow, is_waived
        self._known: dict[Hashable, MisuseRecord] = {}
        self._count = 0
        self.new: list[MisuseRecord] = []

    def access(self, access: MemoryAccess, *, may_be_argument: bool = False) -> None:
        """A function finds its stack arguments above its frame, by way of the frame pointer."""
        pointer, region = access.pointer, access.pointer.region
        if isinstance(region, ShadowFrame):
            self._access_frame(access, region, may_be_argument=may_be_argument)
        elif isinstance(region, Allocation) and region.freed:
            self.stray(USE_AFTER_FREE, access)
        elif access.address < pointer.region.start or access.end > region.end:
            self.stray(OUT_OF_BOUNDS, access)

    def use(self, value: Taint, event: Execution, purpose: str) -> None:
        if isinstance(value, Unwritten):
            keys = [(NEVER_WRITTEN, value.site), (NEVER_WRITTEN, event.site)]
            if not self._is_waived(NEVER_WRITTEN, value.site):
                self._note(NEVER_WRITTEN, event, Use(event, value, purpose), keys)

    def lose(self, local: LostLocal) -> None:
        keys = [(OVERWRITTEN_LOCAL, each.site) for each in (local.event, local.stored)]
        self._note(OVERWRITTEN_LOCAL, local.event, local, keys)

    def fail(self, failure: FailedCall) -> FailedCall:
        """Failures at one site share a shadow value, so testing one result clears all."""
        event = Execution(failure.site, failure.time)
        key = FAILED_CALL, (failure.cause or failure).site
        mistake = self._note(FAILED_CALL, event, failure, [key])
        return mistake.what if mistake and isinstance(mistake.what, FailedCall) else failure

    def stray(self, code: str, access: MemoryAccess, return_slot: int | None = None) -> None:
        region = access.pointer.region
        name = region if isinstance(region, LabelObject) else None
        keys = [(code, access.event.site, name), (code, access.pointer.site, access.is_write)]
        if name and not access.by and name.start == access.address:  # it is declared too narrow
            keys.append((code, access.address, access.is_write))
        if mistake := self._note(code, access.event, access, keys):
            if mistake.what is access:
                mistake.reach, mistake.return_slot = range(access.address, access.end), return_slot
            elif isinstance(mistake.what, MemoryAccess) and mistake.what.pointer.region is region:
                reach = mistake.reach
                mistake.reach = range(min(reach.start, access.address), max(reach.stop, access.end))

    def _access_frame(
        self, access: MemoryAccess, frame: ShadowFrame, *, may_be_argument: bool
    ) -> None:
        pointer = access.pointer
        if frame.returned:
            if access.address < frame.end:
                self.stray(RETURNED_FRAME, access)
            return
        if access.address < frame.end:
            pointer.was_inside = True
        if access.is_write and (slot := self._shadow.return_slot(access.address, access.size)):
            self.stray(OUT_OF_BOUNDS, access, slot)
        elif access.end > frame.end > frame.start and pointer.was_inside and not may_be_argument:
            self.stray(OUT_OF_BOUNDS, access)

    def _note(
        self,
        code: str,
        event: Execution,
        what: MemoryAccess | Use | LostLocal | FailedCall,
        keys: Sequence[Hashable],
    ) -> MisuseRecord | None:
        """A mistake is a repeat if it shares any key with an earlier one."""
        for key in keys:
            if key in self._known:
                return self._known[key]
        if self._count == MAX_MISTAKES or self._is_waived(code, event.site):
            return None
        frames = islice(reversed(self._shadow.frames), _CALLS_KEPT)
        mistake = MisuseRecord(code, event, what, [it.call for it in frames])
        self._known.update(dict.fromkeys(keys, mistake))
        self._count += 1
        self.new.append(mistake)
        return mistake
