"""The mistakes that read the same in 32-bit ARM and AArch64.

The shapes need these parts too: `r`, an integer register; `x`, one that can hold an address;
`base`, that or sp; `any`, any register; and `access`, the mnemonic of a load or a store.
"""

import re
from collections.abc import Iterator

from harness.arch.hints import Explanation, RefusedLine, Rule, Shape, write
from harness.text import nearest

SHARED_PARTS = {
    "n": r"-?(?:0x[\da-f]+|\d+)",
    "real": r"-?\d+\.\d+",
    "simple_real": r"-?(?:(?:[1-9]|[12]\d|3[01])\.0|\d\.5|0\.25)",  # some that an instruction holds
    "cond": "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|mi|pl|cs|cc|vs|vc",
}
CONDITION_FOR = {
    **dict.fromkeys(("e", "z", "equal"), "eq"),
    **dict.fromkeys(("nz", "neq"), "ne"),
    "g": "gt",
    "l": "lt",
    "gte": "ge",
    "geq": "ge",
    "lte": "le",
    "leq": "le",
}
CONDITIONS_TIP = "the conditions are eq, ne, lt, le, gt and ge, or lo, ls, hi and hs if unsigned"
NOT_OURS = "{machine} has no `{op}` for this"
NO_LABEL = "`{op}` takes its address from a register, and cannot use the label there"
_FORM = "an address is written [register] or [register, offset]"

BORROWED_FORMS: tuple[Shape, ...] = (
    (r"inc <r>", NOT_OURS, write("add {1}, {1}, #1")),
    (r"dec <r>", NOT_OURS, write("sub {1}, {1}, #1")),
    (r"li <r>, #?<n>", NOT_OURS, write("ldr {1}, ={2}")),
    (r"(?:la|lea) <x>, \[?<label>\]?", NOT_OURS, write("ldr {1}, ={2}")),
    (r"(add|sub|and)i (\w+, \w+), #?<n>", NOT_OURS, write("{1} {2}, #{3}")),
    (r"(add|sub|and)i (.+)", NOT_OURS, write("{1} {2}")),
    (r"not <r>, <r>", NOT_OURS, write("mvn {1}, {2}")),
    (r"not <r>", NOT_OURS, write("mvn {1}, {1}")),
    (r"(?:shl|sll) <r>, <r>, #?<n>", NOT_OURS, write("lsl {1}, {2}, #{3}")),
    (r"(?:shr|srl) <r>, <r>, #?<n>", NOT_OURS, write("lsr {1}, {2}, #{3}")),
    (r"(?:shl|sll) <r>, (.+, .+)", NOT_OURS, write("lsl {1}, {2}")),
    (r"(?:shr|srl) <r>, (.+, .+)", NOT_OURS, write("lsr {1}, {2}")),
)
MISPLACED_ADDRESSES: tuple[Shape, ...] = (
    (
        r"mov <r>, \[<label>\]",
        "`mov` cannot reach memory",
        write("ldr {spare}, ={2}", "ldr {1}, [{spare}]"),
    ),
    (r"mov <r>, (\[.+\])", "`mov` cannot reach memory", write("ldr {1}, {2}")),
    (r"mov (\[.+\]), <r>", "`mov` cannot reach memory", write("str {2}, {1}")),
    (r"<access> <any>, \[=?<label>\]", NO_LABEL, write("ldr {spare}, ={3}", "{op} {2}, [{spare}]")),
    (
        r"<access> <any>, \[<label>, (.+)\]",
        NO_LABEL,
        write("ldr {spare}, ={3}", "{op} {2}, [{spare}, {4}]"),
    ),
    (
        r"<access> (\[.+\]), <any>",
        "`{op}` takes the register first, and then the address",
        write("{op} {3}, {2}"),
    ),
)
MISSPELT_ADDRESSES: tuple[Shape, ...] = (
    (
        r"((?:ld|st)\w+ .+), \[<base>\], #?<n>!",
        "`!` goes after the ], and the offset inside it",
        write("{1}, [{2}, #{3}]!") + "; to step after the access, only drop the !",
    ),
    (r"<access> <any>, [\[(]?<base>\)?", _FORM, write("{op} {2}, [{3}]")),
    (r"<access> <any>, <base>\]", _FORM, write("{op} {2}, [{3}]")),
    (r"<access> <any>, \[?<base>, #?<n>", _FORM, write("{op} {2}, [{3}, #{4}]")),
    (r"<access> <any>, #?<n>[(\[]<base>[)\]]", _FORM, write("{op} {2}, [{4}, #{3}]")),
    (r"<access> <any>, \[#?<n>, <base>\]", _FORM, write("{op} {2}, [{4}, #{3}]")),
    (r"<access> <any>, \[<base> ?(?:\+ ?#?|#| )<n>\]", _FORM, write("{op} {2}, [{3}, #{4}]")),
    (r"<access> <any>, \[<base> ?- ?#?(\d+)\]", _FORM, write("{op} {2}, [{3}, #-{4}]")),
    (r"<access> <any>, \[<base> ?\+ ?<x>\]", _FORM, write("{op} {2}, [{3}, {4}]")),
    (
        r"<access> <any>, \[<base>, <x>, #?<n>\]",
        "an address has an index or an offset, but not both",
        write("add {spare}, {3}, {4}", "{op} {2}, [{spare}, #{5}]"),
    ),
)
MISORDERED: tuple[Shape, ...] = (
    (r"mov #?<n>, <r>", "the destination comes first", write("mov {2}, #{1}")),
    (
        r"cmp #?<n>, <r>",
        "`cmp` takes the register first",
        write("cmp {2}, #{1}") + ", and turn the condition around",
    ),
    (r"adds? <r>, #?<n>, <r>", "the constant comes last", write("{op} {1}, {3}, #{2}")),
)
MISSPELT_NUMBERS: tuple[Shape, ...] = (
    (r"(.+, )#?(\d[\da-f]*)h", "a hexadecimal number starts with 0x", write("{1}#0x{2}")),
    (
        r"(.+, )#?0+(\d*[89]\d*)",
        "a number that starts with 0 is octal, and has no 8 or 9",
        write("{1}#{2}"),
    ),
)


