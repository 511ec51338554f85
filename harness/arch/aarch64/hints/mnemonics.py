"""Instructions that AArch64 does not have, and what it has instead."""

import re

from harness.arch.aarch64.hints.parts import CONDITIONS, PARTS
from harness.arch.detection import APPLE_TIP
from harness.arch.hints import Explanation, RefusedLine, shapes, unknown_instruction, write

_COMMON = (
    "add adds adr adrp and ands asr b bl blr br cbnz cbz cmn cmp csel cset eor fadd fcmp fdiv fmov "
    "fmul fsub ldp ldr ldrb ldrh ldrsb ldrsw lsl lsr madd mov movk msub mul mvn neg orr ret scvtf "
    "sdiv stp str strb strh sub subs svc sxtw tbnz tbz tst udiv b.eq b.ne b.lt b.le b.gt b.ge"
).split()
_BORROWED = {
    "push": "AArch64 has no push; write `stp x19, x30, [sp, #-16]!`",
    "pop": "AArch64 has no pop; write `ldp x19, x30, [sp], #16`",
    "div": "divide with `sdiv` (signed) or `udiv` (unsigned)",
    "mod": "divide with `sdiv`, then get the remainder with `msub`",
    "or": "in AArch64 it is `orr`",
    "xor": "in AArch64 it is `eor`",
    "call": "call with `bl`",
    "define": "m4 needs the ( straight after `define`, with no space",
    "swi": "make a system call with `svc #0`, and its number in x8",
    "syscall": "make a system call with `svc #0`, and its number in x8",
    "int": "make a system call with `svc #0`, and its number in x8",
    "rem": "divide with `sdiv`, then get the remainder with `msub`",
    "jal": "call with `bl`",
    "j": "jump with `b`",
    "lw": "load with `ldr`, as in `ldr w0, [x1]`",
    "sw": "store with `str`, as in `str w0, [x1]`",
    "jmp": "jump with `b`",
}
_CONDITION_FOR = {
    **dict.fromkeys(("e", "z", "equal"), "eq"),
    **dict.fromkeys(("nz", "neq"), "ne"),
    "g": "gt",
    "l": "lt",
    "gte": "ge",
    "geq": "ge",
    "lte": "le",
    "leq": "le",
}
_CONDITIONS_TIP = "the conditions are eq, ne, lt, le, gt and ge, or lo, ls, hi and hs if unsigned"
_NOT_OURS = "AArch64 has no `{op}` for this"

borrowed = shapes(
    "unknown-instruction",
    PARTS,
    (r"(?:bx|jr) lr|mov pc, (?:lr|x30)", "this is not how AArch64 returns", write("ret")),
    (r"inc <r>", _NOT_OURS, write("add {1}, {1}, #1")),
    (r"dec <r>", _NOT_OURS, write("sub {1}, {1}, #1")),
    (r"li <r>, #?<n>", _NOT_OURS, write("ldr {1}, ={2}")),
    (r"(?:la|lea) <x>, \[?<label>\]?", _NOT_OURS, write("ldr {1}, ={2}")),
    (r"(add|sub|and)i (.+)", _NOT_OURS, write("{1} {2}")),
    (r"rsb <r>, <r>, #?0", _NOT_OURS, write("neg {1}, {2}")),
    (r"not <r>, <r>", _NOT_OURS, write("mvn {1}, {2}")),
    (r"(?:shl|sll) <r>, (.+, .+)", _NOT_OURS, write("lsl {1}, {2}")),
    (r"(?:shr|srl) <r>, (.+, .+)", _NOT_OURS, write("lsr {1}, {2}")),
    (r"movs <r>, (.+)", _NOT_OURS, write("mov {1}, {2}", "cmp {1}, #0")),
    (r"beqz <r>, (\S+)", _NOT_OURS, write("cbz {1}, {2}")),
    (r"bnez <r>, (\S+)", _NOT_OURS, write("cbnz {1}, {2}")),
    (r"(?:j|b\.? )<cond> ([\w.]+)", "a conditional branch is written b.{1}", write("b.{1} {2}")),
    (
        r"bl<cond> .+",
        "AArch64 cannot put a condition on `bl`",
        "branch around a plain `bl`; to jump and not call, write `b.{1}`",
    ),
    (
        r"(mov|add|sub|mul|ldr|str)<cond> .+",
        "AArch64 cannot put a condition on `{1}`",
        "branch around a plain `{1}`, or choose between two values as in `csel x0, x1, x2, {2}`",
    ),
)


def apple(line: RefusedLine) -> Explanation | None:
    """Apple's syntax where detection on the main file misses it, as in an included macro."""
    if re.search(r"(?i)\w@(?:GOT)?PAGE", line.operands):
        return Explanation("foreign-source", "this is assembly for Apple's macOS", APPLE_TIP)
    return None


def conditions(line: RefusedLine) -> Explanation | None:
    branch = re.fullmatch(r"(b\.|b|j)(\w+) ([\w.]+)", line.statement)
    if branch and line.says("unknown mnemonic"):
        if meant := _CONDITION_FOR.get(branch[2]):
            message = f"`{line.mnemonic}` is not an AArch64 instruction"
            return Explanation("unknown-instruction", message, write(f"b.{meant} {branch[3]}"))
        if branch[1] == "b.":
            message = f"there is no condition `{branch[2]}`"
            return Explanation("unknown-instruction", message, _CONDITIONS_TIP)
    last = line.statement.rpartition(", ")[2]
    if line.says("invalid condition") and not re.fullmatch(CONDITIONS, last.lower()):
        return Explanation("bad-operands", f"there is no condition `{last}`", _CONDITIONS_TIP)
    return None


def unknown(line: RefusedLine) -> Explanation | None:
    found = line.says(r"unknown mnemonic `(.*?)'")
    return unknown_instruction(found[1], "an AArch64", _COMMON, _BORROWED) if found else None
