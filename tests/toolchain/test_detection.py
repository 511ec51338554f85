"""Telling 32-bit ARM from the others, and its Linux programs from those that we cannot run."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.arch import detection
from harness.arch.syntax import code_only
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.executable import Options
from harness.toolchain.project.program import settle


def lines(source):
    return source.replace(" / ", "\n") + "\n"


def target_of(path, **options):
    return settle(str(path), Options(**options), Dependencies(None)).target.name


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("main: push {lr} / bl getchar / pop {pc}", "arm"),
        ("same: bx lr", "arm"),
        ("same: MOV PC, LR", "arm"),
        ("sum: vadd.f32 s0, s0, s1", "arm"),
        ("sum: FADDS S0, S0, S1", "arm"),
        ("sum: add a1, a1, a2 / add a1, a1, a3 / add a1, a1, a4 / bx lr", "arm"),
        ("n .req r4 / main: bl f / svc 0", "arm"),
        ("f: cbz r0, 1f / subs r0, #1 / 1: b g", "arm"),
        ("@ it's only /* data / .data / x: .word 1 @ one", "arm"),
        ("f: mov r0, #1 / mov r1, #2 / mov x2, #3", "arm"),
        ("f: mov x0, #1 @ one / mov x1, #2 @ two / mov r2, #3", "aarch64"),
        (".type f, @function / f: bl g / ret", "aarch64"),
        ("r1 .req x19 / f: mov r1, #1 / add r1, r1, #2 / cmp r1, #3", "aarch64"),
        ("define(r1, w19) / f: mov r1, #1 / add r1, r1, #2 / cmp r1, #3", "aarch64"),
        ("f: mov v1.16b, v2.16b / fadd s0, s0, s1 / str lr, [sp] / ret", "aarch64"),
        ("f: add a1, a1, a2 / jr ra", "mips"),
        ("# @param n / f: add r1, r2, r3 #sum / move r1, r2 # @return / jr r31", "mips"),
    ],
)
def test_the_architecture_needs_no_flag(write, source, expected):
    assert target_of(write("a.s", lines(source))).removesuffix("el") == expected


def test_an_alias_in_a_header_is_no_sign_of_arm(write):
    write("names.inc", "r1 .req x19\n")
    assert target_of(write("a.s", lines('.include "names.inc" / f: mov r1, #1'))) == "aarch64"


def test_c_is_built_for_the_assembly_that_it_calls(write):
    write("a_other.s", lines(".global other / other: mov x0, #1 / ret"))
    write("mars.asm", lines("main: li $v0, 10 / syscall"))
    write("twice.s", lines(".global twice @ it's for C / twice: add r0, r0, r0 / bx lr"))
    assert target_of(write("one.c", "int main() { return twice(2); }")) == "arm"
    assert target_of(write("two.c", "int main() { return other(); }")) == "aarch64"


LIGHTS = "ldr r1, =0xFF200000 / mov r0, #5 / str r0, [r1]"
EXIT = "mov r7, #1 / svc #0"


@pytest.mark.parametrize(
    ("source", "name", "line"),
    [
        ("; it's Keil's /  AREA x, CODE, READONLY /  MOV R0, #1 /  END", "Keil", 2),
        ("  MOV R0, #1 ; one / table DCD 1, 2", "VisUAL", 2),
        ("  MOV R0, #1 /  END", "VisUAL", 2),
        (".section __TEXT,__text / _main: bx lr", "iOS", 1),
        ("_start: mov r0, #1 / swi 0x6b / swi 0x11", "ARMSim#", 2),
        (".equ SWI_Exit, 0x11 @ stop / mov r0, #0 / SWI SWI_Exit", "ARMSim#", 3),
        ("mov r7, #0 / swi 0x6b / swi 0x11", "ARMSim#", 2),
        ("mov r0, #0x18 / swi 0x123456", "semihosting", 2),
        (f"_start: {LIGHTS} / idle: b idle", "DE1-SoC", 1),
        (".equ KEYS, 0xff200050 / _start: ldr r2, =KEYS / ldr r2, [r2]", "DE1-SoC", 2),
        ("main: ldr r0, gpio / str r1, [r0, #4] / gpio: .word 0x3F200000", "Raspberry Pi", 1),
        ("_start: ldr r0,=0x20200000 / str r1, [r0] / mov sp, #0x8000 / bl f", "Raspberry Pi", 1),
        ('.section .vectors, "ax" / b _start / .text / _start: mov r0, #1', "bare metal", 1),
        ("_start: mov r0, #0 / mov sp, #0x8000 / bl kernel_main", "bare metal", 2),
        (".syntax unified / .cpu cortex-m4 / f: bx lr", "Cortex-M", 2),
        (".thumb / .word 0x20001000 / .word Reset_Handler", "Cortex-M", 3),
    ],
)
def test_a_source_for_something_else_is_refused_by_name(source, name, line):
    error = detection.foreign("a.s", lines(source))
    assert (error.code, name in error.message, error.place.line) == ("foreign-source", True, line)


def test_a_simulators_numbers_are_found_in_a_header():
    header = ".equ Exit, 0x11\n"
    assert "ARMSim#" in detection.foreign("a.s", "mov r0, #0\nswi Exit\n", [header]).message


@pytest.mark.parametrize(
    "source",
    [
        "main: ldr r5, =0x3F200000 / str r5, [sp, #4] / bl mmap / ldr r1, [r5]",
        "_start: ldr r5, =0x20200000 / mov r7, #192 / svc 0 / mov r5, r0 / str r1, [r5]",
        f"_start: bl map_the_lights / {LIGHTS}",
        f"light: {LIGHTS} / bx lr",
        "main: ldr r0, =0x3F200000 / vmov s0, r0 / ldr r0, =x / ldr r0, [r0] / bx lr",
        "_start: mov r7, #1 / swi 0x11",
        f"_start: {EXIT} / swi 0x11",
        f"_start: ldr sp, =0x8000 / {EXIT}",
        f".section .vectors / .word 1 / .text / _start: {EXIT}",
        "area .req r4 / end = 4 / space: mov area, #1 / fill: b end",
        "fill: mov r0, #1; b fill @ END",
        ".data / x DCD 1 / .text / main: bx lr",
        '@ AREA x, CODE; swi 0x11 / main: bx lr / .ascii "swi 0x11"',
    ],
)
def test_a_source_that_may_be_for_linux_is_not_refused(source):
    assert detection.foreign("a.s", lines(source)) is None


@given(st.text("ab \"'/*@;#", max_size=12))
def test_nothing_in_a_comment_reaches_the_code(comment):
    code = code_only(f"b a\\@ @{comment}\ncmp r0, #'@' @{comment}\nbx lr", "@")
    assert code.split() == ["b", "a\\@", "cmp", "r0,", "#", "bx", "lr"]
