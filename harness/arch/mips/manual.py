"""The manual of MIPS, as the GNU assembler reads it. A mnemonic's first row is its usual form."""

import re
from collections.abc import Iterator

from harness.arch.directives import DIRECTIVES
from harness.arch.manual import (
    CALLEE_SAVED,
    CALLER_SAVED,
    Manual,
    OperandShape,
    Resolve,
    Row,
    WordedOperand,
    code,
    offset_from,
    usages,
)
from harness.arch.mips import MIPSEL

_ORDINALS = "first second third fourth".split()
_ROLES = {
    "$zero": "Always reads as 0. What is written to it is thrown away.",
    "$at": "The assembler's temporary. Pseudo-instructions overwrite it, so keep nothing in it.",
    "$v0": f"A function's result, and a system call's number. {CALLER_SAVED}",
    "$v1": f"A function's second result. {CALLER_SAVED}",
    **{f"$a{n}": f"The {nth} argument. {CALLER_SAVED}" for n, nth in enumerate(_ORDINALS)},
    **{f"$t{number}": f"A temporary. {CALLER_SAVED}" for number in range(10)},
    **{f"$s{number}": f"A saved register. {CALLEE_SAVED}" for number in range(8)},
    **dict.fromkeys(("$k0", "$k1"), "Reserved for exception handlers, which do not restore it."),
    "$gp": "The global pointer, through which static data can be reached. Leave it as it is.",
    "$sp": "The stack pointer. The stack grows down, and a function must leave it as it found it.",
    "$fp": f"The frame pointer, or a ninth saved register. {CALLEE_SAVED}",
    "$ra": "The address to return to. `jal` overwrites it, so a function that makes a call must "
    "save it and restore it.",
    **{f"$f{number}": f"A floating-point temporary. {CALLER_SAVED}" for number in range(20)},
    **{f"$f{n}": f"A saved floating-point register. {CALLEE_SAVED}" for n in range(20, 32)},
    "$f0": f"A floating-point result; a double also takes `$f1`. {CALLER_SAVED}",
    "$f12": f"The first floating-point argument; a double also takes `$f13`. {CALLER_SAVED}",
    "$f14": f"The second floating-point argument; a double also takes `$f15`. {CALLER_SAVED}",
}
_REGISTERS = _ROLES | {
    name: f"Another name for `{spelling.register}`. {_ROLES[spelling.register]}"
    for name, spelling in MIPSEL.spellings.items()
}

ONE, TWO, THREE = "$t0", "$t0, $t1", "$t0, $t1, $t2"
CONSTANT, MEMORY = "$t0, $t1, 4", "$t0, 4($t1)"
TRAPS = "A signed overflow raises an exception."
WRAPS = "An overflow wraps around, with no exception."
SIGNS = (("", "signed"), ("u", "unsigned"))
PRECISIONS = (("s", "float"), ("d", "double"))
_ORDERS = {
    "lt": "less than",
    "le": "less than or equal to",
    "gt": "greater than",
    "ge": "greater than or equal to",
}
_LEFT = "Sets {0} to {1} shifted left by {2} bits; zeros come in."
_RIGHT = "Sets {0} to {1} shifted right by {2} bits; zeros come in, as suits unsigned numbers."
_SIGNED_RIGHT = "Sets {0} to {1} shifted right by {2} bits; copies of the sign bit come in."
_LOW_FIVE = " Only the low 5 bits of {2} count."

