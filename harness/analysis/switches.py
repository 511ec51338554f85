"""Where a jump through a register can go, when the register came from a table."""

from collections.abc import Container

from harness.analysis import body
from harness.analysis.code import Code
from harness.analysis.instruction import Flow
from harness.analysis.values import Kind, Opaque, Value

_MAX_TABLE = 1024


def cases(code: Code, value: Value, jump: int, entry: int, functions: Container[int]) -> list[int]:
    """The targets of a jump in the function at `entry`; none if we cannot tell."""
    if isinstance(value.base, Opaque) and value.kind is Kind.TABLE:
        return _addresses_in(code, value.base.where)
    if value.offset in code.instructions and code.is_compiled(jump):
        return _otherwise_unreached(code, jump, entry, functions)
    return []


def _addresses_in(code: Code, table: int) -> list[int]:
    """A table ends at the next label, or at a word that is not the address of code."""
    word = code.target.word
    targets: dict[int, None] = {}
    for at in range(table, table + _MAX_TABLE * word, word):
        target, label = code.image.number(at, word) or 0, code.image.label_at(at)
        if target not in code.instructions or (label and label.address > table):
            break
        targets[target] = None
    return list(targets)


def _otherwise_unreached(code: Code, jump: int, entry: int, functions: Container[int]) -> list[int]:
    """A compiler's table of offsets has no visible end. With one switch, its cases are the rest."""
    seen = body.reachable(code, [entry], functions)
    found, address = [], jump + code.instructions[jump].size
    while address in code.instructions and address not in functions:
        instruction = code.instructions[address]
        if instruction.flow is Flow.JUMP and isinstance(instruction.target, str):
            return []
        if address not in seen and instruction.mnemonic != "nop":
            found.append(address)
            seen |= body.reachable(code, [address], functions)
        address += instruction.size
    return found
