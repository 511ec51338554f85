"""The words of AArch64 that students mistake for one another."""

from harness.arch.mutations import MutationTable


def _conditions(pairs: str) -> str:
    """As an operand, and in both spellings of a branch."""
    return " ".join(
        prefix + pair.replace("/", f"/{prefix}")
        for pair in pairs.split()
        for prefix in ("", "b", "b.")
    )


MUTATIONS = MutationTable(
    boundaries=_conditions("lt/le gt/ge lo/ls hi/hs"),
    signs=_conditions("lt/lo le/ls gt/hi ge/hs")
    + " ldrb/ldrsb ldrh/ldrsh ldurb/ldursb sdiv/udiv asr/lsr sxtb/uxtb sxth/uxth sxtw/uxtw"
    + " smull/umull smulh/umulh sbfx/ubfx scvtf/ucvtf fcvtzs/fcvtzu",
    opposites=_conditions("eq/ne lt/ge gt/le lo/hs hi/ls mi/pl cc/cs vc/vs") + " cbz/cbnz tbz/tbnz",
    widths="ldr/ldrb str/strb ldrh/ldrb strh/strb",
    crash="udf #0",
)
