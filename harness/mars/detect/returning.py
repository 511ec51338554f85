"""The signs that a program ends by returning from `main`, which in MARS is a crash."""

from typing import NamedTuple

from harness.mars.syntax.labels import GLOBAL_DIRECTIVES, scoped
from harness.mars.syntax.operands import REGISTERS
from harness.mars.syntax.statements import Statement
from harness.mars.syntax.tokens import integer
from harness.systems.mars.services import EXIT, EXIT_WITH

_V0, _RA, _ZERO = REGISTERS["$v0"], REGISTERS["$ra"], REGISTERS["$zero"]
_EXITS = (EXIT, EXIT_WITH)
_CALLS = ("jal", "jalr", "bal", "bgezal", "bltzal")
_JUMPS = ("j", "b", "jr", "eret")
_SAVES = ("sw", "push")
_FROM_ZERO = ("add", "addu", "addi", "addiu", "or", "ori")


class _ReturnPath(NamedTuple):
    at: int
    has_link: bool = True  # $ra is as it was at the start
    has_copy: bool = False  # that value has been saved


def return_from_main(files: list[list[Statement]]) -> Statement | None:
    """The instruction by which `main` returns, if MARS could not end the program in another way."""
    code = _Code(files)
    main = code.labels.get("main")
    if main is None:
        return None
    start = main if code.has_global_main else 0
    if code.may_end(start) or not code.find_return(start):
        return None
    return code.find_return(main)


def services_named(statements: list[Statement]) -> set[int]:
    """The constants that are put in $v0 last before a `syscall`."""
    found, service = set(), None
    for statement in statements:
        if _sets_v0(statement):
            service = _constant(statement)
        elif statement.keyword == "syscall" and service is not None:
            found.add(service)
    return found


def _sets_v0(instruction: Statement) -> bool:
    is_first = [*map(REGISTERS.get, instruction.tokens[1:2])] == [_V0]
    return is_first and instruction.keyword not in _SAVES and instruction.keyword[0] not in "bj"


def _constant(instruction: Statement) -> int | None:
    mnemonic, operands = instruction.keyword, instruction.tokens[1:]
    from_zero = mnemonic in _FROM_ZERO and _ZERO in map(REGISTERS.get, operands)
    return integer(operands[-1]) if mnemonic in ("li", "la") or from_zero else None


class _Code:
    def __init__(self, files: list[list[Statement]]) -> None:
        self._instructions: list[Statement] = []
        self.labels: dict[str, int] = {}
        self.has_global_main = False
        taken: set[str] = set()
        self._side_entries: list[int] = []  # where a handler or a jump through a register may go
        for scope, statement in scoped(files):
            if statement.keyword in GLOBAL_DIRECTIVES:
                self.has_global_main |= "main" in statement.tokens
            elif statement.keyword == ".ktext":
                self._side_entries.append(len(self._instructions))
            elif statement.keyword == "la" or not scope.in_text:
                taken.update(statement.tokens)
            if scope.in_text:
                self.labels.update(dict.fromkeys(statement.labels, len(self._instructions)))
                if statement.tokens and statement.keyword[0] != ".":
                    self._instructions.append(statement)
        self._side_entries += (at for label, at in self.labels.items() if label in taken)

    def may_end(self, start: int) -> bool:
        """Whether a path from there can come to an exit, or run off the end of the code."""
        seen: set[tuple[int, bool]] = set()  # an instruction, and whether $v0 may name an exit
        pending = [(start, False), *((at, True) for at in self._side_entries)]
        while pending:
            at, is_exit = state = pending.pop()
            if state in seen:
                continue
            seen.add(state)
            if at == len(self._instructions):
                return True
            instruction = self._instructions[at]
            if instruction.keyword == "syscall" and is_exit:
                return True
            if _sets_v0(instruction):
                is_exit = _constant(instruction) in (None, *_EXITS)
            is_call = instruction.keyword in _CALLS
            for following in self._successors(at, into_calls=True):
                pending.append((following, is_exit or (is_call and following == at + 1)))
        return False

    def find_return(self, start: int) -> Statement | None:
        seen, pending = set(), [_ReturnPath(start)]
        while pending:
            path = pending.pop()
            if path in seen or path.at == len(self._instructions):
                continue
            seen.add(path)
            instruction = self._instructions[path.at]
            mnemonic, registers = instruction.keyword, [*map(REGISTERS.get, instruction.tokens[1:])]
            if mnemonic in _JUMPS and registers[:1] == [_RA]:
                if path.has_link:
                    return instruction
            elif mnemonic == "jr" and path.has_copy and self._is_copy_of_link(instruction):
                return instruction
            elif mnemonic in _CALLS:
                path = path._replace(has_link=False)
            elif registers[:1] == [_RA] and mnemonic not in _SAVES:
                path = path._replace(has_link=path.has_copy and mnemonic != "la")
            elif _RA in registers:
                path = path._replace(has_copy=path.has_copy or path.has_link)
            pending += (path._replace(at=at) for at in self._successors(path.at, into_calls=False))
        return None

    def _is_copy_of_link(self, jump: Statement) -> bool:
        return any(each.tokens == ["move", jump.tokens[-1], "$ra"] for each in self._instructions)

    def _successors(self, at: int, *, into_calls: bool) -> list[int]:
        instruction = self._instructions[at]
        mnemonic, target = instruction.keyword, self.labels.get(instruction.tokens[-1])
        following = [] if mnemonic in _JUMPS else [at + 1]
        if target is None or mnemonic[0] not in "bj" or (mnemonic in _CALLS and not into_calls):
            return following
        return [*following, target]
