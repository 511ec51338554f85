"""The words of AArch64 that students mistake for one another."""

from harness.arch._arm_common import mutations as shared
from harness.arch.mutations import MutationTable


def _conditions(pairs: str) -> str:
    """As an operand, and in both spellings of a branch."""
    return " ".join(
        prefix + pair.replace("/", f"/{prefix}")
        for pair in pairs.split()
        for prefix in ("", "b", "b.")
    )


MUTATIONS = MutationTable(
    boundaries=_conditions(shared.BOUNDARIES),
    signs=f"{_conditions(shared.SIGNS)} {shared.SIGNED_OPERATIONS} ldurb/ldursb sxtw/uxtw "
    "smulh/umulh scvtf/ucvtf fcvtzs/fcvtzu",
    opposites=f"{_conditions(shared.OPPOSITES)} cbz/cbnz tbz/tbnz",
    widths=shared.WIDTHS,
    crash="udf #0",
)
