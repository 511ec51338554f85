"""Mistakes in the register list of `push`, `pop`, `ldm` and `stm`."""

import re

from harness.arch.arm import ARM
from harness.arch.arm.hints.parts import ANY_REGISTER, IF, INTEGER_REGISTER, PARTS
from harness.arch.hints import Explanation, RefusedLine, shapes, write

_STACK = rf"v?(?:push|pop){IF}"
_ITEM = rf"(?:{ANY_REGISTER})(?: ?- ?(?:{ANY_REGISTER}))?"
_PARTS = {**PARTS, "stack": _STACK, "items": rf"{_ITEM}(?:, {_ITEM})*"}
_BRACES = "a list of registers goes in braces"
_NUMBERS = {name: number for number, name in enumerate((*ARM.convention.registers, "pc"))}

shape = shapes(
    "bad-operands",
    _PARTS,
    (r"<stack> [\[(]?<items>[\])}]?", _BRACES, write("{op} {{{2}}}")),
    (r"<many> (\w+!?), [\[(]?<items>[\])}]?", _BRACES, write("{op} {2}, {{{3}}}")),
    (r"(.+) \{<items>[\])]?", "this {{ is never closed", write("{1} {{{2}}}")),
    (r"(.+) \{<items>,\}", "a comma has no register to go with it", write("{1} {{{2}}}")),
    (r"<many> \[<r>\](!?), (\{.+)", "`{op}` takes its base bare", write("{op} {2}{3}, {4}")),
    (r"<many> (\w+!?) ?(\{.+)", "a comma is missing", write("{op} {2}, {3}")),
    (
        r"push \{?#?<n>\}?",
        "only registers can be pushed",
        write("ldr {spare}, ={1}", "push {{{spare}}}"),
    ),
    (
        r"<stack> \{\}",
        "`{op}` needs at least one register",
        "it is written as in `push {{r4, lr}}`",
    ),
)


def other_kind(line: RefusedLine) -> Explanation | None:
    found = re.fullmatch(r"(v?)(\w+) \{([^{}]+)\}", line.statement)
    if not found or not re.fullmatch(_STACK, line.mnemonic):
        return None
    names = re.findall(r"\w+", found[3].lower())
    if not all(re.fullmatch(ANY_REGISTER, name) for name in names):
        return None
    integers = [name for name in names if re.fullmatch(INTEGER_REGISTER, name)]
    if len(integers) == (len(names) if found[1] else 0):
        kind, other = ("floating-point", found[2]) if found[1] else ("integer", f"v{found[2]}")
        message = f"`{line.mnemonic}` takes only {kind} registers"
        return Explanation("bad-register", message, write(f"{other} {{{found[3]}}}"))
    if 0 < len(integers) < len(names):
        message = "one list cannot hold both integer and floating-point registers"
        return Explanation("bad-register", message, "use `push` for the one, and `vpush` too")
    if line.says("bad range") and (span := re.search(r"(\w+) ?- ?(\w+)", found[3])):
        tip = f"write `{span[2]}-{span[1]}`" if found[3].count("-") == 1 else ""
        return Explanation(
            "bad-operands", "a range goes from the lower register to the higher", tip
        )
    if found[1] and not re.search(r"\w \w", found[3]):
        message = f"`{line.mnemonic}` takes up to 16 consecutive registers of one size"
        return Explanation(
            "bad-operands", message, f"it is written as in `{found[0].split()[0]} {{d8-d10}}`"
        )
    return None


def _number(register: str) -> int:
    name = register.lower()
    return _NUMBERS.get(ARM.spellings[name].register if name in ARM.spellings else name, 15)


def warning(line: RefusedLine) -> Explanation | None:
    if found := line.says(r"duplicated register \((\w+)\)"):
        message = f"{found[1]} is in this list twice, and is moved only once"
        return Explanation("register-list", message, "name each register once")
    if line.says("writeback of base register|base register in the register list"):
        message = "`!` changes the base register, which is also in the list, so CPUs differ on this"
        return Explanation("register-list", message, "take it out of the list, or drop the !")
    if line.says("not in ascending order"):
        message = "the order of a list has no effect: the lowest register has the lowest address"
        found = re.fullmatch(r"(.*)\{([^{}]+)\}", line.statement)
        if found is None:
            return Explanation("register-list", message)
        items = sorted(found[2].split(", "), key=lambda item: _number(re.split("[ -]", item)[0]))
        return Explanation("register-list", message, write(f"{found[1]}{{{', '.join(items)}}}"))
    return None
