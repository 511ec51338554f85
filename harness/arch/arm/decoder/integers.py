"""The effects of the instructions that compute in general registers."""

import re

from harness.arch.arm.decoder.operands import (
    HERE,
    constant,
    is_register,
    signed,
    term,
    words,
    written,
)
from harness.arch.instruction import (
    FLAGS,
    Combine,
    Compute,
    Copy,
    Effect,
    Instruction,
    Term,
    registers,
)

_BINARY = frozenset("add adc sub sbc rsb rsc and orr orn eor bic lsl lsr asr ror mul".split())
_MAY_SET_FLAGS = _BINARY | set("mov mvn rrx mla umull smull umlal smlal".split())
_COMPARES = {"cmp": "sub", "cmn": "add", "tst": "and", "teq": "eor"}
_OTHER_NAMES = {"addw": "add", "subw": "sub", "movw": "mov"}
_READS_CARRY = ("adc", "sbc", "rsc", "rrx")
_LONG_PRODUCTS = ("umull", "smull")
_LONG_SUMS = re.compile(r"umlal|umaal|smlal.*|smlsldx?")
_WRITES_A_PART = ("movt", "bfi", "bfc")
_ZEROES_ITSELF = ("eor", "sub", "rsb", "bic")
_ZEROED_BY_ZERO = ("and", "mul")


def describe(mnemonic: str, operands: list[str]) -> Instruction:
    if mnemonic.startswith(("mrs", "msr", "mrc", "mcr", "mrrc")):
        return _system_move(mnemonic, operands)
    sets_flags = mnemonic in _COMPARES or (mnemonic[-1] == "s" and mnemonic[:-1] in _MAY_SET_FLAGS)
    name = _COMPARES.get(mnemonic) or (mnemonic[:-1] if sets_flags else mnemonic)
    name = _OTHER_NAMES.get(name, name)
    if name == "adr":
        name, operands = "add", [operands[0], "pc", operands[1]]
    count = 2 if name in _LONG_PRODUCTS or _LONG_SUMS.fullmatch(name) else 1
    count = 0 if mnemonic in _COMPARES else count
    results, sources = words(",".join(operands[:count])), operands[count:]
    if name in _BINARY and len(sources) == 1:  # Thumb's short form: `adds r0, #1`
        sources = operands
    values = _values(sources) if name in _MAY_SET_FLAGS else []
    uses = words(",".join(sources)) + (results if _LONG_SUMS.fullmatch(name) else [])
    if name in _READS_CARRY or "rrx" in sources:
        uses.append(FLAGS)
    effects = [_flags(name, values)] if sets_flags else []
    if results and _is_zero(name, values):
        name, values, uses = "mov", [0], []
    effects += [_result(name, written(each), values, sources) for each in results]
    match effects:
        case [Copy(_, _, 0)]:
            uses = []
    if name == "movt":
        effects = [Combine(results[0], "top", results[0], signed(int(term(sources[0])) << 16))]
    carries = tuple(results) if name in _WRITES_A_PART else ()
    return Instruction(mnemonic, tuple(dict.fromkeys(uses)), tuple(effects), carries=carries)


def _values(sources: list[str]) -> list[Term]:
    """The operands, if all are whole registers or constants; else none."""
    if not all(is_register(each) or constant(each) is not None for each in sources):
        return []
    values = [term(each) for each in sources]
    match values:
        case [*others, int(byte), int(rotation)]:  # a constant that is spelt as it is encoded
            return [*others, signed(byte >> rotation | byte << 32 - rotation)]
    return values


def _is_zero(name: str, values: list[Term]) -> bool:
    cancels = name in _ZEROES_ITSELF and len(values) == 2 and values[0] == values[1]
    return cancels or (name in _ZEROED_BY_ZERO and 0 in values)


def _flags(name: str, values: list[Term]) -> Effect:
    """A logical operation leaves some flags as they were, but counts as writing them all."""
    match name, values:
        case "sub", [left, right]:
            return Combine(FLAGS, "compare", left, right)
        case "rsb", [left, right]:
            return Combine(FLAGS, "compare", right, left)
        case "add", [left, int(right)] if right > 0:  # the same as subtracting its negative
            return Combine(FLAGS, "compare", left, -right)
    return Compute(FLAGS)


def _result(name: str, to: str, values: list[Term], sources: list[str]) -> Effect:
    match name, values:
        case "mov", [source]:
            return Copy(to, source)
        case "mvn", [int(source)]:
            return Copy(to, ~source)
        case "add" | "sub", [left, int(right)]:
            return Copy(to, left, right if name == "add" else -right)
        case "add" | "sub", [left, right]:
            return Combine(to, name, left, right)
        case "rsb", [left, right]:
            return Combine(to, "sub", right, left)
        case "orr", [left, right]:
            return Combine(to, "or", left, right)
        case "add", [] if (shift := left_shift(sources[-1])) is not None:
            return Combine(to, "index", term(sources[0]), term(sources[1]), shift=shift)
    return Compute(to)


def left_shift(operand: str) -> int | None:
    """The amount of an operand such as `lsl #2`."""
    return constant(operand.removeprefix("lsl ")) if operand.startswith("lsl ") else None


def _system_move(mnemonic: str, operands: list[str]) -> Instruction:
    """A move from or to the status register, or a coprocessor."""
    named = [each for each in words(",".join(operands)) if each != HERE]
    if mnemonic.startswith(("mrs", "mrc", "mrrc")):
        results = named or [FLAGS]
        carries = (FLAGS,) if mnemonic == "mrs" else ()
        return Instruction(mnemonic, (), tuple(map(Compute, results)), carries=carries)
    sets_flags = re.match(r"apsr_nzcvq|cpsr_.*f", operands[0])
    return Instruction(mnemonic, registers(*named), (Compute(FLAGS),) if sets_flags else ())
