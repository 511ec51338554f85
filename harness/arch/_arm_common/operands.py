"""Operands in words: shifts, extensions, addresses and expressions."""

import functools
import re
from collections.abc import Callable

from harness.arch.manual import OperandShape, Resolve, WordedOperand, code, offset_from

ReadPlain = Callable[[str, Resolve], WordedOperand]  # for an operand that is none of those

_OPERAND = re.compile(r"(?:'\\?.'|\[[^\[\]]*\]|\{[^{}]*\}|[^,])+")
_MODIFIER = re.compile(r"(?i)(lsl|asl|lsr|asr|ror|rrx|[su]xt[bhwx])(?:[\s#]+(.+))?")
_MEMORY = re.compile(r"\[([^\[\]]+)\]\s*(!?)")
_STEP_PARTS = 2  # a register and its shift
_SHIFTS = {
    "lsl": "shifted left",
    "asl": "shifted left",
    "lsr": "shifted right, with zeros coming in,",
    "asr": "shifted right, keeping its sign,",
    "ror": "rotated right",
}
_PARTS = {"b": "the low byte of ", "h": "the low 16 bits of ", "w": "the low 32 bits of ", "x": ""}


def read_operands(plain: ReadPlain, text: str, resolve: Resolve) -> list[WordedOperand]:
    """A shift is part of the operand before it, and so is the step after an address."""
    operands: list[WordedOperand] = []
    parts = [each.strip() for each in _OPERAND.findall(text)]
    while parts:
        part = parts.pop(0)
        if memory := _MEMORY.fullmatch(part):
            inside = read_operands(plain, memory[1], resolve)
            step = read_operands(plain, ", ".join(parts[:_STEP_PARTS]), resolve)
            return [*operands, _memory(inside, step, writes_back=bool(memory[2]))]
        if operands and (modifier := _MODIFIER.fullmatch(part)):
            value = _modified(operands[-1].value, modifier[1].lower(), modifier[2])
            operands[-1] = operands[-1]._replace(value=value)
        else:
            operands.append(plain(part, resolve))
    return operands


def value_of(text: str) -> str:
    """A register, a number or an expression, ready to stand in a sum."""
    value = code(text.lstrip("#="))
    is_expression = re.search(r"[-+*/|&^<>]", text.lstrip("#-+ ")) and not text.endswith("'")
    return f"({value})" if is_expression else value


def _modified(value: str, modifier: str, amount: str | None) -> str:
    if modifier == "rrx":
        return f"({value} rotated right by one bit, through the carry flag)"
    if modifier in _SHIFTS:
        return f"({value} {_SHIFTS[modifier]} by {code(amount or '0')})"
    extension = "sign-extended" if modifier[0] == "s" else "zero-extended"
    shift = f" and shifted left by {code(amount)}" if amount else ""
    return f"({_PARTS[modifier[-1]]}{value}, {extension}{shift})"


def _memory(
    inside: list[WordedOperand], step: list[WordedOperand], *, writes_back: bool
) -> WordedOperand:
    base, *offsets = [each.value for each in inside] or [""]
    total = functools.reduce(offset_from, offsets, base)
    address = f"the address {total}" if offsets else f"the address in {base}"
    effect = ""
    if writes_back and offsets:
        effect = f"The `!` also sets {base} to that address."
    elif step:
        effect = f"Afterwards it adds {step[0].value} to {base}."
    return WordedOperand(OperandShape.OTHER, total, address, effect)
