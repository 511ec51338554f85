"""Patterns for the parts of an AArch64 statement."""

ANY_REGISTER = r"[xwbhsdqv](?:[12]?\d|30)|[bhsdqv]31|w?sp|[xw]zr|fp|lr"
REGISTER = r"\b(?:[xw](?:\d\d?|zr)|sp)\b"
CONDITIONS = "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|mi|pl|cs|cc|vs|vc"
_NUMBER = r"(?:[12]?\d|30)"
PARTS = {
    "r": rf"[xw](?:{_NUMBER}|zr)|fp|lr",
    "x": rf"x{_NUMBER}|fp|lr",
    "w": rf"w{_NUMBER}",
    "base": rf"x{_NUMBER}|fp|lr|sp",
    "f": rf"[sd](?:{_NUMBER}|31)",
    "any": ANY_REGISTER,
    "n": r"-?(?:0x[\da-f]+|\d+)",
    "real": r"-?\d+\.\d+",
    "simple_real": r"-?(?:(?:[1-9]|[12]\d|3[01])\.0|\d\.5|0\.25)",  # some that `fmov` encodes
    "cond": CONDITIONS,
    "access": r"ldr(?:s?[bh]|sw)?|str[bh]?",
    "arithmetic": "adds?|subs?|mul|[su]div|ands?|orr|eor|lsl|lsr|asr",
}
