"""The standard streams of a server, and the messages on them: JSON, each after its length."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

Json = dict[str, Any]

MAX_MESSAGE = 64 << 20  # bytes
_LONGEST_HEADER = 256
_HEADER = re.compile(
    rb"Content-Length: ?(\d{1,20}) ?\r?\n(?:Content-Type:[^\r\n]{0,100}\r?\n)?\r?\n", re.IGNORECASE
)
_INPUT, _OUTPUT, _ERRORS = 0, 1, 2


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Unbuffered input, and output, which no stray print or child process can then reach."""
    incoming, outgoing = os.fdopen(os.dup(_INPUT), "rb", 0), os.fdopen(os.dup(_OUTPUT), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), _INPUT)
    os.dup2(_ERRORS, _OUTPUT)
    return incoming, outgoing


def chunks_of(unbuffered: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: unbuffered.read(1 << 20), b"")


def framed(message: Json) -> bytes:
    body = json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def messages(
    chunks: Iterable[bytes], on_malformed: Callable[[], object] = lambda: None
) -> Iterator[Json]:
    """Those in a stream, less whatever is not one.

    No JSON text can hold a header, so one inside a body shows that the body was cut off.
    """
    pending = b""
    for chunk in chunks:
        pending += chunk
        while header := _HEADER.search(pending):
            start, length = header.end(), int(header[1])
            following = _HEADER.search(pending, start)
            end = following.start() if following else len(pending)
            if length > MAX_MESSAGE:
                pending = pending[start:]
            elif start + length <= end and (message := _decoded(pending[start : start + length])):
                pending = pending[start + length :]
                yield message
            elif following or start + length <= end:
                pending = pending[start:]
                on_malformed()
            else:
                break
        else:
            pending = pending[-_LONGEST_HEADER:]


def _decoded(body: bytes) -> Json | None:
    with contextlib.suppress(ValueError, RecursionError):
        message = json.loads(body)
        return message if isinstance(message, dict) else None
    return None
