"""Mistakes in the address of a load or a store."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.aarch64.hints.parts import PARTS
from harness.arch.hints import Explanation, RefusedLine, shapes, write
from harness.text import count

_BYTES = {"b": 1, "h": 2, "w": 4, "s": 4, "x": 8, "d": 8, "q": 16}
_LARGEST_INDEX = 4095

shape = shapes(
    "bad-operands",
    PARTS,
    *shared.MISPLACED_ADDRESSES,
    (
        r"(?:str[bh]?|ldrs?[bh]) <any>, =?<label>",
        shared.NO_LABEL,
        write("ldr x{t}, ={2}", "{op} {1}, [x{t}]"),
    ),
    (
        r"str[bh] #?<n>, (\[.+)",
        "only a register can be stored",
        write("mov w{t}, #{1}", "{op} w{t}, {2}"),
    ),
    (
        r"str #?<n>, (\[.+)",
        "only a register can be stored",
        write("mov x{t}, #{1}", "str x{t}, {2}") + "; for 4 bytes use w{t}",
    ),
    *shared.MISSPELT_ADDRESSES,
    (r"<access> <any>, \[<base>\]!", "`!` needs an offset to add", write("{op} {2}, [{3}]")),
    (
        r"<access> <any>, \[<base>, -<x>\]",
        "an index can only be added",
        write("sub x{t}, {3}, {4}", "{op} {2}, [x{t}]"),
    ),
    (
        r"<access> <any>, \[<base>\], <x>",
        "the step after an access must be a constant",
        write("{op} {2}, [{3}]", "add {3}, {3}, {4}"),
    ),
    (
        r"<access> <any>, \[<base>, <x>\]!",
        "the step before an access must be a constant",
        write("add {3}, {3}, {4}", "{op} {2}, [{3}]"),
    ),
    (
        r"(?:ld|st)p <any>, <any>, \[<base>, <x>\]",
        "`{op}` takes only a constant offset",
        write("add x{t}, {3}, {4}", "{op} {1}, {2}, [x{t}]"),
    ),
    (r"(ld|st)p <any>, (\[.+)", "`{op}` takes two registers", write("{1}r {2}, {3}")),
    (r"(ld|st)r <any>, <any>, (\[.+)", "`{op}` takes one register", write("{1}p {2}, {3}, {4}")),
    (r"ldr <r>, #<n>", "`ldr` needs = before a constant", write("ldr {1}, ={2}")),
)


def _size(mnemonic: str, register: str) -> int | None:
    """How many bytes one register's transfer is."""
    return _BYTES.get(mnemonic[-1]) or _BYTES.get(register[0])


def index_shift(line: RefusedLine) -> Explanation | None:
    pattern = rf"(?:{PARTS['access']}) (\w+), \[(\w+), ([xw]\d+)(?:, (\w+) ?#?(\d+)| ?\* ?(\d+))?\]"
    found = re.fullmatch(pattern, line.statement.lower())
    if not found or not (size := _size(line.mnemonic, found[1])):
        return None
    register, base, index, kind, amount, factor = found.groups()
    fitting, needed = size.bit_length() - 1, "sxtw" if index[0] == "w" else "lsl"
    scale = f" #{fitting}" if fitting and (factor or amount not in (None, "0")) else ""
    modifier = f", {needed}{scale}" if scale or needed == "sxtw" else ""
    tip = write(f"{line.mnemonic} {register}, [{base}, {index}{modifier}]")
    if factor:
        return Explanation("bad-operands", "an index is scaled by a shift, not by *", tip)
    if amount and int(amount) not in (0, fitting):
        allowed = f"can be shifted only by {fitting}" if fitting else "cannot be shifted"
        message = f"this moves {count(size, 'byte')}, so its index {allowed}"
        return Explanation("bad-constant", message, tip)
    if index[0] == "w" and kind in (None, "lsl") and base[0] != "w":
        return Explanation("register-width", f"the index {index} must be widened to 64 bits", tip)
    return None


def offset(line: RefusedLine) -> Explanation | None:
    pattern = r"(?:ld|st)\w+ ((\w+)(?:, \w+)?), \[(\w+)(\])?, #?(-?\d+)\]?(!)?"
    found = re.fullmatch(pattern, line.statement.lower())
    if not found or not line.says("out of range|multiple of"):
        return None
    registers, first, base, steps_after, distance, steps_before = found.groups()
    if (size := _size(line.mnemonic, first)) is None:
        return None
    if "," in registers:
        reach = f"a multiple of {size} from {-64 * size} to {63 * size}"
    elif steps_after or steps_before or "u" in line.mnemonic:
        reach = "-256 to 255"
    else:
        reach = f"-256 to 255, or a multiple of {size} up to {_LARGEST_INDEX * size}"
    spare = line.spare
    load, access = f"ldr {spare}, ={distance}", f"{line.mnemonic} {registers}, "
    step = f"add {base}, {base}, {spare}"
    if steps_after:
        tip = write(f"{access}[{base}]", load, step)
    elif steps_before:
        tip = write(load, step, f"{access}[{base}]")
    else:
        tip = write(load, f"add {spare}, {base}, {spare}", f"{access}[{spare}]")
    message = f"the offset {distance} does not fit: here `{line.mnemonic}` takes {reach}"
    return Explanation("bad-constant", message, tip)
