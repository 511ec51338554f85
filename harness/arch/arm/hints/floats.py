"""VFP instructions with the wrong type, the wrong kind of register, or a constant."""

import re

from harness.arch.arm.hints.parts import PARTS
from harness.arch.hints import Explanation, RefusedLine, shapes, write

_FOR_INTEGERS = "`{op}` is not for floating-point values"
_IN_DATA = "put it in .data with .double or .float, and load it with `vldr`"
_TWO_HALVES = "a d register holds 64 bits, and `vmov` moves them as two integer registers"
_CONVERTS = "`vcvt` converts between s and d registers; the type of its result comes first"
_SIZES = {"s": "f32", "d": "f64"}

mixed = shapes(
    "bad-operands",
    PARTS,
    (r"s?(add|sub|mul|div) <s>, <s>, <s>", _FOR_INTEGERS, write("v{1}.f32 {2}, {3}, {4}")),
    (r"s?(add|sub|mul|div) <d>, <d>, <d>", _FOR_INTEGERS, write("v{1}.f64 {2}, {3}, {4}")),
    (r"(?:mov|neg) <s>, <s>", _FOR_INTEGERS, write("v{op}.f32 {1}, {2}")),
    (r"(?:mov|neg) <d>, <d>", _FOR_INTEGERS, write("v{op}.f64 {1}, {2}")),
    (r"cmp <s>, <s>", _FOR_INTEGERS, write("vcmp.f32 {1}, {2}", "vmrs APSR_nzcv, fpscr")),
    (r"cmp <d>, <d>", _FOR_INTEGERS, write("vcmp.f64 {1}, {2}", "vmrs APSR_nzcv, fpscr")),
    (r"mov (s\d+, r\d+|r\d+, s\d+)", _FOR_INTEGERS, "to copy the bits, " + write("vmov {1}")),
    (r"v?mov\S* <d>, <r>", _TWO_HALVES, "it is written as in `vmov {1}, r2, r3`"),
    (r"v?mov\S* <r>, <d>", _TWO_HALVES, "it is written as in `vmov r2, r3, {2}`"),
    (r"vmov\S* <d>, <s>", "`vmov` does not convert", write("vcvt.f64.f32 {1}, {2}")),
    (r"vmov\S* <s>, <d>", "`vmov` does not convert", write("vcvt.f32.f64 {1}, {2}")),
    (
        r"vmov\S* <s>, #?0(?:\.0*)?",
        "zero is not one of the few constants that `vmov` holds",
        write("mov {spare}, #0", "vmov {1}, {spare}"),
    ),
    (
        r"vmov\S* <d>, #?0(?:\.0*)?",
        "zero is not one of the few constants that `vmov` holds",
        write("mov {spare}, #0", "vmov {1}, {spare}, {spare}"),
    ),
    (
        r"v?mov\S* <s>, #?<simple_real>",
        "this needs `vmov.f32` and a #",
        write("vmov.f32 {1}, #{2}"),
    ),
    (
        r"v?mov\S* <d>, #?<simple_real>",
        "this needs `vmov.f64` and a #",
        write("vmov.f64 {1}, #{2}"),
    ),
    (
        r"vmov\S* <f>, #(-?\d[\d.]*)",
        "{2} is not one of the few constants that `vmov` holds",
        _IN_DATA,
    ),
    (
        r"vcmp\S* <f>, #(?!0(?:\.0*)?$).+",
        "`vcmp` takes no constant but zero",
        "put it in a register first",
    ),
    (
        r"v(?:add|sub|mul|div)\S* <f>, (?:<f>, )?#.+",
        "`{op}` takes only registers",
        "put the constant in a register first, as in `vmov.f32 s1, #2.0`",
    ),
    (
        r"vcvt\.f32\.([su]32) <s>, <r>",
        "`vcvt` cannot read an integer register",
        write("vmov {2}, {3}", "{op} {2}, {2}"),
    ),
    (
        r"vcvt\S* (?:<f>, <r>|<r>, <f>)",
        "`vcvt` works only on s and d registers",
        "move the integer to or from an s register with `vmov`",
    ),
    (
        r"vcvt(?:\.f32\.f64|\.f\d+)? <d>, <s>",
        _CONVERTS,
        "from a float, " + write("vcvt.f64.f32 {1}, {2}"),
    ),
    (
        r"vcvt(?:\.f64\.f32|\.f\d+)? <s>, <d>",
        _CONVERTS,
        "to a float, " + write("vcvt.f32.f64 {1}, {2}"),
    ),
    (
        r"vcvt\.(?:f64\.[su]32|[su]32\.f64) <d>, <d>",
        "the 32-bit integer of a conversion is in an s register",
        "it is written as in `vcvt.f64.s32 d0, s2` or `vcvt.s32.f64 s2, d0`",
    ),
    (
        r"v(?:add|sub|mul|div|cmp)\S* (?:\w+, )*<r>(?:, \w+)*",
        "`{op}` works on s and d registers, and {1} holds an integer",
        "move it with `vmov s0, {1}`, and convert it with `vcvt.f32.s32 s0, s0`",
    ),
    (
        r"v(?:add|sub|mul|div|cmp)\S* (?=.*\bd\d)(?=.*\bs\d)[sd\d, ]+",
        "this mixes 64-bit d registers with 32-bit s registers",
        "convert one first, as in `vcvt.f64.f32 d1, s0`",
    ),
    (r"vdiv\S* q.+", "NEON cannot divide", "divide each lane, as in `vdiv.f32 s0, s4, s8`"),
    (
        r"vmrs (?!(?:<r>|apsr_nzcv),).*",
        "the flags are named APSR_nzcv here",
        write("vmrs APSR_nzcv, fpscr"),
    ),
)


def types(line: RefusedLine) -> Explanation | None:
    pattern = (
        r"(v(?:add|sub|mul|div|cmp|neg|abs|sqrt|ml[as])[a-z]*)(\.\w+)? (([sd])\d+(?:, \4\d+)+)"
    )
    found = re.fullmatch(pattern, line.statement.lower())
    if not found or not line.says("instruction shape|can't be inferred|bad type"):
        return None
    operation, written, operands, letter = found.groups()
    needed = _SIZES[letter]
    if written == f".{needed}":
        return None
    kind = "floats in s" if letter == "s" else "doubles in d"
    message = f"for {kind} registers, `{operation}` needs the type .{needed}"
    return Explanation("bad-operands", message, write(f"{operation}.{needed} {operands}"))
