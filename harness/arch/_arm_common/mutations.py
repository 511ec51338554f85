"""The conditions and operations that students mistake for one another on both."""

BOUNDARIES = "lt/le gt/ge lo/ls hi/hs"
SIGNS = "lt/lo le/ls gt/hi ge/hs"
OPPOSITES = "eq/ne lt/ge gt/le lo/hs hi/ls mi/pl cc/cs vc/vs"
SIGNED_OPERATIONS = (
    "ldrb/ldrsb ldrh/ldrsh sdiv/udiv asr/lsr sxtb/uxtb sxth/uxth smull/umull sbfx/ubfx"
)
WIDTHS = "ldr/ldrb str/strb ldrh/ldrb strh/strb"
