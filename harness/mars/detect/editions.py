"""Detection of the edition of MARS, from the source alone.

Syntax that only one edition accepts settles it. Failing that, we look at where the program
expects a random number, because the wrong guess there would go unnoticed.
"""

from collections import Counter

from harness.mars.detect.result_register import expects_v0
from harness.mars.syntax.labels import GLOBAL_DIRECTIVES
from harness.mars.syntax.operands import BARE_REGISTERS, REGISTERS
from harness.mars.syntax.statements import SEGMENTS, TEXT_SEGMENTS, Statement
from harness.mars.syntax.tokens import is_binary
from harness.systems.mars.dialects import MARS, PITT_2018, PITT_2024, Dialect

_STORES = ("sb", "sh", "sw")
_LOGIC = ("and", "or", "xor", "andi", "ori", "xori")
_BARE_FLOAT_REGISTERS = [name for name, each in BARE_REGISTERS.items() if each.prefix == "$f"]


def detect_dialect(statements: list[Statement]) -> Dialect:
    labels: Counter[str] = Counter()
    operands: Counter[str] = Counter()
    keywords, has_main, has_binary = set(), False, False
    for statement in statements:
        keyword = statement.keyword
        keywords.add(keyword)
        if statement.labels:
            labels.update(statement.labels)
        if keyword in GLOBAL_DIRECTIVES:
            has_main |= "main" in statement.tokens
        elif keyword == ".extern":
            labels.update(statement.tokens[1:2])
        elif keyword.startswith("."):  # the `at` of `.set at` is no register
            has_binary |= any(map(is_binary, statement.tokens))
        else:
            operands.update(statement.tokens[1:])
    bare = sum(operands[name] for name in BARE_REGISTERS if name not in labels)
    reuses_locals = any(name[0] == "_" and times > 1 for name, times in labels.items())
    has_stack_words = bool(keywords & {"push", "pop"})
    pitt_syntax = bare or has_stack_words or has_binary or any(map(is_binary, operands))
    mostly_bare = bare > sum(operands[name] for name in REGISTERS)

    if not (mostly_bare or (has_main and pitt_syntax)):
        only_2024 = ".global" in keywords and (reuses_locals or expects_v0(statements))
        return PITT_2024 if has_main and only_2024 else MARS
    bare_floats = any(name in operands and name not in labels for name in _BARE_FLOAT_REGISTERS)
    if ".global" in keywords or reuses_locals or bare_floats:
        return PITT_2024
    if any(map(_is_2018_only, statements)) or _shares_local_labels(statements):
        return PITT_2018
    return PITT_2024 if expects_v0(statements) else PITT_2018


def _is_2018_only(statement: Statement) -> bool:
    """Whether it is a store with its address first, or logic with only two operands."""
    operands = statement.tokens[1:]
    if statement.keyword in _STORES:
        return bool(operands) and operands[0] not in REGISTERS and operands[0] not in BARE_REGISTERS
    return statement.keyword in _LOGIC and len(operands) == 2  # as in `and t0, 1`


def _shares_local_labels(statements: list[Statement]) -> bool:
    """Whether code jumps to a label such as `_loop` from under another ordinary label."""
    function, in_text = "", True
    owners: dict[str, str] = {}
    uses = []
    for statement in statements:
        if in_text:
            for label in statement.labels:
                if label[0] == "_":
                    owners[label] = function
                elif not statement.is_from_macro:
                    function = label
            uses += [(token, function) for token in statement.tokens[1:] if token[0] == "_"]
        if statement.keyword in SEGMENTS:
            in_text = statement.keyword in TEXT_SEGMENTS
    return any(owners.get(label, user) != user for label, user in uses)
