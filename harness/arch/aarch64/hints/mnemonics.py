"""Instructions that AArch64 does not have, and what it has instead."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.aarch64.foreign import APPLE_TIP
from harness.arch.aarch64.hints.parts import PARTS
from harness.arch.hints import Explanation, RefusedLine, shapes, unknown_instruction, write

_COMMON = (
    "add adds adr adrp and ands asr b bl blr br cbnz cbz cmn cmp csel cset eor fadd fcmp fdiv fmov "
    "fmul fsub ldp ldr ldrb ldrh ldrsb ldrsw lsl lsr madd mov movk msub mul mvn neg orr ret scvtf "
    "sdiv stp str strb strh sub subs svc sxtw tbnz tbz tst udiv b.eq b.ne b.lt b.le b.gt b.ge"
).split()
_BORROWED = {
    **shared.borrowed_names("AArch64"),
    "push": "AArch64 has no push; write `stp x19, x30, [sp, #-16]!`",
    "pop": "AArch64 has no pop; write `ldp x19, x30, [sp], #16`",
    "div": "divide with `sdiv` (signed) or `udiv` (unsigned)",
    "mod": "divide with `sdiv`, then get the remainder with `msub`",
    "swi": "make a system call with `svc #0`, and its number in x8",
    "syscall": "make a system call with `svc #0`, and its number in x8",
    "int": "make a system call with `svc #0`, and its number in x8",
    "rem": "divide with `sdiv`, then get the remainder with `msub`",
    "lw": "load with `ldr`, as in `ldr w0, [x1]`",
    "sw": "store with `str`, as in `str w0, [x1]`",
}
borrowed = shapes(
    "unknown-instruction",
    PARTS,
    (r"(?:bx|jr) lr|mov pc, (?:lr|x30)", "this is not how AArch64 returns", write("ret")),
    *shared.BORROWED_FORMS,
    (r"rsb <r>, <r>, #?0", shared.NOT_OURS, write("neg {1}, {2}")),
    (r"movs <r>, (.+)", shared.NOT_OURS, write("mov {1}, {2}", "cmp {1}, #0")),
    (r"beqz <r>, (\S+)", shared.NOT_OURS, write("cbz {1}, {2}")),
    (r"bnez <r>, (\S+)", shared.NOT_OURS, write("cbnz {1}, {2}")),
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
        if meant := shared.CONDITION_FOR.get(branch[2]):
            message = f"`{line.mnemonic}` is not an AArch64 instruction"
            return Explanation("unknown-instruction", message, write(f"b.{meant} {branch[3]}"))
        if branch[1] == "b.":
            message = f"there is no condition `{branch[2]}`"
            return Explanation("unknown-instruction", message, shared.CONDITIONS_TIP)
    last = line.statement.rpartition(", ")[2]
    if line.says("invalid condition") and not re.fullmatch(PARTS["cond"], last.lower()):
        return Explanation("bad-operands", f"there is no condition `{last}`", shared.CONDITIONS_TIP)
    return None


def unknown(line: RefusedLine) -> Explanation | None:
    found = line.says(r"unknown mnemonic `(.*?)'")
    return unknown_instruction(found[1], "an AArch64", _COMMON, _BORROWED) if found else None
