"""The manual of AArch64."""

from harness.arch.aarch64.manual.instructions import rows
from harness.arch.aarch64.manual.operands import read_operands
from harness.arch.aarch64.manual.registers import REGISTERS
from harness.arch.directives import DIRECTIVES
from harness.arch.manual import Manual, usages

MANUAL = Manual(
    instructions=usages(rows()),
    registers=REGISTERS,
    directives={
        **DIRECTIVES,
        ".xword": DIRECTIVES[".quad"],
        ".req": "`name .req register` gives a register another name.",
        ".unreq": "Takes away a name that `.req` gave.",
        ".ltorg": "Stores here the values of the `ldr register, =value` lines above.",
        ".end": "Ends the source: the assembler ignores all that follows. It does not exit.",
    },
    read_operands=read_operands,
    system_call="svc",
    load_number="mov",
    calls=("bl", "blr"),
)
