"""The words of 32-bit ARM that students mistake for one another."""

import re
from collections.abc import Iterator

from harness.arch._arm_common import mutations as shared
from harness.arch.arm.manual import OPERATIONS
from harness.arch.arm.mnemonics import parse
from harness.arch.mutations import MutationTable, swaps


def _variants(pairs: str, word: str) -> Iterator[str]:
    """Any mnemonic may have a condition, and either that or its operation may be the wrong one."""
    parts = parse(word, OPERATIONS)
    if parts is None or not parts.condition:
        yield from swaps(pairs, word)
        return
    for condition in swaps(pairs, parts.condition):
        yield parts.head + condition + parts.tail + parts.types
    is_unified = parts.head != _head(parts.operation)
    for other in swaps(pairs, parts.operation + parts.types):
        operation, dot, types = other.partition(".")
        at = len(operation if is_unified else _head(operation))
        yield operation[:at] + parts.condition + operation[at:] + dot + types


def _head(operation: str) -> str:
    """What stands before the condition in the older syntax, which unified syntax accepts too."""
    return re.sub(r"^(ldr|str|[al]sr|[su]mull|[su]mlal).+", r"\1", operation)


MUTATIONS = MutationTable(
    boundaries=shared.BOUNDARIES,
    signs=f"{shared.SIGNS} {shared.SIGNED_OPERATIONS} asrs/lsrs smlal/umlal "
    + " ".join(f"vcvt.f{bits}.s32/vcvt.f{bits}.u32" for bits in (32, 64)),
    opposites=f"{shared.OPPOSITES} cbz/cbnz",
    widths=shared.WIDTHS,
    crash="udf #0",
    variants=_variants,
)
