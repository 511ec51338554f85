"""The registers of a stopped program, laid out as the probe's signal frame."""

import struct
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from harness.arch.signals import Signal
from harness.arch.target import Target
from harness.run.protocol import NUMBER_MASK

if TYPE_CHECKING:
    from harness.toolchain.elf.image import Image

_FRAME_ADDRESS = 120  # as in asm/runtime/protocol.inc


class Frame:
    """The registers of a stopped program. Changes take effect when it resumes."""

    def __init__(self, target: Target, content: bytes) -> None:
        self.target = target
        self.content = bytearray(content)
        order = "<" if target.byte_order == "little" else ">"
        self._slot = order + {4: "I", 8: "Q"}[target.frame.register_size]
        self._offsets = _offsets(target)
        self._mask = (1 << 8 * target.word) - 1

    @classmethod
    def of(cls, target: Target, registers: Mapping[str, int]) -> "Frame":
        frame = cls(target, bytes(target.frame.size))
        for name in frame.names:
            frame[name] = registers[name]
        return frame

    def __getitem__(self, register: str) -> int:
        """A register's bits: a word's worth, for a floating-point register too."""
        value: int = struct.unpack_from(self._slot, self.content, self._offsets[register])[0]
        return value & self._mask

    def __setitem__(self, register: str, value: int) -> None:
        struct.pack_into(self._slot, self.content, self._offsets[register], value & self._mask)

    @property
    def names(self) -> Collection[str]:
        return self._offsets.keys()

    def registers(self) -> dict[str, int]:
        return {name: self[name] for name in self.names}

    def copy(self) -> "Frame":
        return Frame(self.target, bytes(self.content))

    def signed(self, register: str) -> int:
        return self.target.signed(self[register])

    def double(self, register: str) -> float:
        bits = sum(self[part] << 32 * index for index, part in enumerate(self.parts(register)))
        return float(struct.unpack("<d", bits.to_bytes(8, "little"))[0])

    def set_double(self, register: str, value: float) -> None:
        bits = int.from_bytes(struct.pack("<d", value), "little")
        for index, part in enumerate(self.parts(register)):
            self[part] = bits >> 32 * index

    def single(self, register: str) -> float:
        return float(struct.unpack("<f", (self[register] % 2**32).to_bytes(4, "little"))[0])

    def set_single(self, register: str, value: float) -> None:
        self[register] = int.from_bytes(struct.pack("<f", value), "little")

    def is_at_hook(self, image: "Image") -> bool:
        """Whether the probe has stopped it just before a system call."""
        pc, call = self["pc"], int.from_bytes(self.target.linux.instruction, "little")
        return (
            self.signal == Signal.SIGTRAP
            and image.number(pc + self.target.trap_size, self.target.system_call_size) == call
            and image.in_runtime(pc)
        )

    def skip_trap(self) -> None:
        self["pc"] += self.target.trap_size

    def enter_call(self) -> int:
        """Move on from the hook to the system call itself, and give its number."""
        self[self.target.linux.number_register] &= NUMBER_MASK
        self.skip_trap()
        return self[self.target.linux.number_register]

    def skip_call(self, result: int) -> None:
        """Answer the system call that has been entered, in the kernel's place."""
        linux = self.target.linux
        self["pc"] += self.target.system_call_size
        self[linux.result] = abs(result) if linux.failure_register else result
        if linux.failure_register:
            self[linux.failure_register] = result < 0

    def jump(self, pointer: int) -> None:
        """Go on from a pointer to code, in the instruction set that its tag selects."""
        layout, self["pc"] = self.target.frame, self.target.code_address(pointer)
        for each in self.target.instruction_sets:
            if each.tag == pointer - self.target.code_address(pointer):
                status = layout.status[0][0]
                self[status] = self[status] & ~layout.state_bits | each.state

    def transfer(self, callee: int | None, image: "Image") -> None:
        """Make the call that it stands at or, with no callee, the return."""
        link = self.target.convention.link
        if callee is None:
            self.jump(self[link])
        else:
            self[link] = image.code_pointer(self["pc"]) + self.target.call_size
            self.jump(image.code_pointer(callee))

    def parts(self, register: str) -> tuple[str, ...]:
        """The registers that hold a double, low half first."""
        registers = self.target.convention.float_registers
        first = registers.index(register)
        return registers[first : first + 8 // self.target.word]

    @property
    def signal(self) -> int:
        number = self._number(0, 4)
        return self.target.linux.signals.get(number, number)

    @property
    def fault_address(self) -> int:
        return self._number(self.target.frame.fault_address, self.target.word)

    @property
    def address(self) -> int:
        """Where the frame itself lies in the program."""
        return self._number(_FRAME_ADDRESS, self.target.word)

    def _number(self, offset: int, size: int) -> int:
        return int.from_bytes(self.content[offset : offset + size], self.target.byte_order)


def register_names(target: Target) -> Collection[str]:
    return _offsets(target).keys()


_offset_tables: dict[str, dict[str, int]] = {}


def _offsets(target: Target) -> dict[str, int]:
    if target.name not in _offset_tables:
        layout, convention = target.frame, target.convention
        table = _offset_tables[target.name] = {"pc": layout.pc, **dict(layout.status)}
        for index, name in enumerate(convention.registers):
            table[name] = layout.registers + layout.register_size * index
        for index, name in enumerate(convention.float_registers):
            table[name] = layout.float_registers + layout.float_stride * index
    return _offset_tables[target.name]
