"""Patterns for the parts of an AArch64 statement."""

from harness.arch._arm_common.hints import SHARED_PARTS

ANY_REGISTER = r"[xwbhsdqv](?:[12]?\d|30)|[bhsdqv]31|w?sp|[xw]zr|fp|lr"
REGISTER = r"\b(?:[xw](?:\d\d?|zr)|sp)\b"
ANY_INTEGER_REGISTER = r"[xw](?:\d\d?|zr)|w?sp|fp|lr"
_NUMBER = r"(?:[12]?\d|30)"
PARTS = {
    **SHARED_PARTS,
    "r": rf"[xw](?:{_NUMBER}|zr)|fp|lr",
    "x": rf"x{_NUMBER}|fp|lr",
    "w": rf"w{_NUMBER}",
    "base": rf"x{_NUMBER}|fp|lr|sp",
    "f": rf"[sd](?:{_NUMBER}|31)",
    "any": ANY_REGISTER,
    "access": r"ldr(?:s?[bh]|sw)?|str[bh]?",
    "arithmetic": "adds?|subs?|mul|[su]div|ands?|orr|eor|lsl|lsr|asr",
}
