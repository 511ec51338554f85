"""The conditions of the user's predicated instructions. One that fails is still a step.

Unicorn runs a block that shares a condition as if it were one instruction, and hides those in it
that fail. So hooks jump over the instruction that opens such a block, and over those that fail.
Library code is left as it is: time counts only what runs there, and never stops inside a block.
"""

import functools
from collections.abc import Callable

from harness.analysis.code import Code
from harness.arch.emulation import Guard
from harness.arch.instruction import Flow
from harness.replay.cpu.cpu import Cpu

_BLOCK_LENGTH = 5  # instructions, at most


class Predicates:
    def __init__(self, code: Code) -> None:
        self._code, self._status = code, code.target.emulation.status
        self.guards = _guards_in(code)
        self.has_blocks = not all(each.is_enforced for each in self.guards.values())
        self._kept: int | None = None  # flags that the last instruction should not have changed

    def connect(self, cpu: Cpu) -> None:
        """Before any other hook on an instruction, which must see the right flags."""
        for address, guard in self.guards.items():
            if not guard.is_enforced:
                cpu.on_instruction(functools.partial(self._enforce, cpu), at=address)
            if guard.keeps_flags:
                cpu.on_instruction(lambda *_: self.settle(cpu), at=address + guard.size)

    def watch(self, cpu: Cpu, on_failure: Callable[[], None]) -> None:
        """A branch is left out, since where it goes tells as much."""

        def on_instruction(_: int, address: int) -> None:
            if self.fails(cpu, address):
                on_failure()

        for address, guard in self.guards.items():
            instruction = self._code.instructions.get(address)
            if guard.holds and not (instruction and instruction.flow is Flow.BRANCH):
                cpu.on_instruction(on_instruction, at=address)

    def fails(self, cpu: Cpu, address: int) -> bool:
        """Of the instruction that the CPU is about to run."""
        guard = self.guards.get(address)
        if not (guard and guard.holds and self._status):
            return False
        return not guard.holds(cpu.register(self._status.name))

    def settle(self, cpu: Cpu) -> None:
        """At the end of a run, too."""
        if self._kept is not None and self._status:
            cpu.set_register(self._status.name, self._kept)
            self._kept = None

    def _enforce(self, cpu: Cpu, _: int, address: int) -> None:
        assert self._status
        guard, status = self.guards[address], cpu.register(self._status.name)
        instruction_set = self._status.instruction_set(status)
        if instruction_set is not self._code.image.instruction_set_at(address):
            return  # a bad jump has the CPU read these bytes as other instructions
        if not (guard.holds and guard.holds(status)):
            cpu.set_register("pc", address + guard.size | instruction_set.tag)
        elif guard.keeps_flags:
            self._kept = status


@functools.lru_cache(maxsize=1)
def _guards_in(code: Code) -> dict[int, Guard]:
    """In the order of their addresses."""
    image, read = code.image, code.target.emulation.guards
    reach = _BLOCK_LENGTH * code.target.longest_instruction
    return {
        address + guard.offset: guard
        for address in (sorted(code.instructions) if read else ())
        if read and (instruction_set := image.instruction_set_at(address))
        for guard in read(image.read(address, reach), instruction_set)
    }
