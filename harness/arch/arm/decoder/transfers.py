"""The effects of loads and stores. A register of more than four bytes takes several accesses."""

import re

from harness.arch.arm.decoder.integers import left_shift
from harness.arch.arm.decoder.operands import (
    HERE,
    WORD,
    constant,
    element_bits,
    split,
    words,
    written,
)
from harness.arch.instruction import (
    DESTINATION,
    FLAGS,
    Access,
    Combine,
    Compute,
    Copy,
    Effect,
    Instruction,
)

MNEMONICS = re.compile(r"v?(ld|st|push|pop)|swp|tb[bh]")
_LISTS = re.compile(r"v?(?:ld|st)m(ia|ib|da|db)?")
_STACK = {"push": "stmdb", "pop": "ldmia", "vpush": "vstmdb", "vpop": "vldmia"}
_NARROW = re.compile(r"(?:(?:ld|st)r(?:ex)?|swp)(s?)([bh])t?")
_TOLERATES_MISALIGNMENT = re.compile(r"(ld|st)r(s?[bh])?t?")
_SIZES = {"b": 1, "h": 2}


def describe(mnemonic: str, operands: list[str]) -> Instruction:
    name = mnemonic.partition(".")[0]
    if name in _STACK:
        name, operands = _STACK[name], ["sp!", *operands]
    if listed := _LISTS.fullmatch(name):
        return _multiple(mnemonic, "st" in name, listed[1] or "ia", operands)
    if name in ("tbb", "tbh"):
        base, index = words(operands[0])
        entry = Access(False, DESTINATION, base, 0, _SIZES[name[-1]], indexed=True)

        jump = Combine(DESTINATION, "index", HERE, DESTINATION, shift=1)
        return Instruction(mnemonic, tuple(dict.fromkeys((HERE, base, index))), (entry, jump))
    if name[-1].isdigit():
        return _structures(mnemonic, operands)
    return _single(mnemonic, name, operands)


def _accesses(first: Access, moved: list[str]) -> list[Effect]:
    """The accesses to consecutive places. A load that overwrites the base comes last."""
    accesses = (
        first._replace(
            register=register if first.is_store else written(register),
            offset=first.offset + first.size * position,
        )
        for position, register in enumerate(moved)
    )
    return [*sorted(accesses, key=lambda each: each.register == each.base and not each.is_store)]


def _multiple(mnemonic: str, is_store: bool, mode: str, operands: list[str]) -> Instruction:
    (base,), moved = words(operands[0]), words(operands[1])
    length = WORD * len(moved)
    lowest = {"ia": 0, "ib": WORD, "da": WORD - length, "db": -length}[mode]
    effects = _accesses(Access(is_store, 0, base, lowest, WORD), moved)
    if operands[0].endswith("!"):
        effects.append(Copy(base, base, length if mode[0] == "i" else -length))
    are_doubles = operands[1].startswith("{d")
    return Instruction(mnemonic, (base,), tuple(effects), alignment=WORD, moves_doubles=are_doubles)


def _single(mnemonic: str, name: str, operands: list[str]) -> Instruction:
    where = next(index for index, operand in enumerate(operands) if operand[0] == "[")
    moved, after = words(",".join(operands[:where])), operands[where + 1 :]
    inside = split(operands[where].strip("[]!"))
    (base,), displacement = words(inside[0]), inside[1:]
    uses = words(",".join((*inside, *after)))
    if "rrx" in (*inside, *after):
        uses.insert(1, FLAGS)  # an index stays last
    narrow = _NARROW.fullmatch(name)
    size, is_signed = (_SIZES[narrow[2]], bool(narrow[1])) if narrow else (WORD, False)
    offset = constant(displacement[0]) if displacement else 0
    is_store = name.startswith(("st", "vst", "swp"))
    has_other_result = name.startswith(("strex", "swp"))  # a status, or the old contents
    results = [Compute(moved.pop(0))] if has_other_result else []
    first = Access(is_store, 0, base, offset or 0, size, offset is None, is_signed)
    effects = [*_accesses(first, moved), *results]
    if after or operands[where].endswith("!"):
        effects.append(_write_back(base, after or displacement))
    alignment = None if _TOLERATES_MISALIGNMENT.fullmatch(name) else size
    is_double = operands[0].startswith("d")
    return Instruction(
        mnemonic, tuple(uses), tuple(effects), alignment=alignment, moves_doubles=is_double
    )


def _write_back(base: str, step: list[str]) -> Effect:
    """`step` is a constant, or a register with perhaps a sign and a shift."""
    if (amount := constant(step[0]) if step else 0) is not None:
        return Copy(base, base, amount)
    (index,), is_subtracted = words(step[0]), step[0].startswith("-")
    if len(step) == 1:
        return Combine(base, "sub" if is_subtracted else "add", base, index)
    shift = None if is_subtracted else left_shift(step[1])
    return Compute(base) if shift is None else Combine(base, "index", base, index, shift=shift)


def _structures(mnemonic: str, operands: list[str]) -> Instruction:
    """NEON's `vld1` to `vst4`. Where they interleave, a word is not exactly at its offset."""
    listed, address, *after = operands
    is_store, bits, (base,) = mnemonic.startswith("vst"), element_bits(mnemonic), words(address)
    moved, size, count = words(listed, bits), bits // 8, int(mnemonic[3])
    carries: tuple[str, ...] = ()
    if "[]" in listed:  # each element fills a register
        length = size * count
        sources = [each * count // len(moved) for each in range(len(moved))]
        effects: list[Effect] = [
            Access(False, register, base, size * source, size)
            for register, source in zip(moved, sources, strict=True)
        ]
    elif "[" in listed:
        length, effects = size * count, _accesses(Access(is_store, 0, base, 0, size), moved)
        carries = () if is_store or size == WORD else tuple(moved)
    else:
        length = WORD * len(moved)
        effects = _accesses(Access(is_store, 0, base, 0, WORD, indexed=count > 1), moved)
    if after or address.endswith("!"):
        effects.append(_write_back(base, after or [f"#{length}"]))
    return Instruction(mnemonic, (base, *words(",".join(after))), tuple(effects), carries=carries)
