"""The memory check of one run, which goes through its instructions a segment at a time."""

import bisect
import functools
import math
from collections.abc import Callable

from harness.analysis.kinds.state import WRONG_KIND
from harness.check.findings import is_waived
from harness.host.garbage import collector_paused
from harness.memory.calls import CallChecker
from harness.memory.compiler.accesses import AccessActions
from harness.memory.compiler.actions import Actions
from harness.memory.compiler.blocks import CompiledBlocks
from harness.memory.compiler.labels import LabelOrigins
from harness.memory.detector import NEVER_WRITTEN, MisuseDetector
from harness.memory.exposed import ExposedLocals
from harness.memory.heap import ShadowHeap
from harness.memory.kinds import KindFollower
from harness.memory.messages import Misuse, MisuseMessages
from harness.memory.shadow import Shadow
from harness.memory.values import Execution, Pointer
from harness.present.names import Names
from harness.replay.history.history import SEGMENT, Scan
from harness.replay.timeline import Timeline
from harness.systems.machine import read_word

__all__ = ["MemoryCheck", "Misuse"]

WARM_UP = 4 * SEGMENT  # instructions, before blocks are worth compiling


def never() -> bool:
    return False


class MemoryCheck:
    """`time` is how far it has got. It leaves the timeline at the moment where it was."""

    def __init__(self, timeline: Timeline, *, honour_waivers: bool = True) -> None:
        self.time = 0
        self._timeline, self._code, self._honours_waivers = timeline, timeline.code, honour_waivers
        names = Names(timeline.image)
        self._shadow, self._labels = Shadow(), LabelOrigins(self._code, names.variables)
        self._detector = MisuseDetector(self._shadow, functools.cache(self.is_waived))
        shadow, detector = self._shadow, self._detector
        self._heap = ShadowHeap(shadow, timeline.target.word)
        self._exposed = exposed = ExposedLocals(shadow, detector)
        accesses = AccessActions(self._code, shadow, self._labels, detector, self._heap, exposed)
        self._calls = CallChecker(timeline, shadow, detector, self._heap, exposed)
        self._messages = MisuseMessages(timeline, names, self._heap.live)
        self._actions = Actions(timeline, shadow, self._labels, detector, accesses)
        self._actions_at = functools.cache(self._actions.of)
        self._blocks = CompiledBlocks(self._code, self._actions_at, self._actions.names)
        self._kinds = KindFollower(timeline)
        self._own_addresses = {*self._code.instructions, *self._code.in_passing}
        self._is_outside, self._has_started = True, False
        self._previous: int | None = None  # the address that ran just before `time`

    def advance(self, stop: Callable[[], bool] = never) -> list[Misuse]:
        """Go on to where the run now ends, and give the new misuses in the order of the run."""
        self.follow(stop)
        return self.misuses()

    def follow(self, stop: Callable[[], bool]) -> bool:
        """Whether it has got to where the run now ends."""
        while not stop():
            with collector_paused():  # a scan is thousands of tuples
                if self._follow_segment():
                    return True
        return False

    def misuses(self) -> list[Misuse]:
        """Each is given once, and is judged by what has been followed so far."""
        mistakes, self._detector.new = self._detector.new, []
        mismatches, self._kinds.new = self._kinds.new, []
        found = [
            *filter(None, map(self._messages.of, mistakes)),
            *(
                self._messages.of_kind(each, time)
                for each, time in mismatches
                if not self.is_waived(WRONG_KIND, each.site)
            ),
        ]
        return sorted(found, key=lambda it: it.moment)

    def _follow_segment(self) -> bool:
        """Whether it is the last so far."""
        timeline, segment = self._timeline, self.time // SEGMENT
        scan = timeline.scan(segment)
        end, is_last = scan.start + len(scan.addresses), timeline.position.is_last_segment(segment)
        if is_last and scan.addresses and scan.addresses[-1] not in self._code.instructions:
            end -= 1  # it waits or has stopped there, and may yet go on
        self._kinds.follow(scan, self.time, end)
        self._actions.start_segment(scan)
        while self.time < end:
            if self._is_outside:
                self._follow_outside(scan, end)
            else:
                self._follow_inside(scan, end)
        self._shadow.limit_size()
        if is_last and timeline.position.is_whole:
            self._calls.come_back(None, self.time)
        return is_last

    def _follow_inside(self, scan: Scan, end: int) -> None:
        """Run the actions of the user's code, until control leaves it."""
        start, addresses, faults = scan.start, scan.addresses, scan.faults
        offset, stop = self.time - start, end - start
        blocks, uses_blocks = self._blocks, start >= WARM_UP and not faults
        while offset < stop:
            address = addresses[offset]
            if uses_blocks and (block := blocks[address]):
                length, last, run = block
                if offset + length <= stop and addresses[offset + length - 1] == last:
                    run(start + offset)
                    offset += length
                    continue
            if address not in self._own_addresses:
                break
            if offset not in faults:
                for action, _ in self._actions_at(address):
                    action(start + offset)
            offset += 1
        self._move_to(scan, offset)
        if offset < stop:
            self._is_outside = True
            self._leave(self._previous, self.time)

    def _follow_outside(self, scan: Scan, end: int) -> None:
        """Pass over other code, until control comes to the user's."""
        start, addresses, accesses = scan.start, scan.addresses, scan.accesses or []
        offset = first = self.time - start
        stop, own = end - start, self._own_addresses
        while offset < stop and addresses[offset] not in own:
            offset += 1
        until = math.inf if offset == SEGMENT else offset  # with what ran on, uncounted
        low, high = (bisect.bisect_left(accesses, (it,)) for it in (first, until))
        self._calls.note(addresses[first:offset], self.time, accesses[low:high])
        self._move_to(scan, offset)
        if offset < stop:
            self._is_outside = False
            self._arrive(addresses[offset], self.time, self._previous)

    def _move_to(self, scan: Scan, offset: int) -> None:
        if scan.start + offset > self.time:
            self.time, self._previous = scan.start + offset, scan.addresses[offset - 1]

    def _leave(self, previous: int | None, time: int) -> None:
        assert previous is not None
        if previous in self._code.instructions:
            self._calls.leave(Execution(previous, time - 1), time)
        else:
            self._calls.leave(Execution(self._code.delay_slots[previous], time - 2), time)

    def _arrive(self, address: int, time: int, previous: int | None) -> None:
        """Unless a call returns, this is the start, a callback, or a test that calls a function."""
        if self._calls.come_back(address, time):
            return
        machine, shadow = self._timeline.machine_at(time), self._shadow
        shadow.enter(address, machine.register(self._code.target.convention.stack_pointer))
        self._exposed.cells.clear()
        if self._code.is_library(previous) and self._has_started:
            return
        self._has_started = True
        shadow.cells.clear()  # a test may have written anywhere
        for block in self._heap.live.values():
            block.is_cleared = True
        for at, pointer in self._declared_pointers:
            if read_word(machine, at) == pointer.region.start:
                shadow.store(at, self._code.target.word, pointer)

    @functools.cached_property
    def _declared_pointers(self) -> list[tuple[int, Pointer]]:
        return [(at, Pointer(label, "", at, 0)) for at, label in self._labels.in_data()]

    def is_waived(self, code: str, site: int) -> bool:
        """A compiler may branch on an unwritten value where it has proved that harmless."""
        if code == NEVER_WRITTEN and self._code.is_compiled(site):
            return True
        origin = self._code.image.origin(site) if self._honours_waivers else ()
        return any(is_waived(code, place, self._code) for place in origin)
