"""The effects of MIPS instructions. Capstone decodes them, but does not give their effects."""

import re

import capstone

from harness.arch.instruction import (
    FLAGS,
    PRODUCT,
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
from harness.arch.mips import MIPS_REGISTERS, coprocessor
from harness.arch.mips.kinds import with_kinds

_LOADS = {"lb": 1, "lbu": 1, "lh": 2, "lhu": 2, "lw": 4, "ll": 4, "lwc1": 4, "ldc1": 8}
_STORES = {"sb": 1, "sh": 2, "sw": 4, "sc": 4, "swc1": 4, "sdc1": 8}
_PARTIAL = ("lwl", "lwr", "swl", "swr")
_BRANCHES = {
    "beq": "eq",
    "beqz": "eq",
    "bne": "ne",
    "bnez": "ne",
    "bgez": "ge",
    "bgtz": "gt",
    "blez": "le",
    "bltz": "lt",
}
_OPERATIONS = {
    **dict.fromkeys(("add", "addu", "addi", "addiu"), "add"),
    **dict.fromkeys(("sub", "subu"), "sub"),
    **dict.fromkeys(("or", "ori"), "or"),
    **dict.fromkeys(("slt", "slti"), "lt"),
    **dict.fromkeys(("sltu", "sltiu"), "lo"),
}
_MULTIPLIES = re.compile(r"mult|divu?$|m(add|sub)u?$|mt(hi|lo)")
_NO_RESULT = re.compile(r"t(eq|ne|ge|lt)|ctc1|nop|sync|pref")


def describe(mnemonic: str, text: str) -> Instruction:
    return with_kinds(_effects(mnemonic, text))


def _effects(mnemonic: str, text: str) -> Instruction:
    terms = [_term(word) for word in re.findall(r"\$\w+|-?\w+", text) if "$fcc" not in word]
    if mnemonic == "syscall" and terms and (operation := coprocessor.from_code(int(terms[0]))):
        return _privileged(operation)
    if control := _control(mnemonic, terms):
        return control
    if mnemonic in _LOADS or mnemonic in _STORES or mnemonic in _PARTIAL:
        return _memory(mnemonic, terms)
    if mnemonic in ("mtc1", "mthc1"):
        terms.reverse()
    if _MULTIPLIES.match(mnemonic):
        return Instruction(mnemonic, registers(*terms), (Compute(PRODUCT),))
    if mnemonic.startswith("c."):
        return Instruction(mnemonic, registers(*terms), (Compute(FLAGS),))
    if mnemonic in ("mfhi", "mflo"):
        terms.append(PRODUCT)
    if _NO_RESULT.match(mnemonic) or not terms or isinstance(terms[0], int):
        return Instruction(mnemonic, registers(*terms))
    effects = _results(mnemonic, terms[0], terms[1:])
    is_plain_copy = isinstance(effects[0], Copy) and not effects[0].offset
    return Instruction(mnemonic, () if is_plain_copy else registers(*terms[1:]), effects)


def with_delay_slot(branch: Instruction, slot: Instruction) -> Instruction:
    """A branch and the instruction after it, as one. The slot runs before control moves."""
    condition = branch.condition
    if condition and {condition.left, condition.right} & set(slot.writes):
        condition = None  # it was decided on values that are gone
    return branch._replace(
        uses=branch.uses + slot.uses,
        effects=slot.effects,
        takes=slot.takes,
        gives=slot.gives,
        condition=condition,
        size=branch.size + slot.size,
        slot_size=slot.size,
    )


def _term(word: str) -> Term:
    if word[0] == "$":
        return 0 if word == "$zero" else word
    return int(word, 0)


def _control(mnemonic: str, terms: list[Term]) -> Instruction | None:
    if mnemonic == "syscall":
        return Instruction(mnemonic, flow=Flow.SYSTEM_CALL)
    if mnemonic in ("j", "b", "jr"):
        flow = Flow.RETURN if terms == ["$ra"] else Flow.JUMP
        return Instruction(mnemonic, flow=flow, target=terms[0])
    if mnemonic in ("jal", "bal") or (mnemonic == "jalr" and terms[:-1] in ([], ["$ra"])):
        return Instruction(mnemonic, flow=Flow.CALL, target=terms[-1])
    if mnemonic in ("bgezal", "bltzal"):  # these change $ra whether or not they call
        return Instruction(mnemonic, registers(*terms), flow=Flow.CALL, target=terms[-1])
    if mnemonic in _BRANCHES:
        condition = Condition(_BRANCHES[mnemonic], *terms[:-1])
        return Instruction(mnemonic, registers(*terms), (), Flow.BRANCH, terms[-1], condition)
    if mnemonic in ("bc1t", "bc1f"):
        condition = Condition("ne" if mnemonic == "bc1t" else "eq", FLAGS)
        return Instruction(mnemonic, (FLAGS,), (), Flow.BRANCH, terms[-1], condition)
    if mnemonic[0] in "bj" or mnemonic == "eret":  # break, and rare ways to branch or link
        return Instruction(mnemonic, flow=Flow.STOP)
    return None


def _privileged(operation: coprocessor.Operation) -> Instruction:
    mnemonic, register = operation.mnemonic, _term(MIPS_REGISTERS[operation.general])
    if mnemonic == "eret":
        return Instruction(mnemonic, flow=Flow.STOP)
    if mnemonic == "mfc0" and isinstance(register, str):
        return Instruction(mnemonic, (), (Compute(register),))
    return Instruction(mnemonic, registers(register))


def _memory(mnemonic: str, terms: list[Term]) -> Instruction:
    register, offset, base = terms if len(terms) == 3 else (terms[0], 0, terms[-1])
    assert isinstance(offset, int)
    size = _LOADS.get(mnemonic) or _STORES.get(mnemonic, 1)
    parts = _pair(register) if size == 8 and isinstance(register, str) else [register]
    partial, signed = mnemonic in _PARTIAL, mnemonic in ("lb", "lh")
    effects = tuple(
        Access(mnemonic[0] == "s", part, base, offset + 4 * n, min(size, 4), partial, signed)
        for n, part in enumerate(parts)
    )
    access = Instruction(mnemonic, registers(base), effects)
    return access._replace(alignment=size, moves_doubles=True) if size == 8 else access


def _pair(register: str) -> list[str]:
    return [register, f"$f{int(register[2:]) | 1}"]


def _results(mnemonic: str, to: str, sources: list[Term]) -> tuple[Effect, ...]:
    if mnemonic == "mov.d" and isinstance(sources[0], str):
        return tuple(map(Copy, _pair(to), _pair(sources[0])))
    if mnemonic.split(".")[1:2] == ["d"]:
        return tuple(map(Compute, _pair(to)))
    if mnemonic in ("move", "mov.s", "mtc1", "mfc1"):
        return (Copy(to, sources[0]),)
    if mnemonic == "lui" and isinstance(sources[0], int):
        return (Copy(to, sources[0] << 16),)
    if mnemonic in ("xor", "sub", "subu") and sources[0] == sources[1]:
        return (Copy(to, 0),)
    if mnemonic in ("and", "andi", "mul") and 0 in sources:
        return (Copy(to, 0),)
    if operation := _OPERATIONS.get(mnemonic):
        left, right = sorted(sources, key=lambda it: it == 0) if operation == "add" else sources
        if operation == "add" and isinstance(right, int):
            return (Copy(to, left, right),)
        return (Combine(to, operation, left, right),)
    return (Compute(to),)


DECODER = Decoder(
    capstone.CS_ARCH_MIPS,
    (Encoding(capstone.CS_MODE_MIPS32),),
    describe,
    unnamed_registers=(FLAGS, PRODUCT),
    traps=("break",),
    privileged=("mfc0", "mtc0", "eret"),
    low_part="%lo",
    with_delay_slot=with_delay_slot,
)
