"""Instructions that a run treats specially: those that the CPU lacks, and reads of its counter."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.diagnostics import Diagnostic
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.executable import CounterRead, Executable

if TYPE_CHECKING:
    from harness.toolchain.elf.image import Image


def note_special_instructions(executable: Executable, inputs: Dependencies) -> Executable:
    return _note_counter(_note_extension(executable, inputs), inputs)


def _image(executable: Executable) -> "Image":
    from harness.toolchain.elf.image import Image  # slow to import, and few builds need it

    return Image(executable)


def _instructions(
    executable: Executable, inputs: Dependencies, mnemonics: str
) -> Iterator[tuple[int, int]]:
    """Each address and word of the user's code, but only if a source has one of the mnemonics."""
    texts = (inputs.text_if_readable(path) for path in executable.sources)
    if not any(re.search(mnemonics, it, re.I) for it in texts):
        return
    image, target = _image(executable), executable.target
    for row in image.rows:
        instruction_set = image.instruction_set_at(row.start)
        stride = instruction_set.alignment if instruction_set else target.instruction_alignment
        for address in range(row.start, row.end, stride):
            if (word := image.number(address, target.longest_instruction)) and not image.is_data(
                address
            ):
                yield address, word


def _note_counter(executable: Executable, inputs: Dependencies) -> Executable:
    if (form := executable.target.counter) is None:
        return executable
    convention = executable.target.convention
    named = dict(enumerate(it for it in convention.registers if it != convention.stack_pointer))
    reads = tuple(
        CounterRead(address, named.get(word & ~form.mask), word & form.mask == form.rate)
        for address, word in _instructions(executable, inputs, form.mnemonics)
        if word & form.mask in (form.value, form.rate)
    )
    return executable._replace(counter_reads=reads)


def _note_extension(executable: Executable, inputs: Dependencies) -> Executable:
    """QEMU's model would run them, although the real CPU would not. The first gets a warning."""
    target, extension = executable.target, executable.target.lacking
    if extension is None:
        return executable
    lacking = tuple(
        address
        for address, word in _instructions(executable, inputs, extension.mnemonics)
        if any(word & mask == bits for mask, bits in extension.encodings)
    )
    if not lacking:
        return executable
    warning = Diagnostic(
        "illegal-instruction",
        f"this instruction is in {extension.name}, which {target.cpu_title} lacks",
        _image(executable).place(lacking[0]),
        tip="to run it anyway, pass --cpu max",
        severity="warning",
    )
    return executable._replace(lacking=lacking, warnings=(*executable.warnings, warning))
