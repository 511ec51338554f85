"""The ARM decoder, against the CPU: Unicorn runs seeded random instructions of both sets."""

import random
import re
import struct
from collections import Counter

import capstone
import pytest
import unicorn
from unicorn import arm_const

from harness.arch.arm import ARM
from harness.arch.arm.decoder.operands import UPPER_BANK
from harness.arch.instruction import (
    DESTINATION,
    FLAGS,
    FLOAT_FLAGS,
    Access,
    Combine,
    Copy,
    Flow,
    Instruction,
)

CODE, DATA, SPAN, MASK = 0x20000, 0x40000, 0x8000, 0xFFFFFFFF
GENERAL = {
    name: getattr(arm_const, f"UC_ARM_REG_{name.upper()}") for name in ARM.convention.registers
}
FLOATS = (*ARM.convention.float_registers, *UPPER_BANK)
DOUBLES = [getattr(arm_const, f"UC_ARM_REG_D{number}") for number in range(32)]
NZCV, NZ, USER_MODE, THUMB_BIT = 0xF0000000, 0xC0000000, 0x10, 0x20
# Fixed bits, and the mask of the random ones, so that each group of encodings has its share.
ARM_GROUPS = [
    (0xE0000000, 0x0FFFFFFF),
    (0x00000000, 0xFFFFFFFF),
    (0xE0000090, 0x01FFFF6F),
    (0xE6000010, 0x01FFFFEF),
    (0xEC000A00, 0x03FFF1FF),
    (0xEEB00A40, 0x004FF1AF),
    (0xEC400A10, 0x001FF12F),
    (0xF2000000, 0x01FFFFFF),
    (0xF3B00000, 0x004FFFEF),
    (0xF4000000, 0x00EFFFFF),
]
THUMB_GROUPS = [(0x00000000, 0xFFFFFFFF), (0xE8000000, 0x17FFFFFF), (0xFA00F000, 0x01FF0FFF)]


def decoded(content, *, thumb=False):
    encoding = ARM.decoder.encodings[thumb]
    listing = capstone.Cs(capstone.CS_ARCH_ARM, encoding.mode).disasm_lite(content, CODE)
    return encoding.in_context(
        {at: ARM.decoder.describe(*words)._replace(size=size) for at, size, *words in listing}
    )


class Processor:
    def __init__(self, thumb):
        self.thumb, self.cpu = thumb, unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
        self.memory = random.Random(0).randbytes(DATA + SPAN * 8)
        self.cpu.mem_map(0, len(self.memory))
        self.cpu.mem_write(0, self.memory)
        self.cpu.reg_write(arm_const.UC_ARM_REG_FPEXC, 1 << 30)
        self.cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self.note)

    def note(self, _cpu, access, address, size, _value, _data):
        self.touched |= {(access == unicorn.UC_MEM_WRITE, address + n) for n in range(size)}

    def load(self, content):
        self.cpu.mem_write(CODE, content)
        self.cpu.ctl_remove_cache(CODE, CODE + 8)

    def step(self, state):
        """The registers afterwards and the bytes stored, or None if it faults."""
        cpu, self.touched = self.cpu, set()
        cpu.reg_write(arm_const.UC_ARM_REG_CPSR, state[FLAGS] | USER_MODE)
        cpu.reg_write(arm_const.UC_ARM_REG_FPSCR, state[FLOAT_FLAGS])
        for name, number in GENERAL.items():
            cpu.reg_write(number, state[name])
        for number, low, high in zip(DOUBLES, FLOATS[::2], FLOATS[1::2], strict=True):
            cpu.reg_write(number, state[low] | state[high] << 32)
        try:
            cpu.emu_start(CODE | self.thumb, MASK, count=1)
            has_run = True
        except unicorn.UcError as error:
            has_run = error.errno == unicorn.UC_ERR_FETCH_UNMAPPED
        stored = {
            at: cpu.mem_read(at, 1)[0] for is_store, at in self.touched if is_store and has_run
        }
        for at in stored:
            cpu.mem_write(at, self.memory[at : at + 1])
        if not has_run or any(abs(at - CODE) < 8 for at in stored):
            return None
        after = {name: cpu.reg_read(number) for name, number in GENERAL.items()}
        doubles = struct.pack("<32Q", *map(cpu.reg_read, DOUBLES))
        after |= zip(FLOATS, struct.unpack("<64I", doubles), strict=True)
        after[FLAGS] = cpu.reg_read(arm_const.UC_ARM_REG_CPSR) & NZCV
        after[FLOAT_FLAGS] = cpu.reg_read(arm_const.UC_ARM_REG_FPSCR) & NZCV
        after[DESTINATION] = cpu.reg_read(arm_const.UC_ARM_REG_PC)
        return after, stored


