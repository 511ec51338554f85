"""The parser of values that the user types."""

import contextlib
import re
import struct

from harness.diagnostics import Refusal, refuse
from harness.present.values import FLOAT_FORMATS
from harness.source_map import FLOAT, TEXT, Element
from harness.text import count
from harness.toolchain.elf.image import Image

_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\0", "\\\\": "\\", "\\'": "'"}


def parse(text: str, element: Element, image: Image) -> int:
    """The bits of a value. A refusal's message is a sentence for the user."""
    kind, width = element
    if kind == FLOAT:
        try:
            return int.from_bytes(struct.pack(FLOAT_FORMATS[width], float(text)), "little")
        except (ValueError, OverflowError, KeyError):
            raise refuse("usage", "Type a number that fits, such as 2.5.") from None
    if kind == TEXT and (character := text if len(text) == 1 else _quoted(text.strip())):
        content = image.executable.system.encode(character)
        if len(content) != width:
            taken = count(len(content), "byte")
            raise refuse("usage", f"That takes {taken}, and this has {width}.")
        return int.from_bytes(content, image.target.byte_order)
    number = _whole(text.strip(), image)
    if number is None:
        raise refuse("usage", "Type a number, a character or an address: -5, 0x1f, 'a' or deck+13.")
    limit = 1 << 8 * width
    if not -limit // 2 <= number < limit:
        raise refuse("usage", f"That does not fit in {8 * width} bits.")
    return number % limit


def _quoted(text: str) -> str | None:
    quoted = re.fullmatch(r"'(.*)'", text)
    character = _ESCAPES.get(quoted[1], quoted[1]) if quoted else ""
    return character if len(character) == 1 else None


def _whole(text: str, image: Image) -> int | None:
    if character := _quoted(text):
        return ord(character)
    for base in (10, 0):
        with contextlib.suppress(ValueError):
            return int(text.removeprefix("#"), base)
    if address := re.fullmatch(r"([\w.$]+)\s*(?:([-+])\s*(\w+))?", text):
        with contextlib.suppress(ValueError, Refusal):
            offset = int(address[2] + address[3], 0) if address[2] else 0
            return image.address_of(address[1]) + offset
    return None
