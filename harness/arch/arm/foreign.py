"""The signs of 32-bit ARM assembly that is for another assembler, or not for Linux.

A program that works on Linux must never match. So each sign counts only in the absence of what
such a program would have: GNU's directives, a system call, or a call that leaves the file.
"""

import re
from collections.abc import Iterator, Sequence

from harness.arch.arm import CONDITION
from harness.arch.syntax import LABELS, code_only, line_of, statement
from harness.arch.target import ForeignSystem

_FLAGS = re.MULTILINE | re.IGNORECASE
_NUMBER = r"0x[\da-f]+|[1-9]\d{0,9}|0"
_ENTRY = rf"{LABELS}(?:_start|main|_?_?reset(?:_handler)?)[ \t]*:"

_GNU = r"^[^;\n]*?(?<![\w.|])\.(?:globa?l|text|data|section|word|asci[iz]|macro|include|equ)\b"
_PREPROCESSED = r"^[ \t]*(?:#[ \t]*(?:define|include)\b|(?:define|include)\()"
_AREA = r"^[ \t]*AREA[ \t]+[^\s,]+[ \t]*,[ \t]*(?:CODE|DATA|READ|NOINIT|ALIGN)"
_ARMASM = (
    r"^[ \t]*(?:\w+:?[ \t]+)?(?:DC[BWD]|EQU|FILL|SPACE|EXPORT|IMPORT)[ \t]+(?![.=:])[^\s,]"
    r"|^[ \t]*(?:END|ENDP|ENTRY|PRESERVE8)[ \t]*(?:;.*)?$"
)
_APPLE = r"\.section[ \t]+__(?:TEXT|DATA)\b|\.subsections_via_symbols|\.(?:ios|macosx)_version_min"

_SYSTEM_CALL = rf"\b(?:swi|svc){CONDITION}(?![\w.:])[ \t]*[#$]?[ \t]*([\w.]*)"
_SETS_NUMBER = rf"\b(?:movs?|movw|ldr){CONDITION}[ \t]+(?:r7|v4)[ \t]*,"
_LINES_BEFORE_CALL = 8
# Its console, exit and heap; its files; its board.
_ARMSIM_CALLS = {0x02, 0x11, 0x12, 0x13, *range(0x66, 0x6E), *range(0x200, 0x209)}
_SEMIHOSTING_CALL = 0x123456

_CALL = rf"\b(?:b|bl|blx){CONDITION}(?:\.[nw])?[ \t]+(?!(?:r\d+|ip|lr)\b)([a-z_][\w.$]*)"
_LIBC = r"\b(?:v?[fs]?printf|[fs]?scanf|f?puts|putchar|getchar|exit|open|mmap\d*|malloc|syscall)\b"
_CORTEX_M = statement(
    r"\.cpu[ \t]+cortex-m[\w+]+|\.arch[ \t]+armv[678][se]?-m[\w.]*|\.section[ \t]+\.isr_vectors?"
    r"|\.word[ \t]+reset_handler"
)
_OWN_START_UP = statement(
    r"\.section[ \t]+\.vectors?|msr[ \t]+cpsr_c\w*|cpsi[de]"
    r"|(?:mov|ldr)[ \t]+(?:sp|r13)[ \t]*,[ \t]*[#=][ \t]*\d\w*"
)
_BOARDS = {
    "the DE1-SoC board or CPUlator": (
        range(0xFF20_0000, 0xFF21_0000),  # lights, switches and timers
        range(0xFFFE_C000, 0xFFFF_0000),  # the private timer and the interrupt controller
        range(0xC800_0000, 0xC804_0000),  # pixels
        range(0xC900_0000, 0xC900_2000),  # characters
    ),
    "a Raspberry Pi with no operating system": tuple(
        range(base + offset, base + offset + size)
        for base in (0x2000_0000, 0x3F00_0000, 0xFE00_0000)
        for offset, size in ((0x3000, 0x20), (0xB000, 0x900), (0x20_0000, 0x1_6000))
    ),
    "a microcontroller": (range(0x4000_0400, 0x4010_0000), range(0xE000_E000, 0xE000_F000)),
}


