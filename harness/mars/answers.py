"""Whether a program looks for the answer of syscalls 30, 41 and 42 in $v0 or in $a0.

From each such syscall we follow the code, into calls and back out of them, until one of the
two registers is used. In $a0 is MARS's way, so that is the verdict when nothing speaks for $v0.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from typing import NamedTuple

from harness.mars.forms import FORMS
from harness.mars.operands import BARE_REGISTERS, REGISTERS, Register
from harness.mars.statements import SEGMENTS, Statement
from harness.mars.tokens import integer

_MOVED_SERVICES = (30, 41, 42)
_IGNORE_A0 = (2, 3, 5, 6, 7, 10, 12, *_MOVED_SERVICES)  # a generator's number can be anything
_MOST_SYSCALLS, _MOST_STEPS, _MOST_KEPT, _MOST_CALLERS = 100, 200, 20, 8

_V0, _A0 = REGISTERS["$v0"], REGISTERS["$a0"]
_ANY_REGISTER = REGISTERS | BARE_REGISTERS
_READS_ALL = ("sb", "sh", "sw", "push", "mtc1", "mult", "multu", "jr", "mthi", "mtlo")


class _Step(NamedTuple):
    mnemonic: str
    reads: set[Register]
    writes: Register | None
    last: str  # the operand that may be a label or a constant


class _Path(NamedTuple):
    at: int
    unspoilt: frozenset[Register] = frozenset((_V0, _A0))
    service: int | None = None
    returns: tuple[int, ...] = ()


def expects_v0(statements: list[Statement]) -> bool:
    code = _Code(statements)
    return sum(map(code.vote, code.syscalls[:_MOST_SYSCALLS])) > 0


class _Code:
    def __init__(self, statements: list[Statement]) -> None:
        self._steps: list[_Step] = []
        self._labels: dict[str, int] = {}
        self._calls: dict[str, list[int]] = defaultdict(list)
        self.syscalls: list[int] = []
        in_text, service = True, None
        for statement in statements:
            if statement.keyword in SEGMENTS:
                in_text = statement.keyword == ".text"
            self._labels.update(dict.fromkeys(statement.labels, len(self._steps)))
            if in_text and statement.keyword in FORMS:
                step = _describe(statement)
                if step.mnemonic == "jal":
                    self._calls[step.last].append(len(self._steps))
                elif step.mnemonic == "syscall" and service in _MOVED_SERVICES:
                    self.syscalls.append(len(self._steps))
                elif step.writes == _V0:
                    service = integer(step.last, binary=True)
                self._steps.append(step)
        self._functions = sorted((self._labels.get(name, 0), name) for name in self._calls)

    def vote(self, syscall: int) -> int:
        """1 if the nearest use is of the $v0 that the syscall left, -1 if of the $a0, else 0."""
        paths = deque([_Path(syscall + 1)])
        for _ in range(_MOST_STEPS):
            if not paths:
                break
            path = paths.popleft()
            if path.at >= len(self._steps) or not path.unspoilt:
                continue
            step = self._steps[path.at]
            if step.mnemonic == "syscall":
                if _A0 in path.unspoilt and path.service not in (None, *_IGNORE_A0):
                    return -1
                path = path._replace(unspoilt=path.unspoilt - {_V0})
                if path.service in (10, *_MOVED_SERVICES):
                    continue
            elif step.mnemonic == "push" and (pop := self._matching_pop(path.at)):
                paths.append(path._replace(at=pop + 1, unspoilt=path.unspoilt & step.reads))
            elif used := step.reads & path.unspoilt:
                return -1 if _A0 in used else 1
            elif step.writes:
                service = integer(step.last, binary=True) if step.writes == _V0 else path.service
                path = path._replace(unspoilt=path.unspoilt - {step.writes}, service=service)
            paths.extend(self._onward(path, step))
        return 0

    def _matching_pop(self, push: int) -> int | None:
        """Where a register comes back that was only kept safe, as a printing macro does."""
        for index, step in enumerate(self._steps[push : push + _MOST_KEPT], push):
            if step.mnemonic == "pop" and step.writes in self._steps[push].reads:
                return index
        return None

    def _onward(self, path: _Path, step: _Step) -> list[_Path]:
        after = path.at + 1
        target = self._labels.get(step.last)
        if step.mnemonic == "jr":
            if path.returns:
                return [path._replace(at=path.returns[-1], returns=path.returns[:-1])]
            return [path._replace(at=call + 1) for call in self._callers(path.at)]
        if target is None or step.mnemonic[0] not in "bj":
            return [path._replace(at=after)]
        if step.mnemonic == "jal":
            return [path._replace(at=target, returns=(*path.returns, after))]
        ways = [target] if step.mnemonic in ("b", "j") else [after, target]
        return [path._replace(at=index) for index in ways]

    def _callers(self, index: int) -> list[int]:
        """The first few calls of the function that an instruction lies in."""
        above = bisect_left(self._functions, (index + 1, ""))
        return self._calls[self._functions[above - 1][1]][:_MOST_CALLERS] if above else []


def _describe(statement: Statement) -> _Step:
    mnemonic, operands = statement.keyword, statement.tokens[1:]
    registers = [_ANY_REGISTER.get(token) for token in operands]
    reads_all = mnemonic in _READS_ALL or mnemonic[0] in "bt"
    reads_all |= mnemonic in ("div", "divu") and len(operands) == len(("dividend", "divisor"))
    writes = None if reads_all or not registers else registers.pop(0)
    return _Step(mnemonic, set(filter(None, registers)), writes, statement.tokens[-1])
