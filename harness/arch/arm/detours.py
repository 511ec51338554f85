"""The forms in which a library makes system calls, and the patches that send each to a stub.

A stub of asm/runtime/arm/library.s starts with a Thumb part: room for one instruction, and a
switch to ARM state. It ends by loading pc from the word at `back`.
"""

from harness.arch.target import CallForm, Detour

_THUMB_PART = 8
_THUMB_NOP = bytes.fromhex("00bf")

# These do the same wherever they are, and the C library has one before each `svc`.
_MOVABLE = (
    rb"\x4f[\xf0\xf4].[\x07\x77]",  # mov.w r7, #NUMBER
    rb"\x40\xf2.[\x07\x17]",  # movw r7, #NUMBER
    rb"\x9c\xe8\x78\x00",  # ldm ip, {r3-r6}
    rb"\x67\x46",  # mov r7, ip
)


def _from_arm(detour: Detour) -> dict[int, bytes]:
    """The branch has the call's own condition."""
    distance = detour.stub + _THUMB_PART - (detour.start + 8)
    branch = (detour.code[3] & 0xF0 | 0x0A) << 24 | distance >> 2 & 0xFF_FFFF
    return {detour.start: _word(branch), detour.back: _word(detour.end)}


def _from_thumb(detour: Detour) -> dict[int, bytes]:
    moved = (detour.code[:-2] + _THUMB_NOP)[:4]
    branch = _thumb_branch(detour.stub - (detour.start + 4))
    return {detour.start: branch, detour.stub: moved, detour.back: _word(detour.end | 1)}


def _thumb_branch(distance: int) -> bytes:
    """`b.w`, which keeps bits 23 and 22 of the distance as whether they agree with its sign."""
    sign = int(distance < 0)
    j1, j2 = (distance >> bit & 1 == sign for bit in (23, 22))
    first = 0xF000 | sign << 10 | distance >> 12 & 0x3FF
    second = 0x9000 | j1 << 13 | j2 << 11 | distance >> 1 & 0x7FF
    return _word(first | second << 16)


def _word(value: int) -> bytes:
    return value.to_bytes(4, "little")


CALL_FORMS = (
    CallForm(rb"(\x00\x00\x00[%b])" % bytes(range(0x0F, 0xF0, 0x10)), _from_arm, "$a"),
    CallForm(rb"(?:%b)(\x00\xdf)" % b"|".join(_MOVABLE), _from_thumb, "$t"),
)
