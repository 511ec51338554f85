"""32-bit ARM's operands in words: registers, lists and conditions."""

import functools
import re

from harness.arch._arm_common import operands
from harness.arch._arm_common.conditions import CONDITIONS
from harness.arch.arm.manual.registers import REGISTERS
from harness.arch.manual import OperandShape, Resolve, WordedOperand, code

_JUMP = "A write to `pc` is a jump."
_PC = r"(?i)\b(?:pc|r15)\b"


def _plain(text: str, resolve: Resolve) -> WordedOperand:
    if text.startswith("="):
        return WordedOperand(OperandShape.LITERAL, code(text[1:]), code(text[1:]))
    if text.startswith("{"):
        effect = _JUMP if re.search(_PC, text) else ""
        return WordedOperand(OperandShape.OTHER, code(text), code(text), effect)
    name = text.removesuffix("!").strip()
    value, meant = operands.value_of(name), resolve(name).lower()
    if meant not in REGISTERS:
        condition = CONDITIONS.get(meant, f"{value} holds")
        return WordedOperand(OperandShape.OTHER, value, value, condition=condition)
    effect = _JUMP if re.fullmatch(_PC, meant) else ""
    if text.endswith("!"):
        effect = f"The `!` also moves {value} by the size of all that."
    # `vmov` has forms that differ only in where the d register stands.
    is_double = bool(re.fullmatch(r"d\d+", meant))
    shape = OperandShape.WIDE_REGISTER if is_double else OperandShape.REGISTER
    size = "8 bytes" if is_double else "4 bytes"
    return WordedOperand(shape, value, f"the address in {value}", effect, size)


read_operands = functools.partial(operands.read_operands, _plain)
