"""Detection of what no Linux process can have: kernel mode, or the devices' addresses."""

import itertools
from collections.abc import Sequence

from harness.arch.mips import coprocessor
from harness.mars.syntax.statements import KERNEL_SEGMENTS, Statement
from harness.mars.syntax.tokens import integer

_WORDS = 2**32
# Every tool of MARS lies in here. A constant above it is far likelier a small negative number.
_TOOLS = range(0xFFFF_0000, 0xFFFF_9000)
_KEYBOARD_AND_DISPLAY = range(0xFFFF_0000, 0xFFFF_0020)
_HALF = 16
_LOOKAHEAD = 30  # statements
_ON_BITS = frozenset("and andi xor xori nor not srl sra srlv srav beq bne slt sltu".split())


def first_need(files: list[list[Statement]]) -> Statement | None:
    """A statement that only the replay can run."""
    every = itertools.chain.from_iterable(files)
    kernel = (it for it in every if it.keyword in (*KERNEL_SEGMENTS, *coprocessor.OPERATIONS))
    return next(kernel, None) or first_device(files)


def first_device(files: list[list[Statement]]) -> Statement | None:
    for statements in files:
        for index, statement in enumerate(statements):
            if _names_device(statement):
                following = statements[index + 1 : index + _LOOKAHEAD]
                if not _is_plain_number(statement, following):
                    return statement
    return None


def _names_device(statement: Statement) -> bool:
    shift = _HALF if statement.keyword == "lui" else 0
    for token in statement.tokens:
        if token[0] in "-0123456789" and (value := integer(token)) is not None:
            wanted = _KEYBOARD_AND_DISPLAY if token[0] == "-" else _TOOLS
            if (value << shift) % _WORDS in wanted:
                return True
    return False


def _is_plain_number(statement: Statement, following: Sequence[Statement]) -> bool:
    """0xffff0000 is also a common mask. The first use of its register tells."""
    if statement.keyword in _ON_BITS:
        return True
    if statement.keyword not in ("li", "lui"):
        return False
    register = statement.tokens[1]
    uses = (each.keyword for each in following if register in each.tokens[1:])
    return next((each for each in uses if each != "ori"), None) in _ON_BITS
