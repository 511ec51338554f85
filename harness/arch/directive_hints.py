"""Mistakes in labels and directives, which are the same on every architecture."""

import re

from harness.arch.hints import UNKNOWN_MNEMONIC, Explanation, RefusedLine, Rule, shapes, write
from harness.diagnostics import respelling
from harness.text import nearest

_DIRECTIVES = (
    ".ascii .asciz .balign .bss .byte .data .double .equ .float .global .hword .include .macro "
    ".endm .quad .section .skip .space .string .text .word"
).split()
_BORROWED = {".db": ".byte", ".dw": ".hword", ".dd": ".word", ".dq": ".quad", ".end_macro": ".endm"}
_PARTS = {"integers": r"\.(?:byte|hword|half|short|word|int|long|quad|dword)", "name": r"[a-z_]\w*"}


def _unknown_directive(line: RefusedLine) -> Explanation | None:
    if found := line.says(r"unknown pseudo-op: `(.*)'"):
        close = _BORROWED.get(found[1]) or nearest(found[1], _DIRECTIVES)
        tip = f"did you mean `{close}`?" if close else ""
        fix = respelling(found[1], close, _DIRECTIVES)
        return Explanation("unknown-directive", f"there is no directive `{found[1]}`", tip, fix)
    return None


def _punctuation(line: RefusedLine) -> Explanation | None:
    if found := re.fullmatch(r"\s*(\d+[A-Za-z_]\w*|\w+(?:[ -]\w+)+):.*", line.code):
        name = re.sub(r"^(?=\d)|[ -]", "_", found[1])
        if line.says(f"{UNKNOWN_MNEMONIC}|junk at end"):
            message = "a label is one word of letters, digits and _, and starts with no digit"
            return Explanation("bad-label", message, write(f"{name}:"))
    if not line.says(UNKNOWN_MNEMONIC):
        return None
    name, after = [*line.text.split(), "", ""][:2]
    if after in _DIRECTIVES and after != ".equ":
        fixed = line.text.replace(name, f"{name}:", 1)
        return Explanation("bad-label", f"the label `{name}` needs a colon", write(fixed))
    if f".{name}" in (*_DIRECTIVES, ".globl", ".align", ".extern"):
        return Explanation("bad-directive", "a directive starts with a dot", write(f".{line.text}"))
    if found := re.fullmatch(r"(?i)(\w+)\s+\.?equ\s+(.+)", line.text):
        fixed = f".equ {found[1]}, {found[2]}"
        return Explanation("bad-directive", "`.equ` comes before the name", write(fixed))
    return None


def _string(line: RefusedLine) -> Explanation | None:
    if found := re.fullmatch(r"""(\.asci[iz]+|\.string)\s+'?([A-Za-z][^"'/#]*)'?""", line.text):
        fixed = f'{found[1]} "{found[2]}"'
        return Explanation("bad-directive", "a string goes in double quotes", write(fixed))
    return None


_operands = shapes(
    "bad-directive",
    _PARTS,
    (
        r"\.(?:equ|eqv) <name>(?: ?= ?| )([^,=]+)",
        "`{op}` needs a comma between the name and its value",
        write("{op} {1}, {2}"),
    ),
    (
        r"<integers> -?\w+(?:,? -?\w+)*(?<!,) -?\d\w*(?:,? -?\w+)*",
        "the values of `{op}` need commas between them",
        "it is written as in `{op} 1, 2, 3`",
    ),
    (r"<integers> (-?\d+\.\d+)", "`{op}` holds only whole numbers", write(".double {2}")),
    (r"<integers> #(-?\w+)", "a value in a directive has no #", write("{op} {2}")),
    (r"\.globa?l", "`{op}` needs the name of a label", "it is written as in `{op} main`"),
    (
        r"\.balign (?:[35679]|1[0-5])",
        "`.balign` takes a power of two",
        "it is written as in `.balign 8`",
    ),
)

DIRECTIVE_RULES: tuple[Rule, ...] = (_unknown_directive, _punctuation, _string, _operands)
