"""The interface to the system that a program runs on."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from harness.arch.kinds import Operand
from harness.arch.target import Phrases, Target
from harness.diagnostics import Diagnostic
from harness.systems.devices import Device
from harness.systems.display import Display
from harness.systems.kernel_mode import KernelMode
from harness.systems.machine import Layout, ReadableMemory, StoppedMachine
from harness.systems.numbering import NEAR_LINUX, Numbering
from harness.systems.signatures import Signature, Takes


class Service(NamedTuple):
    """The registers of a system call. `handles` must hold an address or a descriptor."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()
    gives_count: bool = False
    exits: bool = False
    allocates: bool = False  # it gives a cleared block of the heap
    takes: tuple[Operand, ...] = ()  # its floats; a `Signature` has the other arguments
    gives: tuple[Operand, ...] = ()  # the results that are numbers
    relative: tuple[str, ...] = ()  # a directory and a path, which ignores it if it is absolute


class CallInProgress(NamedTuple):
    """The user's system call instruction, and the registers as they were there."""

    site: int
    registers: dict[str, int]


class ServiceFailure(NamedTuple):
    """`register` is the argument at fault, if one is."""

    diagnostic: Diagnostic
    register: str | None = None


class Draw(NamedTuple):
    """A request for a random number from `low` up to `bound`, to be left in a register."""

    low: int
    bound: int | float
    register: str
    is_single: bool = False  # a float, and not a double


class Block(NamedTuple):
    """A piece of the heap, and the user's instruction that asked for it."""

    address: int
    size: int
    site: int


class System(ABC):
    """The defaults are Linux's."""

    title = "Linux"
    exits_at_end_of_code = False
    places_data_itself = False  # so the build has already reported any code among the data
    default_display: Display | None = None  # for a program that names none
    given_at_start: tuple[str, ...] = ()  # registers with a meaning, besides the stack pointer
    other_numberings = NEAR_LINUX  # of system calls, by machine

    def __init__(self, target: Target) -> None:
        self.target = target

    # Speaking as the user writes

    @property
    def phrases(self) -> Phrases:
        return self.target.phrases

    def spell(self, assembly: str) -> str:
        """A register's name, or a line of assembly, in the style of the user's dialect."""
        return assembly

    @abstractmethod
    def encode(self, text: str) -> bytes:
        """Text as the program's own strings hold it."""

    def display_in(self, texts: Iterable[str]) -> Display | None:
        """The display that a program's source speaks of, if any."""
        return None

    # Services

    @property
    def numbering(self) -> Numbering:
        """The numbers of system calls, by their names in Linux."""
        return self.target.linux.numbers

    @abstractmethod
    def services(self) -> Mapping[int | None, Service]:
        """By number. The entry for None stands for a call whose number is not known."""

    @abstractmethod
    def signatures(self) -> Mapping[int, Signature]:
        """The kinds of argument that services take, by their numbers."""

    @abstractmethod
    def refused(self, machine: StoppedMachine) -> tuple[Takes, ...]:
        """Just after a call that takes an address or a descriptor: the kinds that it failed for."""

    @abstractmethod
    def reads_input(self, machine: StoppedMachine) -> bool:
        """At a system call: whether it reads standard input."""

    @abstractmethod
    def only_prints(self, machine: StoppedMachine) -> bool:
        """At a system call: whether it does no more than print."""

    def draw(self, machine: StoppedMachine) -> Draw | None:
        """What a program asks for when it stops at the runtime's `drawing` label."""
        return None

    def granted_block(self, machine: StoppedMachine, layout: Layout) -> Block | None:
        """What the program is about to get, when it is at the runtime's `sbrk` label."""
        return None

    def unwritten_output(self, machine: StoppedMachine, layout: Layout) -> bytes:
        """What the program has printed, and our runtime has not yet written."""
        return b""

    def is_device_access(self, machine: StoppedMachine) -> bool:
        """Whether the load or store that has failed was meant for a device."""
        return False

    def device(
        self,
        layout: Layout,
        steps: Container[int],
        kernel_mode: KernelMode,
        display: Display | None,
    ) -> Device | None:
        """What lies at the devices' addresses, for a program with that display. `steps` are the
        addresses at which its lines start.
        """
        return None

    def screen(self, machine: ReadableMemory, display: Display) -> bytes:
        """The units that a display shows."""
        return machine.read(display.base, display.size)

    def is_device(self, address: int) -> bool:
        """Whether an address is one of those that only the replay has."""
        return False

    def kernel_mode(self, layout: Layout) -> KernelMode | None:
        """For a program that only the replay can run."""
        return None

    # Stops

    @abstractmethod
    def call_in_progress(self, machine: StoppedMachine, layout: Layout) -> CallInProgress:
        """For a program that has stopped inside our runtime."""

    def is_abort(self, machine: StoppedMachine) -> bool:
        """Whether a trap is the runtime's way to refuse a call, and none of the user's."""
        return False

    def failure(
        self, machine: StoppedMachine, layout: Layout, registers: Mapping[str, int]
    ) -> ServiceFailure | None:
        """Why the call in progress, made with `registers`, has stopped the program."""
        return None

    def exit_service(self, machine: StoppedMachine, layout: Layout) -> int | None:
        """The runtime's service that an exiting program called, if it called one."""
        return None

    def abandon_call(self, layout: Layout) -> Mapping[int, bytes]:
        """What to write so that the runtime forgets a call in which the program crashed."""
        return {}
