"""The symbols of an object file, and the code that they show to be misaligned."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

from harness.arch.syntax import code_only
from harness.arch.target import Target
from harness.diagnostics import Place, Refusal, refuse, shorten
from harness.toolchain import tools
from harness.toolchain.assemble import assembler_errors
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.project import sniff

GLOBAL, WEAK, UNIQUE, LOCAL, NEEDED = "GLOBAL", "WEAK", "UNIQUE", "LOCAL", "NEEDED"
_SPECIAL_ROLES = {(GLOBAL, "UND"): NEEDED, (GLOBAL, "COM"): WEAK, (WEAK, "UND"): ""}
_ROW = re.compile(r"(?m): (\w+) +\w+ (NOTYPE|OBJECT|FUNC|TLS) +(\w+) .* (\w+) (\S+)$")
_RODATA = re.compile(r"(?m) SECTION .* (\d+) \.rodata$")
_LABELS_CHECKED, _LINES_AFTER_LABEL = 20, 9


class ObjectSymbols(NamedTuple):
    roles: dict[str, str]
    values: dict[str, int]
    misaligned: list[str]  # global labels where no instruction may be, although data may
    runs_into_misaligned: bool  # some code is misaligned, and has no label to be entered by
    has_code_in_rodata: bool


def read_symbols(path: Path, source: str, target: Target, inputs: Dependencies) -> ObjectSymbols:
    """We ask readelf, since nm takes longer to load its plugins than the assembler takes in all."""
    arguments: list[str | Path] = ["--file-header", "--symbols", "--wide", path.name]
    done = tools.run(tools.binutil(target, "readelf"), arguments, inputs, path.parent)
    if not re.search(rf"Machine: +{target.elf_machine}", done.output):
        raise refuse("bad-file", f"{shorten(source)} is not an object file for {target.name}")
    alignments = {each.mark: each.alignment for each in target.instruction_sets}
    roles, values, places, odd_starts, with_code = {}, {}, {}, set(), set()
    for digits, kind, binding, section, name in _ROW.findall(done.output):
        value = target.code_address(int(digits, 16)) if kind == "FUNC" else int(digits, 16)
        if name.startswith("$"):  # a mapping symbol, which opens a run of code or of data
            if name != "$d":
                with_code.add(section)
            if value % alignments.get(name, 1):
                odd_starts.add((section, value))
            continue
        roles[name] = _SPECIAL_ROLES.get((binding, section), binding)
        if section != "UND":
            values[name] = target.signed(value)
        if section.isdecimal():
            places[name] = (section, value)
    misaligned = [
        name
        for name, (section, value) in places.items()
        if roles[name] == GLOBAL
        and (value % target.instruction_alignment or (section, value) in odd_starts)
    ]
    in_rodata = not with_code.isdisjoint(_RODATA.findall(done.output))
    return ObjectSymbols(
        roles, values, misaligned, bool(odd_starts - {*places.values()}), in_rodata
    )


def require_aligned(labels: list[str], sources: list[str], inputs: Dependencies) -> None:
    """The assembler and the linker both let a misaligned `main` through."""
    for label, path in itertools.product(labels[:_LABELS_CHECKED], sources):
        text = inputs.text_if_readable(path)
        if line := sniff.defines(path, text, label):
            lines = code_only(text).split("\n")
            is_code = re.match(
                r"[^:]*:\s*[A-Za-z]\w*[\s.]", "\n".join(lines[line - 1 : line + _LINES_AFTER_LABEL])
            )
            if is_code and (
                error := assembler_errors.misaligned_code(Place(path, line), lines, line)
            ):
                raise Refusal(error)
