"""The manuals: every example is real, and every sentence can be filled in."""

import random
import re

import pytest

from harness.arch import TARGETS
from harness.arch.manual import code
from harness.mars.emit.instructions import match
from harness.mars.syntax.tokens import tokenize
from harness.systems import GNU, linux_manual, manual_for, system_for
from harness.systems.mars.dialects import DIALECTS
from harness.toolchain import tools
from tests.support import command

AARCH64, ARM, MIPS = TARGETS["aarch64"], TARGETS["arm"], TARGETS["mipsel"]


def assemble(target, lines, write):
    source = write("all.s", "\n".join([*lines, ""]))
    assembler = tools.binutil(target, "as").require()
    return command([assembler, *target.assembler_flags, source, "-o", "all.o"])


def in_its_instruction_set(line):
    """An example of 32-bit ARM, with what it needs around it."""
    if block := re.fullmatch(r"it([te]*) eq", line):
        line += "".join(f"; mov{'eq' if each == 't' else 'ne'} r0, r1" for each in f"t{block[1]}")
    if block or re.match("cbn?z|tb[bh]|orn", line):
        return f".thumb; {line.replace('label', '1f')}; nop; 1: .arm"
    return line.replace("label", ".")


@pytest.mark.parametrize("target", [AARCH64, ARM, MIPS], ids=lambda it: it.name)
def test_the_assembler_accepts_every_described_instruction(target, write):
    instructions = manual_for(target, GNU).instructions.items()
    lines = [f"{name} {usages[0].example}" for name, usages in instructions]
    if target is not MIPS:
        lines += [f"{name} {each.example}" for name, usages in instructions for each in usages]
    if target is ARM:
        lines = [".syntax unified", *map(in_its_instruction_set, lines)]
    done = assemble(target, ["label:", *lines], write)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("target", [AARCH64, ARM, MIPS], ids=lambda it: it.name)
def test_the_assembler_knows_every_described_directive(target, write):
    def unknown(directive):
        return "unknown pseudo-op" in assemble(target, [directive], write).stderr

    assert unknown(".nonesuch")
    assert [each for each in manual_for(target, GNU).directives if unknown(each)] == []


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_translator_accepts_every_described_instruction(dialect):
    words = {"li.s": "$f0, 1", "li.d": "$f0, 1, 1"}  # a real number is made words before this
    for name, usages in manual_for(MIPS, dialect).instructions.items():
        line = f"{name} {words.get(name, usages[0].example)}"
        form, _ = match(tokenize(line), DIALECTS[dialect])
        assert DIALECTS[dialect] in form.dialects


@pytest.mark.parametrize(
    ("target", "dialect"), [(AARCH64, GNU), (ARM, GNU), *((MIPS, it) for it in (GNU, *DIALECTS))]
)
def test_every_sentence_names_all_its_operands_and_every_register_has_a_role(target, dialect):
    manual = manual_for(target, dialect)
    for name, usages in manual.instructions.items():
        for example, sentence in usages:
            operands = manual.read_operands(example, str)
            named = {int(each) for each in re.findall(r"\{(\d)", sentence)}
            assert named == set(range(len(operands))) or name in (
                "svc",
                "swi",
                "brk",
                "bkpt",
                "udf",
            ), name
            assert manual.describe(name, example).startswith(sentence.format(*operands)), name
    spell = system_for(target, dialect).spell
    registers = (*target.convention.registers, *target.convention.float_registers)
    assert set(map(spell, registers)) <= set(manual.registers)


@pytest.mark.parametrize("target", [AARCH64, ARM, MIPS], ids=lambda it: it.name)
def test_the_roles_agree_with_the_convention_that_check_enforces(target):
    convention, roles = target.convention, target.manual.registers
    registers = (*convention.registers, *convention.float_registers)
    assert {it for it in registers if "A call keeps" in roles[it]} == set(convention.callee_saved)


@pytest.mark.parametrize(
    ("target", "dialect"),
    [(AARCH64, GNU), (ARM, GNU), (MIPS, GNU), (MIPS, "mars"), (MIPS, "pitt-2024")],
)
def test_every_service_names_the_registers_that_the_analysis_knows_of(target, dialect):
    system, described = system_for(target, dialect), manual_for(target, dialect).services
    for number, service in system.services().items():
        if number is not None:
            written = () if service.exits else set(service.writes) - {"$f1"}  # a double's half
            for register in (*service.reads, *written):
                assert code(system.spell(register)) in described[number], number


def test_every_described_linux_call_has_a_number():
    assert set(linux_manual.CALLS) <= {*AARCH64.linux.numbers, *MIPS.linux.numbers}


