"""A check of the accesses that must be aligned, where Unicorn lets them pass.

Each needs a hook, so only those are checked that a program is apt to get wrong: the user's, unless
they are on a stack that is always aligned, and the floats that `scanf` stores. All are checked if
the stack may be misaligned, or if the recorded run ended in a bus error, and none if it did not.
"""

import functools
from collections.abc import Iterator

from harness.analysis.code import Code
from harness.arch.emulation import AlignedAccess
from harness.arch.instruction import Access, Copy
from harness.arch.signals import Signal
from harness.diagnostics import KILLED_BY_SIGNAL
from harness.replay.cpu.cpu import Cpu
from harness.replay.cpu.halt import Cause, Halt
from harness.replay.cpu.predication import Predicates

_SCANNER = "__vfscanf_internal"


class AlignmentCheck:
    """`status` is that with which the run is known to end."""

    def __init__(self, code: Code, predicates: Predicates, status: int | None) -> None:
        self._code, self._predicates, self._emulation = code, predicates, code.target.emulation
        self._access_at = functools.cache(self._decode)
        self._sites: list[int | None] = []  # None stands for everywhere
        if self._emulation.aligned_access and status in (None, KILLED_BY_SIGNAL + Signal.SIGBUS):
            aligned = _always_aligned(code)
            is_thorough = status or code.target.convention.stack_pointer not in aligned
            self._sites = [None] if is_thorough else list(self._likely_sites({"pc", *aligned}))

    def connect(self, cpu: Cpu) -> None:
        for site in self._sites:
            cpu.on_instruction(functools.partial(self._check, cpu), at=site)

    def _likely_sites(self, aligned: set[str]) -> Iterator[int]:
        code = self._code
        for address in code.instructions:
            if access := self._access_at(address):
                if (
                    access.base not in aligned
                    or access.index_register
                    or access.size > code.target.word
                ):
                    yield address
        # A hook in the middle of an instruction is never called, so the guess costs nothing.
        for symbol in code.image.symbols:
            if symbol.name == _SCANNER:
                step = code.target.instruction_alignment
                for address in range(symbol.address, symbol.address + symbol.size, step):
                    access = self._access_at(address)
                    if access and not access.is_fixed_up and access.base not in aligned:
                        yield address

    def _decode(self, address: int) -> AlignedAccess | None:
        image, target = self._code.image, self._code.target
        decode, instruction_set = self._emulation.aligned_access, image.instruction_set_at(address)
        if not (decode and instruction_set):
            return None
        access = decode(image.read(address, target.longest_instruction), instruction_set)
        if access is None or access.base == "pc" or (access.is_fixed_up and target.runs_natively):
            return None
        return access

    def _check(self, cpu: Cpu, _: int, at: int) -> None:
        if (access := self._access_at(at)) is None:
            return
        address = cpu.register(access.base) + access.offset
        if access.index_register:
            address += access.scale * cpu.register(access.index_register)
        if address % access.size and self._will_run(cpu, at, access):
            address %= 256**self._code.target.word
            cpu.fault(at, Halt(Cause.SIGNAL, Signal.SIGBUS, address))

    def _will_run(self, cpu: Cpu, at: int, access: AlignedAccess) -> bool:
        assert self._emulation.status
        if access.holds and not access.holds(cpu.register(self._emulation.status.name)):
            return False
        is_as_written = cpu.instruction_set() is self._code.image.instruction_set_at(at)
        return is_as_written and not self._predicates.fails(cpu, at)


def _always_aligned(code: Code) -> set[str]:
    """The stack and frame pointers, if they only get whole words' distance from each other."""
    convention, word = code.target.convention, code.target.word
    aligned = {convention.stack_pointer, convention.frame_pointer}

    def keeps_aligned(effect: object) -> bool:
        if isinstance(effect, Access):
            is_restored = effect.register == convention.frame_pointer and effect.base in aligned
            return effect.is_store or effect.register not in aligned or is_restored
        return isinstance(effect, Copy) and effect.source in aligned and effect.offset % word == 0

    while spoiled := {
        written
        for instruction in code.instructions.values()
        for effect in instruction.effects
        if (written := effect.register if isinstance(effect, Access) else effect.to) in aligned
        and not keeps_aligned(effect)
    }:
        aligned -= spoiled
    return aligned
