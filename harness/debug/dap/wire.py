"""The protocol's messages: JSON, each after a header that gives its length."""

import contextlib
import itertools
import json
import queue
import re
import threading
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, TypeVar

from harness.diagnostics import refuse

Json = dict[str, Any]
T = TypeVar("T")

MAX_REQUEST = 1 << 24  # bytes
_LONGEST_HEADER = 256
_HEADER = re.compile(
    rb"Content-Length: ?(\d{1,20}) ?\r?\n(?:Content-Type:[^\r\n]{0,100}\r?\n)?\r?\n", re.IGNORECASE
)


def framed(message: Json) -> bytes:
    body = json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def messages(chunks: Iterable[bytes]) -> Iterator[Json]:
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
            if length > MAX_REQUEST:
                pending = pending[start:]
            elif start + length <= end and (message := _decoded(pending[start : start + length])):
                pending = pending[start + length :]
                yield message
            elif following or start + length <= end:
                pending = pending[start:]
            else:
                break
        else:
            pending = pending[-_LONGEST_HEADER:]


def _decoded(body: bytes) -> Json | None:
    with contextlib.suppress(ValueError, RecursionError):
        message = json.loads(body)
        return message if isinstance(message, dict) else None
    return None


def field(arguments: Json, name: str, kind: type[T], default: T | None = None) -> T:
    """One of a request's arguments, which is required unless it has a default."""
    value = default if arguments.get(name) is None else arguments[name]
    if type(value) is not kind:
        kinds = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}
        raise refuse("usage", f"`{name}` must be {kinds.get(kind, 'an object')}.")
    return value


def objects(arguments: Json, name: str) -> list[Json]:
    """An argument that is a list of objects."""
    return [field({name: each}, name, dict) for each in field(arguments, name, list, [])]


class EditorLink:
    """A thread reads the requests, since Windows cannot poll a pipe. `incoming` is unbuffered."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._outgoing, self._numbers = outgoing, itertools.count(1)
        self._requests: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._held: list[tuple[str, Json]] | None = None
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def receive(self, seconds: float) -> Json | None:
        """The next request, if one comes within that time. Raise EOFError after the last."""
        try:
            request = self._requests.get(timeout=seconds)
        except queue.Empty:
            return None
        if request is None:
            raise EOFError
        return request

    def respond(self, request: Json, **result: Any) -> None:
        self._send("response", request_seq=request["seq"], command=request["command"], **result)

    def event(self, name: str, **body: Any) -> None:
        if self._held is None:
            self._send("event", event=name, body=body)
        else:
            self._held.append((name, body))

    @contextlib.contextmanager
    def holding_events(self) -> Iterator[None]:
        """Around the answer to a request, which must come before the events that it causes."""
        self._held = []
        yield
        held, self._held = self._held, None
        for name, body in held:
            self.event(name, **body)

    def _send(self, kind: str, **fields: Any) -> None:
        self._outgoing.write(framed({"seq": next(self._numbers), "type": kind, **fields}))
        self._outgoing.flush()

    def _read(self, incoming: BinaryIO) -> None:
        with contextlib.suppress(OSError):
            for each in messages(iter(lambda: incoming.read(1 << 16), b"")):
                match each:
                    case {"type": "request", "seq": int(), "command": str()}:
                        self._requests.put(each)
        self._requests.put(None)
