"""The replay's interface to a system whose programs may handle their own exceptions."""

from collections.abc import Mapping
from typing import Protocol

from harness.systems.machine import StoppedMachine


class Processor(StoppedMachine, Protocol):
    """A machine that can be changed."""

    def set_register(self, name: str, value: int) -> None: ...

    def write(self, address: int, content: bytes) -> None: ...


class KernelMode(Protocol):
    """All of its state is in the program's memory, and so goes back with the timeline."""

    @property
    def device_memory(self) -> range:
        """Plain memory, which the executable does not list."""

    @property
    def registers(self) -> Mapping[str, int]:
        """Those that only kernel mode has, and the address at which each is kept."""

    def boot(self, machine: Processor) -> None:
        """Set the state that a program starts with."""

    def execute(self, machine: Processor, address: int) -> bool:
        """Carry out a system call instruction, if it stands for a privileged one."""

    def catch(self, machine: Processor, pc: int) -> bool:
        """The instruction at `pc` has failed. Enter the program's handler, if that takes it."""

    def accepts_interrupt(self, machine: StoppedMachine) -> bool:
        """Whether there is a handler, interrupts are enabled, and none is being handled."""

    def is_in_handler(self, machine: StoppedMachine) -> bool: ...

    def last_fault(self, machine: StoppedMachine) -> int | None:
        """Where the handler would go back to, if it was last entered for a fault."""

    def interrupt(self, machine: Processor, cause: int) -> None:
        """Enter the handler with some bits of the cause set. A step must be about to start."""