# A mnemonic for registers, its twin for a constant, and what both do.
_ARITHMETIC = (
    ("add", "addi", "Sets {0} to {1} + {2}. " + TRAPS),
    ("addu", "addiu", "Sets {0} to {1} + {2}. " + WRAPS),
    ("sub", "", "Sets {0} to {1} - {2}. " + TRAPS),
    ("subu", "", "Sets {0} to {1} - {2}. " + WRAPS),
    ("and", "andi", "Sets {0} to {1} AND {2}: the bits that are 1 in both."),
    ("or", "ori", "Sets {0} to {1} OR {2}: the bits that are 1 in either."),
    ("xor", "xori", "Sets {0} to {1} XOR {2}: the bits in which they differ."),
    ("nor", "", "Sets {0} to {1} NOR {2}: the bits that are 1 in neither."),
    ("slt", "slti", "Sets {0} to 1 if {1} is less than {2} as signed numbers, or else to 0."),
    ("sltu", "sltiu", "Sets {0} to 1 if {1} is less than {2} as unsigned numbers, or else to 0."),
    ("seq", "", "Sets {0} to 1 if {1} equals {2}, or else to 0."),
    ("sne", "", "Sets {0} to 1 if {1} differs from {2}, or else to 0."),
    ("", "sll", _LEFT),
    ("", "srl", _RIGHT),
    ("", "sra", _SIGNED_RIGHT),
    ("sllv", "", _LEFT + _LOW_FIVE),
    ("srlv", "", _RIGHT + _LOW_FIVE),
    ("srav", "", _SIGNED_RIGHT + _LOW_FIVE),
    ("", "rol", "Sets {0} to {1} rotated left by {2} bits."),
    ("", "ror", "Sets {0} to {1} rotated right by {2} bits."),
    ("mul", "", "Sets {0} to the low 32 bits of {1} * {2}. It may also change HI and LO."),
    ("mulo", "", "Sets {0} to {1} * {2}. " + TRAPS),
    ("mulou", "", "Sets {0} to {1} * {2}. An unsigned overflow raises an exception."),
    ("rem", "", "Sets {0} to the signed remainder of {1} / {2}, which has the sign of {1}."),
    ("remu", "", "Sets {0} to the remainder of {1} / {2}, as unsigned numbers."),
)
_MOVES: tuple[Row, ...] = (
    ("li", "$t0, 4", "Sets {0} to {1}."),
    ("la", "$t0, label", "Sets {0} to {1:address}. It does not read the memory there."),
    ("lui", "$t0, 4", "Sets the high 16 bits of {0} to {1}, and clears the low 16."),
    ("move", TWO, "Copies {1} into {0}."),
    ("movn", THREE, "Copies {1} into {0} if {2} is not zero."),
    ("movz", THREE, "Copies {1} into {0} if {2} is zero."),
    ("not", TWO, "Sets {0} to {1} with every bit flipped."),
    ("neg", TWO, "Sets {0} to minus {1}. " + TRAPS),
    ("negu", TWO, "Sets {0} to minus {1}. " + WRAPS),
    ("abs", TWO, "Sets {0} to the absolute value of {1}."),
    ("clz", TWO, "Sets {0} to the number of zeros above the highest 1 bit of {1}."),
    ("clo", TWO, "Sets {0} to the number of ones above the highest 0 bit of {1}."),
    ("mfhi", ONE, "Copies HI into {0}: a division's remainder, or a product's high 32 bits."),
    ("mflo", ONE, "Copies LO into {0}: a division's quotient, or a product's low 32 bits."),
    ("mthi", ONE, "Copies {0} into HI."),
    ("mtlo", ONE, "Copies {0} into LO."),
    ("mfc0", "$t0, $13", "Copies register {1} of coprocessor 0 into {0}."),
    ("mtc0", "$t0, $13", "Copies {0} into register {1} of coprocessor 0."),
    ("mfc1", "$t0, $f0", "Copies the bits of {1} into {0}. It converts nothing."),
    ("mtc1", "$t0, $f0", "Copies the bits of {0} into {1}. It converts nothing."),
)
_BY_2, _BY_4, _BY_8 = (f" The address must be a multiple of {size}." for size in (2, 4, 8))
_MEMORY: tuple[Row, ...] = (
    ("lw", MEMORY, "Loads {0} with the 4 bytes at {1:address}." + _BY_4),
    ("lh", MEMORY, "Loads {0} with the 2 bytes at {1:address}, sign-extended." + _BY_2),
    ("lhu", MEMORY, "Loads {0} with the 2 bytes at {1:address}, zero-extended." + _BY_2),
    ("lb", MEMORY, "Loads {0} with the byte at {1:address}, sign-extended."),
    ("lbu", MEMORY, "Loads {0} with the byte at {1:address}, zero-extended."),
    ("sw", MEMORY, "Stores the 4 bytes of {0} at {1:address}." + _BY_4),
    ("sh", MEMORY, "Stores the low 2 bytes of {0} at {1:address}." + _BY_2),
    ("sb", MEMORY, "Stores the low byte of {0} at {1:address}."),
    ("ulw", MEMORY, "Loads {0} with the 4 bytes at {1:address}, which need not be aligned."),
    ("usw", MEMORY, "Stores the 4 bytes of {0} at {1:address}, which need not be aligned."),
    ("lwc1 l.s", "$f0, 4($t1)", "Loads {0} with the 4 bytes at {1:address}." + _BY_4),
    ("swc1 s.s", "$f0, 4($t1)", "Stores the 4 bytes of {0} at {1:address}." + _BY_4),
    ("ldc1 l.d", "$f0, 8($t1)", "Loads {0} and the next with the double at {1:address}." + _BY_8),
    ("sdc1 s.d", "$f0, 8($t1)", "Stores the double in {0} and the next at {1:address}." + _BY_8),
)
_JUMPS: tuple[Row, ...] = (
    ("j b", "label", "Jumps to {0}."),
    ("j", ONE, "Jumps to {0:address}."),
    ("jr", "$ra", "Jumps to {0:address}. With `$ra`, that returns from a function."),
    ("jal", "label", "Calls {0}: puts the address to return to in `$ra`, and jumps."),
    ("jalr", ONE, "Calls {0:address}: puts the address to return to in `$ra`, and jumps."),
    ("jalr", TWO, "Calls {1:address}: puts the address to return to in {0}, and jumps."),
    ("beq", "$t0, $t1, label", "Jumps to {2} if {0} equals {1}."),
    ("bne", "$t0, $t1, label", "Jumps to {2} if {0} differs from {1}."),
    ("beqz", "$t0, label", "Jumps to {1} if {0} is zero."),
    ("bnez", "$t0, label", "Jumps to {1} if {0} is not zero."),
    ("bltzal", "$t0, label", "Calls {1} if {0} is negative."),
    ("bgezal", "$t0, label", "Calls {1} if {0} is not negative."),
    ("bc1t", "label", "Jumps to {0} if floating-point flag 0 is true, as a comparison left it."),
    ("bc1f", "label", "Jumps to {0} if floating-point flag 0 is false, as a comparison left it."),
    ("syscall", "", "Makes the system call whose number is in `$v0`."),
    ("break", "", "Raises a breakpoint exception."),
    ("teq", TWO, "Raises a trap exception if {0} equals {1}."),
    ("tne", TWO, "Raises a trap exception if {0} differs from {1}."),
    ("eret", "", "Returns from an exception handler, to the address in EPC."),
    ("nop", "", "Does nothing."),
)
# SPIM and mipsy have these too, but MARS does not.
BEYOND_MARS: tuple[Row, ...] = (
    ("li.s", "$f0, 1.5", "Sets {0} to the float {1}."),
    ("li.d", "$f0, 1.5", "Sets {0} and the next register to the double {1}."),
    ("seb", TWO, "Sets {0} to the low byte of {1}, sign-extended."),
    ("seh", TWO, "Sets {0} to the low 16 bits of {1}, sign-extended."),
    ("rotr", CONSTANT, "Sets {0} to {1} rotated right by {2} bits."),
    ("bal", "label", "Calls {0}: puts the address to return to in `$ra`, and jumps."),
)


