"""AArch64's operands in words: shifts, extensions, addresses and conditions."""

import functools
import re

from harness.arch.aarch64.manual.conditions import CONDITIONS
from harness.arch.aarch64.manual.registers import REGISTERS
from harness.arch.manual import OperandShape, Resolve, WordedOperand, code, offset_from
from harness.text import count

_OPERAND = re.compile(r"(?:'\\?.'|\[[^\[\]]*\]|[^,])+")
_MODIFIER = re.compile(r"(?i)(lsl|lsr|asr|ror|[su]xt[bhwx])(?:[\s#]+(.+))?")
_MEMORY = re.compile(r"\[([^\[\]]+)\]\s*(!?)")
_LANES = re.compile(r"(?i)\.(?:8b|16b|4h|8h|2s|4s|1d|2d)$|^\{")
_SHIFTS = {
    "lsl": "shifted left",
    "lsr": "shifted right, with zeros coming in,",
    "asr": "shifted right, keeping its sign,",
    "ror": "rotated right",
}
_SIZES = {"b": 1, "h": 2, "w": 4, "s": 4, "q": 16, "v": 16}  # any other register has 8 bytes
_PARTS = {"b": "the low byte of ", "h": "the low 16 bits of ", "w": "the low 32 bits of ", "x": ""}


def read_operands(text: str, resolve: Resolve) -> list[WordedOperand]:
    """A shift is part of the operand before it, and so is the step after an address."""
    operands: list[WordedOperand] = []
    parts = [each.strip() for each in _OPERAND.findall(text)]
    while parts:
        part = parts.pop(0)
        if memory := _MEMORY.fullmatch(part):
            step = parts.pop(0) if parts else ""
            operands.append(_memory(memory[1], bool(memory[2]), step, resolve))
        elif operands and (modifier := _MODIFIER.fullmatch(part)):
            value = _modified(operands[-1].value, modifier[1].lower(), modifier[2])
            operands[-1] = operands[-1]._replace(value=value)
        else:
            operands.append(_plain(part, resolve))
    return operands


def _plain(text: str, resolve: Resolve) -> WordedOperand:
    value = code(text.lstrip("#="))
    if text.startswith("="):
        return WordedOperand(OperandShape.LITERAL, value, value)
    if low := re.fullmatch(r"(?i)#?:lo12:(.+)", text):
        value = f"the low 12 bits of the address of {code(low[1])}"
    elif entry := re.fullmatch(r"(?i)#?:got(_lo12)?:(.+)", text):
        value = f"the linker's table entry for {code(entry[2])}"
        value = f"the low 12 bits of the address of {value}" if entry[1] else value
    elif re.search(r"[-+*/|&^<>]", text.lstrip("#-+ ")) and not text.endswith("'"):
        value = f"({value})"
    meant = resolve(text).lower()
    if _LANES.search(meant):
        return WordedOperand(OperandShape.VECTOR, value, value)
    if meant in REGISTERS:
        size = count(_SIZES.get(meant.rstrip("0123456789zr"), 8), "byte")
        return WordedOperand(OperandShape.REGISTER, value, f"the address in {value}", size=size)
    condition = CONDITIONS.get(meant, f"{value} holds")
    return WordedOperand(OperandShape.OTHER, value, value, condition=condition)


def _modified(value: str, modifier: str, amount: str | None) -> str:
    if modifier in _SHIFTS:
        return f"({value} {_SHIFTS[modifier]} by {code(amount or '0')})"
    extension = "sign-extended" if modifier[0] == "s" else "zero-extended"
    shift = f" and shifted left by {code(amount)}" if amount else ""
    return f"({_PARTS[modifier[-1]]}{value}, {extension}{shift})"


def _memory(inside: str, writes_back: bool, step: str, resolve: Resolve) -> WordedOperand:
    base, *offsets = [each.value for each in read_operands(inside, resolve)] or [""]
    total = functools.reduce(offset_from, offsets, base)
    address = f"the address {total}" if offsets else f"the address in {base}"
    effect = ""
    if writes_back:
        effect = f"The `!` also sets {base} to that address."
    elif step:
        effect = f"Afterwards it adds {_plain(step, resolve).value} to {base}."
    return WordedOperand(OperandShape.OTHER, total, address, effect)
