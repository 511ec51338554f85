"""MARS's Bitmap Display and Pitt's LED display, and the ways to name their settings."""

import re
from collections.abc import Iterable
from typing import Any

from harness.systems.display import Display
from harness.systems.mars.dialects import Dialect

BITMAP = Display(512, 256, 1, 1, 0x1001_0000)  # as the tool opens
_LED_COLOURS = (0x404040, 0xFF0000, 0xFFC800, 0xFFFF00, 0x00FF00, 0x3366FF, 0xFF00FF, 0xFFFFFF)
LED = Display(512, 512, 8, 8, 0xFFFF_0008, _LED_COLOURS, "led", repaint=0xFFFF_0000)

MAX_PIXELS, MAX_UNITS = 4096, 1024  # each way
_BASES = {
    "global data": 0x1000_0000,
    "gp": 0x1000_8000,
    "static data": 0x1001_0000,
    "heap": 0x1004_0000,
    "memory map": 0xFFFF_0000,
}
_MEMORY = (range(0x1000_0000, 0x1040_0000), range(0xFFFF_0000, 0x1_0000_0000))
_HEX_DIGITS = 8
_FORM = "WIDTHxHEIGHT/UNIT@BASE, such as 256x256/8@0x10008000, or led"
_SETTING = r"(\d{1,9})x(\d{1,9})(?:/(\d{1,9})(?:x(\d{1,9}))?)?(?:@(.*))?"

# As in "Unit width in pixels: 8", "Display Height = 512" and "unit width/height: 8 x 8".
_SIZE = (
    r"\b(unit|display)[ _]?(width|height)(?: ?(?:/|&|and|x) ?(height))?"
    r"(?: \(?in pixels?\)?)?[ :=>-]*(\d{1,4})\b(?: ?[x/,] ?(\d{1,4})\b)?"
)
# As in "Base Address for Display: 0x10008000 ($gp)" and "set the base address to $gp".
_ADDRESS = rf"\b(0x[0-9a-f]{{1,8}}|[0-9a-f]{{8}}|\d{{9,10}}|{'|'.join(_BASES)})\b"
_BASE = rf"\bbased? address\b.{{0,40}}?{_ADDRESS}"


def parse_display(text: str) -> Display:
    """A setting as the user gives it. The text of a ValueError says what it needs."""
    plain = text.strip().lower().replace("\u00d7", "x")
    if plain == LED.name:
        return LED
    if not (match := re.fullmatch(_SETTING, plain)):
        raise ValueError(f"needs {_FORM}, not {text!r}")
    if (base := BITMAP.base if match[5] is None else _given_base(match[5])) is None:
        raise ValueError(f"needs a base address such as 0x10008000 or $gp, not {match[5]!r}")
    unit_width = int(match[3] or BITMAP.unit_width)
    display = Display(int(match[1]), int(match[2]), unit_width, int(match[4] or unit_width), base)
    if need := _unmet_need(display):
        raise ValueError(f"needs {need}, unlike {text!r}")
    return display


def described_in(texts: Iterable[str], dialect: Dialect) -> Display | None:
    """The display that a program's files speak of. The first file, and its first word, win."""
    lines = [line.partition("#") for text in texts for line in text.lower().split("\n")]
    code = "\n".join(before for before, _, _ in lines)
    comments = re.sub(r"[^\S\n]+", " ", "\n".join(after for _, _, after in lines if after))
    sizes: dict[str, Any] = {}
    for part, side, other_side, number, other_number in re.findall(_SIZE, comments):
        prefix = "unit_" if part == "unit" else ""
        sizes.setdefault(prefix + side, int(number))
        if other_side:
            sizes.setdefault(prefix + other_side, int(other_number or number))
    if dialect.pitt and f"{LED.base:#x}" in code and "unit_width" not in sizes:
        return LED
    if len(sizes) < 2 and "bitmap display" not in comments:
        return None
    named = (_base(each) for each in re.findall(_BASE, comments))
    used = (it for it in _BASES.values() if it in _MEMORY[0] and f"{it:#x}" in code)
    otherwise = _BASES["gp"] if re.search(r"\$gp\b", code) else BITMAP.base
    base = next(named, None) or next(used, otherwise)
    display = BITMAP._replace(base=base, **sizes)
    return None if _unmet_need(display) else display


def _given_base(text: str) -> int | None:
    """MARS's menu follows each address with its name in brackets."""
    match = re.fullmatch(rf"\s*\$?{_ADDRESS}(?:\s*\(.*\))?", text)
    return _base(match[1]) if match else None


def _base(word: str) -> int:
    """Every address of data has eight digits in hexadecimal, and more in decimal."""
    if word in _BASES:
        return _BASES[word]
    return int(word, 16 if word.startswith("0x") or len(word) == _HEX_DIGITS else 10)


def _unmet_need(display: Display) -> str | None:
    sides = ((display.width, display.unit_width), (display.height, display.unit_height))
    if not all(0 < unit <= length for length, unit in sides):
        return "a unit of at least 1 pixel that fits the display"
    if any(length > MAX_PIXELS or length // unit > MAX_UNITS for length, unit in sides):
        return f"at most {MAX_PIXELS} pixels and {MAX_UNITS} units each way"
    if display.base % display.unit_size or not any(display.base in each for each in _MEMORY):
        return "a base that is the address of a word of data, such as 0x10008000"
    return None