@pytest.mark.parametrize(
    ("dialect", "line", "words"),
    [
        (None, "sub x0, x1, x2, lsl #3", "`x0` to `x1` - (`x2` shifted left by `3`)"),
        (None, "mul w0, w1, w2", "`w0` to `w1` * `w2`"),
        (None, "sub x0, x1, #A + B", "`x1` - (`A + B`)"),
        (None, "ldr w0, [x1], #4", "4 bytes at the address in `x1`. Afterwards it adds `4` to"),
        (None, "str x30, [sp, #-16]!", "at the address `sp` - `16`. The `!` also sets `sp`"),
        (None, "ldr x0, =count", "its address and not its contents"),
        (None, "ldr x0, count", "with the 8 bytes at `count`"),
        (None, "ldr q0, [x1]", "16 bytes"),
        (None, "cmp w0, ','", "`w0` with `','`"),
        (None, "b.lt top", "less than its second, as signed numbers"),
        (None, "blo top", "lower than its second, as unsigned numbers"),
        (None, "csel x0, x1, x2, HI", "`x1` if the last comparison found its first value higher"),
        (None, "add v3.2d, v4.2d, v5.2d", "`v4.2d` + `v5.2d`, lane by lane"),
        (None, "add x5,", "For example, `add x0, x1, x2`"),
        ("mars", "sw $t0 -4($sp)", "of `$t0` at the address `$sp` - `4`"),
        ("mars", "lb $t0, text + 1 ($t1)", "the address `$t1` + `text + 1`"),
        ("mars", "addi $t0 $t0 -1", "`$t0` to `$t0` + `-1`"),
        ("mars", "andi $t3, 1", "`$t3` to `$t3` AND `1`"),
        ("mars", "li $a0, ' '", "`$a0` to `' '`"),
        ("mars", "div $t0, $t1", "Divides `$t0` by `$t1`"),
        (GNU, "div $t0, $t1", "Sets `$t0` to `$t0` / `$t1`"),
        ("pitt-2018", "sw count, t0", "bytes of `t0` at the address `count`"),
    ],
)
def test_a_sentence_has_the_users_operands(dialect, line, words):
    manual = manual_for(MIPS, dialect) if dialect else manual_for(AARCH64, GNU)
    assert words in manual.describe(*line.split(" ", 1))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("add r0, #1", "Sets `r0` to `r0` + `1`."),
        ("ADDEQS r0, r1, r2, lsl r3", "by `r3`). It also sets the flags. It does this only if"),
        ("addseq r0, r1, r2", "It also sets the flags. It does this only if the last comparison"),
        ("bls top", "Jumps to `top` if the last comparison found its first value lower than or"),
        ("blls top", "Calls `top`"),
        ("blt top", "use `blo`"),
        ("ldrhs r0, [r1]", "the 4 bytes at the address in `r1`. It does this only if"),
        ("ldrhsb r0, [r1]", "the byte at the address in `r1`, zero-extended. It does"),
        ("ldrsh r0, [r1, -r2]", "the 2 bytes at the address `r1` - `r2`, sign-extended."),
        ("str r0, [r1], r2, lsl #2", "Afterwards it adds (`r2` shifted left by `2`) to `r1`."),
        ("ldr.w r0, =count", "its address and not its contents"),
        ("mov pc, lr", "Sets `pc` to `lr`. A write to `pc` is a jump."),
        ("pop {r4-r6, pc}", "A write to `pc` is a jump."),
        ("stmfd sp!, {r4, lr}", "that end just below the address in `sp`"),
        ("ldmnefd sp!, {r4}", "that start at the address in `sp`"),
        ("stmfa sp, {r4}", "that start one word above"),
        ("ldmea r0!, {r4}", "that end just below the address in `r0`"),
        ("vldr d0, [r1]", "the 8 bytes"),
        ("vmov r2, r3, d0", "low 32 bits of `d0` into `r2`"),
        ("vmov d0, r2, r3", "`r2` into the low 32 bits of `d0`"),
        ("vcvt.s32.f64 s0, d1", "the signed integer `s0` to the double `d1`, rounded toward zero"),
        ("vaddgt.f64 d0, d1, d2", "`d1` + `d2`. It works on doubles. It does this only if"),
        ("vadd.u8 q0, q1, q2", "lane by lane. Each lane is an unsigned integer of 8 bits."),
        ("fmuld d0, d1, d2", "`d1` * `d2`. It works on doubles. Its newer name is `vmul.f64`."),
        ("swi 0", "`r7`"),
    ],
)
def test_a_sentence_of_32_bit_arm_takes_in_the_suffixes(line, words):
    assert words in manual_for(ARM, GNU).describe(*line.split(" ", 1))


@pytest.mark.parametrize("word", ["addeqq", "cmpb", "ldreqs", "mov.f32", "vadd.x", "vcvt.f16.f32"])
def test_a_mnemonic_with_other_suffixes_is_not_described(word):
    assert manual_for(ARM, GNU).look_up(word) is None


def test_any_operands_give_a_sentence_and_stay_inside_code_spans():
    chance = random.Random(1)
    pieces = [
        " ",
        *"x0 $t0 , , [ ] ( ) ! # = ' ` {0} lsl sxtw <b> :lo12: - v0.4s { } r0 pc".split(),
    ]
    for manual in (manual_for(AARCH64, GNU), manual_for(ARM, GNU), manual_for(MIPS, "mars")):
        for name in chance.choices(list(manual.instructions), k=1500):
            operands = "".join(chance.choices(pieces, k=chance.randrange(9)))
            prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", manual.describe(name, operands))
            assert prose and "<b>" not in prose, operands
