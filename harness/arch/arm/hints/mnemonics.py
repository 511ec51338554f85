"""Instructions that 32-bit ARM does not have, and what it has instead."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch._arm_common.hints import NOT_OURS
from harness.arch.arm.hints.parts import IF, PARTS
from harness.arch.arm.mnemonics import CONDITION, FLAG_SETTERS, LIST_MODES
from harness.arch.hints import (
    UNKNOWN_MNEMONIC,
    Explanation,
    RefusedLine,
    shapes,
    unknown_instruction,
    when,
    write,
)
from harness.diagnostics import Fix

_COMMON = (
    "add adds adr and ands asr b beq bge bgt bic bl ble blt blx bne bx cmn cmp eor ldm ldmfd ldmia "
    "ldr ldrb ldrh ldrsb lsl lsr mla mls mov moveq movne movs mul mvn orr pop push rsb sdiv stm "
    "stmfd stmia str strb strh sub subs svc swi tst udiv vadd vcmp vcvt vdiv vldr vmov vmul vsub"
).split()
_SYSTEM_CALL = "make a system call with `svc #0`, and its number in r7"
_BORROWED = {
    **shared.borrowed_names("ARM"),
    **dict.fromkeys(("div", "idiv", "divu"), "divide with `sdiv` (signed) or `udiv` (unsigned)"),
    **dict.fromkeys(("mod", "rem"), "divide with `sdiv`, then get the remainder with `mls`"),
    **dict.fromkeys(("syscall", "int", "ecall"), _SYSTEM_CALL),
    **dict.fromkeys(("mult", "imul"), "multiply with `mul`"),
    "move": "in ARM it is `mov`",
    "lw": "load with `ldr`, as in `ldr r0, [r1]`",
    "sw": "store with `str`, as in `str r0, [r1]`",
    "stp": "save two registers as in `push {r4, lr}`, or store them with `strd`",
    "ldp": "restore two registers as in `pop {r4, lr}`, or load them with `ldrd`",
    "csel": "put a condition on `mov`, as in `moveq r0, r1` and then `movne r0, r2`",
    "cset": "put a condition on `mov`, as in `moveq r0, #1` and then `movne r0, #0`",
}
_AFTER_CONDITION = {
    **dict.fromkeys(FLAG_SETTERS, "s"),
    **dict.fromkeys(("ldr", "str"), "s?[bh]|d"),
    **dict.fromkeys(("ldm", "stm"), "|".join(LIST_MODES)),
}

borrowed = when(
    UNKNOWN_MNEMONIC + "|type specifier",
    shapes(
        "unknown-instruction",
        PARTS,
        (r"ret|return|jr (?:lr|\$?ra)", "this is not how 32-bit ARM returns", write("bx lr")),
        *shared.BORROWED_FORMS,
        (r"(?:br|jr) <r>", NOT_OURS, write("bx {1}")),
        (r"(?:blr|jalr) <r>", NOT_OURS, write("blx {1}")),
        (r"adrp <r>, <label>", NOT_OURS, write("ldr {1}, ={2}")),
        (r"madd (.+)", NOT_OURS, write("mla {1}")),
        (r"msub (.+)", NOT_OURS, write("mls {1}")),
        (r"b(eq|ne)z <r>, (\S+)", NOT_OURS, write("cmp {2}, #0", "b{1} {3}")),
        (r"f(add|sub|mul|div) (s\d+, s\d+, s\d+)", NOT_OURS, write("v{1}.f32 {2}")),
        (r"f(add|sub|mul|div) (d\d+, d\d+, d\d+)", NOT_OURS, write("v{1}.f64 {2}")),
        (
            r"(?:j|b\.|b )<cond> ([\w.]+)",
            "a conditional branch is written b{1}",
            write("b{1} {2}"),
        ),
        (r"(\w+)\.<cond> (.+)", "a condition has no dot before it", write("{1}{2} {3}")),
        (
            rf"strs([bh])({IF}) (.+)",
            "a store has no signed form, since it extends nothing",
            write("str{1}{2} {3}"),
        ),
        (r"(ldr|str)w (.+)", "a word needs no suffix", write("{1} {2}")),
    ),
)


def suffix_order(line: RefusedLine) -> Explanation | None:
    """Unified syntax allows both orders, so only the older one refuses any."""
    if not line.says(UNKNOWN_MNEMONIC):
        return None
    for head, tails in _AFTER_CONDITION.items():
        if found := re.fullmatch(f"{head}({tails})({CONDITION})", line.mnemonic):
            older = head + found[2] + found[1]
            message = f"without `.syntax unified`, the condition comes before the `{found[1]}`"
            tip = f"write `{older}`, or put `.syntax unified` at the top of the file"
            return Explanation(
                "unknown-instruction", message, tip, Fix(line.text.split()[0], older)
            )
    return None


def conditions(line: RefusedLine) -> Explanation | None:
    found = re.fullmatch(r"(b\.?|j|mov|add|sub)([a-z]+) (.+)", line.statement)
    if not found or not line.says(f"{UNKNOWN_MNEMONIC}|type specifier"):
        return None
    operation = "b" if found[1] in ("b.", "j") else found[1]
    # One letter after another operation is likelier a slip, as in `move` or `addl`.
    if (meant := shared.CONDITION_FOR.get(found[2])) and (operation == "b" or found[2][1:]):
        message = f"`{line.mnemonic}` is not a 32-bit ARM instruction"
        return Explanation("unknown-instruction", message, write(f"{operation}{meant} {found[3]}"))
    if found[1] == "b.":
        message = f"there is no condition `{found[2]}`"
        return Explanation("unknown-instruction", message, shared.CONDITIONS_TIP)
    return None


def unknown(line: RefusedLine) -> Explanation | None:
    if not line.says(UNKNOWN_MNEMONIC):
        return None
    written = line.text.split()[0] if line.text.lower().startswith(line.mnemonic) else line.mnemonic
    name = written[: len(line.mnemonic)]
    if name.startswith("v"):
        name = name.partition(".")[0]
    return unknown_instruction(name, "a 32-bit ARM", _COMMON, _BORROWED)
