"""The user's machine code, decoded. A hooked system call reads as the one that the user wrote."""

import functools
from collections.abc import Iterator

import capstone

from harness.arch.instruction import Flow, Instruction
from harness.toolchain.elf.image import Image

_BATCH = 256  # instructions disassembled at once
_UNKNOWN = Instruction("?", flow=Flow.STOP)
_TRANSFERS = (Flow.BRANCH, Flow.JUMP, Flow.CALL, Flow.RETURN)


class Code:
    def __init__(self, image: Image) -> None:
        self.image, self.target = image, image.target
        self._decoder = self.target.decoder
        order = capstone.CS_MODE_BIG_ENDIAN if self.target.byte_order == "big" else 0
        self._capstone = capstone.Cs(self._decoder.architecture, self._decoder.mode | order)
        self._describe = functools.cache(self._describe_uncached)
        self._alignment = self.target.instruction_alignment
        self._unknown = _UNKNOWN._replace(size=self._alignment)
        self._hooked = {site for _, site in image.stubs}
        self.handler = image.runtime.get("handler")  # where the program takes its own exceptions
        convention = self.target.convention
        self.registers = (
            *convention.registers,
            *convention.float_registers,
            *self._decoder.unnamed_registers,
        )
        self.callee_name = functools.cache(self._callee_name)
        self.instructions: dict[int, Instruction] = {}
        for start, end in self._extents():
            self.instructions.update(self._decode(start, end))

    def decode_one(self, address: int) -> Instruction:
        """Any single instruction, such as one in a delay slot or in the C library."""
        if found := self.instructions.get(address):
            return found
        decoded = dict(self._decode(address, address + self.target.longest_instruction))
        return decoded.get(address, self._unknown)

    def within(self, start: int, end: int) -> dict[int, Instruction]:
        """The instructions that start in a range, in order, by address."""
        span = range(start, end, self._alignment)
        return {at: self.instructions[at] for at in span if at in self.instructions}

    @functools.cached_property
    def delay_slots(self) -> dict[int, int]:
        """For the address of each delay slot, that of its branch."""
        return {at + each.own_size: at for at, each in self.instructions.items() if each.slot_size}

    def is_aligned(self, address: int) -> bool:
        return address % self._alignment == 0

    def is_data(self, address: int) -> bool:
        return self.image.is_data(address)

    def is_kernel(self, address: int) -> bool:
        section = self.image.section_at(address)
        return section is not None and section.name == ".ktext"

    def before(self, address: int) -> int | None:
        """The instruction that ends at an address."""
        with_delay_slot = 2 * self.target.longest_instruction
        for start in range(address - with_delay_slot, address, self._alignment):
            if start in self.instructions and start + self.instructions[start].size == address:
                return start
        return None

    def call_before(self, return_address: int) -> int | None:
        start = return_address - self.target.call_size
        is_call = start in self.instructions and self.instructions[start].flow is Flow.CALL
        return start if is_call else None

    def is_library(self, address: object) -> bool:
        """Whether an address is in the code of the C library."""
        if not isinstance(address, int) or not self.image.executable.libc:
            return False
        section = self.image.section_at(address)
        is_theirs = section is not None and section.name in (".text", ".plt", ".iplt")
        return is_theirs and address not in self.instructions

    def _callee_name(self, call: int) -> str:
        """The name of what a call calls. Labels may give it several, or, as for strlen, none."""
        target = self.instructions[call].target
        if not isinstance(target, int):
            return ""
        place = self.image.place(call)
        written = "".join(self.image.source_map.words(place)[-1:]) if place else ""
        label = self.image.label_at(target)
        if label and label.address == target and self.image.labels.get(written) != target:
            return label.name
        return written if written in self.image.labels else ""

    def is_compiled(self, address: int) -> bool:
        """Whether a compiler wrote the code, as assembly or straight from C."""
        place = self.image.place(address)
        return place is not None and place.file in self.image.source_map.compiled

    def listing(self) -> Iterator[tuple[int, str]]:
        """Each machine instruction as text, with its address. Those in delay slots are too."""
        for address, instruction in self.instructions.items():
            content = self.image.read(address, instruction.size)
            if address in self._hooked:
                content = self.target.linux.instruction
            for at, _, mnemonic, operands in self._capstone.disasm_lite(content, address):
                yield at, f"{mnemonic} {operands}".rstrip()

    def _extents(self) -> list[list[int]]:
        extents: list[list[int]] = []
        for row in self.image.rows:
            if extents and extents[-1][1] == row.start:
                extents[-1][1] = row.end
            else:
                extents.append([row.start, row.end])
        return extents

    def _decode(self, start: int, end: int) -> Iterator[tuple[int, Instruction]]:
        plain = dict(self._disassemble(start, end))
        address = start
        while address < end:
            instruction = plain.get(address)
            if instruction and address in self._hooked:
                size = self.target.call_size  # the hook is a call
                instruction = Instruction(
                    "syscall", flow=Flow.SYSTEM_CALL, size=size, slot_size=size - instruction.size
                )
            elif instruction and instruction.flow in _TRANSFERS and self._decoder.with_delay_slot:
                slot = plain.get(address + instruction.size, self._unknown)
                instruction = self._decoder.with_delay_slot(instruction, slot)
            elif instruction and self.handler and instruction.mnemonic in self._decoder.traps:
                instruction = instruction._replace(flow=Flow.NEXT)
            if instruction:
                yield address, instruction
            address += instruction.size if instruction else self._alignment

    def _disassemble(self, start: int, end: int) -> Iterator[tuple[int, Instruction]]:
        content = self.image.read(start, end - start)
        offset = -start % self._alignment
        while offset + self._alignment <= len(content):
            batch = content[offset : offset + _BATCH * self.target.longest_instruction]
            decoded = list(self._capstone.disasm_lite(batch, start + offset))
            for address, size, mnemonic, text in decoded or [
                (start + offset, self._alignment, "", "")
            ]:
                offset += size
                if not self.is_data(address) and (mnemonic, text) != self._decoder.padding:
                    yield address, self._describe(mnemonic, text, size)

    def _describe_uncached(self, mnemonic: str, text: str, size: int) -> Instruction:
        try:
            instruction = self._decoder.describe(mnemonic, text) if mnemonic else _UNKNOWN
        except (IndexError, ValueError, TypeError):  # an extension whose operands we cannot read
            instruction = _UNKNOWN
        return instruction._replace(size=size)
