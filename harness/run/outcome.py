"""The events of a run: its pauses, and its outcome."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from harness.arch.signals import LAST_SIGNAL, Signal
from harness.diagnostics import KILLED_BY_SIGNAL, STOPPED_BY_LIMIT
from harness.run.protocol import NUMBER_MASK
from harness.systems.machine import StoppedMachine, read_word

if TYPE_CHECKING:
    from harness.run.journal.journal import Recording
    from harness.systems.system import System


class Reason(str, Enum):
    """The values are public: a test may compare `result.reason` with one."""

    EXIT = "exit"
    CRASH = "crash"
    INTERRUPT = "interrupt"
    TIME = "time"
    OUTPUT = "output"


class Pause(Enum):
    STARTED = auto()  # at the first instruction
    WAITING = auto()  # for input
    RETURNED = auto()  # from a function that we called
    PRINTED = auto()
    FRAME = auto()  # a game has finished one
    BREAKPOINT = auto()  # at `site`, whose call or return has been made


class Outcome(NamedTuple):
    """With a machine, the program is still there to be examined."""

    reason: Reason
    status: int
    machine: StoppedMachine | None = None
    limit: str = ""  # the one that was passed, in words
    cpu: str | None = None  # if the user chose one
    recording: "Callable[[], Recording] | None" = None  # good until the program runs again

    @classmethod
    def at_limit(cls, reason: Reason, limit: str, machine: StoppedMachine | None) -> "Outcome":
        return cls(reason, STOPPED_BY_LIMIT, machine, limit)

    @classmethod
    def at_signal(cls, machine: StoppedMachine, system: "System") -> "Outcome":
        """A trap may stand for another signal: the runtime's abort, or bad arithmetic."""
        number, traps = machine.signal, machine.target.linux.arithmetic_traps
        trap_size = machine.target.trap_size
        if not 0 < number <= LAST_SIGNAL or (number == Signal.SIGTRAP and system.is_abort(machine)):
            number = Signal.SIGABRT
        elif (
            number == Signal.SIGTRAP
            and read_word(machine, machine.register("pc"), trap_size) in traps
        ):
            number = Signal.SIGFPE
        reason = Reason.INTERRUPT if number in (Signal.SIGINT, Signal.SIGQUIT) else Reason.CRASH
        return cls(reason, KILLED_BY_SIGNAL + number, machine)

    @property
    def is_waiting_for_input(self) -> bool:
        """Whether it was stopped in a read of standard input."""
        if self.machine is None:
            return False
        machine, linux = self.machine, self.machine.target.linux
        # The probe stops just before a system call, and the kernel rewinds an interrupted one.
        pc = machine.register("pc")
        calls = (linux.instruction, *(it.system_call for it in machine.target.instruction_sets))
        is_call = any(
            read_word(machine, at, len(call)) == int.from_bytes(call, "little")
            for call in filter(None, calls)
            for at in (pc, pc + machine.target.trap_size)
        )
        is_read = machine.register(linux.number_register) & NUMBER_MASK == linux.numbers["read"]
        return is_call and is_read and machine.register(linux.arguments[0]) == 0


def seconds(amount: float) -> str:
    return f"{amount:.3g} second{'' if amount == 1 else 's'}"
