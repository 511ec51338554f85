"""CPUs that note each instruction as they run it, at a hundredth of a plain one's speed."""

from typing import NamedTuple

from harness.arch.emulation import Addressing
from harness.replay.history.emulator import Emulator
from harness.systems.machine import read_word


class ScannedAccess(NamedTuple):
    """`offset` is that of its instruction in a scan."""

    offset: int
    address: int
    size: int
    is_write: bool


class Scanner:
    def __init__(self, machine: Emulator) -> None:
        self.cpu = machine.new_cpu()
        self.addresses: list[int] = []
        self.accesses: list[ScannedAccess] = []
        self._machine, self.cpu.trace = machine, self.addresses
        self._add_hooks()

    def clear(self) -> None:
        del self.addresses[:], self.accesses[:], self._machine.caught[:]

    def collect_accesses(self) -> list[ScannedAccess]:
        """With what the last instruction had the kernel do, which no later one has noted."""
        last = len(self.addresses) - 1
        return self.accesses + [
            ScannedAccess(last, *each) for each in self._machine.kernel.transfers
        ]

    def _add_hooks(self) -> None:
        append = self.addresses.append
        self.cpu.on_instruction(lambda _, address: append(address))


class AccessScanner(Scanner):
    """It also notes the memory that each instruction reads and writes, or has the kernel do."""

    def _add_hooks(self) -> None:
        addresses, accesses, machine = self.addresses, self.accesses, self._machine
        decode, register = machine.target.emulation.addressing, self.cpu.register
        mask, decoded = 256**machine.target.word - 1, dict[int, Addressing | None]()

        def on_instruction(_: int, address: int) -> None:
            if transfers := machine.kernel.transfers:
                accesses.extend(ScannedAccess(len(addresses) - 1, *each) for each in transfers)
                transfers.clear()
            addresses.append(address)
            if decode:
                if address not in decoded:
                    word = read_word(machine, address, machine.target.longest_instruction)
                    decoded[address] = None if word is None else decode(word)
                if found := decoded[address]:
                    base, offset, size, is_write = found
                    at = register(base) + offset & mask
                    accesses.append(ScannedAccess(len(addresses) - 1, at, size, is_write))

        def on_read(_: int, __: int, address: int, size: int) -> None:
            accesses.append(ScannedAccess(len(addresses) - 1, address, size, False))

        def on_write(_: int, __: int, address: int, size: int) -> None:
            accesses.append(ScannedAccess(len(addresses) - 1, address, size, True))

        self.cpu.on_instruction(on_instruction)
        if decode is None:
            self.cpu.on_access(on_read, is_write=False)
            self.cpu.on_access(on_write, is_write=True)
