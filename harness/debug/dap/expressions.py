"""The grammar of watches and conditions: C's integer expressions, and an assembler's addresses."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from harness.diagnostics import Refusal, refuse

MAX_TOKENS = 200

_TOKEN = re.compile(
    r"""(?P<character>'(?:\\x[0-9a-fA-F]{2}|\\[0abfnrtv\\'"]|[^'\\\0\r\n])')
    | (?P<number>\d+\.\d+|\d\w*)
    | (?P<name>heap\#\d+(?:\.\w+)? | [\w.$]+)
    | << | >> | [<>=!]= | && | \|\| | \S""",
    re.VERBOSE,
)
_LEVELS = ("||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_WIDEST_SHIFT = 128


def _divide(left: Any, right: Any) -> Any:
    """Integers round towards zero, as they do on the machine."""
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _shift_left(left: Any, right: Any) -> Any:
    if right > _WIDEST_SHIFT:
        raise OverflowError
    return left << right


BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "<<": _shift_left,
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
}
UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}


class Operation(NamedTuple):
    """Beside C's signs: `index` is `a[i]`, `load` is `*a` or `[a]`, and `offset` is `4(a)`."""

    sign: str
    operands: tuple["Expression", ...]


Expression = int | float | str | Operation  # a string is a name


def parse_expression(text: str) -> Expression:
    """A comparison binds more loosely than `&` and `|`, so `flags & 4 == 4` means what it says."""
    return _ExpressionParser(text).whole()


def names_in(expression: Expression) -> list[str]:
    if isinstance(expression, Operation):
        return [name for each in expression.operands for name in names_in(each)]
    return [expression] if isinstance(expression, str) else []


class _ExpressionParser:
    def __init__(self, text: str) -> None:
        self._tokens = [each for each in _TOKEN.finditer(text) if each[0] != "#"][::-1]
        if len(self._tokens) > MAX_TOKENS:
            raise refuse("usage", f"An expression can have at most {MAX_TOKENS} parts.")

    def whole(self) -> Expression:
        expression = self._binary()
        if self._tokens:
            raise self._unexpected()
        return expression

    @property
    def _next(self) -> str:
        return self._tokens[-1][0] if self._tokens else ""

    def _accept(self, sign: str) -> bool:
        return self._next == sign and bool(self._tokens.pop())

    def _closed(self, inner: Expression, sign: str) -> Expression:
        if not self._accept(sign):
            raise self._unexpected()
        return inner

    def _unexpected(self) -> Refusal:
        if self._next == "=":
            return refuse("usage", "To compare two values, write `==`.")
        what = f"`{self._next}` cannot stand there" if self._tokens else "That is unfinished"
        return refuse("usage", f"{what}. Write an expression such as `deck[3] > 10`.")

    def _binary(self, lowest: int = 0) -> Expression:
        left = self._unary()
        while (level := _PRECEDENCE.get(self._next, -1)) >= lowest:
            left = Operation(self._tokens.pop()[0], (left, self._binary(level + 1)))
        return left

    def _unary(self) -> Expression:
        if self._next not in (*UNARY, "&", "*"):
            return self._indexed()
        sign, operand = self._tokens.pop()[0], self._unary()
        match sign, operand:
            case "-", Operation("offset", (offset, base)):
                return _load(Operation("-", (base, offset)))
        return _load(operand) if sign == "*" else Operation(sign, (operand,))

    def _indexed(self) -> Expression:
        expression = self._atom()
        if self._accept("("):
            return Operation("offset", (expression, self._closed(self._binary(), ")")))
        while self._accept("["):
            expression = Operation("index", (expression, self._closed(self._binary(), "]")))
        return expression

    def _atom(self) -> Expression:
        if self._accept("("):
            return self._closed(self._binary(), ")")
        if self._accept("["):
            address = self._binary()
            if self._accept(","):
                address = Operation("+", (address, self._binary()))
            return _load(self._closed(address, "]"))
        if not (self._tokens and self._tokens[-1].lastgroup):
            raise self._unexpected()
        token = self._tokens.pop()
        try:
            return token["name"] or _literal(token)
        except ValueError:
            raise refuse("usage", f"`{token[0]}` is not a number.") from None


def _literal(token: re.Match[str]) -> int | float:
    if token["character"]:
        return ord(ast.literal_eval(token[0]))
    return float(token[0]) if "." in token[0] else int(token[0], 0)


def _load(address: Expression) -> Operation:
    return Operation("load", (address,))
