"""Every instruction form of MARS, and the GNU instructions that mean the same.

A row gives mnemonics, the kinds of their operands, and a template. The first row that fits
wins. In a template `{0}` is the first operand, `{op}` the mnemonic, and `;` ends an instruction.
The text is assembled with `noreorder`, so each delay slot is spelled out, and holds a nop.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.arch.mips import coprocessor
from harness.mars.syntax.operands import Address, Operand, Register
from harness.systems.mars.dialects import DIALECTS, MIPSY, PITT_2018, PITT_2024, Dialect


class OperandKind(NamedTuple):
    example: str
    fits: Callable[[Operand], bool]
    limits: str = ""  # what to say of an operand that has the right shape and the wrong value


class Form(NamedTuple):
    kinds: tuple[OperandKind, ...]
    template: str
    dialects: tuple[Dialect, ...]

    def fits(self, operands: list[Operand]) -> bool:
        return len(operands) == len(self.kinds) and all(
            kind.fits(operand) for kind, operand in zip(self.kinds, operands, strict=True)
        )


def _register(example: str, prefix: str, numbers: range, limits: str = "") -> OperandKind:
    return OperandKind(
        example,
        lambda it: isinstance(it, Register) and it.prefix == prefix and it.number in numbers,
        limits,
    )


def _address(example: str, fits: Callable[[Address], bool], limits: str = "") -> OperandKind:
    return OperandKind(example, lambda it: isinstance(it, Address) and fits(it), limits)


def _number(example: str, low: int, high: int) -> OperandKind:
    return _address(
        example,
        lambda it: it.label is None and it.base is None and low <= it.offset <= high,
        f"a number from {low} to {high}",
    )


def _is_near(address: Address) -> bool:
    """Whether the address fits in the 16-bit offset of a load or store."""
    return address.label is None and -0x8000 <= address.offset <= 0x7FFF


KINDS = {
    "r": _register("$t1", "$", range(32)),
    "at": _register("$t1", "$", range(1, 2)),
    "pair": _register("$t2", "$", range(31), "a register that has another after it"),
    "c0": _register("$13", "$", range(32)),
    "f": _register("$f1", "$f", range(32)),
    "d": _register("$f2", "$f", range(0, 32, 2), "an even register, since a double takes two"),
    "flag": _number("1", 0, 7),
    "u5": _number("10", 0, 31),
    "i16": _number("100", -0x8000, 0x7FFF),
    "u16": _number("100", 0, 0xFFFF),
    "i32": _number("100", -(2**31), 2**31 - 1),
    "label": _address("label", lambda it: bool(it.label) and it == Address(it.label)),
    "near": _address("4($t2)", lambda it: it.base is not None and _is_near(it)),
    "small": _address("100", lambda it: it.base is None and _is_near(it)),
    "fixed": _address("label", lambda it: it.base is None and not _is_near(it)),
    "indexed": _address("label($t2)", lambda it: it.base is not None),
}

# For each kind of address: the instructions that prepare it, then the base and offset to use.
_ADDRESSING = {
    "near": ("", "{1.base}", "{1}"),
    "fixed": ("lui $at, %hi({1}); ", "$at", "%lo({1})"),
    "indexed": ("lui $at, %hi({1}); addu $at, $at, {1.base}; ", "$at", "%lo({1})"),
    "small": ("", "$zero", "{1}"),
}

FORMS: dict[str, list[Form]] = {}
_ALL = tuple(DIALECTS.values())
_BUT_2018 = tuple(dialect for dialect in _ALL if dialect is not PITT_2018)
_BUT_2024 = tuple(dialect for dialect in _ALL if dialect is not PITT_2024)
_WITH_PUSH = (PITT_2018, PITT_2024, MIPSY)


def rows(
    mnemonics: str, kinds: str, template: str, only: tuple[Dialect, ...]
) -> Iterator[tuple[str, Form]]:
    """`a=b` among the mnemonics makes `{op}` b for a. With no template, GNU means the same."""
    names = kinds.split()
    template = template or "{op} " + ", ".join(f"{{{index}}}" for index in range(len(names)))
    for entry in mnemonics.split():
        mnemonic, _, operation = entry.partition("=")
        text = template.replace("{op}", operation or mnemonic).replace("; ", "\n")
        yield mnemonic, Form(tuple(KINDS[name] for name in names), text, only)


def _form(mnemonics: str, kinds: str, template: str = "", only: tuple[Dialect, ...] = _ALL) -> None:
    for mnemonic, form in rows(mnemonics, kinds, template, only):
        FORMS.setdefault(mnemonic, []).append(form)


def _with_constant(mnemonics: str, template: str) -> None:
    """Forms `r r r` and `r r i32`, from a template that calls the last operand `{last}`."""
    _form(mnemonics, "r r r", template.replace("{last}", "{2}"))
    _form(mnemonics, "r r i32", "li $at, {2}; " + template.replace("{last}", "$at"))


def _memory(mnemonics: str, kind: str, template: str = "{op} {0}, {memory}") -> None:
    """A form for each way to write an address. `{pointer}` puts all of it in $at."""
    for way, (before, base, offset) in _ADDRESSING.items():
        text = before + template.replace("{memory}", f"{offset}({base})")
        text = text.replace("{pointer}", f"addiu $at, {base}, {offset}")
        _form(mnemonics, f"{kind} {way}", text, _BUT_2024 if way == "small" else _ALL)


# Arithmetic and logic.
_form("nop", "")
_form("add=addi addu=addiu addi addiu", "r r i16")
_form("slti sltiu", "r r i16")
_form("and=andi or=ori xor=xori andi ori xori", "r r u16")
_form("and=andi or=ori xor=xori andi ori xori", "r u16", "{op} {0}, {0}, {1}", _BUT_2024)
_form("andi=and ori=or xori=xor", "r i32", "li $at, {1}; {op} {0}, {0}, $at", _BUT_2024)
_form("and or xor nor slt sltu movn movz sllv srlv srav", "r r r")
_with_constant("add addu sub subu", "{op} {0}, {1}, {last}")
_form(
    "addi=add addiu=addu subi=sub subiu=subu andi=and ori=or xori=xor",
    "r r i32",
    "li $at, {2}; {op} {0}, {1}, $at",
)
_form("sll srl sra ror=rotr", "r r u5")
_form("rol", "r r u5", "rotr {0}, {1}, (32 - {2}) & 31")
_form("ror=rotrv", "r r r")
_form("rol", "r r r", "negu $at, {2}; rotrv {0}, {1}, $at")
_form("move not neg negu clo clz", "r r")
_form("abs", "r r", "sra $at, {1}, 31; xor {0}, $at, {1}; subu {0}, {0}, $at")
_form("lui", "r u16")
_form("li", "r i32")

# Comparisons.
_with_constant("seq", "xor {0}, {1}, {last}; sltiu {0}, {0}, 1")
_with_constant("sne", "xor {0}, {1}, {last}; sltu {0}, $zero, {0}")
_with_constant("sgt=slt sgtu=sltu", "{op} {0}, {last}, {1}")
_with_constant("sge=slt sgeu=sltu", "{op} {0}, {1}, {last}; xori {0}, {0}, 1")
_with_constant("sle=slt sleu=sltu", "{op} {0}, {last}, {1}; xori {0}, {0}, 1")

# Multiplying always writes HI and LO. Dividing by zero leaves them alone, and stops the
# program only in the form with three registers. Linux reads `break 6` as overflow and 7 as
# division by zero.
_form("mult multu madd maddu msub msubu", "r r")
_form("mfhi mflo mthi mtlo", "r")
_with_constant("mul=mult mulu=multu", "{op} {1}, {last}; mflo {0}")
_with_constant(
    "mulo",
    "mult {1}, {last}; mfhi $at; mflo {0}; sra {0}, {0}, 31; "
    "beq $at, {0}, 1f; nop; break 6; 1: mflo {0}",
)
_with_constant("mulou", "multu {1}, {last}; mfhi $at; beqz $at, 1f; nop; break 6; 1: mflo {0}")
_form("div divu", "r r", "beqz {1}, 1f; nop; {op} $zero, {0}, {1}; 1:")
# The second test is for a handler that goes on after the `break`.
_CHECKED_DIVISION = "bnez {2}, 1f; nop; break 7; beqz {2}, 8f; nop; 1: {op} $zero, {1}, {2}; 8: "
for _mnemonics, _result in (("div divu", "mflo {0}"), ("rem=div remu=divu", "mfhi {0}")):
    _form(_mnemonics, "r r r", _CHECKED_DIVISION + _result)
    _form(_mnemonics, "r r i32", ".if {2}; li $at, {2}; {op} $zero, {1}, $at; .endif; " + _result)

# Branches and jumps. A conditional call links only if it is taken.
_form("b j jal", "label", "{op} {0}; nop")
_form("jr", "r", "jr {0}; nop")
_form("jalr", "r", "move $at, {0}; jalr $at; nop")
_form("jalr", "at r", "la $at, 1f; jr {1}; nop; 1:")
_form("jalr", "r r", "move $at, {1}; jalr {0}, $at; nop")
_form("beqz bnez bgez bgtz blez bltz", "r label", "{op} {0}, {1}; nop")
_form("bgezal=bltz bltzal=bgez", "r label", "{op} {0}, 1f; nop; jal {1}; nop; 1:")
_form("beq bne", "r r label", "{op} {0}, {1}, {2}; nop")
_form("beq bne", "r i32 label", "li $at, {1}; {op} {0}, $at, {2}; nop")
for _mnemonics, _test, _branch in (
    ("blt=slt bltu=sltu", "{0}, {other}", "bnez"),
    ("bge=slt bgeu=sltu", "{0}, {other}", "beqz"),
    ("bgt=slt bgtu=sltu", "{other}, {0}", "bnez"),
    ("ble=slt bleu=sltu", "{other}, {0}", "beqz"),
):
    _template = f"{{op}} $at, {_test}; {_branch} $at, {{2}}; nop"
    _form(_mnemonics, "r r label", _template.replace("{other}", "{1}"))
    _form(_mnemonics, "r i32 label", "li $at, {1}; " + _template.replace("{other}", "$at"))

# Traps and services.
_form("teq tne tge tgeu tlt tltu", "r r")
_form("teqi tnei tgei tgeiu tlti tltiu", "r i16")
_form("break", "")
_form("break", "u16", "break")
_form("syscall", "", "service")

# Memory. `{low}` and `{high}` are the offsets of a halfword's bytes.
_form("la", "r fixed")
_form("la", "r small")
_form("la", "r near", "addiu {0}, {1.base}, {1}", _BUT_2018)
_form("la", "r indexed", "la $at, {1}; addu {0}, {1.base}, $at", _BUT_2018)
_memory("lb lbu lh lhu lw lwl lwr ll=lw sb sh sw swl swr", "r")
_memory("sc", "r", "sw {0}, {memory}; li {0}, 1")
_form("sb sh sw", "near r", "{op} {1}, {0}({0.base})", (PITT_2018,))
_form("sb sh sw", "fixed r", "lui $at, %hi({0}); {op} {1}, %lo({0})($at)", (PITT_2018,))
_memory("lwc1 swc1 l.s=lwc1 s.s=swc1", "f")
_memory("ldc1 sdc1 l.d=ldc1 s.d=sdc1", "d")
_memory("ld=lw sd=sw", "pair", "{pointer}; {op} {0}, 0($at); {op} {0.next}, 4($at)")
_memory("ulw=lw usw=sw", "r", "{pointer}; {op}l {0}, 3*{high}($at); {op}r {0}, 3*{low}($at)")
_memory(
    "ulh=lb ulhu=lbu",
    "r",
    "{pointer}; {op} {0}, {high}($at); lbu $at, {low}($at); sll {0}, {0}, 8; or {0}, {0}, $at",
)
_memory(
    "ush",
    "r",
    "{pointer}; sb {0}, {low}($at); rotr {0}, {0}, 8; sb {0}, {high}($at); rotr {0}, {0}, 24",
)
_form("push", "r", "addiu $sp, $sp, -4; sw {0}, 0($sp)", _WITH_PUSH)
_form("pop", "r", "lw {0}, 0($sp); addiu $sp, $sp, 4", _WITH_PUSH)


def _cast_to_int(mnemonic: str, kind: str, top: str, exponent_bits: int) -> None:
    """A Java cast to int: it truncates, stops at either limit, and makes 0 of a NaN.

    `top` is the register with the sign and the exponent. The processor gives the upper limit
    for all that does not fit, so from 2^31 up we test for a NaN and then for the sign.
    """
    fraction_bits = 31 - exponent_bits  # those in `top`, below the sign and the exponent
    bias = 2 ** (exponent_bits - 1) - 1
    first_too_large = bias + 31  # the exponent of 2^31
    steps = (
        # A value that fits is converted by the processor.
        f"mfc1 $at, {top}; ext $at, $at, {fraction_bits}, {exponent_bits}",
        f"sltiu $at, $at, {first_too_large}; beqz $at, 1f; nop",
        "{op} {0}, {1}; b 5f; nop",
        # A NaN gives 0.
        f"1: mfc1 $at, {top}; sll $at, $at, 1; addiu $at, $at, -1",
        f"sra $at, $at, {fraction_bits + 1}; addiu $at, $at, 1; beqz $at, 4f; nop",
        # Anything else gives the limit that has its sign.
        f"mfc1 $at, {top}; sra $at, $at, 31; not $at, $at; ext $at, $at, 0, 31",
        "bnez $at, 4f; nop; lui $at, 0x8000",
        "4: mtc1 $at, {0}; 5:",
    )
    _form(mnemonic, f"f {kind}", "; ".join(steps))


# Floating point.
_cast_to_int("cvt.w.s=trunc.w.s", "f", "{1}", 8)
_cast_to_int("cvt.w.d=trunc.w.d", "d", "{1.next}", 11)
for _suffix, _kind in (("s", "f"), ("d", "d")):
    _form(f"add.{_suffix} sub.{_suffix} mul.{_suffix} div.{_suffix}", f"{_kind} {_kind} {_kind}")
    _form(f"abs.{_suffix} neg.{_suffix} mov.{_suffix} sqrt.{_suffix}", f"{_kind} {_kind}")
    _form(f"ceil.w.{_suffix} floor.w.{_suffix} round.w.{_suffix} trunc.w.{_suffix}", f"f {_kind}")
    _form(f"c.eq.{_suffix} c.le.{_suffix} c.lt.{_suffix}", f"{_kind} {_kind}")
    _form(
        f"c.eq.{_suffix} c.le.{_suffix} c.lt.{_suffix}",
        f"flag {_kind} {_kind}",
        "{op} $fcc{0}, {1}, {2}",
    )
    _form(f"movn.{_suffix} movz.{_suffix}", f"{_kind} {_kind} r")
for _mnemonics, _kind in (("movf movt", "r"), ("movf.s movt.s", "f"), ("movf.d movt.d", "d")):
    _form(_mnemonics, f"{_kind} {_kind}", "{op} {0}, {1}, $fcc0")
    _form(_mnemonics, f"{_kind} {_kind} flag", "{op} {0}, {1}, $fcc{2}")
_form("cvt.s.w", "f f")
_form("cvt.s.d", "f d")
_form("cvt.d.s cvt.d.w", "d f")
_form("mfc1 mtc1", "r f")
_form("mfc1.d=mfc1 mtc1.d=mtc1", "pair d", "{op} {0}, {1}; {op} {0.next}, {1.next}")
_form("bc1t bc1f", "label", "{op} {0}; nop")
_form("bc1t bc1f", "flag label", "{op} $fcc{0}, {1}; nop")

# Coprocessor 0.
for _mnemonic in ("mfc0", "mtc0"):
    _form(_mnemonic, "r c0", coprocessor.template(_mnemonic, "{0.number}", "{1.number}"))
_form("eret", "", coprocessor.template("eret"))
