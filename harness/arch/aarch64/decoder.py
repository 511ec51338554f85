"""The effects of AArch64 instructions. Capstone decodes them, but is wrong about some effects."""

import re

import capstone

from harness.arch.aarch64.kinds import with_kinds
from harness.arch.instruction import (
    FLAGS,
    Access,
    Combine,
    Compute,
    Condition,
    Copy,
    Decoder,
    Effect,
    Encoding,
    Flow,
    Instruction,
    Term,
    registers,
)

_REGISTER = re.compile(r"\b(?:[xw](?:\d+|zr)|w?sp|[bhsdqv]\d+|fp|lr)\b")
_ALIASES: dict[str, Term] = {"xzr": 0, "wzr": 0, "sp": "sp", "wsp": "sp", "fp": "x29", "lr": "x30"}
_WIDTHS = {"b": 1, "h": 2, "w": 4, "s": 4, "q": 16, "v": 16}

_COMPARES = ("cmp", "cmn", "tst", "fcmp", "fcmpe", "ccmp", "ccmn", "fccmp", "fccmpe")
_SETS_FLAGS = ("adds", "subs", "ands", "bics", "negs", "adcs", "sbcs", "ngcs")
# SVE's comparisons and loop controls set the flags from the predicate that they give.
_TESTS_PREDICATE = re.compile(
    r"n?match|cmp(eq|ne|[gl][et]|h[is]|l[os])|while\w+|ptest|pfirst|pnext|cterm(eq|ne)"
    r"|(ptrue|rdffr|brk(p?[ab]|n)|and|bic|eor|nand|nor|orn|orr|mov|not)s"
)
_READS_FLAGS = re.compile(r"f?cs|f?ccm|cin[cv]|cneg|adc|sbc|ngc")
_NO_EFFECT = re.compile(r"(nop|hint|bti|pac.*|aut.*|xpac.*|prf.*|[di][sm]b|yield|clrex|csdb)$")
_NO_RESULT = ("msr", "dc", "ic", "sys")
_ZEROES_ITSELF = ("eor", "sub", "subs", "bic")
_ZEROED_BY_ZERO = ("and", "mul")
_ACCUMULATES = ("fmla", "fmls", "mla", "mls")
_ATOMIC = re.compile(r"cas|swp|ld(add|clr|eor|set|[su]m(ax|in))")


def describe(mnemonic: str, text: str) -> Instruction:
    return with_kinds(_effects(mnemonic, text), text)


def _effects(mnemonic: str, text: str) -> Instruction:
    operands = re.findall(r"(?:\[[^]]*\]|\{[^}]*\}|[^,\[{])+", text.replace(" ", ""))
    terms = _terms(text)
    if control := _control(mnemonic, operands, terms):
        return control
    if _NO_EFFECT.match(mnemonic):
        return Instruction(mnemonic)
    if _TESTS_PREDICATE.fullmatch(mnemonic) and (text[0] == "p" or mnemonic.startswith("cterm")):
        return Instruction(mnemonic, registers(*terms), (Compute(FLAGS),))
    if mnemonic[:2] in ("ld", "st") or _ATOMIC.match(mnemonic):
        return _memory(mnemonic, text, operands)
    if mnemonic in _NO_RESULT or not terms:
        writes = (Compute(FLAGS),) if "nzcv" in text else ()
        return Instruction(mnemonic, registers(*terms), writes)
    return _arithmetic(mnemonic, operands, terms)


def _terms(text: str) -> list[Term]:
    """The registers in some text. Every view of a vector register is called dN."""
    return [
        _ALIASES.get(name, ("x" if name[0] in "xw" else "d") + name[1:])
        for name in _REGISTER.findall(text)
    ]


def _constant(operand: str) -> int | None:
    return int(operand[1:], 0) if re.fullmatch(r"#-?(0x[0-9a-f]+|\d+)", operand) else None


def _control(mnemonic: str, operands: list[str], terms: list[Term]) -> Instruction | None:
    target = _constant(operands[-1]) if operands else None
    if mnemonic in ("b", "b.al", "bl"):
        return Instruction(
            mnemonic, flow=Flow.CALL if mnemonic == "bl" else Flow.JUMP, target=target
        )
    if mnemonic.startswith("b."):
        condition = Condition(mnemonic[2:], FLAGS)
    elif mnemonic in ("cbz", "cbnz"):
        condition = Condition("eq" if mnemonic == "cbz" else "ne", terms[0])
    elif mnemonic in ("tbz", "tbnz"):
        condition = Condition(mnemonic, terms[0], int(operands[1][1:], 0))
    elif mnemonic.startswith("ret"):
        return Instruction(mnemonic, flow=Flow.RETURN, target=terms[0] if terms else "x30")
    elif mnemonic in ("br", "blr"):
        flow = Flow.CALL if mnemonic == "blr" else Flow.JUMP
        return Instruction(mnemonic, flow=flow, target=terms[0])
    elif mnemonic == "svc":
        return Instruction(mnemonic, flow=Flow.SYSTEM_CALL)
    else:
        stops = mnemonic in ("brk", "udf", "hlt", "eret") or mnemonic.startswith(("bra", "blra"))
        return Instruction(mnemonic, flow=Flow.STOP) if stops else None
    return Instruction(mnemonic, registers(condition.left), (), Flow.BRANCH, target, condition)


