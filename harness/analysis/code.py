"""The user's machine code, decoded. A hooked system call reads as the one that the user wrote."""

import bisect
import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import capstone

from harness.arch.instruction import DESTINATION, Access, Encoding, Flow, Instruction, Run
from harness.toolchain.elf.image import Image

_BATCH = 256  # instructions disassembled at once
_UNKNOWN = Instruction("?", flow=Flow.STOP)
_TRANSFERS = (Flow.BRANCH, Flow.JUMP, Flow.CALL, Flow.RETURN)


class _Disassembler(NamedTuple):
    capstone: capstone.Cs
    encoding: Encoding
    alignment: int


class Code:
    def __init__(self, image: Image) -> None:
        self.image, self.target = image, image.target
        self._decoder = self.target.decoder
        self._disassemblers = self._make_disassemblers()
        self._marks = [address for address, _ in image.marks]
        self._foreign_run = functools.cache(self._decode)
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
        self.instructions: Run = {}
        for start, end in self._runs():
            self.instructions.update(self._decode(start, end))

    def decode_one(self, address: int) -> Instruction:
        """Any single instruction, such as one in a delay slot or in the C library."""
        if found := self.instructions.get(address):
            return found
        start, end = address, address + self.target.longest_instruction
        if self._disassembler(address).encoding.in_context:
            start, end = self._run_around(address)
        return self._foreign_run(start, end).get(address, self._unknown)

    def within(self, start: int, end: int) -> dict[int, Instruction]:
        """The instructions that start in a range, in order, by address."""
        span = range(start, end, self._alignment)
        return {at: self.instructions[at] for at in span if at in self.instructions}

    @functools.cached_property
    def delay_slots(self) -> dict[int, int]:
        """For the address of each delay slot, that of its branch."""
        return {at + each.own_size: at for at, each in self.instructions.items() if each.slot_size}

    @functools.cached_property
    def in_passing(self) -> set[int]:
        """Addresses that run without leaving the user's code: delay slots, and veneers to it."""
        stubs = (
            range(each.address, each.address + each.size, self._alignment)
            for each in self.image.symbols
            if self.veneers.get(each.address) in self.instructions
        )
        return set(self.delay_slots).union(*stubs)

    def frame_pointer_at(self, address: int) -> str:
        own = self._disassembler(address).encoding.frame_pointer
        return own or self.target.convention.frame_pointer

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
            if start in self.instructions and self.after(start) == address:
                return start
        return None

    def after(self, address: int) -> int:
        """Where an instruction ends, with its delay slot, and so where a call returns."""
        return address + self.instructions[address].size

    def falls_past(self, previous: int, address: int) -> bool:
        """Whether a predicated jump, call or return was not made, given the address run next."""
        instruction = self.instructions.get(previous)
        return bool(instruction and instruction.predicate) and address == self.after(previous)

    def call_before(self, return_address: int) -> int | None:
        start = self.before(self.target.code_address(return_address))
        is_call = start is not None and self.instructions[start].flow is Flow.CALL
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
        (_, _, *system_call), *_ = self._disassemblers[None].capstone.disasm_lite(
            self.target.linux.instruction, 0
        )
        starts = {*self.instructions, *self.delay_slots}
        for start, end in self._runs():
            for address, _, *words in self._disassemble(start, end):
                if address in self._hooked:
                    yield address, " ".join(system_call).rstrip()
                elif address in starts and self.delay_slots.get(address) not in self._hooked:
                    yield address, " ".join(words).rstrip()

    @functools.cached_property
    def veneers(self) -> dict[int, int]:
        """The linker's stubs, and where each leads. A jump or a call reads as if it went there."""
        if not (pattern := self._decoder.veneer):
            return {}
        labels = self.image.labels
        named = ((each.address, re.fullmatch(pattern, each.name)) for each in self.image.symbols)
        return {at: labels[name[1]] for at, name in named if name and name[1] in labels}

    def _make_disassemblers(self) -> dict[object, _Disassembler]:
        """They are by instruction set, and None stands for the usual one."""
        order = capstone.CS_MODE_BIG_ENDIAN if self.target.byte_order == "big" else 0
        found: dict[object, _Disassembler] = {}
        for encoding, each in itertools.zip_longest(
            self._decoder.encodings, self.target.instruction_sets
        ):
            found[each] = _Disassembler(
                capstone.Cs(self._decoder.architecture, encoding.mode | order),
                encoding,
                each.alignment if each else self.target.instruction_alignment,
            )
            found.setdefault(None, found[each])
        return found

    def _disassembler(self, address: int) -> _Disassembler:
        return self._disassemblers[self.image.instruction_set_at(address)]

    def _runs(self) -> Iterator[tuple[int, int]]:
        """The user's code, in ranges that each hold one instruction set and no data."""
        extents: list[list[int]] = []
        for row in self.image.rows:
            if extents and extents[-1][1] == row.start:
                extents[-1][1] = row.end
            else:
                extents.append([row.start, row.end])
        marks = self._marks
        for start, end in extents:
            inner = marks[bisect.bisect_right(marks, start) : bisect.bisect_left(marks, end)]
            runs = itertools.pairwise(dict.fromkeys((start, *inner, end)))
            yield from (run for run in runs if not self.is_data(run[0]))

    def _run_around(self, address: int) -> tuple[int, int]:
        """The code from the label or mapping symbol before an address to the next one."""
        section, label = self.image.section_at(address), self.image.label_at(address)
        if section is None:
            return address, address
        index = bisect.bisect_right(self._marks, address)
        start = max((label.address if label else section.start, *self._marks[index - 1 : index]))
        return start, min((section.end, *self._marks[index : index + 1]))

    def _decode(self, start: int, end: int) -> Run:
        plain = {
            address: self._describe(mnemonic, text, size)
            for address, size, mnemonic, text in self._disassemble(start, end)
        }
        if in_context := self._disassembler(start).encoding.in_context:
            plain = in_context(plain)
        decoded, following = {}, start
        for address, instruction in plain.items():
            if address >= following:  # otherwise it is in a delay slot
                decoded[address] = self._as_written(address, instruction, plain)
                following = address + decoded[address].size
        return decoded

    def _as_written(self, address: int, instruction: Instruction, run: Run) -> Instruction:
        if address in self._hooked:  # the hook is a call, which may have a delay slot
            slot_size = self.target.call_size - self.target.longest_instruction
            return Instruction(
                "syscall",
                flow=Flow.SYSTEM_CALL,
                size=instruction.size + slot_size,
                slot_size=slot_size,
                predicate=instruction.predicate or instruction.condition,
            )
        if instruction.target == DESTINATION and (pointer := self._literal(instruction)):
            instruction = instruction._replace(target=self.target.code_address(pointer))
        if isinstance(instruction.target, int) and instruction.target in self.veneers:
            instruction = instruction._replace(target=self.veneers[instruction.target])
        if instruction.flow in _TRANSFERS and self._decoder.with_delay_slot:
            slot = run.get(address + instruction.size, self._unknown)
            return self._decoder.with_delay_slot(instruction, slot)
        if self.handler and instruction.mnemonic in self._decoder.traps:
            return instruction._replace(flow=Flow.NEXT)
        return instruction

    def _literal(self, instruction: Instruction) -> int | None:
        """The constant that it loads from among the code, if it does nothing else."""
        match instruction.effects:
            case [Access(False, _, int(base), offset, size, False)] if self.is_data(base + offset):
                return self.image.number(base + offset, size)
        return None

    def _disassemble(self, start: int, end: int) -> Iterator[tuple[int, int, str, str]]:
        """Each instruction's address, size, mnemonic and operands. An invalid one has no words."""
        if self.is_data(start):
            return
        disassembler, encoding, alignment = self._disassembler(start)
        content = self.image.read(start, end - start)
        # Capstone forgets between batches which instructions an earlier one governs.
        length = len(content) if encoding.in_context else _BATCH * self.target.longest_instruction
        offset = -start % alignment
        while offset + alignment <= len(content):
            decoded = list(
                disassembler.disasm_lite(content[offset : offset + length], start + offset)
            )
            for address, size, mnemonic, text in decoded or [(start + offset, alignment, "", "")]:
                offset += size
                if (mnemonic, text) != self._decoder.padding:
                    yield address, size, mnemonic, text

    def _describe_uncached(self, mnemonic: str, text: str, size: int) -> Instruction:
        try:
            instruction = self._decoder.describe(mnemonic, text) if mnemonic else _UNKNOWN
        except (
            LookupError,
            ValueError,
            TypeError,
            StopIteration,
        ):  # an extension whose operands we cannot read
            instruction = _UNKNOWN
        return instruction._replace(size=size)
