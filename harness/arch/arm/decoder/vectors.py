"""The effects of VFP and NEON instructions, other than loads and stores."""

import re

from harness.arch.arm.decoder.operands import element_bits, is_register, words
from harness.arch.instruction import FLAGS, FLOAT_FLAGS, Compute, Copy, Instruction

_ACCUMULATES = re.compile(r"v(n?ml[as]l?|fn?m[as]|abal?|padal|qdml[as]l|r?sra)")
_MERGES = re.compile(r"vs[lr]i|vbi[tf]|vtbx|vcvt[bt]")
_EXCHANGES = ("vswp", "vtrn", "vuzp", "vzip")
_ZEROES_ITSELF = re.compile(r"veor|vbic|vsub\.i\d+")


def describe(mnemonic: str, operands: list[str]) -> Instruction:
    name, bits = mnemonic.partition(".")[0], element_bits(mnemonic)
    if name in ("vmrs", "vmsr"):
        return _status_move(mnemonic, operands)
    if name in ("vcmp", "vcmpe"):
        return Instruction(mnemonic, tuple(words(",".join(operands))), (Compute(FLOAT_FLAGS),))
    count = 2 if name in _EXCHANGES or (name == "vmov" and _has_two_results(operands)) else 1
    results = words(",".join(operands[:count]), bits)
    sources = words(",".join(operands[count:]), bits)
    repeats = len(operands) == 3 and operands[1] == operands[2]
    is_part = name == "vmov" and bits < 32 and any("[" in each for each in operands)
    if repeats and _ZEROES_ITSELF.fullmatch(mnemonic):
        return Instruction(mnemonic, (), tuple(Copy(each, 0) for each in results))
    if (name == "vmov" and sources and not is_part) or (name == "vorr" and repeats):
        return Instruction(mnemonic, (), tuple(map(Copy, results, sources)))
    has_immediate = name in ("vorr", "vbic") and not is_register(operands[-1])
    if name in (*_EXCHANGES, "vbsl") or _ACCUMULATES.fullmatch(name):
        sources += results
    merges = _MERGES.fullmatch(name) or has_immediate or (is_part and "[" in operands[0])
    uses, carries = tuple(dict.fromkeys(sources)), tuple(results) if merges else ()
    return Instruction(mnemonic, uses, tuple(map(Compute, results)), carries=carries)


def _has_two_results(operands: list[str]) -> bool:
    """As in `vmov r0, r1, d0` and `vmov s0, s1, r0, r1`, but not `vmov d0, r0, r1`."""
    return len(operands) > 2 and not operands[0].startswith("d")


def _status_move(mnemonic: str, operands: list[str]) -> Instruction:
    if mnemonic == "vmsr":
        return Instruction(mnemonic, tuple(words(operands[1])), (Compute(FLOAT_FLAGS),))
    if operands[0] == "apsr_nzcv":
        return Instruction(mnemonic, (), (Copy(FLAGS, FLOAT_FLAGS),))
    return Instruction(
        mnemonic, (), tuple(map(Compute, words(operands[0]))), carries=(FLOAT_FLAGS,)
    )
