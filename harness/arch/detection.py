"""Detection of the machine that a source is written for, from its text alone."""

import functools
import re
from collections.abc import Sequence

from harness.arch import DEFAULT_TARGET, FAMILIES
from harness.arch.syntax import DATA_DIRECTIVE, LABELS, code_only, statement
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Place
from harness.text import listing

_SAMPLE = 200_000  # characters; the start of the code says enough
_FLAGS = re.MULTILINE | re.IGNORECASE

_USUAL = {family: targets[0] for family, targets in FAMILIES.items()}
# Each matches the lines that could only be written for a machine that we do not run.
_OTHER_MACHINES = {
    "x86": statement(r"int[ \t]+\$?(?:0x80|80h|21h)|section[ \t]+\.\w+")
    + r"|^[^\n#;]*\b[re](?:[a-d]x|[sd]i|[sb]p)\b",
    "RISC-V": statement(r"ecall|auipc|li[ \t]+a7"),
}
_MACHINES = {family: target.detection.lines for family, target in _USUAL.items()} | _OTHER_MACHINES
_ONLY_DATA = re.compile(rf"{LABELS}(?:{DATA_DIRECTIVE}.*|[-\d][-\da-fx., \t]*)?$", _FLAGS)


@functools.lru_cache(maxsize=64)
def _evidence(text: str) -> tuple[str, dict[str, list[int]]]:
    code = _ONLY_DATA.sub("", re.sub(r"(?m)\#[ \t].*", "", code_only(text)))
    code = code[: _SAMPLE + code.count("\n")]  # emptied lines keep their numbers, at no cost
    return code, {
        machine: [found.start() for found in re.finditer(pattern, code, _FLAGS)]
        for machine, pattern in _MACHINES.items()
    }


def family(text: str, headers: Sequence[str] = ()) -> str | None:
    """The architecture that the text is most like; None if it is like none of ours."""
    evidence = _evidence(text)[1]
    ranked = sorted(filter(evidence.get, FAMILIES), key=lambda each: -len(evidence[each]))
    return next((each for each in ranked if not _is_ruled_out(each, [text, *headers])), None)


def _is_ruled_out(family: str, texts: Sequence[str]) -> bool:
    denial = _USUAL[family].detection.denial
    return bool(denial) and any(re.search(denial, text, _FLAGS) for text in texts)


def foreign(path: str, text: str, headers: Sequence[str] = ()) -> Diagnostic | None:
    """Say so if the text was written for a machine, system or assembler that we do not have."""
    code, found = _evidence(text)
    evidence = dict(found)
    if evidence["RISC-V"] and not re.search(r"\$\w|\bsyscall\b", code):
        evidence |= {each: [] for each in FAMILIES}  # it shares their register names
    if evidence["x86"] and not re.search(r"\$[vat]\d", code):
        evidence["mips"] = []  # it has `syscall` too
    machine = max(evidence, key=lambda each: len(evidence[each]))
    if machine in _OTHER_MACHINES:
        place = Place(path, code.count("\n", 0, evidence[machine][0]) + 1)
        tip = f"asmlab runs only {listing(target.title for target in _USUAL.values())}"
        return Diagnostic("foreign-source", f"this is assembly for {machine}", place, tip=tip)
    ours = family(text, headers)
    return _foreign_system(_USUAL[ours] if ours else guess_target(path, text), path, text, headers)


def _foreign_system(
    target: Target, path: str, text: str, headers: Sequence[str]
) -> Diagnostic | None:
    for system in target.foreign_systems:
        if line := system.first_sign(text, headers):
            message = f"this is assembly for {system.name}, not for Linux and its assembler"
            return Diagnostic("foreign-source", message, Place(path, line), tip=system.tip)
    return None


def guess_target(path: str, text: str) -> Target:
    """The likeliest target for a source in which no line is specific to one."""

    def traces(target: Target) -> int:
        pattern = target.detection.traces
        return len(re.findall(pattern, text)) if pattern else 0

    if traces(likeliest := max(_USUAL.values(), key=traces)):
        return likeliest
    by_suffix = (it for it in _USUAL.values() if path.lower().endswith(it.detection.suffixes))
    return next(by_suffix, DEFAULT_TARGET)
