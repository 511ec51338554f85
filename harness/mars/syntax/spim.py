"""The statements of SPIM and mipsy, respelt as MARS's.

Each line is read again, since commas and operators mean more here. Constants and expressions
become numbers, strings get MARS's escapes, and directives become those that mean the same.
"""

import contextlib
import re
import struct
from collections.abc import Iterator
from itertools import zip_longest

from harness.diagnostics import Diagnostic, Refusal
from harness.mars.syntax.expressions import Evaluator, not_a_constant
from harness.mars.syntax.labels import GLOBAL_DIRECTIVES, MAX_ERRORS
from harness.mars.syntax.operands import REGISTERS
from harness.mars.syntax.statements import SEGMENTS, TEXT_SEGMENTS, Statement, split_labels
from harness.mars.syntax.tokens import Mistake, is_name, is_unclosed, real
from harness.systems.mars.dialects import Dialect
from harness.text import ODD_SPACES, legible

_TOKEN = re.compile(
    rf"""
      \#.*
    | "(?:\\.?|[^"\\])*"?
    | '(?:\\[0-7]{{3}}|\\.|[^\\])'
    | (?<![\w)])-?(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][+-]?\d+)?(?![\w.])   # a real number
    | <<|>>
    | \s-(?=\d)                           # perhaps the sign of the next value in a list
    | [a-z.]+(?=\$)                       # a mnemonic with no space after it
    | [^\s,():;\#"'=+\-*/%&|^~<>{ODD_SPACES}]+
    | [^\s{ODD_SPACES}]
    """,
    re.VERBOSE | re.ASCII,
)
_ALIASES = {"$s8": "$fp", "$kt0": "$k0", "$kt1": "$k1"}
_SEGMENT_ALIASES = {".rdata": ".data", ".sdata": ".data"}
_RESERVING = (".comm", ".lcomm")
_FOR_DEBUGGERS = (
    ".aent .alias .asm0 .bgnb .end .endb .ent .file .fmask .frame .livereg .loc .mask .noalias "
    ".option .set .verstamp .vreg"
).split()
_DATA_IN_TEXT = (".word", ".space")
_LISTS = (".byte", ".half", ".word")
_REAL_LISTS = (".float", ".double")
_AMOUNTS = (".space", ".align")
_REAL_LOADS = {"li.s": ("<f", "<i"), "li.d": ("<d", "<ii")}  # the number, and its words


def respell(files: list[list[Statement]], dialect: Dialect) -> list[list[Statement]]:
    """Raises Refusal if an expression is wrong."""
    speller = _Speller(dialect)
    split = [[each for line in file for each in _read_again(line)] for file in files]
    # An instruction may use a constant that is defined further down.
    for statement in (each for file in split for each in file if is_definition(each)):
        with contextlib.suppress(Mistake):
            speller.define(statement)
    labels = {label for file in split for statement in file for label in statement.labels}
    respelt = [list(speller.file(file, labels)) for file in split]
    if speller.errors:
        raise Refusal(*speller.errors[:MAX_ERRORS])
    return respelt


def is_definition(statement: Statement) -> bool:
    return statement.tokens[1:2] == ["="]


def definitions(statements: list[Statement]) -> list[Statement]:
    """The `NAME = value` among statements that were read as MARS's."""
    lines = (each for each in statements if "=" in each.text)
    return [each for line in lines for each in _read_again(line) if is_definition(each)]


def _read_again(line: Statement) -> Iterator[Statement]:
    if not line.text or not line.tokens:  # an .eqv or a macro has changed it
        yield line
        return
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(legible(line.text)):
        if token == ";":
            parts.append([])
        elif token[0] != "#":
            parts[-1].append(_ALIASES.get(token, token))
    for tokens in filter(None, parts):
        statement = split_labels(tokens, line.origin)
        if statement.labels and statement.keyword in (*SEGMENTS, *_SEGMENT_ALIASES):
            yield statement._replace(tokens=[])
            statement = statement._replace(labels=[])
        yield statement


def _with_data_moved(statements: list[Statement]) -> Iterator[Statement]:
    """SPIM allows `.word` and `.space` among the code. From a label on, they are taken for data."""
    segment, is_moved = ".text", False
    for statement, following in zip_longest(statements, statements[1:]):
        keyword = _SEGMENT_ALIASES.get(statement.keyword, statement.keyword)
        segment = keyword if keyword in SEGMENTS else segment
        if not keyword and following and not following.labels:  # a label on a line of its own
            keyword = following.keyword
        has_name = is_moved or statement.labels not in ([], ["main"])
        is_data = segment == ".text" and keyword in _DATA_IN_TEXT and has_name
        if is_data != is_moved:
            yield Statement([], [".data" if is_data else ".text"], statement.origin)
            if is_data:
                yield Statement([], [".align", "2"], statement.origin)
        is_moved = is_data
        yield statement


