"""The reasons for which an emulated program cannot go on."""

from enum import Enum, auto
from typing import NamedTuple

from harness.diagnostics import Diagnostic


class Cause(Enum):
    EXIT = auto()
    SIGNAL = auto()
    INPUT = auto()  # it goes on once some is given
    PROBLEM = auto()  # the replay's, and not the program's
    HOOK = auto()  # one of ours asked to stop


class Halt(NamedTuple):
    cause: Cause
    number: int = 0  # a status, or a signal
    address: int = 0
    is_fetch: bool = False  # the address is where it jumped to
    problem: Diagnostic | None = None
    traced: int = 0  # the length of the CPU's trace at that point


class HaltError(Exception):
    def __init__(self, halt: Halt) -> None:
        super().__init__(halt)
        self.halt = halt


def cannot_replay(why: str) -> HaltError:
    message = f"this program cannot be replayed from here, since {why}"
    tip = "`run` and `debug --live` still work"
    return HaltError(Halt(Cause.PROBLEM, problem=Diagnostic("cannot-replay", message, tip=tip)))


def departed(how: str) -> HaltError:
    message = f"the replay has departed from the recorded run: {how}"
    tip = "it may read a register or memory that was never set; `check` may find where"
    return HaltError(Halt(Cause.PROBLEM, problem=Diagnostic("replay-departed", message, tip=tip)))
