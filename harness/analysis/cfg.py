"""The control-flow graph of one function: its blocks, and the live registers at each."""

from collections.abc import Callable, Collection, Container, Iterable

from harness.analysis.code import Code
from harness.arch.instruction import FLAGS, Flow, Instruction

Implicit = Callable[[int, Instruction], Iterable[str]]  # the registers that a call reads or writes

_FALLS_THROUGH = (Flow.NEXT, Flow.BRANCH, Flow.CALL, Flow.SYSTEM_CALL)


def successors(instruction: Instruction, address: int) -> list[int]:
    falls_through = instruction.flow in _FALLS_THROUGH or instruction.predicate
    found = [address + instruction.size] if falls_through else []
    if instruction.flow in (Flow.BRANCH, Flow.JUMP) and isinstance(instruction.target, int):
        found.append(instruction.target)
    return found


def reachable(
    code: Code, starts: Iterable[int], boundaries: Container[int], dead_ends: Container[int] = ()
) -> set[int]:
    """The instructions that plain branches lead to, without entering `boundaries`."""
    pending = [each for each in starts if each in code.instructions]
    seen = set(pending)
    while pending:
        address = pending.pop()
        if address not in dead_ends:
            for each in successors(code.instructions[address], address):
                if each in code.instructions and each not in seen and each not in boundaries:
                    seen.add(each)
                    pending.append(each)
    return seen


def leaders(code: Code, body: Collection[int]) -> set[int]:
    """Where blocks start, other than at the entry."""
    branches = (at for at in body if code.instructions[at].flow in (Flow.BRANCH, Flow.JUMP))
    found = {each for at in branches for each in successors(code.instructions[at], at)}
    return found | {code.after(at) for at in body if _ends_predication(code, at)}


def _ends_predication(code: Code, address: int) -> bool:
    """Paths stay apart through instructions on the same flags, since their outcomes go together."""
    instruction = code.instructions[address]
    if not instruction.predicate:
        return False
    following = code.instructions.get(address + instruction.size)
    goes_on = following and (following.predicate or following.condition or following.governs)
    may_set_flags = instruction.flow is Flow.CALL or FLAGS in instruction.writes
    return may_set_flags or not goes_on


def live_registers(
    code: Code,
    body: Collection[int],
    also_read: Implicit,
    also_written: Implicit = lambda *_: (),
    dead_ends: Container[int] = (),
) -> dict[int, frozenset[str]]:
    """For each instruction, the registers that some path from it reads before writing."""
    facts = {}
    predecessors: dict[int, list[int]] = {address: [] for address in body}
    for address in body:
        instruction = code.instructions[address]
        onward = [] if address in dead_ends else successors(instruction, address)
        following = [each for each in onward if each in predecessors]
        for each in following:
            predecessors[each].append(address)
        reads = frozenset((*instruction.reads, *also_read(address, instruction)))
        written = (*instruction.writes, *also_written(address, instruction))
        writes = frozenset(() if instruction.predicate else written)
        facts[address] = (reads, writes, following)
    live = dict.fromkeys(body, frozenset[str]())
    pending = dict.fromkeys(sorted(body))
    while pending:
        address, _ = pending.popitem()
        reads, writes, following = facts[address]
        now = reads.union(*(live[each] - writes for each in following))
        if now != live[address]:
            live[address] = now
            pending.update(dict.fromkeys(predecessors[address]))
    return live
