"""AArch64 on Unicorn."""

import unicorn
from unicorn import arm64_const
from unicorn.unicorn_py3.arch.arm64 import UcAArch64

from harness.arch.aarch64.call_names import NAMES
from harness.arch.emulation import Abi, Emulation, OpenFlags, TerminalAbi
from harness.arch.instruction import FLAGS
from harness.arch.signals import Signal

_FLOATING_POINT_ON = 3 << 20  # in CPACR_EL1
_SYSTEM_CONTROL = (3, 0, 1, 0, 0)  # SCTLR_EL1
_USER_CACHE_ACCESS = 1 << 15 | 1 << 26  # as Linux grants. `dc zva` stays off: no hook sees it
# Unicorn has no model of these, and only its fullest has what they add to ARMv8.0, such as atomics.
_AFTER_FIRST_VERSION = (
    "max cortex-a55 cortex-a76 cortex-a710 neoverse-n1 neoverse-n2 neoverse-v1 a64fx".split()
)


def _constants(*names: str) -> dict[str, int]:
    return {name: getattr(arm64_const, f"UC_ARM64_REG_{name.upper()}") for name in names}


def _enter_user_mode(cpu: UcAArch64) -> None:
    cpu.reg_write(arm64_const.UC_ARM64_REG_CPACR_EL1, _FLOATING_POINT_ON)
    cpu.reg_write(arm64_const.UC_ARM64_REG_PSTATE, 0)
    # Unicorn takes note of the new mode only when a system register is written.
    cpu.cpr_write(*_SYSTEM_CONTROL, cpu.cpr_read(*_SYSTEM_CONTROL) | _USER_CACHE_ACCESS)


EMULATION = Emulation(
    architecture=unicorn.UC_ARCH_ARM64,
    modes={"little": unicorn.UC_MODE_ARM},
    cpus=dict.fromkeys(_AFTER_FIRST_VERSION, arm64_const.UC_CPU_ARM64_MAX),
    registers=_constants(
        "pc",
        *(f"x{number}" for number in range(31)),
        "sp",
        *(f"d{number}" for number in range(32)),
        "nzcv",
    ),
    vector_registers=_constants(*(f"q{number}" for number in range(32))),
    flags={"N": ("nzcv", 31), "Z": ("nzcv", 30), "C": ("nzcv", 29), "V": ("nzcv", 28)},
    analysed_as={"nzcv": FLAGS},
    system_call=2,
    signals={1: Signal.SIGILL, 4: Signal.SIGBUS, 7: Signal.SIGTRAP},
    prepare=_enter_user_mode,
    abi=Abi(
        names=NAMES,
        open=OpenFlags(
            create=0x40,
            exclusive=0x80,
            truncate=0x200,
            append=0x400,
            non_blocking=0x800,
            synchronous=0x10_1000,
            directory=0x4000,
            no_follow=0x8000,
            implied=0x2_0000,
            unsupported=0x25_2000,
        ),
        terminal=TerminalAbi(
            get_modes=0x5401,
            other_requests=(0x5402, 0x5403, 0x5404, 0x5413),
            modes=(0x500, 0x5, 0xBF, 0x8A3B),
            characters=bytes.fromhex("031c7f15 04000100 11131a00 120f1716"),
        ),
        anonymous=0x20,
        user_space=1 << 47,
        errors={},
    ),
    stack_top=0x55_0080_1000,
    capabilities=0xFB,
    refused=(
        (0xFFFF_FF00, 0xD53B_E000),  # reading a counter, unless the source names it
        (0xFFFF_F000, 0xD538_0000),  # reading the CPU's identity
        (0xFFFF_FFE0, 0xD50B_7420),  # dc zva
    ),
)
