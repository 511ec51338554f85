"""VFP's instructions in words, under their older names too, and NEON's common ones."""

from collections.abc import Iterator

from harness.arch._arm_common.sentences import ROUNDINGS, SENTENCES
from harness.arch.arm.manual.integers import in_place
from harness.arch.manual import Inflection, Row

_PRECISIONS = {
    "s": ("f32", "It works on floats: one in an s register, and each lane of a d or q register."),
    "d": ("f64", "It works on doubles."),
}
_COMPARES = "Compares {0} with {1}. Conditions see the result only after `vmrs APSR_nzcv, fpscr`."
# By the newer name and the older, without their precisions.
_ARITHMETIC = {
    ("vadd", "fadd"): SENTENCES["add"],
    ("vsub", "fsub"): SENTENCES["sub"],
    ("vmul", "fmul"): "Sets {0} to {1} * {2}.",
    ("vdiv", "fdiv"): "Sets {0} to {1} / {2}.",
    ("vnmul", "fnmul"): "Sets {0} to minus ({1} * {2}).",
    ("vmla", "fmac"): "Adds {1} * {2} to {0}.",
    ("vmls", "fnmac"): "Subtracts {1} * {2} from {0}.",
    ("vfma", ""): "Adds {1} * {2} to {0}, rounding once.",
    ("vfms", ""): "Subtracts {1} * {2} from {0}, rounding once.",
    ("vmov", "fcpy"): SENTENCES["mov"],
    ("vneg", "fneg"): SENTENCES["neg"],
    ("vabs", "fabs"): "Sets {0} to the absolute value of {1}.",
    ("vsqrt", "fsqrt"): "Sets {0} to the square root of {1}.",
    ("vcmp", "fcmp"): _COMPARES,
    ("vcmpe", "fcmpe"): _COMPARES,
}
_MAY_BE_IN_PLACE = ("vadd", "vsub", "vmul")
_ONLY_SCALAR = ("vdiv", "vnmul", "vsqrt", "vcmp", "vcmpe", "vmov")
_BITS = " It copies bits, and converts nothing."
_COPY = "Sets {0} to {1}." + _BITS
_JOIN = "Copies {1} into the low 32 bits of {0}, and {2} into the high 32." + _BITS
_SPLIT = "Copies the low 32 bits of {2} into {0}, and the high 32 into {1}." + _BITS
_LOADS = "Loads {1} from the memory that starts at {0:address}."
_STORES = "Stores {1} in the memory that starts at {0:address}."
_STORES_BELOW = "Stores {1} in the memory that ends just below {0:address}."
_MOVES: tuple[Row, ...] = (
    ("vmov fmsr", "s0, r1", _COPY),
    ("fmrs", "r0, s1", _COPY),
    ("vmov fmdrr", "d0, r2, r3", _JOIN),
    ("vmov fmrrd", "r2, r3, d0", _SPLIT),
    ("vmov", "s0, s1, r2, r3", "Copies {2} into {0}, and {3} into {1}." + _BITS),
    ("vldr fldd", "d0, [r1, #8]", SENTENCES["ldr"]),
    ("flds", "s0, [r1, #4]", SENTENCES["ldr"]),
    ("vstr fstd", "d0, [r1, #8]", SENTENCES["str"]),
    ("fsts", "s0, [r1, #4]", SENTENCES["str"]),
    ("vldr", "s0, =0x3f800000", "Sets the bits of {0} to {1}, which the assembler stores."),
    ("vpush", "{d8, d9}", "Lowers `sp` by the size of {0}, and stores them there."),
    ("vpop", "{d8, d9}", "Loads {0} from the stack, and raises `sp` by their size."),
    ("vldm vldmia fldmiad fldmfdd", "r0!, {d0, d1}", _LOADS),
    ("fldmias fldmfds", "r0!, {s0, s1}", _LOADS),
    ("vstm vstmia fstmiad", "r0!, {d0, d1}", _STORES),
    ("fstmias", "r0!, {s0, s1}", _STORES),
    ("vstmdb fstmdbd fstmfdd", "r0!, {d0, d1}", _STORES_BELOW),
    ("fstmdbs fstmfds", "r0!, {s0, s1}", _STORES_BELOW),
    (
        "vmrs",
        "APSR_nzcv, fpscr",
        "Sets {0} from {1}. After `vcmp`, `vmrs APSR_nzcv, fpscr` lets conditions see its result.",
    ),
    ("fmrx", "r0, fpscr", SENTENCES["mrs"]),
    ("vmsr fmxr", "fpscr, r0", SENTENCES["msr"]),
    (
        "fmstat",
        "",
        "Copies the flags of the last comparison of floats, so that conditions see them.",
    ),
    ("fcmpzs", "s0", _COMPARES.replace("{1}", "zero")),
    ("fcmpzd", "d0", _COMPARES.replace("{1}", "zero")),
    ("vcvt.f64.f32 fcvtds", "d0, s2", "Sets the double {0} to the float {1}."),
    ("vcvt.f32.f64 fcvtsd", "s0, d1", "Sets the float {0} to the double {1}, rounded."),
)

