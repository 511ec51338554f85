"""Instructions that the CPU, the FPU or the instruction set in force does not allow."""

import re

from harness.arch.arm.hints.parts import PARTS
from harness.arch.arm.mnemonics import CONDITION
from harness.arch.hints import Explanation, RefusedLine, shapes, write
from harness.diagnostics import Fix

_UNIFIED = "put `.syntax unified` at the top of the file, which allows Thumb's 32-bit instructions"
_CODE = "unavailable-instruction"
_ONLY_THUMB = shapes(
    _CODE,
    PARTS,
    (r"cbz <r>, (\S+)", "`{op}` exists only in Thumb code", write("cmp {1}, #0", "beq {2}")),
    (r"cbnz <r>, (\S+)", "`{op}` exists only in Thumb code", write("cmp {1}, #0", "bne {2}")),
    (r"(?:orn|tb[bh]|addw|subw)\w* .*", "`{op}` exists only in Thumb code", ""),
)
_ONLY_ARM = r"rsc|(?:ldm|stm)\w*(?:ib|da|fa|ed)|swp"
_THUMB_LIMITS = {
    "branch must be last": (
        "a branch must be the last instruction of its `it` block",
        "end the block here, and start another for what follows",
    ),
    "incorrect condition in IT": (
        "this condition is not the one that the `it` above gives this instruction",
        "each t of `itte eq` stands for eq, and each e for its opposite",
    ),
    "not allowed in IT block": (
        "this is inside an `it` block, where it needs that block's condition or is not allowed",
        "`it` covers one instruction, and each further t or e covers one more",
    ),
    "open IT block": (
        "an `it` block covers more instructions than follow it",
        "`it` covers one instruction, and each further t or e covers one more",
    ),
    "shift must be constant": (
        "in Thumb code an operand can be shifted only by a constant",
        "shift it first, as in `lsl r2, r2, r3`",
    ),
    "negative register indexing": (
        "in Thumb code an index can only be added",
        "work out the address first, with `sub`",
    ),
    "register post-indexing": (
        "in Thumb code the step after an access must be a constant",
        "step the register afterwards, with `add`",
    ),
    "^shift out of range": ("in Thumb code an index can be shifted only by 0 to 3", ""),
    "LR and PC should not both": (
        "in Thumb code one instruction cannot load both lr and pc",
        "to return, pop the saved lr into pc alone",
    ),
    "cannot honor width suffix": ("this has no form of the size that its suffix asks for", ""),
    "MUL must not set flags": (
        "in Thumb code `muls` takes only r0 to r7, and must change one of its two factors",
        "use `mul`, and then `cmp` the result with 0",
    ),
}
_SHORT_THUMB = (
    "Thumb16|Thumb does not support|lo register required|dest must overlap|unshifted register"
    "|invalid register list to push|out of range|value too big"
)


def is_thumb(line: RefusedLine) -> bool:
    state = line.last_above(r"\.(?:thumb(?:_func)?|arm|code[ \t]+(?:16|32))\b") or ".arm"
    return state.lower() not in (".arm", ".code 32")


def is_unified(line: RefusedLine) -> bool:
    return (line.last_above(r"\.syntax[ \t]+(\w+)") or "").lower() == "unified"


def directives(line: RefusedLine) -> Explanation | None:
    if line.says(r"\.endfunc missing"):
        message = "the `.func` before this one has no `.endfunc`"
        return Explanation("bad-directive", message, "end it with `.endfunc`, or remove both lines")
    if line.says(r"missing \.func"):
        return Explanation("bad-directive", "this `.endfunc` has no `.func`", "remove this line")
    if found := re.match(r"\.(?:type|section)\s[^@]*,\s*@(\w+)", line.text):
        message = f"@ starts a comment in 32-bit ARM, so `{found[1]}` is lost"
        return Explanation("bad-directive", message, f"write `%{found[1]}`")
    if found := line.says(r"unknown (cpu|architecture|floating point format) `(.*)'"):
        tip = "remove this line; asmlab selects a CPU that can divide, with VFP and NEON"
        return Explanation("bad-directive", f"the assembler knows no {found[1]} `{found[2]}`", tip)
    if line.says("unrecognized syntax mode"):
        return Explanation(
            "bad-directive", "`.syntax` takes `unified` or `divided`", write(".syntax unified")
        )
    return None


def unsupported(line: RefusedLine) -> Explanation | None:
    if not line.says("selected (?:processor|FPU) does not support|for selected VFP version"):
        return None
    if line.says("in ARM mode") and (mistake := _ONLY_THUMB(line)):
        return mistake
    if line.says("in Thumb mode") and re.match(_ONLY_ARM, line.mnemonic):
        return Explanation(_CODE, f"`{line.mnemonic}` does not exist in Thumb code")
    is_float = line.mnemonic.startswith(("v", "f"))
    directive = r"\.fpu" if is_float else r"\.(?:cpu|arch)"
    if chosen := line.last_above(rf"{directive}[ \t]+[\w.+-]+"):
        enough = ".fpu neon-vfpv4" if is_float else ".cpu cortex-a7"
        if chosen.lower() != enough:
            message = f"`{chosen}`, above, does not allow this form of `{line.mnemonic}`"
            return Explanation(_CODE, message, f"for a Pi 2 or later, change it to `{enough}`")
    newer = ".fpu neon-fp-armv8" if is_float else ".cpu cortex-a53"
    message = f"ARMv7 with VFPv4 and NEON, which asmlab selects, has no such `{line.mnemonic}`"
    return Explanation(_CODE, message, f"if ARMv8 has it, put `{newer}` at the top of the file")


def thumb(line: RefusedLine) -> Explanation | None:
    if not is_thumb(line):
        return None
    if not is_unified(line) and line.says(_SHORT_THUMB) and not line.says("branch|processor"):
        message = "this does not fit a 16-bit Thumb instruction, in the older syntax"
        return Explanation(_CODE, message, _UNIFIED)
    if line.says("should be in IT block") and (
        found := re.search(rf"({CONDITION})(?:\.\w+)*$", line.mnemonic)
    ):
        message = "in Thumb code a conditional instruction needs an `it` before it"
        block = f"it {found[1]}"
        return Explanation(_CODE, message, f"put `{block}` on the line above", Fix("", block))
    if line.mnemonic in ("cbz", "cbnz") and line.says("lo register|out of range"):
        message = f"`{line.mnemonic}` tests only r0 to r7, and jumps only a little way forward"
        return Explanation(_CODE, message, "use `cmp` with 0, and then `beq` or `bne`")
    limits = (words for complaint, words in _THUMB_LIMITS.items() if line.says(complaint))
    return next((Explanation(_CODE, *words) for words in limits), None)
