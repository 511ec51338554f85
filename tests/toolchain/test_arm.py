"""The build of 32-bit ARM programs, as a Raspberry Pi's own tools would make them."""

import os
import sys

import pytest

from harness.arch.arm import A32, ARM, THUMB
from harness.cli.commands.doctor import doctor
from harness.diagnostics import Place
from harness.run.setup import Setup
from harness.toolchain import builder, tools, trial
from harness.toolchain.elf.image import Image
from harness.toolchain.executable import Grading, absent_address
from tests.support import PROGRAMS, command, refusal

START = ".global _start\n_start:\n"
EXIT = "mov r7, #1\nsvc #0\n"

MIXED = """\
@ It's ARM, and then Thumb. /* This opens no comment, and nor does " a string.
        .data
count:  .word   1, 2, 3         @ it's "three; .word 4
        .text
        .global _start
        .func   _start
_start: ldr     r0, =count
        bl      third
        mov     r7, #1
        svc     #0
        .ltorg
        .thumb_func
third:  ldr     r0, [r0, #8]    @ “curly” quotes
        bx      lr
"""


def test_the_image_knows_each_instruction_set_the_pool_and_the_lines(asm, write):
    source = write("mixed.s", MIXED)
    image = Image(builder.build(source))
    start, third = image.labels["_start"], image.labels["third"]
    assert (third - start, image.code_pointer(third) - third) == (20, 1)
    assert [image.instruction_set_at(start + it) for it in (0, 16, 20)] == [A32, None, THUMB]
    assert (image.is_data(start + 16), image.place(third + 2)) == (True, Place(str(source), 14))
    assert image.source_map.labels["count"][0].size == 12
    assert asm.run(source).status == 3


def test_c_calls_an_untyped_function_that_uses_libgcc_and_neon(asm, write):
    write(
        "halve.s",
        ".cpu cortex-a53\n.fpu neon-fp-armv8\n.global halve @ for main.c\n"
        "halve: push {r4, lr}\nmov r1, #2\nbl __aeabi_idiv\nvdup.32 q0, r0\n"
        "vadd.i32 q0, q0, q0\nvmov r1, s3\nadd r0, r0, r1\npop {r4, lr}\nmov pc, lr\n",
    )
    driver = write("main.c", "int halve(int);\nint main(void) { return halve(14); }\n")
    assert asm.run(driver).status == 21


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.asm", "define(result, r0)\nchangecom(`@')\ndefine(VALUE, 9) @ it's `nine\n"),
        ("a.S", "#define result r0 /* it's */\n#ifndef __thumb__\n#define VALUE 9\n#endif\n"),
    ],
    ids=["m4", "cpp"],
)
def test_a_preprocessor_leaves_comments_and_immediates_alone(asm, write, name, head):
    source = write(name, f"{head}{START}mov result, #VALUE @ it's done\n{EXIT}")
    assert asm.run(source).status == 9


def test_a_makefile_may_add_instructions_but_takes_none_away(write):
    source = write("a.s", f"{START}vrintz.f32 s0, s0\nsdiv r0, r0, r1\n{EXIT}")
    assert refusal(source)[0].place.line == 3
    write("Makefile", "a: a.s\n\tgcc -nostdlib -mcpu=cortex-a53 -mfpu=neon-fp-armv8 -o a a.s\n")
    builder.build(source)
    source = write("a.s", f"{START}sdiv r0, r0, r1\n")
    write("Makefile", "a.o: a.s\n\tas -mthumb -mcpu=arm1176jzf-s -mfpu=vfp -o a.o a.s\n")
    image = Image(builder.build(source))
    assert image.instruction_set_at(image.labels["_start"]) == THUMB


def test_misaligned_code_that_nothing_reaches_runs_as_on_a_pi(asm, write):
    source = write("a.s", f'{START}mov r0, #4\n{EXIT}text: .asciz "odd!"\nunused: bx lr\n')
    (warning,) = builder.build(source).warnings
    assert (warning.code, warning.place.line, asm.run(source).status) == ("misaligned-code", 6, 4)


@pytest.mark.parametrize(
    "source",
    [f'.asciz "ab"\n{START}{EXIT}', f'.asciz "a"\n{START}{EXIT}', f'{START}.asciz "ab"\n{EXIT}'],
)
def test_misaligned_code_that_would_be_run_is_refused(write, source):
    assert refusal(write("a.s", source))[0].code == "misaligned-code"


