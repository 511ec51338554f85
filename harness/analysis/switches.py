"""Jump tables, and the targets of an indirect jump through one."""

from collections.abc import Container
from typing import NamedTuple

from harness.analysis import cfg
from harness.analysis.code import Code
from harness.arch.instruction import Flow

_MAX_TABLE = 1024


class SwitchTable(NamedTuple):
    """`length` is known if the index was tested. An entry is shifted left before it is used."""

    start: int
    entry_size: int
    length: int | None = None
    signed: bool = False
    shift: int = 0


def cases(
    code: Code,
    table: SwitchTable | None,
    anchor: int,
    jump: int,
    entry: int,
    functions: Container[int],
) -> list[int]:
    """The targets of a jump in the function at `entry`; none if we cannot tell.

    It goes to `anchor` plus an entry of the table, or without one plus something unknown.
    """
    if not table and (row := _row_of_jumps(code, anchor)):
        return row
    if code.is_compiled(jump) and anchor and not (table and table.length):
        return _otherwise_unreached(code, jump, entry, functions)
    return _entries(code, table, anchor) if table else []


def _entries(code: Code, table: SwitchTable, anchor: int) -> list[int]:
    """A table ends at the next label or instruction, or at an entry that does not lead to code."""
    image, targets = code.image, dict[int, None]()
    for index in range(min(table.length or _MAX_TABLE, _MAX_TABLE)):
        at = table.start + index * table.entry_size
        content, label = image.read(at, table.entry_size), image.label_at(at)
        number = int.from_bytes(content, image.target.byte_order, signed=table.signed)
        pointer = (anchor + (number << table.shift)) % (1 << 8 * image.target.word)
        target = image.target.code_address(pointer)
        has_ended = (
            not content or at in code.instructions or (label and label.address > table.start)
        )
        if has_ended or target not in code.instructions:
            break
        targets[target] = None
    return list(targets)


def _row_of_jumps(code: Code, address: int) -> list[int]:
    found = []
    while (instruction := code.instructions.get(address)) and instruction.flow is Flow.JUMP:
        found.append(address)
        address += instruction.size
    return found if len(found) > 1 else []


def _otherwise_unreached(code: Code, jump: int, entry: int, functions: Container[int]) -> list[int]:
    """A compiler's table has no label after it. With one switch, its cases are the rest."""
    seen = cfg.reachable(code, [entry], functions)
    found, address = [], code.after(jump)
    while address in code.instructions and address not in functions:
        instruction = code.instructions[address]
        if instruction.flow is Flow.JUMP and isinstance(instruction.target, str):
            return []
        if address not in seen and instruction.mnemonic != "nop":
            found.append(address)
            seen |= cfg.reachable(code, [address], functions)
        address += instruction.size
    return found
