"""The link to the editor: its requests and their arguments, our responses and events."""

import contextlib
import itertools
import queue
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO, TypeVar

from harness.diagnostics import refuse
from harness.host.streams import Json, chunks_of, framed, messages

T = TypeVar("T")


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
            for each in messages(chunks_of(incoming)):
                match each:
                    case {"type": "request", "seq": int(), "command": str()}:
                        self._requests.put(each)
        self._requests.put(None)
