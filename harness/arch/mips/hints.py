"""The mistakes that beginners make in GNU-syntax MIPS."""

import re

from harness.arch.hints import (
    Explanation,
    Hints,
    RefusedLine,
    operand_count,
    shapes,
    unknown_instruction,
    when,
    write,
)
from harness.arch.mips import MIPS_REGISTERS
from harness.text import nearest

_COMMON = (
    "add addi addiu addu and andi beq beqz bge bgt ble blt bne bnez div j jal jalr jr la lb lbu li "
    "lui lw mfhi mflo move mul mult nor or ori sb sll slt slti sra srl sub subu sw syscall xor"
).split()
_BORROWED = {
    "push": write("addiu $sp, $sp, -4", "sw $ra, 0($sp)"),
    "pop": write("lw $ra, 0($sp)", "addiu $sp, $sp, 4"),
    "ret": "return with `jr $ra`",
    "call": "call with `jal`",
    "jmp": "jump with `j`",
    "cmp": "a branch compares for itself, as in `blt $t0, $t1, label`",
    "subi": "add the negative, as in `addi $t0, $t0, -1`",
}
_PARTS = {
    "r": r"\$(?!f\d)\w+",
    "f": r"\$f\d+",
    "n": r"-?\d\w*",
    "load": "l[bh]u?|lw",
    "store": "s[bhw]",
    "access": "l[bh]u?|lw|s[bhw]",
}
_OTHER_REGISTERS = r"\$(?:f?(?:[12]?\d|3[01])|s8|kt[01]|ta[0-3]|fcc[0-7]|ac[0-3]|w\d+|L\w+)"
_ADDRESS = "an address is written as offset(register)"


def _unknown_instruction(line: RefusedLine) -> Explanation | None:
    if line.says("unrecognized opcode"):
        return unknown_instruction(line.mnemonic, "a MIPS", _COMMON, _BORROWED)
    return None


def _register_names(line: RefusedLine) -> Explanation | None:
    if line.mnemonic.startswith("."):
        return None
    for name in re.findall(r"[\w.$]+", line.operands):
        if f"${name}" in MIPS_REGISTERS and not line.has_label(name):
            return Explanation("bad-register", "a register's name starts with $", write(f"${name}"))
        is_known = name in MIPS_REGISTERS or re.fullmatch(_OTHER_REGISTERS, name)
        if name[0] == "$" and not is_known and not line.has_label(name):
            close = nearest(name, MIPS_REGISTERS)
            tip = f"did you mean `{close}`?" if close else ""
            return Explanation("bad-register", f"there is no register `{name}`", tip)
    return None


def _hash_before_constant(line: RefusedLine) -> Explanation | None:
    if found := re.match(r"([^#]*,\s*)#(-?\d\w*)", line.text):
        message = "# starts a comment in MIPS, so this constant is lost"
        return Explanation("bad-constant", message, write(found[1] + found[2]))
    return None


_operands = shapes(
    "bad-operands",
    _PARTS,
    (r"(?:li|la) <r>, <r>", "`{op}` does not copy a register", write("move {1}, {2}")),
    (r"move <r>, <n>", "`move` copies a register, and {2} is a constant", write("li {1}, {2}")),
    (r"<access> <r>, \[?<r>\]?", _ADDRESS, write("{op} {2}, 0({3})")),
    (r"<access> <r>, <n>[\[(]<r>\]?", _ADDRESS, write("{op} {2}, {3}({4})")),
    (
        r"<access> <r>, <r>\(<r>\)",
        "an offset must be a constant, and {3} is a register",
        write("addu $t{t}, {4}, {3}", "{op} {2}, 0($t{t})"),
    ),
    (
        r"<store> <n>, (.+)",
        "only a register can be stored",
        write("li $t{t}, {2}", "{op} $t{t}, {3}"),
    ),
    (
        r"<access> (\S*\(\S+\)), <r>",
        "`{op}` takes the register first, and then the address",
        write("{op} {3}, {2}"),
    ),
    (
        r"(add|and|or|xor|slt)i(u?) <r>, <r>, <r>",
        "`{op}` ends with a constant, and {5} is a register",
        write("{1}{2} {3}, {4}, {5}"),
    ),
    (r"(?!move)\w+ <r>,? <r> (\$\w+|-?\d\w*)", "a comma is missing", write("{op} {1}, {2}, {3}")),
    (r"(?!jr|mf)\w+ <r> (\S+(?:, \S+)?)", "a comma is missing", write("{op} {1}, {2}")),
    (r"jr <label>", "`jr` jumps to the address in a register", write("j {1}")),
    (r"jalr <label>", "`jalr` calls the address in a register", write("jal {1}")),
    (
        r"(?:add|sub|mul|div) <f>, <f>, <f>",
        "`{op}` works on integer registers",
        write("{op}.s {1}, {2}, {3}"),
    ),
    (
        r"(add|sub|mul|div)\.[sd] <r>, <r>, <r>",
        "`{op}` works on floating-point registers",
        "for integers, " + write("{1} {2}, {3}, {4}"),
    ),
    (r"mult <r>, <r>, <r>", "`mult` leaves its result in hi and lo", write("mul {1}, {2}, {3}")),
    (
        r"b(?:eq|ne|lt|le|gt|ge) <r>, <label>",
        "`{op}` compares two values",
        "to compare with zero, " + write("{op}z {1}, {2}"),
    ),
    (
        r"(b(?:eq|ne|lt|le|gt|ge))z <r>, <r>, (\S+)",
        "`{op}` compares one register with zero",
        write("{1} {2}, {3}, {4}"),
    ),
)
_constants = shapes(
    "bad-constant",
    _PARTS,
    (
        r"(add|and|or|xor|slt)i(u?) <r>, <r>, <n>",
        "{5} does not fit in the 16 bits that `{op}` has for it",
        write("li $t{t}, {5}", "{1}{2} {3}, {4}, $t{t}"),
    ),
    (r"s(?:ll|rl|ra) <r>, <r>, <n>", "{3} does not fit: `{op}` takes 0 to 31", ""),
)


_count = operand_count(
    {
        "li lui": "$t0, 1",
        "la": "$t0, label",
        "move": "$t0, $t1",
        "mfhi mflo jr": "$t0",
        "j": "label",
    }
)

HINTS = Hints(
    machine="MIPS",
    register=r"\$\w+",
    jump=r"(?:j|jal|b\w*) ",
    access=r"(?:[ls][bhwd]u?|[ls][wd]c1|[ls]\.[sd]) ",
    spares=("$t9", "$t8", "$t7", "$t6"),
    of_forms=(
        _unknown_instruction,
        _hash_before_constant,
        _register_names,
        _operands,
        when("out of range", _constants),
        _count,
    ),
)
