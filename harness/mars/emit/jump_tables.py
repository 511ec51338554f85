"""Tables of `j` instructions, which a program enters at 4 times an index.

Here each entry takes 8 bytes, with its delay slot. So in a program that has such a table, a jump
through a register first doubles any offset into it. Other programs get no extra code.
"""

from typing import NamedTuple

from harness.mars.syntax.forms import FORMS
from harness.mars.syntax.labels import Labels, scoped
from harness.mars.syntax.operands import Register
from harness.mars.syntax.statements import Statement

MAX_TABLES = 16
_MARS_ENTRY_BYTES = 4
_MAX_IMMEDIATE = 0x7FFF  # of `sltiu`


class JumpTable(NamedTuple):
    symbol: str
    entries: int


def find_tables(files: list[list[Statement]], labels: Labels) -> list[JumpTable]:
    """A table is a run of jumps whose first label `la` takes, and whose others are unused."""
    statements = [statement for file in files for statement in file]
    taken = {name for each in statements if each.keyword == "la" for name in each.tokens[2:3]}
    used = {name for each in statements for name in each.tokens[1:]}
    tables: list[JumpTable] = []
    in_table = False
    for scope, statement in scoped(files):
        if not scope.in_text:
            continue
        for name in statement.labels:
            if name in taken and (label := labels.defined_as(name, scope)):
                tables.append(JumpTable(label.symbol, 0))
                in_table = True
            elif in_table and tables[-1].entries and name in used:
                in_table = False
        if in_table and statement.keyword in FORMS:
            in_table = statement.keyword in ("j", "b")
            if in_table:
                tables[-1] = tables[-1]._replace(entries=tables[-1].entries + 1)
    return [table for table in tables if table.entries > 1][:MAX_TABLES]


def destination(register: Register, tables: list[JumpTable]) -> str:
    """Code that leaves in $at where a jump through a register must go."""
    lines = []
    for table in tables:
        offset = f"la $at, {table.symbol}; subu $at, {register}, $at"
        size = min(_MARS_ENTRY_BYTES * table.entries, _MAX_IMMEDIATE)
        lines += [
            f"{offset}; sltiu $at, $at, {size}; beqz $at, 6f; nop",
            f"{offset}; addu $at, $at, {register}; b 7f; nop; 6:",
        ]
    return "; ".join([*lines, f"move $at, {register}; 7: "]).replace("; ", "\n")
