"""AArch64's instructions in words. The first row of a mnemonic is its usual form."""

from collections.abc import Iterator

from harness.arch._arm_common.conditions import CONDITIONS, branch
from harness.arch._arm_common.sentences import FLAGS, ONLY_FLAGS, ROUNDINGS, SENTENCES, SHIFTS
from harness.arch.manual import Row

_ONE, _TWO, _THREE, _FOUR = "x0", "x0, x1", "x0, x1, x2", "x0, x1, x2, x3"
_FIELD, _SELECT = "x0, x1, 8, 4", "x0, x1, x2, eq"
_TWO_FLOATS, _THREE_FLOATS, _FOUR_FLOATS = "d0, d1", "d0, d1, d2", "d0, d1, d2, d3"
_LANES = "v0.4s, v1.4s, v2.4s"
_MODULO = "The distance is taken modulo the register's width."

# Each of these has a twin, with `s` after its name, that sets the flags.
_WITH_TWINS: tuple[Row, ...] = (
    ("add", _THREE, SENTENCES["add"]),
    ("sub", _THREE, SENTENCES["sub"]),
    ("adc", _THREE, SENTENCES["adc"]),
    ("sbc", _THREE, SENTENCES["sbc"]),
    ("neg", _TWO, SENTENCES["neg"]),
    ("and", _THREE, SENTENCES["and"]),
    ("bic", _THREE, SENTENCES["bic"]),
)
_INTEGERS: tuple[Row, ...] = (
    ("mov", _TWO, SENTENCES["mov"]),
    ("movz", "x0, 1", "Sets {0} to {1}, with zeros in all other bits."),
    ("movn", "x0, 1", "Sets {0} to {1} with every bit flipped."),
    (
        "movk",
        "x0, 1, lsl 16",
        "Puts {1} into {0}, replacing only the 16 bits at that position (without a shift, "
        "the lowest). A `w` register still clears the upper half of its `x` register.",
    ),
    ("adr", "x0, label", "Sets {0} to the address of {1}, which must be within 1 MiB."),
    (
        "adrp",
        "x0, label",
        "Sets {0} to the address of {1} with its low 12 bits cleared. "
        "A later instruction adds those bits, as with `:lo12:`.",
    ),
    ("mul", _THREE, SENTENCES["mul"]),
    ("mneg", _THREE, "Sets {0} to minus ({1} * {2})."),
    ("madd", _FOUR, SENTENCES["madd"]),
    ("msub", _FOUR, SENTENCES["msub"]),
    ("sdiv", _THREE, SENTENCES["sdiv"]),
    ("udiv", _THREE, SENTENCES["udiv"]),
    ("orr", _THREE, SENTENCES["orr"]),
    ("eor", _THREE, SENTENCES["eor"]),
    ("orn", _THREE, SENTENCES["orn"]),
    ("eon", _THREE, "Sets {0} to {1} XOR NOT {2}: the bits in which they agree."),
    ("mvn", _TWO, SENTENCES["mvn"]),
    ("ror rorv", _THREE, SENTENCES["ror"]),
    ("clz", _TWO, SENTENCES["clz"]),
    ("rbit", _TWO, SENTENCES["rbit"]),
    ("rev", _TWO, SENTENCES["rev"]),
    ("sxtb", "x0, w1", SENTENCES["sxtb"]),
    ("sxth", "x0, w1", SENTENCES["sxth"]),
    ("sxtw", "x0, w1", "Sets {0} to the 32 bits of {1}, sign-extended to 64."),
    ("uxtb", "w0, w1", SENTENCES["uxtb"]),
    ("uxth", "w0, w1", SENTENCES["uxth"]),
    ("uxtw", "x0, w1", "Sets {0} to the 32 bits of {1}, zero-extended."),
    ("ubfx", _FIELD, SENTENCES["ubfx"]),
    ("sbfx", _FIELD, SENTENCES["sbfx"]),
    ("ubfiz", _FIELD, "Sets {0} to the low {3} bits of {1}, shifted left by {2}."),
    ("sbfiz", _FIELD, "Sets {0} to the low {3} bits of {1}, sign-extended, shifted left by {2}."),
    ("bfi", _FIELD, SENTENCES["bfi"]),
    ("bfxil", _FIELD, "Copies {3} bits of {1}, from bit {2} up, over the low bits of {0}."),
)
_DECISIONS: tuple[Row, ...] = (
    ("cmp", _TWO, SENTENCES["cmp"]),
    ("cmn", _TWO, SENTENCES["cmn"]),
    ("tst", _TWO, SENTENCES["tst"]),
    (
        "ccmp",
        "x0, x1, 0, eq",
        "If {3:condition}, compares {0} with {1}. Otherwise sets the flags N, Z, C and V to the "
        "four bits of {2}.",
    ),
    ("csel", _SELECT, "Sets {0} to {1} if {3:condition}, and otherwise to {2}."),
    ("csinc", _SELECT, "Sets {0} to {1} if {3:condition}, and otherwise to {2} + 1."),
    ("csinv", _SELECT, "Sets {0} to {1} if {3:condition}, and otherwise to NOT {2}."),
    ("csneg", _SELECT, "Sets {0} to {1} if {3:condition}, and otherwise to minus {2}."),
    ("cset", "x0, eq", "Sets {0} to 1 if {1:condition}, and otherwise to 0."),
    ("csetm", "x0, eq", "Sets {0} to all ones if {1:condition}, and otherwise to 0."),
    ("cinc", "x0, x1, eq", "Sets {0} to {1} + 1 if {2:condition}, and otherwise to {1}."),
    ("cinv", "x0, x1, eq", "Sets {0} to NOT {1} if {2:condition}, and otherwise to {1}."),
    ("cneg", "x0, x1, eq", "Sets {0} to minus {1} if {2:condition}, and otherwise to {1}."),
    ("b b.al", "label", SENTENCES["b"]),
    ("br", _ONE, SENTENCES["br"]),
    ("bl", "label", "Calls {0}: puts the next instruction's address in `x30`, and jumps."),
    ("blr", _ONE, "Calls the address in {0}, and puts the next instruction's address in `x30`."),
    ("ret", "", "Returns: jumps to the address in `x30`."),
    ("ret", "x30", "Returns: jumps to the address in {0}."),
    ("cbz", "x0, label", SENTENCES["cbz"]),
    ("cbnz", "x0, label", SENTENCES["cbnz"]),
    ("tbz", "x0, 3, label", "Jumps to {2} if bit {1} of {0} is 0. Bit 0 is the lowest."),
    ("tbnz", "x0, 3, label", "Jumps to {2} if bit {1} of {0} is 1. Bit 0 is the lowest."),
    ("svc", "0", "Makes the Linux system call whose number is in `x8`."),
    ("brk", "0", "Stops the program with a breakpoint trap."),
    ("nop", "", SENTENCES["nop"]),
    ("mrs", "x0, nzcv", SENTENCES["mrs"]),
    ("msr", "nzcv, x0", SENTENCES["msr"]),
)
_WIDE, _NARROW, _PAIR = "x0, [x1, 8]", "w0, [x1]", "x0, x1, [sp, 16]"
_MEMORY: tuple[Row, ...] = (
    ("ldr ldur", _WIDE, SENTENCES["ldr"]),
    ("ldr", "x0, =label", SENTENCES["ldr ="]),
    ("ldrb ldurb", _NARROW, SENTENCES["ldrb"]),
    ("ldrsb ldursb", _NARROW, SENTENCES["ldrsb"]),
    ("ldrh ldurh", _NARROW, SENTENCES["ldrh"]),
    ("ldrsh ldursh", _NARROW, SENTENCES["ldrsh"]),
    ("ldrsw ldursw", _WIDE, "Loads {0} with the 4 bytes at {1:address}, sign-extended."),
    ("str stur", _WIDE, SENTENCES["str"]),
    ("strb sturb", _NARROW, SENTENCES["strb"]),
    ("strh sturh", _NARROW, SENTENCES["strh"]),
    ("ldp", _PAIR, "Loads {0} from {2:address}, and {1} from the {1:size} that follow it."),
    ("stp", _PAIR, "Stores {0} at {2:address}, and {1} in the {1:size} that follow it."),
)
_FLOATS: tuple[Row, ...] = (
    ("fmov", "d0, x1", "Sets {0} to {1}. Between registers it copies bits, and converts nothing."),
    ("fadd", _THREE_FLOATS, "Sets {0} to {1} + {2}, in floating point."),
    ("fsub", _THREE_FLOATS, "Sets {0} to {1} - {2}, in floating point."),
    ("fmul", _THREE_FLOATS, "Sets {0} to {1} * {2}, in floating point."),
    ("fdiv", _THREE_FLOATS, "Sets {0} to {1} / {2}, in floating point."),
    ("fnmul", _THREE_FLOATS, "Sets {0} to minus ({1} * {2}), in floating point."),
    ("fmadd", _FOUR_FLOATS, "Sets {0} to {3} + {1} * {2}, in floating point, rounding once."),
    ("fmsub", _FOUR_FLOATS, "Sets {0} to {3} - {1} * {2}, in floating point, rounding once."),
    ("fmax", _THREE_FLOATS, "Sets {0} to the greater of {1} and {2}, or a NaN if either is one."),
    ("fmin", _THREE_FLOATS, "Sets {0} to the lesser of {1} and {2}, or a NaN if either is one."),
    ("fneg", _TWO_FLOATS, "Sets {0} to minus {1}, in floating point."),
    ("fabs", _TWO_FLOATS, "Sets {0} to the absolute value of {1}, in floating point."),
    ("fsqrt", _TWO_FLOATS, "Sets {0} to the square root of {1}."),
    ("fcmp fcmpe", _TWO_FLOATS, "Compares {0} with {1}, in floating point. " + ONLY_FLAGS),
    ("fcsel", "d0, d1, d2, eq", "Sets {0} to {1} if {3:condition}, and otherwise to {2}."),
    ("fcvt", "d0, s1", "Converts {1} to the precision of {0}, and puts it there."),
    ("scvtf", "d0, x1", "Converts the signed integer {1} to floating point, in {0}."),
    ("ucvtf", "d0, x1", "Converts the unsigned integer {1} to floating point, in {0}."),
)
_VECTORS: tuple[Row, ...] = (
    ("add fadd", _LANES, "Sets {0} to {1} + {2}, lane by lane."),
    ("sub fsub", _LANES, "Sets {0} to {1} - {2}, lane by lane."),
    ("mul fmul", _LANES, "Sets {0} to {1} * {2}, lane by lane."),
    ("mla fmla", _LANES, "Adds {1} * {2} to {0}, lane by lane."),
    ("mov", "v0.16b, v1.16b", "Sets {0} to {1}."),
    ("dup", "v0.4s, w1", "Copies {1} into every lane of {0}."),
    ("ins", "v0.s[1], w1", "Copies {1} into the lane {0}, and keeps the other lanes."),
    ("umov", "w0, v1.h[1]", "Sets {0} to the lane {1}, zero-extended."),
    ("smov", "w0, v1.h[1]", "Sets {0} to the lane {1}, sign-extended."),
    ("addv", "s0, v1.4s", "Sets {0} to the sum of the lanes of {1}."),
)


