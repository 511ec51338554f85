"""A value as the user sees it, and the written form of numbers, floats and characters."""

import struct
from typing import NamedTuple

from harness.source_map import FLOAT, INTEGER, Element

UNSIGNED, HEX, ADDRESS, FLAGS = "unsigned", "hex", "address", "flags"  # beside those declared
FREED = " (freed)"  # after the name of an address in a block that has been given back
SINGLE, DOUBLE = 4, 8
FLOAT_FORMATS = {SINGLE: "<f", DOUBLE: "<d"}
_SINGLE_DIGITS = 9


class ShownValue(NamedTuple):
    """A register or a cell of memory, at one moment."""

    name: str  # as in `w19`, `hand[2]` or `[sp+16]`
    where: str | range  # the register's own name, or the bytes of memory
    type: Element
    bits: int
    literal: str  # as in `-7`, `2.5`, `'a'` or `0x10008000`
    pointer: str | None = None  # the name of the address that it holds, as in `deck+13`
    character: str = ""  # the one that it stands for, if any, without quotes
    has_changed: bool = False

    @property
    def text(self) -> str:
        return self.pointer or self.literal

    @property
    def number(self) -> int | float:
        """A float's value; for any other kind, the bits as two's complement."""
        return (floating if self.type.kind == FLOAT else signed)(self.bits, self.type.width)


def accessed_as(size: int, *, is_float: bool) -> Element:
    """The type of some bytes that a register holds, loads or stores."""
    return Element(FLOAT if is_float and size in FLOAT_FORMATS else INTEGER, size)


def signed(bits: int, size: int) -> int:
    """The low bytes of a number, read as two's complement."""
    half = 1 << 8 * size - 1
    return (bits + half) % (2 * half) - half


def floating(bits: int, size: int) -> float:
    """The low bytes of a number as a float, with no more digits than tell it from the next."""
    data = (bits % (1 << 8 * size)).to_bytes(size, "little")
    exact: float = struct.unpack(FLOAT_FORMATS[size], data)[0]
    if size == SINGLE:
        for digits in range(1, _SINGLE_DIGITS + 1):
            short = float(f"{exact:.{digits}g}")
            if struct.pack("f", short) == struct.pack("f", exact):
                return short
    return exact


def quoted(content: bytes) -> str:
    """The bytes of one character, as in `'a'` or `'\\n'`. A terminator is `'\\0'`."""
    if len(content) > 1:
        return repr(content.decode(errors="replace"))
    return ascii(chr(content[0])) if content[0] else r"'\0'"
