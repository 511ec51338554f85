"""Detection of where a program expects the answer of syscalls 30, 41 and 42: $v0 or $a0.

From each such syscall we follow the code, into calls and back out of them, until one of the
two registers is read. Each syscall casts one vote. MARS answers in $a0, so $a0 wins a tie.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from typing import NamedTuple

from harness.mars.syntax.forms import FORMS
from harness.mars.syntax.operands import BARE_REGISTERS, REGISTERS, Register
from harness.mars.syntax.statements import SEGMENTS, TEXT_SEGMENTS, Statement
from harness.mars.syntax.tokens import integer

_EXIT = 10
_PRINT_REAL_SERVICES = (2, 3)
_READ_VALUE_SERVICES = (5, 6, 7, 12)
_DISPUTED_SERVICES = (30, 41, 42)  # the time, a random integer, and one below a bound
# 41 and 42 do read $a0, but any value names a generator, so that is no evidence.
_SERVICES_IGNORING_A0 = (*_PRINT_REAL_SERVICES, *_READ_VALUE_SERVICES, _EXIT, *_DISPUTED_SERVICES)

# These bound the search, in which a large program could otherwise take very long.
_MAX_SYSCALLS = 100
_MAX_STEPS = 200  # instructions followed from each syscall
_MAX_PUSH_TO_POP = 20  # instructions
_MAX_CALLERS = 8

_V0, _A0 = REGISTERS["$v0"], REGISTERS["$a0"]
_ANY_REGISTER = REGISTERS | BARE_REGISTERS
_NO_DESTINATION = ("sb", "sh", "sw", "push", "mtc1", "mult", "multu", "jr", "mthi", "mtlo")
_BRANCH_OR_TRAP = ("b", "t")  # how their mnemonics start
_BRANCH_OR_JUMP = ("b", "j")


class _Instruction(NamedTuple):
    mnemonic: str
    reads: set[Register]
    writes: Register | None
    last: str  # the operand that may be a label or a constant


class _Path(NamedTuple):
    at: int
    live: frozenset[Register] = frozenset((_V0, _A0))  # those that may still hold the answer
    service: int | None = None  # the constant in $v0
    returns: tuple[int, ...] = ()  # the call stack


def expects_v0(statements: list[Statement]) -> bool:
    code = _ControlFlow(statements)
    return sum(map(code.vote, code.syscalls[:_MAX_SYSCALLS])) > 0


class _ControlFlow:
    def __init__(self, statements: list[Statement]) -> None:
        self._instructions: list[_Instruction] = []
        self._labels: dict[str, int] = {}
        self._calls: dict[str, list[int]] = defaultdict(list)
        self.syscalls: list[int] = []
        in_text, service = True, None
        for statement in statements:
            if statement.keyword in SEGMENTS:
                in_text = statement.keyword in TEXT_SEGMENTS
            self._labels.update(dict.fromkeys(statement.labels, len(self._instructions)))
            if in_text and statement.keyword in FORMS:
                instruction = _describe(statement)
                if instruction.mnemonic == "jal":
                    self._calls[instruction.last].append(len(self._instructions))
                elif instruction.mnemonic == "syscall" and service in _DISPUTED_SERVICES:
                    self.syscalls.append(len(self._instructions))
                elif instruction.writes == _V0:
                    service = integer(instruction.last, binary=True)
                self._instructions.append(instruction)
        self._functions = sorted((self._labels.get(name, 0), name) for name in self._calls)

    def vote(self, syscall: int) -> int:
        """1 if the nearest use is of the $v0 that the syscall left, -1 if of the $a0, else 0."""
        paths = deque([_Path(syscall + 1)])
        for _ in range(_MAX_STEPS):
            if not paths:
                break
            path = paths.popleft()
            if path.at >= len(self._instructions) or not path.live:
                continue
            instruction = self._instructions[path.at]
            if instruction.mnemonic == "syscall":
                if _A0 in path.live and path.service not in (None, *_SERVICES_IGNORING_A0):
                    return -1
                path = path._replace(live=path.live - {_V0})
                if path.service in (_EXIT, *_DISPUTED_SERVICES):
                    continue
            elif instruction.mnemonic == "push" and (pop := self._matching_pop(path.at)):
                paths.append(path._replace(at=pop + 1, live=path.live & instruction.reads))
            elif used := instruction.reads & path.live:
                return -1 if _A0 in used else 1
            elif instruction.writes:
                service = (
                    integer(instruction.last, binary=True)
                    if instruction.writes == _V0
                    else path.service
                )
                path = path._replace(live=path.live - {instruction.writes}, service=service)
            paths.extend(self._successors(path, instruction))
        return 0

    def _matching_pop(self, push: int) -> int | None:
        """The pop that restores a pushed register. Saving it, as macros do, is no use of it."""
        for index, instruction in enumerate(
            self._instructions[push : push + _MAX_PUSH_TO_POP], push
        ):
            if (
                instruction.mnemonic == "pop"
                and instruction.writes in self._instructions[push].reads
            ):
                return index
        return None

    def _successors(self, path: _Path, instruction: _Instruction) -> list[_Path]:
        after = path.at + 1
        target = self._labels.get(instruction.last)
        if instruction.mnemonic == "jr":
            if path.returns:
                return [path._replace(at=path.returns[-1], returns=path.returns[:-1])]
            return [path._replace(at=call + 1) for call in self._callers(path.at)]
        if target is None or not instruction.mnemonic.startswith(_BRANCH_OR_JUMP):
            return [path._replace(at=after)]
        if instruction.mnemonic == "jal":
            return [path._replace(at=target, returns=(*path.returns, after))]
        successors = [target] if instruction.mnemonic in ("b", "j") else [after, target]
        return [path._replace(at=index) for index in successors]

    def _callers(self, index: int) -> list[int]:
        """The first few calls of the function that an instruction lies in."""
        above = bisect_left(self._functions, (index + 1, ""))
        return self._calls[self._functions[above - 1][1]][:_MAX_CALLERS] if above else []


def _has_destination(mnemonic: str, operands: list[str]) -> bool:
    """Whether the first operand is written."""
    if not operands or mnemonic in _NO_DESTINATION or mnemonic.startswith(_BRANCH_OR_TRAP):
        return False
    writes_only_hi_and_lo = mnemonic in ("div", "divu") and len(operands) == 2
    return not writes_only_hi_and_lo


def _describe(statement: Statement) -> _Instruction:
    mnemonic, operands = statement.keyword, statement.tokens[1:]
    registers = [_ANY_REGISTER.get(token) for token in operands]
    writes = registers.pop(0) if _has_destination(mnemonic, operands) else None
    return _Instruction(mnemonic, set(filter(None, registers)), writes, statement.tokens[-1])