class _Speller:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._constants: dict[str, int] = {}
        self._evaluator = Evaluator(self._constants, octal=dialect.octal)
        self.errors: list[Diagnostic] = []

    def define(self, statement: Statement) -> None:
        name, _, *expression = statement.tokens
        rest = [token.strip() for token in reversed(expression)]
        if not is_name(name) or name in REGISTERS:
            raise Mistake("bad-constant", f"`{name}` cannot be the name of a constant")
        value = self._evaluator.take(rest)
        if value.label:
            raise not_a_constant(value.label)
        if rest:
            raise Mistake("bad-constant", f"`{rest[-1]}` cannot follow the value of `{name}`")
        self._constants[name] = value.number

    def file(self, statements: list[Statement], labels: set[str]) -> Iterator[Statement]:
        """`labels` are those of the whole program."""
        segment = ".text"
        for statement in _with_data_moved(statements):
            shared = [it for it in statement.labels if it == "main" or self._dialect.shares_labels]
            if shared:
                yield Statement([], [".globl", *shared], statement.origin)
            keyword = _SEGMENT_ALIASES.get(statement.keyword, statement.keyword)
            if keyword in SEGMENTS:
                segment = keyword
            try:
                if keyword in _RESERVING:
                    yield from self._reservation(statement, segment)
                else:
                    yield statement._replace(tokens=self._tokens(statement, segment, labels))
            except Mistake as mistake:
                self.errors.append(statement.report(mistake))

    def _tokens(self, statement: Statement, segment: str, labels: set[str]) -> list[str]:
        keyword, operands = statement.keyword, statement.tokens[1:]
        if is_definition(statement):
            self.define(statement)
            return []
        if not keyword or keyword in _FOR_DEBUGGERS or (keyword, segment) == (".align", ".text"):
            return []
        if keyword in GLOBAL_DIRECTIVES:  # a name need not be defined unless it is used
            return [keyword, *(name for name in operands if name in labels)]
        if keyword in _REAL_LOADS:
            return [keyword, *_real_load(keyword, self._operands(operands))]
        if keyword in _AMOUNTS:
            amount = self._operands(operands)
            if amount and is_name(amount[0]):
                raise not_a_constant(amount[0])
            return [keyword, *amount]
        if segment not in TEXT_SEGMENTS and not re.match(
            r"\.[a-z]", keyword
        ):  # more of the last directive
            return self._operands(statement.tokens, is_list=True)
        is_list = keyword in (*_LISTS, *_REAL_LISTS)
        word = _SEGMENT_ALIASES.get(keyword, statement.tokens[0])
        return [word, *self._operands(operands, is_list=is_list)]

    def _reservation(self, statement: Statement, segment: str) -> Iterator[Statement]:
        operands = self._operands(statement.tokens[1:])
        if not operands:
            raise Mistake("bad-directive", f"{statement.keyword} needs a name and a size")
        name, *size = operands
        yield statement._replace(tokens=[])
        yield Statement([], [".data"], statement.origin)
        yield Statement([], [".align", "2"], statement.origin)
        yield Statement([name], [".space", *size], statement.origin)
        if statement.keyword == ".comm":
            yield Statement([], [".globl", name], statement.origin)
        yield Statement([], [segment], statement.origin)

    def _operands(self, tokens: list[str], *, is_list: bool = False) -> list[str]:
        rest: list[str] = []  # a stack, with the next token on top
        for token in reversed(tokens):
            rest.append(token.strip())
            if is_list and token[0].isspace() and not self._dialect.needs_commas:
                rest.append(",")
        operands: list[str] = []
        while rest:
            is_base = rest[-1] == "(" and len(rest) > 1 and rest[-2] in REGISTERS
            if rest[-1] == ",":
                rest.pop()
            elif rest[-1][0] == '"':
                operands.append(self._string(rest.pop()))
            elif is_base or rest[-1] in REGISTERS or not self._starts_expression(rest):
                operands.append(rest.pop())
            else:
                number, label = self._evaluator.take(rest)
                if label is None:
                    operands.append(str(number))
                else:
                    operands += [label, "+", str(number)] if number else [label]
        return operands

    def _starts_expression(self, rest: list[str]) -> bool:
        is_real = "." in rest[-1] and real(rest[-1]) is not None
        return not is_real and self._evaluator.starts_expression(rest[-1])

    def _string(self, token: str) -> str:
        """Text is kept as UTF-8. Each byte becomes one character of a MARS string."""
        if is_unclosed(token):
            raise Mistake("unclosed-string", "this string has no closing quote", 'end it with "')
        text = token[1:-1].encode(errors="replace").decode("latin-1")
        text = re.sub(self._dialect.escapes, lambda escape: _unescaped(escape[0]), text)
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _unescaped(escape: str) -> str:
    if escape[1] == "X":
        return chr(int(escape[2:], 16))
    if escape[1].isdigit():
        return chr(int(escape[1:], 8))
    return {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1])


def _real_load(mnemonic: str, operands: list[str]) -> list[str]:
    """The operands of `li.s` or `li.d`, with the number as the words that hold it."""
    value = real(operands[1]) if len(operands) == 2 else None
    if value is None:
        tip = f"write it as `{mnemonic} $f2, 1.5`"
        raise Mistake("bad-operands", f"`{mnemonic}` takes a register and a real number", tip)
    as_real, as_words = _REAL_LOADS[mnemonic]
    try:
        words = struct.unpack(as_words, struct.pack(as_real, value))
    except OverflowError:
        raise Mistake("bad-constant", f"{operands[1]} is too large for `{mnemonic}`") from None
    return [operands[0], *map(str, words)]
