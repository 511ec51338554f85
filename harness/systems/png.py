"""A picture as a PNG file."""

import struct
import zlib

from harness.systems.display import Picture

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _TRUE_COLOUR, _NO_FILTER = 8, 2, b"\0"


def png(picture: Picture) -> bytes:
    header = struct.pack(">IIBB3x", picture.columns, picture.rows, _BITS, _TRUE_COLOUR)
    data = zlib.compress(b"".join(_NO_FILTER + line for line in picture.lines()))
    return SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes) -> bytes:
    length, check = struct.pack(">I", len(content)), struct.pack(">I", zlib.crc32(kind + content))
    return length + kind + content + check
