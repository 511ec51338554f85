"""A program's instructions as the user wrote them."""

import itertools
from typing import NamedTuple

from harness.analysis.program import analyse
from harness.present.declarations import declarations_of
from harness.replay.history.steps import step_spans
from harness.toolchain.elf.image import Image


class WrittenInstruction(NamedTuple):
    """In a macro, `file` and `line` are where that is used."""

    mnemonic: str
    function: str
    file: str
    line: int


def written_instructions(image: Image) -> list[WrittenInstruction]:
    """Where the text does not tell the mnemonic, as in a GNU macro, the machine code does."""
    analysis, declared, found = analyse(image), declarations_of(image), []
    steps = (at for at in sorted(step_spans(analysis.code)) if not analysis.code.is_compiled(at))
    for origin, group in itertools.groupby(steps, image.origin):
        addresses, mnemonics = list(group), declared.mnemonics(origin[-1])
        if mnemonics is None or len(mnemonics) != len(addresses):
            mnemonics = [analysis.code.instructions[at].mnemonic for at in addresses]
        for address, mnemonic in zip(addresses, mnemonics, strict=True):
            functions, label = analysis.functions_at(address), image.label_at(address)
            entry = functions[0].entry if functions else label.address if label else address
            found.append(WrittenInstruction(mnemonic, image.name(entry), *origin[0]))
    return found