def _memory(mnemonic: str, text: str, operands: list[str]) -> Instruction:
    where = next((i for i, operand in enumerate(operands) if operand[0] in "[#"), len(operands) - 1)
    moved = _terms(",".join(operands[:where]))
    base, *index = _terms(operands[where]) or [int(operands[where][1:], 0)]
    offset = next(filter(None, map(_constant, operands[where].strip("[]!").split(",")[1:])), 0)
    is_store = mnemonic.startswith("st")
    size = _access_size(mnemonic, operands[0])
    effects: list[Effect] = []
    uses = registers(base, *index)
    if _ATOMIC.match(mnemonic):
        uses += registers(*moved[:1])
        moved = moved[:1] if mnemonic.startswith("cas") else moved[1:]
    elif re.match(r"stl?x", mnemonic):  # the first register receives a status
        effects += [Compute(each) for each in registers(moved.pop(0))]
    inexact = bool(index) or "{" in text
    signed = mnemonic.startswith(("ldrs", "ldurs"))
    accesses = [
        Access(is_store, register, base, offset + size * position, size, inexact, signed)
        for position, register in enumerate(moved)
    ]
    effects[:0] = sorted(accesses, key=lambda access: access.register == base and not is_store)
    after = operands[where + 1 :]
    if isinstance(base, str) and (after or text.endswith("!")):
        step = _constant(after[0]) if after else offset
        effects.append(Compute(base) if step is None else Copy(base, base, step))
    return Instruction(mnemonic, uses, tuple(effects))


def _access_size(mnemonic: str, first_operand: str) -> int:
    if mnemonic.endswith("sw"):
        return 4
    return {"b": 1, "h": 2}.get(mnemonic[-1]) or _WIDTHS.get(first_operand.lstrip("{")[0], 8)


def _arithmetic(mnemonic: str, operands: list[str], terms: list[Term]) -> Instruction:
    narrow = operands[0][0] in "wshb"
    result, *sources = [FLAGS, *terms] if mnemonic in _COMPARES else terms
    values = _plain_operands(operands if mnemonic in _COMPARES else operands[1:])
    effects: list[Effect] = []
    if mnemonic in ("cmp", "subs") and len(values) == 2:
        effects.append(Combine(FLAGS, "compare", values[0], values[1], narrow))
    elif mnemonic in ("cmn", "adds") and len(values) == 2 and _is_positive(values[1]):
        effects.append(Combine(FLAGS, "compare", values[0], -int(values[1]), narrow))
    elif mnemonic in _SETS_FLAGS or mnemonic in _COMPARES:
        effects.append(Compute(FLAGS))
    cancels = mnemonic in _ZEROES_ITSELF and len(operands) == 3 and operands[1] == operands[2]
    if cancels or (mnemonic in _ZEROED_BY_ZERO and 0 in values):
        mnemonic, values, sources = "mov", [0], []
    if mnemonic in _ACCUMULATES:
        sources.append(result)
    if _READS_FLAGS.match(mnemonic):
        sources.append(FLAGS)
    uses = registers(*sources)
    if isinstance(result, str) and result != FLAGS:
        if mnemonic in ("add", "adds") and len(operands) == 4 and not values:
            effect: Effect = _index(result, sources, operands[3])
        else:
            effect = _result(mnemonic, result, values, narrow)
        effects.append(effect)
        if isinstance(effect, Copy) and not effect.offset and len(effects) == 1:
            uses = ()
    return Instruction(mnemonic, uses, tuple(effects))


def _is_positive(term: Term) -> bool:
    """Adding such a constant sets the flags exactly as subtracting its negative does."""
    return isinstance(term, int) and term > 0


def _plain_operands(operands: list[str]) -> list[Term]:
    """The operands, if all are whole registers or constants; else none."""
    if operands[-1:] == ["lsl#12"] and (constant := _constant(operands[-2])) is not None:
        operands = [*operands[:-2], f"#{constant << 12}"]
    values: list[Term] = []
    for operand in operands:
        if _REGISTER.fullmatch(operand.removesuffix(".16b")):
            values += _terms(operand)
        elif (constant := _constant(operand)) is not None:
            values.append(constant)
        else:
            return []
    return values


def _index(to: str, sources: list[Term], extension: str) -> Combine:
    """An addition whose last operand is such as `lsl#2` or `sxtb#2`."""
    kind, _, amount = extension.partition("#")
    shift, signed = int(amount or "0", 0), kind.startswith("sxt")
    return Combine(to, "index", sources[0], sources[-1], shift=shift, signed=signed)


def _result(mnemonic: str, to: str, values: list[Term], narrow: bool) -> Effect:
    operation = mnemonic.removesuffix("s")
    if mnemonic in ("mov", "fmov", "movz", "adr", "adrp") and len(values) == 1:
        return Copy(to, values[0], narrow=narrow)
    if mnemonic == "movn" and len(values) == 1 and isinstance(values[0], int):
        return Copy(to, ~values[0], narrow=narrow)
    if operation in ("add", "sub") and to[0] != "d" and len(values) == 2:
        if isinstance(values[1], int):
            return Copy(to, values[0], values[1] if operation == "add" else -values[1], narrow)
        return Combine(to, operation, values[0], values[1], narrow)
    if mnemonic == "orr" and len(values) == 2:
        return Combine(to, "or", values[0], values[1], narrow)
    return Compute(to)


DECODER = Decoder(
    capstone.CS_ARCH_ARM64,
    (Encoding(capstone.CS_MODE_ARM),),
    describe,
    unnamed_registers=(FLAGS,),
    traps=("brk", "udf"),
    privileged=("mrs", "msr", "hvc", "smc", "hlt", "eret"),
    low_part=":lo12:",
    padding=("udf", "#0"),
)
