"""The constant expressions of SPIM and mipsy, which have C's operators and precedence."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from harness.mars.syntax.tokens import Mistake, integer, is_name, signed_word

MAX_DEPTH = 64
_WORD_BITS = 32
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[oO][0-7]{1,22}|[0-9]{1,20}")


class ExpressionValue(NamedTuple):
    """A number, perhaps to be added to a label's address."""

    number: int
    label: str | None = None


def _quotient(dividend: int, divisor: int) -> int:
    """As in C, it is rounded towards zero."""
    if divisor == 0:
        raise Mistake("bad-constant", "this expression divides by zero")
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _shift_amount(amount: int) -> int:
    if not 0 <= amount < _WORD_BITS:
        raise Mistake("bad-constant", f"this expression shifts by {amount}", "use 0 to 31")
    return amount


_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv}
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {  # precedence and meaning
    "|": (1, operator.or_),
    "^": (2, operator.xor),
    "&": (3, operator.and_),
    "<<": (4, lambda value, amount: value << _shift_amount(amount)),
    ">>": (4, lambda value, amount: value >> _shift_amount(amount)),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, _quotient),
    "%": (6, lambda dividend, divisor: dividend - divisor * _quotient(dividend, divisor)),
}
OPERATORS = frozenset((*_UNARY, *_BINARY))


class Evaluator:
    """It takes tokens from `rest`, a stack with the next one on top."""

    def __init__(self, constants: Mapping[str, int], *, octal: bool) -> None:
        self._constants, self._octal = constants, octal

    def starts_expression(self, token: str) -> bool:
        return token in ("(", *_UNARY) or is_name(token) or self._literal(token) is not None

    def take(self, rest: list[str]) -> ExpressionValue:
        """The longest expression that comes next. Its number is a signed word."""
        value = self._expression(rest, 0, 0)
        return value._replace(number=signed_word(value.number))

    def _expression(self, rest: list[str], above: int, depth: int) -> ExpressionValue:
        left = self._operand(rest, depth)
        while rest and rest[-1] in _BINARY and _BINARY[rest[-1]][0] > above:
            sign = rest.pop()
            precedence, apply = _BINARY[sign]
            right = self._expression(rest, precedence, depth)
            if right.label and (sign != "+" or left.label):
                raise not_a_constant(right.label)
            if left.label and sign not in ("+", "-"):
                raise not_a_constant(left.label)
            left = ExpressionValue(
                _within_64_bits(apply(left.number, right.number)), left.label or right.label
            )
        return left

    def _operand(self, rest: list[str], depth: int) -> ExpressionValue:
        if depth > MAX_DEPTH:
            raise Mistake("too-large", f"this expression is nested more than {MAX_DEPTH} deep")
        if not rest:
            raise Mistake("bad-constant", "a number is missing at the end of this expression")
        token = rest.pop()
        if token in _UNARY:
            value = self._operand(rest, depth + 1)
            if value.label:
                raise not_a_constant(value.label)
            return ExpressionValue(_UNARY[token](value.number))
        if token == "(":
            value = self._expression(rest, 0, depth + 1)
            if not rest or rest.pop() != ")":
                raise Mistake("bad-constant", "a `(` in this expression has no `)`")
            return value
        if token in self._constants:
            return ExpressionValue(self._constants[token])
        if is_name(token):
            return ExpressionValue(0, token)
        if (number := self._literal(token)) is None:
            raise Mistake("bad-constant", f"`{token}` is not an integer or a constant")
        return ExpressionValue(number)

    def _literal(self, token: str) -> int | None:
        if token[0] == "'":
            return integer(token)
        if not _NUMBER.fullmatch(token):
            return None
        if not token.isdecimal():
            return int(token, 0)
        is_octal = self._octal and token[0] == "0" and set(token).isdisjoint("89")
        return int(token, 8 if is_octal else 10)


def _within_64_bits(number: int) -> int:
    if abs(number) >= 2**64:
        raise Mistake("bad-constant", "this expression is too large for 64 bits")
    return number


def not_a_constant(name: str) -> Mistake:
    if name[0] == "$":
        tip = "an expression is worked out before the program runs; write an address as `4($t0)`"
        return Mistake("bad-constant", f"`{name}` cannot be part of an expression", tip)
    tip = f"define it above this line, as in `{name} = 10`"
    return Mistake("bad-constant", f"`{name}` is not a constant", tip)
