"""Operands that are missing, extra, out of order or not separated."""

from harness.arch._arm_common import hints as shared
from harness.arch.aarch64.hints.parts import PARTS
from harness.arch.hints import operand_count, shapes, write

_NOT_THROUGH = "`{op}` goes to a label, and {1} is a register"

register_for_label = shapes(
    "bad-operands",
    PARTS,
    (r"b (?:lr|x30)", "`b` goes to a label, not to the address in a register", write("ret")),
    (r"b <x>", _NOT_THROUGH, write("br {1}")),
    (r"bl <x>", _NOT_THROUGH, write("blr {1}")),
    (
        r"ldr <any>, \(?<base>\)?",
        "an address goes in square brackets",
        write("ldr {1}, [{2}]") + "; `mov` copies a register",
    ),
)
order = shapes(
    "bad-operands",
    PARTS,
    (r"(?:mov|adr) <x>, =(.+)", "only `ldr` takes an operand with =", write("ldr {1}, ={2}")),
    (r"mov w(\d+), =<label>", "only `ldr` takes an operand with =", write("ldr x{1}, ={2}")),
    (r"mov <w>, =(.+)", "only `ldr` takes an operand with =", write("ldr {1}, ={2}")),
    (
        r"(?:adds?|subs?|mul|cmp|and|orr) (([xw])\d+(?:, \w+)?), =(.+)",
        "only `ldr` takes an operand with =",
        write("ldr {2}{t}, ={3}", "{op} {1}, {2}{t}"),
    ),
    *shared.MISORDERED,
    (
        r"(?:subs?|mul|[su]div) (([xw])\d+), #?<n>, <r>",
        "the second operand of `{op}` must be a register",
        write("mov {2}{t}, #{3}", "{op} {1}, {2}{t}, {4}"),
    ),
    (
        r"(?:mul|[su]div) (([xw])\d+), #?<n>",
        "`{op}` takes three registers",
        write("mov {2}{t}, #{3}", "{op} {1}, {1}, {2}{t}"),
    ),
    (
        r"<arithmetic> (?!.*\bsp\b)<r>, (\w+|#-?\w+)",
        "`{op}` takes a destination and two values",
        write("{op} {2}, {2}, {3}"),
    ),
    (
        r"(?:add|sub) sp, (#?\w+)",
        "`{op}` takes a destination and two values",
        write("{op} sp, sp, {1}"),
    ),
    (
        r"b\.?<cond> <r>, (\S+), (\S+)",
        "`{op}` takes only a label, and acts on the last comparison",
        write("cmp {2}, {3}", "b.{1} {4}"),
    ),
    (r"br <label>", "`br` goes to the address in a register", write("b {1}")),
    (r"blr <label>", "`blr` calls the address in a register", write("bl {1}")),
    (r"ret #?<n>", "`ret` takes no value; the result goes in x0", write("mov x0, #{1}", "ret")),
    (
        r"csel .*#.*",
        "`csel` chooses between two registers",
        "put the constants in registers first; for 1 or 0 there is `cset x0, eq`",
    ),
)
count = operand_count(
    {
        "mov mvn neg cmp cmn tst": "x0, x1",
        "add adds sub subs mul sdiv udiv and orr eor lsl lsr asr": "x0, x1, x2",
        "madd msub": "x0, x1, x2, x3",
        "fadd fsub fmul fdiv": "d0, d1, d2",
        "ldr str ldrb strb": "w0, [x1]",
        "adr adrp cbz cbnz": "x0, label",
        "tbz tbnz": "x0, #0, label",
        "b bl": "label",
        "cset": "x0, eq",
        "csel": "x0, x1, x2, eq",
    }
)
