"""The effects of ARM and Thumb instructions. Capstone decodes them, but is wrong about effects."""

import functools
import re

import capstone

from harness.arch.arm.decoder import context, integers, transfers, vectors
from harness.arch.arm.decoder.operands import HERE, UPPER_BANK, constant, split, term
from harness.arch.arm.kinds import with_kinds
from harness.arch.instruction import (
    DESTINATION,
    FLAGS,
    FLOAT_FLAGS,
    Condition,
    Copy,
    Decoder,
    Encoding,
    Flow,
    Instruction,
)

_CONDITIONAL = re.compile(r"(.+)(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)")
_ENDS_LIKE_A_CONDITION = re.compile(
    r"teq|[sh]vc|hlt|(|v|vn|sm)mls|(mov|mul|lsl|bic|adc|sbc|rsc|[su]mull|[su]mlal)s"
    r"|va?c(eq|ge|gt|le|lt|ls)|vsel.."
)
_IF_THEN = re.compile(r"it[te]*")
_NO_EFFECT = re.compile(r"nop|hint|yield|wf[ei]|sevl?|[di][sm]b|pl[di]w?|clrex|csdb|dbg")
_STOPS = re.compile(
    r"udf|bkpt|trap|hlt|[sh]mc|hvc|eret|cps.*|setend|(rfe|srs|ldc|stc|cdp|fld|fst).*"
)


def describe(mnemonic: str, text: str) -> Instruction:
    """The result's mnemonic has neither a condition nor a width: `addseq.w` is `adds`."""
    name, *types = (each for each in mnemonic.split(".") if each not in ("w", "n"))
    conditional = None if _ENDS_LIKE_A_CONDITION.fullmatch(name) else _CONDITIONAL.fullmatch(name)
    name = conditional[1] if conditional else name
    operands = split(text)
    instruction = with_kinds(_effects(".".join((name, *types)), operands), operands)
    if not conditional:
        return instruction
    condition = Condition(conditional[2], FLAGS)
    if name == "b":
        return instruction._replace(uses=(FLAGS,), flow=Flow.BRANCH, condition=condition)
    return instruction._replace(predicate=condition)


def _effects(mnemonic: str, operands: list[str]) -> Instruction:
    if _STOPS.fullmatch(mnemonic) or any(each.endswith("^") for each in operands):
        return Instruction(mnemonic, flow=Flow.STOP)
    if _IF_THEN.fullmatch(mnemonic):
        return Instruction(mnemonic, governs=len(mnemonic) - 1)
    if _NO_EFFECT.fullmatch(mnemonic):
        return Instruction(mnemonic)
    if (mnemonic, operands) == ("mov", ["r8", "r8"]):  # what `nop` is in the old Thumb syntax
        return Instruction("nop")
    if control := _control(mnemonic, operands):
        return control
    if transfers.MNEMONICS.match(mnemonic):
        return _with_flow(transfers.describe(mnemonic, operands))
    if mnemonic.startswith("v"):
        return _with_flow(vectors.describe(mnemonic, operands))
    return _with_flow(integers.describe(mnemonic, operands))


def _control(mnemonic: str, operands: list[str]) -> Instruction | None:
    if mnemonic == "svc":
        return Instruction(mnemonic, flow=Flow.SYSTEM_CALL)
    if mnemonic in ("cbz", "cbnz"):
        condition = Condition("eq" if mnemonic == "cbz" else "ne", term(operands[0]))
        target = constant(operands[1])
        return Instruction(mnemonic, (str(condition.left),), (), Flow.BRANCH, target, condition)
    if mnemonic in ("bl", "blx"):
        return Instruction(mnemonic, flow=Flow.CALL, target=term(operands[0]))
    if mnemonic in ("b", "bx", "bxj"):
        flow = Flow.RETURN if operands == ["lr"] else Flow.JUMP
        return Instruction(mnemonic, flow=flow, target=term(operands[0]))
    return None


def _with_flow(instruction: Instruction) -> Instruction:
    """A write to pc is a return if it comes from lr, the stack or a list; otherwise a jump."""
    if HERE in instruction.writes:  # by write-back or from a vector, which is unpredictable
        return Instruction(instruction.mnemonic, flow=Flow.STOP)
    loads = [each for each in instruction.accesses if each.register == DESTINATION]
    if loads:
        is_return = loads[0].base == "sp" or len(instruction.accesses) > 1
        return instruction._replace(
            flow=Flow.RETURN if is_return else Flow.JUMP, target=DESTINATION
        )
    if instruction.accesses or all(
        getattr(it, "to", "") != DESTINATION for it in instruction.effects
    ):
        return instruction
    match instruction.effects:
        case [Copy(_, str(source), 0)] if source != HERE:
            flow = Flow.RETURN if source == "lr" else Flow.JUMP
            return Instruction(instruction.mnemonic, flow=flow, target=source)
        case [_]:
            return instruction._replace(flow=Flow.JUMP, target=DESTINATION)
    return Instruction(instruction.mnemonic, flow=Flow.STOP)  # `movs pc, lr` ends an exception


DECODER = Decoder(
    capstone.CS_ARCH_ARM,
    (
        Encoding(capstone.CS_MODE_ARM, functools.partial(context.resolve, ahead=8)),
        Encoding(capstone.CS_MODE_THUMB, functools.partial(context.resolve, ahead=4), "r7"),
    ),
    describe,
    unnamed_registers=(FLAGS, FLOAT_FLAGS, DESTINATION, *UPPER_BANK),
    traps=("bkpt", "udf", "trap"),
    privileged=("mcr", "mrc", "cps", "cpsid", "cpsie", "hvc", "smc", "eret"),
    low_part=":lower16:",
    padding=("andeq", "r0, r0, r0"),
    veneer=r"__(.+)_(?:from_arm|from_thumb|veneer)",
)
