"""MIPS on Unicorn.

A memory hook on an access in a delay slot raises a false exception (unicorn-engine/unicorn 2272),
so accesses are worked out from the instructions instead.
"""

import unicorn
from unicorn import mips_const

from harness.arch.emulation import Abi, Addressing, Emulation, OpenFlags, TerminalAbi
from harness.arch.errors import Errno
from harness.arch.instruction import FLAGS, PRODUCT
from harness.arch.mips import MIPS_REGISTERS
from harness.arch.mips.call_names import NAMES
from harness.arch.signals import Signal

# Sizes by opcode. Of lwl, lwr, swl and swr, which touch part of a word, we count one byte.
_LOADS = {0x20: 1, 0x21: 2, 0x22: 1, 0x23: 4, 0x24: 1, 0x25: 2, 0x26: 1, 0x30: 4, 0x31: 4, 0x35: 8}
_STORES = {0x28: 1, 0x29: 2, 0x2A: 1, 0x2B: 4, 0x2E: 1, 0x38: 4, 0x39: 4, 0x3D: 8}


def _addressing(word: int) -> Addressing | None:
    opcode, base, offset = word >> 26, word >> 21 & 31, (word & 0x7FFF) - (word & 0x8000)
    size = _LOADS.get(opcode) or _STORES.get(opcode)
    return Addressing(MIPS_REGISTERS[base], offset, size, opcode in _STORES) if size else None


EMULATION = Emulation(
    architecture=unicorn.UC_ARCH_MIPS,
    modes={
        "little": unicorn.UC_MODE_MIPS32,
        "big": unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_BIG_ENDIAN,
    },
    cpus={},
    registers={
        "pc": mips_const.UC_MIPS_REG_PC,
        **{name: mips_const.UC_MIPS_REG_0 + n for n, name in enumerate(MIPS_REGISTERS)},
        **{f"$f{n}": mips_const.UC_MIPS_REG_F0 + n for n in range(32)},
        "hi": mips_const.UC_MIPS_REG_HI,
        "lo": mips_const.UC_MIPS_REG_LO,
        "fcsr": mips_const.UC_MIPS_REG_FCSR,
    },
    vector_registers={},
    flags={"cc0": ("fcsr", 23)},
    analysed_as={"hi": PRODUCT, "lo": PRODUCT, "fcsr": FLAGS},
    system_call=17,
    signals={
        **dict.fromkeys((12, 13), Signal.SIGBUS),
        **dict.fromkeys((18, 22), Signal.SIGTRAP),
        **dict.fromkeys((19, 20), Signal.SIGILL),
        **dict.fromkeys((21, 23), Signal.SIGFPE),
    },
    prepare=lambda _: None,
    abi=Abi(
        names=NAMES,
        open=OpenFlags(
            create=0x100,
            exclusive=0x400,
            truncate=0x200,
            append=0x8,
            non_blocking=0x80,
            synchronous=0x4010,
            directory=0x1_0000,
            no_follow=0x2_0000,
            implied=0,
            unsupported=0x24_9000,
        ),
        terminal=TerminalAbi(
            get_modes=0x540D,
            other_requests=(0x540E, 0x540F, 0x5410, 0x4008_7468),
            modes=(0x500, 0x5, 0xBF, 0xB3B),
            characters=bytes.fromhex("031c7f15 01000000 11131a00 120f1716 04"),
        ),
        anonymous=0x800,
        user_space=0x7FFF_8000,
        errors={Errno.ENAMETOOLONG: 78, Errno.ENOSYS: 89, Errno.ELOOP: 90, Errno.ENOTEMPTY: 93},
        has_usual_stat=False,
    ),
    stack_top=0x4080_1000,
    capabilities=0,
    addressing=_addressing,
)
