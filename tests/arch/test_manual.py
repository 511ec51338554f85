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

ARM, MIPS = TARGETS["aarch64"], TARGETS["mipsel"]


def assemble(target, lines, write):
    source = write("all.s", "\n".join([*lines, ""]))
    assembler = tools.binutil(target, "as").require()
    return command([assembler, *target.assembler_flags, source, "-o", "all.o"])


@pytest.mark.parametrize("target", [ARM, MIPS], ids=lambda it: it.name)
def test_the_assembler_accepts_every_described_instruction(target, write):
    instructions = manual_for(target, GNU).instructions.items()
    lines = [f"{name} {usages[0].example}" for name, usages in instructions]
    if target is ARM:
        lines += [f"{name} {each.example}" for name, usages in instructions for each in usages]
    done = assemble(target, ["label:", *lines], write)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("target", [ARM, MIPS], ids=lambda it: it.name)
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
    ("target", "dialect"), [(ARM, GNU), *((MIPS, it) for it in (GNU, *DIALECTS))]
)
def test_every_sentence_names_all_its_operands_and_every_register_has_a_role(target, dialect):
    manual = manual_for(target, dialect)
    for name, usages in manual.instructions.items():
        for example, sentence in usages:
            operands = manual.read_operands(example, str)
            named = {int(each) for each in re.findall(r"\{(\d)", sentence)}
            assert named == set(range(len(operands))) or name in ("svc", "brk"), name
            assert manual.describe(name, example).startswith(sentence.format(*operands)), name
    spell = system_for(target, dialect).spell
    registers = (*target.convention.registers, *target.convention.float_registers)
    assert set(map(spell, registers)) <= set(manual.registers)


@pytest.mark.parametrize("target", [ARM, MIPS], ids=lambda it: it.name)
def test_the_roles_agree_with_the_convention_that_check_enforces(target):
    convention, roles = target.convention, target.manual.registers
    registers = (*convention.registers, *convention.float_registers)
    assert {it for it in registers if "A call keeps" in roles[it]} == set(convention.callee_saved)


@pytest.mark.parametrize(
    ("target", "dialect"), [(ARM, GNU), (MIPS, GNU), (MIPS, "mars"), (MIPS, "pitt-2024")]
)
def test_every_service_names_the_registers_that_the_analysis_knows_of(target, dialect):
    system, described = system_for(target, dialect), manual_for(target, dialect).services
    for number, service in system.services().items():
        if number is not None:
            written = () if service.exits else set(service.writes) - {"$f1"}  # a double's half
            for register in (*service.reads, *written):
                assert code(system.spell(register)) in described[number], number


def test_every_described_linux_call_has_a_number():
    assert set(linux_manual.CALLS) <= {*ARM.linux.numbers, *MIPS.linux.numbers}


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
    manual = manual_for(MIPS, dialect) if dialect else manual_for(ARM, GNU)
    assert words in manual.describe(*line.split(" ", 1))


def test_any_operands_give_a_sentence_and_stay_inside_code_spans():
    chance = random.Random(1)
    pieces = [" ", *"x0 $t0 , , [ ] ( ) ! # = ' ` {0} lsl sxtw <b> :lo12: - v0.4s".split()]
    for manual in (manual_for(ARM, GNU), manual_for(MIPS, "mars")):
        for name in chance.choices(list(manual.instructions), k=1500):
            operands = "".join(chance.choices(pieces, k=chance.randrange(9)))
            prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", manual.describe(name, operands))
            assert prose and "<b>" not in prose, operands
