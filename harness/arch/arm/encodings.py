"""The facts that the engine reads from an instruction's bits: its condition, and its alignment."""

from collections.abc import Callable, Iterator

from harness.arch.arm import ARM, THUMB
from harness.arch.emulation import AlignedAccess, Guard
from harness.arch.instruction_set import InstructionSet

THUMB_BIT = 1 << 5  # in the status register
_REGISTERS = (*ARM.convention.registers, "pc")
_ALWAYS = 14
_WORD = 4
_IT = 0xBF
_WAITS = (0xBF10, 0xBF20, 0xBF30), (0x320_F001, 0x320_F002, 0x320_F003)  # yield, wfe and wfi


def _passes(condition: int, flags: int) -> bool:
    """Each odd condition is the opposite of the one before it."""
    n, z, c, v = (bool(flags >> bit & 1) for bit in (3, 2, 1, 0))
    tests = (z, c, n, v, c and not z, n == v, n == v and not z)
    return condition >= _ALWAYS or tests[condition // 2] != bool(condition & 1)


def _test(condition: int) -> Callable[[int], bool]:
    by_flags = [_passes(condition, flags) for flags in range(16)]
    return lambda status: by_flags[status >> 28]


_TESTS = [_test(condition) for condition in range(16)]


def _fetch(content: bytes, instruction_set: InstructionSet) -> tuple[int, int]:
    """The first instruction, and its size. A long Thumb one has its first half on top."""
    if instruction_set is not THUMB:
        return int.from_bytes(content[:4], "little"), 4
    first, second = (int.from_bytes(content[at : at + 2], "little") for at in (0, 2))
    return (first << 16 | second, 4) if first >= 0xE800 else (first, 2)


# Conditions


def guards(content: bytes, instruction_set: InstructionSet) -> Iterator[Guard]:
    word, size = _fetch(content, instruction_set)
    # Unicorn would end its run at a hint to wait, which to a program does nothing.
    if word in _WAITS[0] if instruction_set is THUMB else word % 2**28 in _WAITS[1]:
        yield Guard(0, size, holds=None, is_enforced=False)
    elif instruction_set is not THUMB:
        if word >> 28 < _ALWAYS:
            yield Guard(0, size, _TESTS[word >> 28])
    elif word >> 8 == _IT and word & 0xF:
        yield Guard(0, size, holds=None, is_enforced=False)
        yield from _block(word & 0xFF, content)


def _block(state: int, content: bytes) -> Iterator[Guard]:
    """The instructions that an `it` covers. Each shifts the low five bits of its state."""
    offset = 2
    while state & 0xF:
        word, size = _fetch(content[offset:], THUMB)
        keeps_flags = size == 2 and _sets_flags_only_outside(word)
        yield Guard(offset, size, _TESTS[state >> 4], is_enforced=False, keeps_flags=keeps_flags)
        offset, state = offset + size, state & 0xE0 | state << 1 & 0x1F


def _sets_flags_only_outside(half: int) -> bool:
    """The short arithmetic and logical instructions do, other than cmp, cmn and tst."""
    compares = half >> 11 == 0b00101 or half & 0xFFC0 in (0x4200, 0x4280, 0x42C0)
    return half < 0x4400 and not compares


# Alignment


def aligned_access(content: bytes, instruction_set: InstructionSet) -> AlignedAccess | None:
    word, size = _fetch(content, instruction_set)
    if size == 2:
        return _short_list(word)
    is_thumb = instruction_set is THUMB
    base, sign = _REGISTERS[word >> 16 & 15], 1 if word >> 23 & 1 else -1
    before = sign * (word >> 24 & 1)  # zero if the offset is added only after the access
    if word & 0xFF90_0000 == (0xF900_0000 if is_thumb else 0xF400_0000):  # vld1, vst1 and the like
        return AlignedAccess(base, 0, _WORD << (word >> 4 & 3)) if word & 0x30 else None
    if word >> 28 > _ALWAYS:
        return None
    found = AlignedAccess(base, 0, _WORD, _TESTS[word >> 28])
    if word & 0x0E00_0E00 == 0x0C00_0A00 and word & 0x0180_0000:  # vldr, vstr, vldm and vstm
        return found._replace(offset=before * _WORD * (word & 0xFF))
    found = found._replace(is_fixed_up=True)
    if is_thumb and word & 0x0E40_0000 == 0x0840_0000:  # ldrd and strd, or else ldrex or tbb
        return found._replace(offset=before * _WORD * (word & 0xFF)) if word & 0x120_0000 else None
    if word & 0x0E00_0000 == 0x0800_0000:  # ldm and stm
        below = (word & 0xFFFF).bit_count() - 1 if sign < 0 else 0
        return found._replace(offset=_WORD * (before - below))
    if not is_thumb and word & 0x0E10_00D0 == 0xD0:  # ldrd and strd
        if word >> 22 & 1:
            return found._replace(offset=before * (word >> 4 & 0xF0 | word & 0xF))
        return found._replace(index_register=_REGISTERS[word & 15], scale=before)
    return None


def _short_list(half: int) -> AlignedAccess | None:
    if half >> 12 == 0xC:  # ldm and stm
        return AlignedAccess(_REGISTERS[half >> 8 & 7], 0, _WORD, is_fixed_up=True)
    if half & 0xF600 == 0xB400:  # push and pop
        pushed = 0 if half & 0x800 else (half & 0x1FF).bit_count()
        return AlignedAccess("sp", -_WORD * pushed, _WORD, is_fixed_up=True)
    return None
