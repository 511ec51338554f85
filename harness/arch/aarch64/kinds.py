"""The kinds that AArch64 instructions take and give, which their registers' letters tell."""

import re

from harness.arch.instruction import Access, Instruction
from harness.arch.kinds import KindSyntax, Operand, ValueKind

_Letters = dict[str, ValueKind]

_SCALAR = re.compile(r"\b([wxsd])(\d+)\b")
_AS_INTEGER = {
    **dict.fromkeys("ws", ValueKind.INT32),
    **dict.fromkeys("xd", ValueKind.INT64),
}
_AS_WRITTEN = {**_AS_INTEGER, "s": ValueKind.SINGLE, "d": ValueKind.DOUBLE}
_OF_ANY_WIDTH = dict.fromkeys("wx", ValueKind.INTEGER)
_GIVES_NUMBER = re.compile(r"[su]?mul[lh]?|[su]div|ls[lr]|asr|eor|fcvt.+")
# The first pattern that matches has the kinds that an instruction takes, and those that it gives.
_RULES: tuple[tuple[re.Pattern[str], _Letters, _Letters], ...] = (
    (re.compile(r"[su]cvtf"), _AS_INTEGER, _AS_WRITTEN),
    (re.compile(r"fcvt[amnpz][su]"), _AS_WRITTEN, _AS_INTEGER),
    (re.compile(r"fmov|ld.*"), {}, _AS_WRITTEN),
    (re.compile(r"f.*"), _AS_WRITTEN, _AS_WRITTEN),
    (re.compile(r"cm[pn]|[su]div|subs|adds"), _AS_INTEGER, _AS_INTEGER),
    (re.compile(r"add|sub|neg|mul|madd|msub|sxtw"), _OF_ANY_WIDTH, _AS_INTEGER),
    (re.compile(r".*"), {}, _AS_INTEGER),
)


def with_kinds(instruction: Instruction, text: str) -> Instruction:
    """Vectors and half-precision floats have no kind."""
    taken, given = next(rule[1:] for rule in _RULES if rule[0].fullmatch(instruction.mnemonic))
    named = [(("x" if at in "wx" else "d") + n, at) for at, n in _SCALAR.findall(text)]
    loaded = sum(isinstance(each, Access) for each in instruction.effects)
    results = dict(named[: loaded or 1])
    gives = [Operand(it, given[results[it]]) for it in instruction.writes if it in results]
    takes = (
        Operand(register, taken[letter])
        for register, letter in named[len(gives) :]
        if letter in taken and register in instruction.uses
    )
    is_number = bool(_GIVES_NUMBER.fullmatch(instruction.mnemonic))
    return instruction._replace(takes=tuple(takes), gives=tuple(gives), gives_number=is_number)


def _name(operand: Operand) -> str:
    narrow, wide = ("w", "x") if operand.register[0] == "x" else ("s", "d")
    return (wide if operand.kind.size == 8 else narrow) + operand.register[1:]


def _conversion(source: Operand, result: Operand) -> str:
    """Only a general register's 32-bit integer can become a double in one step."""
    if source.kind.is_float:
        return f"fcvt {_name(result)}, {_name(source)}"
    if source.kind is ValueKind.INT32 and result.kind is ValueKind.DOUBLE:
        return f"scvtf {_name(result)}, wN"
    return f"scvtf {_name(result)}, {_name(result)}"


SYNTAX = KindSyntax(_name, _conversion, "in a `d` register", "ldrsw")
