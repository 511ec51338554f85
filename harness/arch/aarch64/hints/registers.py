"""Registers that do not exist, or cannot be used where they are."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.aarch64.hints.parts import ANY_REGISTER, PARTS, REGISTER
from harness.arch.hints import Explanation, RefusedLine, shapes, write

special = shapes(
    "bad-register",
    PARTS,
    (r"(\w+) %(\w+, [^%]+)", "a register's name has no %", write("{1} {2}")),
    (r"str sp, (.+)", "sp cannot be stored directly", write("mov x{t}, sp", "str x{t}, {1}")),
    (r"ldr sp, (.+)", "sp cannot be loaded directly", write("ldr x{t}, {1}", "mov sp, x{t}")),
    (r"mov sp, #?<n>", "sp cannot be set to a constant", write("ldr x{t}, ={1}", "mov sp, x{t}")),
    (r"add <base>, <x>, sp", "sp cannot be the last operand", write("add {1}, sp, {2}")),
    (
        r"(?:cmp|subs?|mul|[su]div|and|orr|eor) (\w+(?:, x\d+)?), sp",
        "`{op}` cannot read sp there",
        write("mov x{t}, sp", "{op} {1}, x{t}"),
    ),
    (
        r"(?:and|orr|eor) sp, sp, <x>",
        "`{op}` cannot work on sp",
        write("mov x{t}, sp", "{op} x{t}, x{t}, {1}", "mov sp, x{t}"),
    ),
    (
        r"(?:mul|[su]div|and|orr|eor|lsl|lsr|asr) <base>, sp, (.+)",
        "`{op}` cannot read sp",
        write("mov x{t}, sp", "{op} {1}, x{t}, {2}"),
    ),
    (
        r"add <r>, [xw]zr, #?<n>",
        "`add` cannot add a constant to the zero register",
        write("mov {1}, #{2}"),
    ),
    (r"<access> <any>, \[xzr.*", "xzr cannot be the base of an address", ""),
)
_fixed_width = shapes(
    "register-width",
    PARTS,
    (r"(?:adrp?|ldrsw) w(\d+), (.+)", "`{op}` fills an x register", write("{op} x{1}, {2}")),
    (r"[su]xt[bhw] <x>, x(\d+)", "`{op}` widens a w register", write("{op} {1}, w{2}")),
)


def width(line: RefusedLine) -> Explanation | None:
    if known := _fixed_width(line):
        return known
    suggestion = next((hint for hint in line.suggestions if re.search(REGISTER, hint)), None)
    tip = f"write `{suggestion}`" if suggestion else "xN is 64 bits wide, and wN is its low half"
    if re.search(r"\[\s*w\d", line.operands, re.IGNORECASE):
        return Explanation(
            "register-width", "an address needs an x register, not a w register", tip
        )
    if not line.says("operand mismatch|missing extend|invalid use of|integer.* register"):
        return None
    if re.fullmatch("(ld|st)u?r[bh]", line.mnemonic) and line.operands.lower().startswith("x"):
        return Explanation(
            "register-width", f"`{line.mnemonic}` needs a w register, not an x register", tip
        )
    if len(set(re.findall(r"\b([xw])(?:\d|zr)", line.operands.lower()))) > 1:
        return Explanation(
            "register-width", "this mixes 64-bit x registers with 32-bit w registers", tip
        )
    return None


def _no_such_register(name: str) -> Explanation:
    tip = "use x0 to x30, w0 to w30 or sp, all in one letter case"
    return Explanation("bad-register", f"there is no register `{name}`", tip)


def names(line: RefusedLine) -> Explanation | None:
    first = line.operands.partition(",")[0].strip()
    is_return = first.lower() == "pc"  # `mnemonics` explains it
    if line.says("operand 1 must be an? .*register|register.* at operand 1") and not is_return:
        if re.fullmatch(r"[A-Za-z]\w*", first) and not line.has_label(first):
            if not re.match(rf"(?i)\S+ (?:{ANY_REGISTER})\b", line.statement):
                return _no_such_register(first)
    found = line.says(r"undefined symbol (\S+) used as an immediate")
    if found is None:
        return None
    name = found[1]
    if mistake := shared.memory_operand(line):
        return mistake
    if re.fullmatch(r"\$\d+", name):
        return Explanation(
            "bad-constant", "a constant starts with #, not $", f"write `#{name[1:]}`"
        )
    if re.fullmatch(r"[rxw]\d+|sp|[xw]zr", name, re.IGNORECASE):
        return _no_such_register(name)
    return shared.unknown_constant(name, line)
