"""A stopped program, whether it is a real process or a replay."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from harness.arch.target import Target

if TYPE_CHECKING:
    from harness.host.workers import Link


class ReadableMemory(Protocol):
    def read(self, address: int, size: int) -> bytes:
        """Short if it runs into an address that cannot be read."""


class StoppedMachine(ReadableMemory, Protocol):
    @property
    def target(self) -> Target: ...

    @property
    def signal(self) -> int:
        """What stopped it, by the numbers of `Signal`."""

    @property
    def fault_address(self) -> int: ...

    def register(self, name: str) -> int:
        """The bits of `pc`, or of a register that the convention names."""


class RemoteMachine:
    """A StoppedMachine at the other end of a link, which has the services `register` and `read`."""

    def __init__(self, link: "Link", target: Target, signal: int, fault_address: int) -> None:
        self._link, self.target = link, target
        self.signal, self.fault_address = signal, fault_address

    def register(self, name: str) -> int:
        return int(self._link.ask("register", name))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._link.ask("read", address, size))


class Layout(Protocol):
    """Where our runtime lies in an executable."""

    @property
    def runtime(self) -> Mapping[str, int]:
        """The addresses of the runtime's own labels."""

    def in_runtime(self, address: int) -> bool: ...

    def site_of_stub(self, address: int) -> int | None:
        """The user's system call, for an address in the stub that it was turned into."""


def read_word(machine: StoppedMachine, address: int, size: int | None = None) -> int | None:
    """An unsigned number, by default of a register's width; None if it cannot be read."""
    size = size or machine.target.word
    content = machine.read(address, size)
    return int.from_bytes(content, machine.target.byte_order) if len(content) == size else None


def registers_of(machine: StoppedMachine) -> dict[str, int]:
    return {name: machine.register(name) for name in machine.target.convention.registers}
