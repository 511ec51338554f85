"""Operands that are missing, extra or out of order, and registers that do not exist."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.arm.hints.parts import IF, PARTS, SUFFIXES, is_register
from harness.arch.arm.mnemonics import parse
from harness.arch.hints import Explanation, RefusedLine, operand_count, shapes, write
from harness.diagnostics import Fix

_NOT_THROUGH = "`{op}` goes to a label, and {2} is a register"
_EQUALS = "only `ldr` takes an operand with ="
_EXAMPLES = {
    "mov movs mvn neg cmp cmn tst teq": "r0, r1",
    "mla mls umull smull": "r0, r1, r2, r3",
    "ldr str ldrb strb": "r0, [r1]",
    "adr": "r0, label",
    "b bl": "label",
    "bx": "lr",
    "svc swi": "#0",
}
_WITH_EXAMPLES = " ".join(_EXAMPLES).split()
_OTHER_MACHINES = {
    r"[xw](?:\d\d?|zr)": "AArch64",
    r"[er](?:[a-d]x|[sd]i|[sb]p)": "x86",
    r"\$(?:[vatsk]\d|zero|ra|sp)": "MIPS",
}
_REGISTERS_TIP = "use r0 to r12, sp, lr or pc, all in one letter case"

register_for_label = shapes(
    "bad-operands",
    PARTS,
    (r"b<if> <r>", _NOT_THROUGH, write("bx{1} {2}")),
    (r"bl<if> <r>", _NOT_THROUGH, write("blx{1} {2}")),
    (r"ldr<if> <r>, =<r>", "= goes before a label or a constant", write("mov{1} {2}, {3}")),
)
order = shapes(
    "bad-operands",
    PARTS,
    (r"(?:mov|adr)<if> <r>, =(.+)", _EQUALS, write("ldr{1} {2}, ={3}")),
    (
        r"\w+ (\w+(?:, \w+)?), =(?!.*\.)(.+)",
        _EQUALS,
        write("ldr {spare}, ={2}", "{op} {1}, {spare}"),
    ),
    (r"ldr =(\w+), <r>", "the destination comes first", write("ldr {2}, ={1}")),
    *shared.MISORDERED,
    (
        r"sub<suffixes> <r>, #?<n>, <r>",
        "the constant comes last, and `rsb` subtracts the other way round",
        write("rsb{1} {2}, {4}, #{3}"),
    ),
    (
        r"b<cond> <r>, #?<n>, (\S+)",
        "`{op}` takes only a label, and acts on the last comparison",
        write("cmp {2}, #{3}", "b{1} {4}"),
    ),
    (
        r"b<cond> <r>, <r>, (\S+)",
        "`{op}` takes only a label, and acts on the last comparison",
        write("cmp {2}, {3}", "b{1} {4}"),
    ),
    (r"bx<if> <label>", "`bx` goes to the address in a register", write("b{1} {2}")),
    (r"bx", "`bx` needs a register; a function returns through lr", write("bx lr")),
    (
        rf"(?:add|sub|mul|and|orr|eor|[su]div){SUFFIXES} (?:<r>|<r>, <r>, <r>, (?:<r>|#<n>))",
        "`{op}` takes a destination and two values",
        "it is written as in `{op} r0, r1, r2`",
    ),
)


def _stem(mnemonic: str) -> str:
    parts = parse(mnemonic, _WITH_EXAMPLES)
    return parts.operation if parts else mnemonic


count = operand_count(_EXAMPLES, _stem)


def hash_comment(line: RefusedLine) -> Explanation | None:
    """# starts a comment only at the start of a line. After a whole operand it is no constant."""
    ended = r"#-?\w+|[\]}!]|=\w+|(?i:\bbx[ \t]+lr)"
    if line.says("garbage|junk") and re.search(rf"(?:{ended})[ \t]+#[A-Za-z]", line.code):
        message = "`#` does not start a comment here"
        return Explanation("wrong-comment", message, f"start a comment with {line.comment}")
    return None


def no_such_register(line: RefusedLine) -> Explanation | None:
    if line.mnemonic.startswith(".") or re.fullmatch(rf"bl?x?{IF}", line.mnemonic):
        return None
    operands = line.statement.partition(" ")[2]
    known = shared.defined_names(line)
    for word in re.finditer(r"(?<![\w#=.$])\$?[A-Za-z]\w*", operands):
        name = word[0]
        if is_register(name) or name in known:
            continue
        message = f"there is no register `{name}`"
        for pattern, machine in _OTHER_MACHINES.items():
            if re.fullmatch(pattern, name.lower()):
                message = f"`{name}` is a register of {machine}, and not of 32-bit ARM"
                return Explanation("bad-register", message, _REGISTERS_TIP)
        meant = re.sub(r"(?<=^r)o$", "0", name.lower())
        if is_register(meant):
            return Explanation(
                "bad-register", message, f"did you mean `{meant}`?", Fix(name, meant)
            )
        if re.fullmatch(r"(?i)[sdq]\d+", name):
            return Explanation("bad-register", message, "use s0 to s31, d0 to d31, or q0 to q15")
        if re.fullmatch(r"(?i)r\d+|rl", name) or (line.says("register exp") and not word.start()):
            return Explanation("bad-register", message, _REGISTERS_TIP)
    has_address = line.mnemonic.startswith(("v", "f", "sw", "pl", "tb"))
    return None if has_address else shared.memory_operand(line)


def restricted(line: RefusedLine) -> Explanation | None:
    if found := line.says(r"(r1[35]) (?:not allowed|results in unpredictable)"):
        name = "pc" if found[1] == "r15" else "sp"
        message = f"`{line.mnemonic}` cannot use {name} there"
        return Explanation("bad-register", message, "copy it to another register first, with `mov`")
    if line.says("register same as write-back base"):
        message = "this moves the same register that it steps, so CPUs differ on the result"
        return Explanation("bad-register", message, "keep the address in another register")
    return None
