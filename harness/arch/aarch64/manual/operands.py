"""AArch64's operands in words: registers, relocations and conditions."""

import functools
import re

from harness.arch._arm_common import operands
from harness.arch._arm_common.conditions import CONDITIONS
from harness.arch.aarch64.manual.registers import REGISTERS
from harness.arch.manual import OperandShape, Resolve, WordedOperand, code
from harness.text import count

_LANES = re.compile(r"(?i)\.(?:8b|16b|4h|8h|2s|4s|1d|2d)$|^\{")
_SIZES = {"b": 1, "h": 2, "w": 4, "s": 4, "q": 16, "v": 16}  # any other register has 8 bytes


def _plain(text: str, resolve: Resolve) -> WordedOperand:
    value = code(text.lstrip("#="))
    if text.startswith("="):
        return WordedOperand(OperandShape.LITERAL, value, value)
    if low := re.fullmatch(r"(?i)#?:lo12:(.+)", text):
        value = f"the low 12 bits of the address of {code(low[1])}"
    elif entry := re.fullmatch(r"(?i)#?:got(_lo12)?:(.+)", text):
        value = f"the linker's table entry for {code(entry[2])}"
        value = f"the low 12 bits of the address of {value}" if entry[1] else value
    else:
        value = operands.value_of(text)
    meant = resolve(text).lower()
    if _LANES.search(meant):
        return WordedOperand(OperandShape.VECTOR, value, value)
    if meant in REGISTERS:
        size = count(_SIZES.get(meant.rstrip("0123456789zr"), 8), "byte")
        return WordedOperand(OperandShape.REGISTER, value, f"the address in {value}", size=size)
    condition = CONDITIONS.get(meant, f"{value} holds")
    return WordedOperand(OperandShape.OTHER, value, value, condition=condition)


read_operands = functools.partial(operands.read_operands, _plain)
