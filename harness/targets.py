"""All that differs between architectures, as data."""

import os
import signal
import sys
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple


class Convention(NamedTuple):
    """The registers, and who owes what to whom in a call."""

    registers: tuple[str, ...]  # in the order of a signal frame
    float_registers: tuple[str, ...]
    stack_pointer: str
    link: str
    arguments: tuple[str, ...]
    float_arguments: tuple[str, ...]
    results: tuple[str, str]
    float_results: tuple[str, ...]
    callee_saved: tuple[str, ...]
    also_given: tuple[str, ...]  # set on entry to a function, although not ordinary arguments
    stack_alignment: int  # at a call
    faults_on_misaligned_sp: bool
    home_space: int  # bytes that a caller leaves below its stack arguments


class Linux(NamedTuple):
    """How a program talks to the kernel."""

    instruction: bytes  # a system call, little-endian
    number_register: str
    arguments: tuple[str, ...]
    result: str
    failure_register: str | None  # without one, a failure is a negative result
    first_number: int
    numbers: Mapping[str, int]
    fixed_anonymous_mapping: int  # mmap's flags
    growing_down: int
    signals: Mapping[int, int]  # the program's numbers that are not the host's
    arithmetic_traps: tuple[int, ...]  # instructions that mean SIGFPE, although not to QEMU 7


class FrameLayout(NamedTuple):
    """Offsets in a signal frame, from its siginfo. Each register takes eight bytes or more."""

    size: int
    fault_address: int
    pc: int
    registers: int
    float_registers: int
    float_stride: int


class Phrases(NamedTuple):
    """Pieces of assembly for tips."""

    load_address: str
    exit: str
    save: str
    restore: str
    back: str


class Target(NamedTuple):
    name: str
    family: str  # the folder of its runtime, and the key of its decoder
    word: int
    byte_order: Literal["little", "big"]
    triplet: str
    assembler_flags: tuple[str, ...]
    linker_flags: tuple[str, ...]
    entry_labels: tuple[str, ...]
    comment: str
    has_libc: bool
    cpu: str | None  # what QEMU emulates unless told otherwise
    qemu_address_space: int  # what QEMU needs just to start
    call_size: int  # from a call to where it returns
    convention: Convention
    linux: Linux
    frame: FrameLayout
    phrases: Phrases

    @property
    def qemu(self) -> str:
        return f"qemu-{self.name}"

    @property
    def runs_natively(self) -> bool:
        """A 64-bit kernel runs our static executables even under a 32-bit system."""
        return os.uname().machine == self.name and self.has_libc

    @property
    def builds_natively(self) -> bool:
        return self.runs_natively and sys.maxsize > 2**32


def _names(prefix: str, numbers: Iterable[int]) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in numbers)


_MIB = 1 << 20

AARCH64 = Target(
    name="aarch64",
    family="aarch64",
    word=8,
    byte_order="little",
    triplet="aarch64-linux-gnu",
    assembler_flags=("-march=all",),  # the CPU decides what runs, with a clearer message
    linker_flags=("-z", "max-page-size=65536"),  # fits every page size of an arm64 kernel
    entry_labels=("_start", "main"),
    comment="//",
    has_libc=True,
    cpu="cortex-a72",  # a Raspberry Pi 4
    qemu_address_space=256 * _MIB,
    call_size=4,
    convention=Convention(
        registers=(*_names("x", range(31)), "sp"),
        float_registers=_names("d", range(32)),
        stack_pointer="sp",
        link="x30",
        arguments=_names("x", range(8)),
        float_arguments=_names("d", range(8)),
        results=("x0", "x1"),
        float_results=_names("d", range(4)),
        callee_saved=(*_names("x", range(19, 30)), *_names("d", range(8, 16))),
        also_given=("x8", "x18"),  # where a large result goes; a nested function's frame
        stack_alignment=16,
        faults_on_misaligned_sp=True,
        home_space=0,
    ),
    linux=Linux(
        instruction=bytes.fromhex("010000d4"),
        number_register="x8",
        arguments=_names("x", range(6)),
        result="x0",
        failure_register=None,
        first_number=0,
        numbers={
            "openat": 56,
            "close": 57,
            "read": 63,
            "write": 64,
            "exit": 93,
            "exit_group": 94,
            "nanosleep": 101,
            "clock_gettime": 113,
            "rt_sigreturn": 139,
            "gettimeofday": 169,
            "mmap": 222,
            "getrandom": 278,
        },
        fixed_anonymous_mapping=0x32,
        growing_down=0x100,
        signals={},
        arithmetic_traps=(),
    ),
    frame=FrameLayout(
        size=1120, fault_address=16, pc=568, registers=312, float_registers=608, float_stride=16
    ),
    phrases=Phrases(
        load_address="ldr {register}, ={label}",
        exit="mov x0, #0`, `mov x8, #93` and `svc #0",
        save="str {register}, [sp, #-16]!",
        restore="ldr {register}, [sp], #16",
        back="ret",
    ),
)

