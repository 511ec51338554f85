"""The roles of AArch64's registers."""

from harness.arch.manual import CALLEE_SAVED, CALLER_SAVED, ORDINALS

_ROLES = {
    **{number: f"The {nth} argument. {CALLER_SAVED}" for number, nth in enumerate(ORDINALS)},
    0: f"The first argument, and the result. {CALLER_SAVED}",
    8: f"A system call's number, or the address for a function's large result. {CALLER_SAVED}",
    **dict.fromkeys(range(9, 16), f"A temporary. {CALLER_SAVED}"),
    **dict.fromkeys((16, 17), f"A temporary that the linker's code may use. {CALLER_SAVED}"),
    18: f"A temporary on Linux; some other systems reserve it. {CALLER_SAVED}",
    **dict.fromkeys(range(19, 29), f"A saved register. {CALLEE_SAVED}"),
    29: f"The frame pointer: the address of the function's frame record. {CALLEE_SAVED}",
    30: "The link register: the address to return to. `bl` overwrites it, so a function that "
    "makes a call must save it and restore it.",
}
_FLOAT_ROLES = {
    **dict.fromkeys(range(32), f"A temporary. {CALLER_SAVED}"),
    **{n: f"The {nth} floating-point argument. {CALLER_SAVED}" for n, nth in enumerate(ORDINALS)},
    0: f"The first floating-point argument, and the result. {CALLER_SAVED}",
    **dict.fromkeys(
        range(8, 16),
        "A call keeps the register's low 64 bits, so a function that changes those must save "
        "them and restore them.",
    ),
}
_FLOAT_VIEWS = {
    "d": "A double: the low 64 bits of `v{}`.",
    "s": "A float: the low 32 bits of `v{}`.",
    "h": "The low 16 bits of `v{}`.",
    "b": "The low 8 bits of `v{}`.",
    "q": "All 128 bits of `v{}`.",
    "v": "A vector of 128 bits.",
}

REGISTERS = {
    **{f"x{number}": role for number, role in _ROLES.items()},
    **{
        f"w{number}": f"The low 32 bits of `x{number}`; writing it clears the rest. {role}"
        for number, role in _ROLES.items()
    },
    "fp": f"Another name for `x29`. {_ROLES[29]}",
    "lr": f"Another name for `x30`. {_ROLES[30]}",
    "sp": "The stack pointer. It must be a multiple of 16 at a call and whenever memory is reached "
    "through it, and a function must leave it as it found it.",
    **dict.fromkeys(("xzr", "wzr"), "Always reads as 0. What is written to it is thrown away."),
    **{
        f"{prefix}{number}": f"{view.format(number)} {role}"
        for prefix, view in _FLOAT_VIEWS.items()
        for number, role in _FLOAT_ROLES.items()
    },
}