_QUADS = "q0, q1, q2"
_STEP = " A `!` then moves the address past those bytes."
_MASK = "Sets each lane of {0} to all ones where {1} is %s {2}, and otherwise to 0."
# Each with the type of its example. `with_other_type` serves the rest.
_LANES: dict[str, tuple[str, str, str]] = {
    "vadd": ("i32", _QUADS, "Sets {0} to {1} + {2}, lane by lane."),
    "vsub": ("i32", _QUADS, "Sets {0} to {1} - {2}, lane by lane."),
    "vmul": ("i32", _QUADS, "Sets {0} to {1} * {2}, lane by lane."),
    "vmla": ("i32", _QUADS, "Adds {1} * {2} to {0}, lane by lane."),
    "vmls": ("i32", _QUADS, "Subtracts {1} * {2} from {0}, lane by lane."),
    "vmull": ("s16", "q0, d2, d3", "Sets {0}, whose lanes are twice as wide, to {1} * {2}."),
    "vmlal": ("s16", "q0, d2, d3", "Adds {1} * {2} to {0}, whose lanes are twice as wide."),
    "vqadd": ("s16", _QUADS, "Sets each lane of {0} to {1} + {2}, or the nearest value that fits."),
    "vqsub": ("s16", _QUADS, "Sets each lane of {0} to {1} - {2}, or the nearest value that fits."),
    "vpadd": (
        "i32",
        "d0, d1, d2",
        "Sets {0} to the sums of neighbouring lanes, of {1} and then {2}.",
    ),
    "vmax": ("s32", _QUADS, "Sets {0} to the greater of {1} and {2}, lane by lane."),
    "vmin": ("s32", _QUADS, "Sets {0} to the lesser of {1} and {2}, lane by lane."),
    "vabs": ("s32", "q0, q1", "Sets {0} to the absolute value of {1}, lane by lane."),
    "vneg": ("s32", "q0, q1", "Sets {0} to minus {1}, lane by lane."),
    "vshl": ("i32", "q0, q1, #2", "Sets {0} to {1} shifted left by {2} bits, lane by lane."),
    "vshr": ("u32", "q0, q1, #2", "Sets {0} to {1} shifted right by {2} bits, lane by lane."),
    "vceq": ("i32", _QUADS, _MASK % "equal to"),
    "vcgt": ("s32", _QUADS, _MASK % "greater than"),
    "vcge": ("s32", _QUADS, _MASK % "greater than or equal to"),
    "vmov": ("i32", "q0, #1", "Sets {0} to {1}; a constant goes into every lane."),
    "vmovl": ("u8", "q0, d2", "Sets {0}, whose lanes are twice as wide, to {1}."),
    "vmovn": ("i16", "d0, q1", "Sets {0} to the low half of each lane of {1}."),
    "vdup": ("32", "q0, r1", "Copies {1} into every lane of {0}."),
    "vld1": ("32", "{d0, d1}, [r0]", "Loads {0} from {1:address}." + _STEP),
    "vst1": ("32", "{d0, d1}, [r0]", "Stores {0} at {1:address}." + _STEP),
}
_UNTYPED: tuple[Row, ...] = (
    *((f"v{name}", _QUADS, SENTENCES[name]) for name in ("and", "orr", "eor", "bic")),
    ("vmvn", "q0, q1", SENTENCES["mvn"]),
    ("vswp", "d0, d1", "Swaps {0} and {1}."),
)
_IGNORE_TYPE = ("vldr", "vstr", "vpush", "vpop", "vldm", "vldmia", "vstm", "vstmia", "vstmdb")
_KINDS = {"i": "an integer", "s": "a signed integer", "u": "an unsigned integer", "f": "a float"}


def _lane(type_name: str) -> str:
    kind = _KINDS.get(type_name[0], "a value")
    return f"Each lane is {kind} of {type_name.lstrip('isuf')} bits."


def with_other_type(operation: str, type_name: str) -> Inflection | None:
    """An operation with a type that the manual does not list."""
    if operation in _IGNORE_TYPE or any(operation == row[0] for row in _UNTYPED):
        return Inflection(operation)
    if operation == "vmov" and type_name[0] != "i":  # of one lane
        return Inflection(operation)
    if operation in _LANES:
        return Inflection(f"{operation}.{_LANES[operation][0]}", _lane(type_name))
    return None


def _of_precision(letter: str) -> Iterator[Row]:
    type_name, works_on = _PRECISIONS[letter]
    for (name, older), plain in _ARITHMETIC.items():
        registers = [f"{letter}{number}" for number in range(3 if "{2}" in plain else 2)]
        has_lanes = letter == "d" or name not in _ONLY_SCALAR
        sentence = f"{plain} {works_on if has_lanes else 'It works on floats.'}"
        yield f"{name}.{type_name}", ", ".join(registers), sentence
        if name in _MAY_BE_IN_PLACE:
            yield f"{name}.{type_name}", ", ".join(registers[:2]), in_place(sentence)
        if older:
            newer = f"Its newer name is `{name}.{type_name}`."
            yield older + letter, ", ".join(registers), f"{sentence} {newer}"
    real = "float" if letter == "s" else "double"
    for sign, kind in (("s", "signed"), ("u", "unsigned")):
        names = f"vcvt.{type_name}.{sign}32 f{sign}ito{letter}"
        yield names, f"{letter}0, s2", f"Sets the {real} {{0}} to the {kind} integer in {{1}}."
        to_integer = f"Sets the {kind} integer {{0}} to the {real} {{1}}, rounded "
        names = f"vcvt.{sign}32.{type_name} fto{sign}iz{letter}"
        yield names, f"s0, {letter}1", f"{to_integer}{ROUNDINGS['z']}."
        names = f"vcvtr.{sign}32.{type_name} fto{sign}i{letter}"
        yield names, f"s0, {letter}1", f"{to_integer}as `fpscr` says: at first, to the nearest."


def rows() -> Iterator[Row]:
    yield from (*_MOVES, *_of_precision("s"), *_of_precision("d"), *_UNTYPED)
    for name, (type_name, example, sentence) in _LANES.items():
        yield f"{name}.{type_name}", example, sentence
