"""The types that memory can be shown as, and values as the user types them."""

import contextlib
import re
import struct
from typing import NamedTuple

from harness.diagnostics import Refusal
from harness.present.declarations import FLOAT, INTEGER, TEXT
from harness.text import count
from harness.toolchain.elf.image import Image
from harness.view.wire import CannotError

UNSIGNED, HEX, ADDRESS = "unsigned", "hex", "address"  # kinds, beside those of declarations
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\0", "\\\\": "\\", "\\'": "'"}
_SINGLE = 4


class Type(NamedTuple):
    kind: str
    width: int


TYPES = {
    "int8": Type(INTEGER, 1),
    "uint8": Type(UNSIGNED, 1),
    "int16": Type(INTEGER, 2),
    "int32": Type(INTEGER, 4),
    "int64": Type(INTEGER, 8),
    "hex8": Type(HEX, 1),
    "hex32": Type(HEX, 4),
    "float": Type(FLOAT, 4),
    "double": Type(FLOAT, 8),
    "text": Type(TEXT, 1),
}
TYPE_NAMES = {each: name for name, each in TYPES.items()}


def parse(text: str, kind: str, width: int, image: Image) -> int:
    """The bits of a value."""
    if kind == FLOAT:
        try:
            packed = struct.pack("<f" if width == _SINGLE else "<d", float(text))
        except (ValueError, OverflowError):
            raise CannotError("Type a number that fits, such as 2.5.") from None
        return int.from_bytes(packed, "little")
    if kind == TEXT and (character := text if len(text) == 1 else _quoted(text.strip())):
        content = image.executable.system.encode(character)
        if len(content) != width:
            raise CannotError(f"That takes {count(len(content), 'byte')}, and this has {width}.")
        return int.from_bytes(content, image.target.byte_order)
    number = _whole(text.strip(), image)
    if number is None:
        raise CannotError("Type a number, a character or an address: -5, 0x1f, 'a' or deck+13.")
    limit = 1 << 8 * width
    if not -limit // 2 <= number < limit:
        raise CannotError(f"That does not fit in {8 * width} bits.")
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
