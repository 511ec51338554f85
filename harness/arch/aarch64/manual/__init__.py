"""The manual of AArch64."""

from harness.arch._arm_common import sentences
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
        **sentences.DIRECTIVES,
    },
    read_operands=read_operands,
    system_calls=("svc",),
    number_loads=("mov",),
    calls=("bl", "blr"),
)
