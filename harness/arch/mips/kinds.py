"""The kinds that MIPS instructions take and give, which their mnemonics' suffixes tell."""

import re

from harness.arch.instruction import PRODUCT, Instruction
from harness.arch.kinds import KindSyntax, Operand, ValueKind

_FORMATS = {"s": ValueKind.SINGLE, "d": ValueKind.DOUBLE, "w": ValueKind.INT32}
_LOADED = {"lwc1": ValueKind.SINGLE, "ldc1": ValueKind.DOUBLE}
_ARITHMETIC = re.compile(r"(addi?|sub|neg|mult?|div)u?|mf(hi|lo)")
_GIVES_NUMBER = re.compile(r"mul|mf(hi|lo)|s(ll|rl|ra)v?|xori?|nor")


def operand(register: str, kind: ValueKind) -> Operand:
    """A double lies in an even register and the one after it."""
    upper = f"$f{int(register[2:]) | 1}" if kind is ValueKind.DOUBLE else None
    return Operand(register, kind, upper)


def with_kinds(instruction: Instruction) -> Instruction:
    name, *suffixes = instruction.mnemonic.split(".")
    formats = [_FORMATS[each] for each in suffixes if each in _FORMATS]
    taken = ValueKind.INTEGER if _ARITHMETIC.fullmatch(name) else None
    given = _LOADED.get(name, ValueKind.INT32)
    if formats:  # a conversion names its result's first
        given, taken = formats[0], None if name.startswith("mov") else formats[-1]
    results = [each for each in instruction.writes[:1] if each[0] == "$" or each == PRODUCT]
    return instruction._replace(
        takes=tuple(operand(each, taken) for each in instruction.uses) if taken else (),
        gives=tuple(operand(each, given) for each in results),
        gives_number=bool(_GIVES_NUMBER.fullmatch(name)),
    )


def _conversion(source: Operand, result: Operand) -> str:
    suffixes = {kind: suffix for suffix, kind in _FORMATS.items()}
    mnemonic = f"cvt.{suffixes[result.kind]}.{suffixes.get(source.kind, 'w')}"
    return f"{mnemonic} {result.register}, {source.register}"


SYNTAX = KindSyntax(lambda each: each.register, _conversion, "with `l.d` and `mov.d`", "lw")
