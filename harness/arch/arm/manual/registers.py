"""The roles of 32-bit ARM's registers."""

from harness.arch.manual import CALLEE_SAVED, CALLER_SAVED, ORDINALS

_SAVED = f"A saved register. {CALLEE_SAVED}"
_ROLES = {
    **{f"r{n}": f"The {nth} argument. {CALLER_SAVED}" for n, nth in enumerate(ORDINALS[:4])},
    "r0": f"The first argument, and the result. {CALLER_SAVED}",
    "r1": f"The second argument, and the high half of a 64-bit result. {CALLER_SAVED}",
    **{f"r{number}": _SAVED for number in range(4, 11)},
    "r7": f"A saved register, and a system call's number. {CALLEE_SAVED}",
    "r11": f"A saved register, often the frame pointer of ARM code. {CALLEE_SAVED}",
    "r12": f"A temporary that the linker's code may use on the way to a function. {CALLER_SAVED}",
    "sp": "The stack pointer. It must be a multiple of 8 at a call, and a function must leave it "
    "as it found it.",
    "lr": "The link register: the address to return to. `bl` overwrites it, so a function that "
    "makes a call must save it and restore it.",
    "pc": "The program counter. It reads as this instruction's address plus 8, or plus 4 in Thumb "
    "code, and a write to it is a jump.",
}
_OTHER_NAMES = {
    "fp": "r11",
    "ip": "r12",
    "sl": "r10",
    "sb": "r9",
    "r13": "sp",
    "r14": "lr",
    "r15": "pc",
    **{f"a{n + 1}": f"r{n}" for n in range(4)},
    **{f"v{n + 1}": f"r{n + 4}" for n in range(8)},
}


def _float_role(double: int) -> str:
    """That of a d register, and so of those that overlap it."""
    if double < 8:
        use = "arguments and results" if double < 4 else "arguments"
        return f"For floating-point {use}, though not those of `printf`. {CALLER_SAVED}"
    return _SAVED if double < 16 else f"A temporary. {CALLER_SAVED}"


def _double(number: int) -> str:
    halves = f", the same bits as `s{2 * number}` and `s{2 * number + 1}`" if number < 16 else ""
    return f"A double, or 64 bits of lanes{halves}. {_float_role(number)}"


REGISTERS = {
    **_ROLES,
    **{name: f"Another name for `{own}`. {_ROLES[own]}" for name, own in _OTHER_NAMES.items()},
    **{
        f"s{n}": f"A float: the {'high' if n % 2 else 'low'} half of `d{n // 2}`. "
        + _float_role(n // 2)
        for n in range(32)
    },
    **{f"d{n}": _double(n) for n in range(32)},
    **{
        f"q{n}": f"128 bits of lanes, the same bits as `d{2 * n}` and `d{2 * n + 1}`. "
        + _float_role(2 * n)
        for n in range(16)
    },
    **dict.fromkeys(("cpsr", "apsr"), "The status register. Its top bits are N, Z, C and V."),
    "apsr_nzcv": "The flags N, Z, C and V, which conditions test.",
    "fpscr": "The floating-point status register, with its own flags and the rounding mode.",
}
