"""The blocks of the heap that the user's code holds.

The hooks may fire twice at one place, so each event must be harmless to repeat.
"""

import bisect
import functools
from collections.abc import Callable
from typing import NamedTuple

from harness.analysis.code import Code
from harness.arch.instruction import Flow
from harness.replay.kernel.state import KernelState
from harness.systems.libc import ALLOCATORS
from harness.systems.machine import StoppedMachine
from harness.systems.system import Block

MAX_EVENTS = 500_000  # later ones are not followed

Hook = Callable[[StoppedMachine, KernelState], None]


class HeapBlock(NamedTuple):
    """Blocks are numbered from 1 as they are allocated. `site` and `freed_at` are calls."""

    address: int
    size: int
    site: int
    number: int
    is_freed: bool = False
    freed_at: int | None = None

    @property
    def name(self) -> str:
        return f"heap#{self.number}"

    @property
    def extent(self) -> range:
        return range(self.address, self.address + self.size)


class _Freed(NamedTuple):
    address: int
    site: int | None


class _Ledger:
    """The blocks after some events. A freed one stays until its memory is given out again."""

    def __init__(self) -> None:
        self.blocks: list[HeapBlock] = []
        self.events = self._allocated = 0

    def enter(self, event: Block | _Freed) -> None:
        blocks, self.events = self.blocks, self.events + 1
        first = bisect.bisect_left(blocks, event.address, key=lambda it: it.address)
        if isinstance(event, Block):
            self._allocated += 1
            end = event.address + max(event.size, 1)
            last = bisect.bisect_left(blocks, end, key=lambda it: it.address)
            first -= first > 0 and event.address in blocks[first - 1].extent
            blocks[first:last] = [HeapBlock(*event, self._allocated)]
        elif first < len(blocks) and blocks[first].address == event.address:
            if not blocks[first].is_freed:
                blocks[first] = blocks[first]._replace(is_freed=True, freed_at=event.site)


class Heap:
    """`hooks` must be run whenever the program comes to their addresses."""

    def __init__(self, code: Code) -> None:
        self._image, self._convention = code.image, code.target.convention
        self._events: list[Block | _Freed] = []
        self._code, self._ledger = code, _Ledger()
        self.hooks: dict[int, Hook] = {}
        if "sbrk" in self._image.runtime:
            self.hooks[self._image.runtime["sbrk"]] = self._on_sbrk
        labels = self._image.labels
        allocators = {labels[it]: it for it in ALLOCATORS if code.is_library(labels.get(it))}
        for site, instruction in code.instructions.items():
            if isinstance(target := instruction.target, int) and target in allocators:
                self.hooks[target] = functools.partial(self._on_entry, allocators[target])
                if instruction.flow is Flow.CALL and allocators[target] != "free":
                    self.hooks[site + instruction.size] = functools.partial(self._on_return, site)

    def blocks(self, state: KernelState) -> list[HeapBlock]:
        """In the order of their addresses."""
        if self._ledger.events > state.heap_events:
            self._ledger = _Ledger()
        for event in self._events[self._ledger.events : state.heap_events]:
            self._ledger.enter(event)
        return list(self._ledger.blocks)

    def truncate(self, state: KernelState) -> None:
        del self._events[state.heap_events :]
        if self._ledger.events > state.heap_events:
            self._ledger = _Ledger()

    def _on_sbrk(self, machine: StoppedMachine, state: KernelState) -> None:
        block = self._image.executable.system.granted_block(machine, self._image)
        if block and machine.read(block.address + block.size - 1, 1):
            self._note(state, block)

    def _on_entry(self, name: str, machine: StoppedMachine, state: KernelState) -> None:
        size, freed = ALLOCATORS[name](*map(machine.register, self._convention.arguments[:2]))
        if size is None and freed:
            self._note(state, _Freed(freed, self._caller(machine)))
        elif size is not None and self._way_back(machine) in self.hooks:
            state.allocating = (size, freed)

    def _way_back(self, machine: StoppedMachine) -> int:
        return self._code.target.code_address(machine.register(self._convention.link))

    def _caller(self, machine: StoppedMachine) -> int | None:
        """The call that has just been made. After a jump, the link register tells of another."""
        site = self._code.call_before(self._way_back(machine))
        is_direct = site is not None and self._code.is_library(self._code.instructions[site].target)
        return site if is_direct else None

    def _on_return(self, site: int, machine: StoppedMachine, state: KernelState) -> None:
        if state.allocating is None:
            return
        (size, replaced), state.allocating = state.allocating, None
        address = machine.register(self._convention.results[0])
        if replaced and (address or not size):
            self._note(state, _Freed(replaced, site))
        if address:
            self._note(state, Block(address, size, site))

    def _note(self, state: KernelState, event: Block | _Freed) -> None:
        count = state.heap_events
        if count < MAX_EVENTS and self._events[max(count - 1, 0) : count] != [event]:
            self._events[count : count + 1] = [event]
            state.heap_events += 1
