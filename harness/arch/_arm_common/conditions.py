"""The condition codes, as what they say of a comparison."""


def _compared(relation: str, numbers: str, flags: str) -> str:
    return f"the last comparison found its first value {relation} its second, {numbers} ({flags})"


_SIGNED, _UNSIGNED = "as signed numbers", "as unsigned numbers"

CONDITIONS = {
    "eq": "the last comparison found its values equal, or the flags show a zero result (Z set)",
    "ne": "the last comparison found its values not equal, or the flags show a result "
    "other than zero (Z clear)",
    "lt": _compared("less than", _SIGNED, "N differs from V"),
    "le": _compared("less than or equal to", _SIGNED, "Z set, or N differs from V"),
    "gt": _compared("greater than", _SIGNED, "Z clear, and N equals V"),
    "ge": _compared("greater than or equal to", _SIGNED, "N equals V"),
    "lo": _compared("lower than", _UNSIGNED, "C clear"),
    "ls": _compared("lower than or the same as", _UNSIGNED, "C clear, or Z set"),
    "hi": _compared("higher than", _UNSIGNED, "C set, and Z clear"),
    "hs": _compared("higher than or the same as", _UNSIGNED, "C set"),
    "cs": "the carry flag is set, which after a comparison means unsigned higher or the same",
    "cc": "the carry flag is clear, which after a comparison means unsigned lower",
    "mi": "the flags show a negative result (N set)",
    "pl": "the flags show a result that is positive or zero (N clear)",
    "vs": "the flags show a signed overflow, or a comparison with a NaN (V set)",
    "vc": "the flags show no signed overflow, and no comparison with a NaN (V clear)",
}
_PAIRS = (("lt", "lo"), ("le", "ls"), ("gt", "hi"), ("ge", "hs"))


def branch(name: str, prefix: str) -> str:
    """A conditional branch's sentence, with the one that asks the same of other numbers."""
    sentence = f"Jumps to {{0}} if {CONDITIONS[name]}."
    for signed, unsigned in _PAIRS:
        if name == signed:
            return f"{sentence} For unsigned numbers and addresses, use `{prefix}{unsigned}`."
        if name == unsigned:
            return f"{sentence} For numbers that may be negative, use `{prefix}{signed}`."
    return sentence