def _arithmetic() -> Iterator[Row]:
    """With two operands, the first is also the first source."""
    for of_registers, of_constant, sentence in _ARITHMETIC:
        yield of_registers, THREE, sentence
        yield of_constant, CONSTANT, sentence
        in_place = sentence.replace("{1}", "{0}").replace("{2}", "{1}")
        yield of_registers, TWO, in_place
        yield of_constant, "$t0, 4", in_place


def _signed_and_unsigned() -> Iterator[Row]:
    for suffix, kind in SIGNS:
        numbers = f"as {kind} numbers"
        product = f"{{0}} * {{1}}, {numbers}"
        yield f"mult{suffix}", TWO, f"Works out {product}. HI gets the high 32 bits, LO the low."
        yield f"madd{suffix}", TWO, f"Adds {product}, to the 64 bits in HI and LO."
        yield f"msub{suffix}", TWO, f"Subtracts {product}, from the 64 bits in HI and LO."
        for name, order in _ORDERS.items():
            jumps = f"Jumps to {{2}} if {{0}} is {order} {{1}}, {numbers}."
            yield f"b{name}{suffix}", "$t0, $t1, label", jumps
            if name != "lt":  # which has a twin for constants
                sets = f"Sets {{0}} to 1 if {{1}} is {order} {{2}} {numbers}, or else to 0."
                yield f"s{name}{suffix}", THREE, sets
    for name, order in _ORDERS.items():
        yield f"b{name}z", "$t0, label", f"Jumps to {{1}} if the signed {{0}} is {order} zero."


