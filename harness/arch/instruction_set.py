"""The instruction sets of an architecture that has several."""

from typing import NamedTuple


class InstructionSet(NamedTuple):
    """One of the encodings that a program can mix."""

    name: str
    mark: str  # the mapping symbol with which the assembler opens a run of it
    alignment: int
    tag: int = 0  # the low bits of a pointer to its code, which make a jump switch to it
    state: int = 0  # the bits of the status register that select it
    trap: bytes = b""  # a breakpoint, little-endian, if that is not the probe's own trap
    system_call: bytes = b""  # and the same, if it is not `Linux.instruction`
