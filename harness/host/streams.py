"""The standard streams of a server that speaks a protocol on them."""

import os
from typing import BinaryIO

_INPUT, _OUTPUT, _ERRORS = 0, 1, 2


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Unbuffered input, and output, which no stray print or child process can then reach."""
    incoming, outgoing = os.fdopen(os.dup(_INPUT), "rb", 0), os.fdopen(os.dup(_OUTPUT), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), _INPUT)
    os.dup2(_ERRORS, _OUTPUT)
    return incoming, outgoing
