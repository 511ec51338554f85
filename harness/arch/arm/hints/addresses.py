"""Mistakes in the address of a load or a store."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.arm.hints.modes import is_thumb
from harness.arch.arm.hints.parts import IF, PARTS, is_register
from harness.arch.arm.mnemonics import CONDITION
from harness.arch.hints import Explanation, RefusedLine, shapes, write
from harness.text import nearest

_SMALL = rf"ldr{IF}(?:s[bh]|h){IF}|str{IF}h{IF}"  # these have fewer forms of address than the rest
_PARTS = {**PARTS, "small": _SMALL, "float": rf"v(?:ldr|str){IF}(?:\.\w+)?"}
_OUT_OF_RANGE = "bad immediate value for|offset out of range|value too big|after fixup"
_IN_DATA = "put it in .data with .double or .float, and load it through its address"

shape = shapes(
    "bad-operands",
    _PARTS,
    *shared.MISPLACED_ADDRESSES,
    (
        r"(ldr|str)<if> <f>, (\[.+)",
        "`{op}` is for integer registers",
        write("v{1}{2} {3}, {4}"),
    ),
    (r"v(ldr|str)<if> <r>, (\[.+)", "`{op}` is for s and d registers", write("{1}{2} {3}, {4}")),
    (r"vldr\S* <f>, =<real>", "`{op}` cannot take a number with a point after =", _IN_DATA),
    (
        r"(?:v?str|vldr)\S* <any>, =<label>",
        "`{op}` takes its address from a register; only `ldr` can load one with =",
        write("ldr {spare}, ={2}", "{op} {1}, [{spare}]"),
    ),
    (
        r"str\w* #?<n>, (\[.+)",
        "only a register can be stored",
        write("ldr {spare}, ={1}", "{op} {spare}, {2}"),
    ),
    (r"ldr<if> <r>, #?<n>", "`ldr` needs = before a constant", write("{op} {2}, ={3}")),
    (r"ldr<if> <r>, ==+(.+)", "one = is enough", write("{op} {2}, ={3}")),
    *shared.MISSPELT_ADDRESSES,
    (
        r"<float> <f>, \[<r>\], (#?-?\w+)",
        "`{op}` cannot step its address",
        write("{op} {2}, [{3}]", "add {3}, {3}, {4}"),
    ),
    (
        r"<access> <r>, \[<r>, <r> ?\* ?#?(?:2|4|8)\]",
        "an index is scaled by a shift, not by *",
        "`lsl #2` multiplies by 4, as in `ldr r0, [r1, r2, lsl #2]`",
    ),
    (
        r"<access> <r>, \[<r>, <r>, (ls[lr]|asr) <r>\]",
        "an index can be shifted only by a constant",
        write("add {spare}, {3}, {4}, {5} {6}", "{op} {2}, [{spare}]"),
    ),
    (r"(ldr|str) <r>, <r>, (\[.+)", "`{op}` takes one register", "for two, there is `{1}d`"),
)
_unscaled = shapes(
    "bad-operands",
    _PARTS,
    (
        r"\w+ <r>, \[<r>, <r>, (\w+) ?#(\d+)\]",
        "`{op}` cannot shift its index",
        write("add {spare}, {2}, {3}, {4} #{5}", "{op} {1}, [{spare}]"),
    ),
)


def label(line: RefusedLine) -> Explanation | None:
    """A bare label is reached from pc, so it must be near, and in the instruction's own section."""
    found = re.fullmatch(
        rf"(?i)(?:{PARTS['access']}|adr({IF})) (\w+), ([A-Za-z_.][\w.$]*)", line.statement
    )
    if not found or is_register(found[3]) or not is_register(found[2]):
        return None
    condition, register, name = found.groups()
    if condition is not None:
        tip: str = write(f"ldr{condition.lower()} {register}, ={name}")
    elif line.mnemonic.startswith("ldr"):
        address = f"ldr {register}, ={name}"
        tip = f"for its address write `{address}`; for its contents, follow that with "
        tip += f"`{line.mnemonic} {register}, [{register}]`"
        if not re.fullmatch(r"ldr(?:s?[bh])?", line.mnemonic):
            tip = write(f"ldr {line.spare}, ={name}", f"{line.mnemonic} {register}, [{line.spare}]")
    else:
        tip = write(f"ldr {line.spare}, ={name}", f"{line.mnemonic} {register}, [{line.spare}]")
    if line.has_label(name):
        is_far = line.says(_OUT_OF_RANGE) and not line.says("0xFFFFFFFF")
        where = "too far away" if is_far else "in another section"
        where += ", or not aligned" if is_far and line.mnemonic[0] in "va" else ""
        message = f"`{line.mnemonic}` reaches only a label that is near it, and `{name}` is {where}"
        return Explanation("out-of-reach", message, tip)
    defined = shared.defined_names(line)
    if name in defined:
        message = f"`{name}` is a constant, and not the label of something to load"
        return Explanation(
            "bad-operands", message, f"for its value, write `ldr {register}, ={name}`"
        )
    close = nearest(name, defined)
    tip = f"did you mean `{close}`?" if close else f"if another file has it: {tip}"
    return Explanation("undefined-label", f"there is no label `{name}` in this file", tip)


def _offsets(line: RefusedLine, *, steps: bool) -> str:
    is_pair = re.fullmatch(rf"(?:ldr|str){IF}d{IF}", line.mnemonic)
    if line.mnemonic.startswith("v") or (is_pair and is_thumb(line)):
        return "a multiple of 4 from -1020 to 1020"
    if is_thumb(line):
        return "-255 to 255" if steps else "-255 to 4095"
    return "-255 to 255" if is_pair or re.fullmatch(_SMALL, line.mnemonic) else "-4095 to 4095"


def reach(line: RefusedLine) -> Explanation | None:
    if line.says("pool needs to be closer") or (line.says(_OUT_OF_RANGE) and "=" in line.operands):
        message = "the value after = is stored at the end of the section, which is too far away"
        tip = "put `.ltorg` soon after this line, where no code runs into it, as after a return"
        return Explanation("out-of-reach", message, tip)
    if line.says("does not accept scaled"):
        return _unscaled(line)
    found = re.fullmatch(r"\S+ (\w+(?:, \w+)?), \[(\w+)(\])?, #?(-?\w+)\]?(!)?", line.statement)
    if not found or not line.says(_OUT_OF_RANGE):
        return None
    registers, base, steps_after, distance, steps_before = found.groups()
    load, access = f"ldr {line.spare}, ={distance}", f"{line.mnemonic} {registers}, "
    condition = re.search(rf"(?<=ldr|str)\w*?({CONDITION})", line.mnemonic)
    step = f"add{condition[1] if condition else ''} {base}, {base}, {line.spare}"
    if steps_after:
        tip = write(f"{access}[{base}]", load, step)
    elif steps_before:
        tip = write(load, step, f"{access}[{base}]")
    else:
        tip = write(load, f"add {line.spare}, {base}, {line.spare}", f"{access}[{line.spare}]")
    offsets = _offsets(line, steps=bool(steps_after or steps_before))
    message = f"the offset {distance} does not fit: here `{line.mnemonic}` takes {offsets}"
    return Explanation("bad-constant", message, tip)


def pair(line: RefusedLine) -> Explanation | None:
    if line.says("transfer register must be even|two consecutive registers"):
        message = f"`{line.mnemonic}` takes an even register and the next one, such as r2 and r3"
        return Explanation("bad-register", message, "use such a pair, or move one word at a time")
    return None
