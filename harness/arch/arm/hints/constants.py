"""Constants and shifts that are misspelt, or do not fit."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.arm.hints.parts import IF, PARTS, SUFFIXES, is_register
from harness.arch.arm.mnemonics import CONDITION
from harness.arch.hints import Explanation, RefusedLine, shapes, write

_ONLY_REGISTERS = rf"(?:mul|ml[as]|[su]m(?:ull|lal)|[su]div|neg|clz){SUFFIXES}"
_SHIFT = "ls[lr]|asr|ror"

spelling = shapes(
    "bad-constant",
    PARTS,
    *shared.MISSPELT_NUMBERS,
    (
        rf"(?:mov|ldr){IF} <r>, [#=]?<real>",
        "{1} holds integers, and {2} is not one",
        "put it in .data with .float or .double, and load it with `vldr`",
    ),
    (
        r"mov<if> <r>, #<n>, lsl ?#?(\d+)",
        "only a register can be shifted",
        write("ldr{1} {2}, =({3} << {4})"),
    ),
)


def only_registers(line: RefusedLine) -> Explanation | None:
    operands = line.statement.partition(" ")[2].split(", ")
    constants = [each for each in operands[1:] if re.fullmatch(r"#.+|-?\d\w*", each)]
    if len(constants) != 1 or not re.fullmatch(_ONLY_REGISTERS, line.mnemonic):
        return None
    value = constants[0].lstrip("#")
    fixed = [line.spare if each in constants else each for each in operands]
    if len(fixed) == 2 and line.mnemonic.startswith(("mul", "sdiv", "udiv")):
        fixed.insert(0, fixed[0])
    message = f"`{line.mnemonic}` takes only registers, and {value} is a constant"
    tip = write(f"ldr {line.spare}, ={value}", f"{line.mnemonic} {', '.join(fixed)}")
    return Explanation("bad-constant", message, tip)


def string(line: RefusedLine) -> Explanation | None:
    found = line.says(r"undefined symbol (\S+) used as an immediate")
    return shared.unknown_constant(found[1], line) if found and '"' in line.text else None


def label(line: RefusedLine) -> Explanation | None:
    """A label, or a name that nothing defines, where a constant belongs."""
    found = re.fullmatch(r"(\w+) (\w+(?:, \w+)?), #?([A-Za-z_.][\w.$]*)", line.statement)
    if found and line.has_label(name := found[3]) and not is_register(name):
        message = f"`{line.mnemonic}` cannot take the address of `{name}`, or its contents"
        if move := re.fullmatch(f"mov({IF})", line.mnemonic):
            tip = write(f"ldr{move[1]} {found[2]}, ={name}")
            return Explanation("bad-constant", message, f"for its address, {tip}")
        tip = write(f"ldr {line.spare}, ={name}") + f" for its address, and use {line.spare}"
        return Explanation("bad-constant", message, tip)
    if undefined := line.says(r"undefined symbol (\S+) used as an immediate"):
        return shared.unknown_constant(undefined[1], line, needs_hash=True)
    return None


def missing_hash(line: RefusedLine) -> Explanation | None:
    """Only the older syntax insists on the #."""
    if not line.says("requires a # prefix|shift expression expected"):
        return None
    operands = line.statement.partition(" ")[2]
    bare = re.search(rf"(?i)(?:, (?:{_SHIFT}) |, )(?!(?:{_SHIFT})\b)([^,#\[\]]+)\]?!?$", operands)
    if not bare or is_register(bare[1].lstrip("+-")):
        return None
    name = bare[1]
    if re.fullmatch(r"[A-Za-z_]\w*", name) and name not in shared.defined_names(line):
        if not re.search(r"\.include|\.macro", "\n".join(line.lines)):
            return shared.unknown_constant(name, line)
        message = f"`{name}` is not a register"
        return Explanation("bad-constant", message, f"if it is a constant, write `#{name}`")
    message = "a constant needs # before it"
    if character := re.search(r"(?<!#)'\\?.'", line.text):
        return Explanation("bad-constant", message, f"write `#{character[0]}`")
    fixed = f"{line.mnemonic} {operands[: bare.start(1)]}#{operands[bare.start(1) :]}"
    return Explanation("bad-constant", message, write(fixed))


def shift(line: RefusedLine) -> Explanation | None:
    found = re.search(rf"(?i)\b({_SHIFT})(?!.*\b(?:{_SHIFT})\b).*?#?(-?\w+)\]?$", line.statement)
    if not found or not line.says("shift expression is too large|shift out of range"):
        return None
    most = 32 if found[1].lower() in ("lsr", "asr") else 31
    message = f"a shift of {found[2]} does not fit: `{found[1]}` takes 0 to {most}"
    return Explanation("bad-constant", message)


def size(line: RefusedLine) -> Explanation | None:
    if line.says("invalid swi expression"):
        tip = "write `svc #0`, with the call's number in r7"
        return Explanation("bad-constant", f"this does not fit in `{line.mnemonic}`", tip)
    found = re.fullmatch(r"\S+ (\w+(?:, \w+)?), #?([^,]+)", line.statement)
    if not found or not line.says("after fixup|immediate value out of range"):
        return None
    registers, value = found.groups()
    if re.fullmatch(f"mov[wt]{IF}", line.mnemonic):
        message = f"{value} does not fit: `{line.mnemonic}` takes 0 to 65535"
        return Explanation(
            "bad-constant", message, f"to set it all, write `ldr {registers}, ={value}`"
        )
    if move := re.fullmatch(f"mov({CONDITION})?", line.mnemonic):
        tip = write(f"ldr{move[1] or ''} {registers}, ={value}")
        return Explanation("bad-constant", f"{value} does not fit in one `mov`", tip)
    tip = write(f"ldr {line.spare}, ={value}", f"{line.mnemonic} {registers}, {line.spare}")
    message = (
        f"{value} does not fit: `{line.mnemonic}` holds only 8 bits of a constant, and a rotation"
    )
    return Explanation("bad-constant", message, tip)
