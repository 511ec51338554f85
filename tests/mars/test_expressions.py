"""Constant expressions, against Python's own parser, which has C's precedence for these."""

import ast
import operator
import random

import pytest

from harness.diagnostics import Refusal
from harness.mars.syntax.spim import respell
from harness.mars.syntax.statements import read_statements
from harness.systems.mars.dialects import MIPSY

MEANINGS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: int(a / b),
    ast.Mod: lambda a, b: a - b * int(a / b),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
}


def value_of(expression):
    source = f"N = 7\nX = {expression}\nli $t0, X\nli $t0, {expression}\n"
    (file,) = respell([read_statements("/main.s", lambda _: source)], MIPSY)
    named, direct = (int(statement.tokens[-1]) for statement in file[-2:])
    assert named == direct
    return direct


def expected(node):
    if isinstance(node, ast.BinOp):
        left, right = expected(node.left), expected(node.right)
        if isinstance(node.op, (ast.LShift, ast.RShift)) and not 0 <= right < 32:
            raise OverflowError
        value = MEANINGS[type(node.op)](left, right)
        if abs(value) > 2**50:
            raise OverflowError
        return value
    if isinstance(node, ast.UnaryOp):
        return MEANINGS[type(node.op)](expected(node.operand))
    return 7 if isinstance(node, ast.Name) else node.value


def random_expression(chance, depth):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(
            ["N", *(spell(chance.randrange(20)) for spell in (str, hex, bin, oct))]
        )
    left, right = (random_expression(chance, depth - 1) for _ in range(2))
    sign = chance.choice(["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"])
    spaced = chance.choice(["", " "]) + sign + chance.choice(["", " "])
    return chance.choice(["{}", "{}", "({})", "-{}", "~({})"]).format(left + spaced + right)


def test_random_expressions_have_the_value_that_c_gives_them():
    chance, compared = random.Random(16), 0
    for _ in range(600):
        text = random_expression(chance, 3)
        try:
            wanted = expected(ast.parse(text, mode="eval").body)
        except (OverflowError, ZeroDivisionError):
            continue
        assert value_of(text) % 2**32 == wanted % 2**32, text
        compared += 1
    assert compared > 300


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("1 / (N - 7)", "divides by zero"),
        ("1 << 40", "shifts by 40"),
        ("(1 + 2", "has no `)`"),
        ("1 +", "is missing"),
        ("M * 2", "`M` is not a constant"),
        ("1.5", "not an integer"),
        ("(" * 5000 + "1", "nested more than"),
        ("*".join(["999999"] * 5000), "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_expression_is_refused_at_its_line(expression, words):
    with pytest.raises(Refusal) as refusal:
        value_of(expression)
    first = refusal.value.diagnostics[0]
    assert first.place.line == 2
    assert words in first.message