def test_a_missing_device_library_is_named_once(write):
    source = write("a.s", ".global main\nmain: bl delay\nbl wiringPiSetup\nbl pinMode\nbx lr\n")
    (error,) = refusal(source)
    assert (error.place.line, "is in wiringPi" in error.message) == (3, True)


def test_an_absent_label_lies_below_even_a_large_program(write):
    source = write("a.s", f"{START}bl sort\n{EXIT}.bss\n.space 8 << 20\n")
    executable = builder.build(source, grading=Grading(supplied=(), allows_absent=True))
    assert executable.absent_at(absent_address(0)).message == "there is no label `sort`"
    assert Image(executable).sections[0].start > absent_address(0)


@pytest.fixture
def become(monkeypatch):
    """Take on another host's kernel and word."""

    def become(machine, bits):
        monkeypatch.setattr(os, "uname", lambda: os.uname_result(("Linux", "", "", "", machine)))
        monkeypatch.setattr(sys, "maxsize", 2 ** (bits - 1) - 1)

    return become


@pytest.mark.parametrize(
    ("machine", "bits", "assembler", "is_sure", "needs_trial"),
    [
        ("x86_64", 64, "arm-linux-gnueabihf-as", False, False),
        ("armv6l", 32, "as", False, False),
        ("armv7l", 32, "as", True, False),
        ("aarch64", 32, "as", True, True),
        ("aarch64", 64, "arm-linux-gnueabihf-as", False, True),
    ],
)
def test_each_pi_builds_and_runs_as_it_can(become, machine, bits, assembler, is_sure, needs_trial):
    become(machine, bits)
    found = (tools.binutil(ARM, "as").name, ARM.runs_natively, ARM.may_run_natively)
    assert found == (assembler, is_sure, needs_trial)


def test_a_64_bit_pi_tries_a_program_once_and_else_uses_qemu(become, monkeypatch, tmp_path):
    setup = Setup(builder.build(PROGRAMS / "targets/arm.s"))
    become("aarch64", 64)
    tried = []

    def under_qemu(program):
        tried.append(command([ARM.qemu, program]).returncode)
        return len(tried) == 1

    monkeypatch.setattr(trial, "_succeeds", under_qemu)
    monkeypatch.setattr(trial.platform, "release", lambda: f"{tmp_path} 4k")
    assert (setup.is_emulated, setup.is_emulated, tried) == (False, False, [0])
    monkeypatch.setattr(trial.platform, "release", lambda: f"{tmp_path} 16k")
    assert (setup.is_emulated, tried) == (True, [0, 0])


def test_a_file_that_the_kernel_cannot_start_fails_the_trial(write):
    (program := write("trial", b"\x7fELF")).chmod(0o755)
    assert not trial._succeeds(program)


@pytest.fixture
def installed(monkeypatch):
    def installed(is_there):
        monkeypatch.setattr(tools.Tool, "find", lambda it: it.name if is_there(it.name) else None)

    return installed


def test_doctor_says_what_a_32_bit_system_cannot_have(become, installed, capsys):
    become("armv7l", 32)
    installed(lambda name: "-linux-" not in name and name != "bwrap")
    assert doctor(None) == 0
    said = capsys.readouterr().out
    assert ("arm: runs natively" in said, said.count("cannot be built here")) == (True, 3)
    assert said.endswith("apt-get install bubblewrap`.\n")


@pytest.mark.parametrize("code", ["mov r0, #3\nbx lr", "mov x0, #3\nret"], ids=["arm", "aarch64"])
def test_code_after_constants_with_no_text_line_runs_with_its_lines(asm, write, code):
    source = write("a.s", f'.global main\n.section .rodata\ns: .asciz "abc"\nmain: {code}\n')
    result = asm.run(source)
    assert (result.status, result.instructions, asm.check(source)) == (3, 2, [])


def test_a_jump_to_a_forgotten_end_is_named_although_the_linker_has_that_label(write):
    write("other.s", "end: b end\n")
    source = write("a.s", f"{START}ldr r1, =etext\nbeq end\n{EXIT}")
    (warning,) = builder.build(source).warnings
    assert (warning.code, warning.place.line) == ("undefined-label", 4)