def random_state(rng, instruction):
    state = {name: rng.getrandbits(32) for name in (*GENERAL, *FLOATS)}
    state |= {name: rng.getrandbits(32) & NZCV for name in (FLAGS, FLOAT_FLAGS)}
    if instruction.accesses:
        state |= {name: rng.randrange(16) * 32 for name in instruction.uses if name in GENERAL}
        if isinstance(base := instruction.access.base, str):
            state[base] += DATA
    return state


def predicted(instruction, before, cpu):
    """The values that the effects promise, and the bytes that they touch if that is exact."""
    values, touched = dict(before), set()
    for effect in instruction.effects:
        if isinstance(effect, Access):
            if effect.indexed:
                touched = None
            else:
                start = (values.get(effect.base, effect.base) + effect.offset) & MASK
                touched |= {(effect.is_store, start + n) for n in range(effect.size)}
            if not effect.is_store:
                is_plain = not effect.indexed and (effect.size == 4 or effect.register in GENERAL)
                content = cpu.mem_read(start, effect.size) if is_plain else b""
                number = int.from_bytes(content, "little", signed=effect.signed)
                values[effect.register] = number & MASK if is_plain else None
            continue
        terms = effect[1:2] if isinstance(effect, Copy) else effect[2:4]
        number = None
        match effect, [values.get(each, each) for each in terms]:
            case Copy(), [int(source)]:
                number = source + effect.offset
            case Combine(_, "add" | "index"), [int(left), int(right)]:
                number = left + (right << effect.shift)
            case Combine(_, "sub"), [int(left), int(right)]:
                number = left - right
            case Combine(_, "or"), [int(left), int(right)]:
                number = left | right
        values[effect.to] = number and number & MASK
    return {name: values[name] for name in instruction.writes if values[name] is not None}, touched


def is_unpredictable(instruction, word):
    """The manual leaves these undefined, and the assembler refuses them or warns."""
    if re.match(r"v(ld|st)\d", instruction.mnemonic):
        return word & 0x40_8000 == 0x40_8000  # the list may run on past d31
    if word >> 24 == 0xFA and instruction.mnemonic.startswith(("rev", "rbit", "clz")):
        return word & 15 != word >> 16 & 15  # the operand is encoded twice
    results = instruction.writes
    bases = {each.base for each in instruction.accesses}
    is_index_loaded = len(results) > 1 and bases and set(results) & (set(instruction.uses) - bases)
    return len(set(results)) < len(results) or is_index_loaded


def verify(instruction, processor, rng):
    before = random_state(rng, instruction)
    if (outcome := processor.step(before)) is None:
        return False
    (after, stored), touched = outcome, processor.touched
    writes = {*instruction.writes, *(["lr"] if instruction.flow is Flow.CALL else [])}
    assert {name for name in before if before[name] != after[name]} <= writes
    flags = {name for bit, name in enumerate("VCZN", 28) if before[FLAGS] >> bit & 1}
    is_skipped = instruction.predicate and not instruction.predicate.holds(flags)
    if is_skipped or instruction.flow is Flow.NEXT:
        assert after[DESTINATION] == CODE + instruction.size
    if is_skipped:
        assert not touched and all(before[name] == after[name] for name in before)
        return True
    if not instruction.mnemonic.startswith(("strex", "swp")):  # these read too, or may not store
        values, promised = predicted(instruction, before, processor.cpu)
        assert values == {name: after[name] for name in values}
        assert promised in (None, touched)
    other = random_state(rng, instruction) | {name: before[name] for name in instruction.reads}
    other_after, other_stored = processor.step(other)
    if not any(isinstance(each, Combine) and each.to == FLAGS for each in instruction.effects):
        after[FLAGS] &= NZ  # a logical operation leaves the others
        other_after[FLAGS] &= NZ
    assert all(after[name] == other_after[name] for name in (*writes, DESTINATION))
    assert stored == other_stored
    return True


@pytest.mark.parametrize(("thumb", "groups"), [(False, ARM_GROUPS), (True, THUMB_GROUPS)])
def test_an_instruction_reads_and_writes_what_the_decoder_says(thumb, groups, tries=900):
    rng, processor, seen, failures = random.Random(27), Processor(thumb), Counter(), {}
    for _ in range(tries):
        fixed, free = rng.choice(groups)
        word = fixed | rng.getrandbits(32) & free
        content = (
            struct.pack("<2H", word >> 16, word & 0xFFFF) if thumb else struct.pack("<I", word)
        )
        instruction = decoded(content, thumb=thumb).get(CODE, Instruction("", flow=Flow.STOP))
        if instruction.flow in (Flow.STOP, Flow.SYSTEM_CALL) or is_unpredictable(instruction, word):
            continue
        if instruction.governs or instruction.mnemonic.startswith(("msr", "mrs", "wf", "yield")):
            continue
        processor.load(content)
        try:
            seen[instruction.mnemonic] += verify(instruction, processor, rng)
        except (AssertionError, TypeError) as error:
            failures[instruction.mnemonic] = (
                f"{word:08x}, line {error.__traceback__.tb_next.tb_lineno}"
            )
    assert not failures
    assert len(+seen) > 60