def _search(pattern: str, code: str) -> re.Match[str] | None:
    return re.search(pattern, code, _FLAGS)


def _whole(text: str, headers: Sequence[str]) -> str:
    """The code of a source, with its lines where they were, and then that of its headers."""
    return "\n".join(code_only(each, "@") for each in (text, *headers))


def _in_source(found: re.Match[str] | None, text: str) -> int | None:
    """The line of a sign; the first, if the sign is in a header."""
    return line_of(found) if found is None or found.start() <= len(text) else 1


def _keil(text: str, _headers: Sequence[str]) -> int | None:
    code = code_only(text, ";")
    return None if _search(statement(r"\.macro[ \t]+area"), code) else line_of(_search(_AREA, code))


def _visual(text: str, _headers: Sequence[str]) -> int | None:
    """It has Keil's directives but for AREA. In a GNU source, one of them is only a mistake."""
    if _search(_GNU, code_only(text, "@")) or _search(_PREPROCESSED, text):
        return None
    return line_of(_search(_ARMASM, code_only(text, "@")))


def _apple(text: str, _headers: Sequence[str]) -> int | None:
    is_portable = _search(r"^[ \t]*[#.][ \t]*if", text)
    return None if is_portable else line_of(_search(_APPLE, code_only(text, "@")))


class _Constants:
    """The names that stand for plain numbers."""

    def __init__(self, code: str) -> None:
        definition = r"(?:\.(?:equ|equiv|set)[ \t]+([\w.]+)[ \t]*,|^[ \t]*([\w.]+)[ \t]*=)"
        found = re.findall(rf"{definition}[ \t]*({_NUMBER})[ \t]*(?:;|$)", code, _FLAGS)
        self._values = {first or second: int(digits, 0) for first, second, digits in found}

    def value(self, word: str) -> int | None:
        return int(word, 0) if re.fullmatch(_NUMBER, word, _FLAGS) else self._values.get(word)


def _system_calls(code: str) -> Iterator[tuple[re.Match[str], int | None, bool]]:
    """Each, with its operand and whether r7 is set just before it, as it is for Linux."""
    constants, previous = _Constants(code), 0
    for call in re.finditer(_SYSTEM_CALL, code, _FLAGS):
        before = [line for line in code[previous : call.start()].split("\n") if line.strip()]
        sets_number = _search(_SETS_NUMBER, "\n".join(before[-_LINES_BEFORE_CALL - 1 :]))
        yield call, constants.value(call[1]), bool(sets_number)
        previous = call.end()


def _simulators_call(text: str, headers: Sequence[str], operands: set[int]) -> int | None:
    """Linux ignores the operand, so a call with a number in r7 works whatever it has."""
    calls = list(_system_calls(_whole(text, headers)))
    if any(operand not in operands and has_r7 for _, operand, has_r7 in calls):
        return None
    if all(has_r7 for _, operand, has_r7 in calls if operand in operands):
        return None
    return _in_source(next(call for call, operand, _ in calls if operand in operands), text)


def _armsim(text: str, headers: Sequence[str]) -> int | None:
    return _simulators_call(text, headers, _ARMSIM_CALLS)


def _semihosting(text: str, headers: Sequence[str]) -> int | None:
    return _simulators_call(text, headers, {_SEMIHOSTING_CALL})


def _outside_calls(code: str) -> set[str]:
    labels = set(re.findall(r"([\w.$]+)[ \t]*:", code))
    return set(re.findall(_CALL, code, _FLAGS)) - labels


def _uses_linux(code: str) -> bool:
    has_call = any(has_r7 for _, _, has_r7 in _system_calls(code))
    return has_call or any(re.fullmatch(_LIBC, name) for name in _outside_calls(code))


