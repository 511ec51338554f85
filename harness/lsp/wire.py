"""The protocol's stream of messages, which no malformed one can end or put out of step."""

import json
import logging
import re
import threading
from collections.abc import Iterator
from typing import BinaryIO

from lsprotocol import types
from pygls.protocol import JsonRPCProtocol

MAX_MESSAGE = 64 << 20
_LENGTH = re.compile(rb"(?i)content-length:[ \t]*(\d{1,20})\s*\Z")


class MessageWriter:
    """Several threads write to the client. If it has gone, the end of its input will say so."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._lock = stream, threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            try:
                self._stream.write(data)
                self._stream.flush()
            except OSError:
                logging.debug("the client has gone")

    def close(self) -> None:
        """The stream is its owner's to close."""


def serve(protocol: JsonRPCProtocol, source: BinaryIO, sink: BinaryIO) -> None:
    """Hand each message to pygls. Its own loop ends at a bad length, and answers no error."""
    writer = MessageWriter(sink)
    protocol.set_writer(writer)
    for body in _bodies(source):
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            writer.write(_failure(None, types.ErrorCodes.ParseError, "this is not JSON"))
            continue
        try:
            protocol.handle_message(protocol.structure_message(fields))
        except Exception:  # noqa: BLE001 - pygls fails in many ways on fields of the wrong type
            is_request = isinstance(fields, dict) and "method" in fields
            if is_request and isinstance(number := fields.get("id"), int | str):
                writer.write(_failure(number, types.ErrorCodes.InvalidParams, "malformed request"))
        _forget_finished(protocol)


def _forget_finished(protocol: JsonRPCProtocol) -> None:
    """pygls keeps a future for each edit, and would grow for as long as the user types."""
    futures = protocol._request_futures
    for number, future in futures.copy().items():
        if future.done():
            futures.pop(number, None)


def _bodies(source: BinaryIO) -> Iterator[bytes]:
    """A header is found even after stray bytes, such as a wrong length leaves."""
    length = None
    while line := source.readline(MAX_MESSAGE):
        if header := _LENGTH.search(line[-100:]):
            length = int(header[1]) if int(header[1]) <= MAX_MESSAGE else None
        elif length is not None and not line.strip():
            yield source.read(length)
            length = None


def _failure(number: int | str | None, code: types.ErrorCodes, message: str) -> bytes:
    error = {"code": code.value, "message": message}
    body = json.dumps({"jsonrpc": JsonRPCProtocol.VERSION, "id": number, "error": error})
    return f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
