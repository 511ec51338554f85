"""The parser of values that the user types. It reads every form in which one is shown."""

import codecs
import contextlib
import re
import struct
from collections.abc import Callable

from harness.diagnostics import refuse
from harness.present.values import FLOAT_FORMATS, FREED, HEX
from harness.source_map import FLOAT, TEXT, Element
from harness.text import KEEP_BYTES, count, legible
from harness.toolchain.elf.image import Image

AddressNamed = Callable[[str], int | None]

_ESCAPE = re.compile(
    r"""\\([0abfnrtv\\'"]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(0[0-9a-f]|10)[0-9a-f]{4})"""
)


def parse(
    text: str, element: Element, image: Image, address_named: AddressNamed, held: bytes
) -> int:
    """The bits of a value. A refusal's message is a sentence for the user.

    `held` is what it is to replace, which may be a character in any encoding.
    """
    kind, width = element
    if kind == FLOAT:
        try:
            return int.from_bytes(struct.pack(FLOAT_FORMATS[width], float(text)), "little")
        except (ValueError, OverflowError, KeyError):
            raise refuse("usage", "Type a number that fits, such as 2.5.") from None
    is_code = width == 1 and "\\x" in text  # of a byte, whatever the encoding
    if (
        kind == TEXT
        and not is_code
        and (character := text if len(text) == 1 else _character(text.strip()))
    ):
        is_same = character == legible(held.decode(errors=KEEP_BYTES))
        content = held if is_same else image.executable.system.encode(character)
        if len(content) != width:
            taken = count(len(content), "byte")
            raise refuse("usage", f"That takes {taken}, and this has {width}.")
        return int.from_bytes(content, image.target.byte_order)
    number = _whole(text.strip(), (16,) if kind == HEX else (10, 0), address_named)
    if number is None and kind == HEX:
        raise refuse("usage", "Type a hexadecimal number, as this is shown: 1f or 0x1f.")
    if number is None:
        raise refuse("usage", "Type a number, a character or an address: -5, 0x1f, 'a' or deck+13.")
    limit = 1 << 8 * width
    if not -limit // 2 <= number < limit:
        raise refuse("usage", f"That does not fit in {8 * width} bits.")
    return number % limit


def _character(text: str) -> str | None:
    """As in `'a'`, `'\\n'` or `\\n`."""
    quoted = re.fullmatch(r"""(['"])(.+)\1""", text, re.DOTALL)
    inner = quoted[2] if quoted else text
    if _ESCAPE.fullmatch(inner):
        return codecs.decode(inner, "unicode_escape")
    return inner if quoted and len(inner) == 1 else None


def _whole(text: str, bases: tuple[int, ...], address_named: AddressNamed) -> int | None:
    if character := _character(text):
        return ord(character)
    for base in bases:
        with contextlib.suppress(ValueError):
            return int(text.removeprefix("#"), base)
    named = re.fullmatch(r"([^\s+-]+)\s*(?:([-+])\s*(\w+))?", text.removesuffix(FREED))
    if named and (address := address_named(named[1])) is not None:
        with contextlib.suppress(ValueError):
            return address + (int(named[2] + named[3], 0) if named[2] else 0)
    return None