def borrowed_names(machine: str) -> dict[str, str]:
    """Tips for the mnemonics of other architectures."""
    return {
        "or": f"in {machine} it is `orr`",
        "xor": f"in {machine} it is `eor`",
        "define": "m4 needs the ( straight after `define`, with no space",
        **dict.fromkeys(("call", "jal"), "call with `bl`"),
        **dict.fromkeys(("j", "jmp"), "jump with `b`"),
    }


def punctuation(register: str, count: Rule, line: RefusedLine) -> Explanation | None:
    statement = line.statement
    if line.mnemonic.startswith("."):
        return None
    operands = statement.partition(" ")[2]
    gap = rf"(?i)\b({register})(?: (?=[\w=])| ?(?=[#\[]))"
    fixed = re.sub(gap, r"\1, ", operands)
    if fixed != operands and not count(line._replace(operands=fixed)):
        return Explanation("bad-operands", "a comma is missing", write(f"{line.mnemonic} {fixed}"))
    if (fixed := re.sub(r",(?=,|$)|(?<=^),", "", operands).strip()) != operands:
        if not re.search("['\"]", line.text):  # a character or a string was blanked
            tip = write(f"{line.mnemonic} {fixed}")
            return Explanation("bad-operands", "a comma has no operand to go with it", tip)
    if operands.count("[") > operands.count("]"):
        fixed = re.sub(r"!?$", r"]\g<0>", statement, count=1)
        return Explanation("bad-operands", "this [ is never closed", write(fixed))
    return None


def memory_operand(line: RefusedLine) -> Explanation | None:
    if "[" not in line.operands or line.mnemonic.startswith(("ld", "st")):
        return None
    message = f"`{line.mnemonic}` cannot reach memory; only loads and stores can"
    return Explanation("bad-operands", message, "load the value into a register first, with `ldr`")


def defined_names(line: RefusedLine) -> list[str]:
    """The labels and constants of the line's file."""
    return re.findall(r"(?im)^\s*(?:\.(?:equ|set)\s+)?(\w+)\s*[,=:]", "\n".join(line.lines))


def unknown_constant(name: str, line: RefusedLine, *, needs_hash: bool = False) -> Explanation:
    if f'"{name}"' in line.text:
        tip = write(line.text.replace('"', "'")) if len(name) == 1 else ""
        return Explanation("bad-constant", "a string in double quotes is not a constant", tip)
    if re.search(rf"define\( *{re.escape(name)} *,", "\n".join(line.lines)):
        cure = "put the line `changecom(@)` first" if needs_hash else f"write `{name}` without it"
        tip = f"m4 takes # for a comment; {cure}"
        return Explanation("undefined-label", f"m4 did not replace `{name}` here", tip)
    close = nearest(name, defined_names(line))
    tip = f"did you mean `{close}`?" if close else f"define it with `.equ {name}, 10`"
    return Explanation("undefined-label", f"`{name}` is not a register or a known constant", tip)


def labels_as_constants(registers: str, code: str) -> Iterator[tuple[int, Explanation]]:
    """The assembler accepts `mov` of a label silently, and uses its offset in its section."""
    labels = set(re.findall(r"(?m)^[ \t]*([A-Za-z_]\w*):", code))
    move = re.compile(
        rf"(?i)\bmov({SHARED_PARTS['cond']})?[ \t]+({registers})[ \t]*,[ \t]*#?(\w+)[ \t]*$"
    )
    for number, line in enumerate(code.split("\n"), 1):
        found = move.search(line)
        # A register is one even if a label has its name.
        if found and found[3] in labels and not re.fullmatch(registers, found[3].lower()):
            condition, register, label = found.groups("")
            message = (
                f"`mov` cannot load the address of `{label}`, and loads a small number instead"
            )
            tip = f"write `ldr{condition} {register}, ={label}`"
            yield number, Explanation("bad-constant", message, tip)
