"""What a called function must keep, and how a test learns whether it has."""

from typing import Literal, NamedTuple, get_args

from harness.arch.target import Convention
from harness.run.frame import Frame
from harness.testing.blame import WrongValueError

Mode = Literal["raise", "report", "strict"]

# Each register gets a value of its own, which is unlike any that a program computes.
_CANARY, _JUNK, _STEP = 0x5AFE_C0DE_5AFE_0000, 0x0BAD_F00D_0BAD_0000, 0x101


class Breach(NamedTuple):
    changed: list[str]  # registers
    stack_shift: int


class Contract:
    def __init__(self, convention: Convention, mode: Mode) -> None:
        if mode not in get_args(Mode):
            raise WrongValueError(f'convention is "report" or "strict", not {mode!r}')
        self._convention = convention
        self.is_strict, self.is_enforced = mode == "strict", mode != "report"
        self._kept = [*convention.callee_saved, *(convention.constant if self.is_strict else ())]

    def prepare(self, frame: Frame) -> None:
        convention = self._convention
        for index, register in enumerate(convention.callee_saved):
            frame[register] = _CANARY + _STEP * index
        if self.is_strict:
            meaningful = (
                *self._kept,
                *convention.reserved,
                convention.stack_pointer,
                convention.link,
            )
            for index, register in enumerate((*convention.registers, *convention.float_registers)):
                if register not in meaningful:
                    frame[register] = _JUNK + _STEP * index

    def breach(self, before: Frame, after: Frame) -> Breach:
        sp = self._convention.stack_pointer
        changed = [register for register in self._kept if after[register] != before[register]]
        return Breach(changed, after[sp] - before[sp])
