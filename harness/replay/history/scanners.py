"""CPUs that note each instruction as they run it, at a hundredth of a plain one's speed."""

import ctypes
from collections.abc import Callable

from harness.arch.emulation import Addressing
from harness.replay.history.emulator import Emulator
from harness.systems.machine import read_word

# The offset of its instruction in a scan, its address, its size, and whether it is a write. It is
# a plain tuple, since a named one takes longer to make than all the rest of a hook.
ScannedAccess = tuple[int, int, int, bool]
_Plan = tuple[Callable[[], None], int, int, bool]  # an Addressing, with a reader of its base


class Scanner:
    """`skipped` has the places in `addresses` of predicated instructions that did nothing."""

    def __init__(self, machine: Emulator) -> None:
        self.cpu = machine.new_cpu()
        self.addresses: list[int] = []
        self.accesses: list[ScannedAccess] = []
        self.skipped: list[int] = []
        self._machine, self.cpu.trace = machine, self.addresses
        machine.predicates.watch(self.cpu, lambda: self.skipped.append(len(self.addresses)))
        self._add_hooks()

    def clear(self) -> None:
        del self.addresses[:], self.accesses[:], self.skipped[:], self._machine.caught[:]

    def collect_accesses(self) -> list[ScannedAccess]:
        """With what the last instruction had the kernel do, which no later one has noted."""
        last = len(self.addresses) - 1
        return self.accesses + [(last, *each) for each in self._machine.kernel.transfers]

    def _add_hooks(self) -> None:
        append = self.addresses.append
        self.cpu.on_instruction(lambda _, address: append(address))


class AccessScanner(Scanner):
    """It also notes the memory that each instruction reads and writes, or has the kernel do."""

    def _add_hooks(self) -> None:
        if decode := self._machine.target.emulation.addressing:
            self._hook_instructions(decode)
        else:
            self._hook_memory()

    def _hook_memory(self) -> None:
        addresses, accesses = self.addresses, self.accesses
        transfers = self._machine.kernel.transfers

        def on_instruction(_: int, address: int) -> None:
            if transfers:
                self._take_transfers()
            addresses.append(address)

        def on_read(_: int, __: int, address: int, size: int) -> None:
            accesses.append((len(addresses) - 1, address, size, False))

        def on_write(_: int, __: int, address: int, size: int) -> None:
            accesses.append((len(addresses) - 1, address, size, True))

        self.cpu.on_instruction(on_instruction)
        self.cpu.on_access(on_read, is_write=False)
        self.cpu.on_access(on_write, is_write=True)

    def _hook_instructions(self, decode: Callable[[int], Addressing | None]) -> None:
        addresses, accesses, machine = self.addresses, self.accesses, self._machine
        transfers, mask = machine.kernel.transfers, 256**machine.target.word - 1
        base, plans = ctypes.c_uint64(), dict[int, _Plan | None]()

        def plan_for(address: int) -> _Plan | None:
            word = read_word(machine, address, machine.target.longest_instruction)
            if word is None or (found := decode(word)) is None:
                return None
            return self.cpu.reader(found.base, base), found.offset, found.size, found.is_write

        def on_instruction(_: int, address: int) -> None:
            if transfers:
                self._take_transfers()
            try:
                plan = plans[address]
            except KeyError:
                plan = plans[address] = plan_for(address)
            if plan:
                read_base, offset, size, is_write = plan
                read_base()
                accesses.append((len(addresses), base.value + offset & mask, size, is_write))
            addresses.append(address)

        self.cpu.on_instruction(on_instruction)

    def _take_transfers(self) -> None:
        transfers, last = self._machine.kernel.transfers, len(self.addresses) - 1
        self.accesses += [(last, *each) for each in transfers]
        transfers.clear()
