"""The effects that depend on an instruction's address, or on the instructions before it."""

from harness.arch.arm.decoder.operands import HERE, WORD, signed
from harness.arch.instruction import (
    Access,
    Combine,
    Compute,
    Condition,
    Copy,
    Effect,
    Flow,
    Instruction,
    Run,
    Term,
)

_Constants = dict[str, tuple[int, Condition | None]]  # each with the predicate that set it
_LOW_HALF = 0xFFFF
_ROUNDS_DOWN = ("adr", "addw", "subw", "ldr", "vldr")  # Thumb takes these from an aligned pc


def resolve(run: Run, ahead: int) -> Run:
    """Fill in reads of pc, which is `ahead` of the instruction, and join what takes two of them.

    `movt` completes a constant, and a jump after `mov lr, pc` is a call.
    """
    targets = {each.target for each in run.values()}
    known: _Constants = {}
    resolved = {}
    for address, plain in run.items():
        if address in targets:
            known.clear()
        instruction = _at(plain, address + ahead) if HERE in plain.reads else plain
        if instruction.mnemonic == "movt":
            instruction = _completed(instruction, known)
        elif instruction.flow in (Flow.JUMP, Flow.BRANCH):
            instruction = _linked(instruction, address + instruction.size, known)
        resolved[address] = instruction
        _follow(instruction, known)
    return resolved


def _at(instruction: Instruction, pc: int) -> Instruction:
    if instruction.mnemonic.startswith(_ROUNDS_DOWN):
        pc -= pc % WORD
    return instruction._replace(
        uses=tuple(each for each in instruction.uses if each != HERE),
        effects=tuple(_with_pc(each, pc) for each in instruction.effects),
        takes=tuple(each for each in instruction.takes if each.register != HERE),
        target=pc if instruction.target == HERE else instruction.target,
    )


def _with_pc(effect: Effect, pc: int) -> Effect:
    def read(term: Term) -> Term:
        return pc if term == HERE else term

    match effect:
        case Copy(to, source, offset) if source == HERE:
            return Copy(to, pc + offset)
        case Combine(to, "add", left, right) if HERE in (left, right):
            return Copy(to, read(right if left == HERE else left), pc)
        case Combine(_, _, left, right):
            return effect._replace(left=read(left), right=read(right))
        case Access(_, register, base, offset) if base == HERE:
            return effect._replace(register=read(register), base=pc + offset, offset=0)
        case Access(_, register):
            return effect._replace(register=read(register))
    return effect


def _constant(register: str, predicate: Condition | None, known: _Constants) -> int | None:
    """What a register is sure to hold where a predicate does."""
    number, condition = known.get(register, (None, None))
    return number if condition in (None, predicate) else None


def _completed(movt: Instruction, known: _Constants) -> Instruction:
    (top,) = movt.effects
    assert isinstance(top, Combine)
    low = _constant(top.to, movt.predicate, known)
    if low is None:
        return movt._replace(effects=(Compute(top.to),))
    return movt._replace(effects=(Copy(top.to, signed(int(top.right) | low & _LOW_HALF)),))


def _linked(jump: Instruction, following: int, known: _Constants) -> Instruction:
    predicate = jump.predicate or jump.condition
    if _constant("lr", predicate, known) not in (following, following + 1):
        return jump
    uses = () if jump.condition else jump.uses
    return jump._replace(flow=Flow.CALL, uses=uses, condition=None, predicate=predicate)


def _follow(instruction: Instruction, known: _Constants) -> None:
    if instruction.flow not in (Flow.NEXT, Flow.BRANCH):
        known.clear()
    for register in instruction.writes:
        for name in [it for it, (_, test) in known.items() if test and test.left == register]:
            del known[name]
        known.pop(register, None)
    for effect in instruction.effects:
        if isinstance(effect, Copy) and isinstance(effect.source, int):
            known[effect.to] = effect.source + effect.offset, instruction.predicate
