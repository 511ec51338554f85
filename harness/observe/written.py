"""A program's instructions as the user wrote them."""

import itertools
from typing import NamedTuple

from harness.analysis.program import analyse
from harness.diagnostics import Place
from harness.replay.history.steps import step_spans
from harness.source_map import SourceMap
from harness.toolchain.elf.image import Image


class WrittenInstruction(NamedTuple):
    """In a macro, `file` and `line` are where that is used."""

    mnemonic: str
    function: str
    file: str
    line: int


def written_instructions(image: Image) -> list[WrittenInstruction]:
    """Where the text does not tell the mnemonic, as in a GNU macro, the machine code does."""
    analysis, found = analyse(image), []
    steps = (at for at in sorted(step_spans(analysis.code)) if not analysis.code.is_compiled(at))
    for origin, group in itertools.groupby(steps, image.origin):
        addresses, mnemonics = list(group), _mnemonics(image.source_map, origin[-1])
        if mnemonics is None or len(mnemonics) != len(addresses):
            mnemonics = [analysis.code.instructions[at].mnemonic for at in addresses]
        for address, mnemonic in zip(addresses, mnemonics, strict=True):
            functions, label = analysis.functions_at(address), image.label_at(address)
            entry = functions[0].entry if functions else label.address if label else address
            found.append(WrittenInstruction(mnemonic, image.name(entry), *origin[0]))
    return found


def _mnemonics(source_map: SourceMap, place: Place) -> list[str] | None:
    """Those of the instructions on a line; None if a macro or an alias hides one."""
    written = (each.mnemonic for each in source_map.statements.get(place, ()))
    mnemonics = [each for each in written if not each.startswith(".")]
    if any(not each[0].isalpha() or source_map.alias(each, place) for each in mnemonics):
        return None
    return [each.lower() for each in mnemonics]
