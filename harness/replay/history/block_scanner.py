"""A quicker scan, for code that has run before: it hooks blocks, and no single instruction.

A memory hook does not tell which instruction it is for. So a full scan first shows how many
accesses each instruction makes, and the addresses are dealt out accordingly. At anything unforeseen
this scanner gives up, and the segment is scanned in full.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from harness.analysis.code import Code
from harness.arch.instruction import Flow
from harness.replay.cpu.halt import Cause, Halt
from harness.replay.history.emulator import Emulator
from harness.replay.history.scanners import ScannedAccess

_LONGEST_PAUSE = 16  # segments


@dataclass(frozen=True, slots=True)
class _BlockPlan:
    """Each access is its instruction's offset in the block, its size, and whether it writes."""

    size: int
    addresses: tuple[int, ...]
    accesses: tuple[tuple[int, int, bool], ...]


class BlockScanner:
    def __init__(self, machine: Emulator, code: Code) -> None:
        self._machine, self._code, self.cpu = machine, code, machine.new_cpu()
        self._shapes: dict[int, list[tuple[int, bool]]] = {}  # of each instruction's accesses
        self._plans: dict[int, _BlockPlan] = {}
        self._addresses: list[int] = []
        self._accessed: list[int] = []
        self._blocks: list[tuple[int, _BlockPlan]] = []  # each with its offset in the segment
        self._transfers: list[ScannedAccess] = []
        self._expected = 0  # how many accesses those blocks make
        self._pause = self._next_pause = 1
        self._add_hooks()

    def begin(self) -> bool:
        """Whether to try a segment. After each failure in a row, it sits out more of them."""
        if self._pause:
            self._pause -= 1
            return False
        self._pause = self._next_pause  # unless `collect` succeeds
        self._next_pause = min(2 * self._next_pause + 1, _LONGEST_PAUSE)
        del self._addresses[:], self._accessed[:], self._blocks[:], self._transfers[:]
        self._expected = 0
        return True

    def collect(self, count: int) -> tuple[list[int], list[ScannedAccess]] | None:
        """The scan of the `count` instructions that have run, if all adds up."""
        addresses, (last, plan) = self._addresses, self._blocks[-1]
        unrun = sum(last + offset >= count for offset, _, _ in plan.accesses)
        if not last <= count + 1 <= len(addresses) + 1:  # a delay slot may run uncounted
            return None
        if len(self._accessed) != self._expected - unrun:
            return None
        accessed = iter(self._accessed + [0] * unrun)
        accesses = [
            (start + offset, next(accessed), size, is_write)
            for start, block in self._blocks
            for offset, size, is_write in block.accesses
        ]
        del accesses[len(self._accessed) :]
        self._take_transfers()
        if self._transfers:
            accesses = sorted(accesses + self._transfers, key=itemgetter(0))
        self._pause = self._next_pause = 0
        return addresses[:count], accesses

    def learn(self, addresses: Sequence[int], accesses: Sequence[ScannedAccess]) -> None:
        """From the full scan of a whole segment without faults."""
        if new := set(addresses) - self._shapes.keys():
            first = {at: offset for offset, at in reversed(list(enumerate(addresses))) if at in new}
            shapes = {offset: self._shapes.setdefault(at, []) for at, offset in first.items()}
            for offset, _, size, is_write in accesses:
                if offset in shapes:
                    shapes[offset].append((size, is_write))

    def _add_hooks(self) -> None:
        addresses, accessed, blocks = self._addresses, self._accessed, self._blocks
        plans, transfers = self._plans, self._machine.kernel.transfers

        def on_block(_: int, start: int, size: int) -> None:
            plan = plans.get(start) or self._plan(start, size)
            if plan is None or plan.size != size or len(accessed) != self._expected:
                self.cpu.stop(Halt(Cause.PROBLEM))
                return
            if transfers:
                self._take_transfers()
            blocks.append((len(addresses), plan))
            addresses.extend(plan.addresses)
            self._expected += len(plan.accesses)

        self.cpu.on_block(on_block)
        self.cpu.on_any_access(lambda _, __, address: accessed.append(address))

    def _take_transfers(self) -> None:
        transfers, last = self._machine.kernel.transfers, len(self._addresses) - 1
        self._transfers += [(last, *each) for each in transfers]
        transfers.clear()

    def _plan(self, start: int, size: int) -> _BlockPlan | None:
        target, guards = self._code.target, self._machine.predicates.guards
        addresses: Sequence[int] = range(start, start + size, target.instruction_alignment)
        if target.instruction_sets:  # only of the user's code do we know the sizes and conditions
            own = self._code.within(start, start + size)
            if sum(each.size for each in own.values()) != size:
                return None
            for at in own.keys() & guards.keys():
                if own[at].flow is not Flow.BRANCH or not guards[at].is_enforced:
                    return None
            addresses = list(own)
        accesses = []
        for offset, address in enumerate(addresses):
            shape = self._shapes.get(address)
            if shape is None or (shape and not self._can_hook(address)):
                return None
            if shape and self._code.decode_one(address).flow is not Flow.SYSTEM_CALL:
                accesses += [(offset, *each) for each in shape]
        self._plans[start] = _BlockPlan(size, tuple(addresses), tuple(accesses))
        return self._plans[start]

    def _can_hook(self, address: int) -> bool:
        """Where a full scan does without memory hooks, they fail on a delay slot or a part word."""
        code = self._code
        if code.target.emulation.addressing is None:
            return True
        before = code.decode_one(address - code.target.instruction_alignment)
        access = code.decode_one(address).access
        return not (before.slot_size or before.flow is Flow.STOP or (access and access.indexed))
