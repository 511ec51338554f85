"""The writes behind a restored register, whose restore says nothing of what it holds."""

import functools
from collections import defaultdict

from harness.analysis import cfg
from harness.analysis.code import Code
from harness.arch.instruction import Flow

_LONGEST_EPILOGUE = 32  # instructions


class Restores:
    def __init__(self, code: Code) -> None:
        self._instructions, self._saved = code.instructions, code.target.convention.callee_saved

    def is_restore(self, register: str, address: int) -> bool:
        """Whether it loads a callee-saved register, which is then left unread until the return."""
        instruction = self._instructions[address]
        if register not in self._saved or not instruction.access:
            return False
        for _ in range(_LONGEST_EPILOGUE):
            if instruction.flow is Flow.RETURN:
                return True
            following = cfg.successors(instruction, address)
            if instruction.flow not in (Flow.NEXT, Flow.JUMP) or not following:
                break
            address = following[0]
            if address not in self._instructions or register in self._instructions[address].reads:
                break
            instruction = self._instructions[address]
        return False

    def reaching(self, register: str, address: int) -> list[int]:
        """The reaching definitions at an instruction: its function's, and none that restores."""
        found, seen, pending = [], set[int](), [address]
        while pending:
            for each in self._predecessors[pending.pop()] - seen:
                seen.add(each)
                if register not in self._instructions[each].writes:
                    pending.append(each)
                elif not self.is_restore(register, each):
                    found.append(each)
        return sorted(found)

    @functools.cached_property
    def _predecessors(self) -> defaultdict[int, set[int]]:
        found = defaultdict[int, set[int]](set)
        for address, instruction in self._instructions.items():
            for each in cfg.successors(instruction, address):
                found[each].add(address)
        return found
