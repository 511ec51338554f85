"""Telling the editions of MARS apart, from the source alone.

Syntax that only one edition accepts settles it. Failing that, we look at where the program
expects a random number, because the wrong guess there would go unnoticed.
"""

from collections import Counter

from harness.mars.dialects import MARS, PITT_2018, PITT_2024, Dialect
from harness.mars.labels import GLOBAL_DIRECTIVES
from harness.mars.operands import BARE_REGISTERS, REGISTERS
from harness.mars.statements import Statement
from harness.mars.tokens import integer, is_binary

_LOOKAHEAD = 24
_MOVED_SERVICES = (30, 41, 42)
_V0, _A0 = REGISTERS["$v0"], REGISTERS["$a0"]
_ANY_REGISTER = REGISTERS | BARE_REGISTERS
_STORES = ("sb", "sh", "sw")
_LOGIC = ("and", "or", "xor", "andi", "ori", "xori")
_READS_FIRST_OPERAND = (*_STORES, "push", "mtc1", "mult", "multu", "jr", "mthi", "mtlo")


def detect_dialect(statements: list[Statement]) -> Dialect:
    labels = Counter(label for statement in statements for label in statement.labels)
    keywords = {statement.keyword for statement in statements}
    operands = Counter(token for statement in statements for token in statement.tokens[1:])
    bare = sum(operands[name] for name in BARE_REGISTERS if name not in labels)
    has_main = any(
        statement.keyword in GLOBAL_DIRECTIVES and "main" in statement.tokens
        for statement in statements
    )
    reuses_locals = any(name[0] == "_" and times > 1 for name, times in labels.items())
    pitt_syntax = bare or keywords & {"push", "pop"} or any(map(is_binary, operands))
    mostly_bare = bare > sum(operands[name] for name in REGISTERS)

    if not (mostly_bare or (has_main and pitt_syntax)):
        only_2024 = ".global" in keywords and (reuses_locals or _expects_v0(statements))
        return PITT_2024 if has_main and only_2024 else MARS
    bare_floats = any(f"f{n}" in operands and f"f{n}" not in labels for n in range(32))
    if ".global" in keywords or reuses_locals or bare_floats:
        return PITT_2024
    if any(map(_is_2018_only, statements)) or _shares_local_labels(statements):
        return PITT_2018
    return PITT_2024 if _expects_v0(statements) else PITT_2018


def _is_2018_only(statement: Statement) -> bool:
    operands = statement.tokens[1:]
    if statement.keyword in _STORES:
        return bool(operands) and operands[0] not in _ANY_REGISTER
    return statement.keyword in _LOGIC and len(operands) == len(("register", "number"))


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
                elif len(statement.origin) == 1:
                    function = label
            uses += [(token, function) for token in statement.tokens[1:] if token[0] == "_"]
        in_text = {".text": True, ".data": False}.get(statement.keyword, in_text)
    return any(owners.get(label, user) != user for label, user in uses)


def _expects_v0(statements: list[Statement]) -> bool:
    """Whether most syscalls 30, 41 and 42 are followed by a use of $v0 and not of $a0."""
    code = [statement.tokens for statement in statements if statement.tokens]
    votes, service = 0, None
    for index, tokens in enumerate(code):
        if tokens[0].lower() == "syscall" and service in _MOVED_SERVICES:
            votes += _vote(code[index + 1 : index + _LOOKAHEAD])
        elif len(tokens) > 1 and _ANY_REGISTER.get(tokens[1]) == _V0:
            service = integer(tokens[-1], binary=True)
    return votes > 0


def _vote(following: list[list[str]]) -> int:
    """1 if the code uses the $v0 that a syscall left, -1 if it uses the $a0, else 0."""
    votes = {_V0: 1, _A0: -1}
    for mnemonic, *operands in following:
        keyword = mnemonic.lower()
        registers = [_ANY_REGISTER.get(token) for token in operands]
        reads_all = keyword in _READS_FIRST_OPERAND or keyword[0] in "bt"
        reads_all |= keyword in ("div", "divu") and len(operands) == len(("dividend", "divisor"))
        for register in registers if reads_all else registers[1:]:
            if register in votes:
                return votes[register]
        if keyword in ("syscall", "jal"):
            return votes.get(_A0, 0)
        if keyword == "jr":
            return votes.get(_V0, 0)
        if not reads_all and registers and registers[0]:
            votes.pop(registers[0], None)
    return 0
