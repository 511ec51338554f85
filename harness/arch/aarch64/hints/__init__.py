"""The mistakes that beginners make in AArch64. The first rule that fits a line explains it."""

from functools import partial

from harness.arch._arm_common import hints as shared
from harness.arch.aarch64.hints import addresses, constants, floats, mnemonics, operands, registers
from harness.arch.aarch64.hints.parts import ANY_INTEGER_REGISTER, ANY_REGISTER, REGISTER
from harness.arch.hints import Hints

HINTS = Hints(
    "AArch64",
    REGISTER,
    jump=r"(?:bl?|b\.?\w\w|[ct]bn?z) ",
    access=r"(?:ld|st)\w+ [^=]*$",
    spares=("x9", "x10", "x11", "x12"),
    of_undefined=(operands.register_for_label,),
    of_names=(mnemonics.apple, addresses.shape, registers.names),
    of_forms=(
        mnemonics.borrowed,
        mnemonics.conditions,
        mnemonics.unknown,
        partial(shared.punctuation, ANY_REGISTER, operands.count),
        addresses.index_shift,
        addresses.offset,
        floats.mixed,
        operands.order,
        registers.special,
        constants.spelling,
        constants.shift,
        operands.count,
        constants.size,
        registers.width,
    ),
    warnings=partial(shared.labels_as_constants, ANY_INTEGER_REGISTER),
)
