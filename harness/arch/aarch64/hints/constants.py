"""Constants and shifts that are misspelt, or do not fit."""

import re

from harness.arch._arm_common import hints as shared
from harness.arch.aarch64.hints.parts import PARTS
from harness.arch.hints import Explanation, RefusedLine, shapes, write

spelling = shapes(
    "bad-constant",
    PARTS,
    *shared.MISSPELT_NUMBERS,
    (
        r"mov <r>, #?<n>, lsl ?#?(16|32|48)",
        "`mov` takes no shift",
        write("movz {1}, #{2}, lsl #{3}"),
    ),
    (
        r"mov[kzn] w\d+, \S+, lsl ?#?(?!(?:0|16)$)\d+",
        "`{op}` shifts a w register's half by 0 or 16",
        "",
    ),
    (r"mov[kzn] \S+, \S+, lsl ?#?(?!(?:0|16|32|48)$)\d+", "`{op}` shifts by 0, 16, 32 or 48", ""),
)
_ONLY_REGISTERS = "mul madd msub mneg smull umull sdiv udiv neg mvn".split()
_BITS = {"w": 32, "x": 64}


def shift(line: RefusedLine) -> Explanation | None:
    found = re.search(r"\b([xw])\d+, (?:ls[lr]|asr|ror) ?#?(\d+)$", line.statement.lower())
    if found and int(found[2]) >= (bits := _BITS[found[1]]):
        message = f"a shift of {found[2]} does not fit: a {bits}-bit register takes 0 to {bits - 1}"
        return Explanation(
            "bad-constant", message, "for more, use x registers" if found[1] == "w" else ""
        )
    return None


def size(line: RefusedLine) -> Explanation | None:
    operands = re.split(r",\s*", line.operands)
    bit_number = min(1, len(operands) - 1)
    constant = operands[bit_number if line.mnemonic in ("tbz", "tbnz") else -1].strip("#]! ")
    first = line.operands.partition(",")[0]
    spare = line.spare.replace("x", "w") if first.lower().startswith("w") else line.spare
    via_register = f"put it in a register first, as in `ldr {spare}, ={constant}`"
    if line.says("cannot be moved by a single instruction"):
        message = f"{constant} does not fit in one `mov`, which holds 16 bits at a time"
        return Explanation("bad-constant", message, f"write `ldr {first}, ={constant}`")
    if line.mnemonic in _ONLY_REGISTERS and re.fullmatch(r"-?\d\w*", constant):
        message = f"`{line.mnemonic}` takes only registers, and {constant} is a constant"
        return Explanation("bad-constant", message, via_register)
    if line.says("invalid floating-point constant"):
        tip = "put it in .data with .double, and load it with `ldr`"
        return Explanation(
            "bad-constant", f"{constant} is not one of the few constants that `fmov` holds", tip
        )
    if not line.says("immediate.* out of range"):
        return None
    if line.mnemonic in ("and", "ands", "orr", "eor", "tst", "bic"):
        limit = "takes only masks that are one run of ones, or such a run repeated"
    elif line.mnemonic in ("add", "adds", "sub", "subs", "cmp", "cmn"):
        limit = "takes 0 to 4095, or that times 4096"
    elif line.mnemonic in ("movk", "movz", "movn"):
        message = f"{constant} does not fit: `{line.mnemonic}` takes 0 to 65535"
        return Explanation(
            "bad-constant", message, f"to set it all, write `ldr {first}, ={constant}`"
        )
    elif span := line.says(r"range (-?\d+ to -?\d+)"):
        return Explanation(
            "bad-constant", f"{constant} does not fit: `{line.mnemonic}` takes {span[1]}", ""
        )
    else:
        limit = "cannot reach that far"
    return Explanation(
        "bad-constant", f"{constant} does not fit: `{line.mnemonic}` {limit}", via_register
    )