def _floats() -> Iterator[Row]:
    two, three = "$f0, $f2", "$f0, $f2, $f4"
    roundings = {"trunc": "toward zero", "floor": "down", "ceil": "up", "round": "to the nearest"}
    for suffix, kind in PRECISIONS:
        for name, sign in (("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/")):
            yield f"{name}.{suffix}", three, f"Sets {{0}} to {{1}} {sign} {{2}}, as {kind}s."
        yield f"mov.{suffix}", two, f"Copies the {kind} {{1}} into {{0}}."
        yield f"neg.{suffix}", two, f"Sets {{0}} to minus the {kind} {{1}}."
        yield f"abs.{suffix}", two, f"Sets {{0}} to the absolute value of the {kind} {{1}}."
        yield f"sqrt.{suffix}", two, f"Sets {{0}} to the square root of the {kind} {{1}}."
        yield f"cvt.{suffix}.w", two, f"Converts the integer in {{1}} to a {kind}, in {{0}}."
        for name, rounding in roundings.items():
            sentence = f"Converts the {kind} {{1}} to an integer in {{0}}, rounding {rounding}."
            yield f"{name}.w.{suffix}", two, sentence
        for name, order in (("eq", "equal to"), ("lt", _ORDERS["lt"]), ("le", _ORDERS["le"])):
            sentence = (
                f"Sets floating-point flag 0 to whether the {kind} {{0}} is {order} {{1}}, "
                "for `bc1t` or `bc1f` to test."
            )
            yield f"c.{name}.{suffix}", two, sentence
    yield "cvt.s.d", two, "Converts the double {1} to a float, in {0}."
    yield "cvt.d.s", two, "Converts the float {1} to a double, in {0}."


def _only_in_gnu() -> Iterator[Row]:
    """The rows that would be untrue of the simulators."""
    for suffix, kind in SIGNS:
        rest = f"as {kind} numbers, rounded toward zero. LO gets that too, and HI the remainder."
        yield f"div{suffix}", THREE, f"Sets {{0}} to {{1}} / {{2}}, {rest}"
        yield f"div{suffix}", TWO, f"Sets {{0}} to {{0}} / {{1}}, {rest}"
    for suffix, kind in PRECISIONS:
        sentence = f"Converts the {kind} {{1}} to an integer in {{0}}, by default the nearest."
        yield f"cvt.w.{suffix}", "$f0, $f2", sentence


# Commas are optional, so a space ends an operand unless an operator or a bracket follows it.
_OPERAND = re.compile(r"(?:'\\?.'|[^\s,]|\s+(?=[(+*/|&<>)]|-\s)|(?<=[-(+*/|&<>])\s+)+")
_INDEXED = re.compile(r"(.*)\(\s*([$%\\]?\w+)\s*\)")


def _read_operands(text: str, resolve: Resolve) -> list[WordedOperand]:
    return [_operand(each, resolve) for each in _OPERAND.findall(text)]


def _operand(text: str, resolve: Resolve) -> WordedOperand:
    value = code(text)
    meant = resolve(text)
    if meant in _REGISTERS or (meant[:1].isalpha() and f"${meant}" in _REGISTERS):
        return WordedOperand(OperandShape.REGISTER, value, f"the address in {value}")
    indexed = _INDEXED.fullmatch(text)
    if indexed is None or indexed[1].endswith(("%lo", "%hi")):
        return WordedOperand(OperandShape.OTHER, value, f"the address {value}")
    offset, base = indexed[1].strip(), code(indexed[2])
    address = offset_from(base, code(offset)) if offset not in ("", "0") else f"in {base}"
    return WordedOperand(OperandShape.OTHER, value, f"the address {address}")


EVERYWHERE = (*_arithmetic(), *_signed_and_unsigned(), *_floats(), *_MOVES, *_MEMORY, *_JUMPS)

MANUAL = Manual(
    instructions=usages((*EVERYWHERE, *BEYOND_MARS, *_only_in_gnu())),
    registers=_REGISTERS,
    directives={
        **DIRECTIVES,
        ".half": DIRECTIVES[".hword"],
        ".asciiz": DIRECTIVES[".asciz"],
        ".set": "Gives a name to a value, or sets an option: after `.set noreorder`, the "
        "instruction below a jump runs before the jump takes effect.",
        ".ent": "Marks the start of a function, for debuggers.",
        ".end": "Marks the end of a function, for debuggers. It neither returns nor exits.",
    },
    read_operands=_read_operands,
    system_calls=("syscall",),
    number_loads=("li",),
    calls=("jal", "jalr", "bal", "bltzal", "bgezal"),
)
