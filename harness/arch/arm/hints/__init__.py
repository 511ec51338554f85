"""The mistakes that beginners make in 32-bit ARM. The first rule that fits a line explains it."""

from functools import partial

from harness.arch._arm_common import hints as shared
from harness.arch.arm import ARM
from harness.arch.arm.hints import (
    addresses,
    constants,
    floats,
    lists,
    misleading,
    mnemonics,
    modes,
    operands,
)
from harness.arch.arm.hints.parts import ANY_REGISTER, INTEGER_REGISTER
from harness.arch.arm.mnemonics import CONDITION
from harness.arch.hints import Hints

HINTS = Hints(
    "32-bit ARM",
    rf"(?i:\b(?:{INTEGER_REGISTER})\b)",
    jump=rf"(?:b(?:lx?)?(?:{CONDITION})?|cbn?z) ",
    access=r"v?(?:ld|st)\w+ [^=]*$",
    spares=("r12", "r3", "r2", "r1"),
    other_names={name: spelling.register for name, spelling in ARM.spellings.items()},
    of_undefined=(operands.register_for_label,),
    of_names=(
        operands.hash_comment,
        constants.string,
    ),
    of_forms=(
        modes.directives,
        modes.unsupported,
        modes.thumb,
        mnemonics.suffix_order,
        mnemonics.borrowed,
        mnemonics.conditions,
        mnemonics.unknown,
        lists.shape,
        lists.other_kind,
        addresses.shape,
        addresses.label,
        addresses.reach,
        addresses.pair,
        partial(shared.punctuation, ANY_REGISTER, operands.count),
        operands.no_such_register,
        floats.mixed,
        floats.types,
        operands.order,
        constants.spelling,
        constants.only_registers,
        constants.label,
        constants.missing_hash,
        constants.shift,
        constants.size,
        operands.count,
        operands.restricted,
    ),
    of_warnings=(lists.warning, operands.restricted, modes.thumb),
    warnings=misleading.warnings,
)