MIPS_REGISTERS = (
    *("$zero", "$at", "$v0", "$v1"),
    *_names("$a", range(4)),
    *_names("$t", range(8)),
    *_names("$s", range(8)),
    *("$t8", "$t9", "$k0", "$k1", "$gp", "$sp", "$fp", "$ra"),
)

_MIPS_FLAGS = ("-mips32r2", "-mfp32", "-G0", "--no-pad-sections")

MIPSEL = Target(
    name="mipsel",
    family="mips",
    word=4,
    byte_order="little",
    triplet="mips-linux-gnu",
    assembler_flags=("-EL", *_MIPS_FLAGS),
    linker_flags=("-EL", "-m", "elf32ltsmip"),
    entry_labels=("__start", "_start", "main"),
    comment="#",
    has_libc=False,
    cpu=None,
    qemu_address_space=2304 * _MIB,
    call_size=8,
    convention=Convention(
        registers=MIPS_REGISTERS,
        float_registers=_names("$f", range(32)),
        stack_pointer="$sp",
        link="$ra",
        arguments=_names("$a", range(4)),
        float_arguments=("$f12", "$f14"),
        results=("$v0", "$v1"),
        float_results=_names("$f", range(4)),
        callee_saved=(*_names("$s", range(8)), "$fp", *_names("$f", range(20, 32))),
        also_given=("$gp", "$f13", "$f15"),
        stack_alignment=8,
        faults_on_misaligned_sp=False,
        home_space=16,
    ),
    linux=Linux(
        instruction=bytes.fromhex("0c000000"),
        number_register="$v0",
        arguments=_names("$a", range(4)),
        result="$v0",
        failure_register="$a3",
        first_number=4000,
        numbers={
            "exit": 4001,
            "read": 4003,
            "write": 4004,
            "open": 4005,
            "close": 4006,
            "gettimeofday": 4078,
            "nanosleep": 4166,
            "rt_sigreturn": 4193,
            "mmap": 4210,
            "exit_group": 4246,
            "clock_gettime": 4263,
            "openat": 4288,
            "getrandom": 4353,
        },
        fixed_anonymous_mapping=0x812,
        growing_down=0,  # it never runs natively
        signals={10: signal.SIGBUS, 12: signal.SIGSYS, 30: signal.SIGXCPU, 31: signal.SIGXFSZ},
        arithmetic_traps=(0x0006000D, 0x0007000D),  # break 6 and break 7
    ),
    frame=FrameLayout(
        size=720, fault_address=12, pc=160, registers=168, float_registers=424, float_stride=8
    ),
    phrases=Phrases(
        load_address="la {register}, {label}",
        exit="li $v0, 10` and `syscall",
        save="addi $sp, $sp, -4` and `sw {register}, 0($sp)",
        restore="lw {register}, 0($sp)` and `addi $sp, $sp, 4",
        back="jr $ra",
    ),
)

MIPS = MIPSEL._replace(
    name="mips", byte_order="big", assembler_flags=("-EB", *_MIPS_FLAGS), linker_flags=("-EB",)
)

TARGETS = {target.name: target for target in (AARCH64, MIPS, MIPSEL)}

GNU = "gnu"
DIALECTS = (GNU, "mars", "pitt-2018", "pitt-2024")
STARTS = ("top", "main")
