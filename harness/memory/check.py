"""The memory check of one run, which goes through its instructions a segment at a time."""

import bisect
import functools
from collections.abc import Callable

from harness.check.findings import is_waived
from harness.memory.actions import Action, Actions
from harness.memory.calls import CallChecker
from harness.memory.detector import NEVER_WRITTEN, MisuseDetector
from harness.memory.labels import LabelOrigins
from harness.memory.messages import Misuse, MisuseMessages
from harness.memory.shadow import Shadow
from harness.memory.values import Execution, Pointer
from harness.present.names import Names
from harness.replay.history.history import SEGMENT, Scan
from harness.replay.timeline import Timeline
from harness.systems.machine import read_word

__all__ = ["MemoryCheck", "Misuse"]


def never() -> bool:
    return False


class MemoryCheck:
    """`time` is how far it has got. It leaves the timeline at the moment where it was."""

    def __init__(self, timeline: Timeline, *, honour_waivers: bool = True) -> None:
        self.time = 0
        self._timeline, self._code, self._honours_waivers = timeline, timeline.code, honour_waivers
        names = Names(timeline.image)
        self._shadow, self._labels = Shadow(), LabelOrigins(self._code, names.variables)
        self._detector = MisuseDetector(self._shadow, functools.cache(self._is_waived))
        self._actions = Actions(timeline, self._shadow, self._labels, self._detector)
        self._calls = CallChecker(timeline, self._shadow, self._detector)
        self._messages = MisuseMessages(timeline, names, self._calls.blocks)
        self._compiled: dict[int, list[Action] | None] = {}  # None for what is not the user's
        self._is_outside = True
        self._previous: int | None = None  # the address that ran just before `time`

    def advance(self, stop: Callable[[], bool] = never) -> list[Misuse]:
        """Go on to where the run now ends, and give the new misuses in the order of the run."""
        self.follow(stop)
        return self.misuses()

    def follow(self, stop: Callable[[], bool]) -> bool:
        """Whether it has got to where the run now ends."""
        timeline = self._timeline
        while not stop():
            scan = timeline.scan(self.time // SEGMENT)
            end = scan.start + len(scan.addresses)
            is_last = timeline.position.is_last_segment(self.time // SEGMENT)
            if is_last and scan.addresses and scan.addresses[-1] not in self._code.instructions:
                end -= 1  # it waits or has stopped there, and may yet go on
            if end > self.time:
                self._follow(scan, end)
            if is_last:
                if timeline.position.is_whole:
                    self._calls.come_back(None, self.time)
                return True
        return False

    def misuses(self) -> list[Misuse]:
        """Each is given once, and is judged by what has been followed so far."""
        mistakes, self._detector.new = self._detector.new, []
        return sorted(filter(None, map(self._messages.of, mistakes)), key=lambda it: it.moment)

    def _follow(self, scan: Scan, end: int) -> None:
        start, accesses, compiled = scan.start, scan.accesses or [], self._compiled
        self._actions.addresses.clear()
        self._actions.addresses.update({start + each[0]: each[1] for each in reversed(accesses)})
        addresses = scan.addresses[self.time - start : end - start]
        for address in set(addresses) - compiled.keys():
            compiled[address] = self._compile(address)

        def note_accesses(since: int, until: int) -> None:
            first, last = (bisect.bisect_left(accesses, (it - start,)) for it in (since, until))
            self._calls.note(accesses[first:last])

        failed = {start + offset for offset in scan.faults}
        left, previous = self.time if self._is_outside else None, self._previous
        for time, address in enumerate(addresses, self.time):
            actions = compiled[address]
            if actions is not None:
                if left is not None:
                    note_accesses(left, time)
                    self._arrive(address, time, previous)
                    left = None
                for action in () if time in failed else actions:
                    action(time)
            elif left is None:
                left = time
                self._leave(previous, time)
            previous = address
        if left is not None:
            note_accesses(left, end + 1 if end == start + SEGMENT else end)
        self.time, self._is_outside, self._previous = end, left is not None, previous
        self._shadow.limit_size()

    def _compile(self, address: int) -> list[Action] | None:
        if address in self._code.instructions:
            return self._actions.of(address)
        return [] if address in self._code.delay_slots else None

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
        if self._code.is_library(previous):
            return
        shadow.cells.clear()  # a test may have written anywhere
        for block in self._calls.blocks.values():
            block.is_cleared = True
        for at, pointer in self._declared_pointers:
            if read_word(machine, at) == pointer.region.start:
                shadow.store(at, self._code.target.word, pointer)

    @functools.cached_property
    def _declared_pointers(self) -> list[tuple[int, Pointer]]:
        return [(at, Pointer(label, "", at, 0)) for at, label in self._labels.in_data()]

    def _is_waived(self, code: str, site: int) -> bool:
        """A compiler may branch on an unwritten value where it has proved that harmless."""
        if code == NEVER_WRITTEN and self._code.is_compiled(site):
            return True
        origin = self._code.image.origin(site) if self._honours_waivers else ()
        return any(is_waived(code, place, self._code) for place in origin)
