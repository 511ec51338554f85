"""Registers as a test names them, for handouts that have a convention of their own."""

from typing import NamedTuple

from harness.arch.target import Spelling, Target
from harness.run.frame import Frame
from harness.testing.blame import WrongTypeError, WrongValueError

SINGLE_SIZE = 4


class SingleFloat(float):
    """A float that is passed in single precision."""


def spelling_of(target: Target, name: str) -> Spelling:
    convention = target.convention
    if name in (*convention.registers, *convention.float_registers):
        return Spelling(name, target.word)
    if name not in target.spellings:
        example = convention.arguments[0]
        raise WrongValueError(f"{target.title} has no register {name!r}; name one like {example!r}")
    return target.spellings[name]


class ResultRegisters(NamedTuple):
    """The registers as a call left them."""

    frame: Frame

    def read(self, name: str, kind: str | None) -> int | float:
        frame, target = self.frame, self.frame.target
        register, size = spelling_of(target, name)
        is_float = register in target.convention.float_registers
        if kind is None and is_float:
            if target.word == SINGLE_SIZE and name == register:
                raise WrongTypeError(f'say whether {name} holds a "single" or a "double"')
            kind = "single" if size == SINGLE_SIZE else "double"
        if kind not in (("single", "double") if is_float else (None, "unsigned")):
            raise WrongValueError(f"{name} cannot be read as {kind!r}")
        if is_float:
            return frame.single(register) if kind == "single" else frame.double(register)
        content = frame[register].to_bytes(target.word, "little")[:size]
        return int.from_bytes(content, "little", signed=kind is None)
