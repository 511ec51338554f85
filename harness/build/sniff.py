"""What a source file is written for, and what it defines, judged by its text alone."""

import functools
import re
from collections.abc import Iterator

from harness.build.inputs import COMPILED_SUFFIXES
from harness.diagnostics import Diagnostic, Place

_STRING_OR_COMMENT = re.compile(
    r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^\\\n])'|/\*.*?(?:\*/|\Z)|//[^\n]*|^[ \t]*\#[^\n]*""",
    re.DOTALL | re.MULTILINE,
)
_LABELS = r"^[ \t]*(?:[\w.$]+[ \t]*:[ \t]*){0,4}"
_SAMPLE = 200_000  # characters; the start of a file says enough


def _statement(pattern: str) -> str:
    return rf"{_LABELS}(?:{pattern})(?![\w.:])"


# Each counts the lines that could only be written for one machine.
_MACHINES = {
    "aarch64": _statement(r"[a-z][\w.]*[ \t]+[xw]\d\d?|stp|ldp|adrp|cbn?z|b\.\w\w")
    + r"|^[^\n#]*(?:\.req[ \t]+[xw]\d|define\([^,\n]*,[ \t]*[xw]\d)",
    "mips": _statement(r"[a-z][\w.]*[ \t,]+\$[a-z0-9]{1,4}|[a-z][\w.]*[ \t,]+[vat]\d(?=[ \t]*,)")
    + "|"
    + _statement(r"syscall|jal|jr|\.asciiz|\.eqv|\.end_macro"),
    "32-bit ARM": _statement(r"[a-z]+[ \t]+\{?[ \t]*r(?:[0-7]|1[0-2](?=[ \t]*,[ \t]*[#=]))|swi|bx"),
    "x86": _statement(r"int[ \t]+\$?(?:0x80|80h|21h)|section[ \t]+\.\w+")
    + r"|^[^\n#;]*\b[re](?:[a-d]x|[sd]i|[sb]p)\b",
    "RISC-V": _statement(r"ecall|auipc|li[ \t]+a7"),
}
_APPLE = (
    r"@(?:GOT)?PAGE|\.section[ \t]+__|\.globa?l[ \t]+_main\b"
    r"|\bx16,(?:.*\n){1,4}.*\bsvc[ \t]+#?0x80\b"
)
_FOREIGN_TIPS = {
    "32-bit ARM": "AArch64 has x0-x30 for r0-r15, stp and ldp for push and pop, "
    "and the system call's number in x8",
    "x86": "asmlab runs AArch64 and MIPS only",
    "RISC-V": "asmlab runs AArch64 and MIPS only",
    "Apple's macOS": "on Linux drop the _ from `_main`, write `:lo12:name` for `name@PAGEOFF`, "
    "and make system calls with x8 and `svc #0`",
}
_FLAGS = re.MULTILINE | re.IGNORECASE


@functools.lru_cache(maxsize=64)
def code_only(text: str) -> str:
    """The text with strings and comments blanked. Lines and columns stay where they were."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


@functools.lru_cache(maxsize=64)
def _evidence(text: str) -> tuple[str, dict[str, list[int]]]:
    code = re.sub(r"(?m)\#[ \t].*", "", code_only(text[:_SAMPLE]))
    return code, {
        machine: [found.start() for found in re.finditer(pattern, code, _FLAGS)]
        for machine, pattern in _MACHINES.items()
    }


def family(text: str) -> str | None:
    """ "aarch64" or "mips", whichever the text is more like; None if it is like neither."""
    evidence = _evidence(text)[1]
    best = max(("aarch64", "mips"), key=lambda machine: len(evidence[machine]))
    return best if evidence[best] else None


def foreign(path: str, text: str) -> Diagnostic | None:
    """Say so if the text was written for a machine or system that we do not run."""
    code, found = _evidence(text)
    evidence = dict(found)
    if evidence["RISC-V"] and not re.search(r"\$\w|\bsyscall\b", code):
        evidence["mips"] = evidence["aarch64"] = []  # it shares their register names
    if evidence["x86"] and not re.search(r"\$[vat]\d", code):
        evidence["mips"] = []  # it has `syscall` too
    machine = max(evidence, key=lambda each: len(evidence[each]))
    offsets = evidence[machine]
    if machine == "aarch64" and (apple := re.search(_APPLE, code, _FLAGS)):
        machine, offsets = "Apple's macOS", [apple.start()]
    if machine not in _FOREIGN_TIPS:
        return None
    place = Place(path, code.count("\n", 0, offsets[0]) + 1)
    message = f"this is assembly for {machine}, not for AArch64 or MIPS on Linux"
    return Diagnostic("foreign-source", message, place, tip=_FOREIGN_TIPS[machine])


def is_gnu_mips(text: str) -> bool:
    """Whether MIPS source uses Linux's system calls or GNU's operators, which MARS lacks."""
    code = re.sub(r"\#.*", "", code_only(text))
    if re.search(r"\.(?:asciiz|eqv|end_macro)\b", code, _FLAGS):
        return False
    linux_call = r"\$(?:v0|2)[ \t]*,[ \t]*4[0-4]\d\d\b(?:(?!\$v0)[\s\S]){0,300}?\bsyscall"
    return bool(re.search(rf"{linux_call}|%(?:hi|lo)\(|^[ \t]*\.(?:equ|endm)\b", code, _FLAGS))


def is_compiler_output(text: str) -> bool:
    return re.search(r'^[ \t]*\.ident[ \t]+"[^"\n]*(?:GCC|clang)', text, re.MULTILINE) is not None


def defines(path: str, text: str, name: str) -> int | None:
    """The line that seems to define a label or a C function."""
    word = re.escape(name)
    if path.endswith(COMPILED_SUFFIXES):
        patterns = [rf"^[\w \t*]*\b{word}\s*\([^;{{)]*\)\s*\{{"]
    else:
        patterns = [rf"{_LABELS}{word}[ \t]*:", rf"^[ \t]*(?:func\w*|entry|proc)[ \t(]+{word}\b"]
    code = code_only(text) if name in text else ""
    found = next(filter(None, (re.search(each, code, re.MULTILINE) for each in patterns)), None)
    return code.count("\n", 0, found.end() - 1) + 1 if found else None


def mentions(text: str, name: str) -> Iterator[int]:
    """The lines that use a name, outside strings and comments."""
    if name in text:
        pattern = re.compile(rf"(?<![\w.$]){re.escape(name)}(?![\w.$])")
        for number, line in enumerate(code_only(text).split("\n"), 1):
            if pattern.search(line):
                yield number
