"""The signs of AArch64 assembly that is not for Linux."""

import re
from collections.abc import Sequence

from harness.arch.syntax import code_only, line_of
from harness.arch.target import ForeignSystem

APPLE_TIP = (
    "on Linux drop the _ from `_main`, write `name` for `name@PAGE` and `:lo12:name` for "
    "`name@PAGEOFF`, and make system calls with x8 and `svc #0`"
)

_FLAGS = re.MULTILINE | re.IGNORECASE
_APPLE_SYNTAX = r"@(?:GOT)?PAGE|\.section[ \t]+__(?:TEXT|DATA)\b"
_APPLE_HABITS = r"\.globa?l[ \t]+_main\b|\bmov[ \t]+[xw]16[ \t]*,(?:.*\n){1,4}.*\bsvc\b"
_LINUX_HABITS = r"\b(?:movz?|ldr)[ \t]+[xw]8[ \t]*,(?:.*\n){1,8}.*\bsvc\b|:lo12:|^[ \t]*main:"
_PORTABLE = r"^[ \t]*[#.][ \t]*(?:el)?if.*(?:apple|mach|darwin|mac_?os|osx|linux|elf)"


def _apple(text: str, _headers: Sequence[str]) -> int | None:
    if re.search(_PORTABLE, text, _FLAGS):
        return None  # the lines for macOS may never reach the assembler
    code = code_only(text, "//")
    if syntax := re.search(_APPLE_SYNTAX, code, _FLAGS):
        return line_of(syntax)
    if re.search(_LINUX_HABITS, code, _FLAGS):
        return None
    return line_of(re.search(_APPLE_HABITS, code, _FLAGS))


SYSTEMS = (ForeignSystem("Apple's macOS", _apple, APPLE_TIP),)
