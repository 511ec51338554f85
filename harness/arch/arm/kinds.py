"""The kinds that ARM instructions take and give, which their mnemonics' suffixes tell."""

import re

from harness.arch.instruction import FLAGS, Instruction
from harness.arch.kinds import KindSyntax, Operand, ValueKind

_FORMATS = {
    "f32": ValueKind.SINGLE,
    "f64": ValueKind.DOUBLE,
    "s32": ValueKind.INT32,
    "u32": ValueKind.INT32,
}
_BY_LETTER = {"s": ValueKind.SINGLE, "d": ValueKind.DOUBLE}
_MOVES = re.compile(r"v(mov|ldr|ldm..|pop)")
_ARITHMETIC = re.compile(r"(add|sub|rsb|mul|mla)[sw]?|mls|cm[pn]|[su]div")
_GIVES_NUMBER = re.compile(r"(mul|[su]mull|ls[lr]|asr|eor)s?|[su]div|vcvt.*")
_FLOAT_WORD = re.compile(r"s\d+|d\d+\[[01]\]")


def with_kinds(instruction: Instruction, operands: list[str]) -> Instruction:
    """Vectors, halves and fixed-point numbers have no kind."""
    name, *suffixes = instruction.mnemonic.split(".")
    general = [each for each in instruction.writes if re.fullmatch(r"r\d+|sp|lr", each)]
    floats = [each for each in instruction.writes if _FLOAT_WORD.fullmatch(each)]
    takes, gives = [], [Operand(each, ValueKind.INT32) for each in general]
    if _ARITHMETIC.fullmatch(name):
        takes = [Operand(each, ValueKind.INTEGER) for each in instruction.uses if each != FLAGS]
    elif _MOVES.fullmatch(name) and suffixes in ([], ["f64"], ["f32"]) and floats:
        letter = operands[-1][1] if operands[-1][0] == "{" else operands[0][0]
        is_vector = letter == "q" or (letter == "d" and suffixes == ["f32"])
        gives = [] if is_vector else _operands(floats, _BY_LETTER[letter])
    elif name.startswith("v") and _is_scalar(suffixes, operands):
        takes = _operands(list(instruction.uses), _FORMATS[suffixes[-1]])
        gives = _operands(floats, _FORMATS[suffixes[0]])
    is_number = bool(_GIVES_NUMBER.fullmatch(name))
    return instruction._replace(takes=tuple(takes), gives=tuple(gives), gives_number=is_number)


def _is_scalar(suffixes: list[str], operands: list[str]) -> bool:
    if not suffixes or not _FORMATS.keys() >= set(suffixes):
        return False
    is_fixed_point = len(suffixes) == 2 and operands[-1].startswith("#")
    return not is_fixed_point and ("f64" in suffixes or bool(re.fullmatch(r"s\d+", operands[0])))


def _operands(words: list[str], kind: ValueKind) -> list[Operand]:
    if kind is ValueKind.DOUBLE:
        return [Operand(low, kind, high) for low, high in zip(words[::2], words[1::2], strict=True)]
    return [Operand(each, kind) for each in words]


def _name(operand: Operand) -> str:
    if operand.register.startswith("r"):
        return ":".join(operand.registers)
    if operand.kind is ValueKind.DOUBLE and operand.register.startswith("s"):
        return f"d{int(operand.register[1:]) // 2}"
    return operand.register.partition("[")[0]


def _conversion(source: Operand, result: Operand) -> str:
    """Only a floating-point register can be converted, so a general one is reached by `vmov`."""
    suffixes = {ValueKind.SINGLE: "f32", ValueKind.DOUBLE: "f64"}
    mnemonic = f"vcvt.{suffixes.get(result.kind, 's32')}.{suffixes.get(source.kind, 's32')}"
    if result.register.startswith("r"):
        return f"{mnemonic} dN, sN; vmov {', '.join(result.registers)}, dN"
    return f"{mnemonic} {_name(result)}, {_name(source)}"


SYNTAX = KindSyntax(_name, _conversion, "in a `d` register", "ldr")
