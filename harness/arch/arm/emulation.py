"""32-bit ARM on Unicorn.

Unicorn has three faults in Thumb's IT blocks, of which the C library is full. It cannot stop in
one, so the engine takes the user's blocks apart (`Guard`). A memory hook in one leaves the block's
state behind (`StatusRegister.stale`). And see `_keep_stoppable`.
"""

from typing import Any

import unicorn
from unicorn import arm_const

from harness.arch.aarch64.emulation import EMULATION as AARCH64
from harness.arch.arm import A32, ARM, THUMB, encodings
from harness.arch.arm.call_names import NAMES
from harness.arch.emulation import Emulation, StatusRegister
from harness.arch.instruction import FLAGS
from harness.arch.signals import Signal
from harness.arch.target import numbered

_FLOATING_POINT_ON, _COPROCESSORS_ON = 1 << 30, 0xF << 20  # in FPEXC, and in CPACR
_USER_MODE = 0x10
_IT_STATE = 0x0600_FC00
_SCRATCH, _SCRATCH_SIZE = 0xFFFE_7000, 0x1000  # a page of the kernel's
_SCRATCH_CODE = bytes.fromhex("00bf" * 4 + "fee7")  # Thumb: four times `nop`, and `b .`
_IT_REACH = 18  # bytes from an `it` to the end of its block, at most


def _constants(*names: str) -> dict[str, int]:
    return {name: getattr(arm_const, f"UC_ARM_REG_{name.upper()}") for name in names}


def _enter_user_mode(cpu: Any) -> None:
    cpu.reg_write(arm_const.UC_ARM_REG_C1_C0_2, _COPROCESSORS_ON)
    cpu.reg_write(arm_const.UC_ARM_REG_FPEXC, _FLOATING_POINT_ON)
    cpu.mem_map(_SCRATCH, _SCRATCH_SIZE, unicorn.UC_PROT_EXEC)
    cpu.mem_write(_SCRATCH, _SCRATCH_CODE)
    cpu.emu_start(_SCRATCH | THUMB.tag, 0, count=1)  # the hook is not called for a first block
    cpu.hook_add(unicorn.UC_HOOK_EDGE_GENERATED, _keep_stoppable)
    cpu.reg_write(arm_const.UC_ARM_REG_CPSR, _USER_MODE)


def _keep_stoppable(cpu: Any, block: Any, *_: object) -> None:
    """After translating code that ends inside an IT block, Unicorn leaves the checks for a stop
    out of all ARM code, until it next translates Thumb. So it is given some at once."""
    size = min(block.size, _IT_REACH)
    ending = cpu.mem_read(block.pc + block.size - size, size)
    status = cpu.reg_read(arm_const.UC_ARM_REG_CPSR)
    if status & encodings.THUMB_BIT and (status & _IT_STATE or 0xBF in ending[1::2]):
        cpu.ctl_remove_cache(_SCRATCH, _SCRATCH + len(_SCRATCH_CODE))
        cpu.ctl_request_cache(_SCRATCH)


EMULATION = Emulation(
    architecture=unicorn.UC_ARCH_ARM,
    modes={"little": unicorn.UC_MODE_ARM},
    cpus={
        **dict.fromkeys((None, "max"), arm_const.UC_CPU_ARM_MAX),
        "cortex-a7": arm_const.UC_CPU_ARM_CORTEX_A7,
        "cortex-a8": arm_const.UC_CPU_ARM_CORTEX_A8,
        "cortex-a9": arm_const.UC_CPU_ARM_CORTEX_A9,
    },
    registers=_constants(
        "pc", *ARM.convention.registers, *ARM.convention.float_registers, "cpsr", "fpscr"
    ),
    vector_registers=_constants(*numbered("q", range(8)), *numbered("d", range(16, 32))),
    flags={"N": ("cpsr", 31), "Z": ("cpsr", 30), "C": ("cpsr", 29), "V": ("cpsr", 28)},
    analysed_as={"cpsr": FLAGS},
    system_call=2,
    signals={1: Signal.SIGILL, 4: Signal.SIGBUS, 7: Signal.SIGTRAP},
    prepare=_enter_user_mode,
    abi=AARCH64.abi._replace(
        names=NAMES,
        open=AARCH64.abi.open._replace(implied=0),
        user_space=0xBF00_0000,
        aligns_pairs=True,
    ),
    stack_top=0x4080_1000,
    capabilities=0x1F_B0D7,
    refused=((0x0FFF_0FFF, 0x0E10_0F10),),  # reading the CPU's identity
    traps={A32: (0xE7F0_01F0,), THUMB: (0xDE01,)},
    thread_register=arm_const.UC_ARM_REG_C13_C0_3,
    status=StatusRegister(
        name="cpsr",
        settable=0xF80F_0000,
        stale=_IT_STATE,
        instruction_set=lambda status: THUMB if status & encodings.THUMB_BIT else A32,
    ),
    guards=encodings.guards,
    aligned_access=encodings.aligned_access,
)
