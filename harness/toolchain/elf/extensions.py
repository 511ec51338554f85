"""Instructions that QEMU's model of the usual CPU would run, although the real one would not."""

import re

from harness.diagnostics import Diagnostic
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.executable import Executable


def note_extension(executable: Executable, inputs: Dependencies) -> Executable:
    """List such instructions, and warn of the first. Only a source that names one is searched."""
    target, extension = executable.target, executable.target.lacking
    texts = (inputs.text_if_readable(path) for path in executable.sources)
    if extension is None or not any(re.search(extension.mnemonics, it, re.I) for it in texts):
        return executable
    from harness.toolchain.elf.image import Image

    image = Image(executable)
    lacking = tuple(
        address
        for row in image.rows
        for address in range(row.start, row.end, image.target.instruction_alignment)
        if (word := image.number(address, len(extension.undefined)))
        and not image.is_data(address)
        and any(word & mask == bits for mask, bits in extension.encodings)
    )
    if not lacking:
        return executable
    warning = Diagnostic(
        "illegal-instruction",
        f"this instruction is in {extension.name}, which {target.cpu_title} lacks",
        image.place(lacking[0]),
        tip="to run it anyway, pass --cpu max",
        severity="warning",
    )
    return executable._replace(lacking=lacking, warnings=(*executable.warnings, warning))