def rows() -> Iterator[Row]:
    for mnemonic, example, sentence in _WITH_TWINS:
        yield mnemonic, example, sentence
        yield f"{mnemonic}s", example, f"{sentence} {FLAGS}"
    yield from (*_INTEGERS, *_DECISIONS, *_MEMORY, *_FLOATS, *_VECTORS)
    for name, sentence in SHIFTS.items():
        yield name, "x0, x1, 3", sentence
        yield f"{name} {name}v", _THREE, f"{sentence} {_MODULO}"
    for name in CONDITIONS:
        yield f"b.{name} b{name}", "label", branch(name, "b.")
    for letter, kind in (("s", "signed"), ("u", "unsigned")):
        product = f"the 64-bit product of the {kind} 32-bit numbers {{1}} and {{2}}"
        yield f"{letter}mull", "x0, w1, w2", f"Sets {{0}} to {product}."
        yield f"{letter}maddl", "x0, w1, w2, x3", f"Sets {{0}} to {{3}} + {product}."
        yield f"{letter}msubl", "x0, w1, w2, x3", f"Sets {{0}} to {{3}} - {product}."
        high = f"Sets {{0}} to the high 64 bits of {{1}} * {{2}}, as {kind} numbers."
        yield f"{letter}mulh", _THREE, high
        for mode, rounding in ROUNDINGS.items():
            sentence = f"Sets the {kind} integer {{0}} to {{1}}, rounded {rounding}."
            yield f"fcvt{mode}{letter}", "x0, d1", sentence