def _cortex_m(text: str, headers: Sequence[str]) -> int | None:
    code = _whole(text, headers)
    sign = _search(_CORTEX_M, code)
    return None if sign is None or _uses_linux(code) else _in_source(sign, text)


def _own_start_up(text: str, headers: Sequence[str]) -> int | None:
    """Linux has made the stack and the vectors before a program starts."""
    code = _whole(text, headers)
    sign = _search(_OWN_START_UP, code)
    if sign is None or _uses_linux(code) or not _search(rf"{LABELS}_start[ \t]*:", code):
        return None
    return _in_source(sign, text)


def _device_access(code: str, devices: Sequence[range]) -> re.Match[str] | None:
    """A load of a device's address, which the register then reaches memory with."""
    constants = _Constants(code)
    words = dict(re.findall(r"([\w.]+)[ \t]*:\s*\.word[ \t]+([\w.]+)", code, _FLAGS))
    load = r"\b(?:ldr|mov)[ \t]+(\w+)[ \t]*,[ \t]*([=#]?)[ \t]*([\w.]+)"
    for found in re.finditer(load, code, _FLAGS):
        register, is_immediate, operand = found.groups()
        address = constants.value(operand if is_immediate else words.get(operand, ""))
        if address and any(address in each for each in devices):
            access = rf"\[[ \t]*{register}\b"
            overwrite = rf"\b(?:ldr|mov|adr)[ \t]+{register}[ \t]*,(?![ \t]*{access})"
            use = _search(f"({access})|{overwrite}", code[found.end() :])
            if use and use[1]:
                return found
    return None


def _board(name: str, devices: Sequence[range]) -> ForeignSystem:
    def first_sign(text: str, headers: Sequence[str]) -> int | None:
        code = _whole(text, headers)
        if not _search(_ENTRY, code) or _uses_linux(code):
            return None
        may_map_memory = _search(_SYSTEM_CALL, code) or _outside_calls(code)
        if may_map_memory and not _search(_OWN_START_UP, code):
            return None
        return _in_source(_device_access(code, devices), text)

    return ForeignSystem(f"{name} (bare metal)", first_sign, _BARE_METAL_TIP)


_LINUX_CALLS = "put a system call's number in r7 (1 exits, 3 reads, 4 writes) and use `svc #0`"
_ARMASM_TIP = (
    "write `.text` or `.data` for AREA, `.global` for EXPORT, `.word` for DCD, `.byte` for DCB, "
    "`.space` for FILL, `.equ NAME, value` for EQU, a colon after each label and `@` before a "
    "comment; start at `main`, and return from it where END is"
)
_BARE_METAL_TIP = (
    "a Linux program has no vectors or devices, and is given its stack: print and read with the C "
    f"library, or {_LINUX_CALLS}. To run this as it is, use the board or its simulator"
)

SYSTEMS = (
    ForeignSystem("Keil's armasm", _keil, _ARMASM_TIP),
    ForeignSystem("VisUAL or Keil's armasm", _visual, _ARMASM_TIP),
    ForeignSystem(
        "Apple's iOS",
        _apple,
        f"write `.text` and `.data` for the sections, drop the _ from `_main`, and {_LINUX_CALLS}",
    ),
    ForeignSystem(
        "the ARMSim# simulator",
        _armsim,
        f"Linux lacks its `swi` services: call printf and scanf from `main`, or {_LINUX_CALLS}",
    ),
    ForeignSystem(
        "a debugger's semihosting, as in ARMSim# 2",
        _semihosting,
        f"Linux lacks `swi 0x123456`: call printf and scanf from `main`, or {_LINUX_CALLS}",
    ),
    ForeignSystem("a Cortex-M microcontroller (bare metal)", _cortex_m, _BARE_METAL_TIP),
    *(_board(name, devices) for name, devices in _BOARDS.items()),
    ForeignSystem("a board with no operating system (bare metal)", _own_start_up, _BARE_METAL_TIP),
)
