"""Counts of steps. A hook on each block is several times quicker than a scan."""

import bisect
import functools
from collections import Counter

from harness.replay.cpu.cpu import Cpu
from harness.replay.history.history import SEGMENT, History
from harness.replay.history.steps import InterruptedSearchError, Steps

_NEAR = 4 * SEGMENT  # up to here, scanning is quicker than counting
_MARK_EVERY, _MAX_MARKS = 64 * SEGMENT, 1024


class Counts:
    """`time` is how far the counting has got; it goes on from there."""

    def __init__(self, history: History, steps: Steps) -> None:
        self._history, self._steps = history, steps
        self.time = 0
        self._blocks = Counter[tuple[int, int]]()
        self._marks = {0: self._blocks.copy()}  # so that going back need not count from the start
        self._totals = [0]  # of the steps before each segment, as far as counting has ever got
        self._steps_in = functools.cache(self._steps_in_block)
        self._seen: list[tuple[int, int]] = []
        history.on_forget.append(self._forget_after)

    def by_address(self, until: int | None = None) -> Counter[int]:
        """How often each step runs before a time, or as far as the run or the counting can go."""
        if until is not None:
            mark = max(at for at in self._marks if at <= until)
            if not mark <= self.time <= until:
                self.time, self._blocks = mark, self._marks[mark].copy()
        rest: list[int] = []
        try:
            for segment in self._steps.segments(self.time):
                if until is not None and until < self.time + SEGMENT:
                    rest = self._history.scan(segment).addresses[: until - self.time]
                    break
                if (blocks := self._blocks_of(segment)) is None:
                    addresses = self._history.scan(segment).addresses
                    if not self._history.has(segment + 1):  # it may yet go on, after some input
                        rest = addresses
                        break
                    blocks = Counter((address, self._steps.alignment) for address in addresses)
                self._blocks += blocks
                if segment + 1 == len(self._totals):
                    steps = sum(self._steps_in(*block) * times for block, times in blocks.items())
                    self._totals.append(self._totals[-1] + steps)
                self.time += SEGMENT
                if self.time % _MARK_EVERY == 0 and len(self._marks) < _MAX_MARKS:
                    self._marks[self.time] = self._blocks.copy()
        except InterruptedSearchError:
            pass
        counts = Counter(rest)
        for (start, size), times in self._blocks.items():
            for address in range(start, start + size, self._steps.alignment):
                counts[address] += times
        return Counter({at: times for at, times in counts.items() if at in self._steps.spans})

    def number(self, time: int) -> int | None:
        """How many steps start before a time, if counting has ever got that far."""
        segment = max(time - 1, 0) // SEGMENT
        if segment >= len(self._totals):
            return None
        return self._totals[segment] + self._steps.between(segment * SEGMENT, time)

    def moment(self, number: int) -> int | None:
        """The reverse of `number`."""
        segment = bisect.bisect(self._totals, number) - 1
        moments, index = self._steps.moments(segment), number - self._totals[segment]
        return moments[index] if index < len(moments) else None

    def between(self, start: int, end: int) -> int:
        """How many steps are taken from one moment to a later one."""
        if end - start <= _NEAR:
            return self._steps.between(start, end)
        before = self.by_address(start).total()
        return self.by_address(end).total() - before

    @functools.cached_property
    def _cpu(self) -> Cpu:
        cpu, append = self._history.machine.new_cpu(), self._seen.append
        cpu.on_block(lambda _, address, size: append((address, size)))
        return cpu

    def _steps_in_block(self, start: int, size: int) -> int:
        return sum(
            at in self._steps.spans for at in range(start, start + size, self._steps.alignment)
        )

    def _blocks_of(self, segment: int) -> Counter[tuple[int, int]] | None:
        """None if only a scan can tell."""
        self._seen.clear()
        history, target = self._history, self._history.machine.target
        if history.machine.predicates.has_blocks:  # their hooks leave a block before its end
            return None
        if history.is_cut(segment) or history.play(segment, self._cpu):
            return None
        blocks = Counter(self._seen)
        # The segment ends somewhere inside its last block.
        address, size = self._seen[-1]
        if target.instruction_alignment == target.longest_instruction:
            entered = sum(size * times for (_, size), times in blocks.items())
            excess = entered - SEGMENT * target.longest_instruction
        else:  # with no delay slots, the CPU stops in the block that it last entered
            excess = address + size - self._cpu.register("pc")
        blocks[address, size] -= 1
        blocks[address, size - excess] += 1
        return blocks

    def _forget_after(self, time: int) -> None:
        del self._totals[time // SEGMENT + 1 :]
        self._marks = {at: blocks for at, blocks in self._marks.items() if at <= time}
        if time < self.time:
            self.time, self._blocks = 0, Counter()
