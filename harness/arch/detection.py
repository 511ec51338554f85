"""Detection of the machine that a source is written for, from its text alone."""

import functools
import re

from harness.arch import DEFAULT_TARGET, FAMILIES
from harness.arch.syntax import DATA_DIRECTIVE, LABELS, code_only, statement
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Place

_SAMPLE = 200_000  # characters; the start of the code says enough
_FLAGS = re.MULTILINE | re.IGNORECASE

# Each matches the lines that could only be written for one machine.
_MACHINES = {
    **{family: targets[0].detection.lines for family, targets in FAMILIES.items()},
    "x86": statement(r"int[ \t]+\$?(?:0x80|80h|21h)|section[ \t]+\.\w+")
    + r"|^[^\n#;]*\b[re](?:[a-d]x|[sd]i|[sb]p)\b",
    "RISC-V": statement(r"ecall|auipc|li[ \t]+a7"),
}
_ONLY_DATA = re.compile(rf"{LABELS}(?:{DATA_DIRECTIVE}.*|[-\d][-\da-fx., \t]*)?$", _FLAGS)
_APPLE_SYNTAX = r"@(?:GOT)?PAGE|\.section[ \t]+__(?:TEXT|DATA)\b"
_APPLE_HABITS = r"\.globa?l[ \t]+_main\b|\bmov[ \t]+[xw]16[ \t]*,(?:.*\n){1,4}.*\bsvc\b"
_LINUX_HABITS = r"\b(?:movz?|ldr)[ \t]+[xw]8[ \t]*,(?:.*\n){1,8}.*\bsvc\b|:lo12:|^[ \t]*main:"
_PORTABLE = r"^[ \t]*[#.][ \t]*(?:el)?if.*(?:apple|mach|darwin|mac_?os|osx|linux|elf)"
APPLE_TIP = (
    "on Linux drop the _ from `_main`, write `name` for `name@PAGE` and `:lo12:name` for "
    "`name@PAGEOFF`, and make system calls with x8 and `svc #0`"
)
_FOREIGN_TIPS = {
    "x86": "asmlab runs AArch64 and MIPS only",
    "RISC-V": "asmlab runs AArch64 and MIPS only",
    "Apple's macOS": APPLE_TIP,
}


@functools.lru_cache(maxsize=64)
def _evidence(text: str) -> tuple[str, dict[str, list[int]]]:
    code = _ONLY_DATA.sub("", re.sub(r"(?m)\#[ \t].*", "", code_only(text)))
    code = code[: _SAMPLE + code.count("\n")]  # emptied lines keep their numbers, at no cost
    return code, {
        machine: [found.start() for found in re.finditer(pattern, code, _FLAGS)]
        for machine, pattern in _MACHINES.items()
    }


def family(text: str) -> str | None:
    """The architecture that the text is most like; None if it is like none of ours."""
    evidence = _evidence(text)[1]
    best = max(FAMILIES, key=lambda machine: len(evidence[machine]))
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
    if machine == "aarch64" and (apple := _apple_sign(text, code)):
        machine, offsets = "Apple's macOS", [apple.start()]
    if machine not in _FOREIGN_TIPS:
        return None
    place = Place(path, code.count("\n", 0, offsets[0]) + 1)
    message = f"this is assembly for {machine}, not for AArch64 or MIPS on Linux"
    return Diagnostic("foreign-source", message, place, tip=_FOREIGN_TIPS[machine])


def _apple_sign(text: str, code: str) -> re.Match[str] | None:
    if re.search(_PORTABLE, text, _FLAGS):
        return None  # the lines for macOS may never reach the assembler
    if syntax := re.search(_APPLE_SYNTAX, code, _FLAGS):
        return syntax
    if re.search(_LINUX_HABITS, code, _FLAGS):
        return None
    return re.search(_APPLE_HABITS, code, _FLAGS)


def guess_target(path: str, text: str) -> Target:
    """The likeliest target for a source in which no line is specific to one."""
    usual = [targets[0] for targets in FAMILIES.values()]
    traced = (it for it in usual if it.detection.traces and re.search(it.detection.traces, text))
    by_suffix = (it for it in usual if path.lower().endswith(it.detection.suffixes))
    return next(traced, None) or next(by_suffix, DEFAULT_TARGET)
